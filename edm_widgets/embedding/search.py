"""The k-nearest-neighbour search that simplex, cross mapping, multiview and the widgets share."""

from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.kernels.kdtree import KDForest, build_kd_forest
from edm_widgets.kernels.knn import SearchSpec, find_neighbours, predict_simplex
from edm_widgets.kernels.skill import RHO
from edm_widgets.validation import check_resource_limits, validate_integer

MAX_UNSORTED_QUERIES = 16  # origins outside the library; sorting more with their own k-d tree saves time


class Neighbours(NamedTuple):
    """The library rows that one forecast uses, nearest first, with weights that sum to 1.

    The arrays are empty if the origin has fewer than k candidates.
    """

    rows: IntArray
    distances: FloatArray
    weights: FloatArray


class NeighbourSearcher:
    """Finds the `k` nearest library states of each origin, and makes simplex forecasts from them.

    `k` defaults to the number of coordinates plus 1. `targets`, with shape (row_count, target_count),
    replaces the problem's own target; its columns share one search.
    """

    def __init__(
        self, problem: ForecastProblem, k: int | None = None, targets: FloatArray | None = None
    ) -> None:
        self.problem = problem
        self.k = len(problem.offsets) + 1 if k is None else validate_integer("k", k)
        problem.require_states(self.k)
        self._targets = problem.targets.reshape(-1, 1) if targets is None else targets
        self._spec = SearchSpec(
            problem.setup.scaled_values,
            problem.offsets,
            problem.exclusion_time,
            self._targets,
            self.k,
            float(problem.theiler),
        )

    def build_forest(self, rows: IntArray, library_sizes: IntArray | None = None) -> KDForest:
        """Build k-d trees over `rows`: one for each increment of the ascending `library_sizes`.

        `rows` must be in time order within each increment.
        """
        sizes = np.array([len(rows)]) if library_sizes is None else library_sizes
        problem = self.problem
        return build_kd_forest(problem.setup.scaled_values, problem.offsets, rows, sizes, self._targets)

    def get_library_rows(self) -> IntArray:
        """Return the library rows sorted by time, then replicate label, so that input order has no effect."""
        rows, timeline = self.problem.library_rows, self.problem.setup.table.timeline
        if timeline.groups is None:
            return rows
        return rows[np.lexsort((timeline.step_indices[rows], timeline.shared_steps[rows]))]

    def order_queries(self, forest: KDForest) -> IntArray:
        """Return the origins in k-d tree order, so that consecutive queries are close in state space."""
        is_pending = np.zeros(len(self._targets), bool)
        is_pending[self.problem.origins] = True
        in_library = forest.rows[is_pending[forest.rows]]
        is_pending[in_library] = False
        (outside_library,) = is_pending.nonzero()
        if len(outside_library) > MAX_UNSORTED_QUERIES:
            outside_library = self.build_forest(outside_library).rows
        return np.concatenate((in_library, outside_library))

    def project(self, forest: KDForest, queries: IntArray, size_count: int = 1) -> FloatArray:
        """Return simplex forecasts for the rows `queries`, with shape (size_count, targets, queries)."""
        seconds = size_count * estimate_search_seconds(self.problem, self.k, self._targets.shape[1])
        return predict_simplex(self._spec, forest, queries, size_count, seconds)

    def predict(self, library_rows: IntArray | None = None) -> FloatArray:
        """Return the forecast of the first target at each origin, by default from the full library."""
        forest = self.build_forest(self.get_library_rows() if library_rows is None else library_rows)
        queries = self.order_queries(forest)
        predicted_by_row = np.empty(len(self._targets))
        predicted_by_row[queries] = self.project(forest, queries)[0, 0]
        return predicted_by_row[self.problem.origins]

    def get_observed(self, queries: IntArray) -> FloatArray:
        """Return the target values for the rows `queries`, with shape (targets, queries)."""
        return np.ascontiguousarray(self._targets.take(queries, 0).T)

    def compute_rho(self) -> FloatArray:
        """Return the full-library rho of each target."""
        return self.compute_skill()[:, RHO]

    def compute_skill(self) -> FloatArray:
        """Return the full-library rho, MAE, RMSE and n of each target, with shape (targets, 4)."""
        forest = self.build_forest(self.get_library_rows())
        queries = self.order_queries(forest)
        predicted = self.project(forest, queries)[0]
        return self.problem.setup.compute_skill(predicted, self.get_observed(queries), queries)

    def find_neighbours(self, origin: int, library_rows: IntArray | None = None) -> Neighbours:
        """Return the neighbours of one origin, by default in the full library."""
        forest = self.build_forest(self.get_library_rows() if library_rows is None else library_rows)
        return self.find_neighbours_in_forest(forest, origin)

    def find_neighbours_in_forest(self, forest: KDForest, origin: int) -> Neighbours:
        """Return the `k` nearest states in `forest`, and any others that share weight by a tie."""
        rows, distances, weights = find_neighbours(self._spec, forest, origin)
        order = np.lexsort((rows, distances))
        order = order[(np.arange(len(order)) < self.k) | (weights[order] > 0)]
        return Neighbours(rows[order], distances[order], weights[order])


def estimate_search_seconds(problem: ForecastProblem, k: int | None = None, target_count: int = 1) -> float:
    """Estimate the CPU time of one search, and raise InvalidInputError if it exceeds the limit.

    The cost of a k-d tree query grows exponentially with the dimension, up to that of a linear scan.
    """
    dimension = len(problem.offsets)
    k = k or dimension + 1
    traversal_seconds = min(4e-8 * 1.7**dimension, 1e-10 * dimension * len(problem.library_rows))
    seconds = len(problem.origins) * (5e-8 + traversal_seconds + 1e-9 * k * (k + target_count))
    check_resource_limits(
        "This search", {"E": "lower E or k", "predict": "forecast fewer rows with predict="}, seconds=seconds
    )
    return seconds
