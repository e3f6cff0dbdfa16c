"""Score the automatic forecast and `scenario` on series with trends, shifts, zeros and seasons.

Usage: python -m benchmarks.trends [forecasts] [scenarios]

The seeds differ from those of the tests, and from those on which the priors were chosen.
"""

import sys

import numpy as np

import edm_widgets as edm
from devtools.simulations.nonstationary import (
    CONFOUNDERS,
    HORIZON,
    NONSTATIONARY_FAMILIES,
    simulate_confounded_pair,
)

from .timing import print_header, print_row

ROW_COUNT = 100
FIRST_SEED = 5000


def benchmark_forecasts(series_count=100):
    print_header("Series", "True mean", "Forecast (10% to 90%)", "Width", "Coverage", "Coverage at all steps")
    for name, simulate in NONSTATIONARY_FAMILIES.items():
        rows = []
        for seed in range(FIRST_SEED, FIRST_SEED + series_count):
            values, means = simulate(ROW_COUNT + HORIZON, np.random.default_rng(seed))
            predicted, lower, upper, _ = edm.extrapolate(values[:ROW_COUNT], HORIZON).to_numpy().T
            is_covered = (lower <= values[ROW_COUNT:]) & (values[ROW_COUNT:] <= upper)
            rows.append(
                [means[-1], predicted[-1] - means[-1], (upper - lower)[-1], is_covered[-1], is_covered.mean()]
            )
        means, errors, widths, *coverages = np.array(rows).T
        low, median, high = means.mean() + np.quantile(errors, [0.1, 0.5, 0.9])
        forecast = f"{median:z.2f} ({low:z.2f} to {high:z.2f})"
        print_row(
            name, f"{means.mean():z.2f}", forecast, f"{np.median(widths):.3g}", *map(np.mean, coverages)
        )


def benchmark_scenarios(series_count=20):
    print_header("Shared by driver and target", "Delay", "True effect", "Estimate (sd)", "Called clear")
    for name, confounder in CONFOUNDERS.items():
        for true_effect, delay in (0, 1), (1, 4):
            estimates, are_clear = [], []
            for seed in range(FIRST_SEED, FIRST_SEED + series_count):
                pair = simulate_confounded_pair(confounder, true_effect, delay, np.random.default_rng(seed))
                effects = edm.scenario(pair, change={"driver": 1})
                estimates.append(effects.effect.median())
                are_clear.append(((effects.lower > 0) | (effects.upper < 0)).mean() > 0.5)
            estimate = f"{np.mean(estimates):z.2f} ({np.std(estimates):.2f})"
            print_row(name, delay, true_effect, estimate, np.mean(are_clear))


BENCHMARKS = {"forecasts": benchmark_forecasts, "scenarios": benchmark_scenarios}

if __name__ == "__main__":
    for benchmark_name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[benchmark_name]()
