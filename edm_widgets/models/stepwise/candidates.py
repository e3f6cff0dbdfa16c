"""The matrix of candidate terms for forward selection, stored densely or evaluated on demand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.models.stepwise.sample import RegressionSample
from edm_widgets.models.stepwise.terms import BASIS_SIZE, POWER_COUNT, Terms, build_lag_terms, get_term_layout

BLOCK_CELLS = 1_000_000  # array elements in one block of lagged columns


def split_lags(lags: IntArray, cells_per_lag: int) -> Iterator[IntArray]:
    """Yield consecutive blocks of `lags`, each of at most BLOCK_CELLS elements or else of one lag."""
    block_size = max(1, BLOCK_CELLS // cells_per_lag)
    return (lags[start : start + block_size] for start in range(0, len(lags), block_size))


class Candidates(Protocol):
    """A matrix with one column for each term, after `RegressionSample.extract_detrended`."""

    squared_norms: FloatArray

    def get_sampled_column(self, index: int) -> FloatArray: ...

    def compute_products(self, vector: FloatArray) -> FloatArray:
        """Return `vector @ matrix`, for a `vector` that is orthogonal to the sample's means and trends."""


class DenseCandidates:
    """`Candidates` that are held in memory, shaped (sample rows, terms)."""

    def __init__(self, matrix: FloatArray) -> None:
        self.matrix = matrix
        self.squared_norms: FloatArray = np.einsum("ij,ij->j", matrix, matrix)

    def get_sampled_column(self, index: int) -> FloatArray:
        return self.matrix[:, index]

    def compute_products(self, vector: FloatArray) -> FloatArray:
        return vector @ self.matrix


class LagBlock(NamedTuple):
    """Identifies the terms that `build_lag_terms` gives for one variable at one lag."""

    variable: int
    lag: int
    penalty: float


class LaggedCandidates:
    """`Candidates` made of `time_terms` and then the terms of each block, without storing the blocks.

    Each lagged term is a shifted basis function times a power of `previous_response`. Its inner product with
    a vector therefore equals that of the unshifted function with the vector shifted in the opposite
    direction, so memory use does not grow with the number of lags.

    Parameters
    ----------
    bases : sequence of arrays
        The result of `build_basis` for each variable.

    Attributes
    ----------
    penalties, lags, variables : arrays
        One entry for each term. A time term has lag 0 and variable -1.
    """

    def __init__(
        self,
        time_terms: Terms,
        bases: Sequence[FloatArray],
        blocks: Sequence[LagBlock],
        previous_response: FloatArray,
        timeline: Timeline,
        sample: RegressionSample,
    ) -> None:
        self._time_terms, self._bases, self._previous_response = time_terms, bases, previous_response
        self._timeline, self._sample = timeline, sample
        self._sampled_time_terms = DenseCandidates(sample.extract_detrended(time_terms.columns))
        self._stacked_bases = np.stack([np.nan_to_num(basis.T) for basis in bases], axis=1)

        penalties, squared_norms = [time_terms.penalties], [self._sampled_time_terms.squared_norms]
        for variable, lag, penalty in blocks:
            terms = build_lag_terms(
                timeline.shift_values(bases[variable], -lag), lag, previous_response, penalty
            )
            penalties.append(terms.penalties)
            squared_norms.append(DenseCandidates(sample.extract_detrended(terms.columns)).squared_norms)
        self.penalties, self.squared_norms = np.concatenate(penalties), np.concatenate(squared_norms)

        self._layout = np.array(  # columns: lag, power, basis index, variable
            [(lag, *term, variable) for variable, lag, _ in blocks for term in get_term_layout(lag)]
        )
        self.lags: IntArray = np.append(time_terms.lags, self._layout[:, 0])
        self.variables: IntArray = np.append(np.full(len(time_terms.penalties), -1), self._layout[:, 3])
        self._distinct_lags, self._lag_indices = np.unique(self._layout[:, 0], return_inverse=True)
        self._lag_groups = _group_lags(self._distinct_lags)

    def build_columns(self, indices: Sequence[int] | IntArray) -> FloatArray:
        """Return the terms at `indices`, shaped (timeline rows, terms), with NaN where a value is missing."""
        columns = np.empty((len(self._previous_response), len(indices)))
        time_term_count = len(self._time_terms.penalties)
        for position, index in enumerate(indices):
            if index < time_term_count:
                columns[:, position] = self._time_terms.columns[:, index]
            else:
                lag, power, basis_index, variable = self._layout[index - time_term_count].tolist()
                shifted = self._timeline.shift_values(self._bases[variable][:, basis_index], -lag)
                columns[:, position] = shifted * self._previous_response**power
        return columns

    def get_sampled_column(self, index: int) -> FloatArray:
        return self._sample.extract_detrended(self.build_columns([index]))[:, 0]

    def compute_products(self, vector: FloatArray) -> FloatArray:
        rows, row_count = self._sample.rows, len(self._previous_response)
        products = np.empty((len(self._distinct_lags), POWER_COUNT, BASIS_SIZE, len(self._bases)))
        for (power, basis_count), lag_indices in self._lag_groups.items():
            weights = np.zeros(row_count)
            weights[rows] = vector * self._previous_response[rows] ** power
            bases = self._stacked_bases[:basis_count].reshape(-1, row_count)
            for block in split_lags(lag_indices, row_count):
                shifted = np.array(
                    [self._timeline.shift_values(weights, lag) for lag in self._distinct_lags[block]]
                )
                shifted[np.isnan(shifted)] = 0.0
                products[block, power, :basis_count] = (shifted @ bases.T).reshape(
                    len(block), basis_count, -1
                )
        lagged_products = products[self._lag_indices, *self._layout.T[1:]]
        return np.append(self._sampled_time_terms.compute_products(vector), lagged_products)


def _group_lags(lags: IntArray) -> dict[tuple[int, int], IntArray]:
    """Map (power of the previous response, number of basis functions it multiplies) to indices of `lags`."""
    groups = defaultdict(list)
    for index, lag in enumerate(lags):
        basis_counts = {power: basis_index + 1 for power, basis_index in sorted(get_term_layout(lag))}
        for key in basis_counts.items():
            groups[key].append(index)
    return {key: np.array(indices) for key, indices in groups.items()}
