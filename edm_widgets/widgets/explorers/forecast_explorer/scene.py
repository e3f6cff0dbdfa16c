"""The scene of `ForecastExplorer`: a fan chart, the errors, the lags' relevance and a driver's effect."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.forecasting.skill import Skill
from edm_widgets.plotting.time_axis import build_time_axis
from edm_widgets.plotting.time_series import build_series_line
from edm_widgets.results.base import format_significant
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_band, build_bar_panel
from edm_widgets.scene.elements import Dots, Layer, Line, Markers, Panel, Scene
from edm_widgets.scene.geometry import join_polylines
from edm_widgets.scene.text import format_count, format_with_common_precision, shorten_name
from edm_widgets.widgets.explorers.common.controls import build_nearest_x_handler
from edm_widgets.widgets.explorers.forecast_explorer.settings import (
    FanChartSettings,
    FanChartViewData,
    FanForecast,
    ScenarioForecast,
)

DISPLAYED_PATH_COUNT = 12
DISPLAYED_LAG_COUNT = 5
BASELINE_LABELS = {
    "persistence": "no change",
    "seasonal": "one cycle ago",
    "mean": "the mean",
    "linear": "linear model",
}
LABEL_COLOURS = {
    "forecast": "red",
    "no change": "grey",
    "one cycle ago": "pink",
    "the mean": "sky",
    "linear model": "navy",
}


def build_scene(settings: FanChartSettings, view_data: FanChartViewData) -> Scene:
    """Build the scene. While a forecast is pending its panels are empty, so that the layout is stable."""
    fan, scenario = view_data
    rmse = compute_rmse_by_label(settings, fan)
    best_baseline = find_best_baseline(rmse)
    fan_panel = build_fan_panel(settings, view_data).drop_layers("paths")
    fan_panel.layers = {
        key: layer
        for key, layer in fan_panel.layers.items()
        if not key.startswith("baseline") or layer.label == best_baseline
    }
    errors_title = "Errors from this origin" if rmse or fan is None else "No outcomes to score"
    panels = {
        "fan": fan_panel,
        "errors": build_bar_panel(
            errors_title, "typical miss (RMSE)", rmse, LABEL_COLOURS, format_significant
        ),
        "lags": _build_relevance_panel({} if fan is None else fan.frame.attrs["chosen"]["relevance"]),
    }
    if settings.driver:
        panels["effect"] = _build_effect_panel(settings, scenario)
    if fan is None:
        origin_time = settings.timeline.format_row_time(settings.origin)
        return Scene(panels, f"Learning a rule from what is known by {origin_time}…", "working")

    name = shorten_name(settings.setup.target.names[0])
    first_step, first_time = fan.frame.iloc[0], settings.timeline.format_row_time(settings.origin, 1)
    predicted, lower, upper = format_with_common_precision(
        [first_step.predicted, first_step.lower, first_step.upper], first_step.upper - first_step.lower, 2
    )
    caption = (
        f"The forecast of {name} for {first_time} is {predicted}, with a {settings.level:.0%} interval from"
        f" {lower} to {upper}. {' '.join(fan.frame.attrs['remarks'])}"
    )
    if scenario:
        caption += f" The nudge is {format_nudge(settings)}. {scenario.effects.attrs['remarks'][0]}"
    summary = f"origin {settings.origin}, {format_count(settings.steps, 'step')}: next {predicted}"
    if rmse:
        summary += f", RMSE {format_significant(rmse['forecast'])}"
    return Scene(panels, caption, summary, caption_colours={"forecast": "red"})


def _get_observed_future(settings: FanChartSettings) -> FloatArray:
    """Return the target at each step after the origin, or NaN if its replicate has no value there."""
    step_indices, values = settings.timeline.step_indices, settings.setup.target.values[0]
    horizons = np.arange(1, settings.steps + 1)
    rows = np.minimum(settings.origin + horizons, len(values) - 1)
    is_in_replicate = step_indices[rows] - step_indices[settings.origin] == horizons
    return np.where(is_in_replicate, values[rows], np.nan)


def compute_rmse_by_label(settings: FanChartSettings, fan: FanForecast | None) -> dict[str, float]:
    """Return the RMSE of the forecast, then of each baseline that is scored on as many observations.

    The result is empty if there is no forecast or no observation.
    """
    if fan is None:
        return {}
    predictions = {"forecast": fan.frame.predicted.to_numpy()}
    predictions |= {BASELINE_LABELS[name]: predicted for name, predicted in fan.baselines.items()}
    observed = _get_observed_future(settings)
    skills = {label: Skill.from_arrays(predicted, observed) for label, predicted in predictions.items()}
    return {label: skill.rmse for label, skill in skills.items() if skill.n == skills["forecast"].n > 0}


def find_best_baseline(rmse: dict[str, float]) -> str:
    """Return the label of the baseline with the lowest RMSE, or that of persistence if none is scored."""
    return min(list(rmse)[1:], key=lambda label: rmse[label], default=BASELINE_LABELS["persistence"])


def format_nudge(settings: FanChartSettings) -> str:
    """Return the driver and its change, such as "temperature +1"."""
    return f"{shorten_name(settings.driver)} {settings.nudge:+g}"


def _get_history_rows(settings: FanChartSettings) -> IntArray:
    """Return the displayed rows up to and including the origin, within its replicate."""
    origin, replicate_indices = settings.origin, settings.timeline.replicate_indices
    rows = np.arange(max(0, origin - max(18, settings.steps)), origin + 1)
    return rows[replicate_indices[rows] == replicate_indices[origin]]


def build_fan_panel(settings: FanChartSettings, view_data: FanChartViewData) -> Panel:
    """Plot the history, the later observations and every available forecast. A click sets `origin`."""
    timeline, values, origin = settings.timeline, settings.setup.target.values[0], settings.origin
    history_rows, forecast_rows = _get_history_rows(settings), origin + np.arange(settings.steps + 1)
    background, foreground = _build_forecast_layers(settings, view_data, forecast_rows)
    layers: dict[str, Layer] = {
        **background,
        "history": build_series_line(timeline, history_rows, values, "blue"),
        "observed": Dots(
            forecast_rows[1:], _get_observed_future(settings), "foreground", "what happened", size=6
        ),
        **foreground,
        "origin": Markers(
            origin, values[origin], "blue", "origin", size=11, rows=[origin], has_inline_label=True
        ),
    }
    y_values = [layer.y for key, layer in layers.items() if key != "paths"]
    return Panel(
        "The forecast from here",
        build_time_axis(timeline, history_rows[0], forecast_rows[-1]),
        build_axis(shorten_name(settings.setup.target.names[0]), *y_values),
        layers,
        build_nearest_x_handler("origin", np.r_[history_rows, forecast_rows[forecast_rows < len(values)]]),
        timeline=timeline,
    )


def _build_forecast_layers(
    settings: FanChartSettings, view_data: FanChartViewData, rows: IntArray
) -> tuple[dict[str, Layer], dict[str, Layer]]:
    """Return the layers behind the observations and those in front of them. `rows` starts at the origin."""
    fan, scenario = view_data
    if fan is None:
        return {}, {}
    origin_value = settings.setup.target.values[0, settings.origin]

    def prepend_origin(values: ArrayLike) -> FloatArray:
        return np.r_[origin_value, values]

    paths = np.array([prepend_origin(path) for path in fan.paths.T[:DISPLAYED_PATH_COUNT]])
    lower, upper = prepend_origin(fan.frame.lower), prepend_origin(fan.frame.upper)
    background: dict[str, Layer] = {
        "interval": build_band(rows, lower, upper, "red", f"{settings.level:.0%} interval"),
        "paths": Line(*join_polylines(rows, paths), "red", "possible futures", size=1.2, opacity=0.45),
    }
    for name, predicted in fan.baselines.items():
        label = BASELINE_LABELS[name]
        background[f"baseline {name}"] = Line(
            rows,
            prepend_origin(predicted),
            LABEL_COLOURS[label],
            label,
            size=1.8,
            is_dashed=True,
            has_inline_label=True,
        )
    foreground: dict[str, Layer] = {
        "forecast": Line(
            rows, prepend_origin(fan.frame.predicted), "red", "forecast", size=2.5, has_inline_label=True
        )
    }
    if scenario:
        foreground["scenario"] = Line(
            rows,
            prepend_origin(scenario.predicted),
            "green",
            format_nudge(settings),
            size=2.5,
            has_inline_label=True,
        )
    return background, foreground


def _build_relevance_panel(relevance: Mapping[str, float]) -> Panel:
    """Plot a bar for each of the most relevant lagged coordinates."""
    most_relevant = dict(sorted(relevance.items(), key=lambda item: -item[1])[:DISPLAYED_LAG_COUNT])
    return build_bar_panel(
        "Which values matter", "share of the rule's response", most_relevant, {}, "{:.2f}".format
    )


def _build_effect_panel(settings: FanChartSettings, scenario: ScenarioForecast | None) -> Panel:
    """Plot the one-step effect of the nudge over the last 60 rows. It is empty while `scenario` is None."""
    title = f"Effect of {format_nudge(settings)}, at the latest times"
    if scenario is None:
        x_axis = build_time_axis(settings.timeline, _get_history_rows(settings)[0], settings.origin)
        return Panel(title, x_axis, build_axis("next step", -1, 1, tick_count=4), {})
    problem, last_row = scenario.models.adjusted.state_space.problem, scenario.models.origin
    timeline = problem.setup.table.timeline
    is_in_replicate = timeline.replicate_indices[problem.origins] == timeline.replicate_indices[last_row]
    is_displayed = (problem.origins > last_row - 60) & is_in_replicate
    rows, effects = problem.origins[is_displayed], scenario.effects[is_displayed]
    effect, lower, upper, is_outside = (
        effects[column].to_numpy() for column in ("effect", "lower", "upper", "outside")
    )
    inside_rows, outside_rows = rows[~is_outside], rows[is_outside]
    x_axis = build_time_axis(timeline, rows.min(initial=last_row), last_row)
    layers: dict[str, Layer] = {
        "zero": Line([x_axis.low, x_axis.high], 0, "grey", size=1, is_dashed=True),
        "interval": build_band(rows, lower, upper, "green", f"{settings.level:.0%} interval"),
        "effect": Dots(inside_rows, effect[~is_outside], "green", size=5, rows=inside_rows),
        "outside": Dots(
            outside_rows,
            effect[is_outside],
            "grey",
            "unlike any past state: a guess",
            size=5,
            rows=outside_rows,
        ),
    }
    return Panel(
        title, x_axis, build_axis("next step", 0, lower, upper, tick_count=4), layers, timeline=timeline
    )
