"""Forward stepwise selection with a penalty for each term, by orthogonal least squares."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.models import calibration
from edm_widgets.models.stepwise.candidates import Candidates
from edm_widgets.models.stepwise.sample import RegressionSample

COLLINEARITY_TOLERANCE = 1e-9  # fraction of a term's squared norm that must lie outside the model's span


class Selection(NamedTuple):
    """The result of `select_terms_forward`."""

    indices: list[int]  # of the selected columns, in order of entry
    penalised_deviance: float  # lower is better


def select_terms_forward(
    candidates: Candidates,
    response: FloatArray,
    penalties: FloatArray,
    forced_indices: Iterable[int],
    sample: RegressionSample,
    variance_floor: float,
) -> Selection:
    """Start from `forced_indices`, and add the term that most reduces the penalised deviance until none does.

    `response` is the output of `sample.extract_detrended`. `penalties` are in units of deviance, as in AIC
    and BIC, and an infinite one excludes its term. `variance_floor` is added to the residual variance, so
    that a nearly exact model stops growing.
    """
    residuals = response.copy()
    squared_norms = candidates.squared_norms + 1e-12
    orthogonal_squared_norms = squared_norms.copy()  # of each term, after projecting out the selected ones
    residual_products = candidates.compute_products(residuals)
    orthonormal_basis: list[FloatArray] = []
    selected: list[int] = []

    def add_term(index: int) -> None:
        direction = candidates.get_sampled_column(index).copy()
        for vector in orthonormal_basis:
            direction -= vector * (vector @ direction)
        orthogonal_squared_norms[index] = 0
        if (squared_norm := direction @ direction) > COLLINEARITY_TOLERANCE * squared_norms[index] + 1e-12:
            direction /= np.sqrt(squared_norm)
            slope, products = direction @ residuals, candidates.compute_products(direction)
            residuals[:] -= direction * slope
            residual_products[:] -= products * slope
            orthogonal_squared_norms[:] -= products**2
            orthonormal_basis.append(direction)
            selected.append(index)

    for index in forced_indices:
        add_term(index)
    max_count = min(calibration.MAX_TERM_COUNT, sample.degrees_of_freedom // calibration.MIN_ROWS_PER_TERM)
    while len(selected) < max_count:
        is_independent = orthogonal_squared_norms > 100 * COLLINEARITY_TOLERANCE * squared_norms
        explained_squares = residual_products**2 / np.where(is_independent, orthogonal_squared_norms, np.inf)
        sum_of_squares = residuals @ residuals + len(residuals) * variance_floor
        unexplained_fractions = np.maximum(1 - explained_squares / sum_of_squares, 1e-12)
        effective_size = sample.degrees_of_freedom / sample.compute_design_effect(residuals)
        net_gains = -max(effective_size - len(selected), 0) * np.log(unexplained_fractions) - penalties
        if net_gains.max() <= 0:
            break
        add_term(int(net_gains.argmax()))
    effective_size = sample.degrees_of_freedom / sample.compute_design_effect(response)
    deviance = effective_size * np.log(np.mean(residuals**2) + variance_floor)
    return Selection(selected, float(deviance + penalties[selected].sum()))
