"""The `CCMAnimator` widget."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.crossmap.ccm import CrossMapResult, build_cross_map_result, build_direction_libraries
from edm_widgets.data.option_types import DataLike, GroupsLike, RowSelection
from edm_widgets.embedding.libraries import RandomLibraries
from edm_widgets.plotting.controls import build_embedding_controls, build_rotation_controls
from edm_widgets.scene.controls import Control, Menu, Slider, Switch
from edm_widgets.validation import validate_choice
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.ccm_animator.scene import build_scene
from edm_widgets.widgets.explorers.ccm_animator.settings import CCMSettings, CCMViewData
from edm_widgets.widgets.explorers.ccm_animator.tour import TOUR
from edm_widgets.widgets.explorers.common.controls import build_optional_dimension_control
from edm_widgets.widgets.explorers.common.convergence import (
    build_size_controls,
    compute_convergence,
    constrain_size,
    resolve_slider_sizes,
)
from edm_widgets.widgets.explorers.common.forecast_settings import resolve_origin, select_candidate_origins
from edm_widgets.widgets.explorers.common.variable_pair import (
    DIRECTIONS,
    format_pair_claims,
    pack_pair_data,
    read_direction_setups,
)


def _read_data(settings: CCMSettings) -> CCMSettings:
    setups = read_direction_setups(settings, "CCMAnimator")
    return replace(settings, setups=setups, timeline=setups[0].target.timeline)


def _resolve_libraries(settings: CCMSettings, context: ComputeContext) -> CCMSettings:
    """Set `libraries` to one sampler of random libraries for each direction."""
    libraries = context.compute_required(
        build_direction_libraries,
        settings.setups,
        settings.E,
        settings.tau,
        settings.tp,
        settings.theiler,
        settings.seed,
        settings.k,
    )
    return replace(settings, libraries=tuple(libraries))


def _resolve_direction(settings: CCMSettings, context: ComputeContext) -> CCMSettings:
    """Validate `direction`, and set `direction_index` and `problem` from it."""
    index = DIRECTIONS.index(validate_choice("direction", settings.direction, DIRECTIONS))
    return replace(settings, direction_index=index, problem=settings.libraries[index].searcher.problem)


def _find_typical_origin(libraries: tuple[RandomLibraries, ...], size: int) -> int:
    """Return the candidate origin whose neighbours' error ranks nearest to the median in both directions.

    The error is the mean absolute difference between the cause at the neighbours and at the origin.
    """
    forward, backward = (sampler.searcher.problem for sampler in libraries)
    origins = np.intersect1d(select_candidate_origins(forward), backward.origins)
    rank_deviations = np.zeros(len(origins))
    for sampler in libraries:
        searcher = sampler.searcher
        forest = searcher.build_forest(sampler.draw_library(size))
        targets = searcher.problem.targets
        errors_by_origin = [
            targets[searcher.find_neighbours_in_forest(forest, origin).rows] - targets[origin]
            for origin in origins.tolist()
        ]
        mean_errors = np.array(
            [np.abs(errors).mean() if len(errors) else np.inf for errors in errors_by_origin]
        )
        rank_deviations += np.abs(mean_errors.argsort(kind="stable").argsort() - len(origins) / 2)
    return int(origins[rank_deviations.argmin()] if len(origins) else forward.origins[0])


def _resolve_default_origin(settings: CCMSettings, context: ComputeContext) -> CCMSettings:
    if settings.selected is not None:
        return settings
    return replace(
        settings, selected=context.compute_required(_find_typical_origin, settings.libraries, settings.size)
    )


def _compute_result(settings: CCMSettings, context: ComputeContext) -> CrossMapResult:
    return build_cross_map_result(
        settings.libraries, *compute_convergence(settings, context, require_all_sizes=True)
    )


def _compute_estimates(sampler: RandomLibraries, size: int) -> FloatArray:
    """Cross map the cause at every origin, from the first random library of `size` states."""
    return sampler.searcher.predict(sampler.draw_library(size))


def _compute_view_data(settings: CCMSettings, context: ComputeContext) -> CCMViewData:
    sampler = settings.libraries[settings.direction_index]
    library_rows = sampler.draw_library(settings.size)
    neighbours = sampler.searcher.find_neighbours(settings.selected, library_rows)
    estimates = context.compute_required(_compute_estimates, sampler, settings.size)
    return CCMViewData(library_rows, neighbours, estimates, compute_convergence(settings, context))


def _build_controls(settings: CCMSettings) -> list[Control]:
    return [
        *build_size_controls(settings),
        Menu("direction", "show", dict(zip(DIRECTIONS, format_pair_claims(settings.setups), strict=True))),
        build_optional_dimension_control(),
        *build_embedding_controls("tau", "theiler"),
        Slider("tp", "tp", -12, 12),
        Switch("zoom", "zoom in"),
        *build_rotation_controls(settings.problem.E if settings.problem else 0),
    ]


class CCMAnimator(Explorer[CCMSettings, CrossMapResult, CCMViewData]):
    """Convergent cross mapping of two variables as the library grows.

    The states of the candidate effect are coloured by the candidate cause, and lines join each neighbour to
    the same time among the states of the cause.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The first variable, or a table with both variables as its two columns. Sets the trait `data`.
    y : array-like or Series, optional
        The second variable. If given, the trait `data` is the tuple ``(x, y)``.
    size : int, optional
        Library size, in states. By default a fifth of the way along the slider.
    direction : {"x_drives_y", "y_drives_x"}, default "x_drives_y"
        The causal direction whose states and estimates are displayed.
    selected : int, optional
        Row of the highlighted state; it snaps to the nearest valid origin. By default a row whose
        neighbours' scatter is near the median in both directions.
    zoom : bool, default False
        Whether to magnify the quarter of the states that is nearest to the selected one.
    samples : int, default 20
        Number of random libraries of each size.
    seed : int, default 0
        Seed of the random libraries.
    E : int, optional
        Embedding dimension. By default it is selected for each direction.
    tau : int, default 1
        Delay between lags, in time steps.
    tp : int, default 0
        Cross-map lag: the time at which the cause is estimated, in steps after the state of the effect.
    theiler : int, optional
        Theiler window: library rows within this many steps of an origin are excluded. By default it is
        estimated from the data.
    k : int, optional
        Number of neighbours. By default the number of state coordinates plus 1.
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
        The panels to show, from "effect", "cause", "agreement" and "skill". By default all.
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
    result : CrossMapResult or None
        The `ccm` result for the plotted library sizes, which end at `size`. None while an error is
        displayed.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Sugihara, G., May, R., Ye, H., Hsieh, C., Deyle, E., Fogarty, M. & Munch, S. (2012). Detecting
       causality in complex ecosystems. Science 338: 496-500.

    Examples
    --------
    >>> widget = edm.CCMAnimator(edm.systems.coupled_logistic(), E=2, size=500)
    >>> int(widget.result.sizes[-1])
    500
    """

    compute_spec = ComputeSpec(
        CCMSettings,
        _read_data,
        [
            _resolve_libraries,
            resolve_slider_sizes,
            constrain_size,
            _resolve_direction,
            _resolve_default_origin,
            resolve_origin,
        ],
        _compute_result,
    )
    view_spec = ViewSpec(
        [("tall", ["effect", "cause"]), ("small", ["agreement", "skill"])],
        _build_controls,
        _compute_view_data,
        build_scene,
        TOUR,
    )

    def __init__(
        self,
        x: DataLike | None = None,
        y: DataLike | None = None,
        *,
        size: int | None = None,
        direction: str = "x_drives_y",
        selected: int | None = None,
        zoom: bool = False,
        samples: int = 20,
        seed: int = 0,
        E: int | None = None,
        tau: int = 1,
        tp: int = 0,
        theiler: int | None = None,
        k: int | None = None,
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
        super().__init__(pack_pair_data(x, y), **self._passed_keywords)
