"""Monte Carlo p-values, and corrections for multiple tests."""

from collections.abc import Mapping, Sequence

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.inference.reasons import REGRESSION_EVIDENCE
from edm_widgets.models import calibration


def compute_rank_p_value(statistic: float, null_statistics: FloatArray) -> float:
    """Return the one-sided Monte Carlo p-value, (1 + count(null >= statistic)) / (1 + len(null)).

    A null statistic of NaN counts as less extreme. A `statistic` of NaN gives 1.
    """
    if np.isnan(statistic):
        return 1.0
    return float((1 + np.sum(null_statistics >= statistic - 1e-12)) / (1 + len(null_statistics)))


def extrapolate_tail_p_value(statistic: float, null_statistics: FloatArray) -> float:
    """Return the rank p-value, extrapolated if `statistic` exceeds every null statistic.

    This lets few surrogates give a very small p-value. With m = TAIL_SURROGATE_COUNT, the excesses of the m
    largest null statistics over the next one, u, are modelled as exponential. Integrating over its unknown
    scale gives a Pareto tail: p = p_rank * min(1, (m + 1) * (1 + (statistic - u) / sum(excesses)) ** -m).
    """
    tail_count = calibration.TAIL_SURROGATE_COUNT
    p_value = compute_rank_p_value(statistic, null_statistics)
    tail = np.sort(null_statistics[~np.isnan(null_statistics)])[-tail_count - 1 :]
    if len(tail) <= tail_count or not statistic > tail[-1] > tail[0]:
        return p_value
    relative_excess = (statistic - tail[0]) / np.sum(tail - tail[0])
    return min(p_value, float(p_value * (tail_count + 1) * (1 + relative_excess) ** -tail_count))


def build_evidence_weights(surrogate_evidence: str) -> dict[str, float]:
    """Return the Bonferroni weights of the regression test, and of the surrogate test with this name."""
    weight = calibration.SURROGATE_ALPHA_WEIGHT
    return {REGRESSION_EVIDENCE: 1 - weight, surrogate_evidence: weight}


def combine_p_values(
    p_values: Mapping[str, float], weights: Mapping[str, float]
) -> tuple[float, tuple[str, ...]]:
    """Return the weighted Bonferroni p-value, min(1, p / weight), and the tests with p / weight <= ALPHA.

    A test that is absent from `weights` is ignored.
    """
    adjusted = {name: p_values[name] / weight for name, weight in weights.items()}
    significant = tuple(
        name for name, p_value in adjusted.items() if p_value <= calibration.ALPHA * (1 + 1e-9)
    )
    return min([1.0, *adjusted.values()]), significant


def compute_harmonic_mean_p_value(p_values: FloatArray, weights: Sequence[float]) -> FloatArray:
    """Return the weighted harmonic mean over axis 0: a combined p-value for strongly correlated tests."""
    weight_array = np.array(weights)
    return weight_array.sum() / (weight_array @ (1 / p_values))


def compute_q_values(p_values: FloatArray) -> FloatArray:
    """Return Benjamini-Hochberg adjusted p-values. scipy.stats has them too, but is slow to import."""
    descending = np.argsort(p_values)[::-1]
    test_count = len(descending)
    q_values = np.empty(test_count)
    q_values[descending] = np.minimum.accumulate(
        p_values[descending] * test_count / np.arange(test_count, 0, -1)
    )
    return q_values
