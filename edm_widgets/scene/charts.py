"""Common chart elements built from arrays: spans, bands, curves, histograms and bar charts."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.elements import Annotations, Area, Axis, Dots, Layer, Line, Panel
from edm_widgets.scene.geometry import join_polylines
from edm_widgets.scene.text import shorten_name


def build_vertical_span(
    left: ArrayLike, right: ArrayLike, y_axis: Axis, colour: str, label: str = "", opacity: float = 0.18
) -> Area:
    """Return a rectangle over the full height of `y_axis` for each pair of `left` and `right` edges."""
    low, high = y_axis.low, y_axis.high
    x, y = join_polylines(np.column_stack([left, right, right, left]), [low, low, high, high])
    return Area(x[:-1], y[:-1], colour, label, opacity=opacity)


def build_band(
    x: FloatArray | IntArray, lower: FloatArray, upper: FloatArray, colour: str, label: str = ""
) -> Area:
    """Return the area between two curves, with gaps where either is not finite."""
    is_finite = np.isfinite(lower) & np.isfinite(upper)
    runs = np.split(np.arange(len(is_finite)), np.flatnonzero(np.diff(is_finite)) + 1)
    polygons = [
        (np.r_[x[run], x[run[::-1]], np.nan], np.r_[lower[run], upper[run[::-1]], np.nan])
        for run in runs
        if is_finite[run].any()
    ]
    polygon_x, polygon_y = np.concatenate(polygons, axis=1) if polygons else ([], [])
    return Area(polygon_x, polygon_y, colour, label)


def build_curve_layers(
    key: str, x: ArrayLike, y: ArrayLike, colour: str, label: str = ""
) -> dict[str, Layer]:
    """Return a line through the points in order of `x`, and a dot at each point."""
    order = np.argsort(x)
    x, y = np.asarray(x)[order], np.asarray(y)[order]
    return {f"{key} dots": Dots(x, y, colour, size=6), key: Line(x, y, colour, label, has_inline_label=True)}


def build_histogram(
    values: FloatArray, edges: FloatArray, colour: str, label: str, opacity: float = 0.6
) -> Area:
    """Return a filled step histogram of `values`, ignoring NaN."""
    counts = np.histogram(values[~np.isnan(values)], edges)[0]
    return Area(edges.repeat(2), np.r_[0, counts.repeat(2), 0], colour, label, opacity=opacity)


def build_bar_panel(
    title: str,
    x_label: str,
    values: Mapping[str, float],
    colours: Mapping[str, str],
    format_value: Callable[[float], str],
) -> Panel:
    """Return a horizontal bar chart with one annotated bar per name, from the top down. NaN counts as 0."""
    lengths, positions = np.nan_to_num(list(values.values())), -np.arange(len(values))
    bar_colours = np.array([colours.get(name, "blue") for name in values])
    x, y = lengths[:, None] * [0, 1, 1, 0], positions[:, None] + [-0.3, -0.3, 0.3, 0.3]
    layers: dict[str, Layer] = {}
    for colour in dict.fromkeys(bar_colours.tolist()):
        has_colour = bar_colours == colour
        layers[f"bars {colour}"] = Area(*join_polylines(x[has_colour], y[has_colour]), colour, opacity=0.85)
    texts = [format_value(length) for length in lengths]
    layers["lengths"] = Annotations(lengths, positions, "foreground", texts=texts, gap=3)
    ticks = dict(zip(map(float, positions), map(shorten_name, values), strict=True))
    x_axis = build_axis(x_label, 0, 1.4 * (lengths.max(initial=0) or 1), padding=0, tick_count=4)
    y_axis = Axis("", 0.4 - max(len(values), 1), 0.6, ticks, formatter=None, is_categorical=True)
    return Panel(title, x_axis, y_axis, layers)
