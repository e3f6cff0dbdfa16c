"""The Gaussian process against naive reference implementations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, minimize

from edm_widgets.models.gaussian_process.covariance import (
    DRIFT_TIME_SCALE,
    SEASON_DECAY_CYCLES,
    SEASON_LENGTH_SCALE,
    CovarianceSpec,
    Inputs,
    LevelSpec,
)
from edm_widgets.models.gaussian_process.hyperparameters import (
    LOG_BOUNDS,
    _NegativeLogPosterior,
    fit_hyperparameters,
)
from edm_widgets.models.gaussian_process.lyapunov import compute_log_growth_rates
from edm_widgets.models.gaussian_process.posterior import GaussianProcess, subsample_indices

SPEC = CovarianceSpec(np.array([1, 0.25]), (6.0,), LevelSpec(has_drift=True), has_replicate_intercepts=True)
TRENDING_SPEC = SPEC._replace(level=LevelSpec(has_drift=True, trend_span=14, shifts=((0, 7), (1, 7))))


def simulate_training_data(seed, n=30):
    """Return two-dimensional inputs in two interleaved replicates, and noisy nonlinear targets."""
    random = np.random.default_rng(seed)
    inputs = Inputs(random.normal(size=(n, 2)), np.arange(n) // 2 * 1.0, np.arange(n) % 2)
    return inputs, np.sin(2 * inputs.states[:, 0]) + 0.2 * random.normal(size=n)


def compute_reference_covariance(left, right, parameters):
    linear, *trend_variances, drift, intercept, sinusoid, season = parameters.term_variances
    covariance = np.empty((len(left.time), len(right.time)))
    for i, j in np.ndindex(covariance.shape):
        a, b, lag = left.states[i], right.states[j], abs(left.time[i] - right.time[j])
        distance = np.sqrt(6 * parameters.inverse_squared_length_scales @ (a - b) ** 2)
        is_same_replicate = left.replicate_indices[i] == right.replicate_indices[j]
        phase_distance = np.sin(np.pi * lag / 6) / SEASON_LENGTH_SCALE
        covariance[i, j] = (
            1
            + parameters.matern_variance * (1 + distance + distance**2 / 3) * np.exp(-distance)
            + linear * (a * b) @ SPEC.prior_relevance
            + is_same_replicate * (intercept + drift * np.exp(-lag / DRIFT_TIME_SCALE))
            + season * np.exp(-2 * phase_distance**2 - lag / 6 / SEASON_DECAY_CYCLES)
            + sinusoid * np.cos(2 * np.pi * lag / 6) * np.exp(-((lag / 6 / SEASON_DECAY_CYCLES) ** 2))
        )
        if trend_variances:  # those of TRENDING_SPEC
            walk, trend, shift = trend_variances
            s, t = left.time[i] / 14, right.time[j] / 14
            covariance[i, j] += trend * (0.5 + 0.5 * is_same_replicate) * (2 * s - 1) * (2 * t - 1)
            covariance[i, j] += is_same_replicate * (walk * min(s, t) + shift * ((s >= 0.5) == (t >= 0.5)))
    return covariance


def compute_reference_posterior(training, targets, queries, parameters):
    """Return the posterior mean and the full posterior covariance at `queries`."""
    noise = parameters.noise_variance * np.eye(len(targets))
    covariance = compute_reference_covariance(training, training, parameters) + noise
    cross_covariance = compute_reference_covariance(queries, training, parameters)
    explained = cross_covariance @ np.linalg.solve(covariance, cross_covariance.T)
    mean = cross_covariance @ np.linalg.solve(covariance, targets)
    return mean, compute_reference_covariance(queries, queries, parameters) - explained


@settings(max_examples=8)
@given(st.integers(0, 1000), st.integers(0, 4))
def test_leave_block_out_equals_conditioning_without_the_block(seed, theiler):
    inputs, targets = simulate_training_data(seed)
    process = GaussianProcess(inputs, targets, SPEC)
    actual = process.predict_leave_block_out(inputs, theiler)
    for row in 0, 13, 29:
        is_kept = np.abs(inputs.time - inputs.time[row]) > theiler
        queries = inputs.take_rows([row] * 3)
        queries.states[1:] += 1e-6 * np.eye(2)
        mean, covariance = compute_reference_posterior(
            inputs.take_rows(is_kept), targets[is_kept], queries, process.hyperparameters
        )
        assert_allclose([actual.mean[row], actual.variance[row]], [mean[0], covariance[0, 0]], atol=1e-7)
        assert_allclose(actual.gradients[row], (mean[1:] - mean[0]) / 1e-6, atol=1e-3)


@pytest.mark.parametrize("spec", [SPEC, TRENDING_SPEC])
def test_joint_predictive_distribution_matches_reference(spec):
    inputs, targets = simulate_training_data(2)
    process = GaussianProcess(inputs, targets, spec)
    queries = Inputs(inputs.states[:4] + 0.3, 15.0 + np.arange(4), np.array([0, 0, 1, 0]))
    mean, covariance = compute_reference_posterior(inputs, targets, queries, process.hyperparameters)
    factor, noise = process.compute_predictive_cholesky(queries), process.hyperparameters.noise_variance
    assert_allclose(process.predict_mean(queries), mean, atol=1e-9)
    assert_allclose(factor @ factor.T, covariance + noise * np.eye(4), atol=1e-9)


def test_contrast_has_mean_and_variance_of_the_difference():
    inputs, targets = simulate_training_data(1)
    process = GaussianProcess(inputs, targets, SPEC)
    queries = inputs.take_rows([4, 4])
    queries.states[1] += [0.7, -0.2]
    mean, covariance = compute_reference_posterior(inputs, targets, queries, process.hyperparameters)
    contrast = np.array([-1, 1])
    actual = np.ravel(process.predict_contrast(queries.take_rows([0]), queries.states[1:]))
    assert_allclose(actual, [contrast @ mean, contrast @ covariance @ contrast], atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_loss_gradient_matches_finite_differences(seed):
    objective = _NegativeLogPosterior(*simulate_training_data(seed), SPEC)
    offsets = np.random.default_rng(seed).normal(size=len(objective.prior_locations))
    log_parameters = objective.prior_locations + offsets
    gradient, _ = objective.compute_gradient_and_information(objective.evaluate_loss(log_parameters))
    expected = approx_fprime(log_parameters, lambda point: objective.evaluate_loss(point).loss, 1e-6)
    assert_allclose(gradient, expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_scipy_optimiser_cannot_improve_fitted_hyperparameters(seed):
    objective = _NegativeLogPosterior(*simulate_training_data(seed, 60), SPEC)
    parameters, log_posterior = fit_hyperparameters(*simulate_training_data(seed, 60), SPEC)
    start = np.log(np.hstack(parameters))
    optimum = minimize(
        lambda point: objective.evaluate_loss(point).loss, start, bounds=[LOG_BOUNDS] * len(start)
    )
    assert log_posterior == pytest.approx(-optimum.fun, abs=0.1)


def test_log_growth_rates_sum_to_growth_under_jacobian_product():
    jacobians = np.random.default_rng(0).normal(size=(1, 12, 3, 3))
    final_tangent = np.linalg.multi_dot(jacobians[0, ::-1]) @ [1, 1 / 2, 1 / 3]
    assert compute_log_growth_rates(jacobians).sum() == pytest.approx(np.log(np.linalg.norm(final_tangent)))


@given(st.integers(1, 3000), st.integers(2, 1000))
def test_subsample_is_strictly_increasing_and_includes_last_index(count, max_count):
    indices = subsample_indices(count, max_count)
    assert len(indices) == min(count, max_count)
    assert (np.diff(indices) > 0).all()
    assert indices[-1] == count - 1
