"""Simulate the capstone's pond: its species, causal links and counts, and the survey's untidy file."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray
from edm_widgets.data import systems
from edm_widgets.data.reproducible_math import Random, exp

DRIVER_NAME = "temperature"
SPECIES = ("algae", "copepods", "daphnia", "midges", "mayflies", "rotifers", "shrimps", "snails")
MONTH_COUNT, BURN_IN = 240, 120
PROCESS_SD, OBSERVATION_SD = 0.15, 0.04  # standard deviations of the noise, on the log scale
LINK_STRENGTH = 0.2  # change in the effect's log abundance for each standard deviation of the cause
_STRUCTURE_STREAM, _PROCESS_STREAM, _OBSERVATION_STREAM, _FILE_STREAM = range(10, 14)


class CausalLink(NamedTuple):
    """A direct, lagged effect of one variable on a species. `sign` is 1 or -1."""

    cause: str
    effect: str
    delay: int  # months
    sign: int


@dataclass(frozen=True, eq=False)
class SimulatedPond:
    """The ground truth of a pond. A `nonlinear` species follows an overcompensating Ricker map.

    The others are AR(1) in logs, and have only linear causes, so that they inherit no nonlinearity.
    """

    species: tuple[str, ...]
    nonlinear: frozenset[str]
    links: tuple[CausalLink, ...]
    counts: pd.DataFrame  # the temperature and the species, with one more month than the survey has
    expected: dict[str, float]  # that month's counts from the true model and state, without noise


def simulate_pond(seed: int) -> SimulatedPond:
    """Simulate four species and a seasonal temperature. A seed gives the same pond on every machine."""
    random = Random(seed, _STRUCTURE_STREAM)
    species = [SPECIES[i] for i in random.permutation(len(SPECIES))[:4]]
    nonlinear = species[2 if random.uniform(1)[0] < 0.5 else 3 :]
    links = _draw_links([DRIVER_NAME, *species], random)
    step_count = BURN_IN + MONTH_COUNT + 1
    season = np.resize([-1, -0.9, -0.5, 0, 0.5, 0.9, 1, 0.9, 0.5, 0, -0.5, -0.9], step_count)
    series = {
        DRIVER_NAME: 11 + 3 * season + 2 * systems.autoregressive(step_count, 0.3, seed=seed).to_numpy()
    }
    counts, expected = {DRIVER_NAME: series[DRIVER_NAME].round(1)}, {}
    for species_index, name in enumerate(species):
        forcing = np.zeros(step_count)
        for link in (candidate for candidate in links if candidate.effect == name):
            cause = series[link.cause]
            forcing += link.sign * LINK_STRENGTH * np.roll((cause - cause.mean()) / cause.std(), link.delay)
        process_noise = PROCESS_SD * Random(seed, _PROCESS_STREAM, species_index).normal(step_count)
        log_abundance = _simulate_log_abundance(forcing + process_noise, name in nonlinear)
        series[name] = exp(log_abundance) if name in nonlinear else log_abundance
        equilibrium = 200 + 100 * int(8 * random.uniform(1)[0])
        observation_noise = OBSERVATION_SD * Random(seed, _OBSERVATION_STREAM, species_index).normal(
            step_count
        )
        counts[name] = (equilibrium * exp(log_abundance + observation_noise)).round(1)
        expected[name] = equilibrium * exp(float(log_abundance[-1] - process_noise[-1]))
    month_starts = pd.date_range("2001-01-01", periods=MONTH_COUNT + 1, freq="MS", name="date")
    dates = month_starts + pd.Timedelta(days=14)
    table = pd.DataFrame({name: counts[name][BURN_IN:] for name in [DRIVER_NAME, *sorted(species)]}, dates)
    return SimulatedPond(tuple(sorted(species)), frozenset(nonlinear), links, table, expected)


def _draw_links(order: list[str], random: Random) -> tuple[CausalLink, ...]:
    """Draw an acyclic graph: three or four species each get one cause, from earlier in `order`."""
    links = []
    undriven_index = int(random.permutation(2 * len(order))[0])  # may be out of range
    for index, effect in enumerate(order[1:], 1):
        cause_draw, delay_draw, sign_draw = random.uniform(3)
        if index != undriven_index:
            delay, sign = 1 if delay_draw < 0.7 else 2, 1 if sign_draw < 0.5 else -1
            links.append(CausalLink(order[int(cause_draw * index)], effect, delay, sign))
    return tuple(links)


def _simulate_log_abundance(forcings: FloatArray, is_nonlinear: bool) -> FloatArray:
    """Iterate the Ricker map or AR(1) with additive `forcings`. Return log(abundance / equilibrium)."""
    log_abundance = [0.1]
    for forcing in forcings[1:].tolist():
        previous = log_abundance[-1]
        unforced = previous + 2.6 * (1 - exp(previous)) if is_nonlinear else 0.5 * previous
        log_abundance.append(unforced + forcing)
    return np.array(log_abundance)


def format_survey_csv(pond: SimulatedPond, seed: int) -> str:
    """Return CSV text with a title, missing rows, a missing-value code, remarks and one of two locales."""
    random = Random(seed, _FILE_STREAM)
    table = pond.counts.iloc[:MONTH_COUNT].copy()
    affected_rows = random.permutation(MONTH_COUNT - 12)[:9] + 1  # the last months stay complete
    missing_code = -999 if random.uniform(1)[0] < 0.5 else -99
    table["remarks"] = ""
    for index, row in enumerate(affected_rows[:5]):
        table.loc[table.index[row], [pond.species[index % 4], "remarks"]] = missing_code, "jar broken"
    table = table.drop(index=table.index[affected_rows[5:]])
    separator, decimal, date_format = (
        (";", ",", "%d.%m.%Y") if random.uniform(1)[0] < 0.5 else (",", ".", "%d %b %Y")
    )
    title = f"Pond {seed} (simulated for teaching)\nLost samples are entered as {missing_code}\n\n"
    return title + table.to_csv(sep=separator, decimal=decimal, date_format=date_format, lineterminator="\n")


def compute_prediction_interval(expected: float) -> tuple[float, float]:
    """Return the 95% log-normal interval of a count whose noise-free value is `expected`."""
    factor = math.exp(1.96 * math.hypot(PROCESS_SD, OBSERVATION_SD))
    return expected / factor, expected * factor
