"""Convert other libraries' data to pandas: polars, Arrow and other frames through narwhals, and xarray."""

import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from edm_widgets.data.column_names import get_time_role
from edm_widgets.data.time_detection import is_time_column
from edm_widgets.exceptions import InvalidTypeError

if TYPE_CHECKING:
    import narwhals
    import xarray

_NATIVE_TYPES = (np.ndarray, pd.Series, pd.DataFrame, list, tuple, dict, str, type(None))

type _XarrayData = xarray.DataArray | xarray.Dataset


def to_pandas[T](data: T) -> T | pd.Series | pd.DataFrame:
    """Convert another library's series or frame to pandas, indexed by time. Return other values unchanged."""
    if isinstance(data, _NATIVE_TYPES):
        return data
    xarray_module = sys.modules.get("xarray")
    if xarray_module and isinstance(data, xarray_module.DataArray | xarray_module.Dataset):
        return _convert_xarray(data)
    import narwhals

    wrapped: object = narwhals.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, narwhals.LazyFrame):
        wrapped = wrapped.collect()
    if not isinstance(wrapped, narwhals.DataFrame | narwhals.Series):
        return data
    if wrapped.implementation.is_pandas_like():
        return wrapped.to_pandas()
    if isinstance(wrapped, narwhals.Series):
        return _convert_column(wrapped)
    return _set_time_index(
        pd.DataFrame({column.name: _convert_column(column) for column in wrapped.iter_columns()})
    )


def is_positional(original: object, converted: object) -> bool:
    """Return whether `converted` is a Series whose `original` had no index, and so aligns by position."""
    return (
        isinstance(converted, pd.Series)
        and isinstance(converted.index, pd.RangeIndex)
        and converted is not original
        and converted.index.name is None
    )


def _convert_column(column: narwhals.Series) -> pd.Series:
    """Convert a column through NumPy, because polars' own conversion requires pyarrow."""
    series = pd.Series(column.to_numpy(), name=column.name or None)
    if series.dtype.kind != "M":
        return series
    if time_zone := getattr(column.dtype, "time_zone", None):  # NumPy's datetimes are in UTC
        return series.dt.tz_localize("UTC").dt.tz_convert(time_zone)
    return series if series.dt.unit == "ns" else series.dt.as_unit("us")


def _set_time_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Index `frame` by its datetime column, or else by its only numeric column with a time name."""
    names = [name for name, column in frame.items() if column.dtype.kind in "mM"] or [
        name
        for name, column in frame.items()
        if column.dtype.kind in "iuf"
        and _is_time_name(name)
        and is_time_column(name, column.to_numpy(float), has_time_index=False)
    ]
    if len(names) > 1:
        raise InvalidTypeError(
            f"The frame has no index, and several possible time columns: {', '.join(map(repr, names))}."
            " Combine them into one column of dates, or drop all but one.",
            code="ambiguous_time",
        )
    return frame.set_index(names[0]) if names and frame.shape[1] > 1 else frame


def _convert_xarray(data: _XarrayData) -> pd.Series | pd.DataFrame:
    """Convert an xarray object, with its time dimension as the index.

    A DataArray's second dimension becomes the variables. A Dataset's other dimensions become label columns.
    """
    from xarray import Dataset

    data = data.squeeze(drop=True)
    dimensions = list(data.sizes)
    if not dimensions:
        raise InvalidTypeError("The xarray object holds a single value. Select a range of times.")
    candidates = [name for name in dimensions if _find_time_coordinates(data, name) or _is_time_name(name)]
    if not candidates and len(dimensions) > 1:
        raise InvalidTypeError(
            f"None of the dimensions {tuple(dimensions)} holds dates or is named as a time. Rename one to"
            " 'time', with .rename().",
            code="ambiguous_time",
        )
    time_dimension = max(candidates or dimensions, key=lambda name: _has_datetime_coordinate(data, name))
    coordinates = _find_time_coordinates(data, time_dimension)
    if coordinates and time_dimension not in coordinates:
        data, time_dimension = data.swap_dims({time_dimension: coordinates[0]}), coordinates[0]
    other_dimensions = [name for name in data.sizes if name != time_dimension]
    data = data.reset_coords(drop=True)
    if isinstance(data, Dataset):
        time_varying = [name for name, variable in data.items() if time_dimension in variable.dims]
        data = data[[name for name in time_varying if name != data[time_dimension].attrs.get("bounds")]]
        label_names = [name for name in other_dimensions if name in data.sizes]
        frame = data.to_dataframe([*label_names, time_dimension])
        if not label_names:
            return frame
        return frame.reset_index(label_names).astype(dict.fromkeys(label_names, str))
    if len(other_dimensions) > 1:
        raise InvalidTypeError(
            f"The DataArray has the dimensions {tuple(dimensions)}, and may have only time and one more."
            " Select or average over the others, with .sel() or .mean()."
        )
    converted: pd.Series | pd.DataFrame = data.transpose(time_dimension, ...).to_pandas()
    return converted if time_dimension in data.indexes else converted.reset_index(drop=True)


def _is_time_name(name: Hashable) -> bool:
    """Return whether `name` denotes a time that increases. An age is excluded, as it counts backwards."""
    return get_time_role(str(name)) not in (None, "season", "ago") or str(name).endswith("_time")


def _has_datetime_coordinate(data: _XarrayData, dimension: Hashable) -> bool:
    return any(data[name].dtype.kind in "mM" for name in _find_time_coordinates(data, dimension))


def _find_time_coordinates(data: _XarrayData, dimension: Hashable) -> list[Hashable]:
    """Return the coordinates along `dimension` that hold dates or durations, or else have a time name."""
    kinds = {name: array.dtype.kind for name, array in data.coords.items() if array.dims == (dimension,)}
    return [name for name, kind in kinds.items() if kind in "mM"] or list(filter(_is_time_name, kinds))
