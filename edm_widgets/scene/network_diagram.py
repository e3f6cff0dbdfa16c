"""A directed graph in a circular layout. Points are complex numbers, on a circle of radius 1."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edm_widgets.array_types import FloatArray
from edm_widgets.scene.elements import (
    Annotations,
    Area,
    Axis,
    Layer,
    Line,
    Markers,
    Panel,
    PointerEvent,
    TraitValues,
)
from edm_widgets.scene.geometry import join_polylines
from edm_widgets.scene.text import shorten_name

type Points = NDArray[np.complex128]

INWARD_OFFSET = (
    0.2  # fraction of the distance to the centre; keeps an arrow clear of the nodes that it passes
)
LEFTWARD_OFFSET = 0.09  # fraction of an arrow's length; separates arrows in opposite directions
NODE_CLEARANCE = 0.1  # between the end of an arrow and the centre of its node
ARROWHEAD_LENGTH = 0.11
PATH_POINT_COUNT = 21
MAX_LAG_LABELLED_ARROWS = 14  # with more arrows, lag labels would clutter the diagram
ARROW_STYLES = {  # (colour, legend label)
    "positive": ("blue", "drives it up"),
    "negative": ("red", "drives it down"),
    "inconclusive": ("grey", "inconclusive"),
}


class Arrow(NamedTuple):
    """A directed edge. `cause` and `effect` are node indices, and `style` is a key of `ARROW_STYLES`."""

    cause: int
    effect: int
    style: str
    is_strong: bool
    lag: int


def build_network_panel(
    title: str,
    names: Sequence[str],
    arrows: Sequence[Arrow],
    selected_edge: tuple[int, int],
    on_select: Callable[[int, int], TraitValues],
) -> Panel:
    """Return a diagram with a node for each name.

    `selected_edge`, a (cause, effect) pair, is highlighted even if it has no arrow. A click calls
    `on_select(cause, effect)` for the nearest arrow, which returns the traits to set.
    """
    nodes = _compute_node_positions(len(names))
    edges = [(arrow.cause, arrow.effect) for arrow in arrows]
    paths = _compute_edge_paths(nodes, edges)
    layers = _build_selection_layers(_compute_edge_paths(nodes, [selected_edge]), selected_edge in edges)
    layers |= _build_arrow_layers(arrows, paths)
    layers["variables"] = Markers(nodes.real, nodes.imag, "foreground", size=11)
    layers["lags"] = _build_lag_labels(arrows, paths)
    texts = [shorten_name(name) for name in names]
    layers["names"] = Annotations(
        nodes.real, nodes.imag, "foreground", texts=texts, gap=9, faces_outward=True
    )

    def select_nearest_arrow(click: PointerEvent) -> TraitValues:
        if not arrows:
            return {}
        return on_select(
            *edges[click.find_nearest(paths.real.ravel(), paths.imag.ravel()) // PATH_POINT_COUNT]
        )

    x_axis, y_axis = (Axis("", -limit, limit, {}, formatter=None) for limit in (1.7, 1.25))
    return Panel(title, x_axis, y_axis, layers, select_nearest_arrow, is_diagram=True)


def _build_selection_layers(paths: Points, has_arrow: bool) -> dict[str, Layer]:
    """Highlight an edge. One without an arrow is thin and dashed, so that it is not mistaken for one."""
    return {
        "selected": Line(
            *_to_polylines(paths[:, :-1]),
            "orange",
            "chosen" if has_arrow else "chosen, and unsupported",
            size=11 if has_arrow else 1.5,
            opacity=0.4 if has_arrow else 0.8,
            is_dashed=not has_arrow,
        ),
        "selected head": Area(*_to_polylines(_compute_arrowheads(paths)), "orange", opacity=0.35),
    }


def _build_arrow_layers(arrows: Sequence[Arrow], paths: Points) -> dict[str, Layer]:
    """Return layers for the thin shafts, the thick shafts and the heads of each style."""
    layers: dict[str, Layer] = {}
    is_strong = np.array([arrow.is_strong for arrow in arrows], bool)
    shafts = paths[:, :-1]
    for style, (colour, label) in ARROW_STYLES.items():
        has_style = np.array([arrow.style == style for arrow in arrows], bool)
        label, is_dashed = label if has_style.any() else "", style == "inconclusive"
        thin, thick = (_to_polylines(shafts[has_style & mask]) for mask in (~is_strong, is_strong))
        layers[style] = Line(*thin, colour, label, size=1.6, is_dashed=is_dashed)
        layers[f"{style} strong"] = Line(*thick, colour, size=3.5, is_dashed=is_dashed)
        layers[f"{style} heads"] = Area(
            *_to_polylines(_compute_arrowheads(paths[has_style])), colour, opacity=1
        )
    return layers


def _build_lag_labels(arrows: Sequence[Arrow], paths: Points) -> Annotations:
    """Label the midpoint of each arrow whose delay exceeds one step."""
    delayed = [
        i for i, arrow in enumerate(arrows) if arrow.lag < -1 and len(arrows) <= MAX_LAG_LABELLED_ARROWS
    ]
    midpoints = paths[delayed, PATH_POINT_COUNT // 2]
    texts = [f"lag {arrows[i].lag}" for i in delayed]
    return Annotations(midpoints.real, midpoints.imag, "foreground", texts=texts, gap=4)


def _compute_node_positions(count: int) -> Points:
    """Space the nodes clockwise from the top of the circle. Two nodes lie on the horizontal axis."""
    return np.array([-1, 1]) if count == 2 else 1j * np.exp(-2j * np.pi * np.arange(count) / count)


def _compute_edge_paths(nodes: Points, edges: Sequence[tuple[int, int]]) -> Points:
    """Return a parabolic arc for each edge, shaped (edges, PATH_POINT_COUNT)."""
    start, end = nodes[np.reshape(edges, (-1, 2)).astype(int).T][:, :, None]
    chord = end - start
    trim = np.minimum(NODE_CLEARANCE / np.abs(chord), 0.25)
    t = trim + (1 - 2 * trim) * np.linspace(0, 1, PATH_POINT_COUNT)
    midpoint_offset = 1j * LEFTWARD_OFFSET * chord - INWARD_OFFSET * (start + end) / 2 * np.minimum(
        np.abs(chord), 1
    )
    return start + chord * t + 4 * t * (1 - t) * midpoint_offset


def _compute_arrowheads(paths: Points) -> Points:
    """Return a closed triangle at the end of each path, shaped (paths, 4)."""
    direction = paths[:, -1:] - paths[:, -2:-1]
    triangle = np.array([0.15, -1 + 0.42j, -1 - 0.42j, 0.15])
    return paths[:, -1:] + ARROWHEAD_LENGTH * direction / np.abs(direction) * triangle


def _to_polylines(points: Points) -> tuple[FloatArray, FloatArray]:
    return join_polylines(points.real, points.imag)
