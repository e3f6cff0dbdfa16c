"""k-nearest-neighbour search and simplex projection (Sugihara & May 1990).

The forecast is sum(w_i * y_i) / sum(w_i) over the k nearest states, with w_i = exp(-d_i / d_1), where d_1
is the smallest distance. docs/engine.md defines ties and exact matches.

A block of eight nearby queries, one in each SIMD lane, traverses the k-d trees together. `top_k` holds
each lane's k smallest squared distances. Every state within the search radius of any lane becomes a
candidate, so ties need no second search. For candidate i, `candidates[i]` holds the squared distances, and
`spans[i]` the index range in the forest: one state, or several identical states of a duplicate leaf.
"""

from typing import Any, NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.kernels import simd
from edm_widgets.kernels.compiler import inline_kernel, kernel
from edm_widgets.kernels.kdtree import AXIS, CHILD, DUPLICATE_LEAF, LEAF, START, STOP, KDForest
from edm_widgets.kernels.simd import (
    LANE_COUNT,
    Vector,
    VectorPointer,
    absolute,
    any_lane,
    broadcast,
    count_trailing_zeros,
    exp_negative,
    extract_lane,
    gather,
    get_aligned_pointer,
    maximum,
    minimum,
    sqrt,
    where,
)
from edm_widgets.runtime.parallel import run_in_chunks

LEAF_BATCH_SIZE = 16  # states of a leaf between two updates of the search radius
TIE_TOLERANCE = 1e-9  # relative difference below which two distances are tied
ROUNDING_TOLERANCE = 4 * np.finfo(float).eps  # the same, relative to the query's own coordinates


class SearchSpec(NamedTuple):
    """The inputs of a search. Library rows within `theiler` of a query's `time` are excluded."""

    series: FloatArray
    offsets: IntArray
    time: FloatArray  # (data rows,): the time step of each row
    targets: FloatArray  # (data rows, targets)
    k: int
    theiler: float


def predict_simplex(
    search: SearchSpec, forest: KDForest, queries: IntArray, library_count: int, estimated_seconds: float
) -> FloatArray:
    """Return the forecasts, shaped (library_count, targets, queries), for the forest's nested libraries.

    A query with fewer than k eligible neighbours gets NaN. `estimated_seconds`, the single-core runtime,
    determines how the work is divided among threads.
    """
    out = np.empty((library_count, search.targets.shape[1], len(queries)))

    def search_chunk(first_block: int, stop_block: int) -> None:
        _search_blocks(search, forest, queries, first_block, stop_block, out)

    run_in_chunks(search_chunk, simd.count_blocks(len(queries)), estimated_seconds, "Neighbours")
    return out


def find_neighbours(
    search: SearchSpec, forest: KDForest, query: int
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Return the rows, distances and weights that `predict_simplex` uses for one query, unsorted."""
    out = np.empty((1, search.targets.shape[1], 1))
    candidate_count, spans, first_query_output = _search_blocks(search, forest, np.array([query]), 0, 1, out)
    indices = np.flatnonzero(
        (first_query_output[0, :candidate_count] < np.inf)
        & ~np.isnan(first_query_output[1, :candidate_count])
    )
    rows = np.concatenate([forest.rows[:0], *(forest.rows[start:stop] for start, stop in spans[indices])])
    distances, weights = np.repeat(
        first_query_output[:, indices], spans[indices, 1] - spans[indices, 0], axis=1
    )
    return rows, distances, weights


def _search_blocks(
    search: SearchSpec,
    forest: KDForest,
    queries: IntArray,
    first_block: int,
    stop_block: int,
    out: FloatArray,
) -> tuple[int, IntArray, FloatArray]:
    """Allocate scratch memory, and fill `out` for the query blocks [first_block, stop_block).

    Returns the last block's candidate count, its `spans`, and its first query's distances and weights,
    shaped (2, capacity).
    """
    capacity = len(forest.rows) + 4
    scratch = simd.allocate_scratch(len(search.offsets) + 2 * search.k + 2 * capacity)
    spans, node_stack = np.empty((capacity, 2), np.int64), np.empty(capacity, np.int64)
    first_query_output = np.empty((2, capacity))
    candidate_count = _predict_blocks(
        *search,
        *forest,
        queries,
        first_block,
        stop_block,
        out,
        scratch,
        spans,
        node_stack,
        first_query_output,
    )
    return candidate_count, spans, first_query_output


@inline_kernel
def _compute_squared_distances(
    points: FloatArray,
    start: int,
    stop: int,
    query: VectorPointer,
    dimension: int,
    candidates: VectorPointer,
    candidate_count: int,
) -> None:
    """Write the squared distances to states [start, stop) after the last candidate, unrolled by four."""
    for j in range(start, stop, 4):
        sum0 = sum1 = sum2 = sum3 = broadcast(0.0)
        for a in range(dimension):
            value, index, stride = query[a], np.uintp(j * dimension + a), np.uintp(dimension)
            diff0, diff1 = value - points[index], value - points[index + stride]
            diff2 = value - points[index + stride + stride]
            diff3 = value - points[index + stride + stride + stride]
            sum0 += diff0 * diff0
            sum1 += diff1 * diff1
            sum2 += diff2 * diff2
            sum3 += diff3 * diff3
        entry = candidate_count + j - start
        candidates[entry] = sum0
        candidates[entry + 1] = sum1
        candidates[entry + 2] = sum2
        candidates[entry + 3] = sum3


@inline_kernel
def _insert_top_k(top_k: VectorPointer, k: int, first: Vector, second: Vector) -> None:
    """Insert two squared distances into the sorted `top_k` of every lane, without a branch."""
    for i in range(k):
        smaller, first = minimum(top_k[i], first), maximum(top_k[i], first)
        top_k[i], second = minimum(smaller, second), maximum(smaller, second)


@inline_kernel
def _bisect_time(time: FloatArray, rows: IntArray, start: int, stop: int, threshold: float) -> int:
    """Return the first index in [start, stop) whose row's time exceeds `threshold`, or else `stop`."""
    while start < stop:
        middle = (start + stop) >> 1
        if time[rows[middle]] > threshold:
            stop = middle
        else:
            start = middle + 1
    return start


@inline_kernel
def _append_duplicate_leaf(
    time: FloatArray,
    rows: IntArray,
    start: int,
    stop: int,
    query_time: Vector,
    theiler: float,
    squared: Vector,
    top_k: VectorPointer,
    k: int,
    candidates: VectorPointer,
    spans: IntArray,
    candidate_count: int,
) -> int:
    """Append a duplicate leaf to the candidates, update `top_k`, and return the new candidate count.

    The leaf is never scanned: each lane's Theiler window, found by bisection, splits it into two spans.
    """
    unsplit_squared, multiplicity = squared, broadcast(stop - start)
    for i in range(LANE_COUNT):
        if extract_lane(squared, i) < np.inf:
            window_start = _bisect_time(time, rows, start, stop, extract_lane(query_time, i) - theiler - 0.5)
            window_stop = _bisect_time(time, rows, window_start, stop, extract_lane(query_time, i) + theiler)
            if window_stop > window_start:
                unsplit_squared = simd.insert_lane(unsplit_squared, np.inf, i)
                multiplicity = simd.insert_lane(multiplicity, stop - start - (window_stop - window_start), i)
                candidates[candidate_count] = candidates[candidate_count + 1] = simd.insert_lane(
                    broadcast(np.inf), extract_lane(squared, i), i
                )
                spans[candidate_count, 0], spans[candidate_count, 1] = start, window_start
                candidate_count += window_start > start
                spans[candidate_count, 0], spans[candidate_count, 1] = window_stop, stop
                candidate_count += stop > window_stop
    candidates[candidate_count] = unsplit_squared
    spans[candidate_count, 0] = start
    spans[candidate_count, 1] = stop
    for copy in range(0, k, 2):
        _insert_top_k(
            top_k,
            k,
            where(copy < multiplicity, squared, np.inf),
            where(copy + 1 < multiplicity, squared, np.inf),
        )
    return candidate_count + 1


@inline_kernel
def _prune_candidates(
    candidates: VectorPointer, spans: IntArray, candidate_count: int, squared_radius: Vector
) -> int:
    """Compact the candidates to those within `squared_radius` in any lane, and return their count.

    Collecting the comparisons in a bit mask first avoids a branch on each.
    """
    kept_count = 0
    for batch_start in range(0, candidate_count, 62):
        in_radius_bits = 0
        for i in range(62 if batch_start + 62 < candidate_count else candidate_count - batch_start):
            in_radius_bits |= any_lane(candidates[batch_start + i] < squared_radius) << i
        while in_radius_bits:
            entry = batch_start + count_trailing_zeros(in_radius_bits)
            in_radius_bits &= in_radius_bits - 1
            candidates[kept_count] = candidates[entry]
            spans[kept_count, 0] = spans[entry, 0]
            spans[kept_count, 1] = spans[entry, 1]
            kept_count += 1
    return kept_count


@inline_kernel
def _compute_weights(
    top_k: VectorPointer,
    k: int,
    rounding_error: Vector,
    candidates: VectorPointer,
    spans: IntArray,
    candidate_count: int,
    rank_weights: VectorPointer,
    weights: VectorPointer,
) -> Vector:
    """Fill `weights` for each candidate, and return their sum, or NaN with fewer than k neighbours.

    The states tied at the kth distance divide the weight of the remaining ranks equally.
    """
    nearest, kth = sqrt(top_k[0]), sqrt(top_k[k - 1])
    low = maximum(kth * (1 - TIE_TOLERANCE) - rounding_error, 0.0)
    high = kth * (1 + TIE_TOLERANCE) + rounding_error
    has_exact_match = top_k[0] <= rounding_error * rounding_error  # then only exact matches get weight
    low = where(has_exact_match, 0.0, low * low)
    high = where(has_exact_match, rounding_error * rounding_error, high * high)
    closer_count = closer_or_tied_count = weight_sum = broadcast(0.0)
    for entry in range(candidate_count):
        multiplicity = float(spans[entry, 1] - spans[entry, 0])
        closer_count += where(candidates[entry] < low, multiplicity, 0.0)
        closer_or_tied_count += where(candidates[entry] <= high, multiplicity, 0.0)
    rate = 1.0 / nearest
    for i in range(k):  # a lane has only k distinct weights, so the candidates look them up
        rank_weights[i] = exp_negative(sqrt(top_k[i]) * rate)
    tie_weight = where(
        has_exact_match, 1.0, rank_weights[k - 1] * (k - closer_count) / (closer_or_tied_count - closer_count)
    )
    for entry in range(candidate_count):
        squared, weight = candidates[entry], broadcast(0.0)
        for i in range(k - 2, -1, -1):
            weight = where(squared <= top_k[i], rank_weights[i], weight)
        weights[entry] = weight = where(squared < low, weight, where(squared <= high, tie_weight, 0.0))
        weight_sum += weight * float(spans[entry, 1] - spans[entry, 0])
    return where(kth < np.inf, weight_sum, np.nan)


@kernel("its neighbour search")
def _predict_blocks(
    series: FloatArray,
    offsets: IntArray,
    time: FloatArray,
    targets: FloatArray,
    k: int,
    theiler: float,
    rows: IntArray,
    points: FloatArray,
    nodes: IntArray,
    boxes: FloatArray,
    cumulative_targets: FloatArray,
    queries: IntArray,
    first_block: int,
    stop_block: int,
    out: FloatArray,
    scratch: FloatArray,
    spans: IntArray,
    node_stack: IntArray,
    first_query_output: FloatArray,
) -> int:
    """Fill `out`, shaped (libraries, targets, queries), and return the last block's candidate count.

    The leading arguments are the fields of SearchSpec and KDForest. Each tree is searched depth first, the
    nearer child first, and the candidates carry over from one nested library to the next.
    """
    dimension = len(offsets)
    library_count, target_count, _ = out.shape
    query = get_aligned_pointer(scratch, 0)
    top_k = get_aligned_pointer(scratch, dimension)
    rank_weights = get_aligned_pointer(scratch, dimension + k)
    candidates = get_aligned_pointer(scratch, dimension + 2 * k)
    weights = get_aligned_pointer(scratch, dimension + 2 * k + len(spans))
    typed_zero: Any = np.intp(0)  # with a literal 0, numba would compile each callee twice
    candidate_count, weight_sum = typed_zero, broadcast(1.0)
    for block in range(first_block, stop_block):
        query_time, rounding_error = gather(time, typed_zero, queries, block * LANE_COUNT), broadcast(0.0)
        for a in range(dimension):
            query[a] = gather(series, offsets[a], queries, block * LANE_COUNT)
            rounding_error += absolute(query[a]) * ROUNDING_TOLERANCE
        for i in range(k):
            top_k[i] = broadcast(np.inf)
        # With the factor 1 + 2e-6 below, the margin bounds (kth distance + tie tolerance) squared.
        margin = rounding_error * rounding_error * 2e6 + 1e-300
        squared_radius, candidate_count = broadcast(np.inf), typed_zero

        for library in range(library_count):
            node_stack[0], depth = library, 1
            while depth:
                depth -= 1
                node = node_stack[depth]
                squared = broadcast(0.0)
                for a in range(dimension):
                    difference = query[a] - minimum(maximum(query[a], boxes[node, 0, a]), boxes[node, 1, a])
                    squared += difference * difference
                if not any_lane(squared < squared_radius):
                    continue
                start, stop, child = nodes[node, START], nodes[node, STOP], nodes[node, CHILD]
                if child == DUPLICATE_LEAF:
                    squared = where(squared < squared_radius, squared, np.inf)
                    candidate_count = _append_duplicate_leaf(
                        time,
                        rows,
                        start,
                        stop,
                        query_time,
                        theiler,
                        squared,
                        top_k,
                        k,
                        candidates,
                        spans,
                        candidate_count,
                    )
                elif child == LEAF:
                    for j in range(start, stop, LEAF_BATCH_SIZE):
                        first_new = candidate_count
                        batch_stop = j + LEAF_BATCH_SIZE if j + LEAF_BATCH_SIZE < stop else stop
                        _compute_squared_distances(
                            points, j, batch_stop, query, dimension, candidates, candidate_count
                        )
                        in_radius_bits = 0  # one bit for each state within the radius
                        for i in range(batch_stop - j):
                            is_excluded = (
                                absolute(query_time - time[np.uintp(rows[np.uintp(j + i)])]) <= theiler
                            )
                            candidates[first_new + i] = squared = where(
                                is_excluded, np.inf, candidates[first_new + i]
                            )
                            in_radius_bits |= any_lane(squared < squared_radius) << i
                        while in_radius_bits:
                            i = count_trailing_zeros(in_radius_bits)
                            in_radius_bits &= in_radius_bits - 1
                            candidates[candidate_count] = candidates[first_new + i]
                            spans[candidate_count, 0] = j + i
                            spans[candidate_count, 1] = j + i + 1
                            candidate_count += 1
                        candidates[candidate_count] = broadcast(np.inf)
                        for entry in range(first_new, candidate_count, 2):
                            _insert_top_k(top_k, k, candidates[entry], candidates[entry + 1])
                        squared_radius = top_k[k - 1] * (1 + 2e-6) + margin
                else:
                    axis = nodes[node, AXIS]
                    is_right = extract_lane(query[axis], LANE_COUNT // 2) > boxes[node, 2, axis]
                    node_stack[depth], node_stack[depth + 1] = child + 1 - is_right, child + is_right
                    depth += 2
                squared_radius = top_k[k - 1] * (1 + 2e-6) + margin

            candidate_count = _prune_candidates(candidates, spans, candidate_count, squared_radius)
            weight_sum = _compute_weights(
                top_k, k, rounding_error, candidates, spans, candidate_count, rank_weights, weights
            )

            for target in range(target_count):
                weighted_sum = broadcast(0.0)
                for entry in range(candidate_count):
                    first_index, last_index = np.uintp(spans[entry, 0]), np.uintp(spans[entry, 1] - 1)
                    duplicate_sum = (
                        cumulative_targets[last_index, target] - cumulative_targets[first_index, target]
                        if last_index > first_index
                        else 0.0
                    )
                    weighted_sum += weights[entry] * (
                        targets[np.uintp(rows[first_index]), target] + duplicate_sum
                    )
                simd.store_block(out, library, target, block, weighted_sum / weight_sum)

    for entry in range(candidate_count):
        first_query_output[0, entry] = extract_lane(sqrt(candidates[entry]), 0)
        first_query_output[1, entry] = extract_lane(weights[entry] / weight_sum, 0)
    return candidate_count
