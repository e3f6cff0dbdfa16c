"""Forecasts past the end of the data: their states, intervals, dates and remarks."""

import copy
import itertools
import pickle

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm

LINEAR_TREND = 0.5 * np.arange(120)


@pytest.mark.parametrize("theiler", [None, 20])
def test_theiler_window_does_not_apply_past_end_of_data(theiler):
    assert edm.extrapolate(LINEAR_TREND, 3, E=3, theiler=theiler).predicted.tolist() == pytest.approx(
        [59.5] * 3, abs=0.6
    )
    assert edm.simplex(LINEAR_TREND, E=3, theiler=theiler).predicted[-1] == pytest.approx(59.5, abs=0.5)


@pytest.mark.parametrize("method", [edm.simplex, edm.smap, edm.gaussian_process])
def test_theiler_window_changes_only_forecasts_with_observed_targets(method):
    walk = edm.systems.random_walk(80)
    windowed, unwindowed = (method(walk, E=2, tp=2, theiler=theiler).predicted for theiler in (15, 0))
    assert windowed[-2:] == pytest.approx(unwindowed[-2:])
    assert windowed[-3] != pytest.approx(unwindowed[-3])


def test_co2_forecast_continues_from_last_value():
    co2 = edm.datasets.co2()
    assert edm.extrapolate(co2, 1, E=3).predicted.iloc[0] == pytest.approx(co2.iloc[-1], abs=2)


@pytest.mark.parametrize("theta", [None, 2])
@pytest.mark.parametrize(
    "system",
    [edm.systems.ricker, edm.systems.autoregressive, lambda n, seed: edm.systems.lorenz(n, 0.1, seed=seed)],
)
@pytest.mark.calibration
def test_direct_intervals_cover_held_out_values(system, theta):
    is_covered = []
    for seed in range(60):
        data = pd.DataFrame(system(256, seed=seed))
        future = edm.extrapolate(data.iloc[:250], 6, theta=theta, method="smap" if theta else "simplex")
        is_covered += list(data.iloc[250:, 0].between(future.lower, future.upper))
    assert 0.82 <= np.mean(is_covered) <= 0.97


@pytest.mark.parametrize("method", [None, "simplex", "gaussian_process"])
def test_extrapolate_handles_replicates_target_lists_and_missing_last_value(method):
    def extrapolate_rounded(*arguments, **options):
        return edm.extrapolate(*arguments, method=method, **options).round(2)

    cycle = pd.DataFrame({"a": [0, 1, 3, 2] * 20, "b": [5, 7, 6, 4] * 20, "plot": ["n"] * 42 + ["s"] * 38})
    future = extrapolate_rounded(cycle, 2, groups="plot")
    assert future[["group", "predicted"]].to_numpy().tolist() == [["n", 3], ["n", 2], ["s", 0], ["s", 1]]
    assert extrapolate_rounded(cycle[["a", "b"]], 2, target=["a", "b"]).predicted.b.tolist() == [5, 7]
    assert extrapolate_rounded([*cycle.a, np.nan], 2).predicted.to_dict() == {81: 1, 82: 3}


def test_decimal_year_index_continues_without_rounding_error():
    x = edm.systems.ricker(72).set_axis(2000 + np.arange(72) / 12)
    assert edm.extrapolate(x, 1).index[0] == 2006


HOLIDAY_CALENDAR = pd.offsets.CustomBusinessDay(
    weekmask="Sun Mon Tue Wed Thu", holidays=["2001-01-17", "2001-03-29"]
)
INFERABLE_FREQUENCIES = [
    "BME",
    "BMS",
    "SMS",
    "SME",
    "SMS-16",
    "BQE",
    "BYS",
    "WOM-2TUE",
    "LWOM-FRI",
    "ME",
    "28D",
]


@pytest.mark.parametrize(
    ("frequency", "drop_row"),
    [*itertools.product(INFERABLE_FREQUENCIES, (False, True)), (HOLIDAY_CALENDAR, False), ("2B", False)],
    ids=str,
)
def test_future_dates_follow_calendar_frequency(frequency, drop_row):
    dates = pd.date_range("2001-01-01", periods=70, freq=frequency)
    series = edm.systems.ricker(60).set_axis(dates[:60])
    series = series.drop(dates[20]) if drop_row else series  # which also drops the index's freq
    assert edm.extrapolate(series, 10, E=1).index.tolist() == dates[60:].tolist()
    assert pickle.loads(pickle.dumps(edm.simplex(series))).to_frame().index[-1] == dates[60]


@pytest.mark.parametrize("copy_frame", [copy.deepcopy, copy.copy, lambda frame: frame.copy()])
def test_copied_frame_prints_same_remarks(copy_frame):
    effects = edm.scenario(edm.systems.pond(60), target="fish", change={"temperature": 50.0}, E=1)
    assert "guesses" in repr(effects)
    assert repr(copy_frame(effects)) == repr(effects)
