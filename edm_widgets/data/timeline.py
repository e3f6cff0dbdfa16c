"""The row layout that every method uses: evenly spaced, in time order, with replicates concatenated."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.data.adapters import is_positional, to_pandas
from edm_widgets.data.time_codecs import TimeCodec
from edm_widgets.data.time_index import format_time
from edm_widgets.exceptions import InvalidInputError, InvalidTypeError
from edm_widgets.validation import MAX_ROWS

REPLICATE_STRIDE = 4.0 * MAX_ROWS  # between replicates in `step_indices`; exceeds any lag or window


@dataclass(frozen=True, eq=False)
class Timeline:
    """Maps the rows of a table to time steps, replicates and the times of the input.

    Attributes
    ----------
    step_indices : ndarray of shape (rows,)
        The step within the replicate, plus REPLICATE_STRIDE times the rank of the replicate's label. Two
        rows are k steps apart in one replicate if and only if their entries differ by k.
    name : str
        The name of the time axis.
    codec : TimeCodec
        Converts between times and encoded times.
    step : float
        The interval between rows, in encoded units.
    grid_times : ndarray of shape (rows,) or None
        The encoded time of each grid point. None if the times are the row numbers.
    observed_times : ndarray of shape (rows,) or None
        `grid_times`, with the encoded input time in each row that was observed.
    input_index : pandas.Index or None
        The index of the input, in its original order.
    input_rows : ndarray or None
        The timeline row of each input row. None if they are identical.
    groups : pandas.Index or None
        The replicate label of each row. None without replicates.
    start_offsets : ndarray of shape (rows,) or None
        The number of steps by which each row's replicate starts after the earliest replicate.
    """

    step_indices: FloatArray
    name: str = "row"
    codec: TimeCodec = field(default_factory=TimeCodec)
    step: float = 1.0
    grid_times: FloatArray | None = None
    observed_times: FloatArray | None = None
    input_index: pd.Index | None = None
    input_rows: IntArray | None = None
    groups: pd.Index | None = None
    start_offsets: FloatArray | None = None

    def __len__(self) -> int:
        return len(self.step_indices)

    @cached_property
    def replicate_slices(self) -> list[slice]:
        """The rows of each replicate, sorted by label."""
        if self.groups is None:
            return [slice(0, len(self.step_indices))]
        edges = np.flatnonzero(np.r_[True, np.diff(self.step_indices) != 1, True]).tolist()
        slices = map(slice, edges[:-1], edges[1:], strict=True)
        return sorted(slices, key=lambda rows: self.step_indices[rows.start])

    @cached_property
    def replicate_indices(self) -> IntArray:
        """The index of each row's replicate in `replicate_slices`."""
        return (self.step_indices // REPLICATE_STRIDE).astype(np.int64)

    @cached_property
    def shared_steps(self) -> FloatArray:
        """Each row's step on a grid common to all replicates, so that simultaneous rows have equal steps."""
        if self.start_offsets is None:
            return self.step_indices
        return self.step_indices % REPLICATE_STRIDE + self.start_offsets

    @cached_property
    def last_rows(self) -> IntArray:
        """The last row of each replicate, in ascending order."""
        return np.sort([rows.stop - 1 for rows in self.replicate_slices])

    @cached_property
    def max_replicate_length(self) -> int:
        """The number of rows in the longest replicate."""
        return max(rows.stop - rows.start for rows in self.replicate_slices)

    @property
    def calendar_period(self) -> float | None:
        """The rows per day for sub-daily steps, or else per year. None without a calendar or a cycle."""
        for cycle_length in (self.codec.day_length, self.codec.year_length):
            if cycle_length and cycle_length / self.step > 1.9:
                period = cycle_length / self.step
                return round(period) if abs(period - round(period)) < 0.02 else period
        return None

    def get_duration(self, step_count: float) -> tuple[float, str]:
        """Express `step_count` steps in the data's natural time unit, such as (3.5, "months")."""
        duration, year, day = step_count * self.step, self.codec.year_length, self.codec.day_length
        if self.codec.unit_name:
            return duration, self.codec.unit_name
        units = {"years": year, "months": year and year / 12, "days": day}
        units |= {"hours": day and day / 24, "minutes": day and day / 1440, "seconds": day and day / 86_400}
        for unit, length in units.items():
            if length and self.step >= 0.9 * length:
                return duration / length, unit
        if day:
            return duration / day * 86_400, "seconds"
        name = self.name.lower().removesuffix("s")
        if name in ("year", "month", "week", "day", "hour", "minute", "second", "generation"):
            return duration, f"{name}s"
        return duration, "steps" if self.step == 1 else f"units of {self.name}"

    def shift_values(self, values: FloatArray, offset: int) -> FloatArray:
        """Return `values[t + offset]` in row t, or NaN where `t + offset` is outside the replicate of t."""
        row_count = len(values)
        shifted = np.empty(values.shape)
        shifted.fill(np.nan)
        if abs(offset) < row_count:
            destination = slice(max(0, -offset), row_count - max(0, offset))
            source = slice(max(0, offset), row_count - max(0, -offset))
            shifted[destination] = values[source]
            if self.groups is not None:
                crosses_replicates = self.step_indices[source] - self.step_indices[destination] != offset
                shifted[destination][crosses_replicates] = np.nan
        return shifted

    def take_rows(self, rows: IntArray) -> Timeline:
        """Return the timeline of `rows`, which must be a prefix of each replicate that they include."""
        names = ("step_indices", "grid_times", "observed_times", "groups", "start_offsets")
        fields = {name: array[rows] for name in names if (array := getattr(self, name)) is not None}
        return replace(self, **fields, input_index=None, input_rows=None)

    def get_times(self, rows: ArrayLike, offset: int | IntArray = 0) -> pd.Index:
        """Return the times `offset` steps after `rows`, extending the grid beyond a replicate's ends."""
        rows = np.asarray(rows)
        if self.grid_times is None or self.observed_times is None:
            return pd.Index(rows + offset, name=self.name)
        shifted_rows = np.clip(rows + offset, 0, len(self) - 1)
        is_in_replicate = self.step_indices[shifted_rows] - self.step_indices[rows] == offset
        # Further decimals hold only the rounding error of the fitted step.
        decimals = min(12, max(0, 8 - int(np.floor(np.log10(self.step)))))
        extrapolated = np.round(self.grid_times[rows] + offset * self.step, decimals)
        encoded = np.where(is_in_replicate, self.observed_times[shifted_rows], extrapolated)
        return self.codec.decode(encoded).rename(self.name)

    def format_row_time(self, row: int, offset: int = 0) -> str:
        """Format the time `offset` steps after `row`, with the replicate's label if there is one."""
        time = format_time(self.get_times([row], offset)[0])
        time = f"{self.name} {time}" if self.name in ("row", "time") and time.isdigit() else time
        return time if self.groups is None else f"{time} ({self.groups[row]})"

    def build_frame(
        self, columns: Mapping[str, object], rows: IntArray, offset: int | IntArray = 0
    ) -> pd.DataFrame:
        """Index `columns` by the times `offset` steps after `rows`. Replicates add a "group" column."""
        labels = {} if self.groups is None else {"group": self.groups[rows].to_numpy()}
        return pd.DataFrame({**labels, **columns}, index=self.get_times(rows, offset))

    def build_row_mask(self, option_name: str, selection: object) -> BoolArray | None:
        """Convert a user's slice, list of slices or mask to a mask of the rows. None selects all rows."""
        if selection is None:
            return None
        mask = np.zeros(len(self), bool)
        items = selection if isinstance(selection, list | tuple) else [selection]
        spans = [item for item in items if isinstance(item, slice | range)]
        if len(spans) == len(items):
            for span in spans:
                self._validate_span(option_name, span)
                mask[span] = True
        else:
            input_mask = self._convert_mask(option_name, selection)
            if self.input_rows is not None and len(input_mask) == len(self.input_rows):
                mask[self.input_rows] = input_mask
            elif len(input_mask) == len(self):
                mask[:] = input_mask
            else:
                raise InvalidInputError(
                    f"{option_name} has {len(input_mask)} entries, and the data have {len(self)} rows."
                )
        if not mask.any():
            raise InvalidInputError(
                f"{option_name} selects none of the rows, which are numbered 0 to {len(self) - 1}."
            )
        return mask

    def _validate_span(self, option_name: str, span: slice | range) -> None:
        """Raise if the bounds of `span` are not row numbers of this timeline, as years would not be."""
        bounds = [bound for bound in (span.start, span.stop) if bound is not None]
        if not all(isinstance(bound, int | np.integer) for bound in bounds) or (
            (span.start or 0) >= len(self) or (isinstance(span, range) and span.stop > len(self))
        ):
            raise InvalidInputError(
                f"{option_name} counts rows from 0 to {len(self) - 1}, and {span} is out of range. "
                f"To select by time, pass a mask such as {option_name}=x.index < 1990."
            )

    def _convert_mask(self, option_name: str, selection: object) -> BoolArray:
        """Convert `selection` to a 1-D boolean array. A Series is aligned to `input_index`; NA is False."""
        values = to_pandas(selection)
        if isinstance(values, pd.Series):
            series: pd.Series = values
            if not is_positional(selection, series):
                series = align_to_index(option_name, series, self.input_index)
            values = (
                series.astype("boolean").fillna(False).astype(bool) if series.dtype.kind in "bO" else series
            )
        mask = np.asarray(values)
        if mask.dtype != bool or mask.ndim != 1:
            raise InvalidTypeError(
                f"{option_name} takes a slice of row numbers such as slice(0, 100), a list of slices, or a"
                f" mask of True and False; not {values!r:.60}."
            )
        return mask


def align_to_index(option_name: str, series: pd.Series, index: pd.Index | None) -> pd.Series:
    """Reindex `series` to `index`. A RangeIndex of equal length that shares no label aligns by position."""
    if index is None or series.index.equals(index):
        return series
    if series.index.is_unique and index.isin(series.index).any():
        return series.reindex(index)
    if isinstance(series.index, pd.RangeIndex) and len(series) == len(index):
        return series
    raise InvalidInputError(
        f"The index of {option_name} differs from that of the data. Pass .to_numpy() to match it by position."
    )
