"""The automatic Theiler window removes the skill that comes from autocorrelation alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edm_widgets as edm
from devtools.examples import EXAMPLES
from edm_widgets.exceptions import InsufficientDataError


def make_smoothed_noise(seed, n=400, kernel=None):
    kernel = np.hanning(60) if kernel is None else kernel
    return np.convolve(np.random.default_rng(seed).normal(size=n + len(kernel) - 1), kernel, "valid")


def get_theiler(x, **options):
    return edm.simplex(x, **options).settings["theiler"]


SKILL_FUNCTIONS = {
    "simplex": lambda x, y, **options: edm.simplex(x, E=8, tau=4, tp=60, **options).rho,
    "smap": lambda x, y, **options: edm.smap(x, E=8, tau=4, tp=60, theta=8, **options).rho,
    "scan": lambda x, y, **options: edm.scan(x, E=[6, 8], tau=4, tp=60, **options).rho.max(),
    "ccm": lambda x, y, **options: edm.ccm(x, y, E=8, samples=1, **options).x_drives_y[0, -1],
    "ccm_lags": lambda x, y, **options: edm.ccm_lags(x, y, tp=[-1], **options).x_drives_y.rho[0],
    "ccm_matrix": lambda x, y, **options: edm.ccm_matrix(np.column_stack([x, y]), **options).iloc[0, 1],
    "surrogate_test": lambda x, y, **options: edm.surrogate_test(x, y, E=8, count=1, **options).statistic,
}


@pytest.mark.parametrize("compute_skill", SKILL_FUNCTIONS.values(), ids=SKILL_FUNCTIONS)
def test_smoothed_noise_has_no_skill(compute_skill):
    pairs = [(make_smoothed_noise(seed), make_smoothed_noise(seed + 100)) for seed in range(9)]
    assert np.median([compute_skill(*pair, theiler=0) for pair in pairs]) > 0.55
    assert np.median([compute_skill(*pair) for pair in pairs]) < 0.1


def test_oscillation_with_phase_drift_has_no_skill_at_long_horizons():
    oscillations = [
        make_smoothed_noise(seed, kernel=np.hanning(80) * np.sin(0.5 * np.arange(80))) for seed in range(9)
    ]
    assert np.median([edm.simplex(x, E=8, tau=4, tp=80).rho for x in oscillations]) < 0.15


def test_multiview_ranking_applies_the_theiler_window():
    frame = np.column_stack([make_smoothed_noise(seed) for seed in range(3)])
    assert edm.multiview(frame, tp=60).ranking.ranking_rho.max() < 0.8
    assert edm.multiview(frame, tp=60, theiler=0).ranking.ranking_rho.max() > 0.95


@pytest.mark.parametrize("name", ["ricker", "tent", "white_noise", "coupled_logistic", "delayed_logistic"])
def test_window_is_zero_without_positive_autocorrelation(name):
    assert {get_theiler(getattr(edm.systems, name)(200, seed=seed)) for seed in range(10)} == {0}


def test_window_is_invariant_to_scale_offset_outliers_and_replicate_means():
    x = make_smoothed_noise(0)
    with_outlier = np.where(np.arange(400) == 9, 1e6, x)
    assert (
        get_theiler(x)
        == get_theiler(1e-9 * x)
        == get_theiler(x + 1e6)
        == pytest.approx(get_theiler(with_outlier), abs=1)
    )
    shifted_replicates = edm.systems.ricker() + np.repeat([0, 50, 100], 100)
    assert get_theiler(shifted_replicates, groups=np.repeat(range(3), 100)) == 0


def test_window_is_zero_when_library_and_origins_are_disjoint_in_time():
    assert get_theiler(make_smoothed_noise(0), library=slice(0, 200), predict=slice(200, None)) == 0


def test_all_methods_use_and_report_the_same_window():
    x, y = make_smoothed_noise(0, kernel=np.hanning(12)), make_smoothed_noise(1, kernel=np.hanning(12))
    expected = get_theiler(y)
    assert expected > 0
    for verdict in edm.nonlinearity_test(y, count=19), edm.causality_test(x, y, count=39).x_drives_y:
        assert verdict.settings["theiler"] == expected
        assert f"theiler {expected}" in repr(verdict)
    results = [
        edm.simplex(y),
        edm.smap(y),
        edm.scan(y),
        edm.extrapolate(y, E=2),
        edm.gaussian_process(y),
        edm.surrogate_test(x, y, count=9),
    ]
    results += [edm.ccm(y, y), edm.ccm_lags(y, y), edm.ccm_matrix(np.column_stack([y, y]))]
    for result in results:
        assert f"window of {expected} was chosen" in repr(result)


@pytest.mark.parametrize(
    "name",
    sorted(EXAMPLES.keys() - {"AttractorViewer", "ForecastExplorer", "NetworkExplorer", "StabilityExplorer"}),
)
def test_widget_caption_reports_an_automatic_window(name):
    frame = pd.DataFrame({"a": make_smoothed_noise(0), "b": make_smoothed_noise(1)})
    widget = getattr(edm, name)(frame if name in ("CCMAnimator", "LagExplorer") else frame.a)
    assert "chosen from the data" in widget.caption
    widget.theiler = 0
    assert "chosen from the data" not in widget.caption


def test_library_animator_handles_a_library_smaller_than_the_window():
    widget = edm.LibraryAnimator(make_smoothed_noise(0), size=4)
    for widget.selected in range(5, 400, 25):
        assert widget.result is not None


@given(st.integers(6, 90), st.integers(1, 8), st.integers(1, 4), st.integers(1, 12), st.integers(1, 4))
def test_automatic_window_never_causes_insufficient_data(n, E, tau, tp, replicate_count):
    x, y = (
        np.concatenate([make_smoothed_noise(seed + replicate, n) for replicate in range(replicate_count)])
        for seed in (0, 50)
    )
    options = {
        "E": E,
        "tau": tau,
        "groups": np.repeat(range(replicate_count), n) if replicate_count > 1 else None,
    }
    for call in (
        lambda **overrides: edm.simplex(x, tp=tp, k=n // 2, **options, **overrides),
        lambda **overrides: edm.smap(x, tp=tp, **options, **overrides),
        lambda **overrides: edm.ccm(x, y, samples=1, **options, **overrides),
        lambda **overrides: edm.multiview(np.column_stack([x, y]), **options | {"E": min(E, 2)}, **overrides),
        lambda **overrides: edm.extrapolate(x, tp, **options, **overrides),
        lambda **overrides: edm.surrogate_test(x, count=1, **options, **overrides),
    ):
        try:
            call(theiler=0)
        except InsufficientDataError:
            continue
        assert call() is not None
