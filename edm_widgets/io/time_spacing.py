"""Describe the spacing of a file's times, using the same grid fit as the analyses."""

import numpy as np
import pandas as pd

from edm_widgets.data.time_codecs import select_time_codec
from edm_widgets.data.time_grid import TimeGrid, fit_time_grid
from edm_widgets.data.time_index import format_time, has_only_working_days
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.io.time_order import TimeOrder, to_numeric_times


def find_time_grid(times: pd.Index, order: TimeOrder) -> TimeGrid | None:
    """Return the grid of `times`, or None if they repeat within a replicate or are irregular."""
    replicates = np.zeros(len(times), np.int64) if times.is_unique else order.replicate_indices
    try:
        return fit_time_grid(times, select_time_codec(times).encode(times), replicates)
    except InvalidInputError:
        return None


def has_constant_step(times: pd.Index) -> bool:
    """Return whether all consecutive differences are equal and nonzero, so that no grid fit is needed."""
    intervals = np.diff(to_numeric_times(times))
    return len(intervals) > 0 and bool((intervals == intervals[0]).all()) and times.is_unique


def describe_spacing(frame: pd.DataFrame) -> str:
    """Return the account's sentence on the regularity of the sorted index of `frame`."""
    times = frame.index
    if has_constant_step(times) or len(times) < 2:
        return "The times are evenly spaced."
    order = TimeOrder(frame)
    if not order.is_unique(times):
        duplicate = format_time(times[times.duplicated()][0])
        return f"Times repeat, such as {duplicate}: the rows may be replicates, or different variables."
    replicated_note = "The times are evenly spaced for each label, and repeat between them"
    if has_constant_step(times.unique()):
        return replicated_note + "."
    if (grid := find_time_grid(times, order)) is None:
        return "The times are uneven, so the table must be resampled before any analysis."
    note = "The times are evenly spaced" if times.is_unique else replicated_note
    if times.is_unique and (gap_count := grid.indices.max() + 1 - len(times)):
        note += f", with {gap_count:,} missing" + (
            ", weekends among them" if has_only_working_days(times) else ""
        )
    if grid.max_deviation > 0.01:
        note += f". They are snapped to that grid, by up to {grid.max_deviation:.0%} of a step"
    return note + "."
