"""The rows of a regression, and the corrections to their effective number for dependent errors."""

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.models import calibration

BAND_BLOCK_ROWS = 64  # rows of a band matrix that are multiplied as one dense block


class RegressionSample:
    """The rows of `timeline` in `mask`, with fixed effects for the replicates.

    Each replicate has its own intercept and, if `detrend`, its own linear trend.
    """

    def __init__(self, timeline: Timeline, mask: BoolArray, detrend: bool) -> None:
        self.rows = np.flatnonzero(mask)
        self._step_indices = timeline.step_indices[self.rows]
        self._times = timeline.shared_steps[self.rows].astype(np.int64)
        self._replicate_starts = np.flatnonzero(np.diff(timeline.replicate_indices[self.rows], prepend=-1))
        self._replicate_sizes = np.diff(self._replicate_starts, append=len(self.rows))
        self.degrees_of_freedom = len(self.rows) - len(self._replicate_starts) * (2 if detrend else 1)
        # Ordered pairs of distinct rows that have the same time.
        self._simultaneous_pair_count = float(np.sum(np.bincount(self._times) ** 2) - len(self.rows))
        self._unit_trend = None
        if detrend:
            times = self._times[:, None].astype(float)
            centred = times - self._sum_by_replicate(times) / self._sum_by_replicate(np.ones_like(times))
            self._unit_trend = centred / np.sqrt(np.maximum(self._sum_by_replicate(centred * centred), 1e-9))

    def _sum_by_replicate(self, columns: FloatArray) -> FloatArray:
        """Return the sum over each row's replicate, in a shape that broadcasts against `columns`."""
        sums = np.add.reduceat(columns, self._replicate_starts)
        return sums if len(self._replicate_starts) == 1 else np.repeat(sums, self._replicate_sizes, axis=0)

    def extract_detrended(self, columns: FloatArray) -> FloatArray:
        """Return the sample's rows of `columns`, minus each replicate's mean and, if `detrend`, its trend.

        NaN is first replaced by 0, which is the mean of a centred column.
        """
        matrix = columns[self.rows].reshape(len(self.rows), -1)
        matrix[np.isnan(matrix)] = 0.0
        matrix -= self._sum_by_replicate(matrix) / self._sum_by_replicate(np.ones((len(matrix), 1)))
        if self._unit_trend is not None:
            matrix -= self._unit_trend * self._sum_by_replicate(self._unit_trend * matrix)
        return matrix.reshape(len(matrix), *columns.shape[1:])

    def _compute_cluster_variance_ratio(self, values: FloatArray) -> FloatArray:
        """Return each group's sum of squared totals by time, over its sum of squares.

        `values` is shaped (rows, groups, terms).
        """
        totals = np.zeros((self._times.max() + 1, *values.shape[1:]))
        np.add.at(totals, self._times, values)
        return np.sum(totals**2, axis=(0, 2)) / (np.sum(values**2, axis=(0, 2)) + 1e-300)

    def compute_design_effect(self, residuals: FloatArray) -> float:
        """Return the variance inflation, at least 1, from correlation between simultaneous `residuals`.

        It is Kish's design effect with times as clusters, for a term that is equal in all replicates.
        """
        if not self._simultaneous_pair_count:
            return 1.0
        return max(1.0, float(self._compute_cluster_variance_ratio(residuals[:, None, None])[0]))

    def compute_group_design_effects(
        self, residuals: FloatArray, directions: FloatArray, full_residuals: FloatArray
    ) -> FloatArray | float:
        """Return the design effect of each group in `directions`, shaped (rows, groups, terms).

        `full_residuals`, shaped (rows, groups), are the residuals once each group is added. The result is the
        larger of two estimates. Moulton's factor assumes that all replicates are equally correlated. The
        cluster-robust ratio is noisier, but also holds if only neighbouring replicates are correlated.
        """
        if not self._simultaneous_pair_count:
            return 1.0
        intraclass_correlation = (
            (self.compute_design_effect(residuals) - 1) * len(residuals) / self._simultaneous_pair_count
        )
        moulton_factor = 1 + intraclass_correlation * np.maximum(
            self._compute_cluster_variance_ratio(directions) - 1, 0
        )
        scores = directions * full_residuals[:, :, None]
        return np.maximum(moulton_factor, self._compute_cluster_variance_ratio(scores))

    def compute_serial_inflation(self, residuals: FloatArray, directions: FloatArray) -> FloatArray:
        """Return the relative variance added by autocorrelation in both residuals and terms.

        This is Bartlett's formula, 2 * sum(w[k] * acf_residuals[k] * acf_term[k]) with triangular weights w.
        `directions` is shaped (rows, groups, terms), and the result is summed over each group's terms.
        """
        max_lag = min(calibration.MAX_AUTOCORRELATION_LAG, len(residuals) // 2)
        weights = np.zeros(max_lag + 2)  # indexed by lag; the first and the last stay 0
        for lag in range(1, max_lag + 1):
            is_pair = self._step_indices[lag:] - self._step_indices[:-lag] == lag
            product_sum = is_pair @ (residuals[lag:] * residuals[:-lag])
            # Missing pairs shrink both autocovariances by this factor, which should apply only once.
            pair_fraction = max(is_pair.sum(), 1) / len(residuals)
            weights[lag] = 2 * (1 - lag / (max_lag + 1)) * product_sum / pair_fraction
        products = self._sum_lagged_products(directions.reshape(len(residuals), -1), weights)
        group_sums = products.reshape(directions.shape[1:]).sum(axis=1)
        return np.maximum(group_sums / (residuals @ residuals + 1e-300), 0)

    def _sum_lagged_products(self, columns: FloatArray, weights: FloatArray) -> FloatArray:
        """For each column, sum `weights[lag] * column[t] * column[t - lag]` within runs without gaps."""
        total, indices, max_lag = np.zeros(columns.shape[1]), np.arange(len(columns)), len(weights) - 1
        for start in range(0, len(columns), BAND_BLOCK_ROWS):
            rows = slice(start, start + BAND_BLOCK_ROWS)
            earlier = slice(max(0, start - max_lag), rows.stop)
            lags = indices[rows, None] - indices[earlier]
            is_contiguous = self._step_indices[rows, None] - self._step_indices[earlier] == lags
            band = weights.take(lags, mode="clip") * is_contiguous
            total += np.einsum("ij,ij->j", columns[rows], band @ columns[earlier])
        return total
