"""The tour of `NeighbourHighlighter`: from a forecast origin to its simplex forecast."""

import numpy as np

from edm_widgets.plotting.time_axis import build_time_axis
from edm_widgets.plotting.time_series import build_series_panel
from edm_widgets.scene.elements import Line, Markers, Scene, Text
from edm_widgets.scene.text import format_count
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.neighbour_highlighter.settings import NeighbourSettings, NeighbourViewData

HISTORY_ROW_COUNT = 25  # displayed before the origin in the first stage


def _build_origin_stage(settings: NeighbourSettings, view_data: NeighbourViewData, scene: Scene) -> Scene:
    table, origin = settings.setup.table, settings.selected
    state_rows, target_row = origin - settings.tau * np.arange(settings.E), origin + settings.tp
    first_row = max(0, min(origin - HISTORY_ROW_COUNT, state_rows[-1] - 5))
    panel = build_series_panel("The series", table, np.arange(first_row, origin + 1))
    panel.x = build_time_axis(table.timeline, first_row, max(origin, target_row) + 2)
    panel.layers |= {
        "target": Line(target_row, [panel.y.low, panel.y.high], "red", size=1.5, is_dashed=True),
        "target label": Text(target_row, (panel.y.low + panel.y.high) / 2, "red", texts=["?"], size=26),
        "state": Markers(
            state_rows,
            table.values[0, state_rows],
            "foreground",
            "our stretch",
            rows=state_rows,
            has_inline_label=True,
        ),
    }
    caption = (
        f"We stand at {table.timeline.format_row_time(origin)}, take the latest"
        f" {format_count(settings.E, 'value')} as our stretch, and ask what comes next."
    )
    return Scene({"series": panel}, caption, caption_colours={"what comes next": "red"})


def _build_neighbour_times_stage(
    settings: NeighbourSettings, view_data: NeighbourViewData, scene: Scene
) -> Scene:
    count_text = format_count(len(view_data.neighbours.rows), "neighbour")
    caption = (
        f"Anywhere else in the record, the stretches most like ours are its {count_text}, numbered from the"
        " best match."
    )
    panel = scene.panels["series"].drop_layers("excluded")
    return Scene({"series": panel}, caption, caption_colours={count_text: "orange"})


def _build_states_stage(settings: NeighbourSettings, view_data: NeighbourViewData, scene: Scene) -> Scene:
    caption = (
        "Draw every stretch as one point, a state, and the neighbours are simply the points nearest to ours."
    )
    panel = scene.panels["states"].drop_layers("simplex", "excluded")
    return Scene({"states": panel}, caption, caption_colours={"one point": "blue", "neighbours": "orange"})


def _build_simplex_stage(settings: NeighbourSettings, view_data: NeighbourViewData, scene: Scene) -> Scene:
    caption = (
        "Close up, the neighbours are the corners of a simplex, and the nearer ones weigh more and are"
        " drawn larger."
    )
    panel = scene.panels["states"].drop_layers("excluded")
    return Scene({"states": panel}, caption, caption_colours={"simplex": "orange"})


def _build_image_stage(settings: NeighbourSettings, view_data: NeighbourViewData, scene: Scene) -> Scene:
    panels = {"states": scene.panels["states"].drop_layers("excluded"), "next": scene.panels["next"]}
    caption = (
        f"We know where each neighbour was {format_count(settings.tp, 'step')} later, and their weighted"
        " average is the forecast."
    )
    colours = {"each neighbour": "orange", "forecast": "red"}
    return Scene(panels, caption, connectors=scene.connectors, caption_colours=colours)


def _build_forecast_stage(settings: NeighbourSettings, view_data: NeighbourViewData, scene: Scene) -> Scene:
    caption = (
        "Back in the series' own terms, the neighbours' outcomes give the forecast,"
        f" {view_data.predicted:.3g}."
    )
    colours = {"outcomes": "orange", "forecast": "red"}
    return Scene({"stretches": scene.panels["stretches"]}, caption, caption_colours=colours)


TOUR: list[TourStage[NeighbourSettings, NeighbourViewData]] = [
    TourStage("What comes next?", ["selected", "E"], _build_origin_stage),
    TourStage("When did it look like this?", ["selected", "E"], _build_neighbour_times_stage),
    TourStage("Alike means near", ["selected"], _build_states_stage, get_overrides=lambda _: {"zoom": False}),
    TourStage("The simplex", ["selected", "E"], _build_simplex_stage, get_overrides=lambda _: {"zoom": True}),
    TourStage(
        "Where the neighbours went",
        ["selected", "tp"],
        _build_image_stage,
        get_overrides=lambda _: {"zoom": True},
    ),
    TourStage("The forecast", ["selected", "tp"], _build_forecast_stage),
]
