"""The additive covariance function, for standardised states and targets.

    k(x, x') = c + matern_variance * M(r) + sum_t term_variances[t] * K_t(x, x')
    M(r) = (1 + a + a^2 / 3) exp(-a), with a = sqrt(6) r
    r^2 = sum_j inverse_squared_length_scales[j] * (x_j - x'_j)^2

M is the Matérn 5/2 kernel with automatic relevance determination (ARD). The kernels K_t have no free
parameter but their variance: a linear kernel, and those in time and replicate that `CovarianceSpec` selects.
The fixed part c is 1, plus the covariance of any `TimeRegressors`.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.kernels.matern import MaternCovariance, augment_columns, compute_matern_covariance
from edm_widgets.preprocessing.level_shifts import LevelShift

DRIFT_TIME_SCALE = 20  # in steps: the e-folding time of the drift's autocorrelation
SEASON_LENGTH_SCALE = 0.5  # of the periodic kernel: resolves about a twelfth of the period
SEASON_DECAY_CYCLES = 60  # the e-folding time over which the seasonal pattern changes
REGRESSOR_VARIANCE = 10.0  # the prior variance of the coefficient of a time regressor
MAX_EXPONENT = 60  # exp(-x) is clipped here, because smaller values lead to slow subnormal arithmetic


class Inputs(NamedTuple):
    """The points at which the process is evaluated. A `time` or replicate of length 1 is broadcast."""

    states: FloatArray  # (n, dimension)
    time: FloatArray  # (n,), in steps
    replicate_indices: IntArray  # (n,)

    def take_rows(self, rows: IntArray | BoolArray | slice) -> Inputs:
        return Inputs(self.states[rows], self.time[rows], self.replicate_indices[rows])


class TimeRegressors(NamedTuple):
    """Functions of time whose coefficients have a diffuse prior, so that the state cannot stand in for them.

    Both arrays have a row for each step of the record, so a model with them cannot forecast past its end.
    """

    shared: FloatArray  # (steps, regressors), with coefficients common to all replicates
    by_replicate: FloatArray  # (steps, regressors), with separate coefficients in each replicate


class LevelSpec(NamedTuple):
    """How the level varies in time. By default it is constant."""

    has_drift: bool = False  # mean-reverting
    trend_span: float = 0.0  # in steps: the time unit of a random walk and a linear trend; 0 for neither
    shifts: tuple[LevelShift, ...] = ()  # with the first input time of each new level


class CovarianceSpec(NamedTuple):
    """The structure of the covariance function: which terms it has, and the prior weight of each input."""

    prior_relevance: FloatArray  # (dimension,): 1 for the target's current value
    periods: tuple[float, ...] = ()
    level: LevelSpec = LevelSpec()
    has_replicate_intercepts: bool = False
    time_regressors: TimeRegressors | None = None
    is_odd: bool = False  # whether f(-x) = -f(x); only for a Matérn term alone, with given hyperparameters

    @property
    def term_names(self) -> list[str]:
        """The names of the kernels of `compute_term_kernels`, in the same order."""
        optional_terms = {
            "random_walk": self.level.trend_span > 0,
            "trend": self.level.trend_span > 0,
            "level_shift": bool(self.level.shifts),
            "drift": self.level.has_drift,
            "replicate_intercept": self.has_replicate_intercepts,
        }
        selected_terms = [name for name, is_selected in optional_terms.items() if is_selected]
        return ["linear", *selected_terms, *["sinusoid", "season"] * len(self.periods)]


class Hyperparameters(NamedTuple):
    """The fitted parameters of the covariance function, and the variance of the Gaussian noise."""

    inverse_squared_length_scales: FloatArray  # (dimension,)
    matern_variance: float
    term_variances: FloatArray  # in the order of `CovarianceSpec.term_names`
    noise_variance: float


def compute_matern_term(
    left_states: FloatArray,
    right_states: FloatArray,
    hyperparameters: Hyperparameters,
    evaluator: MaternCovariance | None = None,
) -> tuple[FloatArray, FloatArray]:
    """Return the ARD Matérn 5/2 covariance k and its decay rate -dk/d(r^2), both shaped (left, right).

    Pass an `evaluator` to reuse its buffers. Its next call then overwrites both arrays.
    """
    inverse_length_scales = np.sqrt(hyperparameters.inverse_squared_length_scales)
    evaluator = evaluator or MaternCovariance(len(left_states), len(right_states))
    return evaluator.evaluate(
        left_states * inverse_length_scales,
        right_states * inverse_length_scales,
        hyperparameters.matern_variance,
    )


def compute_term_kernels(left: Inputs, right: Inputs, spec: CovarianceSpec) -> list[FloatArray]:
    """Return the unit-variance kernel matrix of each of `spec.term_names`, broadcastable to (left, right)."""
    kernels = [(left.states * spec.prior_relevance) @ right.states.T]
    time_lags = np.abs(left.time[:, None] - right.time).astype(np.intp)
    is_same_replicate = left.replicate_indices[:, None] == right.replicate_indices
    if span := spec.level.trend_span:
        left_time, right_time = left.time[:, None] / span, right.time / span
        kernels.append(is_same_replicate * np.minimum(left_time, right_time))
        # Half of the slope's variance is common to all replicates.
        kernels.append((1 + is_same_replicate) / 2 * (2 * left_time - 1) * (2 * right_time - 1))
    if spec.level.shifts:
        left_regimes, right_regimes = (
            _count_earlier_shifts(side, spec.level.shifts) for side in (left, right)
        )
        kernels.append(is_same_replicate * (left_regimes[:, None] == right_regimes) * 1.0)
    if spec.level.has_drift:
        kernels.append(is_same_replicate * _evaluate_at_lags(_compute_drift_kernel, time_lags))
    if spec.has_replicate_intercepts:
        kernels.append(is_same_replicate * 1.0)
    for period, kernel in product(spec.periods, [_compute_sinusoid_kernel, _compute_seasonal_kernel]):
        kernels.append(_evaluate_at_lags(partial(kernel, period=period), time_lags))
    return kernels


def compute_fixed_covariance(left: Inputs, right: Inputs, spec: CovarianceSpec) -> FloatArray | float:
    """Return the part of the covariance that has no hyperparameter, broadcastable to (left, right)."""
    if spec.time_regressors is None:
        return 1.0
    left_steps, right_steps = left.time.astype(np.intp), right.time.astype(np.intp)
    shared, by_replicate = (basis[left_steps] @ basis[right_steps].T for basis in spec.time_regressors)
    is_same_replicate = left.replicate_indices[:, None] == right.replicate_indices
    return 1 + REGRESSOR_VARIANCE * (shared + is_same_replicate * by_replicate)


def _count_earlier_shifts(inputs: Inputs, shifts: tuple[LevelShift, ...]) -> IntArray:
    """Return the number of `shifts` in each input's replicate, up to its time."""
    replicates, times = np.array(shifts).T
    return ((inputs.replicate_indices[:, None] == replicates) & (inputs.time[:, None] >= times)).sum(axis=1)


def _compute_drift_kernel(time_lags: IntArray) -> FloatArray:
    """Evaluate the exponential (Ornstein-Uhlenbeck) kernel."""
    return np.exp(-np.minimum(time_lags / DRIFT_TIME_SCALE, MAX_EXPONENT))


def _compute_sinusoid_kernel(time_lags: IntArray, period: float) -> FloatArray:
    """Evaluate the kernel of the fundamental alone. Its slow, smooth decay absorbs an error in `period`."""
    decay = np.minimum((time_lags / period / SEASON_DECAY_CYCLES) ** 2, MAX_EXPONENT)
    return np.cos(2 * np.pi * time_lags / period) * np.exp(-decay)


def _compute_seasonal_kernel(time_lags: IntArray, period: float) -> FloatArray:
    """Evaluate the quasi-periodic kernel: exp-sine-squared times an exponential decay."""
    phase_distance = np.sin(np.pi * time_lags / period) / SEASON_LENGTH_SCALE
    decay = np.minimum(time_lags / period / SEASON_DECAY_CYCLES, MAX_EXPONENT)
    return np.exp(-2 * phase_distance**2 - decay)


def _evaluate_at_lags(kernel: Callable[[IntArray], FloatArray], time_lags: IntArray) -> FloatArray:
    """Return `kernel(time_lags)`, through a lookup table if that takes fewer evaluations."""
    max_lag = time_lags.max(initial=0)
    return kernel(np.arange(max_lag + 1))[time_lags] if max_lag < time_lags.size else kernel(time_lags)


class CovarianceFunction:
    """The prior covariance of the latent function between any inputs and the fixed inputs `right`."""

    def __init__(self, right: Inputs, spec: CovarianceSpec, hyperparameters: Hyperparameters) -> None:
        self.right, self.spec, self.hyperparameters = right, spec, hyperparameters
        self._inverse_length_scales = np.sqrt(hyperparameters.inverse_squared_length_scales)
        self._augmented_states = augment_columns(right.states * self._inverse_length_scales)

    def __call__(self, left: Inputs) -> FloatArray:
        """Return the covariance without noise, shaped (left, right)."""
        parameters, states = self.hyperparameters, left.states * self._inverse_length_scales
        covariance = compute_matern_covariance(states, self._augmented_states, parameters.matern_variance)
        if self.spec.is_odd:
            covariance -= compute_matern_covariance(
                -states, self._augmented_states, parameters.matern_variance
            )
            return covariance
        covariance += compute_fixed_covariance(left, self.right, self.spec)
        if parameters.term_variances.any():
            kernels = compute_term_kernels(left, self.right, self.spec)
            terms = list(map(np.multiply, parameters.term_variances, kernels, strict=True))
            covariance += terms[0]
            covariance += sum(terms[1:])  # a single row if `left` has a single time
        return covariance


def compute_prior_variance(
    inputs: Inputs, spec: CovarianceSpec, hyperparameters: Hyperparameters
) -> FloatArray:
    """Return the diagonal of the covariance of `inputs` with themselves. `spec` must be stationary."""
    assert not spec.level.trend_span and spec.time_regressors is None
    states, term_variances = inputs.states, hyperparameters.term_variances
    linear_variance = term_variances[0] * (states * states) @ spec.prior_relevance
    return 1 + hyperparameters.matern_variance + linear_variance + term_variances[1:].sum()


def compute_prior_relevance(coordinates: list[tuple[int, int]], target_column: int | None) -> FloatArray:
    """Return the prior weight of each (column, lag) coordinate.

    A variable's i-th lag gets 1 / i^2. Each of the m variables other than the target is further divided by
    sqrt(m).
    """
    columns = [column for column, _ in coordinates]
    lag_ranks = np.array([columns[: i + 1].count(column) for i, column in enumerate(columns)])
    covariate_count = len(set(columns) - {target_column})
    weights = [1.0 if column == target_column else 1 / np.sqrt(covariate_count) for column in columns]
    return np.array(weights) / lag_ranks**2
