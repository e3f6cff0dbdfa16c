"""Polylines, splines and polygons as coordinate arrays, in which NaN separates the pieces."""

import numpy as np
from numpy.typing import ArrayLike

from edm_widgets.array_types import FloatArray


def join_polylines(x: ArrayLike, y: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Flatten polylines that broadcast to (polylines, vertices) into 1-D arrays, with NaN after each."""
    joined_x, joined_y = (
        np.column_stack([array, np.full(len(array), np.nan)]).ravel() for array in np.broadcast_arrays(x, y)
    )
    return joined_x, joined_y


def connect_all_pairs(x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the edges of the complete graph on the points."""
    pairs = np.column_stack(np.triu_indices(len(x), 1))
    return join_polylines(x[pairs], y[pairs])


def compute_convex_hull(x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the convex hull of the points that are not NaN, as a closed polygon."""
    points = np.unique(np.column_stack([x, y])[~np.isnan(x + y)], axis=0)
    if len(points) > 3:
        from scipy.spatial import ConvexHull  # deferred, because it is slow to import

        ranges = np.ptp(points, axis=0)
        scaled = (points - points[0]) / np.where(ranges, ranges, 1)
        points = points[ConvexHull(scaled, qhull_options="QJ").vertices]  # QJ accepts collinear points
    polygon = np.vstack([points, points[:1]])
    return polygon[:, 0], polygon[:, 1]


def interpolate_catmull_rom(values: FloatArray, subdivisions: int) -> FloatArray:
    """Sample a Catmull-Rom spline through `values`, at `subdivisions` points per interval. NaN breaks it."""
    # scipy's CubicHermiteSpline rejects NaN, and would add 0.5 s of imports to the first widget.
    if subdivisions == 1 or len(values) < 2:
        return values
    starts = values[:-1]
    chords = values[1:] - starts
    tangents = np.r_[np.nan, (values[2:] - values[:-2]) / 2, np.nan]
    start_tangents, end_tangents = (
        np.where(np.isnan(central), chords, central) for central in (tangents[:-1], tangents[1:])
    )
    t = np.arange(subdivisions)[:, None] / subdivisions
    cubic_term = (1 - t) * (start_tangents - chords) - t * (end_tangents - chords)
    samples = starts + t * chords + t * (1 - t) * cubic_term
    samples[0] = starts  # keeps a value that is followed by NaN
    return np.r_[samples.T.ravel(), values[-1]]
