"""The automatic forecast: its model selection, its intervals and its handling of gaps."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import edm_widgets as edm
from devtools.simulations.dynamics import build_monthly_series


def get_model_summary(x, **options):
    return edm.extrapolate(x, 1, **options).attrs["chosen"]


def test_model_summary_reports_transform_nonlinearity_and_season():
    chaotic, linear = (
        get_model_summary(edm.systems.ricker(100)),
        get_model_summary(edm.systems.autoregressive(200)),
    )
    assert (chaotic["scale"], linear["scale"]) == ("log", "own")
    assert linear["parts"]["bends"] < 0.02 < 0.2 < chaotic["parts"]["bends"]
    seasonal = edm.systems.seasonal_pair(120).x
    assert get_model_summary(seasonal)["seasons"][12] > 0.2
    assert get_model_summary(seasonal, period=0)["seasons"] == {}
    assert "season or cycle of 12 steps" in repr(edm.extrapolate(build_monthly_series(seasonal.to_numpy())))


def test_forecast_follows_trend_and_season():
    co2 = edm.datasets.co2()
    future = edm.extrapolate(co2[:-24], 24)
    assert np.abs(future.predicted.to_numpy() - co2[-24:].to_numpy()).max() < 2
    assert "cycle of 12 steps" in repr(future)


@pytest.mark.parametrize("options", [{}, {"tau": 2}, {"lags": {"fish": 0, "temperature": [1, 3]}}])
def test_missing_recent_value_gives_no_missing_forecast(options):
    for row, column in np.ndindex(4, 2):
        data = edm.systems.pond(40)
        data.iloc[-1 - row, column] = np.nan
        assert edm.extrapolate(data, 6, **options).notna().all(axis=None)


def simulate_plot_counts(*means_and_lengths):
    """Return Poisson counts for each (mean, length) pair, as replicates that all end in 2019."""
    random = np.random.default_rng(0)
    return pd.concat(
        pd.DataFrame({"plot": plot, "count": random.poisson(mean, n)}, index=range(2020 - n, 2020))
        for plot, (mean, n) in enumerate(means_and_lengths)
    )


def test_short_replicate_does_not_prevent_forecast_or_backtest():
    counts = simulate_plot_counts((30, 30), (30, 25), (30, 3))
    assert edm.extrapolate(counts, 2, groups="plot").predicted.between(22, 38).all()
    assert not edm.backtest(counts, 4, groups="plot").left_out


def test_interval_widths_match_poisson_for_replicates_of_different_means():
    future = edm.extrapolate(simulate_plot_counts((5, 30), (50, 30), (1000, 30)), 1, groups="plot")
    assert_allclose(future.upper - future.lower, 2 * 1.645 * np.sqrt([5, 50, 1000]), rtol=0.35)


def test_outlier_at_origin_is_reported_and_interval_stays_bounded():
    future = edm.extrapolate(np.r_[np.random.default_rng(0).poisson(50, 59), 5000])
    assert "starts from 5000" in repr(future)
    assert future.upper.max() < 1e5


@pytest.mark.parametrize("system", [edm.systems.ricker, edm.systems.autoregressive, edm.systems.random_walk])
def test_intervals_cover_held_out_values(system):
    is_covered = []
    for seed in range(40):
        x = system(66, seed=seed)
        future = edm.extrapolate(x[:60], 6)
        is_covered += list(x[60:].between(future.lower, future.upper))
    assert 0.82 <= np.mean(is_covered) <= 0.97


@settings(max_examples=15)
@given(
    st.integers(0, 999), st.integers(8, 60), st.sampled_from([0.2, 3, 500]), st.sampled_from([None, "smap"])
)
def test_count_forecasts_are_non_negative_ordered_and_bounded(seed, n, mean, method):
    random = np.random.default_rng(seed)
    counts = np.r_[0, 1, random.poisson(mean * random.lognormal(0, 1.5, n + 10 * bool(method)))]
    future = edm.extrapolate(counts, 3, method=method)
    assert (future.lower >= 0).all()
    assert (future.lower <= future.predicted).all()
    assert (future.predicted <= future.upper).all()
    assert method or future.predicted.max() < 3 * counts.max()


def test_forecast_is_equivariant_to_units():
    x = edm.systems.ricker(80)
    assert_allclose(edm.extrapolate(1e6 * x, 4), 1e6 * edm.extrapolate(x, 4), rtol=1e-3)


def test_values_observed_after_last_complete_state_are_used():
    x = edm.systems.ricker(150, 0.01).to_numpy().copy()
    last_value, x[-3] = x[-1], np.nan
    assert edm.extrapolate(x[:-1], 1).predicted.iloc[0] == pytest.approx(last_value, rel=0.25)


def test_driver_reduces_error_relative_to_autoregression():
    table = edm.backtest(edm.systems.pond(90), 15, methods="automatic").against("linear")
    assert table.relative["automatic"] < 0.7


def test_errors_suggest_a_fix():
    x = edm.systems.ricker(30)
    for call, pattern in [
        (lambda: edm.backtest(x, 25), "Lower last to 20"),
        (lambda: edm.backtest(x, methods="arima"), "'automatic'"),
        (lambda: edm.extrapolate(x[:4]), "more rows"),
        (lambda: edm.extrapolate(x, E=2, period=12), "automatic forecast"),
    ]:
        with pytest.raises(ValueError, match=pattern):
            call()
