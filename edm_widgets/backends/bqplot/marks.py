"""Convert layers to the traits of bqplot marks, and to HTML legend entries.

Marks use fixed scales from 0 to `SCALE_MAX`. A change of axis limits therefore redraws only the marks that
move, and float32 is precise enough for any data units.
"""

from dataclasses import replace
from html import escape

import bqplot
import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.scene.elements import Area, Dots, Layer, Line, Markers, Panel, Text, TraitValues
from edm_widgets.scene.palette import get_css_colour, get_ramp_colours
from edm_widgets.scene.shading import split_by_colour

SCALE_MAX = 10_000
SHADED_CURVE_COUNT = 24  # approximate number of curves in the mark of a shaded layer
SWATCH_PATHS = {"circle": "M9 2a4 4 0 1 0 .01 0z", "diamond": "M9 1l4 5-4 5-4-5z", "square": "M5 2h8v8h-8z"}


def get_mark_class(layer: Layer) -> type[bqplot.Mark]:
    if isinstance(layer, Markers):
        return bqplot.Scatter
    return bqplot.Label if isinstance(layer, Text) else bqplot.Lines


def build_mark_traits(layer: Layer, panel: Panel, zoom: float) -> TraitValues:
    """Return the traits of the mark that draws `layer` on the axes of `panel`."""
    x, y = (
        np.clip(SCALE_MAX * axis.normalise(values), -9 * SCALE_MAX, 9 * SCALE_MAX)
        for axis, values in ((panel.x, layer.x), (panel.y, layer.y))
    )
    is_missing = np.isnan(x)
    x[is_missing], y[is_missing] = 0, np.nan
    layer = replace(layer, x=x, y=y, size=layer.size * zoom)
    if isinstance(layer, Markers):
        return _build_scatter_traits(layer)
    return _build_label_traits(layer) if isinstance(layer, Text) else _build_lines_traits(layer)


def _build_coordinate_traits(x: FloatArray, y: FloatArray) -> TraitValues:
    return {"x": x.astype(np.float32), "y": y.astype(np.float32)}


def _build_scatter_traits(layer: Markers) -> TraitValues:
    centre = SCALE_MAX / 2
    is_inside = np.maximum(np.abs(layer.x - centre), np.abs(layer.y - centre)) <= centre + 1
    layer = layer.take(is_inside)  # the mark is not clipped to the plot area
    return _build_coordinate_traits(layer.x, layer.y) | {
        "colors": [get_css_colour(colour) for colour in layer.colours] or [get_css_colour(layer.colour)],
        "size": layer.relative_areas.astype(np.float32),
        "default_size": int(0.8 * layer.size**2),
        "marker": layer.shape,
        "fill": not layer.is_hollow,
        "stroke": get_css_colour(layer.colour if layer.is_hollow else "background"),
        "stroke_width": 2.2 if layer.is_hollow else 1.0,
        "opacities": np.array([layer.opacity], np.float32),
    }


def _build_label_traits(layer: Text) -> TraitValues:
    return _build_coordinate_traits(layer.x, layer.y) | {
        "colors": [get_css_colour(colour) for colour in layer.colours or [layer.colour]],
        "text": np.array(layer.texts, str),
        "default_size": layer.size,
        "align": "middle",
        "font_weight": "normal",
    }


def _build_lines_traits(layer: Layer) -> TraitValues:
    paths = [(colour, *_build_path(layer, x, y)) for colour, x, y in split_by_colour(layer)]
    colours, x, y = _pack_equal_length_curves(paths) if layer.shading else ([layer.colour], *paths[0][1:])
    css_colours = [get_css_colour(colour) for colour in colours]
    traits = _build_coordinate_traits(x, y) | {"colors": css_colours}
    if isinstance(layer, Area):
        return traits | {
            "fill": "inside",
            "fill_colors": css_colours,
            "fill_opacities": [layer.opacity],
            "stroke_width": 0.0,
            "opacities": [1],
        }
    return traits | {
        "stroke_width": float(layer.size),
        "opacities": [layer.opacity] * len(colours),
        "line_style": "dashed" if isinstance(layer, Line) and layer.is_dashed else "solid",
    }


def _build_path(layer: Layer, x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the vertices of a `Lines` path. Dots are zero-length strokes, 5 times faster than `Scatter`."""
    if isinstance(layer, Dots):
        is_present = ~np.isnan(y)
        x, y = x[is_present].repeat(2), y[is_present].repeat(2)
        y[1::2] = np.nan
    return _trim_trailing_nan(x, y)


def _trim_trailing_nan(x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Drop trailing NaN. bqplot anchors a label at a line's last point, and logs an error if that is NaN."""
    present = np.flatnonzero(~np.isnan(y))
    end = present[-1] + 1 if len(present) else 0
    return x[:end], y[:end]


def _pack_equal_length_curves(
    paths: list[tuple[str, FloatArray, FloatArray]],
) -> tuple[list[str], FloatArray, FloatArray]:
    """Pack (colour, x, y) paths into the (curves, vertices) arrays of one mark, with a colour per curve.

    A long path is split into curves that share their end points, and a short one repeats its last point.
    """
    length = max(sum(len(x) for _, x, _ in paths) // SHADED_CURVE_COUNT, 8)
    colours, curves = [], []
    for colour, x, y in paths:
        for start in range(0, len(x), length):
            chunk = slice(start, start + length + 1)
            curve = np.array(_trim_trailing_nan(x[chunk], y[chunk]))
            if curve.size:
                colours.append(colour)
                curves.append(curve[:, np.minimum(np.arange(length + 1), curve.shape[1] - 1)])
    x, y = np.stack(curves, axis=1) if curves else np.empty((2, 0))
    return colours or ["background"], x, y


def format_legend_entry(layer: Layer) -> str:
    """Return HTML for the layer's label, with a swatch or a colour bar."""
    if shading := layer.shading:
        stops = ",".join(map(get_css_colour, get_ramp_colours(shading.ramp)))
        colour_bar = f'<i style="background:linear-gradient(90deg,{stops})"></i>'
        low, high = escape(shading.low_label), escape(shading.high_label)
        return f"<span>{escape(layer.label)}: {low} {colour_bar} {high}</span>"
    colour = get_css_colour(layer.colour)
    if isinstance(layer, Line):
        dash = "stroke-dasharray:5 3;" if layer.is_dashed else ""
        path = "M1 6h16"
        style = f"stroke:{colour};stroke-width:{min(max(layer.size, 1.5), 4)};{dash}"
    elif isinstance(layer, Area):
        path = "M1 1h16v10h-16z"
        style = f"fill:{colour};opacity:{min(1, layer.opacity + 0.15)}"
    else:
        is_hollow = isinstance(layer, Markers) and layer.is_hollow
        path = SWATCH_PATHS[layer.shape if isinstance(layer, Markers) else "circle"]
        style = f"fill:none;stroke:{colour};stroke-width:2" if is_hollow else f"fill:{colour}"
    swatch = f'<svg viewBox="0 0 18 12" aria-hidden="true"><path d="{path}" style="{style}"/></svg>'
    return f"<span>{swatch}{escape(layer.label)}</span>"
