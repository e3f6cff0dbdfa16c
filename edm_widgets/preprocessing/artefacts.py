"""Detect values that were not measured, and so mimic dynamics: missing-value codes and filled gaps."""

from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.data.table import Table
from edm_widgets.data.timeline import Timeline
from edm_widgets.preprocessing.series_statistics import (
    compute_autocorrelation,
    compute_normal_scores,
    is_integer_valued,
)

MIN_REFERENCE_LEVELS = 8  # distinct values against which a suspected code is compared
DISCRETE_RUNS_PER_LEVEL = 1.5  # runs for each distinct value, above which a variable is discrete

# Codes outside the range of the data: the gap that separates one from the other values.
LOW_ROUND_CODE_GAP = 2  # in interquartile ranges, for a value with at most two decimals
LOW_CODE_GAP = 10  # in interquartile ranges, for any other value, which may be the log of a true zero
HIGH_NINES_CODE_GAP = 0.5  # in ranges, for values such as 99 or 999.9
HIGH_CODE_GAP = 5  # in ranges, for any other value, because abundances have a long upper tail

# Codes inside the range of the data.
MIN_FREQUENCY_RATIO = 3  # a code's count over that of the adjacent values, which chance rarely reaches
MAX_CODE_FRACTION = 0.4  # of the observations; a more frequent value is the series' normal state
MAX_REPEAT_P_VALUE = 1e-3  # the probability that rounding alone repeats any value as often
MAX_EXCESS_PERSISTENCE = 0.25  # P(value follows itself) - P(value), above which it occurs in runs
MAX_ADJACENT_MEAN = 0.4  # in standard deviations; a value is real if those before or after it are so biased
MIN_LOG_LIKELIHOOD_RATIO = 6  # for a code against a real value: odds of 400 to 1

# Filled gaps.
MIN_REPEAT_FRACTION = 0.08  # of the steps; fewer carried-forward values cause no spurious nonlinearity
MIN_COLLINEAR_FRACTION = 0.25  # of the steps, for interpolation, which introduces smaller errors
MIN_RESOLVED_CURVATURE = 8  # mean |second difference| / resolution; below it, rounding alone gives lines
MIN_EXACT_FRACTION = 0.7  # of the nearly collinear points; a rounded curve is exactly collinear at about half


class Artefact(NamedTuple):
    """One suspected artefact, with sentences for the user."""

    topic: str  # "codes" or "filling"
    description: str
    advice: str
    is_certain: bool = True  # False if the values may be real, as zeros among counts are


def detect_artefacts(table: Table) -> list[Artefact]:
    """Return the suspected missing-value codes and gap filling of the first variable."""
    values, timeline = table.values[0], table.timeline
    is_count, is_discrete = is_integer_valued(values), _is_discrete(values, timeline)
    extreme_codes = [code for code in _find_extreme_codes(values) if code != 0 or not is_count]
    codes = [] if table.keeps_codes else extreme_codes or _find_in_range_codes(values, timeline)
    artefacts = []
    if codes:
        occurrences = " and ".join(f"{code:g} occurs {np.sum(values == code):,} times" for code in codes)
        artefacts.append(
            Artefact(
                "codes",
                f"{occurrences}, unlike the values around it, as a code for no data would.",
                "If it is one, mark it as missing.",
                is_certain=bool(extreme_codes) or not (is_discrete or (is_count and codes == [0])),
            )
        )
        values = np.where(np.isin(values, codes), np.nan, values)
    advice = "That passes for dynamics. Use the measured values, and leave gaps as gaps."
    # Replicates may have been rescaled separately, so each has its own set of discrete levels.
    segments = timeline.replicate_slices if is_discrete else [slice(None)]
    if _is_carried_forward(values, timeline, segments):
        description = "Many values repeat the one before, as if carried forward."
        artefacts.append(Artefact("filling", description, advice))
    elif _is_interpolated(values, timeline, segments):
        description = "Many values lie on straight lines, as if interpolated."
        artefacts.append(Artefact("filling", description, advice))
    return artefacts


def _is_discrete(values: FloatArray, timeline: Timeline) -> bool:
    """Return whether values recur at separate times within a replicate, as counts do on any scale."""
    run_count = np.sum(~np.isnan(values) & (values != timeline.shift_values(values, -1)))
    level_count = sum(len(_find_levels(values[rows])) for rows in timeline.replicate_slices)
    return bool(run_count > DISCRETE_RUNS_PER_LEVEL * level_count)


def _find_levels(values: FloatArray) -> FloatArray:
    """Return the distinct observed values, sorted."""
    return np.unique(values[~np.isnan(values)])


def _find_extreme_codes(values: FloatArray) -> list[float]:
    """Return the repeated values, up to three at each extreme, that a wide gap separates from the others."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    codes = []
    for size in range(1, min(3, len(levels) - 3) + 1):
        if counts[:size].min() > 1 and _is_far_below(levels[size - 1], levels[size:]):
            codes += levels[:size].tolist()
        if counts[-size:].min() > 1 and _is_far_above(levels[-size], levels[:-size]):
            codes += levels[-size:].tolist()
    if (
        len(levels) > 3
        and levels[0] in (-1, -9)
        and levels[1] >= 0
        and counts[0] > 1
        and is_integer_valued(levels)
    ):
        codes.append(float(levels[0]))  # a count cannot be negative
    return sorted(set(codes))


def _is_far_below(value: float, other_levels: FloatArray) -> bool:
    """Return whether `value` is low enough to be a code. Codes are usually round numbers."""
    lower_quartile, upper_quartile = np.quantile(other_levels, [0.25, 0.75])
    is_round = value == round(value, 2) and len(other_levels) >= MIN_REFERENCE_LEVELS
    min_gap = (LOW_ROUND_CODE_GAP if is_round else LOW_CODE_GAP) * (upper_quartile - lower_quartile)
    return bool(other_levels[0] - value > min_gap)


def _is_far_above(value: float, other_levels: FloatArray) -> bool:
    """Return whether `value` is high enough to be a code."""
    is_all_nines = set(f"{value:.10g}") <= set("9.") and value > 90
    data_range = other_levels[-1] - other_levels[min(2, len(other_levels) // 4)]  # excludes any low codes
    min_gap = (HIGH_NINES_CODE_GAP if is_all_nines else HIGH_CODE_GAP) * data_range
    return bool(value - other_levels[-1] > min_gap)


def _find_in_range_codes(values: FloatArray, timeline: Timeline) -> list[float]:
    """Return the most frequent spike of the histogram, if its occurrences are independent of the series.

    A true zero occurs in runs, or between low values. A lost sample occurs at any time.
    """
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    adjacent_counts = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    spikes = np.flatnonzero(
        (counts >= MIN_FREQUENCY_RATIO * adjacent_counts)
        & (counts >= 3)
        & (counts < MAX_CODE_FRACTION * counts.sum())
    )
    if not len(spikes) or len(levels) <= MIN_REFERENCE_LEVELS:
        return []
    index = spikes[counts[spikes].argmax()]
    code = float(levels[index])
    # 0 is a likely code a priori, so it skips this test.
    if code != 0 and _compute_repeat_p_value(levels, counts, index) > MAX_REPEAT_P_VALUE:
        return []
    return [code] if _occurs_at_random(values == code, values, timeline) else []


def _compute_repeat_p_value(levels: FloatArray, counts: IntArray, index: int) -> float:
    """Return the probability that any value repeats `counts[index]` times, at the density near that level.

    A Poisson tail at the data's resolution, with a Bonferroni correction over the distinct values.
    """
    from scipy.special import pdtrc

    nearby = slice(max(0, index - MIN_REFERENCE_LEVELS), index + MIN_REFERENCE_LEVELS + 1)
    resolution = np.diff(levels).min()
    rate = (counts[nearby].sum() - counts[index]) * resolution / np.ptp(levels[nearby])
    return float(len(levels) * pdtrc(counts[index] - 2, rate))


def _occurs_at_random(is_code: BoolArray, values: FloatArray, timeline: Timeline) -> bool:
    """Test whether the values adjacent in time to a suspected code are independent of it.

    A likelihood-ratio test on normal scores: standard normal, against an AR(1) step from the code's value.
    """
    is_next_code = timeline.shift_values(is_code.astype(float), 1)[is_code]
    if np.nansum(is_next_code) > (is_code.mean() + MAX_EXCESS_PERSISTENCE) * len(is_next_code):
        return False
    scores = compute_normal_scores(np.where(is_code, np.nan, values))
    phi = float(np.clip(compute_autocorrelation(scores, timeline, 1)[1], -0.95, 0.95))
    sides = [timeline.shift_values(scores, step)[is_code] for step in (-1, 1)]
    sides = [side[~np.isnan(side)] for side in sides]
    if any(
        len(side) < 3 or abs(side.mean()) > max(MAX_ADJACENT_MEAN, 3 / np.sqrt(len(side))) for side in sides
    ):
        return False
    ar_mean, ar_variance = phi * compute_normal_scores(values)[is_code][0], 1 - phi**2
    adjacent = np.concatenate(sides)
    log_likelihood_ratio = (
        np.sum((adjacent - ar_mean) ** 2 / ar_variance + np.log(ar_variance) - adjacent**2) / 2
    )
    return bool(log_likelihood_ratio > MIN_LOG_LIKELIHOOD_RATIO)


def _is_carried_forward(values: FloatArray, timeline: Timeline, segments: list[slice]) -> bool:
    """Return whether exact repeats far outnumber one-level changes, which rounding would make as frequent.

    Runs at the minimum or maximum are ignored, because a species can be absent and a gauge can saturate.
    """
    ranks, is_interior = np.empty(len(values)), np.empty(len(values), bool)
    for rows in segments:
        levels = _find_levels(values[rows])
        ranks[rows] = np.where(np.isnan(values[rows]), np.nan, np.searchsorted(levels, values[rows]))
        is_interior[rows] = (ranks[rows] > 0) & (ranks[rows] < len(levels) - 1)
    changes = np.abs(timeline.shift_values(ranks, 1) - ranks)
    changes = changes[is_interior & ~np.isnan(changes)]
    repeat_count, unit_count, larger_count = np.sum(changes == 0), np.sum(changes == 1), np.sum(changes > 1)
    threshold = max(MIN_REPEAT_FRACTION * len(changes), 2 * unit_count + 3 * np.sqrt(repeat_count))
    return bool(repeat_count > threshold and 3 * larger_count > unit_count)


def _is_interpolated(values: FloatArray, timeline: Timeline, segments: list[slice]) -> bool:
    """Return whether many points, but not all, lie on sloping straight lines to within the resolution."""
    backward, forward = values - timeline.shift_values(values, -1), timeline.shift_values(values, 1) - values
    is_defined = ~np.isnan(backward + forward)
    second_differences, slopes = np.abs(forward - backward)[is_defined], np.abs(backward)[is_defined]
    if not len(second_differences):
        return False
    resolution = np.empty(len(values))
    for rows in segments:
        resolution[rows] = 1.01 * np.diff(_find_levels(values[rows])).min(initial=np.inf)
    resolution = resolution[is_defined]
    is_collinear = second_differences < 1e-6 * slopes
    is_nearly_collinear = (second_differences < resolution) & (slopes > 0)
    if np.mean(second_differences / resolution) > MIN_RESOLVED_CURVATURE:
        is_collinear |= is_nearly_collinear & (slopes > 3 * resolution)
    elif is_collinear.sum() < MIN_EXACT_FRACTION * is_nearly_collinear.sum():
        return False
    return bool(MIN_COLLINEAR_FRACTION * len(is_collinear) < is_collinear.sum() < len(is_collinear))
