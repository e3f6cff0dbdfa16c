"""The tour of `LibraryAnimator`: from a sparse library to a dense one."""

from edm_widgets.results.base import format_fixed
from edm_widgets.scene.elements import Scene
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.library_animator.settings import LibrarySettings, LibraryViewData


def _build_library_stage(settings: LibrarySettings, view_data: LibraryViewData, scene: Scene) -> Scene:
    caption = (
        f"The library is the states in which we may look for neighbours: here {settings.size:,} of them,"
        " drawn at random."
    )
    panel = scene.panels["states"].select_layers("all", "library")
    return Scene({"states": panel}, caption, caption_colours={"library": "blue"})


def _build_neighbours_stage(settings: LibrarySettings, view_data: LibraryViewData, scene: Scene) -> Scene:
    caption = "Press play: as the library grows, the neighbours of the selected state close in on it."
    colours = {"library": "blue", "neighbours": "orange"}
    return Scene({"states": scene.panels["states"]}, caption, caption_colours=colours)


def _build_forecasts_stage(settings: LibrarySettings, view_data: LibraryViewData, scene: Scene) -> Scene:
    caption = (
        "From this library we forecast every time, and the forecasts correlate"
        f" {format_fixed(view_data.forecast.rho, 2)} with what happened."
    )
    return Scene({"agreement": scene.panels["agreement"]}, caption, caption_colours={"forecasts": "blue"})


def _build_skill_stage(settings: LibrarySettings, view_data: LibraryViewData, scene: Scene) -> Scene:
    caption = "Press play to trace that skill for each size of library, as the mean over many random ones."
    return Scene({"skill": scene.panels["skill"]}, caption, caption_colours={"skill": "blue"})


TOUR: list[TourStage[LibrarySettings, LibraryViewData]] = [
    TourStage("A library", ["size", "seed"], _build_library_stage),
    TourStage("Nearer neighbours", ["size", "selected"], _build_neighbours_stage),
    TourStage("Every forecast", ["size", "seed"], _build_forecasts_stage),
    TourStage("Skill against size", ["size"], _build_skill_stage),
]
