"""Misleading data (missing-value codes, filled gaps, time columns), and text that must match the results."""

import itertools

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from devtools.paths import SHARED
from devtools.simulations.families import forward_fill_at_random, simulate_ar, simulate_linear_pair

random = np.random.default_rng(0)
x, uniform = simulate_ar(random, 300, 0.8), random.random(300)
counts = random.poisson(np.exp(2.5 + 0.5 * x))
ARTEFACT_CASES = {  # tests/data/test_missing_codes.py has the conventional codes, which are read as missing
    "-500 in 1%": (np.where(uniform < 0.01, -500, x), "codes"),
    "-500 in 60%": (np.where(uniform < 0.6, -500, x), "codes"),
    "-500 for a stretch": (np.where(np.arange(300) // 30 == 4, -500, x), "codes"),
    "-50.5 and 5000": (np.select([uniform < 0.05, uniform > 0.95], [-50.5, 5000], x), "codes"),
    "-1 among counts": (np.where(uniform < 0.08, -1, counts), "codes"),
    "zeros near 10": (np.where(uniform < 0.08, 0, 10 + x), "codes"),
    "the mean for gaps": (np.where(uniform < 0.2, 0, x), "codes"),
    "each value four times": (np.repeat(x[:80], 4), "filling"),
    "counts four times": (np.repeat(counts[:80], 4), "filling"),
    "a third carried forward": (forward_fill_at_random(random, x, 0.3), "filling"),
    "interpolated and rounded": (np.interp(np.arange(300) / 3, np.arange(101), x[:101]).round(2), "filling"),
}


def get_problem_topics(series):
    return [finding.topic for finding in edm.describe(series).problems]


@pytest.mark.parametrize(("series", "topic"), ARTEFACT_CASES.values(), ids=ARTEFACT_CASES)
def test_artefacts_are_reported_and_make_verdicts_inconclusive(series, topic):
    assert topic in get_problem_topics(series)
    assert "Caution for x" in repr(edm.simplex(series))
    other = edm.systems.white_noise(len(series)).to_numpy()
    for result in edm.nonlinearity_test(series), edm.causality_test(other, series).x_drives_y:
        assert result.verdict == "inconclusive"
        assert "not to be measured" in result.reason


@pytest.mark.parametrize("seed", range(10))
def test_true_zeros_and_rounding_are_not_reported_as_artefacts(seed):
    random = np.random.default_rng(seed)
    latent = simulate_ar(random, 300, 0.8)
    for series in (
        random.poisson(np.exp(2 * latent)),
        random.poisson(np.exp(latent - 1)),
        np.log1p(random.poisson(np.exp(1 + 2 * latent))),
        np.maximum(latent + 0.8, 0),
        np.round(2 * latent),
        random.poisson(10 * edm.systems.ricker(300, 0, seed=seed)),
        edm.systems.lorenz(600, dt=0.01, seed=seed).x.round(1),
    ):
        assert not {"codes", "filling"} & set(get_problem_topics(series))


@pytest.mark.parametrize(
    "is_present",
    [np.arange(360) % 12 > 3, simulate_ar(random, 360, 0.9) > -0.5],
    ids=["winters", "random runs"],
)
def test_series_with_shared_zero_runs_are_tested(is_present):
    random = np.random.default_rng(1)
    first, second = (
        is_present * (1 + random.poisson(np.exp(2 + simulate_ar(random, 360, 0.5)))) for _ in range(2)
    )
    link = edm.causality_test(first, second).x_drives_y
    assert 0 < link.p_value <= 1
    assert "missing" not in link.reason


@pytest.mark.reference_data
def test_maizuru_fish_counts_have_no_artefacts():
    fish = pd.read_csv(SHARED / "field" / "maizuru-fish.csv").select_dtypes("number")
    assert not {"codes", "filling"} & set(get_problem_topics(fish))
    for cause, other in itertools.pairwise(fish.columns[2:]):
        assert "missing" not in edm.causality_test(fish[cause], fish[other], count=39).x_drives_y.reason


TIME_COLUMNS = {
    "Time": np.arange(1, 301),
    "Unnamed: 0": np.arange(300),
    "yr": np.round(1990 + np.arange(300) / 12, 3),
    "age (ka)": np.arange(300, 0, -1) / 2,
    "Year": np.tile(np.arange(1990, 2020), 10),
    "year": random.permutation(300) + 1700,
    "date": pd.date_range("2000", periods=300).astype(str),
}


@pytest.mark.parametrize("name", TIME_COLUMNS)
@pytest.mark.parametrize("method", [edm.scan, edm.smap, edm.ccm_matrix, edm.multiview, edm.SkillExplorer])
def test_time_column_among_variables_raises(name, method):
    with pytest.raises((ValueError, TypeError), match="Negate it" if name == "age (ka)" else "set_index"):
        method(pd.DataFrame({"n": x, name: TIME_COLUMNS[name]}))


def test_time_like_variables_are_accepted():
    frame = pd.DataFrame({"T": np.round(15 + 3 * x), "total": counts.cumsum(), "month": np.arange(300) % 12})
    assert edm.simplex(frame.set_axis(pd.date_range("1990", periods=300, freq="MS"))).n == 299


def test_reason_quotes_the_tested_rho_and_statistic():
    cause, effect = simulate_linear_pair(np.random.default_rng(0), 300)
    cause[100] = 1e6  # reduces the skill on the untransformed values to 0
    link = edm.causality_test(cause, effect).x_drives_y
    assert link.verdict == "supported"
    assert link.rho > 0.7
    assert f"rho {link.rho:.2f}" in link.reason
    assert f"{link.statistic:.2f}" in link.reason


@pytest.mark.parametrize("seed", range(10))
def test_flat_lag_scan_reports_no_peak(seed):
    pair = edm.systems.seasonal_pair(seed=seed)
    for text in repr(edm.ccm_lags(pair.x, pair.y, E=8)), edm.LagExplorer(pair, E=8).caption:
        assert "as a cause should" not in text


def test_lag_scan_with_maximum_at_edge_suggests_earlier_lags():
    pair = edm.systems.delayed_logistic(delay=4, y_on_x=0)
    assert "as a cause should" in repr(edm.ccm_lags(pair.x, pair.y, E=2))
    assert "Try earlier ones" in repr(edm.ccm_lags(pair.x, pair.y, E=2, tp=range(-5, 5)))


def test_forecast_repr_reports_better_persistence_baseline():
    assert "Persistence" in repr(edm.simplex(edm.systems.random_walk()))
    assert "Persistence" not in repr(edm.simplex(edm.systems.ricker()))


def test_theiler_scan_reports_no_best_value():
    assert "best" not in repr(edm.scan(x, theiler=[0, 5, 20]))
