"""Draw a state's nearest neighbours: their ranks, the simplex that they span, and connectors."""

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.search import Neighbours
from edm_widgets.plotting.state_space import StateProjection
from edm_widgets.scene.elements import Annotations, Area, Connector, Layer, Line, PanelPoint
from edm_widgets.scene.geometry import compute_convex_hull, connect_all_pairs

MAX_RANK_LABELS = 9
MAX_CONNECTORS = 30


def build_rank_labels(x: FloatArray | IntArray, y: FloatArray) -> Annotations:
    """Number the first `MAX_RANK_LABELS` neighbours from 1. They must be sorted by distance."""
    count = min(len(x), MAX_RANK_LABELS)
    return Annotations(x[:count], y[:count], "orange", texts=[str(i + 1) for i in range(count)], gap=9)


def compute_relative_weights(neighbours: Neighbours) -> FloatArray:
    """Return the neighbours' weights divided by the largest weight."""
    return neighbours.weights / neighbours.weights.max(initial=1e-300)


def build_neighbourhood_layers(
    projection: StateProjection,
    neighbours: Neighbours,
    origin: int,
    neighbours_label: str = "neighbours",
    origin_label: str = "selected",
) -> dict[str, Layer]:
    """Return a ring on the state at `origin`, markers on its neighbours, and their convex hull.

    The ring is larger than any neighbour's marker, so that it hides none.
    """
    x, y = projection.x[neighbours.rows], projection.y[neighbours.rows]
    hull = compute_convex_hull(x, y)
    marker_weights = 0.3 + 0.7 * compute_relative_weights(neighbours)
    return {
        "simplex": Area(*hull, "orange", opacity=0.18),
        "simplex edges": Line(*(connect_all_pairs(x, y) if len(x) <= 4 else hull), "orange", size=1.5),
        "selected": projection.build_markers(
            origin, "foreground", origin_label, size=21, is_hollow=True, has_inline_label=True
        ),
        "neighbours": projection.build_markers(
            neighbours.rows, "orange", neighbours_label, size=14, weights=marker_weights
        ),
        "neighbours numbered": build_rank_labels(x, y),
    }


def build_connectors(neighbours: Neighbours, **projections: StateProjection) -> list[Connector]:
    """Connect each neighbour's row across two projections, which are passed by the keys of their panels."""
    (start_key, start), (end_key, end) = projections.items()
    return [
        Connector(
            PanelPoint(start_key, start.x[row], start.y[row]),
            PanelPoint(end_key, end.x[row], end.y[row]),
            "orange",
        )
        for row in neighbours.rows[:MAX_CONNECTORS]
    ]
