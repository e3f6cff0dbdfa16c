"""Simplex projection: distance-weighted nearest-neighbour regression in the reconstructed state space."""

from dataclasses import dataclass

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike, GroupsLike, LagSpec, RowSelection, TargetLike
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.search import NeighbourSearcher, estimate_search_seconds
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.forecaster import Forecaster


def simplex(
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
    k: int | None = None,
    lags: LagSpec = None,
    growth: bool = False,
) -> Forecast:
    """Forecast by simplex projection: a weighted mean of the targets of each state's nearest neighbours.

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
        Whether to divide each column by its standard deviation over the library before computing distances.
    k : int, optional
        The number of neighbours in simplex projection. The default is the number of coordinates plus 1.
    lags : mapping of str to int or list of int, optional
        Each variable's lags, such as ``{"fish": [0, 1], "temperature": [3]}``. Replaces `E` and `tau`.
    growth : bool, default False
        Whether to forecast the target's growth rate, log(y[t] / y[t - 1]), instead of its value.

    Returns
    -------
    Forecast
        The prediction from each origin, with its skill.

    Notes
    -----
    With the `k` nearest library states at Euclidean distances d_1 <= ... <= d_k, and their targets y_i::

        prediction = sum(w_i y_i) / sum(w_i),  w_i = exp(-d_i / d_1)

    States that tie at the k-th distance divide the weight of the remaining neighbours equally.

    References
    ----------
    .. [1] Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
       measurement error in time series. Nature 344, 734-741.

    Examples
    --------
    >>> edm.simplex(edm.datasets.sunspots(), E=3)
    Simplex forecast of sunspots (E 3, tp 1, theiler 22): rho 0.9..., MAE ..., RMSE ..., n 306
    A Theiler window of 22 was chosen from the data.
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
    return compute_forecast(setup.build_problem(E, tau, tp, theiler, k), k)


@dataclass(frozen=True)
class SimplexForecaster(Forecaster):
    """Simplex projection with `k` neighbours."""

    k: int | None = None
    name = "simplex"
    title = "Simplex projection"
    function = staticmethod(simplex)

    def compute_forecast(self, problem: ForecastProblem) -> Forecast:
        return compute_forecast(problem, self.k)

    def compute_skill_metrics(self, problem: ForecastProblem) -> FloatArray:
        return NeighbourSearcher(problem, self.k).compute_skill()[0]

    def estimate_runtime(self, problem: ForecastProblem) -> float:
        return estimate_search_seconds(problem)


def compute_forecast(problem: ForecastProblem, k: int | None = None) -> Forecast:
    """Run simplex projection from each of `problem.origins`."""
    searcher = NeighbourSearcher(problem, k)
    settings = problem.settings if k is None else problem.settings | {"k": searcher.k}
    return Forecast.from_predictions("Simplex", problem, searcher.predict(), settings)
