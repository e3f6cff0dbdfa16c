"""Rolling-origin evaluation, and the Diebold-Mariano interval."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import edm_widgets as edm
from devtools.simulations.dynamics import build_monthly_series
from edm_widgets.forecasting.backtest_result import compute_diebold_mariano_half_width


def test_summary_makes_no_comparison_without_an_interval():
    assert "too few" in edm.backtest(edm.systems.ricker(40), 5, 8, methods="simplex").format_summary()


@pytest.mark.parametrize("steps", [1, 3])
@pytest.mark.parametrize("is_replicated", [False, True])
def test_forecasts_do_not_depend_on_data_after_their_origin(steps, is_replicated):
    data = edm.systems.pond(100 if is_replicated else 50)
    data = data.set_axis(pd.period_range("2000-01", periods=50, freq="M")[data.index % 50])
    data.iloc[20, 1] = np.nan
    options = {"last": 5, "steps": steps, "groups": np.arange(100) // 50 if is_replicated else None}
    cutoff = data.index[44]
    corrupted = data.mask((data.index > cutoff)[:, None].repeat(2, axis=1), 1000 - 70 * data)
    expected, actual = (
        edm.backtest(frame, **options).to_frame().drop(columns="observed") for frame in (data, corrupted)
    )
    precedes_cutoff = expected.index <= cutoff + steps
    assert precedes_cutoff.any()
    assert_frame_equal(expected[precedes_cutoff], actual[precedes_cutoff], check_exact=True)
    assert not expected[~precedes_cutoff].equals(actual[~precedes_cutoff])


def test_long_backtest_selects_e_on_last_thousand_origins():
    x = np.r_[edm.systems.autoregressive(3000, [0, 0, 0, 0.9]) / 10 + 1, edm.systems.ricker(1001)]
    history = x[:-1]
    rho = [edm.scan(history, E=range(1, 11), predict=rows).rho for rows in (slice(-1001, None), None)]
    recent_E, overall_E = (int(np.argmax(curve >= curve.max() - 0.01)) + 1 for curve in rho)
    assert recent_E != overall_E
    expected = edm.extrapolate(history, 1, E=recent_E).predicted.iloc[0]
    assert edm.backtest(x, 1, methods="simplex").to_frame().simplex.iloc[0] == pytest.approx(expected)


def test_backtest_equals_forecasts_from_truncated_data():
    x = build_monthly_series(edm.systems.pond(60).fish.to_numpy())
    result = edm.backtest(x, 4, 2)
    frame = result.to_frame()
    assert list(result.table.index) == [
        *("automatic", "gaussian_process", "simplex", "smap"),
        *("persistence", "mean", "seasonal", "linear"),
    ]
    assert result.methods == tuple(result.table.index[:4])
    assert frame.index.equals(x.index[-4:])
    history = x[:-2]
    expected = {
        "observed": x.iloc[-1],
        "automatic": edm.extrapolate(history, 2).predicted.iloc[-1],
        "persistence": history.iloc[-1],
        "mean": history.mean(),
        "seasonal": x.iloc[-13],
        "linear": edm.autoregression(history, tp=2).predicted[-1],
    }
    assert_allclose(frame.iloc[-1][list(expected)], list(expected.values()))
    rmse = np.sqrt(frame.sub(frame.observed, axis=0).pow(2).mean()).drop("observed")
    assert_allclose(result.against("mean").difference, rmse - rmse["mean"], atol=1e-12)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_simplex_backtest_follows_a_linear_trend():
    trend = 0.5 * np.arange(120) + 0.1 * edm.systems.white_noise(120)
    assert edm.backtest(trend, 5, methods="simplex").table.rmse["simplex"] < 1.5


@pytest.mark.parametrize("steps", [1, 3])
def test_diebold_mariano_interval_has_nominal_coverage(steps):
    random = np.random.default_rng(0)
    errors = np.lib.stride_tricks.sliding_window_view(random.normal(size=(500, 2, 29 + steps)), steps, 2).sum(
        3
    )
    loss_differentials = errors[:, 0] ** 2 - errors[:, 1] ** 2
    is_covered = [
        abs(sample.mean()) < compute_diebold_mariano_half_width(sample, np.arange(30.0), steps, 0.9)
        for sample in loss_differentials
    ]
    assert 0.86 < np.mean(is_covered) < 0.96
