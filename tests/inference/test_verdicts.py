"""Verdicts on single simulated series, and on real data with known relationships."""

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from devtools.paths import SHARED
from devtools.simulations import communities, families
from edm_widgets.data.table_builder import build_tables
from edm_widgets.inference.p_values import extrapolate_tail_p_value
from edm_widgets.inference.smap_gain import SmapGainEvaluator
from edm_widgets.models import calibration

DATA_DIRECTORY = SHARED / "reference" / "data"


@pytest.mark.parametrize(("row_count", "options"), [(20, {}), (60, {"E": 30, "tau": 2})])
def test_inconclusive_reason_has_no_python_syntax(row_count, options):
    x, y = (edm.systems.ricker(row_count, seed=seed) for seed in (0, 1))
    link = edm.causality_test(x, y, **options).x_drives_y
    for result in link, edm.nonlinearity_test(x, **options), edm.chaos_test(x, **options):
        assert result.verdict == "inconclusive"
        assert "=" not in result.reason


def test_selected_settings_are_reported_and_can_be_overridden():
    pair = edm.systems.delayed_logistic(400, delay=4, y_on_x=0)
    link = edm.causality_test(pair.x, pair.y).x_drives_y
    assert link.lag in (-5, -6)
    assert f"E {link.settings['E']}" in link.reason
    settings = {name: link.settings[name] for name in ("E", "tau", "tp", "theiler")}
    assert link.rho == pytest.approx(edm.simplex(pair.y, target=link.tested, **settings).rho)
    options = {"E": 3, "tau": 2, "tp": -5, "theiler": 4, "count": 49}
    assert edm.causality_test(pair.x, pair.y, **options).x_drives_y.settings == options
    options |= {"tp": 2, "theta": 3}
    assert edm.nonlinearity_test(pair.x, **options).settings == options


def test_smap_p_value_is_rank_among_surrogates():
    result = edm.nonlinearity_test(edm.systems.white_noise(), count=19)
    assert result.p_values["the S-map"] == (1 + np.sum(result.null_statistics >= result.gain)) / 20


def test_contemporaneous_copy_is_inconclusive():
    x = edm.systems.ricker()
    assert edm.causality_test(x, 2 * x + 1).x_drives_y.verdict == "inconclusive"


@pytest.mark.parametrize(
    ("series", "nonlinearity_verdict", "causality_reason"),
    [
        ([0, 1, 3, 2] * 50, "inconclusive", "repeats a cycle"),
        (np.sin(0.3 * np.arange(200)), "inconclusive", "repeats a cycle"),
        (np.arange(200) % 97 == 0, "inconclusive", "only 3 of 200 rows"),
        (np.arange(200.0), "unsupported", "straight lines"),
    ],
)
def test_degenerate_series_are_not_supported(series, nonlinearity_verdict, causality_reason):
    assert edm.nonlinearity_test(series, count=19).verdict == nonlinearity_verdict
    link = edm.causality_test(series, np.roll(series, 1), count=39).x_drives_y
    assert link.verdict == "inconclusive"
    assert causality_reason in link.reason


def simulate_competitors(seed, length=300, **options):
    return communities.simulate_competitors(np.random.default_rng(seed), length, **options)


@pytest.mark.parametrize("seed", range(3))
def test_given_conditions_on_common_driver(seed):
    linked, unlinked = (
        simulate_competitors(seed, has_weather=True),
        simulate_competitors(seed, has_weather=True, is_uncoupled=True),
    )
    result = edm.causality_test(linked.a, linked.b, given=linked.u, count=39)
    for link in result.x_drives_y, result.y_drives_x:
        assert (link.verdict, link.lag, link.sign) == ("supported", -1, -1)
        assert link.evidence == ("forecast improvement",)
        assert "allowed for u" in link.reason
    assert edm.causality_test(unlinked.a, unlinked.b, count=39).x_drives_y.verdict == "inconclusive"
    assert edm.causality_test(unlinked.a, unlinked.b, given=unlinked.u, count=39).x_drives_y.p_value > 0.001


def test_given_may_include_the_pair_other_times_or_group_labels():
    meadow = edm.systems.meadow()

    def compute_p_value(x=meadow.grass, y=meadow.owls, **options):
        return edm.causality_test(x, y, count=39, **options).x_drives_y.p_value

    covariates = meadow[["rain", "voles", "snails"]]
    assert compute_p_value() < 0.001 < 0.05 < compute_p_value(given=covariates)
    assert (
        compute_p_value(given=meadow)
        == compute_p_value(given=covariates)
        == compute_p_value(given=covariates.to_numpy())
    )
    assert compute_p_value(given=covariates[::-1]) == pytest.approx(compute_p_value(given=covariates))
    assert compute_p_value(given=covariates[10:]) > 0.05
    plots = np.arange(200) // 50
    assert compute_p_value(given=covariates.assign(plot=plots), groups="plot") == compute_p_value(
        given=covariates, groups=plots
    )


@pytest.mark.parametrize("delay", [1, 2, 4, 7])
def test_every_lag_is_tested_when_tau_exceeds_one(delay):
    x = edm.systems.autoregressive(300, 0.5)
    y = x.shift(delay) + edm.systems.white_noise(300, seed=1)
    link = edm.causality_test(x, y, tau=3, count=39).x_drives_y
    assert (link.verdict, link.lag, link.sign) == ("supported", -delay, 1)


def test_single_step_change_is_inconclusive():
    step_input = pd.Series(np.arange(80) > 40, dtype=float)
    response = 10 * step_input.shift(1) + edm.systems.white_noise(80)
    assert edm.causality_test(step_input, response, count=39).x_drives_y.verdict == "inconclusive"


@pytest.mark.parametrize("given", ["rain", ["rain"], [np.arange(50), np.arange(50)]])
def test_invalid_given_raises_type_error(given):
    with pytest.raises(TypeError, match="or a DataFrame"):
        edm.causality_test(*edm.systems.pond(50).to_numpy().T, given=given)


def test_tail_extrapolation_supports_nonlinearity_with_19_surrogates():
    assert edm.nonlinearity_test(edm.datasets.laser(500), count=19).evidence == ("the S-map",)


@pytest.mark.parametrize("distribution", ["normal", "gumbel", "exponential"])
@pytest.mark.calibration
def test_tail_p_value_false_positive_rate(distribution):
    trials = getattr(np.random.default_rng(0), distribution)(size=(20_000, 20))
    assert np.mean([extrapolate_tail_p_value(trial[0], trial[1:]) <= 0.005 for trial in trials]) < 0.007


def test_p_value_is_weighted_bonferroni_combination():
    pair = edm.systems.coupled_logistic(300, y_on_x=0)
    link = edm.causality_test(pair.x, pair.y).x_drives_y
    granger_p_value, crossmap_p_value = link.p_values.values()
    assert link.evidence == ("forecast improvement", "cross mapping")
    assert link.p_value == pytest.approx(min(granger_p_value / 0.9, crossmap_p_value / 0.1), abs=0)


def test_link_is_supported_despite_trends_and_unit_roots():
    x, y = families.simulate_linear_pair(np.random.default_rng(0), 100)
    trend = np.linspace(0, 3, 100)
    for pair, expected_text in (
        ((x + trend, y + trend**2 / 4), "slow trend"),
        ((x.cumsum(), y.cumsum()), "of changes from step to step"),
    ):
        result = edm.causality_test(*pair, count=39)
        assert (result.x_drives_y.verdict, result.y_drives_x.verdict) == ("supported", "unsupported")
        assert expected_text in result.x_drives_y.reason


def test_period_and_trend_options_disable_adjustments():
    pair = edm.systems.seasonal_pair(120).set_axis(pd.date_range("1990", periods=120, freq="MS"))
    x = pair.x + np.linspace(0, 2, 120)
    for run_test in (
        lambda **options: edm.nonlinearity_test(x, count=19, **options).reason,
        lambda **options: edm.causality_test(x, pair.y, count=39, **options).x_drives_y.reason,
        lambda **options: edm.network(pair.assign(x=x), **options).links.reason[0],
    ):
        for period, trend in (None, True), (0, True), (None, False), (0, False):
            reason = run_test(period=period, trend=trend)
            assert ("cycle of 12" in reason, "slow trend" in reason) == (period is None, trend)


@pytest.mark.calibration
def test_power_at_detectable_effect_size():
    def run_test(seed, partial_r2):
        x, noise = np.random.default_rng(seed).normal(size=(2, 80))
        y = np.sqrt(partial_r2 / (1 - partial_r2)) * np.roll(x, 1) + noise
        return edm.causality_test(x, y, E=1, count=39).x_drives_y

    null_link = run_test(0, 0)
    assert f"less than {null_link.detectable:.0%}" in null_link.reason
    assert (
        0.6
        <= np.mean([run_test(seed, null_link.detectable).verdict == "supported" for seed in range(60)])
        <= 0.95
    )


@pytest.mark.parametrize(("period", "kind"), [(None, "phase"), (12, "seasonal")])
def test_classic_test_matches_surrogate_test(period, kind):
    pair = edm.systems.synchrony(300)
    link = edm.causality_test(pair.x, pair.y, E=2, period=period, classic=True).y_drives_x
    expected = edm.surrogate_test(pair.y, pair.x, E=2, kind=kind, period=period, count=199)
    assert (link.verdict, link.classic.verdict) == ("unsupported", "supported")  # a classic false positive
    assert (link.classic.p_value, link.classic.statistic) == (expected.p_value, expected.statistic)
    assert "By the classic" in repr(link)
    assert f"{kind} surrogates" in repr(link)


@pytest.mark.parametrize("start", range(0, 12, 3))
def test_endogenous_lynx_cycle_is_not_removed(start):
    result = edm.nonlinearity_test(edm.datasets.lynx()[start:], count=19)
    assert result.verdict in ("supported", "unsupported")
    assert "cycle of" not in result.reason


@pytest.mark.reference_data
@pytest.mark.parametrize("start", range(12))
@pytest.mark.calibration
def test_paramecium_didinium_links_are_supported_for_any_start(start):
    data = pd.read_csv(DATA_DIRECTORY / "paramecium_didinium.csv")[start:]
    result = edm.causality_test(data.paramecium, data.didinium, count=39)
    assert result.x_drives_y.verdict == result.y_drives_x.verdict == "supported"
    assert (result.x_drives_y.sign, result.y_drives_x.sign) == (1, -1)


@pytest.mark.reference_data
@pytest.mark.parametrize(
    ("filename", "cause", "effect"),
    [
        ("sardine_anchovy_sst.csv", "np_sst", "anchovy"),
        ("sardine_anchovy_sst.csv", "sio_sst", "anchovy"),
        ("Thrips.csv", "maxT_degC", "Thrips_imaginis"),
    ],
)
def test_temperature_links_are_unsupported(filename, cause, effect):
    for data in edm.read_table(DATA_DIRECTORY / filename), pd.read_csv(DATA_DIRECTORY / filename):
        assert edm.causality_test(data[cause], data[effect]).x_drives_y.verdict == "unsupported"


def test_long_series_uses_sampled_library_for_statistic_and_full_library_for_gain():
    table = build_tables(x=edm.systems.ricker(4000))[0]
    evaluator = SmapGainEvaluator(table, 1, 4, 1, 1, 0)
    assert [
        len(problems[0].library_rows) for problems in (evaluator.sampled_problems, evaluator.problems)
    ] == [calibration.SMAP_MAX_LIBRARY_SIZE, 3999]
    result = edm.nonlinearity_test(table, count=19)
    assert result.p_values["the S-map"] < 0.001
    assert result.gain != result.statistic == pytest.approx(result.gain, abs=0.03)


def test_crossmap_origin_sampling_preserves_verdict(monkeypatch):
    pair = edm.systems.coupled_logistic(900, 0.05, y_on_x=0)
    unsampled = edm.causality_test(pair.x, pair.y, count=39).x_drives_y
    monkeypatch.setattr(calibration, "CROSSMAP_MAX_ORIGIN_COUNT", 400)
    sampled = edm.causality_test(pair.x, pair.y, count=39).x_drives_y
    assert unsampled.statistic != sampled.statistic == pytest.approx(unsampled.statistic, abs=0.05)
    assert (sampled.verdict, sampled.evidence) == (unsampled.verdict, unsampled.evidence)
