"""Candidate embedding dimensions, and the parsimony criterion that selects among them."""

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.problem import EmbeddingSetup

MAX_DEFAULT_E = 10
DEFAULT_DIMENSIONS = range(1, MAX_DEFAULT_E + 1)
RHO_TOLERANCE = 0.01  # a smaller E is preferred if its rho is within this of the maximum


def find_usable_dimensions(
    setup: EmbeddingSetup, tau: int, tp: int, theiler: int | None, max_E: int = MAX_DEFAULT_E
) -> list[int]:
    """Return 1, and each E that keeps half of the library at E 1 and 3 (E + 1) states for every origin."""
    baseline = setup.build_problem(1, tau, tp, theiler)
    baseline.require_states(2)
    dimensions = [1]
    for E in range(2, max_E + 1):
        problem = setup.build_problem(E, tau, tp, theiler)
        if not problem.has_enough_states(3 * (E + 1)):
            break
        if 2 * len(problem.library_rows) >= len(baseline.library_rows):
            dimensions.append(E)
    return dimensions


def find_first_near_best(rho: FloatArray, tolerance: float = RHO_TOLERANCE) -> np.intp | IntArray:
    """Return the first index along axis 0 at which `rho` is within `tolerance` of its maximum.

    NaN counts as -1. The result is a scalar if `rho` is one-dimensional.
    """
    rho = np.nan_to_num(rho, nan=-1.0)
    return np.argmax(rho >= rho.max(axis=0) - tolerance, axis=0)
