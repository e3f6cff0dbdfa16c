"""Gaussian process EDM: nonparametric regression on the state, with automatic relevance determination."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtri

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import DataLike, GroupsLike, LagSpec, RowSelection, TargetLike
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.forecaster import Forecaster
from edm_widgets.models.gaussian_process.covariance import (
    CovarianceSpec,
    Hyperparameters,
    Inputs,
    compute_prior_relevance,
)
from edm_widgets.models.gaussian_process.model_selection import (
    FIT_SECONDS,
    MIN_TRAINING_STATES,
    build_model_problem,
)
from edm_widgets.models.gaussian_process.posterior import (
    MAX_TRAINING_STATES,
    GaussianProcess,
    compute_relevance,
    map_in_batches,
)
from edm_widgets.preprocessing.transform import Scaler
from edm_widgets.validation import check_resource_limits, validate_fraction


class GaussianProcessForecast(Forecast):
    """A `Forecast` with prediction intervals, and the gradient of the fitted function.

    Attributes
    ----------
    lower, upper : ndarray of float
        The prediction interval from each origin, including the noise.
    coverage : float
        The fraction of the observed values that lie within their intervals.
    relevance : Series
        Each coordinate's fraction of the mean squared standardised gradient. The fractions sum to 1.
    coefficients : DataFrame
        The intercept and slopes of the tangent plane at each origin, in the data's units, as for the S-map.

    References
    ----------
    .. [1] Munch, S. B., Poynor, V. & Arriaza, J. L. (2017). Circumventing structural uncertainty: a
       Bayesian perspective on nonlinear forecasting for ecology. Ecological Complexity 32, 134-143.
    """

    lower: FloatArray
    upper: FloatArray
    _slopes: FloatArray  # (dimension, origins), per scaled coordinate

    @property
    def coverage(self) -> float:
        is_covered = (self.lower <= self.observed) & (self.observed <= self.upper)
        return float(np.sum(is_covered) / (self.n or np.nan))

    @property
    def relevance(self) -> pd.Series:
        fractions = compute_relevance(self._slopes.T * self._problem.coordinate_sds)
        return pd.Series(fractions, self._problem.coordinate_labels, name="relevance")

    @property
    def coefficients(self) -> pd.DataFrame:
        return self._build_coefficient_frame(self._slopes)

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the forecasts and their intervals.

        Returns
        -------
        DataFrame
            `origin`, `observed`, `predicted`, `lower` and `upper`, indexed by the time that is forecast.
        """
        return super().to_frame().assign(lower=self.lower, upper=self.upper)

    def __repr__(self) -> str:
        top_lags = ", ".join(f"{label} {value:.2f}" for label, value in self.relevance.nlargest(4).items())
        lines = [super().__repr__(), f"Relevance: {top_lags}."]
        if (state_count := len(self._problem.library_rows)) > MAX_TRAINING_STATES:
            lines.append(f"It learnt from {MAX_TRAINING_STATES:,} of the {state_count:,} library states.")
        return "\n".join(lines)


def gaussian_process(
    x: DataLike,
    *,
    E: int | None = None,
    tau: int = 1,
    tp: int = 1,
    target: TargetLike = None,
    theiler: int | None = None,
    library: RowSelection = None,
    predict: RowSelection = None,
    where: RowSelection = None,
    groups: GroupsLike = None,
    scale: bool = True,
    lags: LagSpec = None,
    growth: bool = False,
    level: float = 0.9,
) -> GaussianProcessForecast:
    """Forecast by Gaussian process regression on the state, with automatic relevance determination.

    Each coordinate has its own length scale, so `E` need only be large enough. Replicates share the
    function, and each has a random intercept.

    Parameters
    ----------
    x : list, ndarray, Series or DataFrame
        The time series, with one variable in each column. The index, if there is one, is time.
    E : int, optional
        The embedding dimension: the number of lags of each column. The default is 2 for one column, and 1
        for several.
    tau : int, default 1
        The embedding delay, in steps. It is positive, and lags look back in time.
    tp : int, default 1
        The forecast horizon, in steps. It may be zero or negative.
    target : array_like or str, optional
        The series to forecast, or the name of a column. The default is the first column.
    theiler : int, optional
        The Theiler window: library rows within this many steps of an origin are excluded, in every
        replicate. The origin's own time always is. The default is the series' decorrelation time.
    library, predict : slice, list of slice or boolean mask, optional
        The training rows, and the rows to forecast from, numbered from 0. Each defaults to all rows.
    where : boolean mask, optional
        Restricts the library to the states at rows where it is true.
    groups : array_like or str, optional
        Each row's replicate, or the name of a column that holds it. Replicates share a library, and no
        state spans two of them.
    scale : bool, default True
        Accepted as in `simplex`. It has no effect, because the coordinates are always standardised.
    lags : mapping of str to int or list of int, optional
        Each variable's lags, such as ``{"fish": [0, 1], "temperature": [3]}``. Replaces `E` and `tau`.
    growth : bool, default False
        Whether to forecast the target's growth rate, log(y[t] / y[t - 1]), instead of its value.
    level : float, default 0.9
        The nominal coverage of the prediction intervals.

    Returns
    -------
    GaussianProcessForecast
        The prediction from each origin, with its interval, its skill and each coordinate's relevance.

    Notes
    -----
    The standardised target is f(x) plus Gaussian noise, where f has the covariance::

        k(x, x') = 1 + v_L sum(p_j x_j x'_j) + v_M Matern52(r),  r^2 = sum((x_j - x'_j)^2 / l_j^2)

    The weights p_j are fixed, and decrease with the lag. The variances v_L and v_M, the length scales l_j
    and the noise variance are maximum a posteriori estimates, fitted once on the library. Each forecast then
    leaves out its own Theiler window, by an exact block update.

    A library of over 1,000 states is subsampled to the latest 500 and a seeded random 500 of the rest.

    References
    ----------
    .. [1] Munch, S. B., Poynor, V. & Arriaza, J. L. (2017). Circumventing structural uncertainty: a
       Bayesian perspective on nonlinear forecasting for ecology. Ecological Complexity 32, 134-143.

    Examples
    --------
    >>> forecast = edm.gaussian_process(edm.systems.ricker(noise=0.02), E=4)
    >>> forecast.relevance.idxmax()
    'ricker(t)'
    """
    setup = EmbeddingSetup.from_input(
        x,
        target,
        groups,
        library=library,
        predict=predict,
        where=where,
        scale=scale,
        lags=lags,
        growth=growth,
    )
    return compute_forecast(setup.build_problem(E, tau, tp, theiler), validate_fraction("level", level))


@dataclass(frozen=True)
class GaussianProcessForecaster(Forecaster):
    """Gaussian process regression, which has no options of its own."""

    name = "Gaussian process"
    title = "A Gaussian process"
    function = staticmethod(gaussian_process)

    def compute_forecast(self, problem: ForecastProblem) -> GaussianProcessForecast:
        return compute_forecast(problem)

    def estimate_runtime(self, problem: ForecastProblem) -> float:
        return estimate_runtime(problem)

    @classmethod
    def select_dimension(cls, setup: EmbeddingSetup, tp: int) -> int:
        """Return the structural model's E. The length scales discount the irrelevant lags."""
        return build_model_problem(setup, None, 1, 1).E

    @classmethod
    def from_training_data(
        cls, setup: EmbeddingSetup, E: int | None, tp: int, theta: float | None
    ) -> Forecaster:
        return _TunedForecaster()


@dataclass(frozen=True)
class _TunedForecaster(GaussianProcessForecaster):
    """Fits the hyperparameters for a horizon at its first forecast, and reuses them."""

    hyperparameters_by_tp: dict[int, Hyperparameters] = field(default_factory=dict, compare=False)

    def compute_forecast(self, problem: ForecastProblem) -> GaussianProcessForecast:
        return compute_forecast(problem, hyperparameters_by_tp=self.hyperparameters_by_tp)


def estimate_runtime(problem: ForecastProblem) -> float:
    """Return the approximate single-core runtime of the fit and the predictions, in seconds."""
    state_count = min(len(problem.library_rows), MAX_TRAINING_STATES)
    return FIT_SECONDS + len(problem.origins) * (3e-5 + 1.5e-10 * state_count**2)


def _fit_process(
    problem: ForecastProblem, hyperparameters: Hyperparameters | None
) -> tuple[GaussianProcess, Inputs, Scaler]:
    """Return the process fitted to the library, the standardised origins, and the target's scaler."""
    setup, library_rows = problem.setup, problem.library_rows
    timeline, names = setup.table.timeline, setup.table.names
    mean_state = problem.get_states(library_rows).mean(axis=0)

    def build_inputs(rows: IntArray) -> Inputs:
        states = (problem.get_states(rows) - mean_state) / problem.coordinate_sds
        return Inputs(states, timeline.shared_steps[rows], timeline.replicate_indices[rows])

    targets = problem.targets[library_rows]
    scaler = Scaler.from_values(targets)
    target_column = names.index(setup.target.names[0]) if setup.target.names[0] in names else None
    spec = CovarianceSpec(
        compute_prior_relevance(problem.coordinates, target_column),
        has_replicate_intercepts=len(timeline.replicate_slices) > 1,
    )
    process = GaussianProcess(build_inputs(library_rows), scaler.transform(targets), spec, hyperparameters)
    return process, build_inputs(problem.origins), scaler


def compute_forecast(
    problem: ForecastProblem,
    level: float = 0.9,
    hyperparameters_by_tp: dict[int, Hyperparameters] | None = None,
) -> GaussianProcessForecast:
    """Fit the process to the library, and predict each origin with its Theiler window left out.

    `hyperparameters_by_tp` is a cache, which replaces the fit or else receives its result.
    """
    problem.require_states(MIN_TRAINING_STATES)
    check_resource_limits(
        "This forecast",
        {"predict": "forecast fewer rows with predict="},
        seconds=estimate_runtime(problem),
        cells=len(problem.origins) * len(problem.offsets),
    )
    cached = {} if hyperparameters_by_tp is None else hyperparameters_by_tp
    process, inputs, scaler = _fit_process(problem, cached.get(problem.tp))
    cached[problem.tp] = process.hyperparameters
    window_centres = problem.exclusion_time[problem.origins]
    mean, variance, gradients = map_in_batches(
        lambda batch: process.predict_leave_block_out(
            inputs.take_rows(batch), problem.theiler, window_centres[batch]
        ),
        len(problem.origins),
    )
    half_width = ndtri((1 + level) / 2) * np.sqrt(variance + process.hyperparameters.noise_variance)
    predicted, lower, upper = (
        problem.setup.target.clip_to_bounds(scaler.inverse_transform(values))
        for values in (mean, mean - half_width, mean + half_width)
    )
    slopes = (gradients * scaler.sd / problem.coordinate_sds).T
    return GaussianProcessForecast.from_predictions(
        "Gaussian-process", problem, predicted, problem.settings, lower, upper, slopes
    )
