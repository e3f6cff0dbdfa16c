"""The reason codes of the verdicts, and their messages."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from edm_widgets.data.table_builder import build_tables
from edm_widgets.inference.messages import EXCLUSION_TEMPLATES, format_reason
from edm_widgets.inference.network import compute_network_statistics
from edm_widgets.inference.reasons import CrossMapExclusion, Reason, ReasonCode

steps = np.arange(120)
ricker = edm.systems.ricker(120).to_numpy()
noise, other_noise = np.random.default_rng(0).normal(size=(2, 120))


@pytest.mark.parametrize(
    ("series", "options", "expected"),
    [
        (ricker, {}, "significant"),
        (noise, {}, "not_significant"),
        (ricker[:20], {}, "too_short"),
        (np.tile(noise[:10], 12), {"groups": steps // 10}, "duplicated_replicates"),
        (steps % 97 == 0, {}, "nearly_constant"),
        ([0, 1, 3, 2] * 30, {}, "exact_cycle"),
        (np.where(steps % 17 == 3, -500, noise), {}, "artefact"),
        (ricker[:60], {"E": 30, "tau": 2}, "too_few_states"),
    ],
)
def test_nonlinearity_reason_code(series, options, expected):
    assert edm.nonlinearity_test(series, count=19, **options).reason_code == expected


@pytest.mark.parametrize(
    ("effect", "options", "expected"),
    [
        (np.roll(noise, 1) + other_noise, {}, ("significant", "not_significant")),
        (noise + other_noise, {"tp": 0}, ("assumed_direction", "lag_zero")),
        (noise + other_noise, {}, ("contemporaneous_correlation",) * 2),
        (1 - noise, {}, ("constant_sum",) * 2),
        (other_noise, {"given": np.where(steps < 8, ricker, np.nan)}, ("too_few_rows",) * 2),
    ],
)
def test_causality_reason_codes(effect, options, expected):
    result = edm.causality_test(noise, effect, E=2, count=39, **options)
    assert (result.x_drives_y.reason_code, result.y_drives_x.reason_code) == expected


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (ricker, "positive_exponent"),
        (noise, "negative_exponent"),
        ([0, 1, 3, 2] * 30, "periodic"),
        (ricker[:20], "too_short"),
    ],
)
def test_chaos_reason_code(series, expected):
    assert edm.chaos_test(series).reason_code == expected


def test_network_reason_codes_align_with_links():
    meadow = edm.systems.meadow()
    result = edm.network(meadow.assign(newts=meadow.snails[:20]))
    links = result.links.join(result.reason_codes)
    assert links.groupby("verdict").reason_code.agg(set).to_dict() == {
        "supported": {"significant"},
        "unsupported": {"not_significant", "not_significant_after_fdr"},
        "inconclusive": {"too_short"},
    }


def test_braces_in_a_variable_name_are_not_format_fields():
    result = edm.nonlinearity_test(pd.Series(ricker[:20], name="{count}"))
    assert result.reason.startswith("{count} is too short: it has 20 values")


def test_composition_message_abbreviates_long_list_of_parts():
    reason = Reason(ReasonCode.CONSTANT_SUM, {"parts": tuple("abcdefgh")})
    assert format_reason(reason).startswith("a, b, c, d, e and 3 more have a constant sum")


def test_every_crossmap_exclusion_has_a_message():
    assert set(EXCLUSION_TEMPLATES) == set(CrossMapExclusion)


def test_link_weaker_than_reverse_link_times_own_lags_is_inconclusive():
    (table,) = build_tables(None, x=pd.DataFrame({"x": noise, "y": other_noise}))
    pair = compute_network_statistics(table, True, None, None, True).tested_pairs["x", "y"]
    forward = pair.forward._replace(partial_r2=0.1, own_lags_partial_r2=0.5)
    weak, strong = (
        replace(pair, forward=forward, reverse=pair.reverse._replace(partial_r2=reverse_r2))
        for reverse_r2 in (0.19, 0.21)
    )
    assert weak.find_inconclusive_reason(is_significant=True) is None
    reason = strong.find_inconclusive_reason(is_significant=True)
    assert reason.code == "stronger_reverse_link"
    assert format_reason(reason) == (
        "The reverse link is stronger, and x may help only by echoing what the record of y leaves out."
    )
