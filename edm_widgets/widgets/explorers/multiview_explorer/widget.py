"""The `MultiviewExplorer` widget."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike, GroupsLike, RowSelection, TargetLike
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.forecasting.multiview import (
    MultiviewForecast,
    ViewRanking,
    build_held_out_problem,
    build_held_out_setup,
)
from edm_widgets.plotting.controls import build_embedding_controls, build_rotation_controls
from edm_widgets.scene.controls import Control, Slider
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.multiview_explorer.scene import build_scene
from edm_widgets.widgets.explorers.multiview_explorer.settings import MultiviewSettings, MultiviewViewData
from edm_widgets.widgets.explorers.multiview_explorer.tour import TOUR


def _read_data(settings: MultiviewSettings) -> MultiviewSettings:
    setup = build_held_out_setup(settings.data, settings.target, settings.groups, **settings.setup_options)
    return replace(settings, setup=setup.adjust_for_replicate_means(), timeline=setup.table.timeline)


def _rank_views(
    setup: EmbeddingSetup, dimension: int | None, E: int, tau: int, tp: int, theiler: int | None
) -> ViewRanking:
    return ViewRanking(build_held_out_problem(setup, E, tau, tp, theiler), dimension)


def _resolve_ranking(settings: MultiviewSettings, context: ComputeContext) -> MultiviewSettings:
    """Set `ranking`, and the defaults of `views` and `rank`."""
    ranking = context.compute_required(
        _rank_views,
        settings.setup,
        settings.dimension,
        settings.E,
        settings.tau,
        settings.tp,
        settings.theiler,
    )
    return replace(settings, ranking=ranking).with_defaults(views=round(math.sqrt(len(ranking))), rank=1)


def _constrain_ranks(settings: MultiviewSettings, context: ComputeContext) -> MultiviewSettings:
    """Clamp `views` and `rank` to the number of views, or raise if the user assigned a value beyond it."""
    view_count = len(settings.ranking)
    for trait in "views", "rank":
        value = getattr(settings, trait)
        error = InsufficientDataError(
            f"{trait} must be from 1 to {view_count}, the number of views, not {value}."
        )
        settings = settings.constrain_trait(
            trait, range(1, view_count + 1), max(1, min(value, view_count)), error
        )
    return settings


def _compute_result(settings: MultiviewSettings, context: ComputeContext) -> MultiviewForecast:
    return context.compute_required(ViewRanking.compute_forecast, settings.ranking, settings.views)


def _compute_held_out_curves(ranking: ViewRanking, rank_count: int) -> tuple[FloatArray, FloatArray]:
    """Return held-out rho of each of the top `rank_count` views, and of their cumulative averages."""
    return ranking.compute_held_out_rho(rank_count), ranking.compute_ensemble_rho(rank_count)


def _compute_view_data(settings: MultiviewSettings, context: ComputeContext) -> MultiviewViewData:
    forecast = _compute_result(settings, context)
    curves = context.compute_preferred(
        _compute_held_out_curves, settings.ranking, settings.displayed_rank_count
    )
    view_rho, ensemble_rho = curves or np.full((2, settings.displayed_rank_count), np.nan)
    return MultiviewViewData(view_rho, ensemble_rho, forecast)


def _build_controls(settings: MultiviewSettings) -> list[Control]:
    return [
        Slider("views", "views averaged", 1, settings.displayed_rank_count, is_primary=True),
        Slider("rank", "view drawn", 1, settings.displayed_rank_count),
        Slider("E", "E", 1, 4),
        *build_embedding_controls("tp", "theiler"),
        *build_rotation_controls(1 if settings.ranking is None else settings.ranking.dimension),
    ]


class MultiviewExplorer(Explorer[MultiviewSettings, MultiviewForecast, MultiviewViewData]):
    """Multiview embedding: the ranked views, one view's states, and the skill of their average.

    A view is a set of `dimension` lagged coordinates. Views are ranked within the library and scored on
    held-out rows.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The time series. Sets the trait `data`.
    views : int, optional
        Number of top-ranked views to average. By default the square root of the number of views.
    rank : int, optional
        Rank of the displayed view. By default 1, the best.
    dimension : int, optional
        Number of coordinates in a view. By default 3, or all if there are fewer.
    E : int, default 3
        Number of lags of each column from which views are formed.
    tau : int, default 1
        Delay between lags, in time steps.
    tp : int, default 1
        Forecast horizon, in time steps.
    theiler : int, optional
        Theiler window: library rows within this many steps of an origin are excluded. By default it is
        estimated from the data.
    target : str or array-like, optional
        The variable to forecast: a column name or a series. By default the first column.
    library : slice, list of slices or boolean mask, optional
        Training rows. By default the rows outside `predict`, or else the first half of each replicate.
    predict : slice, list of slices or boolean mask, optional
        Test rows, which must not overlap `library`. By default all other rows.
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
        The panels to show, from "ranking", "view", "average" and "agreement". By default all.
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
    result : MultiviewForecast or None
        The `multiview` forecast. None while an error is displayed.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Ye, H. & Sugihara, G. (2016). Information leverage in interconnected ecosystems: overcoming the
       curse of dimensionality. Science 353: 922-925.

    Examples
    --------
    >>> edm.MultiviewExplorer(edm.systems.food_chain(200, noise=0.3)).views
    8
    """

    compute_spec = ComputeSpec(
        MultiviewSettings, _read_data, [_resolve_ranking, _constrain_ranks], _compute_result
    )
    view_spec = ViewSpec(
        [("medium", ["ranking", "view"]), ("medium", ["average", "agreement"])],
        _build_controls,
        _compute_view_data,
        build_scene,
        TOUR,
    )

    def __init__(
        self,
        x: DataLike | None = None,
        *,
        views: int | None = None,
        rank: int | None = None,
        dimension: int | None = None,
        E: int = 3,
        tau: int = 1,
        tp: int = 1,
        theiler: int | None = None,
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
