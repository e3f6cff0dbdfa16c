"""Univariate series with known dynamics, for the benchmarks of the forecasts and of `chaos_test`.

A family is a function of a series length and a random generator. A step function maps the state vector `x`,
the time `t` and one draw of process noise to the next state.
"""

import numpy as np
import pandas as pd

import edm_widgets as edm

BURN_IN = 500


def simulate_orbit(step, initial_state, n, rng, process_noise=0.0):
    """Iterate `step` from a 2% perturbation of `initial_state`, and return the first coordinate."""
    state = np.array(initial_state, float) * (1 + 0.02 * rng.standard_normal(len(initial_state)))
    values = []
    for t, noise in enumerate(process_noise * rng.standard_normal(n + BURN_IN)):
        state = np.array(step(state, t, noise))
        values.append(state[0])
    return np.array(values[BURN_IN:])


def _add_gaussian_error(values, rng, observation_error=0.1):
    """`observation_error` is relative to the standard deviation of `values`."""
    return values + observation_error * values.std() * rng.standard_normal(len(values))


def _add_lognormal_error(values, rng, observation_error=0.1):
    """`observation_error` is the standard deviation on the log scale."""
    return values * np.exp(observation_error * rng.standard_normal(len(values)))


def build_logistic_step(growth_rate):
    return lambda x, t, noise: [growth_rate * x[0] * (1 - x[0])]


def build_ricker_step(growth_rate, forcing=0.0):
    """`forcing` is the amplitude of a sinusoid of period 12 in the growth rate."""
    return lambda x, t, noise: [
        x[0] * np.exp(growth_rate * (1 - x[0]) + forcing * np.sin(np.pi * t / 6) + noise)
    ]


def build_cubic_step(growth_rate):
    return lambda x, t, noise: [growth_rate * x[0] * (1 - x[0] ** 2)]


def build_ar2_step(phi_1, phi_2=0.0):
    return lambda x, t, noise: [phi_1 * x[0] + phi_2 * x[1] + noise, x[0]]


def _step_ikeda(x, t, noise):
    angle = 0.4 - 6 / (1 + x @ x)
    real = x[0] * np.cos(angle) - x[1] * np.sin(angle)
    imaginary = x[0] * np.sin(angle) + x[1] * np.cos(angle)
    return 1 + 0.9 * real, 0.9 * imaginary


def _draw_seed(rng):
    return int(rng.integers(1, 10**6))


def build_monthly_series(values):
    return pd.Series(values, pd.period_range("1990-01", periods=len(values), freq="M"))


def simulate_smoothed_noise(n, rng):
    """Return white noise filtered with a Hann window of 15 points."""
    return np.convolve(rng.standard_normal(n + 14), np.hanning(15), "valid")


def _build_map_family(step, initial_state, add_error=_add_gaussian_error, process_noise=0.0):
    def simulate(n, rng, observation_error=0.1):
        return add_error(simulate_orbit(step, initial_state, n, rng, process_noise), rng, observation_error)

    return simulate


CHAOTIC_MAPS = {
    "logistic": _build_map_family(build_logistic_step(3.9), [0.3]),
    "Ricker": _build_map_family(build_ricker_step(3.0), [0.6]),
    "Ricker, lognormal error": _build_map_family(build_ricker_step(3.0), [0.6], _add_lognormal_error),
    "Hénon": _build_map_family(lambda x, t, noise: [1 - 1.4 * x[0] ** 2 + 0.3 * x[1], x[0]], [0.1, 0.1]),
    "tent": _build_map_family(lambda x, t, noise: [1.8 * min(x[0], 1 - x[0])], [0.3]),
    "cubic": _build_map_family(build_cubic_step(2.5), [0.3]),
    "Lozi": _build_map_family(lambda x, t, noise: [1 - 1.7 * abs(x[0]) + 0.5 * x[1], x[0]], [0.1, 0.1]),
    "Ikeda": _build_map_family(_step_ikeda, [0.1, 0.1]),
}
OTHER_CHAOTIC_FAMILIES = {
    "cubic map, weak chaos in narrow bands": _build_map_family(build_cubic_step(2.55), [0.3]),
    "Lorenz flow, dt 0.1": lambda n, rng: edm.systems.lorenz(n, 0.1, dt=0.1, seed=_draw_seed(rng)).x,
    "food chain flow": lambda n, rng: edm.systems.food_chain(n, 0.1, seed=_draw_seed(rng)).resource,
    "seasonally forced Ricker": lambda n, rng: build_monthly_series(
        _build_map_family(build_ricker_step(3.3, 0.3), [0.6], _add_lognormal_error)(n, rng)
    ),
}
NON_CHAOTIC_FAMILIES = {
    "cycle of 2": _build_map_family(build_logistic_step(3.3), [0.3]),
    "cycle of 3": _build_map_family(build_logistic_step(3.835), [0.5]),
    "cycle of 4": _build_map_family(build_ricker_step(2.6), [0.6], _add_lognormal_error),
    "quasi-periodic": _build_map_family(lambda x, t, noise: [2.15 * x[0] * (1 - x[1]), x[0]], [0.4, 0.4]),
    "quasi-cycles": _build_map_family(build_ar2_step(1.3, -0.85), [0, 0], process_noise=1),
    "shaken stable point": _build_map_family(build_ricker_step(1.8), [0.6], _add_lognormal_error, 0.15),
    "shaken stable cycle": _build_map_family(build_ricker_step(2.2), [0.6], _add_lognormal_error, 0.1),
    "forced stable Ricker": lambda n, rng: build_monthly_series(
        _build_map_family(build_ricker_step(1.5, 0.8), [0.6], _add_lognormal_error, 0.1)(n, rng)
    ),
    "linear noise": lambda n, rng: simulate_orbit(build_ar2_step(0.8), [0, 0], n, rng, 1),
    "skewed noise": lambda n, rng: np.exp(simulate_orbit(build_ar2_step(0.6), [0, 0], n, rng, 1)),
    "Poisson counts": lambda n, rng: rng.poisson(3, n),
    "smoothed noise": simulate_smoothed_noise,
    "smoothed noise, cubed": lambda n, rng: simulate_smoothed_noise(n, rng) ** 3,
    "seasons, undated": lambda n, rng: _add_lognormal_error(
        np.exp(1.5 * np.sin(np.arange(n) * np.pi / 6)), rng, 0.2
    ),
    "random walk": lambda n, rng: rng.standard_normal(n).cumsum(),
    "smooth walk": lambda n, rng: rng.standard_normal(n).cumsum().cumsum(),
}
