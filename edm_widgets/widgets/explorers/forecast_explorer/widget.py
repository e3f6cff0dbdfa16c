"""The `ForecastExplorer` widget."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike, GroupsLike, TargetLike
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.exceptions import InsufficientDataError, InvalidInputError
from edm_widgets.forecasting.automatic import (
    build_forecast_frame,
    fit_automatic_model,
    fit_structural_model,
    summarise_paths,
)
from edm_widgets.forecasting.baselines import build_baselines
from edm_widgets.inference.scenario import compute_scenario_effects
from edm_widgets.inference.scenario_model import fit_scenario_model
from edm_widgets.models.gaussian_process.model_selection import select_periods
from edm_widgets.models.gaussian_process.simulation import simulate_paths
from edm_widgets.plotting.controls import build_embedding_controls, find_nearest_origin
from edm_widgets.scene.controls import Control, DiscreteSlider, Menu, Slider
from edm_widgets.scene.text import shorten_name
from edm_widgets.validation import MAX_VALUES, validate_float, validate_fraction, validate_integer
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.common.controls import build_optional_dimension_control
from edm_widgets.widgets.explorers.forecast_explorer.scene import build_scene
from edm_widgets.widgets.explorers.forecast_explorer.settings import (
    DriverModels,
    FanChartSettings,
    FanChartViewData,
    FanForecast,
    OriginModel,
    ScenarioForecast,
)
from edm_widgets.widgets.explorers.forecast_explorer.tour import TOUR

MIN_HISTORY_LENGTH = 15  # observed time steps up to and including the first valid origin


def _read_data(settings: FanChartSettings) -> FanChartSettings:
    input_setup = EmbeddingSetup.from_input(settings.data, settings.target, settings.groups)
    setup, target_column = input_setup.include_variable(input_setup.target)
    timeline = setup.table.timeline
    observed_rows = np.flatnonzero(~np.isnan(setup.target.values[0]))
    observed_steps = timeline.shared_steps[observed_rows]
    first_origin_step = np.unique(observed_steps)[:MIN_HISTORY_LENGTH][-1]
    origins = observed_rows[observed_steps >= first_origin_step]
    return replace(
        settings, setup=setup, target_column=target_column, timeline=timeline, valid_origins=origins
    )


def _resolve_origin(settings: FanChartSettings, context: ComputeContext) -> FanChartSettings:
    """Snap `origin` to a valid row. The default is the last that leaves observations to compare with."""
    steps = validate_integer("steps", settings.steps, 1, MAX_VALUES)
    default_row = max(settings.row_count - 1 - min(steps, settings.timeline.max_replicate_length // 4), 0)
    requested_row = default_row if settings.origin is None else settings.origin
    origin = find_nearest_origin(
        settings.valid_origins, requested_row, settings.row_count, settings.previous_origin
    )
    return replace(settings, origin=origin, previous_origin=origin)


def _resolve_driver(settings: FanChartSettings, context: ComputeContext) -> FanChartSettings:
    """Validate `driver` and `nudge`. A new driver resets the nudge, unless both were assigned together."""
    names = settings.driver_names
    error = InvalidInputError(
        f"driver must be a column other than the target ({', '.join(map(repr, names)) or 'there is none'}),"
        f" not {settings.driver!r:.80}."
    )
    settings = settings.constrain_trait("driver", names, next(iter(names), None), error)
    if settings.driver is None:
        return settings
    is_new_driver = settings.driver != settings.previous_driver
    if settings.nudge is None or (is_new_driver and "nudge" not in settings.assigned_traits):
        nudge_values = settings.nudge_values
        settings = replace(settings, nudge=nudge_values[len(nudge_values) * 3 // 4])
    validate_float("nudge", settings.nudge, -np.inf)
    return replace(
        settings, previous_driver=settings.driver, assigned_traits=settings.assigned_traits - {"nudge"}
    )


def _fit_origin_model(
    setup: EmbeddingSetup, origin: int, E: int | None, tau: int, period: float | None
) -> OriginModel:
    """Fit the automatic model to the rows of every replicate up to the time of `origin`."""
    steps = setup.table.timeline.shared_steps
    past = setup.truncate_after(steps[origin])
    return OriginModel(
        past, fit_automatic_model(past, tau, period, E), int(np.sum(steps[:origin] <= steps[origin]))
    )


def _simulate_fan(
    model: OriginModel, target_column: int, level: float, steps: int, period: float | None
) -> FanForecast:
    """Simulate paths from the origin, and forecast with each baseline that has enough data."""
    dynamics, origins, horizons = model.dynamics, np.array([model.origin]), np.arange(1, steps + 1)
    paths = simulate_paths(dynamics, model.origin, steps)
    target = dynamics.state_space.table.take_column(target_column)
    baselines = {}
    for name, forecast_baseline in build_baselines(select_periods(model.setup.table, period)).items():
        with suppress(InsufficientDataError):
            baselines[name] = forecast_baseline(target, origins, horizons)[0]
    frame = build_forecast_frame(dynamics, target_column, origins, [paths], level)
    return FanForecast(frame, target.clip_to_bounds(paths[target_column]), baselines)


def _fit_driver_models(model: OriginModel, E: int | None, tau: int, period: float | None) -> DriverModels:
    """Fit the models that a nudge perturbs. An attractor model has no data off the attractor."""
    dynamics = model.dynamics
    structural = (
        fit_structural_model(model.setup, tau, period, E) if dynamics.is_attractor_model else dynamics
    )
    return DriverModels(structural, fit_scenario_model(model.setup, E, tau, 1, period)[0], model.origin)


def _simulate_mean(
    models: DriverModels, target_column: int, steps: int, change: Mapping[int, float] | None = None
) -> FloatArray:
    paths = simulate_paths(models.structural, models.origin, steps, change)[target_column]
    return summarise_paths(paths, models.structural, target_column, 0.9)[0]


def _simulate_nudge(
    models: DriverModels, target_column: int, steps: int, level: float, driver_column: int, nudge: float
) -> tuple[FloatArray, pd.DataFrame]:
    """Return the mean of the paths with `nudge` added to the driver, and its one-step effects."""
    change = {driver_column: nudge}
    effects = compute_scenario_effects(models.adjusted, target_column, change, level)
    return _simulate_mean(models, target_column, steps, change), effects


def _compute_model_and_fan(
    settings: FanChartSettings, context: ComputeContext
) -> tuple[OriginModel, FanForecast] | None:
    """Return the model and its forecast without the nudge, or None while either is pending."""
    level = validate_fraction("level", settings.level)
    model = context.compute_preferred(
        _fit_origin_model, settings.setup, settings.origin, settings.E, settings.tau, settings.period
    )
    if model is None:
        return None
    fan = context.compute_preferred(
        _simulate_fan, model, settings.target_column, level, settings.simulated_steps, settings.period
    )
    return None if fan is None else (model, fan.take_first_steps(settings.steps))


def _compute_result(settings: FanChartSettings, context: ComputeContext) -> pd.DataFrame:
    model_and_fan = _compute_model_and_fan(settings, context)
    assert model_and_fan is not None  # a request for the result blocks
    return model_and_fan[1].frame


def _compute_view_data(settings: FanChartSettings, context: ComputeContext) -> FanChartViewData:
    """Return the forecasts that are ready, so that the history is drawn without waiting for slow ones."""
    if (model_and_fan := _compute_model_and_fan(settings, context)) is None:
        return FanChartViewData()
    model, fan = model_and_fan
    if settings.driver is None:
        return FanChartViewData(fan)
    return FanChartViewData(fan, _compute_scenario(settings, context, model, fan))


def _compute_scenario(
    settings: FanChartSettings, context: ComputeContext, model: OriginModel, fan: FanForecast
) -> ScenarioForecast | None:
    """Return the forecast plus the structural model's response to the nudge, or None while it is pending."""
    models = context.compute_preferred(_fit_driver_models, model, settings.E, settings.tau, settings.period)
    if models is None:
        return None
    target, driver = settings.target_column, settings.setup.table.get_column_index(settings.driver)
    steps = settings.simulated_steps
    unperturbed = context.compute_preferred(_simulate_mean, models, target, steps)
    if unperturbed is None:
        return None
    nudged = context.compute_preferred(
        _simulate_nudge, models, target, steps, settings.level, driver, settings.nudge
    )
    if nudged is None:
        return None
    perturbed, effects = nudged
    predicted = fan.frame.predicted.to_numpy() + (perturbed - unperturbed)[: settings.steps]
    return ScenarioForecast(models, settings.setup.target.clip_to_bounds(predicted), effects)


def _build_controls(settings: FanChartSettings) -> list[Control]:
    controls: list[Control] = [
        Slider("origin", "origin", int(settings.valid_origins[0]), settings.row_count - 1, is_primary=True),
        Slider("steps", "steps", 1, max(48, min(settings.timeline.max_replicate_length // 8, 200))),
        *build_embedding_controls("tau"),
        build_optional_dimension_control(),
    ]
    if settings.driver in settings.driver_names:
        controls.append(DiscreteSlider("nudge", "nudge", settings.nudge_values))
    if len(settings.driver_names) > 1:
        controls.append(
            Menu("driver", "driver", {name: shorten_name(name) for name in settings.driver_names})
        )
    return controls


class ForecastExplorer(Explorer[FanChartSettings, pd.DataFrame, FanChartViewData]):
    """The automatic forecast from a movable origin, against the observations and the baselines.

    The Gaussian-process model is refitted to the rows up to each origin.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The time series. Sets the trait `data`.
    origin : int, optional
        Row of the forecast origin; it snaps to the nearest valid origin. By default `steps` rows before the
        end, but at most a quarter of the longest replicate.
    steps : int, default 12
        Number of time steps to forecast.
    level : float, default 0.9
        Nominal coverage of the prediction interval.
    driver : str, optional
        The column that `nudge` perturbs. By default the first column that is not the target.
    nudge : float, optional
        The amount added to `driver` from the origin onwards, in its units. By default about one standard
        deviation.
    E : int, optional
        Number of lags of each column. By default the lags are selected automatically.
    tau : int, default 1
        Delay between lags, in time steps.
    period : float, optional
        Seasonal period in rows, or 0 for none. By default it is detected from the dates and the spectrum.
    target : str or array-like, optional
        The variable to forecast: a column name or a series. By default the first column.
    groups : array-like, str or list of str, optional
        The replicate label of each row, or the names of the columns that hold the labels.
    tour : bool, default False
        Whether to build the figure up in stages.
    stage : int, optional
        Zero-based index into `stages`. By default 0 if `tour` is true, and otherwise the complete widget.
    panels : str or sequence of str, optional
        The panels to show, from "fan", "errors", "lags" and "effect". By default all.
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
    result : DataFrame or None
        `extrapolate` of the rows up to the origin, for the origin's replicate. None while an error is
        displayed.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Munch, S. B., Poynor, V. & Arriaza, J. L. (2017). Circumventing structural uncertainty: a
       Bayesian perspective on nonlinear forecasting for ecology. Ecological Complexity 32: 134-143.

    Examples
    --------
    >>> widget = edm.ForecastExplorer(edm.datasets.lynx(), origin=99, steps=10)
    >>> widget.result.index[[0, -1]].tolist()
    [1921, 1930]
    """

    compute_spec = ComputeSpec(
        FanChartSettings, _read_data, [_resolve_origin, _resolve_driver], _compute_result
    )
    view_spec = ViewSpec(
        [("medium", ["fan"]), ("small", ["errors", "lags"]), ("strip", ["effect"])],
        _build_controls,
        _compute_view_data,
        build_scene,
        TOUR,
    )

    def __init__(
        self,
        x: DataLike | None = None,
        *,
        origin: int | None = None,
        steps: int = 12,
        level: float = 0.9,
        driver: str | None = None,
        nudge: float | None = None,
        E: int | None = None,
        tau: int = 1,
        period: float | None = None,
        target: TargetLike = None,
        groups: GroupsLike = None,
        tour: bool = False,
        stage: int | None = None,
        panels: str | Sequence[str] | None = None,
        controls: Sequence[str] | None = None,
        large: bool = False,
        background: bool = False,
        **kwargs: object,
    ) -> None:
        super().__init__(x, **self._passed_keywords)
