"""Ordinary least squares, and a partial F test that is robust to dependent and heteroscedastic errors.

For a group of k added terms that reduces the residual sum of squares RSS by SS,

    F = (SS / k) / ((RSS - SS) / df),    df = n / VIF - (r + c * s + k),

is referred to the F(k, df) distribution. Here n is the sample's degrees of freedom, r the rank of the model,
s its number of data-selected terms and c is SELECTION_DEGREES_OF_FREEDOM. The variance inflation factor VIF
is the product of three factors, each at least 1: for heteroscedasticity, for serial correlation and for
correlation between replicates.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, ndtri

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.models import calibration
from edm_widgets.models.stepwise.sample import RegressionSample

TINY = 1e-300  # lower bound on p-values and denominators


class FTestResult(NamedTuple):
    """Partial F tests. Each field has one entry for each group of terms."""

    p_value: FloatArray
    partial_r2: FloatArray  # adjusted for chance: (SS / RSS) * (1 - 1 / F), and 0 if F <= 1
    slope: FloatArray  # of the group's first term, after normalisation, so only its sign is interpretable
    degrees_of_freedom: FloatArray  # effective, of the residuals


class LeastSquaresFit:
    """Regression of `response` on the columns of `predictors` over `sample`, by singular value decomposition.

    Both have one row for each timeline row. `variance_floor` is added to every squared residual, so that no
    model fits exactly.
    """

    def __init__(
        self, predictors: FloatArray, response: FloatArray, sample: RegressionSample, variance_floor: float
    ) -> None:
        self.sample, self.variance_floor = sample, variance_floor
        vectors, singular_values, _ = np.linalg.svd(sample.extract_detrended(predictors), full_matrices=False)
        self.orthonormal_basis = vectors[:, singular_values > 1e-7 * np.sqrt(len(vectors))]
        self.residuals = self.compute_residuals(response)
        self.residual_sum_of_squares = float(
            self.residuals @ self.residuals + len(self.residuals) * variance_floor
        )

    def compute_residuals(self, columns: FloatArray) -> FloatArray:
        """Return the sample's rows of `columns`, minus their projection on the model."""
        detrended, basis = self.sample.extract_detrended(columns), self.orthonormal_basis
        matrix = detrended.reshape(len(detrended), -1)
        return (matrix - basis @ (basis.T @ matrix)).reshape(detrended.shape)

    def project_residuals(self, terms: FloatArray) -> FloatArray:
        """Return the part of the residuals that adding `terms`, shaped (timeline rows, terms), would fit."""
        directions = _orthonormalise_groups(self.compute_residuals(terms)[:, None])[:, 0]
        return directions @ (self.residuals @ directions)

    def run_partial_f_test(
        self, groups: FloatArray, selected_term_count: int, min_residual_variance: float = 0.0
    ) -> FTestResult:
        """Test the addition of each group separately. `groups` is shaped (timeline rows, groups, terms).

        `selected_term_count` is the number of the model's own terms that were selected from the data.
        `min_residual_variance` is a lower bound on RSS per row.
        """
        directions = _orthonormalise_groups(self.compute_residuals(groups))
        slopes = np.einsum("i,igt->gt", self.residuals, directions)
        explained_squares = np.sum(slopes**2, axis=1)
        ranks = np.maximum(np.count_nonzero(directions.any(axis=0), axis=1), 1)
        full_residuals = self.residuals[:, None] - np.einsum("igt,gt->ig", directions, slopes)
        selection_cost = calibration.SELECTION_DEGREES_OF_FREEDOM * selected_term_count
        parameter_counts = self.orthonormal_basis.shape[1] + selection_cost + ranks
        inflation = self._compute_variance_inflation(directions, full_residuals, ranks)
        degrees_of_freedom = self.sample.degrees_of_freedom / inflation - parameter_counts
        reduced_squares = max(self.residual_sum_of_squares, len(full_residuals) * min_residual_variance)
        full_squares = np.maximum(reduced_squares - explained_squares, TINY)
        f_statistic = explained_squares / full_squares * degrees_of_freedom / ranks
        p_value = np.where(
            degrees_of_freedom >= calibration.MIN_DEGREES_OF_FREEDOM,
            fdtrc(ranks, np.maximum(degrees_of_freedom, 1), np.maximum(f_statistic, 0)),
            1.0,
        )
        partial_r2 = explained_squares / reduced_squares * (1 - 1 / np.maximum(f_statistic, 1))
        return FTestResult(np.maximum(p_value, TINY), partial_r2, slopes[:, 0], degrees_of_freedom)

    def _compute_variance_inflation(
        self, directions: FloatArray, full_residuals: FloatArray, ranks: IntArray
    ) -> FloatArray:
        """Return, for each group, the number of rows that are equivalent to one independent row.

        `directions` holds the orthonormalised groups, shaped (rows, groups, terms), and `full_residuals` the
        residuals once each group is added, shaped (rows, groups).
        """
        sample, sqrt_row_count = self.sample, np.sqrt(len(full_residuals))
        leverage = np.sum(directions**2, axis=2)
        complement = np.maximum(1 - leverage, calibration.MIN_LEVERAGE_COMPLEMENT)
        loo_squares = (full_residuals / complement) ** 2 + self.variance_floor
        # The ratio of the HC3 sandwich variance to the homoscedastic one.
        heteroscedasticity = np.sum(leverage * loo_squares, axis=0) / ranks / loo_squares.mean(axis=0)
        # The full model fits an outlier at a high-leverage row exactly, so check the reduced model too.
        squares = self.residuals**2 + self.variance_floor
        max_row_influence = np.max(squares[:, None] * leverage, axis=0) / squares.mean() / ranks
        heteroscedasticity = np.maximum(
            heteroscedasticity, max_row_influence - calibration.SINGLE_ROW_ALLOWANCE
        )
        serial_inflation = 1 + sample.compute_serial_inflation(self.residuals, directions) / ranks
        return (
            np.maximum(heteroscedasticity - calibration.HETEROSCEDASTICITY_ALLOWANCE / sqrt_row_count, 1)
            * np.maximum(serial_inflation - calibration.SERIAL_CORRELATION_ALLOWANCE / sqrt_row_count, 1)
            * sample.compute_group_design_effects(self.residuals, directions, full_residuals)
        )


def _orthonormalise_groups(groups: FloatArray) -> FloatArray:
    """Apply modified Gram-Schmidt within each group of (rows, groups, terms).

    A term that depends linearly on the earlier ones becomes 0, whereas QR would give it an arbitrary
    direction.
    """
    orthonormal = groups.copy()
    for term in range(orthonormal.shape[2]):
        column = orthonormal[:, :, term]
        for earlier in range(term):
            column -= orthonormal[:, :, earlier] * np.sum(orthonormal[:, :, earlier] * column, axis=0)
        norm = np.sqrt(np.sum(column * column, axis=0))
        column /= np.where(norm > 1e-6 * np.sqrt(len(orthonormal)), norm, np.inf)
    return orthonormal


def compute_min_detectable_r2(alpha: float, degrees_of_freedom: float, min_r2: float = 0.0) -> float:
    """Return the partial R² of one term that is detected with DETECTION_POWER, by a normal approximation.

    Detection requires significance at level `alpha` and an estimated partial R² of at least `min_r2`.
    """
    critical_z = max(ndtri(1 - alpha / 2), np.sqrt(min_r2 * max(degrees_of_freedom, 0) + 1))
    noncentrality = (critical_z + ndtri(calibration.DETECTION_POWER)) ** 2
    return float(noncentrality / (noncentrality + max(degrees_of_freedom, 0)))
