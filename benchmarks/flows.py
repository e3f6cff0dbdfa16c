"""Score the automatic forecast on chaotic flows and on the laser, against motif copying.

Usage: python -m benchmarks.flows [flows] [laser]

The valid time is the number of periods before the error first exceeds half the series' standard deviation.
"""

import sys
import time

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import edm_widgets as edm

from .field_data import load_chaotic_flows
from .timing import describe_machine, print_header, print_row

TRAINING_LENGTH = 1000
STEPS_PER_PERIOD = 20
MOTIF_LENGTH = 20
LASER_STEPS = 100


def copy_motif(past, steps):
    """Repeat what followed the earlier stretch that is nearest to the last MOTIF_LENGTH values."""
    windows = sliding_window_view(past[:-MOTIF_LENGTH], MOTIF_LENGTH)
    start = ((windows - past[-MOTIF_LENGTH:]) ** 2).sum(axis=1).argmin() + MOTIF_LENGTH
    return np.resize(past[start:], steps)


def compute_valid_time(predicted, future, sd):
    return np.logical_and.accumulate(np.abs(predicted - future) <= sd / 2).sum() / STEPS_PER_PERIOD


def score_flow(values, error_fraction, seed):
    """Return the valid times of the forecast and of motif copying, the coverage, and the CPU seconds."""
    observed = values + error_fraction * values.std() * np.random.default_rng(seed).normal(size=len(values))
    past, future = observed[:TRAINING_LENGTH], values[TRAINING_LENGTH:]
    start_time = time.process_time()
    forecast = edm.extrapolate(past, len(future))
    seconds = time.process_time() - start_time
    predictions = forecast.predicted.to_numpy(), copy_motif(past, len(future))
    is_covered = (forecast.lower <= observed[TRAINING_LENGTH:]) & (
        observed[TRAINING_LENGTH:] <= forecast.upper
    )
    return *(compute_valid_time(p, future, values.std()) for p in predictions), is_covered.mean(), seconds


def benchmark_flows():
    """The even-numbered flows were used to design the search, and the odd-numbered ones were held out."""
    flows = load_chaotic_flows().to_numpy().T
    print_header("Error", "Flows", "Automatic", "Motif copying", "Ratio", "Coverage", "CPU seconds")
    for error_fraction in 0.0, 0.05:
        scores = np.array([score_flow(values, error_fraction, seed) for seed, values in enumerate(flows)])
        for label, rows in ("design", scores[::2]), ("held out", scores[1::2]), ("all", scores):
            automatic, motif, coverage, seconds = rows.mean(axis=0)
            valid_times = (f"{rows[:, i].mean():.1f} ({np.median(rows[:, i]):.1f})" for i in range(2))
            print_row(
                error_fraction, label, *valid_times, f"{automatic / motif:.2f}", coverage, f"{seconds:.1f}"
            )


def benchmark_laser():
    """The first block is that of the Santa Fe contest. The others were held out."""
    values = edm.datasets.laser(10_093).to_numpy()
    print_header("First row", "Automatic", "Motif copying")
    for start in range(0, len(values) - TRAINING_LENGTH - LASER_STEPS + 1, TRAINING_LENGTH):
        past, future = np.split(values[start : start + TRAINING_LENGTH + LASER_STEPS], [TRAINING_LENGTH])
        predictions = edm.extrapolate(past, LASER_STEPS).predicted, copy_motif(past, LASER_STEPS)
        print_row(start, *(f"{np.mean((p - future) ** 2) / future.var():.3f}" for p in predictions))


BENCHMARKS = {"flows": benchmark_flows, "laser": benchmark_laser}

if __name__ == "__main__":
    print(describe_machine())
    edm.extrapolate(edm.systems.lorenz(200).x)  # imports and compilation
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name]()
