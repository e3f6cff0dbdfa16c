"""The tour of `StabilityExplorer`: from two nearby initial states to the Lyapunov exponent."""

import numpy as np

from edm_widgets.scene.elements import Scene
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.stability_explorer.settings import StabilitySettings, StabilityViewData


def _build_two_trajectories_stage(
    settings: StabilitySettings, view_data: StabilityViewData, scene: Scene
) -> Scene:
    caption = "We learn a rule from the data and run it twice, from one start and from almost the same start."
    panel = scene.panels["futures"].select_layers("history", "start", "reference", "median")
    colours = {"one start": "blue", "almost the same start": "orange"}
    return Scene({"futures": panel}, caption, caption_colours=colours)


def _build_all_trajectories_stage(
    settings: StabilitySettings, view_data: StabilityViewData, scene: Scene
) -> Scene:
    caption = "In chaos, futures that start close together soon fan out, and in a stable system they merge."
    return Scene({"futures": scene.panels["futures"]}, caption, caption_colours={"futures": "orange"})


def _build_separation_stage(settings: StabilitySettings, view_data: StabilityViewData, scene: Scene) -> Scene:
    caption = (
        "Each mark up is ten times more, so if the typical gap between futures keeps doubling, it climbs"
        " in a straight line."
    )
    panel = scene.panels["gap"].select_layers("separation")
    return Scene({"gap": panel}, caption, caption_colours={"the typical gap": "orange"})


def _build_exponent_stage(settings: StabilitySettings, view_data: StabilityViewData, scene: Scene) -> Scene:
    test = view_data.test
    assert test is not None  # in a tour stage, `compute_preferred` waits for it
    exponent_text = (
        "these data cannot give it"
        if np.isnan(test.exponent)
        else f"here it is {test.exponent:z.2g}, and chaos is {test.verdict}"
    )
    caption = (
        "Starts differ, so the Lyapunov exponent is the rate of growth averaged over them all, and chaos"
        f" needs it above 0: {exponent_text}."
    )
    return Scene({"gap": scene.panels["gap"]}, caption, caption_colours={"Lyapunov exponent": "green"})


def _build_eigenvalue_stage(settings: StabilitySettings, view_data: StabilityViewData, scene: Scene) -> Scene:
    caption = (
        "If conditions stayed as at one moment, each step would stretch a small gap by the dominant"
        " eigenvalue, which is unstable above 1."
    )
    colours = {"dominant eigenvalue": "blue", "unstable": "red"}
    return Scene({"eigenvalue": scene.panels["eigenvalue"]}, caption, caption_colours=colours)


TOUR: list[TourStage[StabilitySettings, StabilityViewData]] = [
    TourStage("Two starts", ["time", "steps"], _build_two_trajectories_stage),
    TourStage("Many starts", ["time", "steps"], _build_all_trajectories_stage),
    TourStage("The gap", ["time", "steps"], _build_separation_stage),
    TourStage("The exponent", ["time", "steps"], _build_exponent_stage),
    TourStage("Unstable times", ["time"], _build_eigenvalue_stage),
]
