"""Limit the number of points in a layer, to keep redrawing in the browser fast."""

import math

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.scene.elements import Area, Dots, Layer, Line, Markers

MAX_DOTS = 2000
MAX_POINTS = {Dots: MAX_DOTS, Line: 5200, Area: 5200, Markers: 60}
MIN_MAX_BIN_COUNT = 1000
EXCERPT_COUNT, EXCERPT_LENGTH = 8, 500  # of a trajectory, whose x is not monotonic
INVERSE_GOLDEN_RATIO = 0.6180339887
DOWNSAMPLING_NOTE = "The drawing is thinned for speed; every number uses all the data."


def sample_indices(count: int, max_count: int) -> IntArray | slice:
    """Return an index that selects at most `max_count` of `count` points, evenly spread.

    A golden-ratio low-discrepancy sequence avoids the aliasing that a fixed stride has with periodic data.
    """
    if count <= max_count:
        return slice(None)
    return np.unique((np.arange(max_count) * INVERSE_GOLDEN_RATIO % 1 * count).astype(int))


def downsample_layer(layer: Layer) -> Layer:
    """Return `layer` itself if it is within `MAX_POINTS`, and otherwise a copy with fewer points."""
    count = len(layer.x)
    max_count = MAX_POINTS.get(type(layer), count)
    if count <= max_count:
        return layer
    if isinstance(layer, Markers):  # callers list markers by decreasing weight
        return layer.take(slice(max_count))
    if not isinstance(layer, Line):
        return layer.take(sample_indices(count, max_count))
    if not (np.diff(layer.x) < 0).any():
        return layer.take(_find_bin_extrema(layer.y, MIN_MAX_BIN_COUNT))
    starts = np.linspace(0, count - EXCERPT_LENGTH, EXCERPT_COUNT).astype(int)
    excerpts = layer.take((starts[:, None] + np.arange(EXCERPT_LENGTH)).ravel())
    excerpts.y[EXCERPT_LENGTH - 1 :: EXCERPT_LENGTH] = np.nan
    return excerpts


def _find_bin_extrema(y: FloatArray, bin_count: int) -> IntArray:
    """Return the sorted indices of each bin's minimum and maximum (min-max decimation, which keeps peaks)."""
    bin_size = math.ceil(len(y) / bin_count)
    padded_length = math.ceil(len(y) / bin_size) * bin_size
    bins = np.minimum(np.arange(padded_length), len(y) - 1).reshape(-1, bin_size)
    minima = np.nan_to_num(y[bins], nan=np.inf).argmin(axis=1)
    maxima = np.nan_to_num(y[bins], nan=-np.inf).argmax(axis=1)
    return np.unique(np.r_[bins[:, 0] + minima, bins[:, 0] + maxima])
