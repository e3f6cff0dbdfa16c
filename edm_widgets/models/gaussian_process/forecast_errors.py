"""Sample the one-step errors that a simulation adds to the posterior mean."""

from functools import cache

import numpy as np
from scipy.special import stdtrit

from edm_widgets.array_types import FloatArray
from edm_widgets.data.reproducible_math import Random
from edm_widgets.models.gaussian_process.covariance import MAX_EXPONENT, Inputs
from edm_widgets.models.gaussian_process.posterior import GaussianProcess, map_in_batches

INNOVATION_DEGREES_OF_FREEDOM = 8  # of Student's t: field counts have heavier tails than a Gaussian
STUDENT_PSEUDO_COUNT = 50  # the weight of Student's t against the observed innovations, in observations
HYPERPARAMETER_COUNT = 10  # approximate; n fitted innovations understate the variance by 1 + this / n
VOLATILITY_TIME_SCALE = 12  # in steps: the e-folding time of the weights on recent innovations


@cache
def _compute_student_quantiles(count: int) -> FloatArray:
    return stdtrit(INNOVATION_DEGREES_OF_FREEDOM, (np.arange(count) + 0.5) / count)


def compute_innovation_quantiles(process: GaussianProcess, count: int) -> FloatArray:
    """Return a stratified sample of `count` future standardised innovations, with mean 0.

    Its shape is that of the past innovations, shrunk towards Student's t. Its mean square is the average of
    their unweighted one and one weighted exponentially towards the present, widened for a short record.
    """
    innovations, time = process.standardised_innovations, process.inputs.time
    weights = np.exp(np.maximum((time - time[-1]) / VOLATILITY_TIME_SCALE, -MAX_EXPONENT))
    mean_square = (np.mean(innovations**2) + np.average(innovations**2, weights=weights)) / 2
    observed = np.quantile(innovations, (np.arange(count) + 0.5) / count, method="hazen")
    observed = (observed - observed.mean()) / (observed.std() or 1.0)
    observed_weight = len(innovations) / (len(innovations) + STUDENT_PSEUDO_COUNT)
    quantiles = observed_weight * observed + (1 - observed_weight) * _compute_student_quantiles(count)
    return np.sqrt(mean_square * (1 + HYPERPARAMETER_COUNT / len(innovations))) * quantiles


def compute_widening(process: GaussianProcess, count: int) -> float:
    """Return the standard deviation of `compute_innovation_quantiles` over the past innovations' RMS."""
    past_rms = np.sqrt(np.mean(process.standardised_innovations**2))
    return float(compute_innovation_quantiles(process, count).std() / past_rms) if past_rms else 1.0


def sample_forecast_errors(
    process: GaussianProcess, trajectory: Inputs, path_count: int, random: Random
) -> FloatArray:
    """Return the one-step errors of `path_count` paths near `trajectory`, shaped (steps, paths).

    They have the joint posterior covariance at the trajectory's states and times. So an uncertain level or
    slope persists along a path, and errors are larger at states that the record has not visited. Evaluating
    it once, instead of at each path's own states, avoids the dominant cost. Batches of steps are independent.
    """
    quantiles = compute_innovation_quantiles(process, path_count)

    def sample_batch(batch: slice) -> list[FloatArray]:
        factor = process.compute_predictive_cholesky(trajectory.take_rows(batch))
        return [factor @ quantiles[random.permutation(len(factor), path_count)]]

    return map_in_batches(sample_batch, len(trajectory.time))[0]
