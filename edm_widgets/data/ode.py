"""Vector fields of the continuous-time model systems, and a bit-reproducible integrator.

The integrator uses only basic IEEE 754 arithmetic and a fixed step. SciPy's adaptive solvers call BLAS and
`pow`, whose last bits depend on the processor.
"""

from collections.abc import Callable, Sequence

import numpy as np

from edm_widgets.array_types import FloatArray

type Coordinate = float | FloatArray  # an array holds that coordinate of many states
type VectorField = Callable[..., Sequence[Coordinate]]


def integrate_rk4(
    vector_field: VectorField, state: Sequence[Coordinate], interval: float, substep_count: int
) -> Sequence[Coordinate]:
    """Advance `state` by `interval` time units with the classical fourth-order Runge-Kutta method."""
    step = interval / substep_count
    half_step, sixth_step, indices = step / 2, step / 6, range(len(state))
    for _ in range(substep_count):
        k1 = vector_field(*state)
        k2 = vector_field(*[state[i] + half_step * k1[i] for i in indices])
        k3 = vector_field(*[state[i] + half_step * k2[i] for i in indices])
        k4 = vector_field(*[state[i] + step * k3[i] for i in indices])
        state = [state[i] + sixth_step * (k1[i] + 2 * (k2[i] + k3[i]) + k4[i]) for i in indices]
    return state


def compute_flow_jacobians(
    vector_field: VectorField, states: FloatArray, interval: float, substep_count: int
) -> FloatArray:
    """Differentiate the flow over `interval` at each of `states`, shaped (n, d), by central differences.

    Entry [t, i, j] of the (n, d, d) result is the derivative of final coordinate i by initial coordinate j.
    """

    def integrate_perturbed(perturbation: FloatArray) -> FloatArray:
        coordinates = list((states + perturbation).T)
        return np.column_stack(integrate_rk4(vector_field, coordinates, interval, substep_count))

    perturbations = 1e-6 * np.eye(states.shape[1])
    return np.stack(
        [(integrate_perturbed(delta) - integrate_perturbed(-delta)) / 2e-6 for delta in perturbations], axis=2
    )


def compute_lorenz_derivatives(x: Coordinate, y: Coordinate, z: Coordinate) -> Sequence[Coordinate]:
    """Evaluate the vector field of `systems.lorenz`."""
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


def compute_food_chain_derivatives(x: Coordinate, y: Coordinate, z: Coordinate) -> Sequence[Coordinate]:
    """Evaluate the vector field of `systems.food_chain` for resource x, consumer y and predator z."""
    consumption, predation = 2.5 * x / (1 + 3.2 * x) * y, 0.1 * y / (1 + 2 * y) * z
    return x * (1 - x) - consumption, consumption - predation - 0.2 * y, predation - 0.015 * z


def compute_five_species_derivatives(
    p1: Coordinate, p2: Coordinate, c1: Coordinate, c2: Coordinate, r: Coordinate
) -> Sequence[Coordinate]:
    """Evaluate the vector field of `systems.five_species` for predators p, consumers c and resource r."""
    predation1, predation2 = 0.1 * 3.2 * p1 * c1 / (c1 + 0.5), 0.07 * 2.9 * p2 * c2 / (c2 + 0.5)
    consumption1, consumption2 = 0.15 * 2.5 * c1 * r / (r + 0.3), 0.15 * 2.0 * c2 * r / (r + 0.3)
    return (
        predation1 - 0.1 * p1,
        predation2 - 0.07 * p2,
        consumption1 - 0.15 * c1 - predation1,
        consumption2 - 0.15 * c2 - predation2,
        r * (1 - r / 1.2) - consumption1 - consumption2,
    )
