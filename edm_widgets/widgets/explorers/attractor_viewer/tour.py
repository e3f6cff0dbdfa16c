"""The tour of `AttractorViewer`: from a series to its attractor."""

from dataclasses import replace

import numpy as np

from edm_widgets.scene.elements import Scene
from edm_widgets.scene.text import format_count, shorten_name
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.attractor_viewer.settings import AttractorSettings, AttractorViewData


def _build_series_stage(settings: AttractorSettings, view_data: AttractorViewData, scene: Scene) -> Scene:
    table = settings.table
    panel = scene.panels["series"].select_layers("series", "current")
    panel.layers["current"] = panel.layers["current"].take(slice(1))
    subject = (
        shorten_name(table.names[0]) if len(table.names) == 1 else format_count(len(table.names), "variable")
    )
    time_text = table.timeline.format_row_time(view_data.current_row)
    caption = f"This is a record of {subject} through time, and now is {time_text}."
    return Scene({"series": panel}, caption, caption_colours={"now": "red"})


def _build_lags_stage(settings: AttractorSettings, view_data: AttractorViewData, scene: Scene) -> Scene:
    coordinate_count = view_data.states.shape[1]
    if settings.E > 1:
        caption = (
            f"Take the value now and {format_count(settings.E - 1, 'earlier one')},"
            f" {format_count(settings.tau, 'step')} apart: these {coordinate_count} numbers make one state."
        )
    elif coordinate_count > 1:
        caption = f"Take the value now of each variable: these {coordinate_count} numbers make one state."
    else:
        caption = "With E at 1 a state is only the value now, so raise E to add earlier values."
    return Scene({"series": scene.panels["series"]}, caption, caption_colours={"now": "red"})


def _build_point_stage(settings: AttractorSettings, view_data: AttractorViewData, scene: Scene) -> Scene:
    panels = {"series": scene.panels["series"], "states": scene.panels["states"].select_layers("current")}
    mapping_text = (
        "the first three numbers each to an axis of its own"
        if view_data.states.shape[1] > 3
        else "each number to its own axis"
    )
    return Scene(
        panels, f"Carry {mapping_text}, and the state becomes one point.", connectors=scene.connectors
    )


def _build_trajectory_stage(settings: AttractorSettings, view_data: AttractorViewData, scene: Scene) -> Scene:
    panel = scene.panels["states"]
    states = panel.layers["states"]
    # Interpolated points have row -1, so the running maximum assigns each to the state before it.
    earlier_states = states.take(np.maximum.accumulate(states.rows) < view_data.current_row)
    panels = {
        "series": scene.panels["series"],
        "states": replace(panel, layers=panel.layers | {"states": earlier_states}),
    }
    caption = "Press play: as time passes the point moves, and leaves the earlier states behind it."
    return Scene(panels, caption, connectors=scene.connectors, caption_colours={"earlier states": "blue"})


def _build_attractor_stage(settings: AttractorSettings, view_data: AttractorViewData, scene: Scene) -> Scene:
    caption = (
        f"Where a rule is at work, all {len(view_data.complete_rows):,} states keep to one shape, the"
        " attractor, whereas random numbers would fill a cloud."
    )
    panel = scene.panels["states"].select_layers("states")
    return Scene({"states": panel}, caption, caption_colours={"states": "blue"})


TOUR: list[TourStage[AttractorSettings, AttractorViewData]] = [
    TourStage("A series", ["time"], _build_series_stage),
    TourStage(
        "A state",
        lambda settings: ["time", "E"] if len(settings.table.names) > 1 else ["E", "tau"],
        _build_lags_stage,
    ),
    TourStage("A point", ["time"], _build_point_stage),
    TourStage("The point moves", ["time"], _build_trajectory_stage),
    TourStage(
        "All the states",
        lambda settings: ["tau" if (settings.E or 1) > 1 else "E", "azimuth"],
        _build_attractor_stage,
    ),
]
