"""Replicate means and within-replicate skill. Different means inflate a pooled rho without any dynamics."""

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.table import Table
from edm_widgets.data.timeline import Timeline
from edm_widgets.kernels.skill import RHO, compute_skill_metrics
from edm_widgets.preprocessing.regression import is_significant_fit


def compute_replicate_means(values: FloatArray, replicate_indices: IntArray) -> FloatArray:
    """Return, for each row, the mean of its replicate's observed values; NaN if there are none."""
    is_observed = values == values
    sums = np.bincount(replicate_indices, np.where(is_observed, values, 0))
    counts = np.bincount(replicate_indices, is_observed)
    return (sums / np.where(counts > 0, counts, np.nan))[replicate_indices]


def centre_replicates(values: FloatArray, timeline: Timeline) -> FloatArray:
    """Subtract each replicate's mean."""
    if timeline.groups is not None:
        return values - compute_replicate_means(values, timeline.replicate_indices)
    observed = values[values == values]
    return values - observed.sum() / len(observed)


def has_distinct_replicate_means(table: Table) -> bool:
    """Return whether a one-way ANOVA of the first variable by replicate is significant."""
    values, timeline = table.values[0], table.timeline
    replicate_count = len(timeline.replicate_slices)
    if replicate_count == 1:
        return False
    means = compute_replicate_means(values, timeline.replicate_indices)
    return is_significant_fit(values, means, replicate_count - 1)


def compute_within_replicate_rho(
    predicted: FloatArray, observed: FloatArray, replicate_indices: IntArray
) -> FloatArray:
    """Return the correlation of each row of `predicted` with `observed`, both centred within replicates.

    The rows of `observed` repeat cyclically, as in `compute_skill_metrics`. `replicate_indices` has an entry
    for each column.
    """
    observed = observed[np.arange(len(predicted)) % len(observed)]
    is_missing = np.isnan(predicted + observed)
    # One group for each combination of row and replicate.
    group_indices = (
        replicate_indices + (replicate_indices.max() + 1) * np.arange(len(predicted))[:, None]
    ).ravel()

    def centre_groups(values: FloatArray) -> FloatArray:
        values = np.where(is_missing, np.nan, values)
        centred = values - compute_replicate_means(values.ravel(), group_indices).reshape(values.shape)
        is_rounding_error = np.abs(centred) < 1e-13 * np.abs(values)  # left by a constant replicate
        return np.where(is_rounding_error, 0.0, centred)

    return compute_skill_metrics(centre_groups(predicted), centre_groups(observed))[:, RHO]
