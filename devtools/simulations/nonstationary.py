"""Series with trends, level shifts, zeros or bounds, whose true conditional means are known.

Each family maps (length, generator) to the values and their noise-free means. A record of `n` rows is
generated with length `n + HORIZON`, so that the last HORIZON values are the future.
"""

import numpy as np
import pandas as pd

HORIZON = 12


def simulate_linear_trend(length, rng):
    mean = 10 + 0.2 * np.arange(length)
    return mean + 3 * rng.normal(size=length), mean


def simulate_drifting_walk(length, rng):
    values = np.cumsum(0.3 + rng.normal(size=length))
    return values, np.r_[values[:-HORIZON], values[-HORIZON - 1] + 0.3 * np.arange(1, HORIZON + 1)]


def simulate_level_shift(length, rng):
    mean = np.where(np.arange(length) < length - HORIZON - 15, 10.0, 20.0)
    return mean + rng.normal(size=length), mean


def simulate_extinction(length, rng):
    mean = np.where(np.arange(length) < length - HORIZON - 10, 50.0, 0.0)
    return rng.poisson(mean).astype(float), mean


def simulate_rain(length, rng):
    values = (rng.random(length) < 0.35) * rng.gamma(0.8, 1.9 / 0.35 / 0.8, length)
    return values, np.full(length, 1.9)


def simulate_sine(length, rng):
    mean = np.sin(2 * np.pi * (np.arange(length) / rng.uniform(8, 25) + rng.random()))
    return mean + 0.02 * rng.normal(size=length), mean


def simulate_capped_percentage(length, rng):
    values = np.minimum(92 + 8 * rng.normal(size=length), 100)
    return values, np.full(length, 91.33)


NONSTATIONARY_FAMILIES = {
    "linear trend": simulate_linear_trend,
    "random walk with drift": simulate_drifting_walk,
    "level shift": simulate_level_shift,
    "extinction": simulate_extinction,
    "rain": simulate_rain,
    "sine": simulate_sine,
    "capped percentage": simulate_capped_percentage,
}

_STEPS = np.arange(120)
CONFOUNDERS = {
    "linear trend": 0.1 * _STEPS,
    "sigmoid trend": 8 / (1 + np.exp(-(_STEPS - 60) / 10)),
    "season": 2 * np.sin(2 * np.pi * _STEPS / 12),
}


def simulate_confounded_pair(confounder, effect, delay, rng):
    """Return a target and a driver that share `confounder`. The driver's anomalies act after `delay`."""
    anomalies, noise = rng.normal(size=(2, len(confounder)))
    target = confounder + effect * np.roll(anomalies, delay) + noise / 2
    return pd.DataFrame({"target": target, "driver": confounder + anomalies})
