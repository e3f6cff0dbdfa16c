"""Run the hypothesis tests on simulated families with known ground truth, with default settings."""

import zlib
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import edm_widgets as edm
from edm_widgets.data.table_builder import build_pair_with_covariates
from edm_widgets.inference.causality import CausalityOptions, PairwiseCausalityTest
from edm_widgets.models.calibration import MIN_NONLINEAR_GAIN

from .simulations import families

FORECAST_EVIDENCE = "forecast improvement"
MAX_FALSE_POSITIVE_RATE = 0.08  # in each null family
SERIES_COUNT = 100  # for each family and length
EXTENDED_SERIES_COUNT = 400  # where SERIES_COUNT series exceed MAX_FALSE_POSITIVE_RATE
NULL_LENGTHS, POWER_LENGTHS = (30, 40, 100, 300), (50, 100, 300)
PILOT_SURROGATE_COUNT = 19


def is_decided(pilot):
    """Whether the default number of surrogates would give the same verdict as the `pilot` run.

    The pilot's surrogates are the first of the default ones, and significance needs to exceed them all.
    """
    return FORECAST_EVIDENCE in pilot.evidence or not pilot.statistic > max(
        pilot.null_statistics, default=np.inf
    )


def run_nonlinearity_test(sample):
    """Run the pilot test, then the full test only if the pilot leaves the verdict undecided."""
    series, groups = sample if isinstance(sample, tuple) else (sample, None)
    pilot = edm.nonlinearity_test(series, groups=groups, count=PILOT_SURROGATE_COUNT)
    if is_decided(pilot) or not pilot.gain >= MIN_NONLINEAR_GAIN:
        return pilot
    return edm.nonlinearity_test(series, groups=groups)


def run_causality_test(sample):
    """Test only the direction from x to y, with a pilot run as in `run_nonlinearity_test`."""
    x, y, groups, given = (*sample, None, None)[:4]
    tables = build_pair_with_covariates(x, y, given, groups, "causality_test")
    pilot_test = PairwiseCausalityTest(tables, True, CausalityOptions(count=PILOT_SURROGATE_COUNT))
    pilot = pilot_test.test_direction(0)
    if is_decided(pilot) or pilot_test.find_crossmap_exclusion():
        return pilot
    return PairwiseCausalityTest(tables, True, CausalityOptions()).test_direction(0)


class CalibrationTable(NamedTuple):
    """A test, and families in all of which its claim is true (power) or false (false positive rate)."""

    title: str
    run_test: Callable
    families: dict[str, Callable]
    is_claim_true: bool

    def generate_verdicts(self, family_name, length, sample_count):
        samples = generate_samples(family_name, self.families[family_name], length, sample_count)
        return (self.run_test(sample).verdict for sample in samples)

    def count_verdicts(self, family_name, length, sample_count):
        return Counter(self.generate_verdicts(family_name, length, sample_count))

    def measure_family(self, family_name, length):
        """Return the verdict counts behind one cell of the tables in docs/validation.md."""
        counts = self.count_verdicts(family_name, length, SERIES_COUNT)
        if not self.is_claim_true and counts["supported"] > MAX_FALSE_POSITIVE_RATE * SERIES_COUNT:
            return self.count_verdicts(family_name, length, EXTENDED_SERIES_COUNT)
        return counts


TABLES = [
    CalibrationTable("Linear series", run_nonlinearity_test, families.LINEAR_FAMILIES, False),
    CalibrationTable(
        "Nonlinear series",
        run_nonlinearity_test,
        families.NONLINEAR_FAMILIES | families.POPULATION_FAMILIES,
        True,
    ),
    CalibrationTable("x does not drive y", run_causality_test, families.NON_CAUSAL_FAMILIES, False),
    CalibrationTable("x drives y", run_causality_test, families.CAUSAL_FAMILIES, True),
]


def generate_samples(family_name, family, length, sample_count):
    """Seed each sample by `family_name`, `length` and its index, so that more samples extend a run."""
    name_seed = zlib.crc32(family_name.encode())
    return (
        family(np.random.default_rng([name_seed, length, index]), length) for index in range(sample_count)
    )
