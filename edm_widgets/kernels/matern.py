"""The Matérn 5/2 covariance function, between every pair of states.

For distance d and r = sqrt(6) * d, it is k = variance * (1 + r + r**2 / 3) * exp(-r). It fits a sharp fold
better than the squared exponential exp(-d**2), and has the same curvature at d = 0.
"""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.kernels.compiler import kernel
from edm_widgets.kernels.simd import LANE_COUNT, exp_negative, load, maximum, minimum, sqrt, store

MAX_EXPONENT = 60.0  # smaller exponentials lead to subnormal numbers, which slow the processor


class MaternCovariance:
    """Evaluates matrices of one shape in a reused buffer: allocation can cost more than the arithmetic."""

    def __init__(self, row_count: int, column_count: int) -> None:
        self._buffer = np.empty((2, row_count * column_count + LANE_COUNT))
        self._shape = row_count, column_count

    def evaluate(
        self, row_states: FloatArray, column_states: FloatArray, variance: float
    ) -> tuple[FloatArray, FloatArray]:
        """Return k and -dk/d(d**2), each shaped (row_count, column_count). The next call overwrites both.

        The states are shaped (row_count, dimension) and (column_count, dimension), in units of length scales.
        """
        covariance, negative_derivative = (
            buffer[:-LANE_COUNT].reshape(self._shape) for buffer in self._buffer
        )
        self._buffer[0, -LANE_COUNT:] = 0
        np.dot(_augment_rows(row_states), augment_columns(column_states).T, out=covariance)
        _convert_squared_distances(self._buffer[0], self._buffer[1], float(variance))
        return covariance, negative_derivative


def compute_matern_covariance(
    row_states: FloatArray, augmented_columns: FloatArray, variance: float
) -> FloatArray:
    """Return k alone, for column states that `augment_columns` has prepared once for many calls."""
    buffer = np.empty(len(row_states) * len(augmented_columns) + LANE_COUNT)
    buffer[-LANE_COUNT:] = 0
    covariance = buffer[:-LANE_COUNT].reshape(len(row_states), len(augmented_columns))
    np.dot(_augment_rows(row_states), augmented_columns.T, out=covariance)
    _convert_squared_distances(buffer, buffer, float(variance))
    return covariance


def _augment_rows(states: FloatArray) -> FloatArray:
    augmented = np.ones((len(states), states.shape[1] + 2))
    augmented[:, :-2], augmented[:, -2] = states, np.vecdot(states, states)
    return augmented


def augment_columns(states: FloatArray) -> FloatArray:
    """Return (-2y, 1, |y|**2) for each state y. Its product with (x, |x|**2, 1) is the squared distance."""
    return np.column_stack([-2.0 * states, np.ones(len(states)), np.vecdot(states, states)])


@kernel("its Gaussian process")
def _convert_squared_distances(values: FloatArray, negative_derivative: FloatArray, variance: float) -> None:
    """Replace each squared distance in `values` with k. Both arrays end in LANE_COUNT elements of padding.

    The derivative is stored first, so it is discarded if both arguments are the same array.
    """
    for i in range(0, len(values) - LANE_COUNT, LANE_COUNT):
        squared = maximum(load(values, i), 0.0)
        scaled_distance = sqrt(6.0 * squared)
        exponential = variance * exp_negative(minimum(scaled_distance, MAX_EXPONENT))
        first_order_part = (1.0 + scaled_distance) * exponential
        store(negative_derivative, i, first_order_part)
        store(values, i, first_order_part + 2.0 * squared * exponential)
