"""Forecasts, hypothesis tests, `describe` and `transform` detect the same cycles."""

import re

import numpy as np
import pytest

import edm_widgets as edm
from devtools.simulations.families import NON_CAUSAL_FAMILIES
from edm_widgets.data.table_builder import build_tables
from edm_widgets.preprocessing.seasonality import detect_seasonality

TIME = np.arange(200)


def make_cycle(period, noise_sd):
    return np.sin(2 * np.pi * TIME / period) + np.random.default_rng(0).normal(0, noise_sd, len(TIME))


def detect_periods(values):
    (table,) = build_tables(x=values)
    return detect_seasonality(table.values[0], table.timeline).periods


def get_season_finding(values):
    return next(finding for finding in edm.describe(values).findings if finding.topic == "season")


def parse_periods(text):
    return re.findall(r"cycle of (.+?) steps", text)


SEASONAL_SERIES = {
    "integer period": (make_cycle(12, 0.5), 12),
    "non-integer period": (make_cycle(17.4, 0.5), 17.4),
    "skewed": (np.exp(3 * make_cycle(12, 0.7)), 12),
    "with an outlier": (np.where(TIME == 50, 300, make_cycle(12, 0.5)), 12),
}


@pytest.mark.parametrize(("values", "expected_period"), SEASONAL_SERIES.values(), ids=SEASONAL_SERIES)
def test_forecast_test_and_describe_report_the_same_season(values, expected_period):
    (period,) = detect_periods(values)
    assert period == pytest.approx(expected_period, rel=0.01)
    assert list(edm.extrapolate(values, steps=1).attrs["chosen"]["seasons"]) == [period]
    assert parse_periods(edm.nonlinearity_test(values, count=19).reason) == [f"{period:.3g}"]
    assert parse_periods(get_season_finding(values).found) == [f"{period:.3g}"]


def test_no_method_reports_a_season_in_autoregressive_noise():
    values = np.convolve(np.random.default_rng(0).normal(size=209), 0.6 ** np.arange(10), "valid")
    assert edm.extrapolate(values, steps=1).attrs["chosen"]["seasons"] == {}
    assert parse_periods(edm.nonlinearity_test(values, count=19).reason) == []
    assert get_season_finding(values).found == "None found."


def test_describe_says_when_the_tests_keep_a_cycle_as_dynamics():
    lynx = edm.datasets.lynx()
    (period,) = edm.extrapolate(lynx, steps=1).attrs["chosen"]["seasons"]
    assert parse_periods(edm.nonlinearity_test(lynx, count=19).reason) == []
    assert f"keep the cycle of {period:.3g} steps as dynamics" in get_season_finding(lynx).meaning


def test_cycle_that_leaves_the_ranks_monotonic_is_detected_and_removed():
    values = TIME + 0.5 * make_cycle(12, 0.1)
    assert np.all(np.diff(values) > 0)
    assert detect_periods(values) == (12,)
    assert edm.transform(values, "anomaly").std() < 0.06


def test_season_of_forced_chaos_is_usually_detected():
    simulate = NON_CAUSAL_FAMILIES["shared season, chaotic maps"]
    series = (np.asarray(simulate(np.random.default_rng(seed), 150)[0]) for seed in range(20))
    assert sum(any(abs(period - 12) < 0.5 for period in detect_periods(values)) for values in series) >= 14
