"""The `NeighbourHighlighter` widget."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edm_widgets.data.option_types import DataLike, GroupsLike, RowSelection, TargetLike
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.embedding.search import Neighbours, NeighbourSearcher
from edm_widgets.forecasting import simplex
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.plotting.controls import build_embedding_controls, build_rotation_controls
from edm_widgets.scene.controls import Control, Slider, Switch
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.common.forecast_settings import (
    read_setup,
    resolve_dimension,
    resolve_origin,
    resolve_problem,
    select_candidate_origins,
)
from edm_widgets.widgets.explorers.neighbour_highlighter.scene import build_scene
from edm_widgets.widgets.explorers.neighbour_highlighter.settings import NeighbourSettings, NeighbourViewData
from edm_widgets.widgets.explorers.neighbour_highlighter.tour import TOUR


def _find_illustrative_origin(problem: ForecastProblem, k: int | None) -> int:
    """Return a candidate origin whose neighbours surround it, precede it, and differ in outcome."""
    searcher = NeighbourSearcher(problem, k)
    forest = searcher.build_forest(searcher.get_library_rows())
    min_visible_range = 0.3 * np.nanstd(problem.targets)

    def compute_penalty(origin: int) -> float:
        rows = searcher.find_neighbours_in_forest(forest, origin).rows
        offsets = problem.get_states(rows) - problem.get_states(origin)
        distances = np.linalg.norm(offsets, axis=1)
        if not distances.any():
            return np.inf
        # The shape penalty is low for a centred simplex that is not flat and has no vertex at the origin.
        min_singular_value = np.linalg.svd(offsets, compute_uv=False)[:3].min()
        centroid_distance = np.linalg.norm(offsets.mean(axis=0))
        shape_penalty = (centroid_distance - distances.min() - min_singular_value) / distances.max()
        overlap_penalty = max(0, 1 - np.ptp(problem.targets[rows]) / (min_visible_range or 1))
        return round(shape_penalty + np.mean(rows > origin) + overlap_penalty, 6)

    return int(min(select_candidate_origins(problem), key=compute_penalty))


def _resolve_default_origin(settings: NeighbourSettings, context: ComputeContext) -> NeighbourSettings:
    if settings.selected is not None:
        return settings
    return replace(
        settings, selected=context.compute_required(_find_illustrative_origin, settings.problem, settings.k)
    )


def _compute_result(settings: NeighbourSettings, context: ComputeContext) -> Forecast:
    return context.compute_required(simplex.compute_forecast, settings.problem, settings.k)


def _find_neighbours(problem: ForecastProblem, k: int | None, origin: int) -> Neighbours:
    return NeighbourSearcher(problem, k).find_neighbours(origin)


def _compute_selected_neighbours(settings: NeighbourSettings, context: ComputeContext) -> Neighbours:
    return context.compute_inline(_find_neighbours, settings.problem, settings.k, settings.selected)


def _compute_view_data(settings: NeighbourSettings, context: ComputeContext) -> NeighbourViewData:
    forecast = _compute_result(settings, context)
    predicted = forecast.predicted[np.searchsorted(forecast.origin, settings.selected)]
    return NeighbourViewData(forecast, _compute_selected_neighbours(settings, context), predicted)


def _build_controls(settings: NeighbourSettings) -> list[Control]:
    return [
        Slider("selected", "row", 0, settings.row_count - 1, is_primary=True),
        *build_embedding_controls("E", "tau", "tp", "theiler"),
        Switch("zoom", "zoom in"),
        *build_rotation_controls(settings.coordinate_count),
    ]


class NeighbourHighlighter(Explorer[NeighbourSettings, Forecast, NeighbourViewData]):
    """One simplex forecast in detail: its neighbours, their weights and their outcomes.

    Click a state or a time to select the forecast origin.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The time series. Sets the trait `data`.
    selected : int, optional
        Row of the highlighted forecast origin; it snaps to the nearest valid origin. By default a state
        that its neighbours surround.
    zoom : bool, default True
        Whether to magnify the neighbourhood of the selected state.
    E : int, optional
        Embedding dimension: lags of each column in a state. By default 2 for one column and 1 for several.
    tau : int, default 1
        Delay between lags, in time steps.
    tp : int, default 1
        Forecast horizon, in time steps.
    theiler : int, optional
        Theiler window: library rows within this many steps of an origin are excluded. By default it is
        estimated from the data.
    k : int, optional
        Number of neighbours. By default the number of state coordinates plus 1.
    target : str or array-like, optional
        The variable to forecast: a column name or a series. By default the first column.
    library : slice, list of slices or boolean mask, optional
        Training rows. By default all rows.
    predict : slice, list of slices or boolean mask, optional
        Test rows. By default all rows.
    where : boolean mask, optional
        The library origins to keep. By default all.
    groups : array-like, str or list of str, optional
        The replicate label of each row, or the names of the columns that hold the labels.
    scale : bool, default True
        Whether to divide each column by its standard deviation over the library rows.
    azimuth : float, default 35.0
        Rotation of 3-D panels about the vertical axis, in degrees.
    elevation : float, default 20.0
        Tilt of 3-D panels, in degrees.
    tour : bool, default False
        Whether to build the figure up in stages.
    stage : int, optional
        Zero-based index into `stages`. By default 0 if `tour` is true, and otherwise the complete widget.
    panels : str or sequence of str, optional
        The panels to show, from "states", "next", "stretches", "series" and "table". By default all.
    controls : sequence of str, optional
        Names of the traits whose controls are shown. By default all.
    large : bool, default False
        Whether to enlarge text and marks, for a lecture.
    background : bool, default False
        If true, neither the constructor nor setting a trait blocks on slow computations.
    **kwargs
        `data`, as an alternative to `x`, and keywords of `ipywidgets.VBox` such as `layout`.

    Attributes
    ----------
    result : Forecast or None
        The `simplex` forecast. None while an error is displayed.
    neighbours : Neighbours
        The `rows`, `distances` and `weights` of the neighbours of the selected origin.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
       measurement error in time series. Nature 344: 734-741.

    Examples
    --------
    >>> widget = edm.NeighbourHighlighter(edm.systems.ricker(), E=2, selected=100)
    >>> len(widget.neighbours.rows)
    3
    """

    compute_spec = ComputeSpec(
        NeighbourSettings,
        read_setup,
        [resolve_dimension, resolve_problem, _resolve_default_origin, resolve_origin],
        _compute_result,
    )
    view_spec = ViewSpec(
        [("medium", ["states", "next", "stretches"]), ("strip", ["series", "table"])],
        _build_controls,
        _compute_view_data,
        build_scene,
        TOUR,
    )

    def __init__(
        self,
        x: DataLike | None = None,
        *,
        selected: int | None = None,
        zoom: bool = True,
        E: int | None = None,
        tau: int = 1,
        tp: int = 1,
        theiler: int | None = None,
        k: int | None = None,
        target: TargetLike = None,
        library: RowSelection = None,
        predict: RowSelection = None,
        where: RowSelection = None,
        groups: GroupsLike = None,
        scale: bool = True,
        azimuth: float = 35.0,
        elevation: float = 20.0,
        tour: bool = False,
        stage: int | None = None,
        panels: str | Sequence[str] | None = None,
        controls: Sequence[str] | None = None,
        large: bool = False,
        background: bool = False,
        **kwargs: object,
    ) -> None:
        super().__init__(x, **self._passed_keywords)

    @property
    def neighbours(self) -> Neighbours:
        """The `rows`, `distances` and `weights` of the neighbours of the selected origin."""
        return self.run_computation(_compute_selected_neighbours)
