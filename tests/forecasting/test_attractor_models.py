"""The selection of long delay embeddings by hindcasts, and its reuse in backtests."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import edm_widgets as edm
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.forecasting.automatic import fit_automatic_model
from edm_widgets.models.gaussian_process.hindcast import HindcastDesign, compute_hindcast_errors

LORENZ = edm.systems.lorenz(700).x.to_numpy()


def test_laser_contest_error_is_below_a_tenth_of_the_variance():
    past, future = np.split(edm.datasets.laser(1100).to_numpy(), [1000])
    forecast = edm.extrapolate(past, 100)
    assert forecast.attrs["chosen"]["model"] == "attractor"
    assert np.mean((forecast.predicted - future) ** 2) < 0.1 * future.var()


def test_flow_is_forecast_further_than_by_four_lags():
    past, future = LORENZ[:600], LORENZ[600:640]
    automatic, four_lags = (edm.extrapolate(past, 40, lags=lags) for lags in (None, {0: [0, 1, 2, 3]}))
    assert np.abs(automatic.predicted - future).mean() < 0.5 * np.abs(four_lags.predicted - future).mean()
    assert "lags that span" in repr(automatic)
    assert four_lags.attrs["chosen"]["model"] == "structural"


@pytest.mark.parametrize(
    "system", [edm.systems.white_noise, edm.systems.autoregressive, edm.systems.random_walk]
)
def test_stochastic_series_keep_the_structural_model(system):
    models = {edm.extrapolate(system(120, seed=seed), 1).attrs["chosen"]["model"] for seed in range(8)}
    assert models == {"structural"}


def test_hindcast_equals_iterating_a_model_conditioned_on_the_past():
    setup = EmbeddingSetup.from_input(LORENZ[:200])
    dynamics, design = fit_automatic_model(setup, 1, None), HindcastDesign.from_table(setup.table)
    errors = compute_hindcast_errors(dynamics, design)[0]
    lags = np.array(dynamics.state_space.problem.coordinates)[:, 1]
    for index, origin in list(enumerate(design.origin_rows))[::8]:
        past = dynamics.condition_on(setup.truncate_after(origin))
        path = list(past.state_space.scaled_values[0])
        inputs = past.state_space.build_inputs(np.array([origin]))
        for step in range(5):
            state = np.array(path)[None, -1 - lags]
            path.append(
                past.transitions[0].predict_mean(inputs._replace(states=state, time=inputs.time + step))[0]
            )
        predicted = past.state_space.scales[0].inverse_transform(np.array(path[-5:]))
        assert_allclose(errors[:5, index], np.abs(predicted - LORENZ[origin + 1 : origin + 6]), atol=1e-4)


def test_symmetric_model_is_odd_and_its_gradient_matches_finite_differences():
    dynamics = fit_automatic_model(setup := EmbeddingSetup.from_input(LORENZ[:300]), 1, None)
    odd = replace(dynamics, state_space=replace(dynamics.state_space, is_odd=True)).condition_on(setup)
    transition, inputs = odd.transitions[0], odd.state_space.build_inputs(np.array([100, 200]))
    mean = transition.predict_mean(inputs)
    assert_allclose(transition.predict_mean(inputs._replace(states=-inputs.states)), -mean, atol=1e-6)
    step = 1e-3 * np.eye(inputs.states.shape[1])[1]
    above, below = (transition.predict_mean(inputs._replace(states=inputs.states + s)) for s in (step, -step))
    assert_allclose(transition.compute_gradients(inputs.states)[:, 1], (above - below) / 2e-3, atol=1e-2)


def test_backtest_with_shared_selections_uses_no_later_value():
    values = LORENZ[:220] + np.random.default_rng(0).normal(0, 0.2, 220)
    changed = np.r_[values[:-5], 3 * values[-5:]]
    original, altered = (
        edm.backtest(series, 14).to_frame().drop(columns="observed") for series in (values, changed)
    )
    assert_array_equal(original.iloc[:10], altered.iloc[:10])
    assert (original.iloc[10:] != altered.iloc[10:]).any().all()
    assert original.automatic.iloc[0] == pytest.approx(edm.extrapolate(values[:-14], 1).predicted.iloc[0])


def test_backtest_selects_again_if_a_zero_leaves_the_log_domain():
    values = edm.systems.ricker(160).to_numpy().copy()
    values[-3] = 0
    predicted = edm.backtest(values, 5, methods="automatic").to_frame().automatic
    assert predicted.iloc[-2] == pytest.approx(edm.extrapolate(values[:-2], 1).predicted.iloc[0])


@pytest.mark.parametrize("rows", [slice(395, 396), slice(370, None)], ids=["outlier", "shift"])
def test_anomaly_after_the_last_hindcast_origin_rules_out_an_attractor_model(rows):
    values = LORENZ[:400].copy()
    assert edm.extrapolate(values, 1).attrs["chosen"]["model"] == "attractor"
    values[rows] += 30
    assert edm.extrapolate(values, 1).attrs["chosen"]["model"] == "structural"


def test_backtest_selects_again_when_a_replicate_starts():
    years = pd.Index([*range(1830, 2000), *range(1994, 2000)], name="year")
    counts = pd.DataFrame(
        {"x": np.random.default_rng(0).poisson(20, 176), "site": [*"a" * 170, *"b" * 6]}, years
    )
    assert not edm.backtest(counts, 10, groups="site", methods=["automatic", "gaussian_process"]).left_out


@pytest.mark.parametrize("labels", ["abcd", "dcba", "cadb"])
def test_hindcasts_do_not_depend_on_the_order_of_replicate_labels(labels):
    groups = np.repeat(list(labels), 100)
    future = edm.extrapolate(LORENZ[:400], 2, groups=groups)
    assert future.attrs["chosen"]["model"] == "attractor"
    assert_allclose(
        np.sort(future.predicted), np.sort(LORENZ[[100, 101, 200, 201, 300, 301, 400, 401]]), atol=0.5
    )
