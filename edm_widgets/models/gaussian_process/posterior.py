"""The posterior of a Gaussian process regression: its mean, variance and gradient.

K is the covariance of the training inputs, including noise, L its lower Cholesky factor, and y the targets.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.reproducible_math import Random
from edm_widgets.models.gaussian_process.covariance import (
    CovarianceFunction,
    CovarianceSpec,
    Hyperparameters,
    Inputs,
    compute_matern_term,
    compute_prior_variance,
)
from edm_widgets.models.gaussian_process.hyperparameters import compute_cholesky_factor, fit_hyperparameters
from edm_widgets.runtime.blas import limit_blas_threads
from edm_widgets.runtime.parallel import map_parallel

MAX_TRAINING_STATES = 1000  # the cost is cubic in this number
MAX_TUNING_STATES = 300  # the training states on which the hyperparameters are fitted
RELATIVE_JITTER = 1e-11  # of the prior variance: exceeds the rounding error of a posterior covariance
BATCH_SIZE = 500  # query states per cross-covariance matrix


class Prediction(NamedTuple):
    """The posterior of the latent function at n states. The variance excludes the noise."""

    mean: FloatArray  # (n,)
    variance: FloatArray  # (n,)
    gradients: FloatArray  # (n, dimension), of the mean


def subsample_indices(count: int, max_count: int) -> IntArray:
    """Return at most `max_count` sorted indices below `count`: half the last ones, half a seeded sample."""
    if count <= max_count:
        return np.arange(count)
    first_recent = count - max_count // 2
    sampled = Random(0).permutation(first_recent)[: max_count - max_count // 2]
    return np.r_[np.sort(sampled), first_recent:count]


class GaussianProcess:
    """A zero-mean Gaussian process, conditioned on a subset of the data.

    The hyperparameters are MAP estimates, unless they are given.

    Attributes
    ----------
    training_indices : ndarray of int
        The given inputs that it is conditioned on, in time order. `inputs` and `targets` hold only those.
    tuning_indices : ndarray of int
        The training inputs on which `hyperparameters` and `log_posterior` were computed.
    log_posterior : float
        NaN if the hyperparameters were given.
    """

    def __init__(
        self,
        inputs: Inputs,
        targets: FloatArray,
        spec: CovarianceSpec,
        hyperparameters: Hyperparameters | None = None,
    ) -> None:
        time_order = np.lexsort((inputs.replicate_indices, inputs.time))
        self.training_indices = time_order[subsample_indices(len(targets), MAX_TRAINING_STATES)]
        self.inputs = inputs.take_rows(self.training_indices)
        self.targets = targets[self.training_indices]
        self.spec = spec
        self.tuning_indices = subsample_indices(len(self.training_indices), MAX_TUNING_STATES)
        self.log_posterior = np.nan
        if hyperparameters is None:
            with limit_blas_threads():
                hyperparameters, self.log_posterior = fit_hyperparameters(
                    self.inputs.take_rows(self.tuning_indices), self.targets[self.tuning_indices], spec
                )
        self.hyperparameters = hyperparameters
        self._compute_cross_covariance = CovarianceFunction(self.inputs, spec, hyperparameters)

    @cached_property
    def _cholesky(self) -> FloatArray:
        """L."""
        with limit_blas_threads():
            covariance = self._compute_cross_covariance(self.inputs)
            covariance.flat[:: len(covariance) + 1] += self.hyperparameters.noise_variance
            return compute_cholesky_factor(covariance)

    @limit_blas_threads()
    def _solve_cholesky(self, columns: FloatArray, transpose: bool = False) -> FloatArray:
        """Return L^-1 `columns`, or with `transpose` L^-T `columns`."""
        return blas.dtrsm(1.0, self._cholesky, columns, lower=True, trans_a=transpose)

    @cached_property
    def _precision(self) -> FloatArray:
        """K^-1."""
        with limit_blas_threads():
            triangle = lapack.dpotri(self._cholesky, lower=True)[0]
        return triangle.T + np.tril(triangle, -1)

    @cached_property
    def standardised_innovations(self) -> FloatArray:
        """L^-1 y: each target's error given the earlier ones, in predictive standard deviations."""
        return self._solve_cholesky(self.targets[:, None])[:, 0]

    @property
    def innovation_sds(self) -> FloatArray:
        """The diagonal of L: each target's predictive standard deviation, given the earlier ones."""
        return self._cholesky.diagonal()

    @cached_property
    def weights(self) -> FloatArray:
        """K^-1 y. The posterior mean is the cross-covariance times these."""
        return self._solve_cholesky(self.standardised_innovations[:, None], transpose=True)[:, 0]

    def compute_prequential_weights(self, times: FloatArray) -> FloatArray:
        """Return `weights` given only the training inputs before each of `times`: (times, training).

        The inputs are in time order, so a leading block of L is the Cholesky factor of an earlier model.
        """
        is_earlier = self.inputs.time[:, None] < times
        return self._solve_cholesky(self.standardised_innovations[:, None] * is_earlier, transpose=True).T

    def _compute_posterior_variance(
        self, prior_variance: FloatArray, cross_covariance: FloatArray
    ) -> FloatArray:
        """Return `prior_variance` - |L^-1 k|^2 for each row k of `cross_covariance`, clipped at 0."""
        whitened = self._solve_cholesky(cross_covariance.T)
        return np.maximum(prior_variance - np.einsum("ij,ij->j", whitened, whitened), 0)

    @limit_blas_threads()
    def predict_mean(self, inputs: Inputs, weights: FloatArray | None = None) -> FloatArray:
        """Return the posterior mean. `weights`, shaped (n, training), replace `self.weights`."""
        cross_covariance = self._compute_cross_covariance(inputs)
        return cross_covariance @ self.weights if weights is None else np.vecdot(cross_covariance, weights)

    @limit_blas_threads()
    def compute_predictive_cholesky(self, inputs: Inputs) -> FloatArray:
        """Return the lower Cholesky factor of the joint posterior covariance at `inputs`, with noise."""
        covariance = CovarianceFunction(inputs, self.spec, self.hyperparameters)(inputs)
        diagonal_terms = self.hyperparameters.noise_variance + RELATIVE_JITTER * covariance.diagonal()
        whitened = self._solve_cholesky(self._compute_cross_covariance(inputs).T)
        covariance -= whitened.T @ whitened
        covariance.flat[:: len(covariance) + 1] += diagonal_terms
        return compute_cholesky_factor(covariance)

    @limit_blas_threads()
    def predict_contrast(self, inputs: Inputs, new_states: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the posterior mean and variance of f(`new_states`) - f(`inputs.states`), at equal times."""
        parameters, shifts = self.hyperparameters, new_states - inputs.states
        matern_covariance = compute_matern_term(np.zeros_like(shifts[:1]), shifts, parameters)[0][0]
        linear_variance = parameters.term_variances[0] * shifts**2 @ self.spec.prior_relevance
        prior_variance = 2 * (parameters.matern_variance - matern_covariance) + linear_variance
        new_inputs = inputs._replace(states=new_states)
        cross_covariance = self._compute_cross_covariance(new_inputs) - self._compute_cross_covariance(inputs)
        variance = self._compute_posterior_variance(prior_variance, cross_covariance)
        return cross_covariance @ self.weights, variance

    @limit_blas_threads()
    def compute_gradients(self, states: FloatArray, weights: FloatArray | None = None) -> FloatArray:
        """Return the gradient of the posterior mean at each state, shaped (n, dimension).

        `weights`, shaped (training,) or (n, training), replace `self.weights`.
        """
        weights = self.weights if weights is None else weights
        training_states, parameters = self.inputs.states, self.hyperparameters

        def sum_weighted_differences(queries: FloatArray) -> FloatArray:
            rates = compute_matern_term(queries, training_states, parameters)[1] * weights
            return rates @ training_states - queries * rates.sum(axis=1, keepdims=True)

        differences = sum_weighted_differences(states)
        if self.spec.is_odd:
            differences += sum_weighted_differences(-states)
        linear_gradient = (
            parameters.term_variances[0] * self.spec.prior_relevance * (weights @ training_states)
        )
        return 2 * parameters.inverse_squared_length_scales * differences + linear_gradient

    @limit_blas_threads()
    def sample_bootstrap_weights(self, random: Random, count: int) -> FloatArray:
        """Return `weights` for `count` parametric bootstrap draws of the noise, shaped (count, training)."""
        noise = np.sqrt(self.hyperparameters.noise_variance) * random.normal(count, len(self.targets))
        return self.weights + noise @ self._precision

    def compute_cross_validation_errors(self, theiler: float) -> FloatArray:
        """Return each training target minus its prediction without the states within `theiler` steps."""
        return self.targets - self.predict_leave_block_out(self.inputs, theiler).mean

    @limit_blas_threads()
    def predict_leave_block_out(
        self, inputs: Inputs, theiler: float, window_centres: FloatArray | None = None
    ) -> Prediction:
        """Predict each input without the training states within `theiler` steps of its window's centre.

        `window_centres` defaults to `inputs.time`. Removing a block from the precision matrix (a Schur
        complement) equals conditioning on the remaining states. The hyperparameters are not refitted.
        """
        training_time = self.inputs.time
        cross_covariance = self._compute_cross_covariance(inputs)
        prior_variance = compute_prior_variance(inputs, self.spec, self.hyperparameters)
        variance = self._compute_posterior_variance(prior_variance, cross_covariance)
        weights = np.tile(self.weights, (len(cross_covariance), 1))
        window_centres = inputs.time if window_centres is None else window_centres
        starts = np.searchsorted(training_time, window_centres - theiler)
        stops = np.searchsorted(training_time, window_centres + theiler, "right")
        # A true forecast has an empty window, and so never computes the precision matrix.
        for i in np.flatnonzero(stops > starts):
            block = slice(starts[i], stops[i])
            precision_rows = self._precision[block]
            kriging_weights = precision_rows @ cross_covariance[i]
            right_hand_sides = np.array([self.weights[block], kriging_weights]).T
            block_errors, variance_factors = np.linalg.solve(precision_rows[:, block], right_hand_sides).T
            weights[i] -= block_errors @ precision_rows
            variance[i] += kriging_weights @ variance_factors
        mean = (cross_covariance * weights).sum(axis=1)
        return Prediction(mean, variance, self.compute_gradients(inputs.states, weights))


def map_in_batches(job: Callable[[slice], Sequence[np.ndarray]], count: int) -> list[np.ndarray]:
    """Call `job` on consecutive slices of `range(count)`, to bound memory, and concatenate each output."""
    batches = [slice(start, start + BATCH_SIZE) for start in range(0, count, BATCH_SIZE)]
    outputs = map_parallel(job, batches, 0, "Gaussian process")
    return [np.concatenate(arrays) for arrays in zip(*outputs, strict=True)]


def compute_relevance(gradients: FloatArray) -> FloatArray:
    """Return each coordinate's fraction of the mean squared gradient. `gradients` is (n, dimension)."""
    mean_squares = (gradients * gradients).mean(axis=0)
    return mean_squares / (mean_squares.sum() or 1)
