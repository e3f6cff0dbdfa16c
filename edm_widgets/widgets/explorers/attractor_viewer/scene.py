"""The scene of `AttractorViewer`: the series, its states, and connectors between them."""

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.coordinates import Coordinate
from edm_widgets.plotting.captions import format_hidden_coordinates_note
from edm_widgets.plotting.state_space import StateProjection, build_dimension, select_display_coordinates
from edm_widgets.plotting.time_series import (
    VISIBLE_ROW_COUNT,
    build_series_panel,
    build_stacked_panel,
    get_visible_rows,
    stack_series,
)
from edm_widgets.scene.elements import Annotations, Connector, Layer, Markers, Panel, PanelPoint, Scene
from edm_widgets.scene.text import format_count, shorten_name
from edm_widgets.widgets.explorers.attractor_viewer.settings import AttractorSettings, AttractorViewData
from edm_widgets.widgets.explorers.common.controls import build_nearest_x_handler

TRAIL_LENGTH = 12  # states, ending at the current one
AXIS_COLOURS = ("red", "green", "pink")  # of the displayed coordinates, in order of increasing lag
MAX_INTERPOLATED_POINTS = 2_500  # a smooth trajectory is subdivided up to this many points
MAX_STACKED_SERIES = 6


def build_scene(settings: AttractorSettings, view_data: AttractorViewData) -> Scene:
    table, row = settings.table, view_data.current_row
    coordinates = select_display_coordinates(table, settings.E, settings.tau)
    coordinates_by_lag = sorted(coordinates, key=lambda coordinate: coordinate[::-1])
    colours = dict(zip(coordinates_by_lag, AXIS_COLOURS, strict=False))
    dimensions = [
        build_dimension(table, *coordinate)._replace(colour=colours[coordinate]) for coordinate in coordinates
    ]
    projection = StateProjection(table.timeline, dimensions, settings)
    series_panel, series_y = _build_lagged_series_panel(settings, row, colours)
    connectors = [
        Connector(
            PanelPoint("series", row - lag, series_y[column, row - lag]),
            PanelPoint("states", x, y),
            colours[column, lag],
        )
        for (column, lag), x, y in zip(coordinates, *_project_onto_axes(projection, row), strict=True)
        if not np.isnan(x)
    ]
    panels = {"series": series_panel, "states": _build_states_panel(settings, projection, view_data)}
    return Scene(panels, *_format_caption_and_summary(settings, view_data), connectors=connectors)


def _format_caption_and_summary(settings: AttractorSettings, view_data: AttractorViewData) -> tuple[str, str]:
    table = settings.table
    states, complete_rows, row = view_data
    coordinate_count = states.shape[1]
    names = ", ".join(shorten_name(name) for name in table.names[:3]) + (
        ", …" if len(table.names) > 3 else ""
    )
    state_text = f"{settings.E} values of {names}, {format_count(settings.tau, 'step')} apart"
    if settings.E == 1:
        state_text = f"one value of {'each of ' if coordinate_count > 1 else ''}{names}"
    time_text = table.timeline.format_row_time(row)
    if row != settings.time:
        time_text += f", the nearest complete one to {table.timeline.format_row_time(settings.time)}"
    caption = (
        f"Each of the {len(complete_rows):,} states is {state_text}. The dots on the series make the state at"
        f" {time_text}.{format_hidden_coordinates_note(coordinate_count)}"
    )
    summary = (
        f"{shorten_name(names, 40)}, E {settings.E}, tau {settings.tau}: {len(complete_rows)} states, sd"
        f" {states[complete_rows, 0].std():.4g}"
    )
    return caption, summary


def _project_onto_axes(projection: StateProjection, row: int) -> tuple[FloatArray, FloatArray]:
    """Return the position of each coordinate of a state on its axis. In 1-D that is the state itself."""
    if len(projection.dimensions) > 1:
        return projection.project_onto_axes(row)
    return projection.x[[row]], projection.y[[row]]


def _build_states_panel(
    settings: AttractorSettings, projection: StateProjection, view_data: AttractorViewData
) -> Panel:
    """Plot all states, as a trajectory or as dots, and highlight the current state and its trail."""
    _, rows, current_row = view_data
    is_joined = settings.lines and len(projection.dimensions) > 1
    subdivisions = 1
    if is_joined and settings.is_smooth:
        subdivisions = min(max(MAX_INTERPOLATED_POINTS // len(rows), 1), 6)
    trail_rows = rows[(rows <= current_row) & (rows > current_row - (TRAIL_LENGTH if settings.lines else 4))]
    states_layer: Layer
    if is_joined:
        line_width = 1.3 if projection.is_3d else 1
        states_layer = projection.build_trajectory(
            rows, "blue", "states", subdivisions=subdivisions, shade_by_depth=True, size=line_width
        )
    else:
        shading = projection.build_depth_shading(projection.z[rows])
        states_layer = projection.build_dots(rows, "blue", "states", shading=shading)
    axis_colours = [dimension.colour for dimension in projection.dimensions]
    layers: dict[str, Layer] = {
        "states": states_layer,
        "trail": projection.build_trajectory(
            trail_rows,
            "orange",
            "the last few steps",
            subdivisions=subdivisions,
            size=3 if is_joined else 1.5,
        ),
        "current guides": projection.build_guide_lines(current_row),
        "current coordinates": Markers(
            *_project_onto_axes(projection, current_row), size=10, colours=axis_colours
        ),
        "current": projection.build_markers(
            current_row, "foreground", "the state now", size=13, has_inline_label=True
        ),
    }
    return projection.build_panel("The states", layers, "time", rows)


def _build_lagged_series_panel(
    settings: AttractorSettings, current_row: int, colours: dict[Coordinate, str]
) -> tuple[Panel, FloatArray]:
    """Plot the series around `current_row`, with a marker on each value of its state.

    Return the panel, and the y coordinates of the series in it, with shape (variables, rows).
    """
    table = settings.table
    lags = settings.tau * np.arange(settings.E)
    base_width = VISIBLE_ROW_COUNT if settings.lines else VISIBLE_ROW_COUNT // 2
    default_width = base_width * (3 if settings.E > 1 else 5) // 5
    rows = get_visible_rows(current_row, len(table.timeline), max(default_width, 4 * lags[-1]))
    y = table.values[:MAX_STACKED_SERIES]
    columns = range(len(y))
    if len(columns) == 1:
        panel = build_series_panel("The series", table, rows, "blue")
    else:
        y = stack_series(y)
        line_colours = [colours.get((column, 0), "grey") for column in columns]
        panel = build_stacked_panel(
            "The series", table.timeline, rows, y, table.names[:MAX_STACKED_SERIES], line_colours
        )

    def build_lag_markers(marked_lags: IntArray) -> Markers:
        marked_rows = current_row - marked_lags
        marker_colours = [
            colours.get((column, lag), "grey") for column in columns for lag in marked_lags.tolist()
        ]
        return Markers(
            marked_rows,
            y[:, marked_rows],
            size=12,
            colours=marker_colours or None,
            rows=np.tile(marked_rows, len(y)),
        )

    panel.layers |= {"lags": build_lag_markers(lags[1:]), "current": build_lag_markers(lags[:1])}
    if len(columns) == 1:
        labelled_lags = lags[: len(colours)]
        labelled_rows = current_row - labelled_lags
        labels = [f"t-{lag}" if lag else "now, t" for lag in labelled_lags]
        panel.layers["lags labels"] = Annotations(
            labelled_rows, y[0, labelled_rows], texts=labels, colours=list(colours.values()), gap=9
        )
    panel.on_click = build_nearest_x_handler("time", rows)
    return panel, y
