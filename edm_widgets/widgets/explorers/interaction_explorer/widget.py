"""The `InteractionExplorer` widget."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray
from edm_widgets.data.adapters import to_pandas
from edm_widgets.data.option_types import DataLike, GroupsLike, RowSelection, TargetLike
from edm_widgets.data.table import Table
from edm_widgets.data.timeline import align_to_index
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.forecasting import smap
from edm_widgets.forecasting.smap import SmapForecast
from edm_widgets.plotting.controls import build_rotation_controls, find_nearest_origin
from edm_widgets.scene.controls import Control, DiscreteSlider, Menu, Slider
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.common.controls import build_theta_control
from edm_widgets.widgets.explorers.common.forecast_settings import (
    read_setup,
    resolve_dimension,
    resolve_problem,
)
from edm_widgets.widgets.explorers.common.local_fit import LocalFit
from edm_widgets.widgets.explorers.interaction_explorer.scene import build_scene
from edm_widgets.widgets.explorers.interaction_explorer.settings import (
    InteractionSettings,
    InteractionViewData,
)
from edm_widgets.widgets.explorers.interaction_explorer.tour import TOUR

RIDGE_VALUES = (0, 1e-5, 3e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
AXIS_REFERENCE_THETA = 6


def _read_data(settings: InteractionSettings) -> InteractionSettings:
    settings = read_setup(settings)
    if settings.jacobian is None:
        return settings
    return replace(settings, true_slopes=_align_jacobian(settings.jacobian, settings.setup.table))


def _align_jacobian(jacobian: DataLike, table: Table) -> dict[str, FloatArray]:
    """Return the true slopes of each variable on the rows of `table`.

    A DataFrame is aligned by its index and column names, and any other input by position.
    """
    timeline = table.timeline
    converted = to_pandas(jacobian)
    is_labelled = isinstance(converted, pd.DataFrame)
    frame = pd.DataFrame(converted)
    if not is_labelled and frame.shape[1] == len(table.names):
        frame.columns = table.names
    rows = np.arange(len(timeline)) if timeline.input_rows is None else timeline.input_rows
    true_slopes = {}
    for label, column in frame.items():
        name = str(label)
        values = align_to_index("jacobian", column, timeline.input_index) if is_labelled else column
        if name not in table.names or len(values) != len(rows):
            raise InvalidInputError(
                f"jacobian must have {len(rows)} rows and columns named as in the data, but it has"
                f" {len(values)} rows and a column {name!r}."
            )
        true_slopes[name] = np.full(len(timeline), np.nan)
        true_slopes[name][rows] = values.to_numpy(float)
    return true_slopes


def _resolve_slope(settings: InteractionSettings, context: ComputeContext) -> InteractionSettings:
    """Fill in the defaults of `slope` and `time`, convert an index in `slope` to a name, and validate it."""
    names = settings.slope_names
    target_name = settings.setup.target.names[0]
    default_slope = next((name for name in settings.setup.table.names if name != target_name), names[0])
    settings = settings.with_defaults(slope=default_slope, time=min(40, settings.row_count - 1))
    if settings.slope in range(len(names)):
        settings = replace(settings, slope=names[int(settings.slope)])
    error = InvalidInputError(f"slope must be one of {', '.join(map(repr, names))}, not {settings.slope!r}.")
    return settings.constrain_trait("slope", names, names[0], error)


def _compute_result(settings: InteractionSettings, context: ComputeContext) -> SmapForecast:
    return context.compute_required(smap.compute_forecast, settings.problem, settings.theta, settings.ridge)


def _compute_standard_errors(forecast: SmapForecast) -> FloatArray:
    return forecast.standard_errors.to_numpy()


def _compute_slope_ranges(problem: ForecastProblem) -> FloatArray:
    """Return the central 99% range of each slope at AXIS_REFERENCE_THETA, with shape (2, coordinates).

    An axis that spans this range stays fixed while a lower theta or a higher ridge shrinks the slopes.
    """
    slopes = smap.compute_forecast(problem, AXIS_REFERENCE_THETA).coefficients.iloc[:, 1:]
    return np.quantile(slopes, [0.005, 0.995], axis=0)


def _compute_view_data(settings: InteractionSettings, context: ComputeContext) -> InteractionViewData:
    problem = settings.problem
    forecast = _compute_result(settings, context)
    standard_errors = context.compute_optional(_compute_standard_errors, forecast)
    slope_ranges = context.compute_optional(_compute_slope_ranges, problem)
    row = min(max(settings.time, 0), settings.row_count - 1)
    origin = find_nearest_origin(problem.origins, row, settings.row_count)
    fit = LocalFit.from_problem(problem, origin, settings.theta, settings.ridge)
    return InteractionViewData(forecast, standard_errors, slope_ranges, fit)


def _build_controls(settings: InteractionSettings) -> list[Control]:
    names, target = settings.slope_names, shorten_name(settings.setup.target.names[0])
    return [
        Menu("slope", "effect of", {name: f"{shorten_name(name)} on {target}" for name in names}),
        build_theta_control(),
        DiscreteSlider("ridge", "ridge", RIDGE_VALUES),
        Slider("time", "time", 0, settings.row_count - 1, has_play_button=True),
        *build_rotation_controls(len(names)),
    ]


class InteractionExplorer(Explorer[InteractionSettings, SmapForecast, InteractionViewData]):
    """S-map coefficients, as interaction strengths, through time and across the state space.

    Each coefficient estimates the partial derivative of the target, `tp` steps ahead, with respect to one
    state coordinate.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The time series. Sets the trait `data`.
    target : str or array-like, optional
        The variable to forecast: a column name or a series. By default the first column.
    slope : str or int, optional
        The displayed coefficient: the name or the index of a state coordinate. By default the first column
        that is not the target.
    theta : float, default 4.0
        Localisation parameter of the S-map.
    ridge : float, default 0.0
        L2 penalty on the slopes of the S-map.
    time : int, optional
        The highlighted row. By default 40, or the last row of a shorter series.
    jacobian : DataFrame or 2-D array, optional
        The true coefficients to overlay, with a row for each row of `x` and a column for each variable.
    E : int, optional
        Embedding dimension: lags of each column in a state. By default 2 for one column and 1 for several.
    tau : int, default 1
        Delay between lags, in time steps.
    tp : int, default 1
        Forecast horizon, in time steps.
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
    azimuth : float, default 35.0
        Rotation of 3-D panels about the vertical axis, in degrees.
    elevation : float, default 20.0
        Tilt of 3-D panels, in degrees.
    tour : bool, default False
        Whether to build the figure up in stages.
    stage : int, optional
        Zero-based index into `stages`. By default 0 if `tour` is true, and otherwise the complete widget.
    panels : str or sequence of str, optional
        The panels to show, from "slopes", "states" and "truth". By default all.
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
        The `smap` forecast, with its `coefficients`. None while an error is displayed.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Deyle, E. R., May, R. M., Munch, S. B. & Sugihara, G. (2016). Tracking and forecasting ecosystem
       interactions in real time. Proceedings of the Royal Society B 283: 20152258.
    .. [2] Cenci, S., Sugihara, G. & Saavedra, S. (2019). Regularized S-map for inference and forecasting
       with noisy ecological time series. Methods in Ecology and Evolution 10: 650-660.

    Examples
    --------
    >>> food_web, jacobian = edm.systems.five_species(300), edm.systems.five_species_jacobian(300)
    >>> edm.InteractionExplorer(food_web, target="consumer 1", slope="predator 1", jacobian=jacobian, theta=8)
    InteractionExplorer(predator 1 on consumer 1, theta 8: mean -0..., rho with truth 0...)
    """

    compute_spec = ComputeSpec(
        InteractionSettings, _read_data, [resolve_dimension, resolve_problem, _resolve_slope], _compute_result
    )
    view_spec = ViewSpec(
        [("small", ["slopes"]), ("medium", ["states", "truth"])],
        _build_controls,
        _compute_view_data,
        build_scene,
        TOUR,
    )

    def __init__(
        self,
        x: DataLike | None = None,
        *,
        target: TargetLike = None,
        slope: str | int | None = None,
        theta: float = 4.0,
        ridge: float = 0.0,
        time: int | None = None,
        jacobian: DataLike | None = None,
        E: int | None = None,
        tau: int = 1,
        tp: int = 1,
        theiler: int | None = None,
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
