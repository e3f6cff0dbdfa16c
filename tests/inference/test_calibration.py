"""The error rates of the hypothesis tests in each simulated family. docs/validation.md has the tables."""

from collections import Counter

import numpy as np
import pytest

import edm_widgets as edm
from devtools.calibration import (
    EXTENDED_SERIES_COUNT,
    MAX_FALSE_POSITIVE_RATE,
    NULL_LENGTHS,
    PILOT_SURROGATE_COUNT,
    TABLES,
)

MARGIN = 2  # errors by which a running count must differ from its limit to end a sequential test early
MAX_MISS_RATE = 0.15  # of true claims, at 300 points
LOW_POWER_MISS_RATES = {"flows": 0.5, "Ricker, growth rate 2": 0.3}
# The null families that are mostly "inconclusive" at 100 points. The others are mostly "unsupported".
INCONCLUSIVE_FAMILIES = {
    "interpolated noise",
    "AR(0.8) near 10, stray zeros",
    "AR(0.8), each value four times",
    "one driver for 30 plots, 7 years",
    "shared code for missing",
    "shared weather, same step",
    "apart, with weather, not given",
    "the same, in the other direction",
}


def parametrize_families(is_claim_true):
    tables = [table for table in TABLES if table.is_claim_true == is_claim_true]
    cases = [pytest.param(table, name, id=name) for table in tables for name in table.families]
    return pytest.mark.parametrize(("table", "family_name"), cases)


def sample_sequentially(outcomes, is_error, max_rate):
    """Count `outcomes` until the errors are MARGIN fewer than `max_rate` allows, or the outcomes end.

    This is the acceptance boundary of Wald's sequential test. A family near or above `max_rate` is unlikely
    to reach it, and is then judged on all the outcomes.
    """
    counts, error_count = Counter(), 0
    for outcome in outcomes:
        counts[outcome] += 1
        error_count += is_error(outcome)
        if error_count <= max_rate * counts.total() - MARGIN:
            break
    return counts


@pytest.mark.parametrize(
    ("true_rate", "min_acceptance", "max_acceptance"), [(0.05, 0.99, 1), (0.12, 0, 0.2), (0.16, 0, 0.06)]
)
def test_sequential_test_accepts_only_low_error_rates(true_rate, min_acceptance, max_acceptance):
    runs = np.random.default_rng(0).random((1000, EXTENDED_SERIES_COUNT)) < true_rate
    samples = [sample_sequentially(run.tolist(), bool, MAX_FALSE_POSITIVE_RATE) for run in runs]
    acceptance_rate = np.mean(
        [counts[True] <= MAX_FALSE_POSITIVE_RATE * counts.total() for counts in samples]
    )
    assert min_acceptance <= acceptance_rate <= max_acceptance


def test_pilot_surrogates_are_prefix_of_default_surrogates():
    series = edm.systems.autoregressive(60)
    pilot, default = (
        edm.nonlinearity_test(series, **options) for options in ({"count": PILOT_SURROGATE_COUNT}, {})
    )
    assert pilot.null_statistics.tolist() == default.null_statistics[:PILOT_SURROGATE_COUNT].tolist()


@pytest.mark.calibration
@parametrize_families(is_claim_true=False)
def test_false_positive_rate(table, family_name):
    verdicts = table.generate_verdicts(family_name, 100, EXTENDED_SERIES_COUNT)
    counts = sample_sequentially(verdicts, "supported".__eq__, MAX_FALSE_POSITIVE_RATE)
    assert counts["supported"] <= MAX_FALSE_POSITIVE_RATE * counts.total(), counts
    expected = "inconclusive" if family_name in INCONCLUSIVE_FAMILIES else "unsupported"
    assert counts[expected] > counts.total() / 3, counts


@pytest.mark.calibration
@parametrize_families(is_claim_true=True)
def test_power(table, family_name):
    max_rate = LOW_POWER_MISS_RATES.get(family_name, MAX_MISS_RATE)
    counts = sample_sequentially(table.generate_verdicts(family_name, 300, 100), "supported".__ne__, max_rate)
    assert counts["supported"] >= (1 - max_rate) * counts.total(), counts


@pytest.mark.calibration
@pytest.mark.release
@pytest.mark.parametrize("length", NULL_LENGTHS)
@parametrize_families(is_claim_true=False)
def test_false_positive_rate_at_each_documented_length(table, family_name, length):
    counts = table.measure_family(family_name, length)
    assert counts["supported"] <= MAX_FALSE_POSITIVE_RATE * counts.total(), counts
