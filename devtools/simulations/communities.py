"""Stochastic community models with known interactions. Each takes a random generator and a series length.

The two competitors and the ten species have the parameters of Barraquand, Picoche, Detto & Hartig (2021),
Inferring species interactions using Granger causality and convergent cross mapping.
Element (i, j) of an interaction matrix is the effect of species j on the growth rate of species i.
"""

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.signal import lfilter

from edm_widgets import systems

BURN_IN = 200
COMPETITOR_INTERACTIONS = np.array([[-4, -2], [-0.31, -3.1]])
_THREE_SPECIES_BLOCK = [[-4, -2, -0.4], [-0.31, -3.1, -0.93], [0.636, 0.636, -2.12]]
TEN_SPECIES_INTERACTIONS = block_diag(
    _THREE_SPECIES_BLOCK,
    -3.8,
    [[-2, -2, -0.4], [-0.31, -3.1, -0.93], [0.636, -0.636, -2.12]],
    _THREE_SPECIES_BLOCK,
)
TEN_SPECIES_INTERACTIONS[3, :3] = -0.111, -0.111, 0.131
TEN_SPECIES_INTERACTIONS[4, 3] = 0.5


def draw_seed(rng):
    return int(rng.integers(1, 2**31))


def simulate_ricker_community(rng, n, growth_rates, interactions, process_noise, forcing=0.0):
    """Return abundances of shape (n, species). A run in which a species nearly goes extinct is rejected."""
    while True:
        log_abundances = np.zeros((BURN_IN + n, len(growth_rates)))
        log_abundances[0] = rng.normal(-1, 0.3, len(growth_rates))
        intrinsic_growth = growth_rates + process_noise * rng.normal(size=log_abundances.shape) + forcing
        for t in range(len(log_abundances) - 1):
            state = log_abundances[t]
            next_state = state + intrinsic_growth[t] + interactions @ np.exp(state)
            log_abundances[t + 1] = np.clip(next_state, -30, 30)
        if np.abs(log_abundances[BURN_IN:]).max() < 20:
            return np.exp(log_abundances[BURN_IN:])


def add_lognormal_error(rng, abundances, observation_error=0.1):
    """`observation_error` is the standard deviation on the log scale."""
    return abundances * np.exp(observation_error * rng.normal(size=np.shape(abundances)))


def simulate_competitors(rng, n, is_uncoupled=False, has_weather=False):
    """Return the species a and b and the weather u. The effect of b on a is strong, and of a on b weak.

    `is_uncoupled` removes both effects. With `has_weather`, u forces both growth rates.
    """
    innovations = np.sqrt(0.5) * rng.normal(size=BURN_IN + n)
    u = 2 * np.sin(2 * np.pi * np.arange(BURN_IN + n) / 24)
    u += lfilter([1], [1, -0.1, -0.2, -0.1, -0.5, 0.1], innovations)
    interactions = np.diag(np.diag(COMPETITOR_INTERACTIONS)) if is_uncoupled else COMPETITOR_INTERACTIONS
    forcing = 0.5 * u[:, None] if has_weather else 0.0
    abundances = simulate_ricker_community(rng, n, np.array([3, 2.1]), interactions, 0.1, forcing)
    return pd.DataFrame({"a": abundances[:, 0], "b": abundances[:, 1], "u": u[BURN_IN:]})


def _build_labelled_community(abundances, interactions):
    """Return the abundances as a DataFrame, and the true links as {(cause, effect): sign}."""
    names = [f"s{i + 1}" for i in range(len(interactions))]
    links = {
        (names[j], names[i]): np.sign(interactions[i, j]) for i, j in np.argwhere(interactions) if i != j
    }
    return pd.DataFrame(abundances, columns=names), links


def simulate_ten_species(rng, n):
    """Return a ten-species Ricker community with 10% observation error, and its true links."""
    growth_rates = np.array([4, 3.1, 0.12, 3, 3, 3.1, 0.8, 4, 3.1, 0.12])
    abundances = simulate_ricker_community(rng, n, growth_rates, TEN_SPECIES_INTERACTIONS, 0.3)
    return _build_labelled_community(add_lognormal_error(rng, abundances), TEN_SPECIES_INTERACTIONS)


def simulate_meadow(rng, n, observation_error=0.05):
    """Return `systems.meadow` and its true links."""
    positive_links = [("rain", "grass"), ("rain", "snails"), ("grass", "voles"), ("voles", "owls")]
    links = dict.fromkeys(positive_links, 1) | {("owls", "voles"): -1}
    return systems.meadow(n, observation_error, seed=draw_seed(rng)), links


def _draw_interactions(rng, species_count, link_count):
    """Return a matrix with `link_count` random off-diagonal elements, each uniform on [0.6, 1)."""
    interactions = np.zeros((species_count, species_count))
    off_diagonal_indices = np.argwhere(~np.eye(species_count, dtype=bool))
    strengths = rng.uniform(0.6, 1, link_count)
    interactions[tuple(rng.permutation(off_diagonal_indices)[:link_count].T)] = strengths
    return interactions


def simulate_saturating_web(rng, n):
    """Return eight species with Hassell's density dependence, and their ten random, saturating links.

    The observation error is 10%.
    """
    interactions = _draw_interactions(rng, 8, 10) * rng.choice([-2, 2], (8, 8))
    growth_rates, density_exponents = rng.uniform(1.5, 2.5, 8), rng.uniform(1, 2.5, 8)
    abundances = np.ones((BURN_IN + n, 8))
    for t in range(len(abundances) - 1):
        state = abundances[t]
        log_growth = growth_rates + interactions @ (state / (1 + state) - 0.5) + 0.3 * rng.normal(size=8)
        abundances[t + 1] = state * np.exp(log_growth) / (1 + state) ** density_exponents
    return _build_labelled_community(add_lognormal_error(rng, abundances[BURN_IN:]), interactions)


def simulate_logistic_web(rng, n, observation_error=0.02):
    """Return six chaotic logistic maps without process noise, and their seven random links."""
    interactions = -0.15 * _draw_interactions(rng, 6, 7)
    growth_rates = rng.uniform(3.7, 3.9, 6)
    abundances = np.empty((BURN_IN + n, 6))
    abundances[0] = rng.uniform(0.2, 0.6, 6)
    for t in range(len(abundances) - 1):
        state = abundances[t]
        abundances[t + 1] = state * (growth_rates * (1 - state) + interactions @ state)
        if abundances[t + 1].min() <= 0:  # reject a run with an extinction
            return simulate_logistic_web(rng, n, observation_error)
    observations = add_lognormal_error(rng, abundances[BURN_IN:], observation_error)
    return _build_labelled_community(observations, interactions)
