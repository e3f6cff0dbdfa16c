"""The simulated families on which the hypothesis tests are calibrated.

A family is a function of a random generator and a series length. A univariate family returns a series, or
(series, groups). A bivariate family returns (x, y), optionally followed by the groups and a covariate.

The keys of the tables are the row labels in docs/validation.md. They seed the samples, so changing a key
changes its data.
"""

import numpy as np
import pandas as pd
from scipy.integrate import odeint
from scipy.signal import lfilter

from edm_widgets import systems

from .communities import add_lognormal_error, draw_seed, simulate_competitors, simulate_ricker_community


def simulate_ar(rng, n, *coefficients):
    """Return a Gaussian autoregressive process, scaled to unit standard deviation."""
    values = lfilter([1], [1, *np.negative(coefficients)], rng.normal(size=n + 200))[200:]
    return values / values.std()


def simulate_cycle(rng, n, period=12.0, is_peaked=False):
    """Return a sinusoid with a random phase, exponentiated if `is_peaked`."""
    sinusoid = np.sin(2 * np.pi * np.arange(n) / period + rng.uniform(0, 2 * np.pi))
    return np.exp(1.5 * sinusoid) / 1.5 if is_peaked else sinusoid


def add_noise(rng, values, noise_level):
    """Add Gaussian noise. `noise_level` is relative to each column's standard deviation."""
    return values + noise_level * np.std(values, axis=0) * rng.normal(size=np.shape(values))


def insert_missing_values(rng, values):
    """Replace each value by NaN with probability 0.1."""
    return np.where(rng.random(len(values)) < 0.1, np.nan, values)


def insert_missing_codes(rng, values, code):
    """Replace a random 3 to 15% of `values` by the missing-value `code`."""
    return np.where(rng.random(len(values)) < rng.uniform(0.03, 0.15), code, values)


def forward_fill_at_random(rng, values, probability):
    """Replace each value, with `probability`, by the last observation carried forward."""
    return pd.Series(values).mask(rng.random(len(values)) < probability).ffill().to_numpy()


def simulate_logistic_pair(rng, n, x_rate, y_rate, coupling, delay=0):
    """Return two logistic maps in which x drives y."""
    x, y = np.empty((2, n + 100))
    x[0], y[0] = rng.uniform(0.2, 0.6, 2)
    for t in range(n + 99):
        x[t + 1] = x_rate * x[t] * (1 - x[t])
        y[t + 1] = y[t] * (y_rate - y_rate * y[t] - coupling * x[max(0, t - delay)])
    return x[100:], y[100:]


def simulate_ricker_pair(rng, n, coupling=0.3, seasonal_amplitude=0.0):
    """Return two Ricker maps in which x drives y, under the same seasonal forcing."""
    x, y = np.empty((2, n + 100))
    x[0], y[0] = rng.uniform(0.2, 1.5, 2)
    forcing = seasonal_amplitude * simulate_cycle(rng, n + 100)
    for t in range(n + 99):
        x[t + 1] = x[t] * np.exp(3.0 * (1 - x[t]) + forcing[t])
        y[t + 1] = y[t] * np.exp(2.9 * (1 - y[t]) - coupling * x[t] + forcing[t])
    return x[100:], y[100:]


def simulate_linear_pair(rng, n):
    """Return an AR(1) process x, and a noisy linear filter y of its past."""
    x = simulate_ar(rng, n, rng.uniform(0.3, 0.8))
    return x, lfilter([0, 1], [1, -rng.uniform(0, 0.6)], x) + 0.5 * rng.normal(size=n)


def simulate_coupled_flows(rng, n):
    """Return a Rossler system that drives a Lorenz system (Quian Quiroga, Arnhold & Grassberger 2000)."""

    def compute_derivative(state, time):
        a, b, c, x, y, z = state
        rossler_derivative = [-6 * (b + c), 6 * (a + 0.2 * b), 6 * (0.2 + c * (a - 5.7))]
        return [*rossler_derivative, 10 * (y - x), 28 * x - y - x * z + b * b, x * y - 8 / 3 * z]

    states = odeint(compute_derivative, rng.uniform(0.5, 2, 6), 0.1 * np.arange(n + 100), mxstep=5000)[100:]
    return states[:, 1], states[:, 4]


def simulate_unidirectional_pair(rng, n, noise=0.0):
    return systems.coupled_logistic(n, noise, y_on_x=0, seed=draw_seed(rng)).to_numpy().T


def simulate_delayed_pair(rng, n):
    return systems.delayed_logistic(n, delay=4, y_on_x=0, seed=draw_seed(rng)).to_numpy().T


def simulate_synchrony(rng, n, noise=0.0):
    return systems.synchrony(n, noise, seed=draw_seed(rng)).to_numpy().T


def simulate_sites(rng, year_count, site_count=10, local_noise=0.3, region_count=1, phi=0.0):
    """Return the sites' series, concatenated and indexed by year.

    Each site is its region's AR(1) signal, with coefficient `phi`, plus independent `local_noise`.
    """
    regional_signals = np.array([simulate_ar(rng, year_count, phi) for _ in range(region_count)])
    site_signals = regional_signals[np.arange(site_count) % region_count]
    values = site_signals + local_noise * rng.normal(size=(site_count, year_count))
    years = np.tile(np.arange(1980, 1980 + year_count), site_count)
    return pd.Series(values.ravel(), pd.Index(years, name="year"))


def compute_group_labels(series):
    """Number the sites of `simulate_sites`: a new one starts wherever the index does not increase."""
    return np.cumsum(np.diff(series.index, prepend=np.inf) <= 0)


def append_group_labels(*series):
    return *series, compute_group_labels(series[0])


def simulate_driven_plots(rng, n):
    """Return one driver and the eight plots that it drives, for 40 years. `n` is ignored."""
    driver = simulate_sites(rng, 40, 8, 0.0)
    forcing = np.reshape(driver, (8, 40))
    responses = lfilter([0, 1], [1, -0.3], forcing) + 0.7 * rng.normal(size=forcing.shape)
    return append_group_labels(driver, pd.Series(responses.ravel(), driver.index))


def build_noisy_family(simulate_pair, noise_level):
    return lambda rng, n: [add_noise(rng, values, noise_level) for values in simulate_pair(rng, n)]


def build_replicated_family(simulate_pair):
    """Build a family of 20 replicates of 15 points, which ignores the requested length."""

    def simulate(rng, n):
        x, y = np.concatenate([simulate_pair(rng, 15) for _ in range(20)], axis=1)
        return x, y, np.repeat(np.arange(20), 15)

    return simulate


def build_independent_family(simulate_series):
    """Build a family of two independent draws from `simulate_series`."""
    return lambda rng, n: (simulate_series(rng, n), simulate_series(rng, n))


def build_reversed_family(simulate_pair):
    """Build the family with x and y swapped."""

    def simulate(rng, n):
        x, y, *groups = simulate_pair(rng, n)
        return y, x, *groups

    return simulate


def build_common_signal_family(simulate_signal, noise_level):
    """Build a family of two copies of one signal, with independent noise."""

    def simulate(rng, n):
        signal = simulate_signal(rng, n)
        return add_noise(rng, signal, noise_level), add_noise(rng, signal, noise_level)

    return simulate


def build_competitor_family(cause, effect, is_weather_given=False, **model_options):
    """Build a family of two columns of `simulate_competitors`, with the weather as an optional covariate."""

    def simulate(rng, n):
        table = simulate_competitors(rng, n, **model_options)
        return table[cause], table[effect], None, table.u if is_weather_given else None

    return simulate


def build_observed_competitor_family(species):
    """Build a family of one of the two competitors, with 10% observation error."""
    return lambda rng, n: add_lognormal_error(rng, simulate_competitors(rng, n)[species])


def build_observed_ricker_family(growth_rate):
    """Build a family of one stochastic Ricker population, with 10% observation error."""

    def simulate(rng, n):
        abundances = simulate_ricker_community(rng, n, [growth_rate], -np.ones((1, 1)), 0.2)
        return add_lognormal_error(rng, abundances[:, 0])

    return simulate


def _index_by_month(values):
    return pd.Series(values, pd.date_range("1980", periods=len(values), freq="MS"))


LINEAR_FAMILIES = {
    "white noise": lambda rng, n: rng.normal(size=n),
    "AR(0.8)": lambda rng, n: simulate_ar(rng, n, 0.8),
    "AR(-0.7)": lambda rng, n: simulate_ar(rng, n, -0.7),
    "AR(2), cyclic": lambda rng, n: simulate_ar(rng, n, 1.4, -0.8),
    "AR(0.8), 10% missing": lambda rng, n: insert_missing_values(rng, simulate_ar(rng, n, 0.8)),
    "exp of AR(0.8)": lambda rng, n: np.exp(simulate_ar(rng, n, 0.8)),
    "exp of AR(-0.7)": lambda rng, n: np.exp(1.4 * simulate_ar(rng, n, -0.7)),
    "Poisson counts driven by AR": lambda rng, n: rng.poisson(np.exp(1 + simulate_ar(rng, n, 0.8))),
    "sparse Poisson counts driven by AR": lambda rng, n: rng.poisson(
        np.exp(1.5 * simulate_ar(rng, n, 0.8) - 0.5)
    ),
    "noisy annual cycle": lambda rng, n: simulate_cycle(rng, n) + rng.uniform(0.1, 0.6) * rng.normal(size=n),
    "sharp cycle of any period": lambda rng, n: (
        simulate_cycle(rng, n, rng.uniform(5, 52), True) + 0.3 * simulate_ar(rng, n, 0.5)
    ),
    "seasonal counts, with dates": lambda rng, n: _index_by_month(
        rng.poisson(np.exp(1.5 + 1.5 * simulate_cycle(rng, n) + 0.4 * simulate_ar(rng, n, 0.6)))
    ),
    "nearly clean cycle of any period": lambda rng, n: add_noise(
        rng, simulate_cycle(rng, n, rng.uniform(5, 52)), rng.uniform(0.01, 0.15)
    ),
    "two cycles and noise": lambda rng, n: (
        simulate_cycle(rng, n) + simulate_cycle(rng, n, rng.uniform(3, 60)) + 0.3 * rng.normal(size=n)
    ),
    "log-normal cycle": lambda rng, n: np.exp(
        simulate_cycle(rng, n, rng.uniform(8, 52)) + 0.3 * simulate_ar(rng, n, 0.5)
    ),
    "AR(0.7), heavy-tailed shocks": lambda rng, n: lfilter([1], [1, -0.7], rng.standard_t(3, n)),
    "AR(0.7), skewed shocks": lambda rng, n: lfilter([1], [1, -0.7], rng.exponential(size=n)),
    "interpolated noise": lambda rng, n: np.interp(
        np.arange(n), np.arange(0, n, 3), rng.normal(size=-(-n // 3))
    ),
    "AR(0.8), 3 to 15% coded -999": lambda rng, n: insert_missing_codes(rng, simulate_ar(rng, n, 0.8), -999),
    "AR(0.8) near 10, stray zeros": lambda rng, n: insert_missing_codes(
        rng, 10 + rng.uniform(1, 3) * simulate_ar(rng, n, 0.8), 0
    ),
    "counts near 10, stray zeros": lambda rng, n: insert_missing_codes(
        rng, rng.poisson(np.exp(2.3 + 0.5 * simulate_ar(rng, n, 0.9))), 0
    ),
    "AR(0.8), gaps filled with its mean": lambda rng, n: insert_missing_codes(
        rng, simulate_ar(rng, n, 0.8), 0
    ),
    "AR(0.8), each value four times": lambda rng, n: np.repeat(simulate_ar(rng, n // 4, 0.8), 4),
    "AR(0.8), 3 to 50% carried forward": lambda rng, n: forward_fill_at_random(
        rng, simulate_ar(rng, n, 0.8), rng.uniform(0.03, 0.5)
    ),
    "10 sites that move together, 30 years": lambda rng, n: append_group_labels(simulate_sites(rng, 30)),
    "12 sites in 3 regions, 20 years": lambda rng, n: append_group_labels(
        simulate_sites(rng, 20, 12, region_count=3, phi=0.5)
    ),
    "a step and noise": lambda rng, n: (
        rng.uniform(1, 6) * (np.arange(n) > rng.uniform(0.2, 0.8) * n) + simulate_ar(rng, n, 0.3)
    ),
    "random walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "trend and noise": lambda rng, n: np.linspace(0, rng.uniform(1, 5), n) + simulate_ar(rng, n, 0.3),
}
NONLINEAR_FAMILIES = {
    "Ricker, 10% error": lambda rng, n: systems.ricker(n, 0.1, seed=draw_seed(rng)),
    "tent map": lambda rng, n: systems.tent(n, seed=draw_seed(rng)),
    "Lorenz x": lambda rng, n: systems.lorenz(n, seed=draw_seed(rng)).x,
    "Lorenz z": lambda rng, n: systems.lorenz(n, seed=draw_seed(rng)).z,
    "Lorenz x, 5% noise": lambda rng, n: systems.lorenz(n, 0.05, seed=draw_seed(rng)).x,
    "Ricker, 20 replicates of 15": lambda rng, n: (
        np.concatenate([systems.ricker(15, seed=draw_seed(rng)) for _ in range(20)]),
        np.repeat(np.arange(20), 15),
    ),
    "Ricker, as small counts": lambda rng, n: rng.poisson(8 * systems.ricker(n, 0, seed=draw_seed(rng))),
    "logistic map, 20% noise": lambda rng, n: add_noise(
        rng, simulate_logistic_pair(rng, n, rng.uniform(3.65, 3.8), 3, 0)[0], 0.2
    ),
}
NON_CAUSAL_FAMILIES = {  # x does not drive y
    "independent AR(0.9)": build_independent_family(lambda rng, n: simulate_ar(rng, n, 0.9)),
    "independent exp of AR(0.7)": build_independent_family(lambda rng, n: np.exp(simulate_ar(rng, n, 0.7))),
    "independent cyclic AR(2)": build_independent_family(lambda rng, n: simulate_ar(rng, n, 1.4, -0.8)),
    "independent chaotic maps": lambda rng, n: simulate_logistic_pair(rng, n, *rng.uniform(3.6, 3.99, 2), 0),
    "independent Lorenz systems": build_independent_family(
        lambda rng, n: systems.lorenz(n, seed=draw_seed(rng)).z.to_numpy()
    ),
    "independent AR(0.9), 20 replicates of 15": build_replicated_family(
        build_independent_family(lambda rng, n: simulate_ar(rng, 200, 0.9)[:n])
    ),
    "independent smoothed noise": build_independent_family(
        lambda rng, n: np.convolve(rng.normal(size=n + 29), np.hanning(30), "valid")
    ),
    "independent, each at 10 sites that move together": lambda rng, n: append_group_labels(
        simulate_sites(rng, 35), simulate_sites(rng, 35)
    ),
    "one driver for 30 plots, 7 years": lambda rng, n: append_group_labels(
        simulate_sites(rng, 7, 30, 0.0), simulate_sites(rng, 7, 30)
    ),
    "one driver for 8 plots, 40 years": lambda rng, n: append_group_labels(
        simulate_sites(rng, 40, 8, 0.0), simulate_sites(rng, 40, 8)
    ),
    "sites that differ in level": lambda rng, n: append_group_labels(
        *(simulate_sites(rng, 30, local_noise=5) + np.repeat(10 * np.arange(10), 30) for _ in range(2))
    ),
    "shared cycle": build_independent_family(
        lambda rng, n: simulate_cycle(rng, n) + 0.3 * rng.normal(size=n)
    ),
    "shared sharp cycle of any period": build_common_signal_family(
        lambda rng, n: simulate_cycle(rng, n, rng.uniform(5, 52), True), 0.3
    ),
    "shared weak cycle, AR noise": build_independent_family(
        lambda rng, n: 0.7 * simulate_cycle(rng, n) + simulate_ar(rng, n, 0.6)
    ),
    "shared season, chaotic maps": lambda rng, n: simulate_ricker_pair(rng, n, 0, 0.5),
    "shared nearly clean cycle": build_common_signal_family(
        lambda rng, n: simulate_cycle(rng, n, rng.uniform(5, 52), rng.random() < 0.5), 0.05
    ),
    "shared slow cycle": build_common_signal_family(
        lambda rng, n: simulate_cycle(rng, n, rng.uniform(60, 150)), 0.7
    ),
    "shared short season, counts": lambda rng, n: rng.poisson(
        np.exp(4 * simulate_cycle(rng, n, rng.choice([12, 26, 52])) - 1), (2, n)
    ),
    "shared step": build_common_signal_family(
        lambda rng, n: 1.0 * (np.arange(n) > rng.uniform(0.2, 0.8) * n), 1.2
    ),
    "shared trend": build_common_signal_family(lambda rng, n: np.linspace(0, 1, n), 0.4),
    "shared weak S-shaped trend": build_common_signal_family(
        lambda rng, n: np.tanh(np.linspace(-4, 4, n)), 1.5
    ),
    "shared trend, 20 replicates of 15": build_replicated_family(
        build_common_signal_family(lambda rng, n: np.linspace(0, 1, n), 1.5)
    ),
    "shared trends, other in each replicate": build_replicated_family(
        build_common_signal_family(lambda rng, n: rng.normal() * np.arange(n), 1.0)
    ),
    "shared weak weather, same step": build_common_signal_family(
        lambda rng, n: simulate_ar(rng, n, 0.5), 1.3
    ),
    "shared code for missing": lambda rng, n: np.where(rng.random(n) < 0.04, 0, rng.normal(10, 1, (2, n))),
    "shared spikes": lambda rng, n: (
        rng.normal(size=(2, n)) + (rng.random(n) < 0.02) * rng.uniform(15, 60, (2, n))
    ),
    "shared weather, same step": build_common_signal_family(lambda rng, n: simulate_ar(rng, n, 0.7), 0.6),
    "random walks": build_independent_family(lambda rng, n: rng.normal(size=n).cumsum()),
    "two species apart": build_competitor_family("a", "b", is_uncoupled=True),
    "apart, with weather, given it": build_competitor_family(
        "a", "b", is_weather_given=True, is_uncoupled=True, has_weather=True
    ),
    "apart, with weather, not given": build_competitor_family("a", "b", is_uncoupled=True, has_weather=True),
    "the same, in the other direction": build_competitor_family(
        "b", "a", is_uncoupled=True, has_weather=True
    ),
    "a species drives the weather": build_competitor_family("b", "u", has_weather=True),
    "false direction: logistic maps": build_reversed_family(simulate_unidirectional_pair),
    "false direction: 5% noise": build_reversed_family(
        lambda rng, n: simulate_unidirectional_pair(rng, n, 0.05)
    ),
    "false direction: delay of 4": build_reversed_family(simulate_delayed_pair),
    "false direction: 20 replicates of 15": build_reversed_family(
        build_replicated_family(simulate_unidirectional_pair)
    ),
    "false direction: strong coupling": build_reversed_family(
        lambda rng, n: simulate_logistic_pair(rng, n, rng.uniform(3.65, 3.8), 3.5, 0.4)
    ),
    "false direction: Ricker maps": build_reversed_family(simulate_ricker_pair),
    "false direction: linear": build_reversed_family(simulate_linear_pair),
    "false direction: linear, 50% error": build_reversed_family(
        build_noisy_family(simulate_linear_pair, 0.5)
    ),
    "false direction: Ricker maps, 20% error": build_reversed_family(
        build_noisy_family(simulate_ricker_pair, 0.2)
    ),
    "false direction: flows": build_reversed_family(simulate_coupled_flows),
    "false direction: flows, 10% error": build_reversed_family(
        build_noisy_family(simulate_coupled_flows, 0.1)
    ),
    "false direction: synchrony": build_reversed_family(simulate_synchrony),
    "false direction: synchrony, 10% noise": build_reversed_family(
        lambda rng, n: simulate_synchrony(rng, n, 0.1)
    ),
}
CAUSAL_FAMILIES = {
    "one-way logistic maps": simulate_unidirectional_pair,
    "with 5% noise": lambda rng, n: simulate_unidirectional_pair(rng, n, 0.05),
    "with a delay of 4": simulate_delayed_pair,
    "as 20 replicates of 15": build_replicated_family(simulate_unidirectional_pair),
    "with 10% missing": lambda rng, n: [
        insert_missing_values(rng, values) for values in simulate_unidirectional_pair(rng, n)
    ],
    "both chaotic, 5% noise": lambda rng, n: (
        add_noise(rng, np.transpose(simulate_logistic_pair(rng, n, 3.8, 3.7, 0.15)), 0.05).T
    ),
    "strong coupling": lambda rng, n: simulate_logistic_pair(rng, n, rng.uniform(3.65, 3.8), 3.5, 0.4),
    "Ricker maps": simulate_ricker_pair,
    "linear": simulate_linear_pair,
    "one driver for 8 plots, 40 years": simulate_driven_plots,
    "synchrony": simulate_synchrony,
    "linear, 50% error": build_noisy_family(simulate_linear_pair, 0.5),
    "Ricker maps, 20% error": build_noisy_family(simulate_ricker_pair, 0.2),
    "flows": simulate_coupled_flows,
}
COMPETITOR_FAMILIES = {
    "weak link": build_competitor_family("a", "b"),
    "strong link": build_competitor_family("b", "a"),
    "weak link, with weather, given it": build_competitor_family(
        "a", "b", is_weather_given=True, has_weather=True
    ),
    "strong link, with weather, given it": build_competitor_family(
        "b", "a", is_weather_given=True, has_weather=True
    ),
}
POPULATION_FAMILIES = {
    "Ricker, growth rate 3": build_observed_ricker_family(3.0),
    "Ricker, growth rate 2.5": build_observed_ricker_family(2.5),
    "Ricker, growth rate 2": build_observed_ricker_family(2.0),
    "the first competitor": build_observed_competitor_family("a"),
    "the second competitor": build_observed_competitor_family("b"),
}
