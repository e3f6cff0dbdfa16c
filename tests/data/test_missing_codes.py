"""A conventional code far outside the data is read as missing; a plausible measurement is not."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import edm_widgets as edm
from edm_widgets.data.missing_codes import MissingCodeWarning, find_missing_codes
from edm_widgets.exercises.pond_simulation import simulate_pond

LEVEL = (10 + edm.systems.autoregressive(120, 0.6)).round(2).rename("level")
FLOW = np.random.default_rng(0).lognormal(6, 1.2, 200).round()


@pytest.mark.parametrize(
    "code", [-999, -99.99, -9999, 999.9, 99, -9.99, -999.25, -32768, -1e34, 1e20, 9.96921e36]
)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_single_code_gives_same_result_as_nan(code, dtype):
    is_coded = LEVEL.index == 119
    with pytest.warns(MissingCodeWarning, match="keep_codes") as warning_records:
        actual = edm.extrapolate(LEVEL.mask(is_coded, code).astype(dtype), 2, E=2)
    assert_frame_equal(actual, edm.extrapolate(LEVEL.mask(is_coded).astype(dtype), 2, E=2))
    assert "in level was read as missing (1 of 120 rows)" in repr(actual)
    assert warning_records[0].filename == __file__


@pytest.mark.parametrize(("minimum", "maximum"), [(0, 20), (8, 32), (-10, 30), (25, 80)])
def test_single_minus_99_among_integers_is_detected(minimum, maximum):
    assert find_missing_codes(np.r_[np.arange(minimum, maximum), -99.0]) == [-99]


def test_multiple_codes_and_codes_among_large_values_are_detected():
    assert find_missing_codes(np.r_[LEVEL, -999, -99, 9999]) == [-999, -99, 9999]
    assert find_missing_codes(np.r_[FLOW, -999]) == [-999]
    assert find_missing_codes(np.r_[np.arange(30.0, 330, 5), 999]) == [999]


@pytest.mark.parametrize(
    "values",
    [np.r_[np.arange(40.0), 99], np.r_[FLOW, 999], np.r_[np.arange(-8.0, 9), -9], np.array([1.0, 3, 99])],
    ids=["an outbreak", "within the range", "just outside it", "too few values"],
)
def test_plausible_measurement_is_not_masked(values):
    assert find_missing_codes(values) == []


def test_heavy_tailed_counts_are_almost_never_masked():
    random = np.random.default_rng(0)
    samples = (random.poisson(random.lognormal(random.uniform(0, 4), 1.5, 100)) for _ in range(3000))
    assert sum(bool(find_missing_codes(sample.astype(float))) for sample in samples) <= 3


@pytest.mark.filterwarnings("error")
def test_keep_codes_disables_masking_and_input_is_not_mutated():
    frame = LEVEL.mask(LEVEL.index.isin([5, 50]), -999).to_frame()
    frame.attrs["keep_codes"] = True
    assert edm.embed(edm.transform(frame.level, "none"), E=1)[5, 0] == -999
    assert "codes" not in [finding.topic for finding in edm.describe(frame).problems]
    values = frame.level.to_numpy()
    with pytest.warns(MissingCodeWarning):
        assert np.isnan(edm.embed(values, E=1)[5, 0])
    assert_array_equal(values[[5, 50]], -999)


@pytest.mark.filterwarnings("ignore::edm_widgets.data.missing_codes.MissingCodeWarning")
def test_every_result_records_each_code():
    frame = edm.systems.meadow(60).iloc[:, :3]
    frame.iloc[7] = -999
    rain, grass = frame.rain, frame.grass
    assert repr(edm.simplex(frame)).count("read as missing") == 3
    assert repr(edm.network(frame)).count("read as missing") == 3
    for result in (
        edm.nonlinearity_test(rain, count=19),
        edm.causality_test(rain, grass),
        edm.chaos_test(rain),
    ):
        assert "-999 in rain was read as missing" in repr(result)


def test_coincidentally_repeated_count_is_not_reported_as_code():
    counts = simulate_pond(12).counts
    assert (counts.algae == 39.8).sum() == 3
    assert "codes" not in [finding.topic for finding in edm.describe(counts).problems]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("log_first", [False, True])
def test_counts_standardised_within_replicates_are_not_reported_as_artefacts(seed, log_first):
    random, plots = np.random.default_rng(seed), np.arange(240) // 30
    latent = edm.systems.autoregressive(240, 0.8, seed=seed).to_numpy()
    counts = pd.Series(random.poisson(random.uniform(0.5, 8, 8)[plots] * np.exp(0.4 * latent)))
    scaled = edm.transform(np.log1p(counts) if log_first else counts, "standardise", groups=plots)
    assert not {"codes", "filling"} & {
        finding.topic for finding in edm.describe(scaled, groups=plots).problems
    }
    assert edm.nonlinearity_test(scaled, groups=plots, count=19).verdict == "unsupported"
