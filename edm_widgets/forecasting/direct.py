"""Direct multi-step forecasts with any `Forecaster`: one fit for each horizon, with empirical intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.remarks import collect_remarks
from edm_widgets.exceptions import InsufficientDataError, SuggestedOption
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.forecaster import Forecaster
from edm_widgets.forecasting.horizons import build_future_frame, find_origins_and_horizons, format_cap_remarks
from edm_widgets.results.annotated_frame import annotate_frame
from edm_widgets.runtime.parallel import map_nested
from edm_widgets.validation import check_resource_limits

MIN_INTERVAL_ERROR_COUNT = 80  # the cross-validation errors behind an interval, if there are that many


def extrapolate_direct(
    setup: EmbeddingSetup,
    forecaster: Forecaster,
    steps: int,
    E: int | None,
    tau: int,
    theiler: int | None,
    level: float,
) -> pd.DataFrame:
    """Return the result of `extrapolate` for one target and one forecaster."""
    timeline = setup.table.timeline
    problem, last_rows = setup.build_problem(E, tau, 1, theiler), timeline.last_rows
    problem.require_states(1)
    if (lacks_state := problem.count_steps_since_complete_state(last_rows) < 0).any():
        raise InsufficientDataError(
            f"The replicate that ends at {timeline.format_row_time(last_rows[lacks_state][0])} has no"
            " complete state. Lower E, or omit that replicate."
        )
    forecasts = predict_direct(problem, forecaster, last_rows, np.arange(1, steps + 1), level)
    frame = build_future_frame(timeline, last_rows, forecasts.reshape(-1, 3).T)
    remarks = [*format_cap_remarks(setup.target, forecasts[..., 2]), *collect_remarks(problem)]
    return annotate_frame(frame, remarks, problem.theiler)


def predict_direct(
    one_step_problem: ForecastProblem,
    forecaster: Forecaster,
    last_rows: IntArray,
    lead_times: IntArray,
    level: float,
    cross_validations: dict[int, Forecast] | None = None,
) -> FloatArray:
    """Return the forecast and its lower and upper bound, shaped (last_rows, lead_times, 3).

    A replicate with no complete state gets NaN. `cross_validations` caches the errors behind the
    intervals, by horizon, for later calls on a longer record.
    """
    setup, tau, theiler = one_step_problem.setup, one_step_problem.tau, one_step_problem.theiler
    E = None if setup.lags else one_step_problem.E
    requested_theiler = 0 if one_step_problem.is_theiler_automatic else theiler
    one_step_problem.require_states(1)
    origins, horizons = find_origins_and_horizons(one_step_problem, last_rows, lead_times)
    forecasts = np.full((*horizons.shape, 3), np.nan)

    def fill_horizon(horizon: int) -> None:
        # An out-of-sample forecast cannot use targets that overlap its horizon, so the cross-validation that
        # calibrates its interval must not either. Short replicates cannot spare that many rows.
        min_theiler = max(requested_theiler, horizon - 1 if setup.table.timeline.groups is None else 0)
        problem = setup.build_problem(E, tau, horizon, max(theiler, horizon - 1))
        problem = problem.shrink_theiler_window(min_theiler=min_theiler)
        if not problem.has_enough_states(len(problem.offsets) + 6):
            raise InsufficientDataError(
                f"The data are too short, or have too many gaps, to cross-validate a forecast {horizon} steps"
                f" ahead with E {problem.E}. Forecast fewer steps, or lower E.",
                SuggestedOption("tau", python_instruction="lower tau or theiler"),
            )
        if cross_validations and horizon in cross_validations:
            problem = replace(problem, origins=np.unique(origins[(horizons == horizon).any(axis=1)]))
        forecast = forecaster.compute_forecast(problem)
        errors = forecast if cross_validations is None else cross_validations.setdefault(horizon, forecast)
        for replicate, step in np.argwhere(horizons == horizon):
            predicted = forecast.predicted[np.searchsorted(problem.origins, origins[replicate])]
            forecasts[replicate, step] = _add_empirical_interval(predicted, errors, level)

    distinct_horizons = np.unique(horizons[horizons > 0])[::-1].tolist()
    seconds = len(distinct_horizons) * forecaster.estimate_runtime(one_step_problem)
    check_resource_limits(
        "This forecast", {"steps": "forecast fewer steps", "method": "use simplex"}, seconds=seconds
    )
    map_nested(fill_horizon, distinct_horizons, seconds, "Forecasting")
    return setup.target.clip_to_bounds(forecasts)


def _add_empirical_interval(predicted: float, cross_validation: Forecast, level: float) -> FloatArray:
    """Return (predicted, lower, upper), from the errors of the quarter of the predictions nearest to it."""
    is_observed = ~np.isnan(cross_validation.observed)
    errors = (cross_validation.observed - cross_validation.predicted)[is_observed]
    distances = np.abs(cross_validation.predicted[is_observed] - predicted)
    error_count = min(len(errors), max(MIN_INTERVAL_ERROR_COUNT, len(errors) // 4))
    errors = errors[distances <= np.partition(distances, error_count - 1)[error_count - 1]]
    # Weibull's plotting positions give the nominal coverage for a new draw.
    lower_error, upper_error = np.quantile(errors, [(1 - level) / 2, (1 + level) / 2], method="weibull")
    return predicted + np.array([0, min(lower_error, 0), max(upper_error, 0)])
