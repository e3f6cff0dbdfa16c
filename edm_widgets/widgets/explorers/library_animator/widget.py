"""The `LibraryAnimator` widget."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edm_widgets.array_types import BoolArray
from edm_widgets.data.option_types import DataLike, GroupsLike, RowSelection, TargetLike
from edm_widgets.embedding.libraries import RandomLibraries
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.plotting.controls import build_embedding_controls, build_rotation_controls
from edm_widgets.scene.controls import Control, IncrementButton
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, Resolver, ViewSpec
from edm_widgets.widgets.explorers.common.convergence import (
    ConvergenceSettings,
    build_size_controls,
    compute_convergence,
    constrain_size,
    resolve_slider_sizes,
)
from edm_widgets.widgets.explorers.common.forecast_settings import (
    read_setup,
    resolve_dimension,
    resolve_origin,
    resolve_problem,
)
from edm_widgets.widgets.explorers.library_animator.scene import build_scene
from edm_widgets.widgets.explorers.library_animator.settings import LibrarySettings, LibraryViewData
from edm_widgets.widgets.explorers.library_animator.tour import TOUR


def _resolve_libraries[S: ConvergenceSettings](settings: S, context: ComputeContext) -> S:
    """Set `libraries` to one sampler of random libraries."""
    sampler = context.compute_inline(RandomLibraries, settings.problem, settings.seed, settings.k)
    return replace(settings, libraries=(sampler,))


def _forecast_from_random_library(sampler: RandomLibraries, size: int) -> Forecast:
    """Run simplex with the first random library of `size` states.

    As in cross mapping, an origin with too few library states outside its Theiler window is not forecast.
    """
    searcher = sampler.searcher
    library_rows = sampler.draw_library(size)
    problem = replace(searcher.problem, library_rows=np.sort(library_rows))
    return Forecast.from_predictions("Simplex", problem, searcher.predict(library_rows), problem.settings)


def compute_forecast(settings: ConvergenceSettings, context: ComputeContext) -> Forecast:
    """Return the simplex forecast from the displayed library."""
    return context.compute_required(_forecast_from_random_library, settings.libraries[0], settings.size)


def build_library_compute_spec[S: ConvergenceSettings](settings_class: type[S]) -> ComputeSpec[S, Forecast]:
    """Return the specification of simplex from a random library, for a widget with these settings."""
    resolvers: list[Resolver[S]] = [
        resolve_dimension,
        resolve_problem,
        _resolve_libraries,
        resolve_slider_sizes,
        constrain_size,
        resolve_origin,
    ]
    return ComputeSpec(settings_class, read_setup, resolvers, compute_forecast)


def _compute_library_mask(settings: LibrarySettings, context: ComputeContext) -> BoolArray:
    return np.isin(np.arange(settings.row_count), settings.libraries[0].draw_library(settings.size))


def _compute_view_data(settings: LibrarySettings, context: ComputeContext) -> LibraryViewData:
    (sampler,) = settings.libraries
    library_rows = sampler.draw_library(settings.size)
    neighbours = sampler.searcher.find_neighbours(settings.selected, library_rows)
    forecast = compute_forecast(settings, context)
    return LibraryViewData(forecast, library_rows, neighbours, compute_convergence(settings, context))


def _build_controls(settings: LibrarySettings) -> list[Control]:
    return [
        *build_size_controls(settings),
        *build_embedding_controls("E", "tau", "tp"),
        IncrementButton("seed", "Draw again"),
        *build_rotation_controls(settings.coordinate_count),
    ]


class LibraryAnimator(Explorer[LibrarySettings, Forecast, LibraryViewData]):
    """Simplex forecasts and their skill as a random library grows.

    An origin with too few library states outside its Theiler window is not forecast.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The time series. Sets the trait `data`.
    size : int, optional
        Library size, in states. By default a fifth of the way along the slider.
    selected : int, optional
        Row of the highlighted forecast origin; it snaps to the nearest valid origin. By default a row near
        the middle of the series.
    samples : int, default 20
        Number of random libraries of each size.
    seed : int, default 0
        Seed of the random libraries.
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
        The panels to show, from "states", "agreement" and "skill". By default all.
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
        The `simplex` forecast with ``where=members`` and the Theiler window of the full library. None while
        an error is displayed.
    members : ndarray of bool
        Mask of the rows in the displayed library.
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
    >>> widget = edm.LibraryAnimator(edm.systems.ricker(), size=50)
    >>> int(widget.members.sum())
    50
    """

    compute_spec = build_library_compute_spec(LibrarySettings)
    view_spec = ViewSpec(
        [("medium", ["states", "agreement", "skill"])], _build_controls, _compute_view_data, build_scene, TOUR
    )

    def __init__(
        self,
        x: DataLike | None = None,
        *,
        size: int | None = None,
        selected: int | None = None,
        samples: int = 20,
        seed: int = 0,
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
    def members(self) -> BoolArray:
        """The mask of the rows in the displayed library."""
        return self.run_computation(_compute_library_mask)
