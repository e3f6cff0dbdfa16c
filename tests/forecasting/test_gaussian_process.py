"""`gaussian_process`, and the options `lags` and `growth`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import edm_widgets as edm
from devtools.simulations.dynamics import simulate_smoothed_noise

POND = edm.systems.pond()


def test_relevance_and_slope_identify_the_causal_lag():
    random = np.random.default_rng(0)
    rain = pd.Series(3 * random.normal(size=200), name="rain")
    frame = pd.DataFrame({"flow": 50 + 2 * rain.shift(3) + 0.3 * random.normal(size=200), "rain": rain})
    forecast = edm.gaussian_process(frame, E=4)
    assert forecast.relevance["rain(t-2)"] > 0.98
    assert forecast.coefficients["effect of rain(t-2) on flow(t+1)"].median() == pytest.approx(2, abs=0.05)
    assert 0.84 < forecast.coverage < 0.96
    assert_allclose(edm.gaussian_process(frame, E=4, scale=False).predicted, forecast.predicted, atol=1e-4)


def test_default_theiler_window_removes_spurious_skill_on_smoothed_noise():
    x = simulate_smoothed_noise(300, np.random.default_rng(0))
    assert edm.gaussian_process(x, E=4, tp=15).rho < 0.3 < edm.gaussian_process(x, E=4, tp=15, theiler=0).rho


def test_forecast_does_not_depend_on_rows_outside_library():
    x = edm.systems.ricker(200)
    options = {"E": 2, "library": slice(0, 100), "predict": slice(100, 150)}
    corrupted = x.where(x.index < 150, 9 * x)
    assert_array_equal(
        edm.gaussian_process(x, **options).predicted, edm.gaussian_process(corrupted, **options).predicted
    )


def test_replicates_get_own_intercepts_and_gaps_are_not_imputed():
    x = np.tile([0, 40, 80], (30, 1)).T.ravel() + np.random.default_rng(1).normal(size=90)
    x[40] = np.nan
    options = {"E": 2, "groups": np.repeat([*"abc"], 30)}
    forecast = edm.gaussian_process(x, **options)
    assert_array_equal(forecast.origin, edm.simplex(x, **options).origin)
    assert forecast.rmse < 1.3


def test_long_library_is_subsampled_and_reported():
    forecast = edm.gaussian_process(edm.systems.ricker(2500, 0.01), E=1)
    assert (forecast.n, round(forecast.rho, 2)) == (2499, 1)
    assert "1,000 of the 2,499" in repr(forecast)


def test_scan_accepts_gaussian_process():
    x = edm.systems.ricker(80)
    scan = edm.scan(x, E=[1, 2], method="gaussian_process")
    assert_allclose(scan.rho, [edm.gaussian_process(x, E=E).rho for E in (1, 2)])


@pytest.mark.parametrize("method", [edm.simplex, edm.smap, edm.gaussian_process])
def test_lags_option_equals_shifted_columns(method):
    data = POND[:120].copy()
    data.loc[50, "temperature"] = np.nan
    shifted = data.assign(temperature=data.temperature.shift(3))
    actual = method(data, lags={"temperature": 3, "fish": [0]}, theiler=0, scale=False)
    expected = method(shifted, E=1, theiler=0, scale=False)
    assert_array_equal(actual.origin, expected.origin)
    assert_allclose(
        actual.predicted, expected.predicted, atol=0.01 if method is edm.gaussian_process else 1e-9
    )
    assert "'temperature': [3]" in repr(actual)


def test_growth_target_is_log_ratio_of_successive_values():
    forecast = edm.smap(POND, theta=0, growth=True)
    assert_allclose(forecast.observed[:-1], np.diff(np.log(POND.fish)))
    slopes = forecast.coefficients.median()
    assert slopes["effect of temperature(t) on growth of fish(t+1)"] == pytest.approx(0.15, abs=0.015)


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"lags": [0, 1]}, "map each variable"),
        ({"lags": {"rain": 0}}, "no column 'rain'"),
        ({"lags": {"fish": -1}}, "at least 0"),
        ({"lags": {"fish": 0}, "E": 2}, "leave E and tau out"),
        ({"lags": {"fish": 500}}, "these lags"),
        ({"level": 90}, "such as 0.9"),
    ],
)
def test_invalid_lags_or_level_raise_descriptive_errors(options, pattern):
    with pytest.raises((ValueError, TypeError), match=pattern):
        edm.gaussian_process(POND, **options)
