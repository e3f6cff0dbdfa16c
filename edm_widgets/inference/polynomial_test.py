"""A test of nonlinearity: partial F tests of polynomial terms that are added to a linear autoregression.

The null model regresses x[t] on its values at the lags tp, tp + 1 and tp + tau, and on selected seasonal and
trend terms. With u = x[t - tp] and v = x[t - tp - tau], three forms are added in turn: (u²), (u², u³) and
(u², u * v, v²). Their p-values are combined by a harmonic mean with POLYNOMIAL_FORM_WEIGHTS.
"""

from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.inference.p_values import compute_harmonic_mean_p_value
from edm_widgets.inference.preprocessed_series import PreprocessedSeries
from edm_widgets.models import calibration
from edm_widgets.models.stepwise.candidates import DenseCandidates
from edm_widgets.models.stepwise.fit import LeastSquaresFit, compute_min_detectable_r2
from edm_widgets.models.stepwise.sample import RegressionSample
from edm_widgets.models.stepwise.selection import select_terms_forward
from edm_widgets.models.stepwise.terms import Terms, compute_variance_floor, concatenate_terms
from edm_widgets.preprocessing.series_statistics import compute_normal_scores
from edm_widgets.preprocessing.transform import fit_shifted_log
from edm_widgets.runtime.blas import limit_blas_threads


class PolynomialTestResult(NamedTuple):
    """The result of `run_polynomial_f_test`."""

    p_value: float
    gain: float  # relative reduction in RMSE by the best form: 1 - sqrt(1 - partial R²)
    detectable_gain: float  # the gain of the quadratic form that is detected with 80% power


@limit_blas_threads()
def run_polynomial_f_test(series: PreprocessedSeries, tau: int, tp: int) -> PolynomialTestResult:
    """Run the test on two scales, and return the more conservative value of each statistic.

    A monotone transform can make a linear process look nonlinear. The scales, each of which undoes transforms
    that the other may not, are the shifted log that best fits a linear model, and normal scores.
    """
    values = series.table.values[0]
    shifted_log = fit_shifted_log(values, series.table.timeline, lambda previous: [previous])
    cycle_terms = series.build_dominant_cycle_terms(calibration.POLYNOMIAL_CYCLE_PENALTY)
    time_terms = concatenate_terms([series.time_terms, cycle_terms])
    results = [
        _test_transformed_values(series, transformed, time_terms, tau, tp)
        for transformed in (shifted_log, compute_normal_scores(values))
    ]
    p_values, gains, detectable_gains = zip(*results, strict=True)
    return PolynomialTestResult(max(p_values), min(gains), max(detectable_gains))


def _test_transformed_values(
    series: PreprocessedSeries, values: FloatArray, time_terms: Terms, tau: int, tp: int
) -> PolynomialTestResult:
    """Run the test on `values`, which are `series` on one scale."""
    timeline = series.table.timeline
    lags = sorted({tp, tp + 1, tp + tau})
    lagged = np.column_stack([timeline.shift_values(values, -lag) for lag in lags])
    is_complete = ~np.isnan(values + lagged.sum(axis=1))
    if is_complete.sum() < calibration.MIN_STATE_COUNT:
        raise InsufficientDataError(
            f"Only {is_complete.sum()} rows are complete at lags {lags}, and the polynomial test needs"
            f" {calibration.MIN_STATE_COUNT}."
        )
    terms = concatenate_terms([time_terms, Terms.from_columns(lagged, 0.0)])
    variance_floor = compute_variance_floor(values, timeline)
    sample = RegressionSample(timeline, is_complete, bool(series.trend_fraction))
    candidates, response = (
        DenseCandidates(sample.extract_detrended(terms.columns)),
        sample.extract_detrended(values),
    )
    selected, _ = select_terms_forward(
        candidates, response, terms.penalties, terms.forced_indices, sample, variance_floor
    )
    fit = LeastSquaresFit(terms.columns[:, selected], values, sample, variance_floor)

    u, v = timeline.shift_values(values, -tp), timeline.shift_values(values, -tp - tau)
    square, padding = u**2, np.zeros(len(values))
    forms = [[square, padding, padding], [square, u**3, padding], [square, u * v, v**2]]
    optional_term_count = int(np.count_nonzero(terms.penalties[selected]))
    f_tests = fit.run_partial_f_test(np.transpose(forms, (2, 0, 1)), optional_term_count)
    weights = calibration.POLYNOMIAL_FORM_WEIGHTS
    quadratic_alpha = calibration.ALPHA * (1 - calibration.SURROGATE_ALPHA_WEIGHT) * weights[0]
    detectable_r2 = compute_min_detectable_r2(quadratic_alpha, f_tests.degrees_of_freedom[0])
    gain, detectable_gain = (1 - np.sqrt(1 - np.array([f_tests.partial_r2.max(), detectable_r2]))).tolist()
    p_value = float(compute_harmonic_mean_p_value(f_tests.p_value, weights))
    return PolynomialTestResult(p_value, gain, detectable_gain)
