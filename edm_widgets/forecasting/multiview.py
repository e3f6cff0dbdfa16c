"""Multiview embedding: an ensemble of nearest-neighbour forecasts from many low-dimensional embeddings."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, takewhile

import numpy as np
import pandas as pd

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.data.option_types import DataLike, GroupsLike, RowSelection, TargetLike
from edm_widgets.data.table_builder import build_tables_with_target
from edm_widgets.data.timeline import Timeline
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.search import NeighbourSearcher, estimate_search_seconds
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.forecasting import simplex
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.kernels.skill import RHO
from edm_widgets.preprocessing.replicates import has_distinct_replicate_means
from edm_widgets.results.base import format_fixed
from edm_widgets.runtime.parallel import map_nested
from edm_widgets.validation import check_resource_limits, validate_integer

MAX_VIEWS = 100_000
DEFAULT_VIEW_DIMENSION = 3


class ViewRanking:
    """Every view of a problem, ranked by its cross-validated simplex skill within the library.

    A view is a subset of `dimension` coordinates, at least one of them unlagged. Rank 0 is the best.

    Attributes
    ----------
    coordinates : ndarray of int, shape (views, dimension)
        The indices of each view's coordinates in the problem's state.
    rho : ndarray of float, shape (views,)
        Each view's skill within the library.
    """

    def __init__(self, problem: ForecastProblem, dimension: int | None) -> None:
        coordinate_count, E = len(problem.offsets), problem.E
        variable_count = coordinate_count // E
        if dimension is None:
            dimension = min(DEFAULT_VIEW_DIMENSION, coordinate_count)
        self.problem = problem
        self.dimension = dimension = validate_integer("dimension", dimension, 1, coordinate_count)
        view_count = math.comb(coordinate_count, dimension) - math.comb(
            coordinate_count - variable_count, dimension
        )
        if view_count > MAX_VIEWS:
            raise InvalidInputError(
                f"{variable_count} variables with E={E} give {view_count:,} views of dimension {dimension},"
                f" and the limit is {MAX_VIEWS:,}. Lower E or dimension, or use fewer columns."
            )
        unlagged_first = sorted(range(coordinate_count), key=lambda coordinate: coordinate % E)
        views = np.sort(
            list(takewhile(lambda view: view[0] % E == 0, combinations(unlagged_first, dimension)))
        )
        library_problem = replace(
            problem, origins=problem.library_rows, setup=problem.setup.adjust_for_replicate_means()
        )

        def build_library_problem(view: IntArray) -> ForecastProblem:
            return replace(library_problem, offsets=problem.offsets[view])

        seconds = view_count * estimate_search_seconds(build_library_problem(views[0]))
        check_resource_limits(
            "Ranking these views",
            {"E": "lower E", "dimension": "lower dimension", "data": "use fewer columns"},
            seconds=seconds,
        )
        rho = np.array(
            map_nested(
                lambda view: _compute_simplex_rho(build_library_problem(view)),
                list(views),
                seconds,
                "Ranking views",
            )
        )
        order = np.argsort(-rho.round(12), kind="stable")
        self.coordinates, self.rho = views[order], rho[order]
        self._cached_predictions: FloatArray = np.empty(0)

    def __len__(self) -> int:
        return len(self.rho)

    def build_view_problem(self, rank: int) -> ForecastProblem:
        """Return the held-out problem, restricted to the coordinates of the view at `rank`."""
        return replace(self.problem, offsets=self.problem.offsets[self.coordinates[rank]])

    def get_coordinate_names(self, rank: int) -> list[str]:
        labels = self.problem.coordinate_labels
        return [labels[coordinate] for coordinate in self.coordinates[rank]]

    def _predict_nearest_neighbour(self, view_count: int) -> FloatArray:
        """Return the one-nearest-neighbour forecasts of the best views: (view_count, origins). Cached."""
        cells = view_count * len(self.problem.origins)
        check_resource_limits("These views", {"views": "use fewer views"}, cells=cells)
        if len(predictions := self._cached_predictions) < view_count:
            predictions = self._map_best_views(lambda view: NeighbourSearcher(view, 1).predict(), view_count)
            self._cached_predictions = predictions
        return predictions[:view_count]

    def _map_best_views(
        self, function: Callable[[ForecastProblem], FloatArray | float], view_count: int
    ) -> FloatArray:
        """Stack the outputs of `function` for the problems of the best `view_count` views."""
        seconds = view_count * estimate_search_seconds(self.build_view_problem(0))
        return np.array(
            map_nested(
                lambda rank: function(self.build_view_problem(rank)), range(view_count), seconds, "Views"
            )
        )

    def compute_forecast(self, view_count: int | None = None) -> MultiviewForecast:
        """Average the best `view_count` views: by default, the square root of the number of views."""
        if view_count is None:
            view_count = round(math.sqrt(len(self)))
        else:
            view_count = validate_integer("views", view_count, 1, len(self))
        settings = self.problem.settings | {"dimension": self.dimension, "views": view_count}
        predicted = self._predict_nearest_neighbour(view_count).mean(axis=0)
        return MultiviewForecast.from_predictions("Multiview", self.problem, predicted, settings, self)

    def compute_held_out_rho(self, view_count: int) -> FloatArray:
        """Return the simplex skill of each of the best `view_count` views, on the held-out origins."""
        return self._map_best_views(_compute_simplex_rho, view_count)

    def compute_ensemble_rho(self, view_count: int) -> FloatArray:
        """Return the held-out skill of the mean of the best 1, 2, ..., `view_count` views."""
        totals = self._predict_nearest_neighbour(view_count).cumsum(axis=0)
        return self.problem.compute_skill(totals / np.arange(1, view_count + 1)[:, None])[:, RHO]


def _compute_simplex_rho(problem: ForecastProblem) -> float:
    return NeighbourSearcher(problem).compute_rho()[0]


class MultiviewForecast(Forecast):
    """A `Forecast` of held-out rows, with the ranking of its views.

    Attributes
    ----------
    ranking : DataFrame
        Every view, best first, with its `ranking_rho` within the library, which the selection biases
        upwards. The views that were averaged also have their own `held_out_rho`.
    best_view : Forecast
        Simplex projection on the top-ranked view alone, from the same origins.

    References
    ----------
    .. [1] Ye, H. & Sugihara, G. (2016). Information leverage in interconnected ecosystems: overcoming the
       curse of dimensionality. Science 353, 922-925.
    """

    _views: ViewRanking

    @property
    def ranking(self) -> pd.DataFrame:
        views, averaged_count = self._views, self.settings["views"]
        held_out_rho = views.compute_held_out_rho(averaged_count)
        columns = {
            "view": [", ".join(views.get_coordinate_names(rank)) for rank in range(len(views))],
            "ranking_rho": views.rho,
            "held_out_rho": np.r_[held_out_rho, np.full(len(views) - averaged_count, np.nan)],
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(1, len(views) + 1, name="rank"))

    @property
    def best_view(self) -> Forecast:
        return simplex.compute_forecast(self._views.build_view_problem(0))

    def __repr__(self) -> str:
        best_view = (
            self.best_view.within if has_distinct_replicate_means(self._setup.target) else self.best_view
        )
        return (
            f"{super().__repr__()}\nThe best of {len(self._views)} views alone: rho"
            f" {format_fixed(self._views.rho[0])} in the ranking, {format_fixed(best_view.rho)} held out."
        )


def multiview(
    frame: DataLike,
    *,
    target: TargetLike = None,
    E: int = 3,
    dimension: int | None = None,
    views: int | None = None,
    tau: int = 1,
    tp: int = 1,
    theiler: int | None = None,
    library: RowSelection = None,
    predict: RowSelection = None,
    where: RowSelection = None,
    groups: GroupsLike = None,
    scale: bool = True,
) -> MultiviewForecast:
    """Forecast by multiview embedding: the mean of the nearest neighbour's target over the best views.

    A view is a set of `dimension` lagged coordinates, at least one of them unlagged. Views are ranked by
    their simplex skill within the library, and the forecast is scored only on other rows.

    Parameters
    ----------
    frame : DataFrame or ndarray
        The time series, with one variable in each column. The index, if there is one, is time.
    target : array_like or str, optional
        The series to forecast, or the name of a column. The default is the first column.
    E : int, default 3
        The number of lags of each column from which views are formed.
    dimension : int, optional
        The number of coordinates in a view. The default is 3, or all if there are fewer.
    views : int, optional
        The number of views to average. The default is the square root of the number of views.
    tau : int, default 1
        The embedding delay, in steps. It is positive, and lags look back in time.
    tp : int, default 1
        The forecast horizon, in steps. It may be zero or negative.
    theiler : int, optional
        The Theiler window: library rows within this many steps of an origin are excluded, in every
        replicate. The origin's own time always is. The default is the series' decorrelation time.
    library, predict : slice, list of slice or boolean mask, optional
        The training rows and the rows to forecast from, which must be disjoint. Each defaults to the
        complement of the other. Without either, the library is the first half of each replicate.
    where : boolean mask, optional
        Restricts the library to the states at rows where it is true.
    groups : array_like or str, optional
        Each row's replicate, or the name of a column that holds it. Replicates share a library, and no
        state spans two of them.
    scale : bool, default True
        Whether to divide each column by its standard deviation over the library before computing distances.

    Returns
    -------
    MultiviewForecast
        The prediction from each held-out origin, with its skill and the ranking of the views.

    References
    ----------
    .. [1] Ye, H. & Sugihara, G. (2016). Information leverage in interconnected ecosystems: overcoming the
       curse of dimensionality. Science 353, 922-925.

    Examples
    --------
    >>> edm.multiview(edm.systems.food_chain(n=200, noise=0.3)).settings["views"]
    8
    """
    setup = build_held_out_setup(
        frame, target, groups, library=library, predict=predict, where=where, scale=scale
    )
    return ViewRanking(build_held_out_problem(setup, E, tau, tp, theiler), dimension).compute_forecast(views)


def build_held_out_setup(
    frame: DataLike,
    target: TargetLike,
    groups: GroupsLike,
    *,
    library: RowSelection,
    predict: RowSelection,
    where: RowSelection = None,
    scale: bool = True,
) -> EmbeddingSetup:
    """Return a setup whose `library` and `predict` rows are disjoint, with the defaults of `multiview`."""
    table, target_table = build_tables_with_target(frame, target, groups)
    timeline = table.timeline
    library_mask = timeline.build_row_mask("library", library)
    predict_mask = timeline.build_row_mask("predict", predict)
    if library_mask is None:
        library_mask = _build_first_half_mask(timeline) if predict_mask is None else ~predict_mask
    predict_mask = ~library_mask if predict_mask is None else predict_mask
    if (library_mask & predict_mask).any() or not predict_mask.any() or not library_mask.any():
        raise InvalidInputError(
            "multiview needs library and predict to be disjoint and not empty, because scoring the rows that"
            " ranked the views would bias the skill upwards. Try library=slice(0, 100),"
            " predict=slice(100, None), or omit both."
        )
    where_mask = timeline.build_row_mask("where", where)
    return EmbeddingSetup.from_tables(table, target_table, library_mask, predict_mask, where_mask, scale)


def build_held_out_problem(
    setup: EmbeddingSetup, E: int, tau: int, tp: int, theiler: int | None
) -> ForecastProblem:
    """Return the problem without the origins whose target lies in the library, and so entered the ranking."""
    problem = setup.build_problem(E, tau, tp, theiler)
    if theiler is None:  # the ranking forecasts the library's own rows, so it needs their Theiler window
        library_theiler = replace(setup, predict_mask=None).build_problem(E, tau, tp, None).theiler
        problem = replace(problem, theiler=library_theiler)
    is_in_library = np.asarray(setup.library_mask, float)
    has_target_in_library = setup.table.timeline.shift_values(is_in_library, problem.tp) == 1
    return replace(problem, origins=problem.origins[~has_target_in_library[problem.origins]])


def _build_first_half_mask(timeline: Timeline) -> BoolArray:
    """Return the mask of the first half of each replicate."""
    mask = np.zeros(len(timeline), bool)
    for rows in timeline.replicate_slices:
        mask[rows.start : (rows.start + rows.stop) // 2] = True
    return mask
