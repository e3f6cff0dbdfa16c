"""Iterate a fitted model: Monte Carlo forecast paths, and deterministic trajectories."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.reproducible_math import Random
from edm_widgets.models.gaussian_process.covariance import Inputs
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel, StateSpace
from edm_widgets.models.gaussian_process.forecast_errors import sample_forecast_errors
from edm_widgets.models.gaussian_process.posterior import MAX_TRAINING_STATES
from edm_widgets.preprocessing.transform import IDENTITY_SCALE, LOG_SCALE
from edm_widgets.runtime.blas import limit_blas_threads
from edm_widgets.runtime.parallel import map_parallel

PATH_COUNT = 400
# A long forecast from a long record has fewer paths, since each step of each visits every training state.
REDUCED_PATH_COUNT = 160
REDUCED_ATTRACTOR_PATH_COUNT = 60  # its states have up to ten times as many coordinates
MAX_FULL_STEPS = 48
MAX_FULL_TRAINING_STATES = 250
# An attractor model's errors vary by orders of magnitude between forecasts. So each path propagates its own
# lognormal multiple of them, and the rest is observation error, which does not affect later steps.
PROPAGATED_ERROR_MEDIAN = 0.3  # at MAX_TRAINING_STATES; it rises as the inverse square root of the states
PROPAGATED_ERROR_LOG_SD = 1.0
MAX_LOG_SCALE_RATIO = 10  # on a log scale, the factor by which a first step may exceed the data's range
MAX_TREND_RATIO = 1e12  # the same, for any step of a trend
TRAJECTORY_MARGIN = 0.1  # the fraction of the data's range by which a deterministic trajectory may exceed it
MAX_INPUT_Z_SCORE = 1e9  # of a perturbed or planned value
MIN_INPUT_FRACTION = 0.5  # of a transformed variable's observed minimum, at which such a value is clipped
MAX_GAP_STEPS = 1000  # simulated between the last complete state and the end of the data


class PathOrigins(NamedTuple):
    """Where paths start. An array of length 1 applies to all of them."""

    time: FloatArray  # (paths,), in steps
    replicate_indices: IntArray  # (paths,)


def iterate_paths(
    dynamics: DynamicsModel,
    paths: FloatArray,
    origins: PathOrigins,
    predict_next: Callable[[int, int, Inputs], FloatArray],
) -> None:
    """Fill the NaN steps of model-scale `paths`, shaped (variables, history + steps, paths), in place.

    The history holds every lag. `predict_next(step, column, inputs)` returns a variable's next values,
    which are clipped by `_compute_path_limits`.
    """
    columns, lags = np.array(dynamics.state_space.problem.coordinates).T
    max_lag = int(lags.max())
    steps = np.arange(paths.shape[1] - max_lag - 1)
    limits = {column: _compute_path_limits(dynamics, column, steps) for column in dynamics.transitions}

    def fill_step(step: int) -> None:
        current = max_lag + step
        inputs = Inputs(paths[columns, current - lags].T, origins.time + step, origins.replicate_indices)
        for column in dynamics.transitions:
            if np.isnan(paths[column, current + 1, 0]):
                paths[column, current + 1] = predict_next(step, column, inputs).clip(*limits[column][step])

    with limit_blas_threads():
        # An estimated runtime of 0 keeps the steps in order on this thread, with progress and cancellation.
        map_parallel(fill_step, range(len(steps)), 0, "Forecasting")


def _compute_path_limits(dynamics: DynamicsModel, column: int, steps: IntArray) -> FloatArray:
    """Return the model-scale limits of a path at each of `steps`, shaped (steps, 2).

    They are the data's range, extended by its own width. For a trending level they widen with the horizon,
    at twice the rate at which the record could have crossed that range.
    """
    state_space = dynamics.state_space
    scaler, scores = state_space.scales[column], state_space.scaled_values[column]
    minimum, maximum = np.nanmin(scores), np.nanmax(scores)
    initial_margin, max_margin = (
        np.log([MAX_LOG_SCALE_RATIO, MAX_TREND_RATIO]) / scaler.sd
        if scaler.kind == LOG_SCALE
        else [np.inf] * 2
    )
    is_trending = dynamics.transitions[column].process.spec.level.trend_span > 0
    growth = is_trending * 2 * (maximum - minimum) * steps / state_space.table.timeline.max_replicate_length
    margins = np.minimum(min(maximum - minimum, initial_margin) + growth, max_margin)
    lower = minimum - margins
    if scaler.kind == IDENTITY_SCALE and state_space.table.take_column(column).bounds[0] == 0:
        lower = np.minimum(lower, scaler.transform(np.zeros(1)))  # a harvest can take a stock to 0
    return np.column_stack([lower, maximum + margins])


def _sample_history(
    state_space: StateSpace, last_row: int, length: int, path_count: int, random: Random
) -> FloatArray:
    """Return the `length` rows that end at `last_row`, on the model scale: (variables, length, paths).

    A missing value is resampled for each path from the replicate's observed values, or else from all.
    """
    replicate_indices = state_space.table.timeline.replicate_indices
    is_in_replicate = replicate_indices == replicate_indices[last_row]
    rows = np.arange(last_row - length + 1, last_row + 1)
    clipped_rows = np.maximum(rows, 0)
    is_available = (rows >= 0) & is_in_replicate[clipped_rows]
    history = np.where(is_available, state_space.scaled_values[:, clipped_rows], np.nan)
    history = history[..., None].repeat(path_count, axis=2)
    for values, variable_history in zip(state_space.scaled_values, history, strict=True):
        if (is_missing := np.isnan(variable_history)).any():
            is_observed = ~np.isnan(values)
            is_donor = is_observed & is_in_replicate
            donors = values[is_donor if is_donor.any() else is_observed]
            variable_history[is_missing] = donors[
                (len(donors) * random.uniform(is_missing.sum())).astype(int)
            ]
    return history


def count_paths(dynamics: DynamicsModel, steps: int) -> int:
    """Return the number of paths in a forecast of `steps` steps."""
    is_long_record = len(dynamics.state_space.problem.origins) > MAX_FULL_TRAINING_STATES
    if not is_long_record or steps <= MAX_FULL_STEPS:
        return PATH_COUNT
    return REDUCED_ATTRACTOR_PATH_COUNT if dynamics.is_attractor_model else REDUCED_PATH_COUNT


def simulate_paths(
    dynamics: DynamicsModel,
    last_row: int,
    steps: int,
    change: Mapping[int, float] | None = None,
    future_values: Mapping[int, FloatArray] | None = None,
) -> FloatArray:
    """Simulate the `steps` rows after `last_row`, in the data's units: (variables, steps, paths).

    The paths start at the last complete state, and substitute every value observed since. They are not
    clipped to a variable's bounds, which would bias their mean. The seed is fixed.

    `change` maps a column to an amount that is added to it in the inputs of the other columns' transitions.
    `future_values` maps a column to its `steps` known values, in the data's units; NaN is simulated.
    """
    state_space, path_count = dynamics.state_space, count_paths(dynamics, steps)
    timeline = state_space.table.timeline
    (gap_steps,) = state_space.problem.count_steps_since_complete_state(np.array([last_row]))
    gap_steps = gap_steps if 0 <= gap_steps <= MAX_GAP_STEPS else 0
    start_row = last_row - gap_steps
    origins = PathOrigins(timeline.shared_steps[[start_row]], timeline.replicate_indices[[start_row]])
    history_length = max(lag for _, lag in state_space.problem.coordinates) + 1
    paths = np.full((len(state_space.scales), history_length + gap_steps + steps, path_count), np.nan)
    paths[:, :history_length] = _sample_history(state_space, start_row, history_length, path_count, Random(0))
    paths[:, history_length:-steps] = state_space.scaled_values[:, start_row + 1 : last_row + 1, None]
    for column, values in (future_values or {}).items():
        paths[column, -steps:] = _convert_to_model_scale(state_space, column, values)[:, None]

    def predict_mean(step: int, column: int, inputs: Inputs) -> FloatArray:
        states = inputs.states
        states = states[:1] if (states == states[0]).all() else states  # equal paths share one prediction
        if change and step >= gap_steps and column not in change:
            states = perturb_states(dynamics, states, change)
        return dynamics.transitions[column].predict_mean(inputs._replace(states=states))

    central_path = paths.mean(axis=2, keepdims=True)
    iterate_paths(dynamics, central_path, origins, predict_mean)
    errors = _sample_errors_along(dynamics, central_path[..., 0], origins, path_count)
    multiples = np.ones(1)
    if dynamics.is_attractor_model:
        multiples = _compute_propagated_multiples(path_count, len(dynamics.transitions[0].training_rows))
        errors /= np.maximum(errors.std(axis=2, keepdims=True), 1)  # no worse than the record's mean
    iterate_paths(
        dynamics,
        paths,
        origins,
        lambda step, column, inputs: predict_mean(step, column, inputs) + multiples * errors[column, step],
    )
    future = paths[:, -steps:]
    if dynamics.is_attractor_model:
        future += np.maximum(1 - multiples, 0) * errors[:, -steps:]
    return np.array([scaler.inverse_transform(future[i]) for i, scaler in enumerate(state_space.scales)])


def _sample_errors_along(
    dynamics: DynamicsModel, path: FloatArray, origins: PathOrigins, path_count: int
) -> FloatArray:
    """Return errors shaped (variables, steps, paths) near `path`, shaped (variables, history + steps)."""
    columns, lags = np.array(dynamics.state_space.problem.coordinates).T
    steps = np.arange(path.shape[1] - lags.max() - 1)
    states = path[columns, lags.max() + steps[:, None] - lags]
    trajectory = Inputs(states, origins.time + steps, origins.replicate_indices.repeat(len(steps)))
    return np.array(
        [
            sample_forecast_errors(transition.process, trajectory, path_count, Random(0, column + 1))
            for column, transition in dynamics.transitions.items()
        ]
    )


def _compute_propagated_multiples(path_count: int, state_count: int) -> FloatArray:
    """Return a stratified lognormal sample, in random order."""
    levels = (Random(0).permutation(path_count) + 0.5) / path_count
    median = PROPAGATED_ERROR_MEDIAN * np.sqrt(MAX_TRAINING_STATES / state_count)
    return median * np.exp(PROPAGATED_ERROR_LOG_SD * ndtri(levels))


def perturb_states(dynamics: DynamicsModel, states: FloatArray, change: Mapping[int, float]) -> FloatArray:
    """Return model-scale `states` with `change[column]`, in the data's units, added to its lags."""
    state_space, perturbed = dynamics.state_space, states.copy()
    for i, (column, _) in enumerate(state_space.problem.coordinates):
        if column in change:
            shifted = state_space.scales[column].inverse_transform(states[:, i]) + change[column]
            perturbed[:, i] = _convert_to_model_scale(state_space, column, shifted)
    return perturbed


def _convert_to_model_scale(state_space: StateSpace, column: int, values: FloatArray) -> FloatArray:
    """Transform unobserved `values` of `column`, clipped so that the model's arithmetic stays finite.

    A transformed variable is clipped by MIN_INPUT_FRACTION, to stay within the transform's domain.
    """
    scaler, observed = state_space.scales[column], state_space.table.values[column]
    mean, max_distance = np.nanmean(observed), MAX_INPUT_Z_SCORE * np.nanstd(observed)
    lower_bound = (
        mean - max_distance if scaler.kind == IDENTITY_SCALE else MIN_INPUT_FRACTION * np.nanmin(observed)
    )
    return scaler.transform(np.clip(values, lower_bound, mean + max_distance))


def simulate_perturbed_trajectories(
    dynamics: DynamicsModel, row: int, steps: int, count: int, distance: float
) -> FloatArray:
    """Iterate the posterior mean from the state at `row`, and from `count` states at `distance` from it.

    Returns model-scale states shaped (steps + 1, count + 1, dimension), with the unperturbed one first.
    """
    state_space = dynamics.state_space
    start = state_space.build_inputs(np.array([row]))
    perturbations = Random(0).normal(count, start.states.shape[1])
    perturbations *= distance / np.linalg.norm(perturbations, axis=1, keepdims=True)
    if perturbations.shape[1] == 1:  # in one dimension only two points lie at that distance
        perturbations *= np.linspace(1, 0.3, count)[:, None]
    scaled_values = state_space.scaled_values[state_space.problem.coordinate_columns]
    minima, maxima = np.nanmin(scaled_values, axis=1), np.nanmax(scaled_values, axis=1)
    margins = TRAJECTORY_MARGIN * (maxima - minima)
    states = [start.states + np.vstack([0 * perturbations[:1], perturbations])]
    for step in range(steps):
        inputs = Inputs(states[-1], start.time + step * state_space.problem.tp, start.replicate_indices)
        states.append(np.clip(dynamics.predict_next_states(inputs), minima - margins, maxima + margins))
    return np.array(states)
