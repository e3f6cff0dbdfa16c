"""Lyapunov exponents and Jacobians, against those of known equations."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from devtools.simulations.dynamics import (
    CHAOTIC_MAPS,
    NON_CHAOTIC_FAMILIES,
    build_logistic_step,
    simulate_orbit,
)


def count_verdicts(family, length, count):
    return Counter(
        edm.chaos_test(family(length, np.random.default_rng(seed))).verdict for seed in range(count)
    )


@pytest.mark.parametrize("name", ["logistic", "Ricker, lognormal error", "Hénon"])
def test_chaos_is_supported_in_noisy_chaotic_maps(name):
    assert count_verdicts(CHAOTIC_MAPS[name], 100, 5)["supported"] >= 4


@pytest.mark.parametrize("name", NON_CHAOTIC_FAMILIES)
@pytest.mark.calibration
def test_chaos_is_not_supported_in_non_chaotic_systems(name):
    counts = count_verdicts(NON_CHAOTIC_FAMILIES[name], 60, 6)
    assert counts["supported"] == 0
    assert counts["inconclusive" if name == "quasi-periodic" else "unsupported"] >= 5


def test_exponent_matches_logistic_map_and_lorenz_flow():
    result = edm.chaos_test(simulate_orbit(build_logistic_step(4), [0.3], 200, np.random.default_rng(0)), E=1)
    assert result.exponent == pytest.approx(np.log(2), abs=0.03)
    assert result.interval[0] < np.log(2) < result.interval[1]
    lorenz_result = edm.chaos_test(edm.systems.lorenz(1000, 0.02).x)
    assert lorenz_result.settings["tau"] > 1
    assert lorenz_result.exponent / 0.05 == pytest.approx(0.906, rel=0.25)


@pytest.mark.parametrize(
    ("index", "length", "unit"),
    [
        (pd.RangeIndex(80), 1, "steps"),
        (pd.RangeIndex(1900, 2060, 2, name="Year"), 2, "years"),
        (pd.date_range("2000", periods=80, freq="QS"), 3, "months"),
        (pd.date_range("2000", periods=80, freq="14D"), 14, "days"),
        (pd.date_range("2000", periods=80, freq="10min"), 10, "minutes"),
        (pd.period_range("1900", periods=80, freq="Y"), 1, "years"),
        (pd.period_range("2000", periods=80, freq="h"), 1, "hours"),
        (pd.Index(np.arange(80) * 0.5, name="depth"), 0.5, "units of depth"),
    ],
)
def test_horizon_uses_units_of_time_index(index, length, unit):
    result = edm.chaos_test(edm.systems.ricker(80, 0.02).set_axis(index))
    assert (result.horizon, result.unit) == (pytest.approx(length / result.exponent), unit)
    assert unit in repr(result)


def test_degenerate_data_give_no_exponent():
    x = edm.systems.ricker(100)
    assert "too short" in edm.chaos_test(x[:20]).reason
    assert edm.chaos_test(x[:4]).verdict == "inconclusive"
    assert edm.chaos_test(x.mask(x.index % 17 == 3, -500)).verdict == "inconclusive"
    assert edm.chaos_test([0, 1, 3, 2] * 20).verdict == "unsupported"
    with pytest.raises(ValueError, match="lags are positive"):
        edm.chaos_test(x, tau=-1)


def test_short_replicates_are_pooled():
    plots = pd.concat([edm.systems.ricker(15, 0.05, seed=seed) for seed in range(8)])
    assert edm.chaos_test(plots, groups=np.arange(120) // 15).verdict == "supported"


def test_jacobians_match_coupled_logistic_map_in_any_units():
    pair = edm.systems.coupled_logistic(200)
    x, y = pair.to_numpy().T
    expected = np.array([[3.8 - 7.6 * x - 0.02 * y, -0.02 * x], [-0.1 * y, 3.5 - 7 * y - 0.1 * x]]).transpose(
        2, 0, 1
    )
    result = edm.stability(pair * [1, 1000])
    assert_allclose(result.jacobians * [[1, 1000], [0.001, 1]], expected, atol=0.1)
    assert_allclose(result.modulus, np.abs(np.linalg.eigvals(expected)).max(axis=1), atol=0.1)
    assert result.to_frame().unstable.tolist() == (result.modulus > 1).tolist()


def test_jacobians_correlate_with_five_species_model():
    abundances = edm.systems.five_species(300)
    expected = np.stack([edm.systems.five_species_jacobian(300, name) for name in abundances], axis=1)
    result = edm.stability(abundances)
    assert np.corrcoef(result.jacobians.ravel(), expected.ravel())[0, 1] > 0.9
    assert np.corrcoef(result.modulus, np.abs(np.linalg.eigvals(expected)).max(axis=1))[0, 1] > 0.8


def test_jacobian_of_lagged_states_is_companion_matrix():
    result = edm.stability(edm.systems.autoregressive(600, [1.2, -0.72]), E=2)
    assert_allclose(np.median(result.jacobians, axis=0), [[1.2, -0.72], [1, 0]], atol=0.06)
    assert np.median(result.eigenvalue.imag) == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_zero_inflated_noise_is_stable(seed):
    random = np.random.default_rng(seed)
    result = edm.stability(random.poisson(np.exp(random.normal(4, 1.5, 200))) * (random.random(200) < 0.5))
    assert result.names[0] == "log x(t)"
    assert np.mean(result.modulus > 1) < 0.05
