"""The `ThetaSlider` widget."""

from collections.abc import Sequence

from edm_widgets.data.option_types import DataLike, GroupsLike, RowSelection, TargetLike
from edm_widgets.forecasting import smap
from edm_widgets.forecasting.scan import scan_theta
from edm_widgets.forecasting.smap import SmapForecast
from edm_widgets.plotting.controls import build_embedding_controls, build_rotation_controls
from edm_widgets.scene.controls import Control, Slider
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.common.controls import build_theta_control
from edm_widgets.widgets.explorers.common.forecast_settings import (
    read_setup,
    resolve_dimension,
    resolve_origin,
    resolve_problem,
)
from edm_widgets.widgets.explorers.common.local_fit import LocalFit
from edm_widgets.widgets.explorers.theta_slider.scene import build_scene
from edm_widgets.widgets.explorers.theta_slider.settings import ThetaSettings, ThetaViewData
from edm_widgets.widgets.explorers.theta_slider.tour import TOUR


def _compute_result(settings: ThetaSettings, context: ComputeContext) -> SmapForecast:
    return context.compute_required(smap.compute_forecast, settings.problem, settings.theta, settings.ridge)


def _compute_view_data(settings: ThetaSettings, context: ComputeContext) -> ThetaViewData:
    problem, theta, ridge = settings.problem, settings.theta, settings.ridge
    return ThetaViewData(
        LocalFit.from_problem(problem, settings.selected, theta, ridge),
        context.compute_optional(smap.compute_forecast, problem, theta, ridge),
        context.compute_optional(scan_theta, problem, smap.THETA_GRID, ridge),
    )


def _build_controls(settings: ThetaSettings) -> list[Control]:
    return [
        build_theta_control(),
        Slider("selected", "row", 0, settings.row_count - 1),
        *build_embedding_controls("E", "tau"),
        *build_rotation_controls(settings.coordinate_count + 1),  # the fit has one more axis, for the target
    ]


class ThetaSlider(Explorer[ThetaSettings, SmapForecast, ThetaViewData]):
    """The S-map's weights, local linear fit and forecast skill as functions of theta.

    A library state at distance d from the origin has the weight ``exp(-theta * d / mean(d))``, so theta 0
    gives one global linear model. The fit is drawn as a line for one coordinate, as a plane for two, and
    along its gradient for more.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The time series. Sets the trait `data`.
    theta : float, default 2.0
        Localisation parameter of the S-map.
    ridge : float, default 0.0
        L2 penalty on the slopes of the S-map.
    selected : int, optional
        Row of the highlighted forecast origin; it snaps to the nearest valid origin. By default a row near
        the middle of the series.
    E : int, optional
        Embedding dimension: lags of each column in a state. By default 2 for one column and 1 for several.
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
        The panels to show, from "fit", "states", "kernel", "agreement" and "skill". By default all.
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
    result : SmapForecast or None
        The `smap` forecast. None while an error is displayed.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Sugihara, G. (1994). Nonlinear forecasting for the classification of natural time series.
       Philosophical Transactions of the Royal Society A 348: 477-495.

    Examples
    --------
    >>> widget = edm.ThetaSlider(edm.systems.ricker(), E=2, theta=0)
    >>> linear_rho = widget.result.rho
    >>> widget.theta = 4
    >>> widget.result.rho > linear_rho
    True
    """

    compute_spec = ComputeSpec(
        ThetaSettings, read_setup, [resolve_dimension, resolve_problem, resolve_origin], _compute_result
    )
    view_spec = ViewSpec(
        [("tall", ["fit", "states"]), ("small", ["kernel", "agreement", "skill"])],
        _build_controls,
        _compute_view_data,
        build_scene,
        TOUR,
    )

    def __init__(
        self,
        x: DataLike | None = None,
        *,
        theta: float = 2.0,
        ridge: float = 0.0,
        selected: int | None = None,
        E: int | None = None,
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
