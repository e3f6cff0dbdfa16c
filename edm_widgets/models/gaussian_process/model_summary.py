"""Diagnostics of a fitted transition model: a variance decomposition, and a comparison with a linear fit."""

from itertools import batched
from typing import NamedTuple

import numpy as np

from edm_widgets.models.gaussian_process.covariance import compute_term_kernels
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.models.gaussian_process.posterior import compute_relevance, subsample_indices
from edm_widgets.preprocessing.cycles import build_fourier_basis, format_periods
from edm_widgets.preprocessing.regression import fit_least_squares
from edm_widgets.preprocessing.replicates import compute_replicate_means
from edm_widgets.preprocessing.series_statistics import compute_normal_scores
from edm_widgets.preprocessing.transform import IDENTITY_SCALE
from edm_widgets.runtime.blas import limit_blas_threads

MAX_SUMMARY_STATES = 150  # the training states at which the components are evaluated
MIN_REPORTED_VARIANCE = 0.02  # of a component, as a fraction of the variable's variance
MIN_REPORTED_SEASON_VARIANCE = 0.001  # the same, for a season whose variance exceeds that of the noise
MIN_REPORTED_RELEVANCE = 0.1
STRONG_NONLINEARITY_VARIANCE = 0.2


class ModelSummary(NamedTuple):
    """The public `attrs["chosen"]` of an automatic forecast, whose keys are these field names.

    `parts` and `seasons` hold the variance of each additive component of the posterior mean, as a fraction
    of the variable's variance on the model scale. The parts are "lags" (all state terms), "bends" (their
    nonlinear part), "drift", "shift", "trend" and "noise".
    """

    variable: str
    scale: str
    relevance: dict[str, float]  # by coordinate label
    parts: dict[str, float]
    seasons: dict[float, float]  # by period
    model: str  # "structural" or "attractor"
    lags: list[int]  # of the variable itself, in steps
    symmetric: bool  # under a change of sign


@limit_blas_threads()
def summarise_model(dynamics: DynamicsModel, column: int) -> ModelSummary:
    """Decompose the posterior mean of the transition for `column`."""
    state_space, transition = dynamics.state_space, dynamics.transitions[column]
    process, parameters = transition.process, transition.process.hyperparameters
    inputs = process.inputs.take_rows(subsample_indices(len(process.training_indices), MAX_SUMMARY_STATES))
    kernels = compute_term_kernels(inputs, process.inputs, process.spec)
    term_means = [
        variance * kernel @ process.weights
        for variance, kernel in zip(parameters.term_variances, kernels, strict=True)
    ]
    means_by_term = dict(zip(process.spec.term_names, term_means, strict=True))
    matern_mean = process.predict_mean(inputs) - sum(term_means)  # and a constant
    linear_design = np.column_stack([np.ones(len(matern_mean)), inputs.states])
    components = {
        "lags": matern_mean + means_by_term["linear"] + transition.compute_prior_mean(inputs.states),
        "bends": matern_mean - fit_least_squares(linear_design, matern_mean),
        "drift": means_by_term.get("drift", 0.0) + means_by_term.get("random_walk", 0.0),
        "shift": means_by_term.get("level_shift", 0.0),
        "trend": means_by_term.get("trend", 0.0),
    }
    variances = {name: float(np.var(component)) for name, component in components.items()}
    noise_scale = np.mean(process.standardised_innovations**2) if dynamics.is_attractor_model else 1.0
    seasonal_means = list(
        map(sum, batched(term_means[len(term_means) - 2 * len(state_space.periods) :], 2, strict=True))
    )
    relevance = compute_relevance(transition.compute_gradients(inputs.states))
    return ModelSummary(
        state_space.table.names[column],
        state_space.scales[column].kind,
        dict(zip(state_space.problem.coordinate_labels, relevance.tolist(), strict=True)),
        variances | {"noise": float(noise_scale * parameters.noise_variance)},
        {
            period: float(np.var(mean))
            for period, mean in zip(state_space.periods, seasonal_means, strict=True)
        },
        "attractor" if dynamics.is_attractor_model else "structural",
        [lag for lag_column, lag in state_space.problem.coordinates if lag_column == column],
        state_space.is_odd,
    )


def format_model_summary(summary: ModelSummary) -> str:
    """Describe the transform, nonlinearity, relevant lags, seasons and drift in one sentence."""
    scale = "its own scale" if summary.scale == IDENTITY_SCALE else f"a {summary.scale} scale"
    prefix, variances = f"Chosen for {summary.variable}: a Gaussian process on {scale}", summary.parts
    if summary.model == "attractor":
        symmetry = ", and symmetric about 0" if summary.symmetric else ""
        return (
            f"{prefix}, with {len(summary.lags)} lags that span {max(summary.lags) + 1} steps{symmetry}."
            " In forecasts of the past, it beat a model with a few lags and a level."
        )
    # A strong trend makes every other fraction small, so the threshold for a season follows the noise.
    min_season_variance = np.clip(variances["noise"], MIN_REPORTED_SEASON_VARIANCE, MIN_REPORTED_VARIANCE)
    ranked_lags = sorted(summary.relevance, key=lambda label: -summary.relevance[label])
    lags = [label for label in ranked_lags if summary.relevance[label] >= MIN_REPORTED_RELEVANCE]
    if variances["bends"] < MIN_REPORTED_VARIANCE:
        nonlinearity = "nearly linear"
    elif variances["bends"] > STRONG_NONLINEARITY_VARIANCE:
        nonlinearity = "strongly nonlinear"
    else:
        nonlinearity = "mildly nonlinear"
    lag_clause = f"{nonlinearity}, mainly in {', '.join(lags or ranked_lags[:1])}"
    clauses = [lag_clause if variances["lags"] > MIN_REPORTED_VARIANCE else "no lag helps much"]
    periods = [period for period, variance in summary.seasons.items() if variance > min_season_variance]
    clauses.append(f"a season or cycle of {format_periods(periods)} steps" if periods else "no season")
    if variances["drift"] > MIN_REPORTED_VARIANCE:
        clauses.append("a level that drifts")
    if variances["shift"] > MIN_REPORTED_VARIANCE:
        clauses.append("a level that has shifted")
    if variances["trend"] > MIN_REPORTED_VARIANCE:
        clauses.append("a trend")
    return f"{prefix}; {'; '.join(clauses)}."


@limit_blas_threads()
def compute_error_ratio_to_linear(dynamics: DynamicsModel, column: int, theiler: int) -> float:
    """Return the transition's leave-block-out squared error over a linear model's in-sample squared error.

    The linear model is fitted to the values or to their normal scores, whichever gives the smaller error,
    so that linear dynamics observed through a monotonic transform count as linear.
    """
    transition = dynamics.transitions[column]
    inputs = transition.process.inputs
    errors = transition.process.compute_cross_validation_errors(theiler)
    targets = transition.process.targets + transition.compute_prior_mean(inputs.states)
    time = (inputs.time - inputs.time[0]).astype(int)
    time_regressors = [
        np.ones(len(time)),
        *(build_fourier_basis(time[-1] + 1, period)[time] for period in dynamics.state_space.periods),
    ]
    target_scores = compute_normal_scores(targets)
    score_design = np.column_stack([*time_regressors, *map(compute_normal_scores, inputs.states.T)])
    fitted_scores = fit_least_squares(score_design, target_scores)
    linear_residuals = (
        targets - fit_least_squares(np.column_stack([*time_regressors, inputs.states]), targets),
        targets - np.interp(fitted_scores, np.sort(target_scores), np.sort(targets)),
    )
    linear_squared_error = min(
        np.sum((residuals - compute_replicate_means(residuals, inputs.replicate_indices)) ** 2)
        for residuals in linear_residuals
    )
    return float(errors @ errors) / max(float(linear_squared_error), 1e-12)
