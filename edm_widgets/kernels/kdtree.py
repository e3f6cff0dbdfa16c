"""k-d trees over the library states. Nested libraries form a forest, with one tree for each increment."""

import math
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.kernels.compiler import kernel
from edm_widgets.kernels.simd import LANE_COUNT, broadcast, load, maximum, minimum, store

START, STOP, CHILD, AXIS = range(4)  # the columns of `nodes`
LEAF, DUPLICATE_LEAF = 0, -1  # sentinels in CHILD; a duplicate leaf holds identical states
# The search lists a duplicate leaf as at most this many candidates, so they never outnumber the library.
MIN_DUPLICATE_COUNT = 2 * LANE_COUNT + 1


class KDForest(NamedTuple):
    """k-d trees in flat arrays. Node i, for i below the number of libraries, is the root of increment i.

    A node covers the indices [START, STOP) of `rows`, `points` and `cumulative_targets`. Its children are
    the nodes CHILD and CHILD + 1. Within a duplicate leaf the rows keep their input order.
    """

    rows: IntArray  # (n,): the library rows, in tree order
    points: FloatArray  # the (n, dimension) states, flattened, then padding for vector loads
    nodes: IntArray  # (nodes, 4): START, STOP, CHILD, AXIS
    boxes: FloatArray  # (nodes, 3, dimension + padding): lower corner, upper corner and centroid
    cumulative_targets: FloatArray  # (n, targets): prefix sums within each duplicate leaf


def build_kd_forest(
    series: FloatArray, offsets: IntArray, rows: IntArray, library_sizes: IntArray, targets: FloatArray
) -> KDForest:
    """Index the states at `rows`, where library i is `rows[: library_sizes[i]]`.

    `library_sizes` is increasing, and `targets` is shaped (data rows, targets).
    """
    n, dimension = len(rows), len(offsets)
    max_node_count = 2 * n + len(library_sizes)  # unused pages are never touched, so they cost nothing
    forest = KDForest(
        np.empty(n, np.int64),
        np.zeros((n + 3) * dimension + LANE_COUNT),
        np.empty((max_node_count, 4), np.int64),
        np.empty((max_node_count, 3, dimension + LANE_COUNT - 1)),
        np.empty((n, targets.shape[1])),
    )
    # Bounding boxes prune little in high dimensions, so leaves are larger there, if the library is too.
    leaf_size = max(2 * LANE_COUNT, min(2 * dimension * (dimension - 1), 3 * math.isqrt(n), 128))
    _build_trees(
        series, offsets, rows, library_sizes, targets, leaf_size, np.empty((2, n), np.int64), *forest
    )
    return forest


@kernel("its search tree")
def _build_trees(
    series: FloatArray,
    offsets: IntArray,
    input_rows: IntArray,
    library_sizes: IntArray,
    targets: FloatArray,
    leaf_size: int,
    permutation: IntArray,
    rows: IntArray,
    points: FloatArray,
    nodes: IntArray,
    boxes: FloatArray,
    cumulative_targets: FloatArray,
) -> None:
    """Fill the arrays of a KDForest breadth first, splitting each node at the mean of its widest axis.

    `permutation` is scratch, shaped (2, rows): the order of the states, and a buffer for partitioning.
    """
    dimension, stride = len(offsets), boxes.shape[2]
    for j in range(len(input_rows)):
        permutation[0, j] = j
        for a in range(dimension):
            points[j * dimension + a] = series[offsets[a] + input_rows[j]]
    node_count = len(library_sizes)
    for node in range(node_count):
        nodes[node, START], nodes[node, STOP] = library_sizes[node - 1] if node else 0, library_sizes[node]

    node = 0
    while node < node_count:
        start, stop = nodes[node, START], nodes[node, STOP]
        for a in range(0, dimension, LANE_COUNT):  # here the lanes hold the coordinates of one state
            low, high, total = broadcast(np.inf), broadcast(-np.inf), broadcast(0.0)
            for j in range(start, stop):
                state = load(points, permutation[0, j] * dimension + a)
                low, high, total = minimum(low, state), maximum(high, state), total + state
            store(boxes, 3 * node * stride + a, low)
            store(boxes, (3 * node + 1) * stride + a, high)
            store(boxes, (3 * node + 2) * stride + a, total / (stop - start))
        axis, max_extent = 0, 0.0
        for a in range(dimension):
            if boxes[node, 1, a] - boxes[node, 0, a] > max_extent:
                axis, max_extent = a, boxes[node, 1, a] - boxes[node, 0, a]
        nodes[node, CHILD], nodes[node, AXIS] = LEAF, axis

        if max_extent == 0 and stop - start >= MIN_DUPLICATE_COUNT:
            nodes[node, CHILD] = DUPLICATE_LEAF
            for j in range(start, stop):
                for target in range(targets.shape[1]):
                    cumulative_targets[j, target] = targets[input_rows[permutation[0, j]], target] + (
                        cumulative_targets[j - 1, target] if j > start else 0.0
                    )
        elif max_extent > 0 and stop - start > leaf_size:
            split_value = boxes[node, 2, axis]
            # Rounding can put the mean outside the box.
            if not boxes[node, 0, axis] <= split_value < boxes[node, 1, axis]:
                split_value = boxes[node, 0, axis]
            middle, right_count = start, 0
            for j in range(start, stop):  # a stable, branchless partition
                index = permutation[0, j]
                permutation[0, middle] = permutation[1, right_count] = index
                is_left = points[index * dimension + axis] <= split_value
                middle, right_count = middle + is_left, right_count + 1 - is_left
            for j in range(right_count):
                permutation[0, middle + j] = permutation[1, j]
            nodes[node, CHILD] = node_count
            nodes[node_count, START], nodes[node_count, STOP] = start, middle
            nodes[node_count + 1, START], nodes[node_count + 1, STOP] = middle, stop
            node_count += 2
        node += 1

    for j in range(len(input_rows)):
        rows[j] = input_rows[permutation[0, j]]
        for a in range(dimension):
            points[j * dimension + a] = series[offsets[a] + rows[j]]
