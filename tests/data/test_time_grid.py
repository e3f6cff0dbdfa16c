"""Fitting a regular grid to the time index, and aligning series on it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import edm_widgets as edm
from devtools.paths import SHARED

VALUES = edm.systems.ricker(64).to_numpy()
INDEXES = {
    "years": pd.Index(np.arange(1900, 1964)),
    "every fifth year": pd.Index(np.arange(1700, 2020, 5)),
    "mid-month": pd.date_range("2001-01-01", periods=64, freq="MS") + pd.Timedelta(days=14),
    "daylight saving, daily": pd.date_range("2021-03-01", periods=64, tz="Europe/Paris"),
    "daylight saving, hourly": pd.date_range("2021-10-30", periods=64, freq="h", tz="Europe/Paris"),
    "durations": pd.timedelta_range(0, periods=64, freq="90s"),
    **{
        freq: pd.date_range("1990-01-01", periods=64, freq=freq)
        for freq in ["MS", "ME", "QE", "2MS", "YS", "YE", "W", "28D", "10min"]
    },
    **{f"periods {freq}": pd.period_range("1990", periods=64, freq=freq) for freq in "MQYD"},
}


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_gaps_are_detected_and_grid_extends_to_future_times(index):
    series = pd.Series(VALUES, index).iloc[:60].drop(index[[20, 21, 40]])
    assert_array_equal(np.flatnonzero(np.isnan(edm.embed(series, E=1))), [20, 21, 40])
    assert list(edm.extrapolate(series, 4).index) == list(index[60:])
    assert list(edm.simplex(series, E=1).to_frame().index[18:21]) == list(index[[19, 20, 23]])


@given(st.integers(0, 1000), st.sampled_from([0.1, 0.5, 1 / 12, 7.0]), st.floats(0, 0.2))
def test_jittered_times_snap_to_grid(seed, step, jitter):
    random = np.random.default_rng(seed)
    observed_rows = np.flatnonzero((random.random(64) < 0.8) | np.isin(np.arange(64), [0, 63]))
    series = pd.Series(
        VALUES[observed_rows],
        2000 + step * (observed_rows + jitter * random.uniform(-1, 1, len(observed_rows))),
    )
    assert_array_equal(np.flatnonzero(~np.isnan(edm.embed(series, E=1))), observed_rows)


@pytest.mark.parametrize(
    ("index", "pattern"),
    [
        (np.r_[0:30, 30.4, 31:64], "row 30"),
        (np.r_[0:31, 30.1, 32:64], "Rows 30 and 31"),
        (np.random.default_rng(0).random(64).cumsum(), "resample"),
        (np.r_[0:63, 10**9], "typo"),
        (pd.date_range("2020", periods=63, freq="s").append(pd.DatetimeIndex(["2202"])), "typo"),
        (np.r_[0:63, np.nan], "Row 63 has no time"),
        ([f"day {i}" for i in range(64)], "text"),
        (pd.MultiIndex.from_product([range(8), range(8)]), "groups="),
    ],
)
def test_invalid_time_index_raises(index, pattern):
    with pytest.raises((ValueError, TypeError), match=pattern):
        edm.simplex(pd.Series(VALUES, index))


@pytest.mark.parametrize("name", ["years", "MS", "YS", "W", "periods M"])
def test_two_series_are_matched_by_time(name):
    series = pd.Series(VALUES, INDEXES[name])
    forecast = edm.simplex(series.iloc[10:], target=series.iloc[:-10], E=1, tp=0)
    assert forecast.n == 44
    assert_array_equal(forecast.observed[:44], VALUES[10:-10])


@pytest.mark.parametrize(("start", "end"), [("MS", "ME"), ("YS", "YE")])
def test_period_start_aligns_with_period_end(start, end):
    forecast = edm.simplex(
        pd.Series(VALUES, INDEXES[start]), target=pd.Series(VALUES, INDEXES[end]), E=1, tp=0
    )
    assert_array_equal(forecast.observed, VALUES)


@pytest.mark.parametrize(("first", "second"), [("MS", "YS"), ("YS", "MS"), ("years", "MS"), ("W", "28D")])
def test_series_on_different_grids_raise(first, second):
    with pytest.raises((ValueError, TypeError), match="matched by time"):
        edm.ccm(pd.Series(VALUES, INDEXES[first]), pd.Series(VALUES, INDEXES[second]))


@pytest.mark.parametrize("has_time_index", [True, False])
def test_interleaved_replicates_equal_concatenated_replicates_under_mask(has_time_index):
    long_frame = pd.DataFrame(
        {"n": VALUES, "plot": ["a", "b"] * 32}, np.arange(64) // 2 + 1990 if has_time_index else None
    )
    forecast = edm.simplex(long_frame, groups="plot", library=np.arange(64) < 40)
    expected = edm.simplex(
        np.r_[VALUES[::2], VALUES[1::2]], groups=np.arange(64) // 32, library=[slice(0, 20), slice(32, 52)]
    )
    assert_array_equal(forecast.predicted, expected.predicted)
    assert forecast.to_frame().group.tolist() == ["a"] * 31 + ["b"] * 31


@pytest.mark.parametrize("missing_value", [None, pd.NA, np.nan])
def test_each_missing_value_type_becomes_nan(missing_value):
    for data in (
        [1, missing_value, 3],
        pd.Series([1, missing_value, 3], dtype="Int64"),
        np.ma.masked_equal([1, 2, 3], 2),
    ):
        assert_array_equal(edm.embed(data, E=1).ravel(), [1, np.nan, 3])


@pytest.mark.reference_data
def test_error_names_mistyped_time_among_jittered_times():
    data = edm.read_table(SHARED / "reference" / "data" / "paramecium_didinium.csv")
    with pytest.raises(ValueError, match=r"15\.99 and 16\.02"):
        edm.simplex(data)
    assert edm.simplex(data.rename({15.99: 16.5})).n == 70


@pytest.mark.parametrize("first_day", [0, 7, 12])
def test_jittered_monthly_dates_form_monthly_grid(first_day):
    days = pd.to_timedelta(first_day + np.random.default_rng(first_day).integers(0, 15, 64), "D")
    series = pd.Series(VALUES, INDEXES["MS"] + days)
    assert list(edm.simplex(series, E=1, tp=0).to_frame().index) == list(series.index)
    assert edm.extrapolate(series, 1).index[0].strftime("%Y-%m") == "1995-05"
    assert edm.surrogates(series, "seasonal").shape == (99, 64)


def test_irregular_monthly_dates_suggest_to_period():
    series = pd.Series(
        VALUES, INDEXES["MS"] + pd.to_timedelta(np.random.default_rng(0).integers(0, 28, 64), "D")
    )
    with pytest.raises(ValueError, match="to_period"):
        edm.simplex(series)
    assert edm.simplex(series.to_period("M")).n == 62
