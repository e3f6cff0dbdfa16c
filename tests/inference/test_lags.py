"""The option `tp` of the causality tests."""

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from edm_widgets.inference.lags import compute_lag_weights

FAST_OPTIONS = {"E": 2, "count": 39}
spawners = np.exp(0.4 * edm.systems.autoregressive(60, 0.6, seed=1)).rename("spawners")
recruits = (3 * spawners / (1 + 0.3 * spawners) * np.exp(0.12 * edm.systems.white_noise(60, seed=2))).rename(
    "recruits"
)
stock_recruitment = pd.concat([spawners, recruits], axis=1)


def count_lag_0_false_positives(phi, pair_count):
    pairs = (
        np.column_stack([edm.systems.autoregressive(100, phi, seed=2 * seed + offset) for offset in (0, 1)])
        for seed in range(pair_count)
    )
    return sum(edm.network(pair, tp=0).links.p_value[0] <= 0.05 for pair in pairs)


def test_lag_0_alone_supports_assumed_direction_and_reports_assumption():
    result = edm.causality_test(spawners, recruits, tp=0, **FAST_OPTIONS)
    forward, reverse = result.x_drives_y, result.y_drives_x
    assert (forward.verdict, forward.lag, forward.sign) == ("supported", 0, 1)
    assert forward.p_value < 0.001
    assert "The direction is assumed, not tested" in forward.reason
    assert reverse.verdict == "inconclusive"
    assert "tied at lag 0" in reverse.reason


@pytest.mark.parametrize("tp", [[0, -1], range(-4, 5)])
def test_lag_0_among_other_lags_is_significant_but_inconclusive(tp):
    link = edm.causality_test(spawners, recruits, tp=tp, **FAST_OPTIONS).x_drives_y
    assert (link.verdict, link.lag) == ("inconclusive", 0)
    assert link.p_value < 0.001
    assert ("Lags above 0" in link.reason) == (max(tp) > 0)


@pytest.mark.parametrize("tp", [0, range(-3, 1)])
def test_network_link_at_lag_0_is_significant_but_inconclusive(tp):
    links = edm.network(stock_recruitment, tp=tp).links
    assert list(links.lag) == [0, 0]
    assert (links.q_value < 0.001).all()
    assert list(links.verdict) == ["inconclusive"] * 2
    assert "tied at lag 0" in edm.NetworkExplorer(stock_recruitment, tp=tp).result.links.reason[0]


def test_lag_0_does_not_mask_delayed_link():
    meadow = edm.systems.meadow()
    columns = ["cause", "effect", "lag"]
    assert (
        edm.network(meadow, tp=range(-4, 1)).supported[columns].equals(edm.network(meadow).supported[columns])
    )


def test_independent_autocorrelated_series_are_not_significant_at_lag_0():
    assert count_lag_0_false_positives(0.9, 10) <= 1


@pytest.mark.parametrize("tp", [2, [3, 2]])
def test_only_positive_lags_raise_future_lag_error(tp):
    with pytest.raises(edm.InvalidInputError) as error_info:
        edm.causality_test(spawners, recruits, tp=tp)
    assert error_info.value.code == "future_lag"
    assert error_info.value.suggestions[0][:2] == ("tp", -2)


def test_reason_reports_non_contiguous_lags():
    link = edm.causality_test(spawners, edm.systems.white_noise(60, seed=9), tp=-3, **FAST_OPTIONS).x_drives_y
    assert "at a lag that was not tried" in link.reason


@pytest.mark.parametrize("lags", [[0], [2], [0, 1], [1, 2, 3], [0, 1, 2, 3]])
def test_lag_weights_sum_to_one(lags):
    assert compute_lag_weights(np.array(lags)).sum() == pytest.approx(1)
