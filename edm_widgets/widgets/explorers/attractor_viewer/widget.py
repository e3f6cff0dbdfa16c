"""The `AttractorViewer` widget."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_tables
from edm_widgets.embedding.coordinates import validate_embedding
from edm_widgets.embedding.embed import embed
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.forecasting.skill import Skill
from edm_widgets.plotting.controls import (
    build_embedding_controls,
    build_rotation_controls,
    find_nearest_origin,
)
from edm_widgets.preprocessing.series_statistics import SMOOTH_AUTOCORRELATION
from edm_widgets.scene.controls import Control, Slider, Switch
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.attractor_viewer.scene import build_scene
from edm_widgets.widgets.explorers.attractor_viewer.settings import AttractorSettings, AttractorViewData
from edm_widgets.widgets.explorers.attractor_viewer.tour import TOUR


def _read_data(settings: AttractorSettings) -> AttractorSettings:
    (table,) = build_tables(settings.groups, x=settings.data)
    return replace(settings, table=table, timeline=table.timeline)


def _is_smooth(table: Table) -> bool:
    """Return whether the first column has a high lag-1 autocorrelation."""
    values = table.values[0]
    return Skill.from_arrays(values, table.timeline.shift_values(values, 1)).rho > SMOOTH_AUTOCORRELATION


def _resolve_defaults(settings: AttractorSettings, context: ComputeContext) -> AttractorSettings:
    is_smooth = context.compute_inline(_is_smooth, settings.table)
    return replace(settings, is_smooth=is_smooth).with_defaults(
        E=3 if len(settings.table.names) == 1 else 1, time=min(40, settings.row_count - 1), lines=is_smooth
    )


def _embed_table(table: Table, E: int, tau: int) -> tuple[FloatArray, IntArray]:
    """Return the read-only delay embedding, and the rows whose state has no missing value."""
    states = embed(table, E=E, tau=tau)
    states.flags.writeable = False
    complete_rows = np.flatnonzero(~np.isnan(states).any(axis=1))
    if not len(complete_rows):
        raise InsufficientDataError(
            f"With E {E} and tau {tau}, every state contains a missing value. Lower E or tau."
        )
    return states, complete_rows


def _compute_view_data(settings: AttractorSettings, context: ComputeContext) -> AttractorViewData:
    E, tau = validate_embedding(settings.table, settings.E, settings.tau)
    states, complete_rows = context.compute_inline(_embed_table, settings.table, E, tau)
    return AttractorViewData(
        states, complete_rows, find_nearest_origin(complete_rows, settings.time, len(states))
    )


def _compute_result(settings: AttractorSettings, context: ComputeContext) -> FloatArray:
    return _compute_view_data(settings, context).states


def _build_controls(settings: AttractorSettings) -> list[Control]:
    return [
        Slider("time", "time", 0, settings.row_count - 1, has_play_button=True, is_primary=True),
        *build_embedding_controls("E", "tau"),
        Switch("lines", "join states"),
        *build_rotation_controls((settings.E or 1) * len(settings.table.names)),
    ]


class AttractorViewer(Explorer[AttractorSettings, FloatArray, AttractorViewData]):
    """A time series beside its delay embedding in two or three dimensions.

    Drag the state space to rotate it, and press Play to follow one state through time.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The time series. Sets the trait `data`.
    E : int, optional
        Embedding dimension: lags of each column in a state. By default 3 for one column and 1 for several.
    tau : int, default 1
        Delay between lags, in time steps.
    time : int, optional
        Row of the highlighted state. By default 40, or the last row of a shorter series.
    lines : bool, optional
        Whether to join consecutive states. By default true if the series is smooth.
    groups : array-like, str or list of str, optional
        The replicate label of each row, or the names of the columns that hold the labels.
    azimuth : float, default 35.0
        Rotation of 3-D panels about the vertical axis, in degrees.
    elevation : float, default 20.0
        Tilt of 3-D panels, in degrees.
    tour : bool, default False
        Whether to build the figure up in stages.
    stage : int, optional
        Zero-based index into `stages`. By default 0 if `tour` is true, and otherwise the complete widget.
    panels : str or sequence of str, optional
        The panels to show, from "series" and "states". By default all.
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
    result : ndarray of shape (rows, coordinates) or None
        `embed` of the data. None while an error is displayed.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Takens, F. (1981). Detecting strange attractors in turbulence. Lecture Notes in Mathematics 898:
       366-381.
    .. [2] Sauer, T., Yorke, J. A. & Casdagli, M. (1991). Embedology. Journal of Statistical Physics 65:
       579-616.

    Examples
    --------
    >>> edm.AttractorViewer(edm.systems.lorenz().x, tau=2)
    AttractorViewer(x, E 3, tau 2: 996 states, sd 7.863)
    """

    compute_spec = ComputeSpec(AttractorSettings, _read_data, [_resolve_defaults], _compute_result)
    view_spec = ViewSpec(
        [("tall", ["series", "states"])], _build_controls, _compute_view_data, build_scene, TOUR
    )

    def __init__(
        self,
        x: DataLike | None = None,
        *,
        E: int | None = None,
        tau: int = 1,
        time: int | None = None,
        lines: bool | None = None,
        groups: GroupsLike = None,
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
