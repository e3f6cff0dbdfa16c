"""Automatic forecasts under known future values of drivers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import edm_widgets as edm
from edm_widgets.data.missing_codes import MissingCodeWarning

PLAN = [0.4, 0.4, 0.05, 0.05, 0.3, 0.3]
FUTURE_DATES = pd.date_range("2010-01", periods=6, freq="MS", name="date")


def simulate_stock(harvest_rates, initial_stock, noise):
    stock = [initial_stock]
    for rate, shock in zip(harvest_rates, noise, strict=True):
        stock.append(stock[-1] * np.exp(0.8 * (1 - stock[-1] / 100) - rate + shock))
    return np.array(stock)


def simulate_fishery():
    random = np.random.default_rng(0)
    harvest = random.uniform(0, 0.5, 120)
    stock = simulate_stock(harvest[:-1], 70, random.normal(0, 0.02, 119))
    return pd.DataFrame({"stock": stock, "harvest": harvest}, pd.date_range("2000", periods=120, freq="MS"))


FISHERY = simulate_fishery()


def forecast_under(future_drivers, data=FISHERY, **options):
    return edm.extrapolate(data, 6, future_drivers=future_drivers, **options)


def test_forecast_follows_the_plan_with_narrower_intervals():
    expected = simulate_stock([FISHERY.harvest.iloc[-1], *PLAN[:-1]], FISHERY.stock.iloc[-1], np.zeros(6))[1:]
    planned, unplanned = forecast_under({"harvest": PLAN}), forecast_under(None)
    assert_allclose(planned.predicted, expected, rtol=0.03)
    assert ((planned.upper - planned.lower) < (unplanned.upper - unplanned.lower) / 2)[1:].all()
    assert "The future of harvest is given." in repr(planned)


@pytest.mark.parametrize(
    "plan",
    [
        pd.DataFrame({"harvest": PLAN}),
        pd.DataFrame({"harvest": PLAN}, FUTURE_DATES).iloc[::-1],
        pd.concat([FISHERY.harvest, pd.Series(PLAN, FUTURE_DATES, name="harvest")]),
        pl.DataFrame({"date": FUTURE_DATES.to_numpy(), "harvest": PLAN}),
        {"harvest": np.array([*PLAN, 0.1])},
        {"harvest": pd.Series(PLAN, FUTURE_DATES.strftime("%Y-%m-%d"))},
    ],
    ids=["default index", "reversed dates", "with the past", "polars", "longer array", "dates as text"],
)
def test_every_form_of_a_plan_gives_the_same_forecast(plan):
    assert_frame_equal(forecast_under(plan), forecast_under({"harvest": PLAN}))


def test_number_holds_at_every_step_in_every_replicate():
    data = FISHERY.reset_index(drop=True).assign(lake=np.repeat(["b", "a"], 60))
    low, high = (forecast_under({"harvest": rate}, data, groups="lake") for rate in (0.05, 0.4))
    assert_allclose(low.predicted.iloc[[5, 11]], 100 * (1 - 0.05 / 0.8), rtol=0.05)
    assert_allclose(high.predicted.iloc[[5, 11]], 100 * (1 - 0.4 / 0.8), rtol=0.05)


def test_missing_steps_and_codes_are_forecast():
    partial = forecast_under({"harvest": PLAN[:2]})
    assert_allclose(partial[:3], forecast_under({"harvest": PLAN})[:3])
    assert "given for 2 of 6 steps" in repr(partial)
    with pytest.warns(MissingCodeWarning):
        assert_allclose(forecast_under({"harvest": [*PLAN[:2], -999]}), partial)


def test_zero_harvest_is_not_clipped_to_the_domain_of_a_log():
    harvest = 0.1 * np.exp(0.5 * np.random.default_rng(0).normal(size=120))
    data = pd.DataFrame({"stock": simulate_stock(harvest[:-1], 70, np.zeros(119)), "harvest": harvest})
    closed, reduced = (forecast_under({"harvest": rate}, data) for rate in (0, harvest.min() / 2.1))
    assert closed.predicted.iloc[-1] == pytest.approx(100, rel=0.02)
    assert closed.predicted.iloc[-1] > reduced.predicted.iloc[-1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rate", [-3, 2, 1e300])
def test_plan_outside_the_observed_range_is_finite_and_flagged(rate):
    forecast = forecast_under({"harvest": rate})
    assert np.isfinite(forecast).all(axis=None)
    assert "leaves the observed range" in repr(forecast)


@pytest.mark.parametrize(
    ("plan", "options", "message"),
    [
        (PLAN, {}, "must be a DataFrame"),
        ({"catch": PLAN}, {}, "not among the variables"),
        ({"stock": PLAN}, {}, "is the target"),
        ({"harvest": ["low"]}, {}, "finite number"),
        ({"harvest": []}, {}, "finite number"),
        ({"harvest": FUTURE_DATES}, {}, "finite number"),
        ({"harvest": pd.Series(PLAN, FUTURE_DATES + pd.Timedelta(days=14))}, {}, "do not match"),
        ({"harvest": pd.Series(PLAN, pd.date_range("2010", periods=6))}, {}, "do not match"),
        ({"harvest": pd.Series(PLAN, range(2010, 2016))}, {}, "do not match"),
        ({"harvest": pd.Series(PLAN, FUTURE_DATES[[0] * 6])}, {}, "repeats the time"),
        ({"harvest": PLAN}, {"E": 2}, "only to the automatic"),
        ({"harvest": PLAN}, {"lags": {"stock": 0}}, "Add it to lags"),
    ],
)
def test_invalid_plan_raises_descriptive_error(plan, options, message):
    with pytest.raises(edm.InvalidInputError, match=message):
        forecast_under(plan, **options)
