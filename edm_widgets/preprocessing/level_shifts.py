"""Propose the times of abrupt, lasting changes in a series' level, by binary segmentation."""

from itertools import pairwise

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.preprocessing.regression import fit_least_squares
from edm_widgets.preprocessing.series_statistics import compute_normal_scores

MAX_SHIFT_COUNT = 3  # in one replicate
MIN_REGIME_LENGTH = 4  # observations; a shorter excursion counts as outliers
VARIANCE_FLOOR = 1e-9  # relative; a constant regime differs from its mean by rounding errors
MAX_REFINEMENT = 8  # observations by which a boundary may move
MIN_LOG_LIKELIHOOD_GAIN = 5.0  # of a shift in a single replicate, if the residuals were independent

type LevelShift = tuple[int, float]  # a replicate's index, and a time in `Timeline.shared_steps`


def propose_level_shifts(values: FloatArray, timeline: Timeline) -> list[LevelShift]:
    """Return the start of each new regime, in sorted order.

    Each replicate is segmented on its normal scores, so that neither skew nor an outlier decides.
    Autocorrelation produces false proposals, so a model must still test them.
    """
    min_gain = MIN_LOG_LIKELIHOOD_GAIN + np.log(len(timeline.replicate_slices))
    shifts = []
    for rows in timeline.replicate_slices:
        replicate = int(timeline.replicate_indices[rows.start])
        is_observed = ~np.isnan(values[rows])
        times, observed = timeline.shared_steps[rows][is_observed], values[rows][is_observed]
        if len(observed) >= 2 * MIN_REGIME_LENGTH:
            boundaries = [0, *_segment_series(compute_normal_scores(observed), min_gain), len(observed)]
            for i in range(1, len(boundaries) - 1):
                boundaries[i] = _refine_boundary(observed, *boundaries[i - 1 : i + 2])
            shifts += [(replicate, float(times[index])) for index in boundaries[1:-1]]
    return shifts


def _refine_boundary(values: FloatArray, start: int, boundary: int, stop: int) -> int:
    """Return the nearby boundary of highest Gaussian likelihood, with a mean and variance on each side.

    Ranks compress the gap between two regimes, and so can misplace it by a few rows.
    """
    variance_floor = VARIANCE_FLOOR * values.var()

    def compute_deviance(index: int) -> float:
        return sum(
            len(part) * np.log(part.var() + variance_floor)
            for part in (values[start:index], values[index:stop])
        )

    first = max(boundary - MAX_REFINEMENT, start + MIN_REGIME_LENGTH)
    return min(
        range(first, min(boundary + MAX_REFINEMENT, stop - MIN_REGIME_LENGTH) + 1), key=compute_deviance
    )


def _segment_series(scores: FloatArray, min_log_likelihood_gain: float) -> list[int]:
    """Return the inner boundaries of regimes of constant mean, if these fit better than a steady trend."""
    count = len(scores)
    squared_error, boundaries = float(scores.var()) * count, [0, count]
    for _ in range(MAX_SHIFT_COUNT):
        gain, index = max(_find_best_split(scores[start:stop], start) for start, stop in pairwise(boundaries))
        if gain <= max(squared_error, VARIANCE_FLOOR * count) * -np.expm1(
            -2 * min_log_likelihood_gain / count
        ):
            break
        boundaries, squared_error = sorted([*boundaries, index]), max(squared_error - gain, 0)
    trend_design = np.column_stack([np.ones(count), compute_normal_scores(np.arange(float(count)))])
    trend_residuals = scores - fit_least_squares(trend_design, scores)
    return boundaries[1:-1] if squared_error < trend_residuals @ trend_residuals else []


def _find_best_split(segment: FloatArray, start: int) -> tuple[float, int]:
    """Return the largest reduction in squared error from two means, and the index of the second's start."""
    count = len(segment)
    sizes = np.arange(MIN_REGIME_LENGTH, count - MIN_REGIME_LENGTH + 1)
    if not len(sizes):
        return 0.0, start
    gains = np.cumsum(segment - segment.mean())[sizes - 1] ** 2 * count / (sizes * (count - sizes))
    return float(gains.max()), start + int(sizes[gains.argmax()])
