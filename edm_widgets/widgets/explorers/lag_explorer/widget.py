"""The `LagExplorer` widget."""

from collections.abc import Sequence
from dataclasses import replace

from edm_widgets.crossmap.lags import LagScanResult, scan_lags_in_both_directions
from edm_widgets.data.option_types import DataLike, GroupsLike, IntOrSequence, RowSelection
from edm_widgets.forecasting import simplex
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.plotting.controls import build_embedding_controls
from edm_widgets.scene.controls import Control, Slider
from edm_widgets.validation import is_sequence, to_value_list
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.common.controls import build_optional_dimension_control
from edm_widgets.widgets.explorers.common.variable_pair import (
    DirectionSetups,
    pack_pair_data,
    read_direction_setups,
)
from edm_widgets.widgets.explorers.lag_explorer.scene import build_scene
from edm_widgets.widgets.explorers.lag_explorer.settings import LagSettings, LagViewData
from edm_widgets.widgets.explorers.lag_explorer.tour import TOUR


def _read_data(settings: LagSettings) -> LagSettings:
    setups = read_direction_setups(settings, "LagExplorer")
    return replace(settings, setups=setups, timeline=setups[0].target.timeline)


def _compute_result(settings: LagSettings, context: ComputeContext) -> LagScanResult:
    lags = tuple(to_value_list("lags", settings.lags))
    return context.compute_required(
        scan_lags_in_both_directions, settings.setups, lags, settings.E, settings.tau, settings.theiler
    )


def _resolve_lag_bounds(settings: LagSettings, context: ComputeContext) -> LagSettings:
    lags = _compute_result(settings, context).x_drives_y.values
    return replace(settings, lag_bounds=(int(lags.min()), int(lags.max())))


def _cross_map_at_lag(
    setups: DirectionSetups, dimensions: tuple[int, ...], tau: int, tp: int, theiler: int | None
) -> list[Forecast]:
    """Cross map each direction at lag `tp`, with the full library and that direction's E."""
    return [
        simplex.compute_forecast(setup.build_problem(E, tau, tp, theiler))
        for setup, E in zip(setups, dimensions, strict=True)
    ]


def _compute_view_data(settings: LagSettings, context: ComputeContext) -> LagViewData:
    lag_scan = _compute_result(settings, context)
    dimensions = tuple(scan.settings["E"] for scan in (lag_scan.x_drives_y, lag_scan.y_drives_x))
    forecasts = context.compute_required(
        _cross_map_at_lag, settings.setups, dimensions, settings.tau, settings.tp, settings.theiler
    )
    return LagViewData(lag_scan, forecasts)


def _build_controls(settings: LagSettings) -> list[Control]:
    return [
        Slider("tp", "tp", *settings.lag_bounds, is_primary=True),
        build_optional_dimension_control(),
        *build_embedding_controls("tau", "theiler"),
    ]


class LagExplorer(Explorer[LagSettings, LagScanResult, LagViewData]):
    """Cross-map skill against lag, in both directions.

    A cause precedes its effect, so the skill of a true link should peak at a lag that is not positive.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The first variable, or a table with both variables as its two columns. Sets the trait `data`.
    y : array-like or Series, optional
        The second variable. If given, the trait `data` is the tuple ``(x, y)``.
    tp : int or sequence of int, default 0
        The marked lag, where negative is the past. A sequence sets `lags` instead, as in `ccm_lags`.
    lags : sequence of int, default range(-8, 9)
        The lags to scan.
    E : int, optional
        Embedding dimension. By default it is selected for each direction.
    tau : int, default 1
        Delay between lags, in time steps.
    theiler : int, optional
        Theiler window: library rows within this many steps of an origin are excluded. By default it is
        estimated from the data.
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
    tour : bool, default False
        Whether to build the figure up in stages.
    stage : int, optional
        Zero-based index into `stages`. By default 0 if `tour` is true, and otherwise the complete widget.
    panels : str or sequence of str, optional
        The panels to show, from "skill", "forward" and "backward". By default all.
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
    result : LagScanResult or None
        The `ccm_lags` result. None while an error is displayed.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Ye, H., Deyle, E. R., Gilarranz, L. J. & Sugihara, G. (2015). Distinguishing time-delayed causal
       interactions using convergent cross mapping. Scientific Reports 5: 14750.

    Examples
    --------
    >>> edm.LagExplorer(edm.systems.delayed_logistic(delay=4), E=2)
    LagExplorer(x drives y 0... at -5, y drives x 0... at -1)
    """

    compute_spec = ComputeSpec(LagSettings, _read_data, [_resolve_lag_bounds], _compute_result)
    view_spec = ViewSpec(
        [("medium", ["skill"]), ("small", ["forward", "backward"])],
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
        tp: IntOrSequence = 0,
        lags: IntOrSequence = range(-8, 9),
        E: int | None = None,
        tau: int = 1,
        theiler: int | None = None,
        library: RowSelection = None,
        predict: RowSelection = None,
        where: RowSelection = None,
        groups: GroupsLike = None,
        scale: bool = True,
        tour: bool = False,
        stage: int | None = None,
        panels: str | Sequence[str] | None = None,
        controls: Sequence[str] | None = None,
        large: bool = False,
        background: bool = False,
        **kwargs: object,
    ) -> None:
        keywords = self._passed_keywords
        if is_sequence(tp):
            keywords["lags"] = keywords.pop("tp")
        super().__init__(pack_pair_data(x, y), **keywords)
