"""The scene of `StabilityExplorer`: perturbed trajectories, their separation, and the dominant eigenvalue."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.forecasting.stability import StabilityResult
from edm_widgets.plotting.captions import format_caption_notes
from edm_widgets.plotting.time_axis import build_time_axis
from edm_widgets.plotting.time_series import build_series_line, get_visible_rows
from edm_widgets.preprocessing.transform import LOG_SCALE
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.axes import build_axis, build_decade_axis
from edm_widgets.scene.charts import build_band, build_vertical_span
from edm_widgets.scene.elements import Layer, Line, Markers, Panel, Scene
from edm_widgets.scene.geometry import join_polylines
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.common.controls import build_nearest_x_handler
from edm_widgets.widgets.explorers.stability_explorer.settings import StabilitySettings, StabilityViewData

MIN_DISPLAYED_MODULUS = 0.01
MIN_DISPLAYED_SEPARATION = 1e-6


def build_scene(settings: StabilitySettings, view_data: StabilityViewData) -> Scene:
    dynamics, stability, test, _ = view_data
    panels = {
        "futures": _build_trajectories_panel(settings, view_data),
        "gap": _build_separation_panel(settings, view_data),
        "eigenvalue": _build_eigenvalue_panel(settings, stability),
    }
    modulus = format_fixed(float(stability.modulus[stability.origin == settings.time][0]), 2)
    verdict_text, summary = "Testing for chaos…", f"eigenvalue {modulus} at row {settings.time}"
    if test:
        verdict_text = (
            f"The claim that {test.claim} is {test.verdict}{test.statistics_suffix}. {test.full_reason}"
        )
        summary = f"chaos {test.verdict}, exponent {format_fixed(test.exponent, 2)}; {summary}"
    caption = (
        f"{verdict_text} At {settings.setup.table.timeline.format_row_time(settings.time)} the dominant"
        f" eigenvalue has a modulus of {modulus}; it is above 1 at {np.sum(stability.modulus > 1):,} of"
        f" {len(stability.modulus):,} times.{format_caption_notes(dynamics.state_space.problem)}"
    )
    return Scene(panels, caption, summary)


def _build_trajectories_panel(settings: StabilitySettings, view_data: StabilityViewData) -> Panel:
    """Plot the first variable of each trajectory, highlighting the perturbed one of median deviation."""
    table, start_row = settings.setup.table, settings.time
    timeline, values = table.timeline, table.values[0]
    future_rows = start_row + settings.tau * np.arange(settings.steps + 1)
    history_rows = np.arange(max(0, start_row - (future_rows[-1] - start_row) // 3), start_row + 1)
    replicate_indices = timeline.replicate_indices
    history_rows = history_rows[replicate_indices[history_rows] == replicate_indices[start_row]]
    scaler = view_data.dynamics.state_space.scales[0]
    paths = table.clip_to_bounds(scaler.inverse_transform(view_data.trajectories[..., 0].T))
    reference_path, perturbed_paths = paths[0], paths[1:]
    deviations = np.abs(perturbed_paths - reference_path).sum(axis=1)
    median_path = perturbed_paths[np.argsort(deviations)[len(deviations) // 2]]
    layers: dict[str, Layer] = {
        "perturbed": Line(*join_polylines(future_rows, perturbed_paths), "orange", size=1.2, opacity=0.55),
        "median": Line(future_rows, median_path, "orange", "from almost the same start", size=2.5),
        "reference": Line(future_rows, reference_path, "blue", "the model's future", size=2.5),
        "history": build_series_line(
            timeline, history_rows, values, "grey", "observed", has_inline_label=True
        ),
        "start": Markers(
            start_row,
            values[start_row],
            "foreground",
            "start",
            size=10,
            rows=[start_row],
            has_inline_label=True,
        ),
    }
    x_axis = build_time_axis(timeline, history_rows[0], future_rows[-1])
    y_axis = build_axis(shorten_name(table.names[0]), values, paths)
    return Panel("Futures that start close together", x_axis, y_axis, layers, timeline=timeline)


def _build_separation_panel(settings: StabilitySettings, view_data: StabilityViewData) -> Panel:
    """Plot the mean log separation from the reference trajectory, and the Lyapunov exponent's prediction."""
    dynamics, _, test, trajectories = view_data
    steps = settings.tau * np.arange(settings.steps + 1)
    distances = np.linalg.norm(trajectories[:, 1:] - trajectories[:, :1], axis=2)
    log_separation = np.log10(np.maximum(distances, MIN_DISPLAYED_SEPARATION)).mean(axis=1)
    has_log_scale = any(scaler.kind == LOG_SCALE for scaler in dynamics.state_space.scales)
    y_label = "gap, in sd of logs" if has_log_scale else "gap, in sd"
    y_axis = build_decade_axis(y_label, min(log_separation.min(), -3), max(log_separation.max(), 0.5))

    def predict_log_separation(exponent: float) -> FloatArray:
        return log_separation[0] + exponent * steps / np.log(10)

    exponent, interval = (test.exponent, test.interval) if test else (np.nan, (np.nan, np.nan))
    lower, upper = (np.clip(predict_log_separation(bound), y_axis.low, y_axis.high) for bound in interval)
    predicted = predict_log_separation(exponent)
    predicted = np.where((y_axis.low <= predicted) & (predicted <= y_axis.high), predicted, np.nan)
    layers: dict[str, Layer] = {
        "exponent interval": build_band(steps, lower, upper, "green", "90% interval"),
        "exponent": Line(steps, predicted, "green", "average of all starts", is_dashed=True),
        "separation": Line(
            steps, log_separation, "orange", "from this start", size=2.5, has_inline_label=True
        ),
    }
    x_axis = build_axis("steps ahead", steps, integer_ticks=True, padding=0.02)
    return Panel("The gap between them", x_axis, y_axis, layers)


def _build_eigenvalue_panel(settings: StabilitySettings, stability: StabilityResult) -> Panel:
    """Plot the modulus of the dominant eigenvalue against time, shaded where it exceeds 1."""
    timeline, current_row = settings.setup.table.timeline, settings.time
    rows = get_visible_rows(current_row, settings.row_count, min(60 * settings.tau, 240))
    log_moduli = np.full(settings.row_count, np.nan)
    log_moduli[stability.origin] = np.log10(np.maximum(stability.modulus, MIN_DISPLAYED_MODULUS))
    x_axis = build_time_axis(timeline, rows[0], rows[-1])
    y_axis = build_decade_axis(
        "stretch", np.nanmin(log_moduli[rows], initial=-1), np.nanmax(log_moduli[rows], initial=0.3)
    )
    is_unstable = np.r_[False, log_moduli[rows] > 0, False]
    starts, stops = (rows[0] - 0.5 + np.flatnonzero(np.diff(is_unstable))).reshape(-1, 2).T
    layers: dict[str, Layer] = {
        "unstable": build_vertical_span(starts, stops, y_axis, "red", "unstable: above 1", 0.14),
        "threshold": Line([x_axis.low, x_axis.high], 0, "grey", size=1, is_dashed=True),
        "modulus": build_series_line(timeline, rows, log_moduli, "blue", size=1.5),
        "current": Markers(
            current_row,
            log_moduli[current_row],
            "foreground",
            "start",
            size=13,
            is_hollow=True,
            rows=[current_row],
            has_inline_label=True,
        ),
    }
    on_click = build_nearest_x_handler("time", rows)
    return Panel("The dominant eigenvalue", x_axis, y_axis, layers, on_click, timeline=timeline)
