"""A dynamical model: for each variable, a Gaussian process from the state to its value tp steps later."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.table import Table
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.models.gaussian_process.covariance import (
    CovarianceSpec,
    Hyperparameters,
    Inputs,
    LevelSpec,
    TimeRegressors,
    compute_prior_relevance,
)
from edm_widgets.models.gaussian_process.posterior import GaussianProcess
from edm_widgets.preprocessing.transform import Scaler

PRIOR_AR_COEFFICIENT = 0.5  # the prior mean is halfway between the series mean and persistence


@dataclass(frozen=True, eq=False)
class StateSpace:
    """A problem's states on the model scale (transformed, then standardised), and the model's time terms."""

    problem: ForecastProblem
    scales: tuple[Scaler, ...]  # one for each variable
    periods: tuple[float, ...]
    time_regressors: TimeRegressors | None = None
    is_odd: bool = False  # whether reversing the sign of a trajectory gives another trajectory

    @property
    def table(self) -> Table:
        return self.problem.setup.table

    @cached_property
    def scaled_values(self) -> FloatArray:
        """The table on the model scale, shaped (variables, rows)."""
        return np.array(
            [scaler.transform(values) for scaler, values in zip(self.scales, self.table.values, strict=True)]
        )

    def build_inputs(self, rows: IntArray) -> Inputs:
        timeline = self.table.timeline
        states = self.scaled_values.ravel()[rows[:, None] + self.problem.offsets]
        return Inputs(states, timeline.shared_steps[rows], timeline.replicate_indices[rows])


class TransitionModel:
    """The regression of one variable, tp steps ahead, on the state. Both are on the model scale.

    Attributes
    ----------
    prior_mean_weights : ndarray, shape (dimension,)
        The coefficients of the linear prior mean. `process` fits the residual from it.
    training_rows : ndarray of int
        The origins that `process` is conditioned on.
    log_posterior : float
        Includes the log Jacobian of the variable's transform, so that transforms can be compared.
    """

    def __init__(
        self,
        state_space: StateSpace,
        column: int,
        level: LevelSpec,
        hyperparameters: Hyperparameters | None = None,
    ) -> None:
        problem, timeline = state_space.problem, state_space.table.timeline
        targets = timeline.shift_values(state_space.scaled_values[column], problem.tp)
        rows = problem.origins[~np.isnan(targets[problem.origins])]
        inputs = state_space.build_inputs(rows)
        self.prior_mean_weights = np.array(
            [PRIOR_AR_COEFFICIENT if coordinate == (column, 0) else 0.0 for coordinate in problem.coordinates]
        )
        spec = CovarianceSpec(
            compute_prior_relevance(problem.coordinates, column),
            state_space.periods,
            level,
            has_replicate_intercepts=len(timeline.replicate_slices) > 1,
            time_regressors=state_space.time_regressors,
            is_odd=state_space.is_odd,
        )
        residuals = targets[rows] - self.compute_prior_mean(inputs.states)
        self.process = GaussianProcess(inputs, residuals, spec, hyperparameters)
        self.training_rows = rows[self.process.training_indices]
        tuning_targets = targets[self.training_rows[self.process.tuning_indices]]
        log_jacobian = np.log(state_space.scales[column].compute_inverse_derivative(tuning_targets)).sum()
        self.log_posterior = self.process.log_posterior - log_jacobian

    def compute_prior_mean(self, states: FloatArray) -> FloatArray:
        return states @ self.prior_mean_weights

    def predict_mean(self, inputs: Inputs, weights: FloatArray | None = None) -> FloatArray:
        """Return `GaussianProcess.predict_mean` plus the prior mean."""
        return self.process.predict_mean(inputs, weights) + self.compute_prior_mean(inputs.states)

    def compute_gradients(self, states: FloatArray, weights: FloatArray | None = None) -> FloatArray:
        """Return `GaussianProcess.compute_gradients` plus the gradient of the prior mean."""
        return self.process.compute_gradients(states, weights) + self.prior_mean_weights


@dataclass(frozen=True, eq=False)
class DynamicsModel:
    """The transition model of each fitted variable, keyed by its column index.

    The methods need a transition for every variable, and lags that are multiples of tp.
    """

    state_space: StateSpace
    transitions: dict[int, TransitionModel]
    is_attractor_model: bool = False  # see `attractor_search`

    def condition_on(self, setup: EmbeddingSetup) -> DynamicsModel:
        """Return the model with the same lags, transforms and hyperparameters, conditioned on `setup`."""
        problem = self.state_space.problem
        problem = replace(setup, lags=tuple(problem.coordinates)).build_problem(None, 1, problem.tp, 0)
        state_space = replace(self.state_space, problem=problem)
        transitions = {
            column: TransitionModel(
                state_space, column, transition.process.spec.level, transition.process.hyperparameters
            )
            for column, transition in self.transitions.items()
        }
        return replace(self, state_space=state_space, transitions=transitions)

    def predict_next_states(self, inputs: Inputs) -> FloatArray:
        """Return the states tp steps later under the posterior mean, shaped (n, dimension)."""
        problem = self.state_space.problem
        coordinates = problem.coordinates
        return np.column_stack(
            [
                inputs.states[:, coordinates.index((column, lag - problem.tp))]
                if lag
                else self.transitions[column].predict_mean(inputs)
                for column, lag in coordinates
            ]
        )

    def compute_jacobians(self, rows: IntArray, weights: Sequence[FloatArray] = ()) -> FloatArray:
        """Return the Jacobians of `predict_next_states` on the model scale: (rows, dimension, dimension).

        `weights`, one array for each column, replace those of the Gaussian processes.
        """
        problem = self.state_space.problem
        coordinates, states = problem.coordinates, self.state_space.build_inputs(rows).states
        jacobians = np.zeros((len(rows), len(coordinates), len(coordinates)))
        for i, (column, lag) in enumerate(coordinates):
            if lag:
                jacobians[:, i, coordinates.index((column, lag - problem.tp))] = 1
            else:
                column_weights = weights[column] if weights else None
                jacobians[:, i] = self.transitions[column].compute_gradients(states, column_weights)
        return jacobians


def validate_in_state(dynamics: DynamicsModel, columns: Iterable[int]) -> None:
    """Raise InvalidInputError if one of `columns` has no coordinate in the state, and so no effect."""
    state_space = dynamics.state_space
    for column in columns:
        if column not in state_space.problem.coordinate_columns:
            raise InvalidInputError(
                f"{state_space.table.names[column]} is not a coordinate of the state, so changing it has no"
                " effect. Add it to lags."
            )
