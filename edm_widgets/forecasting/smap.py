"""The S-map: locally weighted linear regression in the reconstructed state space."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike, GroupsLike, LagSpec, RowSelection, TargetLike
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.forecaster import Forecaster, build_tuning_problem
from edm_widgets.kernels.local_regression import RegressionSpec, fit_local_regressions
from edm_widgets.kernels.skill import RMSE
from edm_widgets.validation import check_resource_limits, validate_float

DEFAULT_THETA = 2.0
THETA_GRID = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0)


class SmapForecast(Forecast):
    """A `Forecast` with the coefficients of each local regression.

    Attributes
    ----------
    coefficients : DataFrame
        One row for each origin, indexed by its time: the intercept, then the slopes in the data's units.
    standard_errors : DataFrame
        The jackknife standard error of each slope, which is infinite where the slopes are not identifiable.
        It measures sampling variance, and not the bias from too small a `theta` or from `ridge`.

    References
    ----------
    .. [1] Sugihara, G. (1994). Nonlinear forecasting for the classification of natural time series.
       Philosophical Transactions of the Royal Society A 348, 477-495.
    .. [2] Deyle, E. R., May, R. M., Munch, S. B. & Sugihara, G. (2016). Tracking and forecasting ecosystem
       interactions in real time. Proceedings of the Royal Society B 283, 20152258.
    """

    _slopes: FloatArray  # (dimension, origins), per scaled coordinate

    @property
    def coefficients(self) -> pd.DataFrame:
        return self._build_coefficient_frame(self._slopes)

    @cached_property
    def _slope_standard_errors(self) -> FloatArray:
        dimension, theta, ridge = len(self._slopes), self.settings["theta"], self.settings["ridge"]
        return fit_local_models(self._problem, [theta], ridge, 1 + 2 * dimension)[0, 1 + dimension :]

    @property
    def standard_errors(self) -> pd.DataFrame:
        return self._build_slope_frame(self._slope_standard_errors)


def smap(
    x: DataLike,
    *,
    E: int | None = None,
    theta: float = DEFAULT_THETA,
    tau: int = 1,
    tp: int = 1,
    target: TargetLike = None,
    theiler: int | None = None,
    library: RowSelection = None,
    predict: RowSelection = None,
    where: RowSelection = None,
    groups: GroupsLike = None,
    scale: bool = True,
    ridge: float = 0.0,
    lags: LagSpec = None,
    growth: bool = False,
) -> SmapForecast:
    """Forecast with the S-map: a linear regression for each state, weighted towards its neighbours.

    Parameters
    ----------
    x : list, ndarray, Series or DataFrame
        The time series, with one variable in each column. The index, if there is one, is time.
    E : int, optional
        The embedding dimension: the number of lags of each column. The default is 2 for one column, and 1
        for several.
    theta : float, default 2.0
        The localisation parameter: how fast the weights decay with distance. 0 gives ordinary least squares.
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
        Whether to divide each column by its standard deviation over the library before computing distances.
    ridge : float, default 0.0
        The S-map's ridge penalty on the standardised slopes. Values from 0.001 to 0.1 are typical.
    lags : mapping of str to int or list of int, optional
        Each variable's lags, such as ``{"fish": [0, 1], "temperature": [3]}``. Replaces `E` and `tau`.
    growth : bool, default False
        Whether to forecast the target's growth rate, log(y[t] / y[t - 1]), instead of its value.

    Returns
    -------
    SmapForecast
        The prediction from each origin, with its skill and its local coefficients.

    Notes
    -----
    With library states x_i at distances d_i from the origin's state, and their targets y_i, each fit
    minimises::

        sum(w_i^2 (y_i - a - b . x_i)^2) / sum(w_i^2) + ridge * sum((s_j b_j)^2)
        w_i = exp(-theta d_i / mean(d))

    where s_j is the standard deviation of coordinate j. The intercept a is never penalised. If the
    minimum is not unique, the slopes b are those of minimum norm.

    References
    ----------
    .. [1] Sugihara, G. (1994). Nonlinear forecasting for the classification of natural time series.
       Philosophical Transactions of the Royal Society A 348, 477-495.
    .. [2] Deyle, E. R., May, R. M., Munch, S. B. & Sugihara, G. (2016). Tracking and forecasting ecosystem
       interactions in real time. Proceedings of the Royal Society B 283, 20152258.
    .. [3] Cenci, S., Sugihara, G. & Saavedra, S. (2019). Regularized S-map for inference and forecasting
       with noisy ecological time series. Methods in Ecology and Evolution 10, 650-660.

    Examples
    --------
    >>> forecast = edm.smap(edm.systems.ricker(), E=1, theta=8)
    >>> list(forecast.coefficients)
    ['intercept', 'effect of ricker(t) on ricker(t+1)']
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
    return compute_forecast(setup.build_problem(E, tau, tp, theiler), theta, ridge)


@dataclass(frozen=True)
class SmapForecaster(Forecaster):
    """The S-map with localisation `theta` and penalty `ridge`."""

    theta: float = DEFAULT_THETA
    ridge: float = 0.0
    name = "S-map"
    title = "The S-map"
    function = staticmethod(smap)

    def compute_forecast(self, problem: ForecastProblem) -> SmapForecast:
        return compute_forecast(problem, self.theta, self.ridge)

    def compute_skill_metrics(self, problem: ForecastProblem) -> FloatArray:
        return problem.compute_skill(fit_local_models(problem, [self.theta], self.ridge)[0])[0]

    def estimate_runtime(self, problem: ForecastProblem) -> float:
        return estimate_runtime(problem)

    @classmethod
    def from_training_data(cls, setup: EmbeddingSetup, E: int | None, tp: int, theta: float | None) -> Self:
        """Unless `theta` is given, select the one in THETA_GRID with the lowest cross-validated RMSE."""
        if theta is None:
            problem = build_tuning_problem(setup, E, tp)
            rmse = problem.compute_skill(fit_local_models(problem, THETA_GRID)[:, 0])[:, RMSE]
            theta = THETA_GRID[int(np.argmin(rmse))]
        return cls(theta)


def compute_forecast(problem: ForecastProblem, theta: float, ridge: float = 0.0) -> SmapForecast:
    """Run the S-map from each of `problem.origins`, keeping the slopes."""
    outputs = fit_local_models(problem, [theta], ridge, 1 + len(problem.offsets))[0]
    settings = problem.settings | {"theta": float(theta), "ridge": float(ridge)}
    return SmapForecast.from_predictions("S-map", problem, outputs[0], settings, outputs[1:])


def estimate_runtime(problem: ForecastProblem, theta_count: int = 1) -> float:
    """Return the approximate single-core runtime of `fit_local_models`, in seconds."""
    seconds_per_pair = 6e-10 + 2.5e-11 * (len(problem.offsets) + 2) ** 2
    return len(problem.origins) * len(problem.library_rows) * theta_count * seconds_per_pair


def fit_local_models(
    problem: ForecastProblem, thetas: Sequence[float], ridge: float = 0.0, output_count: int = 1
) -> FloatArray:
    """Fit the local regression at each origin for each theta: (thetas, output_count, origins).

    The outputs are the prediction, then the slopes, then their standard errors, up to `output_count`.
    """
    dimension = len(problem.offsets)
    theta_values = np.array([validate_float("theta", theta) for theta in thetas])
    ridge = validate_float("ridge", ridge)
    penalties = ridge * problem.coordinate_sds**2 if ridge else np.zeros(dimension)
    problem.require_states(dimension + 1)
    seconds = estimate_runtime(problem, len(thetas))
    check_resource_limits(
        "This S-map",
        {"method": "use simplex", "library": "use fewer rows through library= and predict="},
        seconds=seconds,
        cells=len(thetas) * output_count * len(problem.origins),
    )

    targets = problem.targets[problem.library_rows]
    target_mean = float(np.add.reduce(targets)) / len(targets)
    spec = RegressionSpec(
        problem.setup.scaled_values,
        problem.offsets,
        problem.exclusion_time,
        problem.library_rows,
        targets - target_mean,
        float(problem.theiler),
        theta_values,
        penalties,
    )
    outputs = fit_local_regressions(spec, problem.origins, output_count, seconds)
    outputs[:, 0] += target_mean
    return outputs


def compute_local_weights(
    problem: ForecastProblem, origin: int, theta: float
) -> tuple[FloatArray, FloatArray]:
    """Return d / mean(d) and the weight exp(-theta d / mean(d)) of each library row, for one `origin`.

    Both are NaN for the rows that the Theiler window excludes.
    """
    distances = np.linalg.norm(problem.get_states(problem.library_rows) - problem.get_states(origin), axis=1)
    distances[problem.get_exclusion_mask(origin)] = np.nan
    relative_distances = distances / (np.nanmean(distances) or 1.0)
    return relative_distances, np.exp(-theta * relative_distances)
