"""Maximum a posteriori (MAP) estimation of the hyperparameters.

Each has a Cauchy prior on its logarithm. The priors are narrow, so that a short, noisy record gets a nearly
linear model, and heavy-tailed, so that an informative record can move a value far from its prior median.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from edm_widgets.array_types import FloatArray
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.kernels.matern import MaternCovariance
from edm_widgets.models.gaussian_process.covariance import (
    CovarianceSpec,
    Hyperparameters,
    Inputs,
    compute_fixed_covariance,
    compute_matern_term,
    compute_term_kernels,
)

PRIORS = {  # the median of each hyperparameter, and the Cauchy scale of its logarithm
    "inverse_squared_length_scale": (0.04, 1.0),
    "matern": (0.3, 1.0),
    "linear": (0.1, 0.7),
    "random_walk": (1.0, 1.0),
    "trend": (1.0, 1.0),
    "level_shift": (2.0, 1.0),
    "drift": (0.15, 0.7),
    "replicate_intercept": (0.1, 1.5),
    "sinusoid": (0.02, 1.0),
    "season": (0.1, 1.0),
    "noise": (0.2, 3.0),
}
LOG_BOUNDS = (-12, 4)  # of each log hyperparameter; within them the covariance matrix keeps six digits
NONLINEAR_START_FACTOR = 20  # multiplies the inverse squared length scales at the second starting point
MAX_LOG_STEP = 2.0  # of any log hyperparameter in one iteration
CONVERGENCE_TOLERANCE = 0.005  # on the decrease in loss that a full Newton step predicts
MAX_ITERATIONS = 40
MAX_STEP_HALVINGS = 4  # in the backtracking line search


class _Evaluation(NamedTuple):
    """The loss at one point, with intermediate results. The next evaluation overwrites its matrices."""

    log_parameters: FloatArray
    loss: float
    weights: FloatArray  # K^-1 y
    cholesky_factor: FloatArray
    matern_covariance: FloatArray
    matern_decay_rate: FloatArray


class _NegativeLogPosterior:
    """The loss: -log(marginal likelihood) - log(prior), up to a constant.

    Its argument is the log of the `Hyperparameters`, flattened in field order.
    """

    def __init__(self, inputs: Inputs, targets: FloatArray, spec: CovarianceSpec) -> None:
        self.states, self.targets = inputs.states, targets
        self.dimension, n = len(spec.prior_relevance), len(targets)
        kernels = compute_term_kernels(inputs, inputs, spec)
        self.term_kernels = np.array(kernels).reshape(len(spec.term_names), -1)  # (terms, n * n)
        self.fixed_covariance = compute_fixed_covariance(inputs, inputs, spec)
        self.matern_evaluator, self.covariance_buffer = MaternCovariance(n, n), np.empty((n, n))
        names = ["inverse_squared_length_scale"] * self.dimension + ["matern", *spec.term_names, "noise"]
        prior_medians, self.prior_scales = np.array([PRIORS[name] for name in names]).T
        prior_medians[: self.dimension] *= spec.prior_relevance**0.75
        self.prior_locations = np.log(prior_medians)

    def unpack_parameters(self, log_parameters: FloatArray) -> Hyperparameters:
        values, dimension = np.exp(log_parameters), self.dimension
        return Hyperparameters(values[:dimension], values[dimension], values[dimension + 1 : -1], values[-1])

    def evaluate_loss(self, log_parameters: FloatArray) -> _Evaluation:
        parameters, covariance = self.unpack_parameters(log_parameters), self.covariance_buffer
        matern, decay_rate = compute_matern_term(self.states, self.states, parameters, self.matern_evaluator)
        np.dot(parameters.term_variances, self.term_kernels, out=covariance.ravel())
        covariance += matern
        covariance += self.fixed_covariance
        covariance.flat[:: len(covariance) + 1] += parameters.noise_variance
        cholesky_factor = compute_cholesky_factor(covariance)
        weights = lapack.dpotrs(cholesky_factor, self.targets, lower=True)[0]
        likelihood_loss = self.targets @ weights / 2 + np.log(cholesky_factor.diagonal()).sum()
        prior_loss = np.log1p(((log_parameters - self.prior_locations) / self.prior_scales) ** 2).sum()
        loss = float(likelihood_loss + prior_loss)
        return _Evaluation(log_parameters, loss, weights, cholesky_factor, matern, decay_rate)

    def compute_gradient_and_information(self, evaluation: _Evaluation) -> tuple[FloatArray, FloatArray]:
        """Return the gradient of the loss, and a positive definite approximation of its Hessian.

        With K the covariance, D_i its derivative in log hyperparameter i and w = K^-1 y, the likelihood
        contributes the gradient (trace(K^-1 D_i) - w' D_i w) / 2 and the average information matrix
        (D_i w)' K^-1 (D_j w) / 2. The prior contributes the curvature of its quadratic majoriser.
        `evaluation` must be the latest one, and its `cholesky_factor` is overwritten.
        """
        products = self._multiply_derivatives_by_weights(evaluation)
        whitened = blas.dtrsm(1.0, evaluation.cholesky_factor, products, lower=True)
        deviations = evaluation.log_parameters - self.prior_locations
        z_scores = deviations / self.prior_scales
        prior_curvature = 2 / (1 + z_scores * z_scores) / self.prior_scales**2
        likelihood_gradient = (self._compute_traces(evaluation) - evaluation.weights @ products) / 2
        gradient = likelihood_gradient + prior_curvature * deviations
        return gradient, whitened.T @ whitened / 2 + np.diag(prior_curvature)

    def _multiply_derivatives_by_weights(self, evaluation: _Evaluation) -> FloatArray:
        """Return D_i w for each hyperparameter, shaped (n, hyperparameters)."""
        parameters = self.unpack_parameters(evaluation.log_parameters)
        states, weights = self.states, evaluation.weights
        moments = [evaluation.matern_decay_rate @ (states**power * weights[:, None]) for power in range(3)]
        # Expanding (x - x')^2 avoids an (n, n, dimension) array.
        squared_differences = states * states * moments[0] - 2 * states * moments[1] + moments[2]
        term_products = self.term_kernels.reshape(-1, len(weights)) @ weights
        return np.column_stack(
            [
                -parameters.inverse_squared_length_scales * squared_differences,
                evaluation.matern_covariance @ weights,
                parameters.term_variances * term_products.reshape(len(parameters.term_variances), -1).T,
                parameters.noise_variance * weights,
            ]
        )

    def _compute_traces(self, evaluation: _Evaluation) -> FloatArray:
        """Return trace(K^-1 D_i) for each hyperparameter. Overwrites `evaluation.cholesky_factor`."""
        parameters, states = self.unpack_parameters(evaluation.log_parameters), self.states
        # One triangle of K^-1, with the diagonal halved, gives half of each trace.
        triangle = lapack.dpotri(evaluation.cholesky_factor, lower=True, overwrite_c=True)[0].T
        triangle.flat[:: len(triangle) + 1] /= 2
        variance_traces = [
            np.vdot(triangle, evaluation.matern_covariance),
            *(parameters.term_variances * (self.term_kernels @ triangle.ravel())),
            parameters.noise_variance * triangle.trace(),
        ]
        triangle *= evaluation.matern_decay_rate
        ones = np.ones(len(triangle))
        squares = (triangle @ ones + ones @ triangle) @ (states * states)
        squared_differences = squares - 2 * (triangle @ states * states).sum(axis=0)
        length_scale_traces = -parameters.inverse_squared_length_scales * squared_differences
        return 2 * np.concatenate([length_scale_traces, variance_traces])


def compute_cholesky_factor(covariance: FloatArray) -> FloatArray:
    """Return the lower Cholesky factor. Overwrites `covariance`."""
    cholesky_factor, error_code = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if error_code:
        raise InvalidInputError(
            "The Gaussian process cannot be fitted: extreme outliers make its covariance matrix numerically"
            " singular. Remove them, or apply a log transform."
        )
    return cholesky_factor


def fit_hyperparameters(
    inputs: Inputs, targets: FloatArray, spec: CovarianceSpec
) -> tuple[Hyperparameters, float]:
    """Return the MAP hyperparameters, and their log posterior density up to a constant.

    Uses projected Newton steps with backtracking. It starts from the prior medians or from short length
    scales, whichever has the lower loss: from the medians alone it can fit a sharply folded map as noise.
    scipy's bounded optimisers are not given the curvature, and need far more Cholesky factorisations.
    """
    objective = _NegativeLogPosterior(inputs, targets, spec)
    nonlinear_start = objective.prior_locations.copy()
    nonlinear_start[: objective.dimension] += np.log(NONLINEAR_START_FACTOR)
    nonlinear_loss = objective.evaluate_loss(nonlinear_start).loss
    best = objective.evaluate_loss(objective.prior_locations)
    if nonlinear_loss < best.loss:
        best = objective.evaluate_loss(nonlinear_start)  # its matrices were overwritten
    for _ in range(MAX_ITERATIONS):
        gradient, information = objective.compute_gradient_and_information(best)
        step = _compute_newton_step(best.log_parameters, gradient, information)
        if -(gradient @ step) / 2 < CONVERGENCE_TOLERANCE:
            break
        step /= max(1, np.abs(step).max() / MAX_LOG_STEP)
        for halving_count in range(MAX_STEP_HALVINGS + 1):
            log_parameters = np.clip(best.log_parameters + step / 2**halving_count, *LOG_BOUNDS)
            if (candidate := objective.evaluate_loss(log_parameters)).loss < best.loss:
                best = candidate
                break
        else:
            break
    return objective.unpack_parameters(best.log_parameters), -best.loss


def _compute_newton_step(
    log_parameters: FloatArray, gradient: FloatArray, information: FloatArray
) -> FloatArray:
    """Return the Newton step, holding fixed each parameter that is at a bound and would cross it."""
    lower, upper = LOG_BOUNDS
    is_free = np.ones(len(log_parameters), bool)
    while True:
        step = np.zeros(len(log_parameters))
        step[is_free] = np.linalg.solve(information[np.ix_(is_free, is_free)], -gradient[is_free])
        crosses_bound = ((log_parameters <= lower) & (step < 0)) | ((log_parameters >= upper) & (step > 0))
        if not crosses_bound.any():
            return step
        is_free &= ~crosses_bound
