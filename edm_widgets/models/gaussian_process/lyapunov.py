"""The largest Lyapunov exponent of a fitted model, by the Jacobian method along the observed trajectory."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.data.reproducible_math import Random
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.models.gaussian_process.posterior import MAX_TRAINING_STATES

BLOCK_COUNT = 8  # for the batch-means estimate of the variance along the trajectory
BOOTSTRAP_COUNT = 20  # draws of the noise, for the variance due to uncertain Jacobians


class LyapunovEstimate(NamedTuple):
    """The largest Lyapunov exponent, in natural log units per step, with its standard error."""

    value: float
    standard_error: float
    degrees_of_freedom: float

    def compute_interval(self, level: float) -> tuple[float, float]:
        """Return the two-sided Student's t confidence interval."""
        half_width = float(stdtrit(self.degrees_of_freedom, (1 + level) / 2)) * self.standard_error
        return self.value - half_width, self.value + half_width


def compute_log_growth_rates(jacobians: FloatArray) -> FloatArray:
    """Propagate a tangent vector, renormalised at each step, and return the log of each growth factor.

    `jacobians` is shaped (sequences, steps, dimension, dimension), and the result (sequences, steps).
    """
    sequence_count, step_count, dimension, _ = jacobians.shape
    tangents = np.tile(1 / np.arange(1.0, dimension + 1), (sequence_count, 1))
    norms = np.empty((sequence_count, step_count))
    for step in range(step_count):
        tangents = np.einsum("cij,cj->ci", jacobians[:, step], tangents) + 1e-150  # never the zero vector
        norms[:, step] = np.sqrt((tangents * tangents).sum(axis=1))
        tangents /= norms[:, [step]]
    return np.log(norms)


def select_trajectory_rows(dynamics: DynamicsModel) -> tuple[IntArray, BoolArray]:
    """Return the latest origins, ordered in runs tp steps apart, and a mask of those past the burn-in.

    After a gap the tangent vector needs a few steps to realign, and its growth meanwhile is biased upwards.
    The burn-in is dimension - 1 steps of each run, or fewer if that would discard over half of the rows.
    """
    problem = dynamics.state_space.problem
    timeline = problem.setup.table.timeline
    rows = problem.origins[-MAX_TRAINING_STATES * problem.tp :]
    steps = timeline.step_indices[rows]
    order = np.lexsort((steps, steps % problem.tp, timeline.replicate_indices[rows]))
    rows = rows[order][:MAX_TRAINING_STATES]
    run_starts = np.flatnonzero(np.r_[True, np.diff(timeline.step_indices[rows]) != problem.tp])
    run_lengths = np.diff(run_starts, append=len(rows))
    indices_in_run = np.arange(len(rows)) - run_starts.repeat(run_lengths)
    return rows, indices_in_run >= min(len(problem.offsets) - 1, np.median(indices_in_run))


def estimate_lyapunov_exponent(dynamics: DynamicsModel) -> LyapunovEstimate:
    """Return the mean log growth rate per step along the observed trajectory.

    Its variance is the sum of a batch-means estimate and a parametric bootstrap estimate, with
    Welch-Satterthwaite degrees of freedom.
    """
    rows, is_past_burn_in = select_trajectory_rows(dynamics)
    random = Random(0)
    bootstrap_weights = [
        transition.process.sample_bootstrap_weights(random, BOOTSTRAP_COUNT)
        for transition in dynamics.transitions.values()
    ]
    weight_sets = [(), *zip(*bootstrap_weights, strict=True)]  # the first stands for the fitted weights
    jacobians = np.array([dynamics.compute_jacobians(rows, weights) for weights in weight_sets])
    tp = dynamics.state_space.problem.tp
    rates, *bootstrap_rates = compute_log_growth_rates(jacobians)[:, is_past_burn_in] / tp
    rates_in_row_order = rates[np.argsort(rows[is_past_burn_in])]
    block_means = [block.mean() for block in np.array_split(rates_in_row_order, min(BLOCK_COUNT, len(rates)))]
    block_variance = np.var(block_means, ddof=1) / len(block_means)
    bootstrap_variance = np.var(np.mean(bootstrap_rates, axis=1), ddof=1)
    variances = np.array([block_variance, bootstrap_variance]) + 1e-30
    component_degrees = [len(block_means) - 1, BOOTSTRAP_COUNT - 1]
    degrees_of_freedom = variances.sum() ** 2 / np.sum(variances**2 / component_degrees)
    return LyapunovEstimate(float(rates.mean()), float(np.sqrt(variances.sum())), float(degrees_of_freedom))
