"""The automatic forecast of series with trends, level shifts, zeros and bounds."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import edm_widgets as edm
from devtools.simulations.nonstationary import HORIZON, NONSTATIONARY_FAMILIES
from edm_widgets.data.table_builder import build_tables
from edm_widgets.preprocessing.level_shifts import propose_level_shifts


def forecast_family(name, seed_count, row_count=100):
    """Return the forecasts shaped (columns, seeds, steps), and the outcomes and true means (seeds, steps)."""
    simulate = NONSTATIONARY_FAMILIES[name]
    series = np.array(
        [simulate(row_count + HORIZON, np.random.default_rng(100 + i)) for i in range(seed_count)]
    )
    forecasts = np.array([edm.extrapolate(values[:row_count], HORIZON) for values in series[:, 0]])
    return forecasts.transpose(2, 0, 1), series[:, 0, row_count:], series[:, 1, row_count:]


@pytest.mark.parametrize("name", ["linear trend", "random walk with drift"])
def test_trend_is_continued_with_calibrated_intervals(name):
    (predicted, lower, upper, _), observed, means = forecast_family(name, 20)
    assert np.median(np.abs(predicted / means - 1)[:, -1]) < 0.06
    assert np.median(predicted[:, -1] - predicted[:, 0]) > 1.5
    assert 0.8 <= np.mean((lower <= observed) & (observed <= upper)) <= 0.97


def test_level_stays_after_a_shift():
    assert_allclose(forecast_family("level shift", 4)[0][0], 20, atol=1)
    assert_allclose(edm.extrapolate(np.repeat([10, 20], [85, 15]), HORIZON), 20, atol=0.1)


def test_extinct_population_does_not_revive():
    assert forecast_family("extinction", 4)[0].max() < 2


@pytest.mark.parametrize("seed", range(6))
def test_overdispersed_extinct_population_does_not_revive(seed):
    random = np.random.default_rng(seed)
    counts = np.r_[random.poisson(50 * random.lognormal(0, 0.8, 90)), np.zeros(10)]
    future = edm.extrapolate(counts, HORIZON)
    assert future.predicted.max() < 2
    assert "a level that has shifted" in repr(future)


def test_level_shift_applies_only_to_its_own_replicate():
    counts = np.random.default_rng(0).poisson(50, (4, 50))
    counts[0, -10:] = 0
    future = edm.extrapolate(counts.ravel(), 3, groups=np.arange(200) // 50)
    assert_allclose(future.predicted, np.repeat([0, 50, 50, 50], 3), atol=6)


def test_recent_outlier_is_not_a_level_shift():
    values = 10 + np.random.default_rng(0).normal(size=100)
    values[94] = 100
    assert_allclose(edm.extrapolate(values, HORIZON)["median"], 10, atol=2)


def test_exponential_growth_is_not_clipped():
    values = 5 * np.exp(0.1 * np.arange(70) + 0.05 * np.random.default_rng(0).normal(size=70))
    future = edm.extrapolate(values[:30], 40)
    assert future.lower.iloc[-1] < values[-1] < future.upper.iloc[-1]


def test_rain_has_its_mean_and_a_median_near_zero():
    (predicted, _, _, median), _, means = forecast_family("rain", 6, 200)
    assert predicted.mean() == pytest.approx(means.mean(), rel=0.15)
    assert np.median(median) < 0.3


def test_interval_of_a_clean_sine_is_as_wide_as_its_noise():
    (_, lower, upper, _), _, _ = forecast_family("sine", 4)
    assert_allclose((upper - lower)[:, -1], 2 * 1.645 * 0.02, rtol=0.5)


def test_lognormal_forecast_is_the_arithmetic_mean_and_offers_the_median():
    values = np.random.default_rng(0).lognormal(0, 1, 300)
    future = edm.extrapolate(values, HORIZON)
    assert future.attrs["chosen"]["scale"] == "log"
    assert future.predicted.mean() == pytest.approx(values.mean(), rel=0.15)
    assert future["median"].mean() == pytest.approx(np.median(values), rel=0.15)


@pytest.mark.parametrize("options", [{}, {"E": 2}, {"theta": 1}])
@pytest.mark.parametrize("maximum", [1, 100])
def test_capped_percentage_or_proportion_has_no_bound_above_its_cap(maximum, options):
    values = NONSTATIONARY_FAMILIES["capped percentage"](100, np.random.default_rng(0))[0] / 100 * maximum
    future = edm.extrapolate(values, 6, **options)
    assert future.upper.max() == maximum
    assert f"capped at {maximum}" in repr(future)


def test_name_marks_a_percentage_and_a_single_100_does_not():
    rising = np.linspace(40, 99, 60) + np.random.default_rng(0).uniform(-1, 1, 60)
    assert edm.extrapolate(pd.Series(rising, name="Cover (%)"), 6).upper.max() == 100
    assert edm.extrapolate(pd.Series(rising, name="abundance (% of 1970)"), 6).upper.max() > 103
    assert edm.extrapolate(np.arange(1, 101), 6).predicted.iloc[-1] == pytest.approx(106, abs=0.5)


@given(st.integers(0, 999), st.integers(12, 48), st.sampled_from([-8, 8]))
def test_proposed_level_shifts_include_the_true_one(seed, time, size):
    values = size * (np.arange(60) >= time) + np.random.default_rng(seed).uniform(-1, 1, 60)
    (table,) = build_tables(None, x=values)
    assert (0, time) in propose_level_shifts(values, table.timeline)
    assert propose_level_shifts(np.arange(60.0), table.timeline) == []
