"""The S-map's locally weighted linear regression (Sugihara 1994), for eight queries at once.

Each query minimises sum((w_i * (y_i - b_0 - b @ (x_i - x)))**2), with w_i = exp(-theta * d_i / mean(d)), so
the intercept b_0 is the forecast. The p = dimension + 2 `columns` are 1, the state minus the query, and the
target, each multiplied by w_i.

Gaussian elimination on their Gram matrix orthogonalises the columns. `basis`, unit lower triangular,
holds each orthogonal column as a combination of the original ones, so its last row is minus the solution.
A Gram matrix squares the condition number. After cancellation it is therefore recomputed from the nearly
orthogonal columns, as in iterated Cholesky QR, and the result is as accurate as a QR fit.
Both matrices are (p, p), flat and row-major.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.kernels import simd
from edm_widgets.kernels.compiler import inline_kernel, kernel
from edm_widgets.kernels.simd import (
    LANE_COUNT,
    Vector,
    VectorPointer,
    absolute,
    any_lane,
    broadcast,
    exp_negative,
    gather,
    get_aligned_pointer,
    minimum,
    sqrt,
    where,
)
from edm_widgets.runtime.parallel import run_in_chunks

CHUNK_SIZE = 32  # library rows that fit in the L1 cache together
MAX_PASSES = 5  # of reorthogonalisation
EPSILON = np.finfo(float).eps


class RegressionSpec(NamedTuple):
    """The inputs of the fits. Library rows within `theiler` of a query's `time` are excluded."""

    series: FloatArray
    offsets: IntArray
    time: FloatArray  # (data rows,): the time step of each row
    rows: IntArray  # the library
    targets: FloatArray  # one for each of `rows`
    theiler: float
    thetas: FloatArray
    penalties: FloatArray  # (dimension,): each slope's ridge penalty, relative to the weighted MSE


def fit_local_regressions(
    spec: RegressionSpec, queries: IntArray, term_count: int, estimated_seconds: float
) -> FloatArray:
    """Return the first `term_count` of: the forecast, the slopes, and the slopes' standard errors.

    The result is shaped (thetas, term_count, queries), and is NaN for a query with fewer eligible rows than
    coefficients. `estimated_seconds`, the single-core runtime, determines how the work is divided.
    """
    queries = np.ascontiguousarray(queries)  # or numba would compile a second kernel, for a strided array
    out = np.empty((len(spec.thetas), term_count, len(queries)))
    distances_offset = _compute_scratch_offsets(len(spec.offsets) + 2)[-1]

    def fit_chunk(first_block: int, stop_block: int) -> None:
        _fit_blocks(
            *spec,
            queries,
            first_block,
            stop_block,
            out,
            simd.allocate_scratch(distances_offset + len(spec.rows)),
        )

    run_in_chunks(fit_chunk, simd.count_blocks(len(queries)), estimated_seconds, "S-map")
    return out


@register_jitable
def _compute_scratch_offsets(p: int) -> tuple[int, int, int, int, int, int, int]:
    """Return the offset, in vectors, of each scratch array for p columns. The query is at offset 0."""
    noise_floor = p
    inverse_pivots = noise_floor + p
    variances = inverse_pivots + p
    gram_matrix = variances + 2 * p
    basis = gram_matrix + p * p
    columns = basis + p * p
    distances = columns + p * CHUNK_SIZE
    return noise_floor, inverse_pivots, variances, gram_matrix, basis, columns, distances


@inline_kernel
def _transform_columns(columns: VectorPointer, basis: VectorPointer, p: int) -> None:
    """Replace a chunk of `columns`, shaped (p, CHUNK_SIZE), by `basis @ columns`."""
    for a in range(p - 1, 0, -1):
        for b in range(a):
            factor = basis[a * p + b]
            for j in range(CHUNK_SIZE):
                columns[a * CHUNK_SIZE + j] += factor * columns[b * CHUNK_SIZE + j]


@inline_kernel
def _accumulate_gram_matrix(columns: VectorPointer, gram_matrix: VectorPointer, p: int) -> None:
    """Add a chunk's inner products to the lower triangle, except the target's with itself."""
    for a in range(p):
        for b in range(a + (a < p - 1)):
            u, v = a * CHUNK_SIZE, b * CHUNK_SIZE
            s0 = s1 = s2 = s3 = broadcast(0.0)
            for j in range(0, CHUNK_SIZE, 4):
                s0 += columns[u + j] * columns[v + j]
                s1 += columns[u + j + 1] * columns[v + j + 1]
                s2 += columns[u + j + 2] * columns[v + j + 2]
                s3 += columns[u + j + 3] * columns[v + j + 3]
            gram_matrix[a * p + b] += (s0 + s1) + (s2 + s3)


@inline_kernel
def _orthogonalise(
    gram_matrix: VectorPointer,
    basis: VectorPointer,
    p: int,
    noise_floor: VectorPointer,
    inverse_pivots: VectorPointer,
) -> bool:
    """Eliminate `gram_matrix` in place, update `basis`, and return whether another pass is required.

    That is so if cancellation cost a pivot four digits. A column whose pivot is below `noise_floor`, or lost
    twelve digits, is linearly dependent: it is skipped, and its entry of `inverse_pivots` is 0.
    """
    has_cancellation = False
    for a in range(p - 1):
        inverse_pivots[a] = gram_matrix[a * p + a]
    for a in range(p - 1):
        initial_pivot, pivot = inverse_pivots[a], gram_matrix[a * p + a]
        has_cancellation |= any_lane((noise_floor[a] < initial_pivot) & (pivot < initial_pivot * 1e-4))
        inverse_pivots[a] = where(
            (noise_floor[a] < pivot) & (initial_pivot * 1e-12 < pivot), 1.0 / pivot, 0.0
        )
        for b in range(a + 1, p):
            factor = gram_matrix[b * p + a] * inverse_pivots[a]
            for c in range(a + 1):
                basis[b * p + c] -= factor * basis[a * p + c]
            for c in range(a + 1, b + 1):
                gram_matrix[b * p + c] -= factor * gram_matrix[c * p + a]
    return has_cancellation


@inline_kernel
def _select_minimum_norm_solution(basis: VectorPointer, p: int, inverse_pivots: VectorPointer) -> None:
    """Project the null space of a rank-deficient design out of the slopes, in `basis`."""
    for a in range(1, p - 1):
        is_null_direction = inverse_pivots[a] <= 0.0
        if any_lane(is_null_direction):
            for b in range(a + 1, p):
                projection = squared_norm = broadcast(0.0)
                for c in range(1, a + 1):
                    projection += basis[a * p + c] * basis[b * p + c]
                    squared_norm += basis[a * p + c] * basis[a * p + c]
                for c in range(a + 1):
                    basis[b * p + c] -= where(
                        is_null_direction, projection / squared_norm * basis[a * p + c], 0.0
                    )


@inline_kernel
def _accumulate_jackknife_variances(
    columns: VectorPointer,
    basis: VectorPointer,
    p: int,
    inverse_pivots: VectorPointer,
    variances: VectorPointer,
) -> None:
    """Add each slope's squared leave-one-out change, over a chunk of orthogonalised `columns`."""
    for j in range(CHUNK_SIZE):
        one_minus_leverage = broadcast(1.0)
        for a in range(p - 1):
            one_minus_leverage -= (
                columns[a * CHUNK_SIZE + j] * columns[a * CHUNK_SIZE + j] * inverse_pivots[a]
            )
        for c in range(1, p - 1):
            change = broadcast(0.0)
            for a in range(c, p - 1):
                change += basis[a * p + c] * columns[a * CHUNK_SIZE + j] * inverse_pivots[a]
            change *= columns[(p - 1) * CHUNK_SIZE + j] / one_minus_leverage
            variances[c] += where(one_minus_leverage > 1e-10, change * change, np.inf)


@inline_kernel
def _compute_distances(
    series: FloatArray,
    offsets: IntArray,
    time: FloatArray,
    rows: IntArray,
    query_time: Vector,
    theiler: float,
    query: VectorPointer,
    distances: VectorPointer,
) -> tuple[Vector, Vector, Vector]:
    """Fill `distances`, infinite for excluded rows. Return the others' minimum, mean and count."""
    nearest, distance_sum, eligible_count = broadcast(np.inf), broadcast(0.0), broadcast(0.0)
    for j in range(len(rows)):
        row, squared = np.uintp(rows[j]), broadcast(0.0)
        for a in range(len(offsets)):
            difference = series[np.uintp(offsets[a]) + row] - query[a]
            squared += difference * difference
        is_eligible, distance = theiler < absolute(query_time - time[row]), sqrt(squared)
        distances[j] = where(is_eligible, distance, np.inf)
        nearest = minimum(nearest, distances[j])
        distance_sum += where(is_eligible, distance, 0.0)
        eligible_count += where(is_eligible, 1.0, 0.0)
    return nearest, distance_sum / eligible_count, eligible_count


@kernel("the S-map")
def _fit_blocks(
    series: FloatArray,
    offsets: IntArray,
    time: FloatArray,
    rows: IntArray,
    targets: FloatArray,
    theiler: float,
    thetas: FloatArray,
    penalties: FloatArray,
    queries: IntArray,
    first_block: int,
    stop_block: int,
    out: FloatArray,
    scratch: FloatArray,
) -> None:
    """Fill `out`, shaped (thetas, terms, queries), for the query blocks [first_block, stop_block).

    The leading arguments are the fields of RegressionSpec. Standard errors take one more pass over the rows.
    """
    dimension, n, term_count = len(offsets), len(rows), out.shape[1]
    p = dimension + 2
    (
        noise_floor_offset,
        inverse_pivots_offset,
        variances_offset,
        gram_matrix_offset,
        basis_offset,
        columns_offset,
        distances_offset,
    ) = _compute_scratch_offsets(p)
    query = get_aligned_pointer(scratch, 0)
    noise_floor = get_aligned_pointer(scratch, noise_floor_offset)
    inverse_pivots = get_aligned_pointer(scratch, inverse_pivots_offset)
    variances = get_aligned_pointer(scratch, variances_offset)
    gram_matrix = get_aligned_pointer(scratch, gram_matrix_offset)
    basis = get_aligned_pointer(scratch, basis_offset)
    columns = get_aligned_pointer(scratch, columns_offset)
    distances = get_aligned_pointer(scratch, distances_offset)
    typed_zero = np.intp(0)  # with a literal 0, numba would compile `gather` twice
    tolerance = (n + 1000) * EPSILON

    for block in range(first_block, stop_block):
        for a in range(dimension):
            query[a] = gather(series, offsets[a], queries, block * LANE_COUNT)
        query_time = gather(time, typed_zero, queries, block * LANE_COUNT)
        nearest, mean_distance, eligible_count = _compute_distances(
            series, offsets, time, rows, query_time, theiler, query, distances
        )

        for theta_index in range(len(thetas)):
            # Weights are relative to the nearest row's. The 1e-300 gives excluded rows weight 0 at theta 0.
            rate = where(mean_distance > 0.0, thetas[theta_index] / mean_distance, 0.0) + 1e-300
            for i in range(p * p):
                basis[i] = broadcast(0.0)
            for a in range(p):
                basis[a * p + a], variances[a] = broadcast(1.0), broadcast(0.0)
            is_solved = False
            for pass_index in range(MAX_PASSES + 1):
                for i in range(p * p):
                    gram_matrix[i] = broadcast(0.0)
                for start in range(0, n, CHUNK_SIZE):
                    chunk_rows = CHUNK_SIZE if start + CHUNK_SIZE < n else n - start
                    for j in range(chunk_rows):
                        columns[j] = weight = exp_negative((distances[start + j] - nearest) * rate)
                        columns[(p - 1) * CHUNK_SIZE + j] = weight * targets[np.uintp(start + j)]
                    for a in range(dimension):
                        centre, offset = query[a], offsets[a]
                        for j in range(chunk_rows):
                            value = series[np.uintp(offset + rows[np.uintp(start + j)])]
                            columns[(a + 1) * CHUNK_SIZE + j] = columns[j] * (value - centre)
                    for j in range(chunk_rows, CHUNK_SIZE):
                        for a in range(p):
                            columns[a * CHUNK_SIZE + j] = broadcast(0.0)
                    if pass_index:
                        _transform_columns(columns, basis, p)
                    if is_solved:
                        _accumulate_jackknife_variances(columns, basis, p, inverse_pivots, variances)
                    else:
                        _accumulate_gram_matrix(columns, gram_matrix, p)
                if is_solved:
                    break
                for c in range(1, p - 1):  # the ridge penalty, as one pseudo-observation for each slope
                    for a in range(c, p):
                        for b in range(c, a + 1):
                            gram_matrix[a * p + b] += (
                                gram_matrix[0] * penalties[c - 1] * basis[a * p + c] * basis[b * p + c]
                            )
                if pass_index == 0:
                    for a in range(p - 1):
                        noise_floor[a] = gram_matrix[a * p + a] * (tolerance * tolerance)
                is_solved = (
                    not _orthogonalise(gram_matrix, basis, p, noise_floor, inverse_pivots)
                    or pass_index == MAX_PASSES - 1
                )
                if is_solved and term_count <= dimension + 1:
                    break

            for a in range(1, p - 1):  # an unidentifiable slope has infinite variance
                for c in range(1, a + 1):
                    variances[c] += where(
                        (inverse_pivots[a] <= 0.0) & (absolute(basis[a * p + c]) > 1e-8), np.inf, 0.0
                    )
            _select_minimum_norm_solution(basis, p, inverse_pivots)
            for i in range(term_count):
                term = 0.0 - basis[(p - 1) * p + i] if i <= dimension else sqrt(variances[i - dimension])
                simd.store_block(out, theta_index, i, block, where(dimension < eligible_count, term, np.nan))
