"""Scenario effects, against systems whose true effect is known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from devtools.simulations.nonstationary import CONFOUNDERS, simulate_confounded_pair

POND = edm.systems.pond()


def test_effect_tracks_true_effect_through_time():
    noise_free = edm.systems.pond(noise=0)
    effects = edm.scenario(noise_free, target="fish", change={"temperature": 1.0})
    true_effect = (
        noise_free.fish * np.exp(1.6 * (1 - noise_free.fish) + 0.15 * (noise_free.temperature - 15))
    ).to_numpy() * np.expm1(0.15)
    assert effects.index[0] == 1
    assert_allclose(effects.effect, true_effect, rtol=0.2)
    assert np.corrcoef(effects.effect, true_effect)[0, 1] > 0.9
    assert ((effects.lower < true_effect) & (true_effect < effects.upper)).mean() > 0.7


def test_detects_delayed_driver_and_no_effect_of_unrelated_one():
    delayed = POND.assign(temperature=POND.temperature.shift(-1))
    effects = edm.scenario(delayed, change={"temperature": 1}, growth=True)
    assert effects.effect.median() == pytest.approx(0.15, abs=0.03)
    null_effects = edm.scenario(edm.systems.pond(effect=0), change={"temperature": 1})
    assert ((null_effects.lower > 0) | (null_effects.upper < 0)).mean() < 0.1


def test_outside_flags_extrapolated_states():
    outside = [edm.scenario(POND, change={"temperature": amount}, E=1).outside for amount in (0, 1, 30)]
    assert not outside[0].any()
    assert outside[1].iloc[POND.temperature.argmax()]
    assert outside[1].mean() < 0.2
    assert outside[2].all()
    collinear = POND.assign(proxy=POND.temperature + 0.05 * edm.systems.white_noise(240))
    assert edm.scenario(collinear, change={"temperature": 3}, E=1).outside.mean() > 0.8


def estimate_mean_effect(confounder, true_effect, delay):
    """Return the mean estimate over eight series, and the fraction of intervals that hold `true_effect`."""
    medians, coverages = [], []
    for seed in range(100, 108):
        pair = simulate_confounded_pair(confounder, true_effect, delay, np.random.default_rng(seed))
        effects = edm.scenario(pair, change={"driver": 1})
        medians.append(effects.effect.median())
        coverages.append(((effects.lower < true_effect) & (true_effect < effects.upper)).mean())
    return np.mean(medians), np.mean(coverages)


@pytest.mark.parametrize("confounder", CONFOUNDERS.values(), ids=CONFOUNDERS)
@pytest.mark.parametrize(("true_effect", "delay"), [(0, 1), (1, 4)])
def test_effect_is_unbiased_by_shared_trend_season_and_delay(confounder, true_effect, delay):
    effect, coverage = estimate_mean_effect(confounder, true_effect, delay)
    assert effect == pytest.approx(true_effect, abs=0.08)
    assert coverage > 0.7


def test_replicates_have_separate_trends():
    noise = np.random.default_rng(0).normal(size=(2, 8, 20))
    trends = np.linspace(-0.4, 0.4, 8)[:, None] * np.arange(20)
    frame = pd.DataFrame({"y": (trends + noise[0]).ravel(), "d": (trends + noise[1]).ravel()})
    assert abs(edm.scenario(frame, change={"d": 1}, groups=np.arange(160) // 20).effect.median()) < 0.15


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("amount", [1e4, -1e4, 1e300, -1e300])
def test_huge_change_is_finite_and_outside(amount):
    effects = edm.scenario(POND[:80], change={"temperature": amount})
    assert np.isfinite(effects.drop(columns="outside")).all(axis=None)
    assert effects.outside.all()


def test_invalid_change_raises_descriptive_errors():
    with pytest.raises(ValueError, match="Add it to lags"):
        edm.scenario(POND, change={"temperature": 1}, lags={"fish": 0})
    with pytest.raises(TypeError, match="map each driver"):
        edm.scenario(POND, change=1)
