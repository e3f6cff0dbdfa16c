"""Links between variables with a constant sum are inconclusive."""

import numpy as np
import pandas as pd
import pytest

import edm_widgets as edm
from edm_widgets.data.table_builder import build_tables
from edm_widgets.inference.compositions import find_compositional_pairs

ROW_COUNT = 150
abundances = pd.DataFrame(
    {name: edm.systems.ricker(ROW_COUNT, noise=0, seed=seed) for seed, name in enumerate("abcd")}
)
noise = np.random.default_rng(0).normal(size=(ROW_COUNT, 200))


def to_proportions(frame):
    return frame.div(frame.sum(axis=1), axis=0)


def add_gaps(frame, fraction):
    return frame.mask(np.random.default_rng(1).random(frame.shape) < fraction)


def find_composition_names(frame):
    (table,) = build_tables(None, x=frame)
    pairs = find_compositional_pairs([table.take_column(index) for index in range(len(table.names))])
    partners = {first: {first} | {b for a, b in pairs if a == first} for first, _ in pairs}
    return sorted({"".join(table.names[index] for index in sorted(indices)) for indices in partners.values()})


proportions = to_proportions(abundances)
smooth_proportions = to_proportions(
    np.exp(pd.DataFrame(noise[:, :4].cumsum(axis=0) / 20, columns=list("abcd")))
)
COMPOSITIONAL_DATA = {
    "proportions": proportions,
    "integer percentages": (100 * proportions).round(),
    "tenths": proportions.round(1),
    "smooth integer percentages": (100 * smooth_proportions).round(),
    "gaps": add_gaps(proportions.round(2), 0.15),
    "absent parts left empty": to_proportions(add_gaps(abundances, 0.4)),
    "empty samples": proportions.mul(np.arange(ROW_COUNT) % 40 > 0, axis=0),
    "a rare part": to_proportions(abundances * [1, 1, 1, 1e-3]),
    "a rare part left out": to_proportions(abundances.assign(e=0.01 * np.exp(noise[:, 0]))).drop(columns="e"),
    "outside drivers": proportions.round(3).assign(
        rain=100 * noise[:, 0],
        trace=1e-6 * noise[:, 1],
        heat=noise[:, 2],
        oxygen=0.3 * noise[:, 3] - noise[:, 2],
    ),
    "a sparse driver": proportions.assign(rain=pd.Series(noise[:12, 0])),
    "with the abundances": proportions.join(abundances.add_prefix("count_")),
}


@pytest.mark.parametrize("name", COMPOSITIONAL_DATA)
def test_composition_is_detected(name):
    assert find_composition_names(COMPOSITIONAL_DATA[name]) == ["abcd"]


def test_disjoint_compositions_are_detected_separately():
    assert find_composition_names(proportions.join(smooth_proportions.set_axis(list("wxyz"), axis=1))) == [
        "abcd",
        "wxyz",
    ]


def test_composition_with_more_parts_than_rows_is_detected():
    wide = to_proportions(pd.DataFrame(np.exp(noise[:40, :60]))).round(4)
    assert find_composition_names(wide.assign(rain=noise[:40, 60])) == ["".join(map(str, range(60)))]


time = np.arange(ROW_COUNT)[:, None]
NON_COMPOSITIONAL_DATA = {
    "abundances": abundances,
    "opposite trends": time * [1, -1] + noise[:, :2],
    "seasons that cancel": np.sin(2 * np.pi * (time / 12 + np.arange(12) / 12)) + 0.1 * noise[:, :12],
    "many short random walks": noise[:30, :100].cumsum(axis=0),
    "sparse counts": (noise[:40, :50] > 1).astype(float),
    "many gaps": add_gaps(pd.DataFrame(noise[:40, :30]), 0.3),
}


@pytest.mark.parametrize("name", NON_COMPOSITIONAL_DATA)
def test_no_composition_is_detected_in_unconstrained_data(name):
    assert find_composition_names(NON_COMPOSITIONAL_DATA[name]) == []


def test_network_tests_only_links_with_a_variable_outside_composition():
    rain = noise[:, 0]
    driven = to_proportions(abundances.assign(a=abundances.a * np.exp(np.roll(rain, 1))))
    result = edm.network(driven.assign(rain=rain))
    links = result.links.set_index(["cause", "effect"])
    internal_links = links.query("cause != 'rain' and effect != 'rain'")
    assert list(internal_links.verdict) == ["inconclusive"] * 12
    assert internal_links.q_value.isna().all()
    assert links.verdict["rain", "a"] == "supported"
    assert "a, b, c and d have a constant sum" in repr(result)
    assert "absolute amounts" in repr(result)


@pytest.mark.parametrize(
    ("frame", "given"), [(proportions, proportions), (to_proportions(abundances[["a", "b"]]), None)]
)
def test_link_between_parts_is_inconclusive(frame, given):
    result = edm.causality_test(frame.a, frame.b, given=given)
    for link in result.x_drives_y, result.y_drives_x:
        assert link.verdict == "inconclusive"
        assert "constant sum" in link.reason


def test_network_explorer_caption_explains_untested_links():
    widget = edm.NetworkExplorer(proportions.assign(rain=noise[:, 0]))
    assert "rain" in widget.link_shown
    assert "constant sum" in widget.caption


def test_log_proportions_are_detected():
    counts = np.column_stack([edm.systems.ricker(100, seed=seed) for seed in range(4)])
    links = edm.network(np.log(counts / counts.sum(axis=1, keepdims=True))).links
    assert set(links.verdict) == {"inconclusive"}
    assert links.reason.str.contains("constant sum").all()


def test_composition_with_one_logged_part_is_detected():
    counts = np.column_stack([edm.systems.ricker(100, seed=seed) for seed in range(4)])
    fractions = counts / counts.sum(axis=1, keepdims=True)
    fractions[:, 0] = np.log(fractions[:, 0])
    assert set(edm.network(fractions).links.verdict) == {"inconclusive"}
