"""polars, Arrow and xarray data give the same results as pandas data."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from pandas.testing import assert_frame_equal

import edm_widgets as edm

DATES = pd.date_range("1990", periods=120, freq="MS", name="date")
PAIR = edm.systems.coupled_logistic(120, y_on_x=0).set_axis(DATES).set_axis(["algae", "daphnia"], axis=1)
SHUFFLED = PAIR.drop(index=DATES[40]).sample(frac=1, random_state=0)
CONVERTERS = {
    "polars": lambda frame: pl.from_pandas(frame.reset_index()),
    "polars dates": lambda frame: pl.from_pandas(frame.reset_index()).with_columns(
        pl.col("date").cast(pl.Date)
    ),
    "polars lazy": lambda frame: pl.from_pandas(frame.reset_index()).lazy(),
    "Arrow": lambda frame: pa.Table.from_pandas(frame.reset_index()),
    "Dataset": xr.Dataset.from_dataframe,
    "DataArray": lambda frame: xr.DataArray(frame, dims=["date", "species"]).T,
    "mapping": lambda frame: {name: column.to_xarray() for name, column in frame.items()},
}


@pytest.mark.parametrize("convert", CONVERTERS.values(), ids=CONVERTERS)
def test_converted_frame_keeps_its_time_index_and_names(convert):
    data = convert(SHUFFLED)
    assert_frame_equal(edm.extrapolate(data, 3, E=2), edm.extrapolate(SHUFFLED, 3, E=2))
    assert_frame_equal(edm.ccm_matrix(data, E=2), edm.ccm_matrix(SHUFFLED, E=2))
    assert repr(edm.SkillExplorer(data)) == repr(edm.SkillExplorer(SHUFFLED))


@pytest.mark.parametrize("name", ["polars", "Dataset"])
def test_describe_transform_resample_and_workbench_accept_converted_frame(name):
    data = CONVERTERS[name](PAIR)
    assert repr(edm.describe(data)) == repr(edm.describe(PAIR))
    assert_frame_equal(edm.transform(data, "log"), edm.transform(PAIR, "log"), check_freq=False)
    assert_frame_equal(edm.resample(data, "year"), edm.resample(PAIR, "year"))
    assert edm.Workbench(data).variables == ["algae", "daphnia"]


def test_data_arrays_are_matched_by_time():
    x, y = PAIR.algae[5:], PAIR.daphnia[:-5]
    actual = edm.ccm_lags(x.to_xarray(), y.to_xarray(), E=2)
    assert_frame_equal(actual.to_frame(), edm.ccm_lags(x, y, E=2).to_frame())


def test_data_array_may_have_scalar_dimensions_and_auxiliary_time_coordinate():
    array = xr.DataArray(PAIR.algae.to_numpy()[None], {"when": ("obs", DATES)}, ["depth", "obs"])
    assert edm.extrapolate(array, 1, E=2).index[0] == pd.Timestamp("2000-01-01")


def test_numeric_time_coordinate_is_detected_by_name():
    x, y = (
        xr.DataArray(PAIR.algae.to_numpy(), {"year": ("obs", np.arange(120) + start)}, "obs")
        for start in (0, 5)
    )
    assert edm.simplex(x, target=y, E=1, tp=0).n == 115
    assert edm.embed(xr.DataArray(PAIR.to_numpy().T, dims=["member", "valid_time"]), E=1).shape == (120, 2)


def test_index_free_series_are_matched_by_position_with_their_frame():
    frame = pl.from_pandas(PAIR.reset_index())
    actual = edm.simplex(frame, target=frame["daphnia"], library=frame["date"].dt.year() < 1996)
    assert actual.rho == edm.simplex(PAIR, target="daphnia", library=DATES.year < 1996).rho


def test_replicates_may_be_a_column_a_series_or_a_dimension():
    long_frame = PAIR.assign(plot=np.repeat(list("ab"), 60)).set_axis(DATES[:60].append(DATES[:60]))
    frame, dataset = (
        pl.from_pandas(long_frame.reset_index()),
        long_frame.set_index("plot", append=True).to_xarray(),
    )
    expected = edm.simplex(long_frame, groups="plot").rho
    for data, groups in (frame, "plot"), (frame, frame["plot"]), (dataset, "plot"):
        assert edm.simplex(data, groups=groups).rho == expected


def test_time_zone_nulls_and_year_column_are_preserved():
    hours = pd.date_range("2020-03-28", periods=120, freq="h", tz="Europe/Rome", name="date")
    with_gaps = PAIR.set_axis(hours).mask(np.arange(120)[:, None] == [50, 60])
    assert_frame_equal(
        edm.extrapolate(CONVERTERS["polars"](with_gaps), 2, E=2), edm.extrapolate(with_gaps, 2, E=2)
    )
    yearly = pl.DataFrame({"year": range(1900, 2020), "algae": PAIR.algae.to_numpy()})
    assert edm.extrapolate(yearly, 2, E=2).index.tolist() == [2020, 2021]


def test_ambiguous_time_raises():
    with pytest.raises(edm.InvalidInputError, match="'date', 'entered'"):
        edm.simplex(pl.from_pandas(PAIR.reset_index().assign(entered=DATES)))
    with pytest.raises(edm.InvalidInputError, match="only time and one more"):
        edm.simplex(xr.DataArray(np.ones((9, 2, 2)), dims=["time", "x", "y"]))


def test_pandas_input_does_not_import_other_frame_libraries():
    code = "import sys, edm_widgets as edm; edm.embed(edm.systems.ricker()); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "pandas" in modules.split()
    assert not {"narwhals", "polars", "xarray"} & set(modules.split())
