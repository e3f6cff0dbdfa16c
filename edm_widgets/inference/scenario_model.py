"""Select and fit the model of `scenario`, with the lags and the time terms of the Granger test."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from edm_widgets.data.table import Table
from edm_widgets.embedding.coordinates import Coordinate
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.inference.granger import GrangerModel
from edm_widgets.inference.lags import select_granger_lags
from edm_widgets.inference.preprocessed_series import PreprocessedSeries, preprocess_series
from edm_widgets.inference.reasons import UntestableError
from edm_widgets.models import calibration
from edm_widgets.models.gaussian_process.covariance import LevelSpec, TimeRegressors
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.models.gaussian_process.model_selection import (
    build_model_problem,
    fit_dynamics,
    select_periods,
)
from edm_widgets.models.stepwise.terms import build_cosine_trend_terms, build_empty_terms, build_fourier_terms
from edm_widgets.validation import check_resource_limits

# Older lags act as proxies for the observation error of newer ones, which biases an effect. So they are used
# only if they reduce the predictive standard deviation to this fraction of that with one lag of each.
MAX_LAGGED_SD_RATIO = 0.85


def fit_scenario_model(
    setup: EmbeddingSetup, E: int | None, tau: int, tp: int, period: float | None
) -> tuple[DynamicsModel, int]:
    """Return the fitted model of the target, and the target's column index in it."""
    joint_setup, target_column = setup.include_variable(setup.target)
    table = joint_setup.table
    periods = select_periods(table, period)
    variables = [preprocess_series(table.take_column(column), period) for column in range(len(table.names))]
    has_trend = any(series.trend_fraction for series in variables)
    time_regressors = _build_time_regressors(table, periods, has_trend)

    def fit_model(coordinates: Iterable[Coordinate]) -> DynamicsModel:
        problem = build_model_problem(replace(joint_setup, lags=tuple(sorted(coordinates))), None, 1, tp)
        return fit_dynamics(
            problem,
            (),
            [{LevelSpec(has_drift=True): 0.0}] * len(variables),
            [target_column],
            time_regressors=time_regressors,
        )

    uniform_coordinates = set(build_model_problem(setup, E, tau, tp).coordinates)
    if E is not None or setup.lags:
        return fit_model(uniform_coordinates), target_column
    delays = _find_significant_delays(variables, target_column)
    sparse_coordinates = {
        (column, max(delays.get(column, 0) - tp, 0)) for column in range(len(setup.table.names))
    }
    dynamics = fit_model(sparse_coordinates)
    if not uniform_coordinates <= sparse_coordinates:
        lagged = fit_model(sparse_coordinates | uniform_coordinates)
        sparse_sd, lagged_sd = (_compute_innovation_sd(model, target_column) for model in (dynamics, lagged))
        if lagged_sd <= MAX_LAGGED_SD_RATIO * sparse_sd:
            dynamics = lagged
    return dynamics, target_column


def _build_time_regressors(table: Table, periods: tuple[float, ...], has_trend: bool) -> TimeRegressors:
    """Return Fourier terms for `periods`, cosine terms if `has_trend`, and a slope for each replicate.

    The slope is unconditional: it costs one degree of freedom, and a short record's trend can go undetected.
    """
    timeline = table.timeline
    cells = (timeline.shared_steps.max() + 1) * 2 * calibration.LONG_HARMONIC_LIMIT * len(periods)
    check_resource_limits(
        "This scenario", {"data": "use fewer rows", "period": "give one period"}, cells=cells
    )
    terms = [build_empty_terms(timeline), *(build_fourier_terms(timeline, period, 0.0) for period in periods)]
    if has_trend:
        terms.append(build_cosine_trend_terms(timeline, is_forced=True))
    columns, steps = np.hstack([term.columns for term in terms]), timeline.shared_steps.astype(np.intp)
    shared = np.zeros((steps.max() + 1, columns.shape[1]))
    shared[steps] = columns
    return TimeRegressors(shared, np.linspace(-1, 1, len(shared))[:, None])


def _find_significant_delays(variables: list[PreprocessedSeries], target_column: int) -> dict[int, int]:
    """Map each column that Granger-causes the target to its delay, in steps before the target."""
    effect = variables[target_column]
    causes = {
        column: series
        for column, series in enumerate(variables)
        if column != target_column and not series.untestable_reason
    }
    delays = {}
    if causes and not effect.untestable_reason:
        with suppress(UntestableError):
            model = GrangerModel(effect, list(causes.values()), select_granger_lags(effect, None, None))
            for index, column in enumerate(causes):
                result = model.test_cause(index)
                if result.p_value <= calibration.ALPHA and not result.is_negligible:
                    delays[column] = -result.lag
    return delays


def _compute_innovation_sd(dynamics: DynamicsModel, column: int) -> float:
    """Return the median one-step predictive standard deviation, in the data's units (delta method).

    The fitted noise variance would not do, as the drift term can absorb part of the noise.
    """
    state_space = dynamics.state_space
    derivatives = state_space.scales[column].compute_inverse_derivative(state_space.scaled_values[column])
    return float(np.median(dynamics.transitions[column].process.innovation_sds) * np.nanmean(derivatives))
