"""Cross-correlation between replicates, as under shared weather, which reduces the effective sample size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.reproducible_math import Random
from edm_widgets.data.timeline import Timeline
from edm_widgets.preprocessing.series_statistics import compute_normal_scores
from edm_widgets.runtime.blas import limit_blas_threads

SURROGATE_COUNT = 19  # a panel must be more correlated than all of them: a test at the 5% level
IMPUTATION_ITERATIONS = 10  # of alternately imputing the gaps and recomputing the SVD
DUPLICATE_VARIANCE_FRACTION = 0.99  # in the first component; from there, the replicates count as copies
MIN_DISTINCT_FRACTION = 0.8  # of the readings; with fewer distinct values, as in counts, ties may be chance


class ReplicatePanel(NamedTuple):
    """Replicates aligned in time. Both arrays have shape (replicate_count, time_count)."""

    rows: IntArray  # of the timeline; -1 outside a replicate's time range
    values: FloatArray


def find_correlated_panels(values: FloatArray, timeline: Timeline) -> list[ReplicatePanel]:
    """Return each set of replicates that overlap in time and are significantly cross-correlated."""
    if len(timeline.replicate_slices) == 1:
        return []
    scores = compute_normal_scores(values)  # so that a few large values do not dominate
    return [
        panel
        for panel in _build_panels(values, timeline)
        if _is_cross_correlated(np.where(panel.rows < 0, np.nan, scores[panel.rows]))
    ]


def _build_panels(values: FloatArray, timeline: Timeline) -> Iterator[ReplicatePanel]:
    """Yield a panel for each cluster of two or more non-constant replicates whose time ranges overlap."""
    steps = timeline.shared_steps.astype(np.int64)
    non_constant = [
        rows
        for rows in timeline.replicate_slices
        if len(np.unique(values[rows][~np.isnan(values[rows])])) > 1
    ]
    clusters: list[list[slice]] = []
    cluster_end = -1
    for rows in sorted(non_constant, key=lambda rows: steps[rows.start]):
        if not clusters or steps[rows.start] > cluster_end:
            clusters.append([])
        clusters[-1].append(rows)
        cluster_end = max(cluster_end, steps[rows.stop - 1])
    for cluster in clusters:
        if len(cluster) == 1:
            continue
        first_step = steps[cluster[0].start]
        last_step = max(steps[rows.stop - 1] for rows in cluster)
        panel_rows = np.full((len(cluster), last_step - first_step + 1), -1)
        for aligned_rows, rows in zip(panel_rows, cluster, strict=True):
            aligned_rows[steps[rows] - first_step] = np.arange(rows.start, rows.stop)
        yield ReplicatePanel(panel_rows, np.where(panel_rows < 0, np.nan, values[panel_rows]))


def _standardise_rows(panel: FloatArray) -> FloatArray:
    centred = panel - np.nanmean(panel, axis=1, keepdims=True)
    return centred / np.maximum(np.nanstd(centred, axis=1, keepdims=True), 1e-300)


@limit_blas_threads()
def _is_cross_correlated(panel: FloatArray) -> bool:
    """Test the rows' cross-correlation against surrogates that phase-randomise each row independently.

    The surrogates keep each row's autocorrelation. The statistic is the Gram matrix's squared Frobenius norm.
    """

    def compute_statistic(values: FloatArray) -> float:
        scaled = np.nan_to_num(_standardise_rows(np.where(np.isnan(panel), np.nan, values)))
        gram_matrix = scaled @ scaled.T if len(scaled) < scaled.shape[1] else scaled.T @ scaled
        return float(np.sum(gram_matrix**2))

    observed_statistic = compute_statistic(panel)
    spectra = np.fft.rfft(np.nan_to_num(_standardise_rows(panel)))
    for index in range(SURROGATE_COUNT):
        phase_factors = np.exp(2j * np.pi * Random(0, 2, index).uniform(*spectra.shape))
        surrogate = np.fft.irfft(spectra * phase_factors, panel.shape[1])
        if compute_statistic(surrogate) > observed_statistic * (1 + 1e-9):
            return False
    return True


@limit_blas_threads()
def compute_pca(panel: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the loadings (replicates, components) and scores (components, times), by decreasing variance.

    `loadings @ scores` is the row-standardised panel. Gaps are imputed iteratively from the components of
    above-average variance. Scores are NaN at a time when no replicate is observed.
    """
    scaled = _standardise_rows(panel)
    is_time_observed = ~np.isnan(panel).all(axis=0)
    scaled = scaled[:, is_time_observed]
    is_missing = np.isnan(scaled)
    scaled = np.where(is_missing, np.nanmean(scaled, axis=0), scaled)
    loadings, singular_values, right_vectors = np.linalg.svd(scaled, full_matrices=False)
    for _ in range(IMPUTATION_ITERATIONS if is_missing.any() else 0):
        is_leading = singular_values**2 > np.mean(singular_values**2)
        low_rank = (loadings[:, is_leading] * singular_values[is_leading]) @ right_vectors[is_leading]
        scaled[is_missing] = low_rank[is_missing]
        loadings, singular_values, right_vectors = np.linalg.svd(scaled, full_matrices=False)
    is_nonzero = singular_values > 1e-7 * singular_values[0]
    # LAPACK's signs differ between machines, so each component is given a positive third moment.
    signs = np.where(np.sum(right_vectors[is_nonzero] ** 3, axis=1) < 0, -1, 1)
    scores = np.full((len(signs), panel.shape[1]), np.nan)
    scores[:, is_time_observed] = (signs * singular_values[is_nonzero])[:, None] * right_vectors[is_nonzero]
    return loadings[:, is_nonzero] * signs, scores


def count_independent_values(values: FloatArray, timeline: Timeline) -> int:
    """Count the observations, counting once those that several replicates duplicate."""
    is_observed = ~np.isnan(values)
    count = int(is_observed.sum())
    if len(timeline.replicate_slices) == 1:
        return count
    # Replicates may be rescaled copies of one series.
    for panel in find_correlated_panels(values, timeline):
        scores = compute_pca(panel.values)[1]
        variances = np.nansum(scores**2, axis=1)
        if variances[0] >= DUPLICATE_VARIANCE_FRACTION * variances.sum():
            count -= int(np.sum(~np.isnan(panel.values)) - np.sum(~np.isnan(scores[0])))
    # Or they may share exact readings from a few instruments. Small counts tie too, but also across times.
    readings = np.unique(np.column_stack([timeline.shared_steps[is_observed], values[is_observed]]), axis=0)
    time_count, distinct_value_count = (len(np.unique(column)) for column in readings.T)
    if len(readings) == time_count or distinct_value_count > MIN_DISTINCT_FRACTION * len(readings):
        return min(count, len(readings))
    return count
