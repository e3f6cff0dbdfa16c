"""Measure how often `chaos_test` returns "supported": python -m benchmarks.chaos"""

from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

import edm_widgets as edm
from devtools.simulations.dynamics import CHAOTIC_MAPS, NON_CHAOTIC_FAMILIES, OTHER_CHAOTIC_FAMILIES

from .field_data import iter_populations
from .timing import print_header, print_row

FAMILIES = CHAOTIC_MAPS | OTHER_CHAOTIC_FAMILIES | NON_CHAOTIC_FAMILIES
SERIES_COUNT_BY_LENGTH = {50: 100, 100: 100, 300: 25}


def measure_support_rates(family_name):
    """Return the fraction of series called "supported" at each length."""
    rates = []
    for n, series_count in SERIES_COUNT_BY_LENGTH.items():
        samples = (FAMILIES[family_name](n, np.random.default_rng([n, seed])) for seed in range(series_count))
        rates.append(np.mean([edm.chaos_test(x).verdict == "supported" for x in samples]))
    return rates


def benchmark_simulations():
    first_length, *other_lengths = SERIES_COUNT_BY_LENGTH
    print_header("System", f"{first_length} points", *other_lengths)
    with ProcessPoolExecutor() as pool:
        for family_name, rates in zip(FAMILIES, pool.map(measure_support_rates, FAMILIES), strict=True):
            print_row(family_name, *rates)


def benchmark_populations():
    """Cross-tabulate the verdicts on the wild populations with their published classes of dynamics."""
    results = [(edm.chaos_test(x), metadata) for x, metadata in iter_populations("count")]
    table = pd.DataFrame(
        [(result.verdict, result.exponent, metadata.published_class) for result, metadata in results],
        columns=["verdict", "exponent", "published_class"],
    )
    print(pd.crosstab(table.published_class, table.verdict))
    print("Median Lyapunov exponent:", table.groupby("published_class").exponent.median().round(2).to_dict())


if __name__ == "__main__":
    benchmark_simulations()
    benchmark_populations()
