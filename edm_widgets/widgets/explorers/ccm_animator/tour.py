"""The tour of `CCMAnimator`: from two series to convergence."""

from dataclasses import replace

from edm_widgets.scene.elements import Scene
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.ccm_animator.settings import CCMSettings, CCMViewData
from edm_widgets.widgets.explorers.common.variable_pair import (
    DIRECTION_COLOURS,
    DIRECTIONS,
    build_pair_panel,
    format_cause_and_effect,
)


def _build_series_stage(settings: CCMSettings, view_data: CCMViewData, scene: Scene) -> Scene:
    cause, effect = format_cause_and_effect(settings.problem.setup)
    caption = (
        f"If {cause} drives {effect}, then {effect} carries a record of {cause}, so we test the link by"
        f" estimating {cause} from {effect}."
    )
    return Scene({"series": build_pair_panel(settings.problem.setup, settings.selected)}, caption)


def _build_shaded_states_stage(settings: CCMSettings, view_data: CCMViewData, scene: Scene) -> Scene:
    cause, effect = format_cause_and_effect(settings.problem.setup)
    panel = scene.panels["effect"].select_layers("all")
    panel.layers["all"] = replace(panel.layers["all"], size=5, opacity=1)
    caption = (
        f"Colour each state of {effect} by {cause}: bands of colour mean that the record is there, and a"
        " jumble that it is not."
    )
    return Scene({"effect": replace(panel, on_click=None)}, caption)


def _select_connected_panels(scene: Scene, caption: str) -> Scene:
    """Return a scene of both state panels and the connectors between them."""
    panels = {name: scene.panels[name] for name in ("effect", "cause")}
    return Scene(panels, caption, connectors=scene.connectors, caption_colours={"neighbours": "orange"})


def _build_neighbours_stage(settings: CCMSettings, view_data: CCMViewData, scene: Scene) -> Scene:
    cause, effect = format_cause_and_effect(settings.problem.setup)
    caption = (
        f"Follow neighbours in {effect} to the same times in {cause}: if {cause} drives {effect}, they land"
        " close together."
    )
    return _select_connected_panels(scene, caption)


def _build_reverse_stage(settings: CCMSettings, view_data: CCMViewData, scene: Scene) -> Scene:
    cause, effect = format_cause_and_effect(settings.problem.setup)
    caption = (
        f"Now start from neighbours in {effect}: if {cause} does not drive {effect}, it can be quite"
        " different at those times."
    )
    return _select_connected_panels(scene, caption)


def _build_estimates_stage(settings: CCMSettings, view_data: CCMViewData, scene: Scene) -> Scene:
    cause, effect = format_cause_and_effect(settings.problem.setup)
    caption = (
        f"Averaging {cause} at the neighbours' times gives an estimate of it, from the states of {effect}"
        " alone."
    )
    colour = DIRECTION_COLOURS[settings.direction_index]
    return Scene({"agreement": scene.panels["agreement"]}, caption, caption_colours={"estimate": colour})


def _build_convergence_stage(settings: CCMSettings, view_data: CCMViewData, scene: Scene) -> Scene:
    caption = (
        "Press play: a larger library has nearer neighbours, so the skill of a true link climbs, and a"
        " false one stays low."
    )
    return Scene({"skill": scene.panels["skill"]}, caption)


TOUR: list[TourStage[CCMSettings, CCMViewData]] = [
    TourStage("Two series", ["selected"], _build_series_stage),
    TourStage(
        "The effect remembers the cause",
        ["direction"],
        _build_shaded_states_stage,
        get_overrides=lambda settings: {"zoom": settings.problem.E == 2},
    ),
    TourStage("Neighbours, and their times", ["selected", "size"], _build_neighbours_stage),
    TourStage(
        "The other way round",
        ["selected", "size"],
        _build_reverse_stage,
        get_overrides=lambda settings: {"direction": DIRECTIONS[1 - settings.direction_index]},
    ),
    TourStage("An estimate for every time", ["size", "direction"], _build_estimates_stage),
    TourStage("Convergence", ["size"], _build_convergence_stage),
]
