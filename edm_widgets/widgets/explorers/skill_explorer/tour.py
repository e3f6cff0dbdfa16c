"""The tour of `SkillExplorer`: from one set of forecasts to a skill curve with baselines."""

from edm_widgets.results.base import format_fixed
from edm_widgets.scene.elements import Markers, Scene
from edm_widgets.scene.palette import SERIES_COLOURS
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.skill_explorer.settings import SkillSettings, SkillViewData


def _get_control_traits(settings: SkillSettings) -> list[str]:
    return [settings.vary, "series" if len(settings.setups) > 1 else "noise"]


def _build_forecasts_stage(settings: SkillSettings, view_data: SkillViewData, scene: Scene) -> Scene:
    rho = format_fixed(view_data.forecast.rho, 2)
    caption = (
        f"Each dot is one forecast against what happened, and their correlation, rho {rho}, is the skill."
    )
    colours = {"Each dot": SERIES_COLOURS[settings.series]}
    return Scene({"agreement": scene.panels["agreement"]}, caption, caption_colours=colours)


def _build_point_stage(settings: SkillSettings, view_data: SkillViewData, scene: Scene) -> Scene:
    caption = (
        f"All those forecasts are now one point, whose height is their skill: move {settings.vary} to get"
        " another."
    )
    panel = scene.panels["skill"].select_layers("marked")
    marker, colour = panel.layers["marked"], SERIES_COLOURS[settings.series]
    panel.layers["point"] = Markers(marker.x, marker.y, colour, size=11)
    return Scene({"skill": panel}, caption, caption_colours={"one point": colour})


def _build_curve_stage(settings: SkillSettings, view_data: SkillViewData, scene: Scene) -> Scene:
    scan = view_data.scans[settings.series]
    first, last = (
        f"{format_fixed(scan.rho[index], 2)} at {scan.vary} {scan.values[index]}"
        for index in (scan.values.argmin(), scan.values.argmax())
    )
    caption = f"The points for every {settings.vary} make a curve of skill, from {first} to {last}."
    panel = scene.panels["skill"].select_layers("skill", "best", "marked")
    return Scene({"skill": panel}, caption, caption_colours={"curve": SERIES_COLOURS[settings.series]})


def _build_baselines_stage(settings: SkillSettings, view_data: SkillViewData, scene: Scene) -> Scene:
    caption = (
        "Skill counts only where it beats two simple rivals: a linear model, and persistence, which is"
        " “the same as now”."
    )
    colours = {"persistence": "grey"} | ({"linear model": "red"} if len(settings.setups) == 1 else {})
    return Scene({"skill": scene.panels["skill"].drop_layers("previous")}, caption, caption_colours=colours)


TOUR: list[TourStage[SkillSettings, SkillViewData]] = [
    TourStage("Skill", _get_control_traits, _build_forecasts_stage),
    TourStage("One point", _get_control_traits, _build_point_stage),
    TourStage("A curve", _get_control_traits, _build_curve_stage),
    TourStage("The baselines", _get_control_traits, _build_baselines_stage),
]
