"""Detection of compositions: sets of variables whose sum is constant, such as proportions of a total.

Each part of a composition is a function of all the others, so the parts forecast each other whether or not
they interact. The sum of independent series is at least as variable as the sum of their innovations. A set of
variables is therefore a composition if its sum varies far less than that, once rounding is accounted for.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray
from edm_widgets.data.table import Table
from edm_widgets.data.timeline import Timeline
from edm_widgets.inference.reasons import Reason, ReasonCode
from edm_widgets.models import calibration
from edm_widgets.runtime.blas import limit_blas_threads

MAX_ABSOLUTE_LOG = 20  # a variable with larger values is not the log of a part


def find_compositional_pairs(variables: Sequence[Table]) -> dict[tuple[int, int], Reason]:
    """Map the indices of each ordered pair of parts of one composition to its CONSTANT_SUM reason.

    The values are searched as given, with missing ones as 0, and exponentiated where they may be logs.
    """
    values, timeline = np.vstack([variable.values for variable in variables]), variables[0].timeline
    is_missing = np.isnan(values)
    interpretations = [values]
    if is_missing.any():  # an empty cell may be a part that was absent
        interpretations.append(np.where(is_missing & ~is_missing.all(axis=0), 0.0, values))
    may_be_logs = np.all(is_missing | (np.abs(values) < MAX_ABSOLUTE_LOG), axis=1)
    may_be_log_fractions = may_be_logs & np.all(is_missing | (values <= 0), axis=1)
    for is_log in np.unique([may_be_logs, may_be_log_fractions], axis=0):
        if is_log.any():
            interpretations.append(np.exp(values, out=values.copy(), where=is_log[:, None]))
    reasons: dict[tuple[int, int], Reason] = {}
    for interpretation in interpretations:
        for parts in find_compositions(interpretation, timeline):
            names = tuple(variables[index].names[0] for index in parts)
            reasons |= dict.fromkeys(
                permutations(parts, 2), Reason(ReasonCode.CONSTANT_SUM, {"parts": names})
            )
    return reasons


@limit_blas_threads()
def find_compositions(values: FloatArray, timeline: Timeline) -> list[list[int]]:
    """Return the indices of each set of variables with a constant sum. `values` is (variables, rows)."""
    is_available = np.sum(~np.isnan(values), axis=1) >= calibration.COMPOSITION_MIN_ROW_COUNT
    is_available[is_available] = np.nanstd(values[is_available], axis=1) > 0
    compositions = []
    for initial_set in _propose_sets(values, is_available.copy()):
        if np.sum(initial_set & is_available) < 2:
            continue
        is_part = np.zeros(len(values), bool)
        is_part[is_available] = _refine_set(values[is_available], initial_set[is_available])
        if is_part.sum() > 1 and _has_constant_sum(values[is_part], timeline, len(values)):
            compositions.append(np.flatnonzero(is_part).tolist())
            is_available &= ~is_part
    return compositions


def _propose_sets(values: FloatArray, is_usable: BoolArray) -> Iterator[BoolArray]:
    """Yield initial sets for the local search, as masks over the variables.

    First comes each variable together with those whose slope is near -1 in its regression on the rest. Last
    comes the set of all variables, which needs no complete rows.
    """
    complete = values[is_usable][:, ~np.isnan(values[is_usable]).any(axis=0)]
    if complete.shape[1] > len(complete) > 2:
        covariance = np.cov(complete)
        sds = np.sqrt(np.diag(covariance))
        sds[sds == 0] = 1
        scales = np.outer(sds, sds)
        precision = np.linalg.inv(covariance / scales + 1e-9 * np.eye(len(complete))) / scales
        residual_variances = 1 / np.diag(precision)
        is_determined = residual_variances < calibration.COMPOSITION_MAX_VARIANCE_RATIO * sds**2
        slopes = -precision * residual_variances[:, None]
        is_near_minus_one = np.abs(slopes[is_determined] + 1) < calibration.COMPOSITION_SLOPE_TOLERANCE
        for is_member in np.unique(is_near_minus_one, axis=0):
            initial_set = is_usable.copy()
            initial_set[is_usable] = is_member
            yield initial_set
    yield is_usable


def _refine_set(values: FloatArray, initial_set: BoolArray) -> BoolArray:
    """Add or remove one variable at a time, while that raises the penalised likelihood of a constant sum.

    The sum's errors have a Laplace distribution, which is robust to a few wrong rows.
    """
    is_observed = ~np.isnan(values)
    deviations = np.nan_to_num(values - np.nanmedian(values, axis=1, keepdims=True))
    is_part, visited = initial_set.copy(), set()
    while is_part.sum() > 1 and is_part.tobytes() not in visited:
        visited.add(is_part.tobytes())
        is_complete = is_observed[is_part].all(axis=0)
        has_enough_rows = is_complete.sum() >= calibration.COMPOSITION_MIN_ROW_COUNT
        rows = is_complete if has_enough_rows else np.ones_like(is_complete)
        signs, total = np.where(is_part, -1, 1), deviations[is_part][:, rows].sum(axis=0)
        sums = np.vstack([total, total + signs[:, None] * deviations[:, rows]])
        errors = np.abs(sums - np.median(sums, axis=1, keepdims=True)).mean(axis=1)
        log_errors = np.log(errors + 1e-12 * np.abs(deviations[is_part]).max())
        deviance_changes = (
            2 * rows.sum() * (log_errors[1:] - log_errors[0]) + calibration.COMPOSITION_PART_PENALTY * signs
        )
        if deviance_changes.min() >= 0:
            break
        is_part[deviance_changes.argmin()] ^= True
    return is_part


def _has_constant_sum(parts: FloatArray, timeline: Timeline, variable_count: int) -> bool:
    """Return whether the sum of `parts`, which were selected from `variable_count` variables, is constant."""
    total = parts.sum(axis=0)
    if np.sum(~np.isnan(total)) < calibration.COMPOSITION_MIN_ROW_COUNT:
        return False
    errors = np.abs(total - np.nanmedian(total))
    is_inlier = errors <= np.nanquantile(errors, 1 - calibration.COMPOSITION_OUTLIER_FRACTION)
    sum_variance, part_variance = total[is_inlier].var(), parts[:, is_inlier].var(axis=1).sum()
    if not sum_variance < calibration.COMPOSITION_MAX_VARIANCE_RATIO * part_variance:
        return False

    # Chernoff's bound on the lower tail of chi-square, with a Bonferroni correction over the subsets.
    ratio = max(sum_variance / part_variance, 1e-300)
    log_p_value = (is_inlier.sum() - 1) / 2 * (math.log(ratio) + 1 - ratio)
    log_subset_count = math.log(math.comb(variable_count, len(parts)))
    if log_p_value + log_subset_count > math.log(calibration.COMPOSITION_FALSE_DETECTION_RATE):
        return False
    rounding_variance = sum(np.diff(np.unique(part[~np.isnan(part)])).min() ** 2 / 12 for part in parts)
    innovation_variance = sum(
        _bound_innovation_variance(np.where(is_inlier, part, np.nan), timeline) for part in parts
    )
    return bool(
        sum_variance
        <= calibration.COMPOSITION_ROUNDING_MARGIN * rounding_variance
        + calibration.COMPOSITION_MAX_INNOVATION_RATIO * innovation_variance
    )


def _bound_innovation_variance(values: FloatArray, timeline: Timeline) -> float:
    """Return an upper bound: the minimum variance of `values` and of its first and second differences."""
    first = values - timeline.shift_values(values, -1)
    second = first - timeline.shift_values(first, -1)
    min_count = calibration.COMPOSITION_MIN_ROW_COUNT
    differences = [series for series in (first, second) if np.sum(~np.isnan(series)) >= min_count]
    return min(float(np.nanvar(series)) for series in (values, *differences))
