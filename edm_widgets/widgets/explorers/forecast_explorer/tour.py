"""The tour of `ForecastExplorer`: from the history to a forecast interval and its baselines."""

from edm_widgets.results.base import format_significant
from edm_widgets.scene.elements import Scene
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.forecast_explorer.scene import (
    LABEL_COLOURS,
    build_fan_panel,
    compute_rmse_by_label,
    find_best_baseline,
    format_nudge,
)
from edm_widgets.widgets.explorers.forecast_explorer.settings import FanChartSettings, FanChartViewData

HISTORY_LAYERS = "history", "origin"


def _build_history_stage(settings: FanChartSettings, view_data: FanChartViewData, scene: Scene) -> Scene:
    caption = (
        f"Pretend that it is {settings.timeline.format_row_time(settings.origin)}, the origin: we learn a"
        " rule for the next step from what is known by then."
    )
    panel = build_fan_panel(settings, view_data).select_layers(*HISTORY_LAYERS)
    return Scene({"fan": panel.with_title("The past")}, caption, caption_colours={"what is known": "blue"})


def _build_paths_stage(settings: FanChartSettings, view_data: FanChartViewData, scene: Scene) -> Scene:
    caption = (
        "We predict one step, add a random miss like those that the rule made in the past, and repeat:"
        " the runs are possible futures."
    )
    panel = build_fan_panel(settings, view_data).select_layers(*HISTORY_LAYERS, "paths")
    return Scene(
        {"fan": panel.with_title("A few of the futures")},
        caption,
        caption_colours={"possible futures": "red"},
    )


def _build_interval_stage(settings: FanChartSettings, view_data: FanChartViewData, scene: Scene) -> Scene:
    level = f"{settings.level:.0%}"
    caption = (
        f"The forecast is the mean of many such futures, and the band holds {level} of them, so it should"
        f" hold {level} of the real values."
    )
    panel = build_fan_panel(settings, view_data).select_layers(
        *HISTORY_LAYERS, "interval", "forecast", "observed"
    )
    return Scene({"fan": panel}, caption, caption_colours={"forecast": "red", "band": "red"})


def _build_baselines_stage(settings: FanChartSettings, view_data: FanChartViewData, scene: Scene) -> Scene:
    rmse = compute_rmse_by_label(settings, view_data.fan)
    caption = (
        "A forecast is only worth having if it beats simpler methods, so move the origin back to score them."
    )
    if len(rmse) > 1:
        baseline = find_best_baseline(rmse)
        caption = (
            f"The forecast typically misses the dots by {format_significant(rmse['forecast'])}, and the best"
            f" of the simpler, dashed methods ({baseline}) by {format_significant(rmse[baseline])}."
        )
    panel = build_fan_panel(settings, view_data).select_layers(
        *HISTORY_LAYERS, "forecast", "observed", "baseline"
    )
    colours = {label: colour for label, colour in LABEL_COLOURS.items() if label in caption}
    return Scene({"fan": panel}, caption, caption_colours=colours)


def _build_inputs_stage(settings: FanChartSettings, view_data: FanChartViewData, scene: Scene) -> Scene:
    """Show the driver's scenario if there is one, and otherwise the relevance of the lags."""
    if view_data.scenario is None:
        caption = (
            "To predict the next value the rule weighs the one now, at t, and earlier ones, most of all"
            " the top one."
        )
        return Scene({"lags": scene.panels["lags"]}, caption)
    caption = (
        f"The rule also uses {shorten_name(settings.driver)}, which it must forecast too: with"
        f" {format_nudge(settings)} at every step from now on, it gives the green line."
    )
    panel = build_fan_panel(settings, view_data).select_layers(*HISTORY_LAYERS, "forecast", "scenario")
    return Scene({"fan": panel}, caption, caption_colours={format_nudge(settings): "green"})


TOUR: list[TourStage[FanChartSettings, FanChartViewData]] = [
    TourStage("The past", ["origin"], _build_history_stage),
    TourStage("Possible futures", ["steps", "origin"], _build_paths_stage),
    TourStage("A forecast and its interval", ["origin", "steps"], _build_interval_stage),
    TourStage("Against simpler methods", ["origin", "steps"], _build_baselines_stage),
    TourStage(
        "What it rests on",
        lambda settings: ["nudge", "driver"] if settings.driver else ["origin"],
        _build_inputs_stage,
    ),
]
