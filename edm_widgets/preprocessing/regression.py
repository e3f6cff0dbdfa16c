"""Ordinary least squares with missing values, and an approximate F test of the fit."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.runtime.blas import limit_blas_threads

RELATIVE_RIDGE = 1e-14  # of the Gram matrix's trace: allows collinear columns, at a fraction of an SVD's cost


@limit_blas_threads()
def fit_least_squares(design: FloatArray, values: FloatArray) -> FloatArray:
    """Regress `values` on the columns of `design`, skipping NaN, and return the fitted value of every row.

    Solves the normal equations, which lose little precision for sinusoids and low-order polynomials.
    """
    is_observed = ~np.isnan(values)
    observed_design = design if is_observed.all() else design[is_observed]
    gram_matrix = (observed_design.T @ observed_design).astype(float, copy=False)
    gram_matrix.flat[:: len(gram_matrix) + 1] += RELATIVE_RIDGE * gram_matrix.trace() or 1.0
    return design @ np.linalg.solve(gram_matrix, values[is_observed] @ observed_design)


def compute_variance(values: FloatArray) -> float:
    """Return `np.nanvar(values)` of a vector, without that function's overhead, which dominates a search."""
    observed = values[~np.isnan(values)]
    if not len(observed):
        return np.nan
    deviations = observed - observed.sum() / len(observed)
    return float((deviations * deviations).sum() / len(observed))


def is_significant_fit(values: FloatArray, fitted: FloatArray, term_count: int, mean_count: int = 1) -> bool:
    """Test a fit of `term_count` terms and `mean_count` intercepts against white noise.

    An approximate F test: `term_count * F` must exceed its chi-squared mean by 4 standard deviations.
    """
    residual_variance = compute_variance(values - fitted)
    degrees_of_freedom = np.sum(~np.isnan(values)) - term_count - mean_count
    critical_value = term_count + 4 * np.sqrt(2 * term_count)
    explained_variance = compute_variance(values) - residual_variance
    return bool(explained_variance * degrees_of_freedom > residual_variance * critical_value)


def is_significant_regression(design: FloatArray, values: FloatArray) -> bool:
    """Apply `is_significant_fit` to the regression of `values` on `design`, which must span a constant."""
    return is_significant_fit(values, fit_least_squares(design, values), design.shape[1] - 1)
