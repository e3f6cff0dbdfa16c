"""The scene of `ThetaSlider`: the S-map's local fit, weights, kernel, forecasts and skill against theta."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.forecasting import smap
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.scan import ScanResult
from edm_widgets.plotting.captions import format_caption_notes, format_hidden_coordinates_note
from edm_widgets.plotting.skill import build_agreement_panel
from edm_widgets.plotting.state_space import project_states
from edm_widgets.plotting.time_series import build_series_panel
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_curve_layers, build_histogram
from edm_widgets.scene.downsampling import MAX_DOTS
from edm_widgets.scene.elements import Dots, Line, Markers, Panel, Scene
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.common.local_fit import LocalFit, build_fit_panel, build_selection_ring
from edm_widgets.widgets.explorers.theta_slider.settings import ThetaSettings, ThetaViewData


def build_scene(settings: ThetaSettings, view_data: ThetaViewData) -> Scene:
    problem = settings.problem
    fit, forecast, scan = view_data
    panels = {
        "fit": build_fit_panel(fit, settings),
        "states": _build_weights_panel(settings, fit),
        "kernel": _build_kernel_panel(settings.theta, fit.distances),
        "agreement": build_agreement_panel(problem, forecast.predicted if forecast else None),
        "skill": _build_skill_panel(settings.theta, scan, forecast),
    }
    library_size = len(problem.library_rows)
    if settings.theta == 0:
        caption = "At theta 0 every state counts equally, so one linear model serves all of them."
    else:
        origin_time = settings.setup.table.timeline.format_row_time(settings.selected)
        caption = (
            f"At theta {settings.theta:g} the fit for {origin_time} rests on about"
            f" {fit.effective_sample_size:,.0f} of the {library_size:,} library states."
        )
    summary = f"{shorten_name(settings.setup.target.names[0], 12)}, E {problem.E}, theta {settings.theta:g}"
    if forecast and scan and not np.isnan(scan.rho).all():
        peak = f"{format_fixed(np.nanmax(scan.rho))} at theta {scan.best:g}"
        caption += f" Rho is {format_fixed(forecast.rho)}; the best is {peak}."
        summary += f": rho {format_fixed(forecast.rho)}; best {peak}"
    caption += format_hidden_coordinates_note(len(problem.offsets)) + format_caption_notes(problem)
    return Scene(panels, caption, summary, is_downsampled=library_size > MAX_DOTS)


def _build_weights_panel(settings: ThetaSettings, fit: LocalFit) -> Panel:
    """Plot the library states, shaded by weight. A click sets `selected`."""
    problem, origin, title = fit.problem, fit.origin, "The library, shaded by weight"
    origins = problem.origins
    if len(problem.offsets) > 1:
        projection = project_states(problem, settings)
        x, y = projection.x, projection.y
        panel = projection.build_panel(title, {}, "selected", origins)
    else:  # one-dimensional states would overlap, so they are plotted against time
        x, y = np.arange(float(settings.row_count)), problem.setup.table.values[0]
        panel = build_series_panel(title, problem.setup.table).drop_layers("series")
        panel.on_click = lambda event: {"selected": int(origins[event.find_nearest(origins, y[origins])])}
    rows, shading = fit.sample_shaded_rows()
    panel.layers |= {
        "library": Dots(x[rows], y[rows], "sky", "weight", size=5, rows=rows, shading=shading),
        "selected": build_selection_ring(x[origin], y[origin], origin),
    }
    return panel


def _build_kernel_panel(theta: float, distances: FloatArray) -> Panel:
    """Plot the weight exp(-theta * d) over a histogram of the relative distances d of the library states."""
    distance_grid = np.linspace(0, 2.5, 76)
    histogram = build_histogram(distances, distance_grid[::3], "muted", "how many states")
    histogram.y /= 1.25 * max(histogram.y.max(), 1)
    weights = np.exp(-theta * distance_grid)
    layers = {
        "states": histogram,
        "weight": Line(distance_grid, weights, "blue", "weight", size=2.5, has_inline_label=True),
    }
    x_axis = build_axis("distance ÷ mean distance", distance_grid, padding=0, tick_count=3)
    return Panel("The kernel", x_axis, build_axis("weight", 0, 1, tick_count=3), layers)


def _build_skill_panel(theta: float, scan: ScanResult | None, forecast: Forecast | None) -> Panel:
    """Plot rho against theta, with a marker at the current value. A click sets `theta`."""
    rho = scan.rho if scan else np.full(len(smap.THETA_GRID), np.nan)
    current_rho = forecast.rho if forecast else np.nan
    layers = build_curve_layers("skill", smap.THETA_GRID, rho, "blue")
    layers["current"] = Markers(theta, current_rho, "red", "this theta", has_inline_label=True)
    min_range = np.nanmax(rho, initial=0) - np.array([0, 0.05])  # so that a flat curve looks flat
    return Panel(
        "Skill against theta",
        build_axis("theta", smap.THETA_GRID, theta, tick_count=4),
        build_axis("skill (rho)", rho, current_rho, min_range if scan else (0, 1), padding=0.1, tick_count=4),
        layers,
        lambda event: {"theta": min(max(0.0, round(event.x, 1)), smap.THETA_GRID[-1])},
    )
