"""Embedding, pickling and input validation, which all methods share."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import edm_widgets as edm

x = edm.systems.ricker(200)
pair = edm.systems.coupled_logistic(300)


def test_embed_orders_coordinates_by_column_then_lag():
    states = edm.embed(pd.DataFrame({"a": [1, 2, 3, 4], "b": [5, 6, 7, 9]}), E=2, tau=2)
    assert_array_equal(states[2:], [[3, 1, 7, 5], [4, 2, 9, 6]])


@pytest.mark.parametrize("method", [edm.smap, edm.scan, edm.multiview, edm.describe, edm.nonlinearity_test])
def test_results_survive_pickling(method):
    result = method(edm.datasets.nino().iloc[:150])
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: edm.simplex(x, E=[1, 2]), "scan"),
        (lambda: edm.simplex(x, E=2.5), "must be an integer"),
        (lambda: edm.simplex(x, theiler=150), "Lower theiler"),
        (lambda: edm.simplex(x.iloc[:4], E=3), "complete library states"),
        (lambda: edm.simplex(x, library=[0, 100]), "slice"),
        (lambda: edm.simplex(x, library=slice(1950, 1990)), "counts rows"),
        (lambda: edm.simplex(x, target="y"), "no column"),
        (lambda: edm.simplex("data.csv"), "read_table"),
        (lambda: edm.smap(x, theta=-1), "theta"),
        (lambda: edm.scan(x, E=[1, 2], tp=[1, 2]), "exactly one"),
        (lambda: edm.ccm(x.to_numpy(), pair.x.to_numpy()), "200 and 300"),
        (lambda: edm.surrogates(x, "seasonal"), "period=12"),
        (lambda: edm.extrapolate(x, 150, E=2), "fewer steps"),
        (lambda: edm.multiview(np.random.default_rng(0).random((100, 30)), dimension=4), "limit is 100,000"),
        (lambda: edm.scan(x, E=range(1, 10**12)), "1,000"),
        (lambda: edm.surrogates(x, count=10**9), "limit"),
        (lambda: edm.ccm(x, x, samples=10**9), "limit"),
        (lambda: edm.smap(np.sin(np.arange(2_000_000.0)), E=5), "hours"),
    ],
)
def test_invalid_input_error_names_the_cause_or_fix(call, expected_message):
    with pytest.raises((ValueError, TypeError), match=expected_message):
        call()


def test_default_scans_skip_values_that_seasonal_gaps_rule_out():
    summers = pair.where(pair.index.to_series() % 12 < 5, axis=0)
    assert edm.scan(summers.x).values.tolist() == [1, 2, 3, 4]
    lag_scan = edm.ccm_lags(summers.x, summers.y, E=1).x_drives_y
    assert lag_scan.values[np.isnan(lag_scan.rho)].tolist() == [-7, -6, -5, 5, 6, 7]
