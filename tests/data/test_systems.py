"""Model systems and data sets."""

import hashlib
import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

import edm_widgets as edm
from edm_widgets.data import ode, reproducible_math

SYSTEM_NAMES = [name for name in edm.systems.__all__ if name != "five_species_jacobian"]


def test_systems_are_bit_reproducible():
    values = np.concatenate(
        [
            getattr(edm.systems, name)(n=200, seed=seed).to_numpy().ravel()
            for name in SYSTEM_NAMES
            for seed in (0, 7)
        ]
    )
    assert hashlib.sha256(values.astype("<f8").tobytes()).hexdigest()[:16] == "c1e075fe1dd7b477"


@pytest.mark.parametrize("name", SYSTEM_NAMES)
def test_seed_changes_values_and_shorter_run_is_prefix_of_longer(name):
    system = getattr(edm.systems, name)
    assert not np.allclose(system(n=50, seed=1), system(n=50, seed=2))
    if name != "seasonal_pair":  # its noise scales with the standard deviation, which depends on n
        assert_array_equal(system(n=80).iloc[:50], system(n=50))


@pytest.mark.parametrize("seed", range(4))
def test_long_meadow_run_has_no_divergence_or_extinction(seed):
    meadow = edm.systems.meadow(20_000, seed=seed)
    assert meadow.max().max() < 20
    assert meadow.rolling(100).median().stack().dropna().between(0.5, 2).all()


def test_reproducible_math_matches_standard_functions():
    x = np.linspace(-30, 30, 1001)
    assert_allclose(reproducible_math.exp(x), np.exp(x), rtol=1e-14)
    assert reproducible_math.exp(0.3) == pytest.approx(math.exp(0.3), rel=1e-15)
    assert_allclose(reproducible_math.log(np.exp(x)), x, atol=1e-14)
    assert stats.kstest(reproducible_math.Random(0).normal(20_000), "norm").pvalue > 0.01


@pytest.mark.parametrize(("name", "interval"), [("lorenz", 0.05), ("food_chain", 8), ("five_species", 5)])
def test_rk4_integration_matches_scipy(name, interval):
    orbit = getattr(edm.systems, name)(30).to_numpy()
    vector_field = getattr(ode, f"compute_{name}_derivatives")
    for state_before, state_after in itertools.pairwise(orbit):
        solution = integrate.solve_ivp(
            lambda t, state: vector_field(*state), (0, interval), state_before, rtol=1e-9, atol=1e-11
        )
        assert_allclose(state_after, solution.y[:, -1], atol=2e-3)


def test_smap_coefficients_correlate_with_true_jacobian():
    coefficients = edm.smap(edm.systems.five_species(2000), target="consumer 1", theta=8).coefficients
    expected = edm.systems.five_species_jacobian(2000)
    assert coefficients.iloc[:, 1].corr(expected["predator 1"]) > 0.85


def test_linear_twin_matches_autocorrelation_and_variance():
    ricker = edm.systems.ricker()
    simulated = edm.systems.linear_twin(ricker, n=20_000)
    assert_allclose(
        [simulated.autocorr(lag) for lag in (1, 2, 3)], [ricker.autocorr(lag) for lag in (1, 2, 3)], atol=0.04
    )
    assert simulated.std() == pytest.approx(ricker.std(), rel=0.05)


@pytest.mark.parametrize("name", edm.datasets.__all__)
def test_dataset_is_valid_input_and_an_independent_copy(name):
    data = getattr(edm.datasets, name)()
    assert edm.simplex(data).rho > 0.5
    data.iloc[0] = -1
    assert not getattr(edm.datasets, name)().equals(data)
