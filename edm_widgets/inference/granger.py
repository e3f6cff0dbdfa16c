"""Nonlinear conditional Granger causality: a partial F test of the cause's lags in an additive model.

The restricted model forecasts the transformed effect y one step ahead without the cause x:

    y[t] = sum_l f_l(y[t-l], y[t-1]) + sum_jl g_jl(z_j[t-l], y[t-1]) + h(t) + error,

where z_j are the other variables and h holds seasonal and trend terms. The terms of f, g and h are chosen by
forward stepwise selection. At each lag l, x[t-l] is then added in four forms, each with its own partial F
test (`models.stepwise.fit`): transformed, linear, exponential, and the quadratic group
(x, x², x * y[t-1]). If x may have a unit root, the first differences of its basis functions are used.

With the weights v of GRANGER_FORM_WEIGHTS and w of `compute_lag_weights`, the forms are combined by their
harmonic mean and the lags by weighted Bonferroni:

    p_l = sum(v) / sum_k(v_k / p_kl),    p = min(1, min_l(p_l / w_l)).

Results call this evidence "forecast improvement".
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.forecasting.skill import Skill
from edm_widgets.inference.lags import compute_lag_weights
from edm_widgets.inference.p_values import compute_harmonic_mean_p_value
from edm_widgets.inference.preprocessed_series import PreprocessedSeries
from edm_widgets.inference.reasons import Reason, ReasonCode, UntestableError
from edm_widgets.models import calibration
from edm_widgets.models.stepwise.candidates import LagBlock, LaggedCandidates, split_lags
from edm_widgets.models.stepwise.fit import LeastSquaresFit, compute_min_detectable_r2
from edm_widgets.models.stepwise.sample import RegressionSample
from edm_widgets.models.stepwise.selection import select_terms_forward
from edm_widgets.models.stepwise.terms import (
    BASIS_SIZE,
    EXPONENTIAL,
    LINEAR,
    SQUARED,
    TRANSFORMED,
    compute_own_lag_penalty,
    compute_variance_floor,
    concatenate_terms,
    find_usable_lags,
)
from edm_widgets.runtime.blas import limit_blas_threads
from edm_widgets.validation import check_resource_limits

SINGLE_TERM_FORMS = (TRANSFORMED, LINEAR, EXPONENTIAL)  # each index is both a form and a basis column
QUADRATIC_FORM = len(SINGLE_TERM_FORMS)
FORM_COUNT = QUADRATIC_FORM + 1
EFFECT_INDEX = 0  # among the variables of a model; the predictors follow it


class GrangerResult(NamedTuple):
    """The Granger test of one cause on one effect."""

    p_value: float  # corrected for the search over lags and forms
    lag: int  # with the smallest weighted p-value: negative in the past, and 0 within the step
    sign: int  # of the slope of the best single-term form
    is_nonlinear: bool  # significant mainly through the quadratic form, so that the sign says little
    partial_r2: float  # of the best form at `lag`
    own_lags_partial_r2: float  # of the effect's lags beyond 1: how incompletely lag 1 gives its state
    collinear_variable: str  # a variable in the restricted model that nearly equals the cause, or ""
    degrees_of_freedom: float  # effective, for the linear form at the first lag
    lags: IntArray  # all that were tested, descending
    partial_r2_by_lag: FloatArray
    # The axes of the added-variable plot at `lag`. For a nonlinear link, the first is the quadratic's fit.
    cause_residuals: FloatArray
    effect_residuals: FloatArray
    residual_rows: IntArray  # the timeline rows of those two
    full_model_residuals: FloatArray  # of the model selected from all variables, at every timeline row

    def drop_plot_residuals(self) -> GrangerResult:
        """Return a copy without the arrays of the added-variable plot, to save memory."""
        return self._replace(
            cause_residuals=np.empty(0), effect_residuals=np.empty(0), residual_rows=np.empty(0, np.int64)
        )

    @property
    def is_negligible(self) -> bool:
        """Whether the partial R² is too small to count as evidence, whatever the p-value."""
        return self.partial_r2 < calibration.MIN_PARTIAL_R2

    def compute_detectable_r2(self, alpha: float) -> float:
        """Return the partial R² at the first lag that a test at level `alpha` detects with 80% power."""
        form_alpha = alpha * compute_lag_weights(self.lags)[0] * max(calibration.GRANGER_FORM_WEIGHTS)
        return compute_min_detectable_r2(form_alpha, self.degrees_of_freedom, calibration.MIN_PARTIAL_R2)


class GrangerModel:
    """A one-step additive model of `effect`, selected from its own lags, time terms and the predictors.

    The predictors are `causes`, which can be tested at `lags` (steps before the effect), and `given`, which
    are only conditioned on. Those in `given` may also enter at lag 0. Those in `causes` may be tested at
    lag 0 but never enter there, because conditioning on a variable that responds within the step (a
    collider) would create links between its causes.

    The constructor and `test_cause` raise `UntestableError` if too few rows are complete.
    """

    @limit_blas_threads()
    def __init__(
        self,
        effect: PreprocessedSeries,
        causes: Sequence[PreprocessedSeries],
        lags: IntArray,
        given: Sequence[PreprocessedSeries] = (),
    ) -> None:
        self.effect, self.predictors, self.lags = effect, [*causes, *given], lags
        self.timeline = timeline = effect.table.timeline
        self.response = effect.basis[:, TRANSFORMED]
        self.previous_response = timeline.shift_values(self.response, -1)
        own_lags, has_own_lags = find_usable_lags(self.response, timeline)
        self.is_usable_row = ~np.isnan(self.response + self.previous_response)
        for series in given:  # conditioning is impossible where it is missing
            self.is_usable_row &= ~np.isnan(timeline.shift_values(series.anomalies, -1))
        detrend = bool(effect.trend_fraction)
        self.sample = self._build_sample(has_own_lags & self.is_usable_row, detrend)
        self.variance_floor = compute_variance_floor(self.response, timeline)
        self.candidates = self._build_candidates(own_lags, len(causes))
        self.selected_indices = self._select_terms(self.candidates.penalties)
        fit = self._fit_response(self.candidates.build_columns(self.selected_indices), detrend)
        self.full_model_residuals = np.full(len(timeline), np.nan)
        self.full_model_residuals[fit.sample.rows] = fit.residuals

    def _build_candidates(self, own_lags: range, cause_count: int) -> LaggedCandidates:
        """Return the time terms and the lagged terms of every variable, with their selection penalties."""
        effect, variables = self.effect, [self.effect, *self.predictors]
        cells = len(self.timeline) * len(variables) * BASIS_SIZE
        check_resource_limits("This test", {"data": "use fewer variables or rows"}, cells=cells)

        blocks = [
            LagBlock(
                EFFECT_INDEX,
                lag,
                compute_own_lag_penalty(lag) + (calibration.OWN_LAG_PENALTY if lag > 1 else 0),
            )
            for lag in own_lags
        ]
        past_lags = np.union1d(self.lags[self.lags > 0], own_lags[: calibration.MAX_LAG_IN_TAU]).tolist()
        # The more predictors there are, the more of them fit by chance.
        base_penalty = calibration.BASE_PENALTY + np.log(len(self.predictors))
        for variable in range(1, len(variables)):
            for lag in past_lags if variable <= cause_count else [0, *past_lags]:
                penalty = base_penalty + calibration.OTHER_LOG_LAG_PENALTY * np.log(max(lag, 1))
                blocks.append(LagBlock(variable, lag, penalty))
        cycle_terms = effect.build_dominant_cycle_terms(calibration.GRANGER_CYCLE_PENALTY)
        time_terms = concatenate_terms([effect.time_terms, cycle_terms])
        bases = [series.basis for series in variables]
        candidates = LaggedCandidates(
            time_terms, bases, blocks, self.previous_response, self.timeline, self.sample
        )
        # Force the effect's lag 1 into every model. It is the first block.
        candidates.penalties[len(time_terms.penalties) + np.array([TRANSFORMED, LINEAR])] = 0
        return candidates

    def _build_sample(self, mask: BoolArray, detrend: bool) -> RegressionSample:
        if (row_count := int(mask.sum())) < calibration.MIN_STATE_COUNT:
            raise UntestableError(
                Reason(ReasonCode.TOO_FEW_ROWS, {"name": self.effect.name, "count": row_count})
            )
        return RegressionSample(self.timeline, mask, detrend)

    def _select_terms(self, penalties: FloatArray) -> list[int]:
        response, forced_indices = (
            self.sample.extract_detrended(self.response),
            np.flatnonzero(penalties == 0),
        )
        return select_terms_forward(
            self.candidates, response, penalties, forced_indices, self.sample, self.variance_floor
        ).indices

    def _fit_response(self, columns: FloatArray, detrend: bool) -> LeastSquaresFit:
        """Regress the response on `columns`, over the rows at which all of them are observed."""
        sample = self._build_sample(self.is_usable_row & ~np.isnan(columns.sum(axis=1)), detrend)
        return LeastSquaresFit(columns, self.response, sample, self.variance_floor)

    @limit_blas_threads()
    def test_cause(self, cause_index: int) -> GrangerResult:
        """Test `causes[cause_index]` against the best model that can be selected without it."""
        cause, candidates = self.predictors[cause_index], self.candidates
        selected = np.array(self.selected_indices)
        is_cause_term = candidates.variables == 1 + cause_index
        if is_cause_term[selected].any():
            selected = np.array(self._select_terms(np.where(is_cause_term, np.inf, candidates.penalties)))
        # Without the cause's own time terms, its seasonality could be a proxy for the effect's.
        cause_time_columns = cause.time_terms.columns[:, cause.time_terms.forced_indices]
        columns = np.column_stack([candidates.build_columns(selected), cause_time_columns])
        fit = self._fit_response(columns, bool(self.effect.trend_fraction or cause.trend_fraction))

        optional_term_count = int(np.count_nonzero(candidates.penalties[selected]))
        lag_blocks = split_lags(self.lags, len(self.timeline) * FORM_COUNT)
        p_values, partial_r2, slopes, degrees_of_freedom = np.concatenate(
            [self._test_lags(fit, cause, lags, optional_term_count) for lags in lag_blocks], axis=2
        )
        form_weights = calibration.GRANGER_FORM_WEIGHTS
        lag_p_values = compute_harmonic_mean_p_value(p_values, form_weights) / compute_lag_weights(self.lags)
        lag_index = int(lag_p_values.argmin())
        form = int(np.argmin(p_values[:QUADRATIC_FORM, lag_index] / form_weights[:QUADRATIC_FORM]))
        form_r2 = partial_r2[:, lag_index]
        is_nonlinear = bool(
            lag_p_values[lag_index] <= calibration.ALPHA
            and form_r2[form] < calibration.NONLINEAR_LINK_R2_RATIO * form_r2[QUADRATIC_FORM]
        )

        is_older_own_lag = (candidates.variables[selected] == EFFECT_INDEX) & (candidates.lags[selected] > 1)
        basis, quadratic = (terms[:, 0] for terms in self._build_cause_terms(cause, self.lags[[lag_index]]))
        full_columns = np.column_stack([columns, basis, quadratic])
        return GrangerResult(
            p_value=min(1.0, float(lag_p_values[lag_index])),
            lag=-int(self.lags[lag_index]),
            sign=1 if slopes[form, lag_index] > 0 else -1,
            is_nonlinear=is_nonlinear,
            partial_r2=float(form_r2.max()),
            own_lags_partial_r2=self._compute_partial_r2(
                np.flatnonzero(is_older_own_lag), full_columns, fit.sample
            ),
            collinear_variable=self._find_collinear_variable(cause, selected),
            degrees_of_freedom=float(degrees_of_freedom[LINEAR, 0]),
            lags=-self.lags,
            partial_r2_by_lag=partial_r2.max(axis=0),
            cause_residuals=fit.project_residuals(quadratic)
            if is_nonlinear
            else fit.compute_residuals(basis[:, form]),
            effect_residuals=fit.residuals,
            residual_rows=fit.sample.rows,
            full_model_residuals=self.full_model_residuals,
        )

    def _test_lags(
        self, fit: LeastSquaresFit, cause: PreprocessedSeries, lags: IntArray, selected_term_count: int
    ) -> FloatArray:
        """Return the fields of `FTestResult` for `cause` at `lags`, shaped (fields, forms, lags)."""
        basis, quadratic = self._build_cause_terms(cause, lags)
        single_terms = np.hstack([basis[:, :, [form]] for form in SINGLE_TERM_FORMS])
        min_variance = calibration.MISSPECIFICATION_VARIANCE * selected_term_count
        results = [
            fit.run_partial_f_test(groups, selected_term_count, min_variance)
            for groups in (single_terms, quadratic)
        ]
        return np.hstack(results).reshape(-1, FORM_COUNT, len(lags))

    def _build_cause_terms(self, cause: PreprocessedSeries, lags: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return the cause's basis up to SQUARED, and its quadratic form, each shaped (rows, lags, terms)."""
        basis = cause.basis[:, : SQUARED + 1]
        if cause.may_have_unit_root:  # difference it, to avoid a spurious regression
            basis = basis - self.timeline.shift_values(basis, -1)
        lagged = np.stack([self.timeline.shift_values(basis, -lag) for lag in lags], axis=1)
        interaction = lagged[:, :, TRANSFORMED] * self.previous_response[:, None]
        return lagged, np.dstack([lagged[:, :, [TRANSFORMED, SQUARED]], interaction])

    def _compute_partial_r2(self, indices: IntArray, columns: FloatArray, sample: RegressionSample) -> float:
        """Return the partial R² of the `columns` at `indices`, given the other columns."""
        if not len(indices):
            return 0.0
        full, reduced = (
            LeastSquaresFit(predictors, self.response, sample, self.variance_floor)
            for predictors in (columns, np.delete(columns, indices, axis=1))
        )
        return max(0.0, 1 - full.residual_sum_of_squares / reduced.residual_sum_of_squares)

    def _find_collinear_variable(self, cause: PreprocessedSeries, selected: IntArray) -> str:
        """Return the name of a predictor with `selected` terms that is collinear with `cause`, or ""."""
        for variable in np.unique(self.candidates.variables[selected]):
            if variable > EFFECT_INDEX:
                predictor = self.predictors[variable - 1]
                rho = Skill.from_arrays(predictor.anomalies, cause.anomalies).rho
                if abs(rho) > calibration.COLLINEARITY_THRESHOLD:
                    return predictor.name
        return ""
