"""Axes, layers and panels that show forecast skill."""

import numpy as np
from numpy.typing import ArrayLike

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.libraries import average_over_samples
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.forecasting.skill import compute_skill
from edm_widgets.preprocessing.replicates import compute_replicate_means
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_band
from edm_widgets.scene.elements import Axis, Dots, Layer, Line, Markers, Panel
from edm_widgets.scene.text import shorten_name


def build_skill_axis(*rho: ArrayLike, floor: float = 0.0) -> Axis:
    """Return an axis for rho that spans `floor` to 1, extended to include any lower `rho`."""
    return build_axis("skill (rho)", floor, 1, *rho, padding=0.04, tick_count=7)


def build_convergence_layers(
    key: str, library_sizes: IntArray, rho: FloatArray, colour: str, label: str
) -> dict[str, Layer]:
    """Plot mean rho against log10(library size), with a band from the 10th to the 90th percentile.

    `rho` is shaped (samples, library sizes). A marker highlights the last size.
    """
    # Equals np.nanquantile(method="nearest"), which takes 2 ms against 0.08 ms in each animation frame.
    sorted_rho = np.sort(rho, axis=0)
    last_ranks = np.maximum(np.sum(~np.isnan(rho), axis=0) - 1, 0)
    lower, upper = (
        sorted_rho[np.rint(quantile * last_ranks).astype(int), range(len(library_sizes))]
        for quantile in (0.1, 0.9)
    )
    mean_rho, log_sizes = average_over_samples(rho), np.log10(library_sizes)
    return {
        f"{key} interval": build_band(log_sizes, lower, upper, colour),
        key: Line(log_sizes, mean_rho, colour, label, size=2.5, has_inline_label=True),
        f"{key} current": Markers(log_sizes[-1:], mean_rho[-1:], colour, size=11),
    }


def build_agreement_panel(
    problem: ForecastProblem,
    predicted: FloatArray | None,
    colour: str = "blue",
    prediction_label: str = "predicted",
    selected_origin: int | None = None,
) -> Panel:
    """Plot predicted against observed values, with the 1:1 line and a ring on `selected_origin`.

    The axis limits depend only on the target, so they do not move with the forecast. If skill is measured
    within replicates, each replicate's mean is subtracted. `predicted=None` draws no points.
    """
    target, origins = problem.setup.target, problem.origins
    name = shorten_name(target.names[0])
    values = target.values[0]
    means = np.zeros(len(target.timeline))
    if problem.setup.is_scored_within_replicates:
        name = f"{name} − mean"
        means = compute_replicate_means(values, target.timeline.replicate_indices)
    x_axis = build_axis(f"observed {name}", values - means, padding=0.08, tick_count=5)
    y_axis = x_axis._replace(label=f"{prediction_label} {name}")
    limits = x_axis.low, x_axis.high
    x = problem.targets[origins] - means[origins]
    y = (np.nan if predicted is None else predicted) - means[origins]
    layers: dict[str, Layer] = {
        "diagonal": Line(limits, limits, "grey", "no error", size=1, is_dashed=True, has_inline_label=True),
        "forecasts": Dots(x, y, colour, opacity=0.7, rows=origins),
    }
    if selected_origin is not None:
        is_selected = origins == selected_origin
        layers["selected"] = Markers(
            x[is_selected],
            y[is_selected],
            "foreground",
            "selected",
            size=15,
            is_hollow=True,
            rows=origins[is_selected],
            has_inline_label=True,
        )
    title = prediction_label.capitalize()
    if predicted is not None:
        title += f": rho {format_fixed(compute_skill(problem, predicted).rho)}"
    return Panel(title, x_axis, y_axis, layers, timeline=target.timeline)
