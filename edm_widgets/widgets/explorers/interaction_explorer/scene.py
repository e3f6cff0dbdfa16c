"""The scene of `InteractionExplorer`: one S-map slope through time, on the states, and against the truth."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.forecasting.skill import Skill
from edm_widgets.plotting.captions import format_caption_notes, format_hidden_coordinates_note
from edm_widgets.plotting.state_space import StateProjection, build_dimension, select_display_coordinates
from edm_widgets.plotting.time_axis import build_time_axis
from edm_widgets.plotting.time_series import build_series_line, get_visible_rows
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_band
from edm_widgets.scene.elements import Axis, Dots, Layer, Line, Markers, Panel, Scene
from edm_widgets.scene.shading import build_shading
from edm_widgets.scene.text import format_count, shorten_name
from edm_widgets.widgets.explorers.common.controls import build_nearest_x_handler
from edm_widgets.widgets.explorers.interaction_explorer.settings import (
    InteractionSettings,
    InteractionViewData,
)


def build_scene(settings: InteractionSettings, view_data: InteractionViewData) -> Scene:
    problem, index = settings.problem, settings.slope_index
    forecast, standard_errors, slope_ranges, fit = view_data
    slopes, slope_errors = np.full((2, settings.row_count), np.nan)
    slopes[forecast.origin] = forecast.coefficients.iloc[:, 1 + index]
    if standard_errors is not None:
        slope_errors[forecast.origin] = standard_errors[:, index]
    true_slopes = settings.true_slopes.get(settings.slope)
    slope_axis = build_axis(
        "slope",
        0,
        [] if slope_ranges is None else slope_ranges[:, index],
        np.nanquantile(slopes, [0.005, 0.995]),
        [] if true_slopes is None else true_slopes,
        padding=0.12,
        tick_count=5,
    )
    panels = {
        "slopes": _build_slopes_panel(settings, fit.origin, slopes, slope_errors, slope_axis),
        "states": _build_states_panel(settings, fit.origin, slopes),
    }
    low, high = np.nanquantile(slopes, [0.05, 0.95])
    # At theta 0 the slope varies only with the excluded rows, so its range says nothing about the system.
    slope_text = (
        f"between {low:z.2g} and {high:z.2g}, 90% of the time"
        if settings.theta
        else f"{np.nanmedian(slopes):z.2g}"
    )
    interaction = _format_interaction(settings)
    caption = (
        f"The effect of one unit more of {interaction}, after {format_count(problem.tp, 'step')}, is"
        f" {slope_text}. The forecasts have rho {format_fixed(forecast.rho)}."
    )
    summary = f"{shorten_name(interaction, 46)}, theta {settings.theta:g}: mean {np.nanmean(slopes):z.3g}"
    if true_slopes is not None:
        rho = format_fixed(Skill.from_arrays(slopes, true_slopes).rho if settings.theta else np.nan, 2)
        title = f"Against the truth: rho {rho}" if settings.theta else "Against the truth: one slope for all"
        panels["truth"] = _build_truth_panel(title, settings.timeline, slopes, true_slopes, slope_axis)
        if settings.theta:
            caption += f" The slopes correlate {rho} with the true ones."
        summary += f", rho with truth {rho}"
    caption += format_hidden_coordinates_note(len(problem.offsets)) + format_caption_notes(problem)
    return Scene(panels, caption, summary)


def _format_interaction(settings: InteractionSettings) -> str:
    """Return the displayed coordinate and the target, such as "predator on prey"."""
    return f"{shorten_name(settings.slope)} on {shorten_name(settings.setup.target.names[0])}"


def _build_slopes_panel(
    settings: InteractionSettings,
    current_row: int,
    slopes: FloatArray,
    standard_errors: FloatArray,
    y_axis: Axis,
) -> Panel:
    """Plot the slope against time around `current_row`, with a band of two standard errors."""
    timeline = settings.timeline
    rows = get_visible_rows(current_row, len(slopes), 200)
    half_widths = 2 * standard_errors[rows]
    layers: dict[str, Layer] = {
        "zero": Line(rows[[0, -1]], 0, "muted", size=1),
        "interval": build_band(
            rows, slopes[rows] - half_widths, slopes[rows] + half_widths, "blue", "± 2 standard errors"
        ),
        "slopes": build_series_line(timeline, rows, slopes, "blue", "estimated"),
    }
    if (true_slopes := settings.true_slopes.get(settings.slope)) is not None:
        layers["truth"] = build_series_line(timeline, rows, true_slopes, "foreground", "true", size=1.2)
    layers["current"] = Markers(
        current_row,
        slopes[current_row],
        "foreground",
        "now",
        size=15,
        is_hollow=True,
        rows=current_row,
        has_inline_label=True,
    )
    return Panel(
        f"The effect of {_format_interaction(settings)}",
        build_time_axis(timeline, rows[0], rows[-1]),
        y_axis,
        layers,
        build_nearest_x_handler("time", rows),
        timeline=timeline,
    )


def _build_states_panel(settings: InteractionSettings, current_row: int, slopes: FloatArray) -> Panel:
    """Plot the states, coloured by the slope. The first axes are the slope's coordinate and the target."""
    problem, table = settings.problem, settings.setup.table
    slope_column, lag_index = divmod(settings.slope_index, problem.E)
    target_name = settings.setup.target.names[0]
    candidates = [
        (slope_column, lag_index * problem.tau),
        *((column, 0) for column, name in enumerate(table.names) if name == target_name),
        *select_display_coordinates(table, problem.E, problem.tau),
    ]
    dimensions = [build_dimension(table, *coordinate) for coordinate in list(dict.fromkeys(candidates))[:3]]
    projection = StateProjection(table.timeline, dimensions, settings)
    colour_limit = float(f"{np.nanquantile(np.abs(slopes), 0.95) or 1:.2g}")
    shading = build_shading(slopes[problem.origins], -colour_limit, colour_limit, "sign")
    layers: dict[str, Layer] = {
        "states": projection.build_dots(problem.origins, "blue", "slope", size=5, shading=shading),
        "current": projection.build_markers(
            current_row, "foreground", "now", size=15, is_hollow=True, has_inline_label=True
        ),
    }
    return projection.build_panel("The states, coloured by the slope", layers, "time", problem.origins)


def _build_truth_panel(
    title: str, timeline: Timeline, slopes: FloatArray, true_slopes: FloatArray, axis: Axis
) -> Panel:
    """Plot the estimated slopes against the true ones, with the limits of `axis` in both directions."""
    limits = axis.low, axis.high
    layers: dict[str, Layer] = {
        "diagonal": Line(limits, limits, "grey", "no error", size=1, is_dashed=True, has_inline_label=True),
        "slopes": Dots(true_slopes, slopes, "blue", opacity=0.7, rows=np.arange(len(slopes))),
    }
    return Panel(
        title,
        axis._replace(label="true slope"),
        axis._replace(label="estimated slope"),
        layers,
        timeline=timeline,
    )
