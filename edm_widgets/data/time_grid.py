"""Fit a regular time grid to observation times that may have gaps and jitter."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.time_codecs import TimeCodec
from edm_widgets.data.time_index import USE_ROW_ORDER, format_time
from edm_widgets.exceptions import InvalidInputError, SuggestedOption
from edm_widgets.validation import MAX_ROWS

MAX_GRID_DEVIATION = 0.25 + 1e-9  # between a time and its grid point, in steps
MIN_SEGMENT_GAP = 5  # in steps; after such a gap, sampling may resume with another phase, such as weekday
LABEL_REPLICATES = SuggestedOption(
    "groups", ..., "if they are replicates (plots, subjects)", "label the rows with groups="
)
RESAMPLE = SuggestedOption("resample", python_instruction="use edm.resample")


class TimeGrid(NamedTuple):
    """A regular grid: the time of a row is about `origins[replicate] + indices * step + phase_shifts`."""

    step: float
    origins: FloatArray  # per replicate: the time of its grid index 0
    indices: IntArray  # per input row: its grid index within its replicate
    phase_shifts: FloatArray  # per input row: the offset of its segment's grid from its replicate's grid
    max_deviation: float = 0.0  # between a time and its grid point, in steps


def fit_time_grid(index: pd.Index, times: FloatArray, replicates: IntArray) -> TimeGrid:
    """Fit one step for all replicates and an origin for each. Raise if the times repeat or fit no grid.

    `times` is the encoded `index`, and `replicates` numbers each row's replicate from 0. Segments that are
    separated by long gaps, such as field seasons, get their own phase if one common phase fits badly.
    """
    order = np.lexsort((times, replicates))
    times, replicates = times[order], replicates[order]
    is_same_replicate = np.diff(replicates) == 0
    intervals = np.where(is_same_replicate, np.diff(times), 0.0)

    def format_row_pair(sorted_index: int) -> str:
        first, second = order[sorted_index : sorted_index + 2]
        return f"Rows {first} and {second} ({format_time(index[first])} and {format_time(index[second])})"

    if (is_duplicate := is_same_replicate & (intervals == 0)).any():
        first, second = order[np.argmax(is_duplicate) :][:2]
        raise InvalidInputError(
            f"The time {format_time(index[first])} appears twice, in rows {first} and {second}.",
            LABEL_REPLICATES,
            SuggestedOption(
                "pivot",
                ...,
                "if the rows are different species",
                "give each a column with read_table(pivot=)",
            ),
            RESAMPLE._replace(condition="to average them"),
            USE_ROW_ORDER,
            code="duplicate_time",
        )
    first_rows = np.flatnonzero(np.append(True, ~is_same_replicate))
    if not is_same_replicate.any():
        return TimeGrid(1.0, times[first_rows], np.zeros(len(times), np.int64), np.zeros(len(times)))

    failure_messages = []
    sorted_intervals = np.sort(intervals[is_same_replicate])
    median, first_decile = (sorted_intervals[(len(sorted_intervals) - 1) // n] for n in (2, 10))
    for initial_step in median, first_decile:  # the decile suits records with many gaps
        step = float(intervals[np.abs(intervals / initial_step - 1) < 0.5].mean())
        step_counts = np.rint(intervals / step)
        if (is_collision := is_same_replicate & (step_counts == 0)).any():
            row_pair = format_row_pair(int(np.argmax(is_collision)))
            failure_messages.append(f"{row_pair} round to the same point of the time grid.")
            continue
        validate_grid_length(
            step_counts.sum() + len(first_rows),
            len(times),
            f"{format_row_pair(int(np.argmax(intervals)))} are furthest apart",
        )
        cumulative_steps = np.append(0.0, np.cumsum(step_counts))
        indices = cumulative_steps - cumulative_steps[first_rows][replicates]
        segments = np.cumsum(np.append(False, ~is_same_replicate | (step_counts >= MIN_SEGMENT_GAP)))
        step, origins, deviations = _fit_step_and_origins(times, indices, replicates, first_rows)
        phase_shifts = np.zeros(len(times))
        if deviations.max() > 0.01 and len(first_rows) <= segments[-1] < len(times) / 4:
            segment_starts = np.flatnonzero(np.diff(segments, prepend=-1))
            start_indices = indices[segment_starts][segments]
            segment_step, segment_origins, segment_deviations = _fit_step_and_origins(
                times, indices - start_indices, segments, segment_starts
            )
            if deviations.max() > min(MAX_GRID_DEVIATION, 2 * segment_deviations.max()):
                step, deviations = segment_step, segment_deviations
                row_origins = segment_origins[segments] - start_indices * step
                origins = row_origins[first_rows]
                phase_shifts = row_origins - origins[replicates]
        if deviations.max() <= MAX_GRID_DEVIATION:
            inverse_order = np.empty(len(times), np.int64)
            inverse_order[order] = np.arange(len(times))
            return TimeGrid(
                step,
                origins,
                indices[inverse_order].astype(np.int64),
                phase_shifts[inverse_order],
                float(deviations.max()),
            )
        row = order[np.argmax(deviations)]
        failure_messages.append(
            f"The times lie on no regular grid: row {row} ({format_time(index[row])}) deviates most."
        )
    suggestions = [RESAMPLE, LABEL_REPLICATES, USE_ROW_ORDER]
    if isinstance(index, pd.DatetimeIndex) and index.tz_localize(None).to_period("M").is_unique:
        condition = "if each date represents its month"
        suggestions.insert(0, SuggestedOption("resample", "month", condition, "use .to_period('M')"))
    raise InvalidInputError(
        f"{failure_messages[0]} EDM needs evenly spaced times.", *suggestions, code="irregular_times"
    )


def _fit_step_and_origins(
    times: FloatArray, indices: FloatArray, groups: IntArray, first_rows: IntArray
) -> tuple[float, FloatArray, FloatArray]:
    """Fit `times = origins[groups] + indices * step`. Return step, origins and absolute deviations in steps.

    The candidate with the smallest maximum deviation wins; ties favour a round step and a grid through 0.
    """

    def compute_group_means(values: FloatArray) -> FloatArray:
        return np.bincount(groups, values) / np.bincount(groups)

    elapsed, centred = times - times[first_rows][groups], indices - compute_group_means(indices)[groups]
    endpoint_step = float(elapsed.max() / indices[np.argmax(elapsed)])
    least_squares_step = float((centred * elapsed).sum() / (centred * centred).sum())
    candidates = []
    for step in (float(f"{least_squares_step:.2g}"), endpoint_step, least_squares_step):
        fitted_origins = times[first_rows] + compute_group_means(elapsed - indices * step)
        for origins in (np.rint(fitted_origins / step) * step, fitted_origins):
            deviations = np.abs(times - origins[groups] - indices * step) / step
            candidates.append((step, origins, deviations))
    return min(candidates, key=lambda candidate: round(float(candidate[2].max()), 9))


def validate_grid_length(row_count: float, observed_count: int, detail: str) -> None:
    """Raise if a grid is too long, or large and under 1% filled. `detail` names the suspect times."""
    if row_count > MAX_ROWS or row_count > max(100 * observed_count, 100_000):
        raise InvalidInputError(
            f"These times imply {row_count:,.0f} rows for {observed_count:,} values. The limit is"
            f" {MAX_ROWS:,} rows, at least 1% of them observed. {detail}: check them for a typo.",
            RESAMPLE,
            SuggestedOption("groups", ..., "if they are separate records", "label the rows with groups="),
            code="size_limit",
        )


def align_to_grid(index: pd.Index, codec: TimeCodec, grid: TimeGrid, argument_names: str) -> IntArray:
    """Return the grid index of each time in `index`, on the `grid` of another series."""
    positions = (codec.encode(index) - grid.origins[0]) / grid.step
    indices = np.rint(positions)
    step_counts = np.diff(np.sort(indices))
    if index.has_duplicates:  # raises the error for a duplicate time
        fit_time_grid(index, codec.encode(index), np.zeros(len(index), np.int64))
    if np.abs(positions - indices).max() > MAX_GRID_DEVIATION or (
        len(step_counts) and step_counts.min() != 1
    ):
        raise InvalidInputError(
            f"{argument_names} are matched by time, and they lie on different time grids. Resample them to"
            " one step, or pass .to_numpy() to match them by position."
        )
    if indices.min() > grid.indices.max() or indices.max() < 0:
        raise InvalidInputError(
            f"{argument_names} are matched by time, and their times do not overlap. Pass .to_numpy() to"
            " match them by position."
        )
    validate_grid_length(
        int(max(indices.max(), grid.indices.max()) - min(indices.min(), 0) + 1),
        len(index) + len(grid.indices),
        f"The times run from {format_time(index.min())} to {format_time(index.max())}",
    )
    return indices.astype(np.int64)
