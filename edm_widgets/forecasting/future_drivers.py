"""Align the known future values of drivers with the times of a forecast."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray
from edm_widgets.data.adapters import to_pandas
from edm_widgets.data.missing_codes import mask_missing_codes
from edm_widgets.data.option_types import DataLike
from edm_widgets.data.table import Table
from edm_widgets.exceptions import InvalidInputError, InvalidTypeError


class FutureDrivers(NamedTuple):
    """Known future values, and the remarks on them for the forecast's summary."""

    values: dict[int, FloatArray]  # by column index: (replicates, steps), in the order of `last_rows`
    remarks: list[str]

    def get_replicate_values(self, replicate_index: int) -> dict[int, FloatArray]:
        return {column: values[replicate_index] for column, values in self.values.items()}


def align_future_drivers(
    future_drivers: DataLike | None, table: Table, target_columns: Sequence[int], steps: int
) -> FutureDrivers:
    """Validate the option `future_drivers` of `extrapolate`. A step with no given value gets NaN."""
    aligned = FutureDrivers({}, [])
    if future_drivers is None:
        return aligned
    timeline = table.timeline
    future_times = [
        timeline.get_times(np.full(steps, row), np.arange(1, steps + 1)) for row in timeline.last_rows
    ]
    for name, given in _split_columns(future_drivers):
        column = _validate_driver(name, table, target_columns)
        values = _align_values(table.names[column], given, future_times)
        if not table.keeps_codes:  # a code is recognisable only beside the observed values
            combined = np.concatenate([table.values[column], values.ravel()])
            aligned.remarks.extend(mask_missing_codes(combined, table.names[column]))
            values = combined[-values.size :].reshape(values.shape)
        aligned.values[column] = values
        aligned.remarks.append(_format_remark(table.names[column], values, table.values[column]))
    return aligned


def _split_columns(future_drivers: DataLike) -> list[tuple[Hashable, object]]:
    """Return the name and the values of each driver."""
    converted = to_pandas(future_drivers)
    if isinstance(converted, pd.Series) and converted.name is not None:
        return [(converted.name, converted)]
    if isinstance(converted, pd.DataFrame | Mapping) and (columns := list(converted.items())):
        return columns
    raise InvalidTypeError(
        "future_drivers must be a DataFrame, a named Series or a mapping from a column to its future values,"
        f" such as {{'harvest': [5, 5, 0]}}, not {future_drivers!r:.60}."
    )


def _validate_driver(name: Hashable, table: Table, target_columns: Sequence[int]) -> int:
    """Return the index of the column `name`, which must not be a target."""
    if str(name) not in table.names:
        raise InvalidInputError(
            f"future_drivers has the column {name!r}, which is not among the variables"
            f" {', '.join(map(repr, table.names))}. Pass only drivers, with any times as the index.",
            code="unknown_column",
        )
    if (column := table.get_column_index(name)) in target_columns:
        raise InvalidInputError(
            f"future_drivers has the column {name!r}, which is the target. Drop it, or set another target."
        )
    return column


def _align_values(name: str, given: object, future_times: list[pd.Index]) -> FloatArray:
    """Return one driver's values at each replicate's `future_times`, shaped (replicates, steps).

    A number holds at every step. A Series is aligned by time, unless it has pandas' default index. Any other
    sequence starts at the first step.
    """
    given, steps = to_pandas(given), len(future_times[0])
    try:
        numbers = None if np.asarray(given).dtype.kind in "mM" else np.asarray(given, float)
    except TypeError, ValueError:
        numbers = None
    if numbers is None or numbers.ndim > 1 or np.isinf(numbers).any() or np.isnan(numbers).all():
        raise InvalidInputError(
            f"future_drivers must give {name!r} one finite number or a sequence of them, not {given!r:.60}."
        )
    if isinstance(given, pd.Series) and not _has_default_index(given):
        return _align_by_time(name, pd.Series(numbers, given.index), future_times)
    values = np.full((len(future_times), steps), np.nan if numbers.ndim else numbers)
    if numbers.ndim:
        values[:, : len(numbers)] = numbers[:steps]
    return values


def _has_default_index(series: pd.Series) -> bool:
    return series.index.name is None and series.index.equals(pd.RangeIndex(len(series)))


def _align_by_time(name: str, series: pd.Series, future_times: list[pd.Index]) -> FloatArray:
    """Look up each of `future_times`. Times before or after the forecast are ignored."""
    if not series.index.is_unique:
        raise InvalidInputError(
            f"future_drivers repeats the time {series.index[series.index.duplicated()][0]} for {name!r}."
            " Pass one value for each time; all replicates share it.",
            code="duplicate_time",
        )
    all_times = future_times[0].append(future_times[1:]).unique().sort_values()
    positions = all_times.get_indexer(series.index)
    is_matched = positions >= 0
    if not is_matched.any() or not _are_outside_span(series.index[~is_matched], all_times):
        raise InvalidInputError(
            f"The times of {name!r} in future_drivers do not match those of the forecast, which start at"
            f" {all_times.min()}. Index it by the forecast's times, or pass a list that starts at the"
            " first step."
        )
    values = np.full(len(all_times), np.nan)
    values[positions[is_matched]] = series.to_numpy()[is_matched]
    return np.array([values[all_times.get_indexer(times)] for times in future_times])


def _are_outside_span(times: pd.Index, sorted_times: pd.Index) -> bool:
    """Return whether each of `times` is before or after all `sorted_times`; False if incomparable."""
    try:
        return bool(((times < sorted_times[0]) | (times > sorted_times[-1])).all())
    except TypeError:
        return False


def _format_remark(name: str, values: FloatArray, observed: FloatArray) -> str:
    """State how many steps of the driver are given, and whether any leaves its observed range."""
    given_count, steps = int((~np.isnan(values)).all(axis=0).sum()), values.shape[1]
    remark = f"The future of {name} is given"
    remark += (
        "." if given_count == steps else f" for {given_count} of {steps} steps, and is forecast for the rest."
    )
    minimum, maximum = np.nanmin(observed), np.nanmax(observed)
    if ((values < minimum) | (values > maximum)).any():
        remark += (
            f" It leaves the observed range, {minimum:.4g} to {maximum:.4g}, so its effect is extrapolated."
        )
    return remark
