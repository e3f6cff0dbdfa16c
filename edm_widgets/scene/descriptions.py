"""Text that describes a panel: tooltips for its points, and alt text for screen readers."""

from typing import NamedTuple

import numpy as np

from edm_widgets.scene.elements import Dots, Layer, Line, Markers, Panel, PointerEvent

HOVER_RADIUS = 14  # pixels
MARKER_PRIORITY = 5  # pixels subtracted from a marker's distance, so that it wins over the dots beneath it


class Tooltip(NamedTuple):
    """The text for a data point, and the point's position as axis fractions."""

    x: float
    y: float
    text: str


def find_tooltip(panel: Panel, pointer: PointerEvent) -> Tooltip | None:
    """Return the tooltip of the data point nearest to `pointer`, if one is within `HOVER_RADIUS`."""
    nearest: tuple[Layer, int] | None = None
    min_distance = float(HOVER_RADIUS)
    for layer in panel.layers.values():
        if len(layer.x) and _has_data_points(layer):
            distances = pointer.compute_distances(layer.x, layer.y)
            if isinstance(layer, Markers):
                distances -= MARKER_PRIORITY
            if layer.rows is not None:
                distances[np.ravel(layer.rows) < 0] = np.inf
            if distances.min() <= min_distance:
                nearest, min_distance = (layer, int(distances.argmin())), distances.min()
    if nearest is None:
        return None
    layer, index = nearest
    x, y = float(panel.x.normalise(layer.x[index])), float(panel.y.normalise(layer.y[index]))
    return Tooltip(x, y, _format_tooltip(panel, layer, index))


def _has_data_points(layer: Layer) -> bool:
    """Return whether the layer's points are data, unlike the vertices of a guide line or a polygon."""
    if isinstance(layer, Line):
        return layer.rows is not None or (bool(layer.label) and len(layer.x) > 2)
    return isinstance(layer, Dots | Markers)


def _format_tooltip(panel: Panel, layer: Layer, index: int) -> str:
    """Return the layer's label, and the time and coordinates of point `index`, on separate lines."""
    lines = [layer.label] if layer.label and layer.shading is None else []
    if layer.rows is not None and panel.timeline is not None:
        lines.append(panel.timeline.format_row_time(int(np.ravel(layer.rows)[index])))
    for axis, values in (panel.x, layer.x), (panel.y, layer.y):
        if axis.label and axis.formatter:
            lines.append(f"{axis.label}: {axis.formatter(values[index])}")
    return "\n".join(lines)


def format_alt_text(panel: Panel) -> str:
    """Describe the panel's title, axes and labelled layers for a screen reader."""
    sentences = [panel.title]
    if panel.is_3d:
        sentences.append("A view in three dimensions")
    elif panel.x.label:
        sentences.append(
            f"{panel.y.label} against {panel.x.label}" if panel.y.label else f"Along {panel.x.label}"
        )
    if labels := [layer.label for layer in panel.layers.values() if layer.label]:
        sentences.append(f"Drawn: {'; '.join(labels)}")
    return ". ".join(sentences) + "."
