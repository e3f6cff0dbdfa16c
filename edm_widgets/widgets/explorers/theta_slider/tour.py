"""The tour of `ThetaSlider`: from a scatter plot of outcomes to the S-map's skill against theta."""

from dataclasses import replace

from edm_widgets.results.base import format_fixed
from edm_widgets.scene.elements import Scene
from edm_widgets.scene.text import format_count
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.theta_slider.settings import ThetaSettings, ThetaViewData


def _build_outcomes_stage(settings: ThetaSettings, view_data: ThetaViewData, scene: Scene) -> Scene:
    position_text = (
        "over the floor by its two values" if settings.coordinate_count == 2 else "along the bottom"
    )
    caption = (
        f"Each dot is one state, placed {position_text}, and its height is the value that came"
        f" {format_count(settings.tp, 'step')} later."
    )
    panel = scene.panels["fit"].select_layers("library", "selected").with_title("States and their outcomes")
    panel.layers["library"] = replace(panel.layers["library"], shading=None, label="")
    return Scene({"fit": panel}, caption, caption_colours={"Each dot": "blue"})


def _build_weights_stage(settings: ThetaSettings, view_data: ThetaViewData, scene: Scene) -> Scene:
    caption = (
        "States like the selected one get more weight, whatever came after them, and theta sets how"
        " quickly it fades."
    )
    if settings.theta == 0:
        caption = (
            "At theta 0 every state has full weight, so raise theta to favour those near the selected one."
        )
    panel = scene.panels["fit"].select_layers("library", "selected").with_title("States, shaded by weight")
    return Scene({"fit": panel}, caption, caption_colours={"weight": "blue"})


def _build_fit_stage(settings: ThetaSettings, view_data: ThetaViewData, scene: Scene) -> Scene:
    shape = "line" if settings.coordinate_count == 1 else "plane"
    projection_note = ", seen edge-on here," if settings.coordinate_count > 2 else ""
    caption = (
        f"Ordinary regression counts all states alike, but the S-map fits a {shape}{projection_note} by their"
        " weight, and reads the forecast off it."
    )
    colours = {shape: "red", "weight": "blue", "forecast": "red"}
    return Scene({"fit": scene.panels["fit"]}, caption, caption_colours=colours)


def _build_forecasts_stage(settings: ThetaSettings, view_data: ThetaViewData, scene: Scene) -> Scene:
    rho_text = f", rho {format_fixed(view_data.forecast.rho, 2)}," if view_data.forecast else ""
    caption = (
        f"A new fit at every state gives these forecasts, and their correlation with what happened{rho_text}"
        " is the skill."
    )
    return Scene({"agreement": scene.panels["agreement"]}, caption, caption_colours={"forecasts": "blue"})


def _build_skill_stage(settings: ThetaSettings, view_data: ThetaViewData, scene: Scene) -> Scene:
    caption = "If skill rises with theta, local fits beat one fit for all: a sign that the rule is nonlinear."
    return Scene({"skill": scene.panels["skill"]}, caption, caption_colours={"skill": "blue"})


TOUR: list[TourStage[ThetaSettings, ThetaViewData]] = [
    TourStage("What came next", ["selected", "azimuth"], _build_outcomes_stage),
    TourStage("Weights", ["theta", "selected"], _build_weights_stage),
    TourStage("The local fit", ["theta", "selected"], _build_fit_stage),
    TourStage("Every forecast", ["theta"], _build_forecasts_stage),
    TourStage("Is it nonlinear?", ["theta"], _build_skill_stage),
]
