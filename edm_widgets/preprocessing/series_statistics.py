"""Statistics of one series with missing values: outliers, normal scores, autocorrelation and unit roots."""

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.preprocessing.regression import fit_least_squares

SMOOTH_AUTOCORRELATION = 0.7  # above it, successive values are largely redundant
OUTLIER_THRESHOLD = 10  # in standard deviations of the remaining values
ADF_CRITICAL_VALUE = -2.9  # about the 5% point of the Dickey-Fuller statistic with a constant


def is_integer_valued(values: FloatArray) -> bool:
    """Return whether every observed value is an integer, as counts are."""
    return bool(np.nansum(values % 1) == 0)


def find_outliers(values: FloatArray) -> IntArray:
    """Return the rows of up to five values beyond `OUTLIER_THRESHOLD`, the most extreme first."""
    rows = np.flatnonzero(~np.isnan(values))
    if len(rows) < 10:
        return rows[:0]
    rows = rows[np.argsort(-np.abs(values[rows] - np.median(values[rows])), kind="stable")]
    for count in range(min(5, len(rows) // 10), 0, -1):
        inliers = values[rows[count:]]
        if 0 < OUTLIER_THRESHOLD * inliers.std() < abs(values[rows[count - 1]] - inliers.mean()):
            return rows[:count]
    return rows[:0]


def compute_clipping_bounds(values: FloatArray) -> tuple[float, float]:
    """Return the interdecile interval, widened sixfold about its centre; infinite if its width is 0."""
    lower, upper = np.nanquantile(values, [0.1, 0.9])
    half_width = 3 * (upper - lower) if upper > lower else np.inf
    return (lower + upper) / 2 - half_width, (lower + upper) / 2 + half_width


def compute_normal_scores(values: FloatArray) -> FloatArray:
    """Return the normal quantiles at (rank - 0.5) / n. Ties share their mean rank, and NaN stays NaN."""
    from scipy.special import ndtri

    ranks = pd.Series(values).rank().to_numpy()
    return ndtri((ranks - 0.5) / np.count_nonzero(~np.isnan(ranks)))


def compute_autocorrelation(values: FloatArray, timeline: Timeline, max_lag: int) -> FloatArray:
    """Return the autocorrelation at lags 0 to `max_lag`, by FFT, from observed pairs within replicates."""
    product_sums, pair_counts = np.zeros(max_lag + 1), np.zeros(max_lag + 1)
    centred = values - np.nanmean(values)
    for rows in timeline.replicate_slices:
        is_observed = ~np.isnan(centred[rows])
        fft_size = 1 << int(rows.stop - rows.start + max_lag).bit_length()
        zero_filled = np.where(is_observed, centred[rows], 0)
        for total, series in (product_sums, zero_filled), (pair_counts, is_observed):
            total += np.fft.irfft(np.abs(np.fft.rfft(series, fft_size)) ** 2)[: max_lag + 1]
    covariance = np.where(pair_counts > 0.5, product_sums / np.maximum(pair_counts, 0.5), 0)
    return covariance / (covariance[0] or 1)


def estimate_delay(values: FloatArray, timeline: Timeline) -> int:
    """Return a default tau: the last lag before the autocorrelation falls below `SMOOTH_AUTOCORRELATION`.

    The result is at least 1, and otherwise at most a tenth of the longest replicate.
    """
    autocorrelation = compute_autocorrelation(values, timeline, timeline.max_replicate_length // 10)
    return max(1, int(np.argmax(np.r_[autocorrelation[1:], 0] < SMOOTH_AUTOCORRELATION)))


def may_have_unit_root(values: FloatArray, timeline: Timeline) -> bool:
    """Return whether the series is smooth and an augmented Dickey-Fuller test cannot reject a random walk."""
    observation_count = int(np.sum(~np.isnan(values)))
    lag_count = min(int(observation_count ** (1 / 3) / 2), timeline.max_replicate_length // 10, 12)
    return bool(
        compute_adf_statistic(values, timeline, lag_count) > ADF_CRITICAL_VALUE
        and compute_autocorrelation(values, timeline, 1)[1] > SMOOTH_AUTOCORRELATION
    )


def compute_adf_statistic(values: FloatArray, timeline: Timeline, lag_count: int) -> float:
    """Return the augmented Dickey-Fuller t statistic with a constant, or NaN if there are too few rows.

    Unlike statsmodels' `adfuller`, it allows gaps and replicates. A missing lagged difference counts as 0,
    so that a gap costs only two rows.
    """
    previous = timeline.shift_values(values, -1)
    differences = values - previous
    lagged = [np.nan_to_num(timeline.shift_values(differences, -lag)) for lag in range(1, lag_count + 1)]
    columns = np.column_stack([np.ones(len(values)), *lagged, previous, differences])
    columns = columns[~np.isnan(columns).any(axis=1)]
    if len(columns) < columns.shape[1] + 10:
        return np.nan
    # Frisch-Waugh: partial the constant and the lagged differences out of the regressor and the response.
    regressor, response = (
        column - fit_least_squares(columns[:, :-2], column) for column in columns[:, -2:].T
    )
    sum_of_squares = regressor @ regressor + 1e-300
    slope = regressor @ response / sum_of_squares
    degrees_of_freedom = len(columns) - (lag_count + 2)
    standard_error = np.sqrt(
        np.sum((response - slope * regressor) ** 2) / degrees_of_freedom / sum_of_squares
    )
    return float(slope / (standard_error + 1e-150))
