"""The scene of `NeighbourHighlighter`: one origin's neighbours among the states, in time and in a table."""

import numpy as np

from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.embedding.search import Neighbours
from edm_widgets.plotting.captions import format_caption_notes, format_hidden_coordinates_note
from edm_widgets.plotting.neighbourhood import (
    MAX_CONNECTORS,
    MAX_RANK_LABELS,
    build_connectors,
    build_neighbourhood_layers,
    build_rank_labels,
    compute_relative_weights,
)
from edm_widgets.plotting.state_space import StateProjection, project_states
from edm_widgets.plotting.time_series import build_series_panel
from edm_widgets.results.base import format_fixed, format_settings
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_vertical_span
from edm_widgets.scene.elements import Dots, Layer, Line, Markers, Panel, Scene, TextTable
from edm_widgets.scene.geometry import join_polylines
from edm_widgets.scene.text import format_count, format_with_common_precision, shorten_name
from edm_widgets.widgets.explorers.common.controls import build_nearest_x_handler
from edm_widgets.widgets.explorers.neighbour_highlighter.settings import NeighbourSettings, NeighbourViewData


def build_scene(settings: NeighbourSettings, view_data: NeighbourViewData) -> Scene:
    forecast, neighbours, predicted = view_data
    problem, origin, timeline = settings.problem, settings.selected, settings.setup.table.timeline
    projection, image_projection = (project_states(problem, settings, steps) for steps in (0, problem.tp))
    if settings.zoom:
        rows = np.r_[neighbours.rows, origin]
        projection, image_projection = projection.zoom_to(rows), image_projection.zoom_to(rows)
    panels = {
        "states": _build_states_panel(problem, origin, projection, neighbours),
        "next": _build_image_panel(problem, origin, image_projection, neighbours),
        "stretches": _build_segments_panel(problem, origin, neighbours, predicted),
        "series": _build_neighbour_times_panel(problem, origin, neighbours),
        "table": _build_neighbour_table(settings, neighbours, predicted),
    }
    observed, rho = problem.targets[origin], format_fixed(forecast.rho)
    observed_text = "the outcome is not known" if np.isnan(observed) else f"{observed:.4g} was observed"
    caption = (
        f"The {len(neighbours.rows)} states most like the one at {timeline.format_row_time(origin)} forecast"
        f" {predicted:.4g} for {timeline.format_row_time(origin, problem.tp)}; {observed_text}. Over all"
        f" {forecast.n:,} forecasts, rho is {rho}."
        f"{format_hidden_coordinates_note(len(problem.offsets))}{format_caption_notes(problem)}"
    )
    summary = (
        f"{shorten_name(forecast.target, 12)}, {format_settings(problem.settings)}: rho {rho}; row {origin}:"
        f" {predicted:.4g} for {observed:.4g}"
    )
    connectors = build_connectors(neighbours, states=projection, next=image_projection)
    return Scene(panels, caption, summary, connectors=connectors)


def _build_neighbour_times_panel(problem: ForecastProblem, origin: int, neighbours: Neighbours) -> Panel:
    """Plot the series, with the lag segments of the origin and its neighbours, and the Theiler window."""
    table, rows = problem.setup.table, neighbours.rows
    panel = build_series_panel("The series", table, colour="muted")
    values = table.values[0]
    row_offsets = -problem.tau * np.arange(problem.E)
    neighbour_segments, origin_segment = rows[:MAX_CONNECTORS, None] + row_offsets, origin + row_offsets
    is_excluded = np.abs(table.timeline.shared_steps - problem.exclusion_time[origin]) <= problem.theiler
    starts, stops = np.flatnonzero(np.diff(is_excluded, prepend=False, append=False)).reshape(-1, 2).T
    window_label = "barred: the Theiler window" if problem.theiler else ""
    panel.layers |= {
        "excluded": build_vertical_span(starts - 0.5, stops - 0.5, panel.y, "pink", window_label, 0.3),
        "neighbours segments": Line(
            *join_polylines(neighbour_segments, values[neighbour_segments]), "orange", size=3.5
        ),
        "neighbours": Markers(rows, values[rows], "orange", "neighbours", size=10, rows=rows),
        "neighbours numbered": build_rank_labels(rows, values[rows]),
        "selected segment": Line(origin_segment, values[origin_segment], "foreground", size=3.5),
        "selected": Markers(
            origin, values[origin], "foreground", "selected", size=10, rows=origin, has_inline_label=True
        ),
    }
    panel.on_click = build_nearest_x_handler("selected", problem.origins)
    return panel


def _format_zoom_title(title: str, projection: StateProjection) -> str:
    """Append the magnification to `title`, unless it is 1."""
    factor = projection.magnification
    return title if factor == 1 else f"{title}, zoom {factor:,.{1 if factor < 3 else 0}f}×"


def _build_library_dots(
    problem: ForecastProblem, origin: int, projection: StateProjection, label: str = ""
) -> Dots:
    """Return dots for the library states other than the origin's."""
    rows = problem.library_rows[problem.library_rows != origin]
    return projection.build_dots(rows, "sky", label, size=6 if projection.magnification > 3 else 4)


def _build_states_panel(
    problem: ForecastProblem, origin: int, projection: StateProjection, neighbours: Neighbours
) -> Panel:
    """Plot the library, the states inside the Theiler window, and the simplex of neighbours."""
    excluded_rows = np.setdiff1d(problem.library_rows[problem.get_exclusion_mask(origin)], [origin])
    layers = {
        "library": _build_library_dots(problem, origin, projection, "other states"),
        "excluded": projection.build_dots(excluded_rows, "pink", "barred" if problem.theiler else "", size=7),
        **build_neighbourhood_layers(projection, neighbours, origin),
    }
    return projection.build_panel(
        _format_zoom_title("The states", projection), layers, "selected", problem.origins
    )


def _build_image_panel(
    problem: ForecastProblem, origin: int, projection: StateProjection, neighbours: Neighbours
) -> Panel:
    """Plot the image of each state `tp` steps later, and the weighted mean of the neighbours' images."""
    x, y = (neighbours.weights @ values[neighbours.rows] for values in (projection.x, projection.y))
    layers = {
        "library": _build_library_dots(problem, origin, projection),
        **build_neighbourhood_layers(projection, neighbours, origin, "where the neighbours went", "observed"),
        "forecast": Markers(x, y, "red", "forecast", size=11, shape="diamond", has_inline_label=True),
    }
    for layer in layers.values():
        if layer.rows is not None:  # a tooltip gives the time of the image
            layer.rows = np.add(layer.rows, problem.tp)
    title = f"{format_count(abs(problem.tp), 'step')} {'later' if problem.tp >= 0 else 'earlier'}"
    return projection.build_panel(_format_zoom_title(title, projection), layers)


def _build_segments_panel(
    problem: ForecastProblem, origin: int, neighbours: Neighbours, predicted: float
) -> Panel:
    """Overlay the lag segments of the origin and its neighbours, each continued to its outcome."""
    target, tp = problem.setup.target, problem.tp
    steps = -problem.tau * np.arange(problem.E)[::-1]
    # In `segments` and `continuations`, the first row is the origin's and the others are the neighbours'.
    segments = target.values[0, np.r_[origin, neighbours.rows[:MAX_CONNECTORS]][:, None] + steps]
    outcomes, observed = problem.targets[neighbours.rows], problem.targets[origin]
    continuations = np.column_stack([segments[:, -1], np.r_[observed, outcomes[:MAX_CONNECTORS]]])
    marker_weights = 0.3 + 0.7 * compute_relative_weights(neighbours)
    layers: dict[str, Layer] = {
        "neighbours segments": Line(*join_polylines(steps, segments[1:]), "orange", size=2),
        "neighbours continuations": Line(
            *join_polylines(np.array([0, tp]), continuations[1:]), "orange", size=1.5, opacity=0.6
        ),
        "selected segment": Line(
            steps, segments[0], "foreground", "selected", size=2.5, has_inline_label=True
        ),
        "selected continuation": Line([0, tp], continuations[0], "foreground", size=1.5, is_dashed=True),
        "observed": Markers(
            tp, observed, "foreground", "observed", size=21, is_hollow=True, has_inline_label=True
        ),
        "outcomes": Markers(tp, outcomes, "orange", "outcomes", size=14, weights=marker_weights),
        "outcomes numbered": build_rank_labels(np.full(len(outcomes), tp), outcomes),
        "forecast": Markers(
            tp, predicted, "red", "forecast", size=11, shape="diamond", has_inline_label=True
        ),
    }
    label_margin = 0.22 * (tp - steps[0])
    x_axis = build_axis("steps from now", steps, tp + label_margin, integer_ticks=True)
    x_axis = x_axis._replace(ticks={step: text for step, text in x_axis.ticks.items() if step <= max(tp, 0)})
    y_axis = build_axis(shorten_name(target.names[0]), segments, continuations, padding=0.15)
    return Panel("The stretches, lined up", x_axis, y_axis, layers)


def _build_neighbour_table(
    settings: NeighbourSettings, neighbours: Neighbours, predicted: float
) -> TextTable:
    """Tabulate the time, distance, weight and outcome of the nearest neighbours, and the forecast."""
    timeline = settings.setup.table.timeline
    values = [*settings.problem.targets[neighbours.rows], predicted]
    *outcome_texts, predicted_text = format_with_common_precision(values, np.abs(values).max(), 4)
    table_rows = [
        [
            str(index + 1),
            timeline.format_row_time(row).removeprefix("time "),
            f"{neighbours.distances[index]:.3f}",
            f"{neighbours.weights[index]:.2f}",
            outcome_texts[index],
        ]
        for index, row in enumerate(neighbours.rows[:MAX_RANK_LABELS])
    ]
    if len(omitted_weights := neighbours.weights[MAX_RANK_LABELS:]):
        table_rows.append(["", f"{len(omitted_weights)} more", "", f"{omitted_weights.sum():.2f}", ""])
    table_rows.append(["", "forecast", "", "1.00", predicted_text])
    title = "The neighbours" + (", with distances in sd" if settings.scale else "")
    return TextTable(title, ["no.", "time", "distance", "weight", "outcome"], table_rows)
