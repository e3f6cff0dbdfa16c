"""The automatic forecast: select a structural or an attractor model, and simulate it recursively."""

from collections.abc import Container

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import DataLike
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.embedding.remarks import collect_remarks
from edm_widgets.forecasting.future_drivers import align_future_drivers
from edm_widgets.forecasting.horizons import build_future_frame, format_cap_remarks
from edm_widgets.models.gaussian_process.attractor_search import select_by_hindcasts
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel, validate_in_state
from edm_widgets.models.gaussian_process.forecast_errors import compute_widening
from edm_widgets.models.gaussian_process.model_selection import (
    build_model_problem,
    fit_dynamics,
    propose_levels,
    select_periods,
)
from edm_widgets.models.gaussian_process.model_summary import format_model_summary, summarise_model
from edm_widgets.models.gaussian_process.simulation import MIN_INPUT_FRACTION, PATH_COUNT, simulate_paths
from edm_widgets.preprocessing.series_statistics import find_outliers
from edm_widgets.preprocessing.transform import LOG_SCALE, suggest_log_and_sqrt_scales
from edm_widgets.results.annotated_frame import annotate_frame
from edm_widgets.runtime.parallel import map_parallel
from edm_widgets.validation import check_resource_limits

MAX_MEDIAN_RATIO = 2.0  # of a path to the median, where the mean of a log-transformed variable winsorises it


def fit_structural_model(
    setup: EmbeddingSetup,
    tau: int,
    period: float | None,
    E: int | None = None,
    untransformed_columns: Container[int] = (),
) -> DynamicsModel:
    """Fit each column's next value to a few lags, a level, a trend and seasons, with transforms selected."""
    candidate_scales = [
        [] if column in untransformed_columns else suggest_log_and_sqrt_scales(values)
        for column, values in enumerate(setup.table.values)
    ]
    problem, periods = build_model_problem(setup, E, tau, 1), select_periods(setup.table, period)
    levels = [propose_levels(values, setup.table.timeline, periods) for values in setup.table.values]
    return fit_dynamics(problem, periods, levels, candidate_scales=candidate_scales)


def fit_automatic_model(
    setup: EmbeddingSetup, tau: int, period: float | None, E: int | None = None
) -> DynamicsModel:
    """Return the structural model, or an attractor model that forecasts the past clearly better.

    The caller's choice of lags, `E`, `tau` or a season is a choice of the structural model.
    """
    structural = fit_structural_model(setup, tau, period, E)
    is_specified = setup.lags or E is not None or tau != 1 or period
    return structural if is_specified else select_by_hindcasts(structural)


def summarise_paths(paths: FloatArray, dynamics: DynamicsModel, column: int, level: float) -> FloatArray:
    """Reduce `paths` of `column`, shaped (n, paths), to their mean, bounds and median: (4, n).

    The mean is of the data's own scale, and after a transform it grows with the spread. So the widening that
    gives the interval its coverage is first undone. After a log, a path that exceeds both the record's
    maximum and MAX_MEDIAN_RATIO is winsorised. The interval is extended to the mean if necessary.
    """
    scaler, variable = dynamics.state_space.scales[column], dynamics.state_space.table.take_column(column)
    lower, upper, median = np.quantile(
        paths, [(1 - level) / 2, (1 + level) / 2, 0.5], axis=-1, method="hazen"
    )
    scores = scaler.transform(paths)
    centres = scores.mean(axis=-1, keepdims=True)
    widening = compute_widening(dynamics.transitions[column].process, paths.shape[-1])
    narrowed = scaler.inverse_transform(centres + (scores - centres) / widening)
    if scaler.kind == LOG_SCALE:
        narrowed = np.minimum(
            narrowed, np.maximum(np.nanmax(variable.values), MAX_MEDIAN_RATIO * median[:, None])
        )
    mean = narrowed.mean(axis=-1)
    return variable.clip_to_bounds(np.array([mean, np.minimum(lower, mean), np.maximum(upper, mean), median]))


def build_forecast_frame(
    dynamics: DynamicsModel, column: int, last_rows: IntArray, paths: list[FloatArray], level: float
) -> pd.DataFrame:
    """Return the result of `extrapolate` for `column`, from `simulate_paths` at each of `last_rows`."""
    state_space = dynamics.state_space
    column_paths = np.concatenate([replicate_paths[column] for replicate_paths in paths])
    forecasts = summarise_paths(column_paths, dynamics, column, level)
    summary = summarise_model(dynamics, column)
    remarks = [
        format_model_summary(summary),
        *_format_outlier_warnings(dynamics, column, last_rows),
        *format_cap_remarks(state_space.table.take_column(column), forecasts[2]),
        *collect_remarks(state_space.problem),
    ]
    frame = annotate_frame(build_future_frame(state_space.table.timeline, last_rows, forecasts), remarks, 0)
    frame.attrs["chosen"] = summary._asdict()
    return frame


def _format_outlier_warnings(dynamics: DynamicsModel, column: int, last_rows: IntArray) -> list[str]:
    """Return a warning for the first of `last_rows` that is an outlier on the model scale, if any is."""
    table = dynamics.state_space.table
    outlier_rows = np.intersect1d(find_outliers(dynamics.state_space.scaled_values[column]), last_rows)
    return [
        f"The forecast starts from {table.values[column, row]:.4g} at {table.timeline.format_row_time(row)},"
        " which is far from the other values. Check it."
        for row in outlier_rows[:1]
    ]


def extrapolate_automatic(
    setups: list[EmbeddingSetup],
    steps: int,
    tau: int,
    period: float | None,
    level: float,
    future_drivers: DataLike | None = None,
) -> list[pd.DataFrame]:
    """Return a forecast frame for each of `setups`, which differ only in their target and share one model."""
    joint_setup, columns = setups[0], []
    for setup in setups:
        joint_setup, column = joint_setup.include_variable(setup.target)
        columns.append(column)
    last_rows = joint_setup.table.timeline.last_rows
    cells = len(joint_setup.table.names) * len(last_rows) * steps * PATH_COUNT
    check_resource_limits("This forecast", {"steps": "forecast fewer steps"}, cells=cells)
    drivers = align_future_drivers(future_drivers, joint_setup.table, columns, steps)
    # Simulation clips a transformed driver at these bounds, which would alter such a plan.
    lower_bounds = MIN_INPUT_FRACTION * np.nanmin(joint_setup.table.values, axis=1)
    lowered_columns = [
        column for column, values in drivers.values.items() if (values < lower_bounds[column]).any()
    ]
    if drivers.values:  # a plan leaves the attractor, where an attractor model has no data
        dynamics = fit_structural_model(joint_setup, tau, period, untransformed_columns=lowered_columns)
    else:
        dynamics = fit_automatic_model(joint_setup, tau, period)
    validate_in_state(dynamics, drivers.values)

    def simulate_replicate(index: int) -> FloatArray:
        future_values = drivers.get_replicate_values(index)
        return simulate_paths(dynamics, int(last_rows[index]), steps, future_values=future_values)

    paths = map_parallel(simulate_replicate, range(len(last_rows)), 0, "Forecasting")
    frames = [build_forecast_frame(dynamics, column, last_rows, paths, level) for column in columns]
    for frame in frames:
        frame.attrs["remarks"] += drivers.remarks
    return frames
