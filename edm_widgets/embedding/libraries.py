"""Nested random libraries, for convergent cross mapping and for the learning curve of simplex."""

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import IntOrSequence
from edm_widgets.data.reproducible_math import Random
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.embedding.search import NeighbourSearcher, estimate_search_seconds
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.kernels.skill import RHO
from edm_widgets.runtime.parallel import map_nested
from edm_widgets.validation import check_resource_limits, to_value_list, validate_integer

MAX_SAMPLES = 100_000


class RandomLibraries:
    """Seeded subsamples of a problem's library, drawn without replacement.

    Each sample ranks the library rows at random. Its library of size L is the L rows of lowest rank, so
    the libraries of one sample are nested.
    """

    def __init__(self, problem: ForecastProblem, seed: int, k: int | None = None) -> None:
        self.searcher = NeighbourSearcher(problem, k)
        self.seed = seed
        self._rows = self.searcher.get_library_rows()
        self.min_size = min(self.searcher.k + 1, len(self._rows))
        self.max_size = len(self._rows)

    def _draw_ranks(self, sample: int) -> IntArray:
        return Random(self.seed, 0, sample).permutation(len(self._rows))

    def draw_library(self, size: int, sample: int = 0) -> IntArray:
        """Return the rows of the library of `size` states in sample number `sample`."""
        return self._rows[self._draw_ranks(sample) < size]

    def compute_rho(self, sizes: IntArray, samples: int) -> FloatArray:
        """Return the simplex rho of each library, with shape (samples, len(sizes)).

        The search is incremental: each size starts from the neighbours of the next smaller one.
        """
        searcher = self.searcher
        samples = validate_integer("samples", samples, 1, MAX_SAMPLES)
        sorted_sizes, size_indices = np.unique(sizes, return_inverse=True)
        size_count = len(sorted_sizes)
        size_index_by_rank = np.searchsorted(sorted_sizes, np.arange(self.max_size), "right").astype(np.int16)
        queries = searcher.order_queries(searcher.build_forest(self._rows))
        observed = searcher.get_observed(queries)
        seconds = samples * size_count * estimate_search_seconds(searcher.problem, searcher.k) / 2
        remedies = {"samples": "use fewer samples", "sizes": "use fewer sizes"}
        check_resource_limits(
            "These libraries", remedies, seconds=seconds, cells=size_count * max(samples, len(queries))
        )

        def compute_sample_rho(sample: int) -> FloatArray:
            entry_order = size_index_by_rank[self._draw_ranks(sample)].argsort(kind="stable")
            forest = searcher.build_forest(self._rows[entry_order[: sorted_sizes[-1]]], sorted_sizes)
            predicted = searcher.project(forest, queries, size_count)
            return searcher.problem.setup.compute_skill(predicted[:, 0], observed, queries)[size_indices, RHO]

        return np.array(map_nested(compute_sample_rho, range(samples), seconds, "Libraries"))


def resolve_library_sizes(
    sizes: IntOrSequence | None, *libraries: RandomLibraries, count: int = 20
) -> IntArray:
    """Validate `sizes` against the range that all `libraries` allow.

    For None, return up to `count` sizes that cover that range, evenly spaced in their square roots.
    """
    min_size = max(library.min_size for library in libraries)
    max_size = min(library.max_size for library in libraries)
    if sizes is None:
        grid = np.linspace(min_size**0.5, max_size**0.5, count) ** 2
        requested = np.unique(np.rint(grid)).astype(np.int64).tolist()
    else:
        requested = [validate_integer("A library size", size) for size in to_value_list("sizes", sizes)]
    for size in requested:
        if not min_size <= size <= max_size:
            raise InsufficientDataError(
                f"A library of {size} states is not possible: with these data and settings, sizes must be"
                f" from {min_size} to {max_size}. Choose sizes in that range, or omit sizes."
            )
    return np.array(requested)


def average_over_samples(rho: FloatArray) -> FloatArray:
    """Return the mean along axis 0, ignoring NaN. Unlike `np.nanmean`, an all-NaN column gives no warning."""
    is_defined = ~np.isnan(rho)
    with np.errstate(invalid="ignore"):
        return np.where(is_defined, rho, 0).sum(axis=0) / is_defined.sum(axis=0)
