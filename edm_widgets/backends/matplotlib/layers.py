"""Draw each type of layer on matplotlib axes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patheffects import withStroke

from edm_widgets.backends.matplotlib.page_layout import PIXELS_PER_POINT
from edm_widgets.scene.elements import Area, Layer, Line, Markers, Text
from edm_widgets.scene.palette import get_hex_colour
from edm_widgets.scene.shading import split_by_colour

MARKER_CODES = {"circle": "o", "diamond": "d", "square": "s"}


def draw_layer(axes: Axes, layer: Layer, zoom: float, zorder: float = 3) -> None:
    """Add the artists for `layer` to `axes`, whose limits must already be set."""
    if isinstance(layer, Area):
        _draw_area(axes, layer, zorder)
    elif isinstance(layer, Text):
        _draw_text(axes, layer, zoom, zorder)
    elif isinstance(layer, Markers):
        _draw_markers(axes, layer, zoom, zorder)
    else:
        _draw_line_or_dots(axes, layer, zoom, zorder)


def _draw_area(axes: Axes, layer: Area, zorder: float) -> None:
    """Draw a separate polygon for each run between NaNs, which matplotlib would otherwise join."""
    points = np.column_stack([layer.x, layer.y])
    runs = np.split(points, np.flatnonzero(np.isnan(points).any(axis=1)))
    polygons = [run[~np.isnan(run).any(axis=1)] for run in runs]
    colour = get_hex_colour(layer.colour)
    axes.add_collection(
        PolyCollection(polygons, color=colour, lw=0, alpha=layer.opacity, zorder=zorder), autolim=False
    )


def _draw_text(axes: Axes, layer: Text, zoom: float, zorder: float) -> None:
    colours = layer.colours or [layer.colour] * len(layer.texts)
    for x, y, text, colour in zip(layer.x, layer.y, layer.texts, colours, strict=True):
        axes.text(
            x,
            y,
            text,
            color=get_hex_colour(colour),
            size=layer.size * zoom / PIXELS_PER_POINT,
            ha="center",
            va="center",
            path_effects=[withStroke(linewidth=2.2, foreground="white")],
            alpha=layer.opacity,
            zorder=zorder,
        )


def _draw_line_or_dots(axes: Axes, layer: Layer, zoom: float, zorder: float) -> None:
    size = layer.size * zoom / PIXELS_PER_POINT
    for colour, x, y in split_by_colour(layer):
        (artist,) = axes.plot(x, y, color=get_hex_colour(colour), alpha=layer.opacity, zorder=zorder)
        if isinstance(layer, Line):
            artist.set(linestyle="--" if layer.is_dashed else "-", linewidth=size, solid_capstyle="round")
        else:
            artist.set(linestyle="", marker="o", markersize=size, markeredgewidth=0)


def _draw_markers(axes: Axes, layer: Markers, zoom: float, zorder: float) -> None:
    """Draw the markers whose centres are within the axis limits, without clipping them."""
    (left, right), (bottom, top) = sorted(axes.get_xlim()), sorted(axes.get_ylim())
    layer = layer.take((layer.x >= left) & (layer.x <= right) & (layer.y >= bottom) & (layer.y <= top))
    if not len(layer.x):
        return
    colours = [get_hex_colour(colour) for colour in layer.colours]
    axes.scatter(
        layer.x,
        layer.y,
        (layer.size * zoom / PIXELS_PER_POINT) ** 2 * layer.relative_areas,
        marker=MARKER_CODES[layer.shape],
        facecolors="none" if layer.is_hollow else colours,
        edgecolors=colours if layer.is_hollow else "white",
        linewidths=(1.6 if layer.is_hollow else 0.6) * zoom,
        clip_on=False,
        alpha=layer.opacity,
        zorder=zorder,
    )
