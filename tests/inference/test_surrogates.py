"""The features that each kind of surrogate preserves."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import edm_widgets as edm
from edm_widgets.preprocessing.series_statistics import compute_normal_scores

x = edm.systems.ricker(200)


def test_surrogates_preserve_spectrum_distribution_or_mean_cycle():
    spectrum = np.abs(np.fft.rfft(x))
    assert_allclose(np.abs(np.fft.rfft(edm.surrogates(x, "phase", 1)[0])), spectrum)
    for kind in "shuffle", "iaaft", "normal_iaaft":
        assert_array_equal(np.sort(edm.surrogates(x, kind, 1)[0]), np.sort(x))
    assert pd.Series(edm.surrogates(x, "iaaft", 1)[0]).autocorr() == pytest.approx(x.autocorr(), abs=0.15)
    temperature = edm.datasets.nino(anomalies=False)
    assert_allclose(
        edm.surrogates(temperature, "seasonal", 1).reshape(-1, 12).mean(axis=0),
        temperature.groupby(temperature.index.month).mean(),
    )


def compute_mean_autocorrelation(surrogates):
    return pd.DataFrame(np.transpose(surrogates)).apply(pd.Series.autocorr).mean()


def test_iaaft_kinds_preserve_autocorrelation_on_their_own_scale():
    laser = edm.datasets.laser()
    iaaft, normal_iaaft = (edm.surrogates(laser, kind, 9) for kind in ("iaaft", "normal_iaaft"))
    assert compute_mean_autocorrelation(iaaft) == pytest.approx(laser.autocorr(), abs=0.015)
    assert compute_mean_autocorrelation(
        [compute_normal_scores(row) for row in normal_iaaft]
    ) == pytest.approx(pd.Series(compute_normal_scores(laser.to_numpy())).autocorr(), abs=0.015)


def test_iaaft_surrogate_is_fixed_point_of_published_iteration():
    for surrogate in edm.surrogates(x, "iaaft", 5):
        filtered = np.fft.irfft(np.abs(np.fft.rfft(x)) * np.exp(1j * np.angle(np.fft.rfft(surrogate))))
        assert_array_equal(np.sort(x)[filtered.argsort().argsort()], surrogate)


def test_iaaft_is_invariant_to_rounding_errors():
    counts = np.random.default_rng(0).poisson(1, 24).astype(float)
    assert_allclose(edm.surrogates(counts * 0.1 + 7, "iaaft"), edm.surrogates(counts, "iaaft") * 0.1 + 7)


def test_surrogate_test_defaults_to_normal_score_iaaft():
    assert "9 normal-score IAAFT surrogates" in repr(edm.surrogate_test(x, count=9))


@pytest.mark.calibration
def test_default_surrogate_test_false_positive_rate_on_skewed_linear_noise():
    series = [np.exp(edm.systems.autoregressive(200, -0.7, seed=seed)) for seed in range(100)]
    assert sum(edm.surrogate_test(values, count=19).p_value <= 0.05 for values in series) <= 8


@pytest.mark.parametrize("phi", [-0.7, 0.9])
@pytest.mark.parametrize("kind", ["phase", "iaaft", "normal_iaaft"])
def test_surrogates_preserve_autocorrelation_across_seasonal_gaps(phi, kind):
    summers = edm.systems.autoregressive(600, phi).where(np.arange(600) % 12 < 5)
    autocorrelations = pd.DataFrame(edm.surrogates(summers, kind, 19).T).apply(pd.Series.autocorr)
    assert autocorrelations.mean() == pytest.approx(summers.autocorr(), abs=0.1)
