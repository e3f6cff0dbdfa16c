"""Build the timeline that covers one or more inputs, from their indexes and replicate labels."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from edm_widgets.array_types import IntArray
from edm_widgets.data.columns import Columns
from edm_widgets.data.groups import factorise_groups
from edm_widgets.data.option_types import GroupsLike
from edm_widgets.data.time_codecs import select_time_codec
from edm_widgets.data.time_grid import align_to_grid, fit_time_grid
from edm_widgets.data.time_index import is_default_index, to_time_index
from edm_widgets.data.timeline import REPLICATE_STRIDE, Timeline
from edm_widgets.exceptions import InvalidInputError, InvalidTypeError


def build_timeline(
    inputs: list[Columns], groups: GroupsLike, argument_names: str
) -> tuple[Timeline, list[IntArray | None]]:
    """Return the timeline, and for each input the timeline row of each of its rows (None if unchanged)."""
    indexes = [columns.time_index for columns in inputs if columns.time_index is not None]
    index, row_count = indexes[0] if indexes else None, inputs[0].values.shape[1]
    if any(not other.equals(index) for other in indexes[1:]):
        if groups is not None:
            raise InvalidInputError(
                f"With groups=, {argument_names} must have the same index. Take them from one DataFrame."
            )
        if len(indexes) < len(inputs):
            raise InvalidInputError(
                f"{argument_names} are matched by time, and one has no index. Give an index to all or none."
            )
        return _build_union_timeline(indexes, argument_names)
    if any(columns.values.shape[1] != row_count for columns in inputs):
        lengths = " and ".join(str(columns.values.shape[1]) for columns in inputs)
        raise InvalidInputError(
            f"{argument_names} have {lengths} rows. Make the lengths equal, or give each a time index."
        )
    is_positional = index is None or (
        isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)
    )
    if is_positional and groups is None:
        timeline = Timeline(np.arange(row_count, dtype=float), _get_time_name(index), input_index=index)
    else:
        timeline = _build_gridded_timeline(index, row_count, groups, is_positional)
    return timeline, [timeline.input_rows] * len(inputs)


def _get_time_name(index: pd.Index | None) -> str:
    """Return the name of `index`, or else "row" for row numbers and "time" for other indexes."""
    if index is not None and index.name is not None:
        return str(index.name)
    return "row" if index is None or isinstance(index, pd.RangeIndex) else "time"


def _build_gridded_timeline(
    index: pd.Index | None, row_count: int, groups: GroupsLike, is_positional: bool
) -> Timeline:
    """Fit a regular grid to each replicate, and concatenate the grids in order of first appearance."""
    input_replicates, labels = factorise_groups(groups, index, row_count)
    if index is None or is_positional:  # the rows of a replicate are consecutive steps, even if interleaved
        times = pd.Index(pd.Series(input_replicates).groupby(input_replicates).cumcount().to_numpy())
    else:
        times = to_time_index(index)
    codec = select_time_codec(times)
    encoded_times = codec.encode(times)
    grid = fit_time_grid(times, encoded_times, input_replicates)
    lengths = np.zeros(len(labels), np.int64)
    np.maximum.at(lengths, input_replicates, grid.indices + 1)
    first_rows = np.cumsum(lengths) - lengths
    replicates = np.repeat(np.arange(len(labels)), lengths)
    steps_in_replicate = np.arange(len(replicates)) - first_rows[replicates]
    input_rows = first_rows[input_replicates] + grid.indices
    grid_times = grid.origins[replicates] + steps_in_replicate * grid.step
    if grid.phase_shifts.any():
        grid_times += (
            pd.Series(grid.phase_shifts, input_rows).reindex(range(len(grid_times))).ffill().to_numpy()
        )
    observed_times = grid_times.copy()
    observed_times[input_rows] = encoded_times
    label_ranks = np.argsort(np.argsort(np.array([str(label) for label in labels], object), kind="stable"))
    start_offsets = np.zeros(len(labels))  # without a time index, all replicates start at step 0
    if len(labels) > 1 and not is_default_index(index):
        start_offsets = np.rint((grid.origins - grid.origins.min()) / grid.step)
    return Timeline(
        step_indices=label_ranks[replicates] * REPLICATE_STRIDE + steps_in_replicate,
        name=_get_time_name(index),
        codec=codec,
        step=grid.step,
        grid_times=grid_times,
        observed_times=observed_times,
        input_index=index,
        input_rows=input_rows,
        groups=None if groups is None else labels[replicates],
        start_offsets=start_offsets[replicates],
    )


def _build_union_timeline(
    indexes: list[pd.Index], argument_names: str
) -> tuple[Timeline, list[IntArray | None]]:
    """Extend the grid of the first of several different `indexes` to cover them all (an outer join)."""
    first, *others = map(to_time_index, indexes)
    for other in others:
        if _get_index_type(first) != _get_index_type(other):
            raise InvalidTypeError(
                f"{argument_names} are matched by time, and their indexes have different types ({first.dtype}"
                f" and {other.dtype}). Convert them to one type, or pass .to_numpy() to match them by"
                " position."
            )
    codec = select_time_codec(others[-1] if first.dtype.kind in "iu" else first)
    grid = fit_time_grid(first, codec.encode(first), np.zeros(len(first), np.int64))
    grid_indices = [grid.indices, *(align_to_grid(other, codec, grid, argument_names) for other in others)]
    start = min(indices.min() for indices in grid_indices)
    step_indices = np.arange(max(indices.max() for indices in grid_indices) - start + 1, dtype=float)
    grid_times = grid.origins[0] + (step_indices + start) * grid.step
    observed_times = grid_times.copy()
    # In reverse, so that the times of earlier inputs take precedence.
    for times, indices in reversed(list(zip([first, *others], grid_indices, strict=True))):
        observed_times[indices - start] = codec.encode(times)
    timeline = Timeline(
        step_indices=step_indices,
        name=_get_time_name(indexes[0]),
        codec=codec,
        step=grid.step,
        grid_times=grid_times,
        observed_times=observed_times,
        input_index=indexes[0],
        input_rows=grid.indices - start,
    )
    return timeline, [indices - start for indices in grid_indices]


def _get_index_type(index: pd.Index) -> Hashable:
    """Return a key that is equal for time indexes that can be aligned with each other."""
    if isinstance(index, pd.PeriodIndex):
        return str(index.dtype)
    return "number" if index.dtype.kind in "iuf" else (index.dtype.kind, getattr(index, "tz", None) is None)
