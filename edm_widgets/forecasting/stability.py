"""Local dynamic stability: the Jacobian of the fitted map at each time, and its dominant eigenvalue."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.remarks import collect_remarks
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.models.gaussian_process.model_selection import fit_state_map
from edm_widgets.models.gaussian_process.posterior import map_in_batches
from edm_widgets.preprocessing.transform import (
    IDENTITY_SCALE,
    LOG_SCALE,
    compute_dynamic_range,
    suggest_log_scale,
)
from edm_widgets.results.base import Result, format_fixed, format_settings
from edm_widgets.runtime.blas import limit_blas_threads
from edm_widgets.validation import check_resource_limits

WIDE_DYNAMIC_RANGE = 200  # max / min, from which converting slopes back from a log scale inflates their error
MAX_UNEXPLAINED_VARIANCE = 0.05  # the leave-one-out fraction up to which a wide variable stays untransformed


class StabilityResult(Result):
    """The linearisation of the fitted dynamics at each time.

    Attributes
    ----------
    origin : ndarray of int
        The rows that have a complete state.
    jacobians : ndarray of float, shape (origins, dimension, dimension)
        ``jacobians[t, i, j]`` is the partial derivative of coordinate i, `tau` steps after ``origin[t]``,
        with respect to coordinate j at ``origin[t]``, in the data's units.
    names : tuple of str
        The labels of the coordinates. A noisy variable that has zeros, or whose maximum is at least 200
        times its minimum, may be given as its log.
    eigenvalue : ndarray of complex
        Each Jacobian's eigenvalue of largest modulus, with a non-negative imaginary part.
    modulus : ndarray of float
        Its modulus. Above 1, a small perturbation would grow if that Jacobian persisted.
    settings : mapping
        The `E` and `tau` that were used.

    References
    ----------
    .. [1] Ushio, M. et al. (2018). Fluctuating interaction network and time-varying stability of a natural
       fish community. Nature 554, 360-363.
    """

    origin: IntArray
    names: tuple[str, ...]
    jacobians: FloatArray
    eigenvalue: NDArray[np.complex128]
    settings: Mapping[str, int]
    _problem: ForecastProblem

    @property
    def modulus(self) -> FloatArray:
        return np.abs(self.eigenvalue)

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the dominant eigenvalue.

        Returns
        -------
        DataFrame
            The columns `modulus`, `real`, `imaginary` and `unstable` (modulus above 1), indexed by time.
        """
        parts = {"real": self.eigenvalue.real, "imaginary": self.eigenvalue.imag}
        columns = {"modulus": self.modulus, **parts, "unstable": self.modulus > 1}
        return self._problem.setup.table.timeline.build_frame(columns, self.origin)

    def __repr__(self) -> str:
        variables = ", ".join(self._problem.setup.table.names)
        lines = [
            f"Stability of {variables} ({format_settings(self.settings)}): the dominant eigenvalue has a"
            f" median modulus of {format_fixed(np.median(self.modulus), 2)}, and is above 1 at"
            f" {np.sum(self.modulus > 1):,} of {len(self.origin):,} times"
        ]
        if list(self.names) != self._problem.coordinate_labels:
            lines.append(f"Slopes are of {', '.join(self.names)}.")
        return "\n".join([*lines, *collect_remarks(self._problem)])


def stability(
    x: DataLike, *, E: int | None = None, tau: int = 1, groups: GroupsLike = None, period: float | None = None
) -> StabilityResult:
    """Estimate the Jacobian of the dynamics at each time, and its dominant eigenvalue.

    The map from each state to the state `tau` steps later is fitted with a Gaussian process for each
    variable, as in `chaos_test`. A single eigenvalue is imprecise: observation error mostly biases its
    modulus downwards, and collinear variables can inflate it.

    Parameters
    ----------
    x : list, ndarray, Series or DataFrame
        The time series, with one variable in each column. The index, if there is one, is time.
    E : int, optional
        The number of lags of each column. The default is up to 4 for one column, and 1 for several.
    tau : int, default 1
        The embedding delay, which is also the time step of the map.
    groups : array_like or str, optional
        Each row's replicate, or the name of a column that holds it. Replicates share a library, and no
        state spans two of them.
    period : float, optional
        The seasonal period, in rows, or 0 for none. The default is the calendar's, if the index has dates.

    Returns
    -------
    StabilityResult
        The Jacobian and its dominant eigenvalue at each row that has a complete state.

    References
    ----------
    .. [1] Ushio, M. et al. (2018). Fluctuating interaction network and time-varying stability of a natural
       fish community. Nature 554, 360-363.
    .. [2] Munch, S. B., Poynor, V. & Arriaza, J. L. (2017). Circumventing structural uncertainty: a
       Bayesian perspective on nonlinear forecasting for ecology. Ecological Complexity 32, 134-143.

    Examples
    --------
    >>> edm.stability(edm.systems.coupled_logistic(200)).jacobians.shape
    (200, 2, 2)
    """
    return compute_stability(fit_jacobian_model(EmbeddingSetup.from_input(x, None, groups), E, tau, period))


def has_wide_range(values: FloatArray) -> bool:
    """Return whether the minimum is 0, or the maximum is at least WIDE_DYNAMIC_RANGE times the minimum."""
    return bool(np.nanmin(values) == 0 or compute_dynamic_range(values) >= WIDE_DYNAMIC_RANGE)


def fit_jacobian_model(setup: EmbeddingSetup, E: int | None, tau: int, period: float | None) -> DynamicsModel:
    """Run `fit_state_map`, allowing a wide-range variable a log scale only if it fits poorly without one."""
    variables = setup.table.values
    initial_candidates = [[] if has_wide_range(values) else suggest_log_scale(values) for values in variables]
    dynamics = fit_state_map(setup, E, tau, period, initial_candidates)
    candidates = initial_candidates.copy()
    for column, transition in dynamics.transitions.items():
        if (
            has_wide_range(variables[column])
            and transition.process.compute_cross_validation_errors(0).var() > MAX_UNEXPLAINED_VARIANCE
        ):
            candidates[column] = suggest_log_scale(variables[column])
    return dynamics if candidates == initial_candidates else fit_state_map(setup, E, tau, period, candidates)


def compute_stability(dynamics: DynamicsModel) -> StabilityResult:
    """Convert the Jacobian at each origin to the data's units, and find its dominant eigenvalue.

    A wide-range variable that was fitted on a log scale is reported on that scale.
    """
    state_space, problem = dynamics.state_space, dynamics.state_space.problem
    origins, columns = problem.origins, problem.coordinate_columns
    check_resource_limits(
        "These Jacobians",
        {"E": "lower E", "data": "use fewer variables"},
        cells=len(origins) * len(columns) ** 2,
    )
    is_reported_as_log = [
        scaler.kind == LOG_SCALE and has_wide_range(values)
        for scaler, values in zip(state_space.scales, state_space.table.values, strict=True)
    ]
    output_scalers = [
        scaler._replace(kind=IDENTITY_SCALE) if is_log else scaler
        for scaler, is_log in zip(state_space.scales, is_reported_as_log, strict=True)
    ]
    names = [
        f"log {label}" if is_reported_as_log[column] else label
        for label, column in zip(problem.coordinate_labels, columns, strict=True)
    ]

    def compute_unit_factors(states: FloatArray) -> FloatArray:
        """Return d(reported value) / d(model-scale value), shaped like `states`."""
        return np.column_stack(
            [
                output_scalers[column].compute_inverse_derivative(states[:, i])
                for i, column in enumerate(columns)
            ]
        )

    @limit_blas_threads()
    def linearise_batch(batch: slice) -> tuple[FloatArray, NDArray[np.complex128]]:
        inputs = state_space.build_inputs(origins[batch])
        jacobians = dynamics.compute_jacobians(origins[batch]) / compute_unit_factors(inputs.states)[:, None]
        jacobians *= compute_unit_factors(dynamics.predict_next_states(inputs))[:, :, None]
        eigenvalues = np.linalg.eigvals(jacobians).astype(complex)
        dominant = eigenvalues[range(len(eigenvalues)), np.abs(eigenvalues).argmax(axis=1)]
        return jacobians, dominant.real + 1j * np.abs(dominant.imag)

    jacobians, eigenvalue = map_in_batches(linearise_batch, len(origins))
    settings = {"E": problem.E, "tau": problem.tau}
    return StabilityResult(origins, tuple(names), jacobians, eigenvalue, settings, problem)
