"""Validate the tests on thousands of rows: python -m benchmarks.long_series [webs] [nulls] [sampling]"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from unittest.mock import patch

import numpy as np

import edm_widgets as edm
from devtools.calibration import TABLES, generate_samples
from devtools.simulations import communities
from edm_widgets.inference import iaaft
from edm_widgets.inference.reasons import SMAP_EVIDENCE
from edm_widgets.models import calibration

from .link_recovery import detect_links, format_recovery
from .timing import print_header, print_row

SERIES_COUNT_BY_LENGTH = {2000: 8, 20_000: 2}  # at each noise level
SURROGATE_COUNT = 39
# Relative to the standard deviation. They bring the S-map's gain near the 4% that "supported" requires.
NOISE_LEVELS = {"Ricker": (0.7, 0.78, 0.86), "Lorenz": (0.62, 0.7, 0.78)}
SYSTEMS = {
    "Ricker": lambda n, seed: edm.systems.ricker(n, seed=seed),
    "Lorenz": lambda n, seed: edm.systems.lorenz(n, seed=seed).x,
}
WEB_RUN_COUNT_BY_LENGTH = {300: 100, 1000: 40, 3000: 20, 10_000: 10}
NULL_LENGTH, NULL_SERIES_COUNT = 2000, 50
# In these families, as in the ten-species community, a species goes extinct within thousands of steps.
EXTINCTION_PRONE_FAMILIES = {
    "apart, with weather, given it",
    "apart, with weather, not given",
    "the same, in the other direction",
    "a species drives the weather",
}


def run_subsampling_trial(trial):
    """Return (supported by the S-map, supported by any evidence), with subsampling and then without.

    Without subsampling, the S-map has its full library, and IAAFT its full number of iterations.
    """
    system_name, n, seed, noise_level = trial
    signal = SYSTEMS[system_name](n, seed)
    series = signal + noise_level * signal.std() * np.random.default_rng(seed).normal(size=len(signal))
    results = [edm.nonlinearity_test(series, count=SURROGATE_COUNT)]
    with patch.object(calibration, "SMAP_MAX_LIBRARY_SIZE", n), patch.object(iaaft, "LONG_LENGTH", n):
        results.append(edm.nonlinearity_test(series, count=SURROGATE_COUNT))
    return [flag for result in results for flag in (SMAP_EVIDENCE in result.evidence, bool(result.evidence))]


def benchmark_subsampling(pool):
    """Print the power of `nonlinearity_test` with and without subsampling."""
    print_header(
        "Supported", "rows", "series", "S-map", "any evidence", "S-map, full data", "any evidence, full data"
    )
    for name, noise_levels in NOISE_LEVELS.items():
        for n, series_count in SERIES_COUNT_BY_LENGTH.items():
            trials = [(name, n, seed, level) for seed in range(series_count) for level in noise_levels]
            support_counts = np.sum(list(pool.map(run_subsampling_trial, trials)), axis=0)
            print_row(name, f"{n:,}", len(trials), *support_counts)


def benchmark_webs(pool):
    """Print the recall and false discovery proportion of `network` at each length."""
    web_families = {
        "meadow, 5% error": communities.simulate_meadow,
        "meadow, 10% error": partial(communities.simulate_meadow, observation_error=0.1),
        "meadow, 20% error": partial(communities.simulate_meadow, observation_error=0.2),
        "saturating web": communities.simulate_saturating_web,
        "logistic web": communities.simulate_logistic_web,
    }
    print("\nEach cell is: recall / false discovery proportion.")
    print_header("System", *(f"{n:,} rows" for n in WEB_RUN_COUNT_BY_LENGTH))
    for name, family in web_families.items():
        cells = []
        for n, run_count in WEB_RUN_COUNT_BY_LENGTH.items():
            tables, true_links = zip(*generate_samples(name, family, n, run_count), strict=True)
            cells.append(format_recovery(list(pool.map(detect_links, tables)), true_links))
        print_row(name, *cells)


def _count_false_positives(table_index, family_name):
    """Takes an index into TABLES, because a table holds lambdas, which cannot be pickled."""
    return TABLES[table_index].count_verdicts(family_name, NULL_LENGTH, NULL_SERIES_COUNT)["supported"]


def _has_variable_length(family):
    """Whether `family` uses its length argument. Those with replicates have a fixed size."""
    sample = family(np.random.default_rng(0), 64)
    series = sample if len(sample) > 4 else sample[0]  # a tuple has at most x, y, groups and a covariate
    return len(series) == 64


def benchmark_null_families(pool):
    """Print the number of false positives in each null family that can be simulated at NULL_LENGTH."""
    for table_index, table in enumerate(TABLES):
        if table.is_claim_true:
            continue
        names = [
            name
            for name, family in table.families.items()
            if name not in EXTINCTION_PRONE_FAMILIES and _has_variable_length(family)
        ]
        print_header(table.title, f"supported, of {NULL_SERIES_COUNT} series of {NULL_LENGTH:,} rows")
        counts = pool.map(partial(_count_false_positives, table_index), names)
        for name, false_positive_count in zip(names, counts, strict=True):
            print_row(name, false_positive_count)


BENCHMARKS = {"webs": benchmark_webs, "nulls": benchmark_null_families, "sampling": benchmark_subsampling}

if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        for name in sys.argv[1:] or BENCHMARKS:
            BENCHMARKS[name](pool)
