"""`network` on systems whose links are known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control

import edm_widgets as edm
from devtools.simulations import communities
from edm_widgets.inference.p_values import compute_q_values

meadow = edm.systems.meadow()
MEADOW_LINKS = [
    ["rain", "grass", -1, 1],
    ["rain", "snails", -1, 1],
    ["grass", "voles", -2, 1],
    ["voles", "owls", -1, 1],
    ["owls", "voles", -1, -1],
]


def find_supported_links(data, **options):
    return edm.network(data, **options).supported[["cause", "effect", "lag", "sign"]].to_numpy().tolist()


def test_conditioning_removes_chains_and_common_drivers():
    assert find_supported_links(meadow) == MEADOW_LINKS
    pairwise_links = [link[:2] for link in find_supported_links(meadow, direct=False)]
    assert ["grass", "owls"] in pairwise_links
    assert ["snails", "voles"] in pairwise_links


def test_long_record_does_not_support_negligible_indirect_links():
    long_meadow = edm.systems.meadow(10_000, seed=5)
    links = edm.network(long_meadow).links
    assert (
        links[links.verdict == "supported"][["cause", "effect", "lag", "sign"]].to_numpy().tolist()
        == MEADOW_LINKS
    )
    weak_links = links[(links.q_value < 0.01) & (links.verdict == "unsupported")]
    assert len(weak_links) > 0
    for link in weak_links.itertuples():
        assert "removes under 1%" in link.reason
        assert "measurement error" in link.reason
        assert "chance" not in link.reason
    assert links.detectable.min() > 0.01


def test_causality_test_does_not_support_negligible_indirect_link():
    long_meadow = edm.systems.meadow(10_000, seed=5)
    given = long_meadow[["grass", "owls"]]
    link = edm.causality_test(long_meadow.rain, long_meadow.voles, given=given, E=2, count=39).x_drives_y
    assert link.p_value < 0.01
    assert (link.verdict, link.evidence) == ("unsupported", ())


def simulate_triangle(kind, error, direct_slope=0.0, lag=2):
    """Return a chain x -> m -> z or a fork x <- m -> z, with error in m and an optional link x -> z."""
    noise = np.random.default_rng(0).normal(size=(4, 2000))
    if kind == "chain":
        x = noise[0]
        m = np.roll(x, 1) + noise[1]
        z = np.roll(m, 1)
    else:
        m = noise[1]
        x = np.roll(m, 1) + noise[0]
        z = np.roll(m, 2)
    z = z + direct_slope * np.roll(x, lag) + noise[2]
    return pd.DataFrame({"x": x, "m": m + error * noise[3], "z": z})


def get_x_to_z_link(data, **options):
    return edm.network(data, **options).links.set_index(["cause", "effect"]).loc["x", "z"]


@pytest.mark.parametrize(("kind", "message"), [("chain", "chain through m"), ("fork", "shared driver, m")])
def test_link_explained_by_noisy_third_variable_is_inconclusive(kind, message):
    data = simulate_triangle(kind, error=0.6)
    link = get_x_to_z_link(data)
    assert link.q_value < 0.001
    assert link.verdict == "inconclusive"
    assert message in link.reason
    assert len(find_supported_links(data)) == 2
    assert get_x_to_z_link(data, direct=False).verdict == "supported"


@pytest.mark.parametrize(("direct_slope", "lag"), [(0.3, 1), (1.0, 2)])
def test_direct_link_beside_chain_is_supported_if_strong_or_at_another_lag(direct_slope, lag):
    link = get_x_to_z_link(simulate_triangle("chain", 0.1, direct_slope, lag))
    assert (link.verdict, link.lag) == ("supported", -lag)


@pytest.mark.calibration
def test_power_and_precision_on_ten_species():
    true_positive_count = supported_count = 0
    for seed in range(4):
        table, links = communities.simulate_ten_species(np.random.default_rng(seed), 300)
        supported = find_supported_links(table)
        true_positive_count += sum(links.get((cause, effect)) == sign for cause, effect, _, sign in supported)
        supported_count += len(supported)
    assert true_positive_count >= 0.85 * 4 * 22
    assert true_positive_count >= 0.9 * supported_count


@pytest.mark.calibration
def test_false_positives_with_one_true_link_among_200():
    false_positive_count = 0
    for seed in range(4):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(100, 15)))
        table[1] += table[0].shift(1)
        supported = find_supported_links(table)
        assert ["0", "1", -1, 1] in supported
        false_positive_count += len(supported) - 1
    assert false_positive_count <= 1


def test_q_values_follow_benjamini_hochberg():
    links = edm.network(meadow, rate=0.3).links.sort_values("p_value")
    scaled = links.p_value.to_numpy() * 20 / np.arange(1, 21)
    assert_allclose(links.q_value, [scaled[i:].min() for i in range(20)])
    assert (links.q_value[links.verdict == "supported"] <= 0.3).all()
    assert (links.q_value[links.verdict == "unsupported"] > 0.3).all()


def test_p_values_are_invariant_to_units_and_column_order():
    rescaled = (meadow * [1e-6, 1, 1e6, 3, 1] + [0, 273, 0, -50, 0]).iloc[:, ::-1]
    original = rescaled.copy()
    expected, actual = (
        edm.network(data).links.set_index(["cause", "effect"]).sort_index() for data in (meadow, rescaled)
    )
    assert_allclose(expected.p_value, actual.p_value, rtol=1e-4)
    assert rescaled.equals(original)


def test_links_are_recovered_with_gaps_and_replicates():
    with_gaps = edm.systems.meadow(400).mask(np.random.default_rng(0).random((400, 5)) < 0.05)
    plots = pd.concat([edm.systems.meadow(40, seed=seed).assign(plot=seed) for seed in range(8)])
    for supported in find_supported_links(with_gaps), find_supported_links(plots, groups="plot"):
        assert all(link in supported for link in MEADOW_LINKS)
        assert len(supported) <= 6


def test_untestable_variable_affects_only_its_own_links():
    result = edm.network(meadow.assign(newts=meadow.snails[:20]))
    newt_links = result.links.query("cause == 'newts' or effect == 'newts'")
    assert set(newt_links.verdict) == {"inconclusive"}
    assert newt_links.p_value.isna().all()
    assert len(result.supported) == 5
    assert "newts is too short" in repr(result)
    assert set(edm.network(meadow[:20]).links.verdict) == {"inconclusive"}


def test_result_survives_pickling():
    result = edm.network(meadow)
    assert pickle.loads(pickle.dumps(result)).links.equals(result.links)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (meadow.rain, {}, "from 2 to 1,000 variables"),
        (np.random.default_rng(0).normal(size=(40, 1001)), {}, "from 2 to 1,000 variables"),
        (meadow, {"rate": 5}, "between 0 and 1"),
        (meadow, {"period": 1}, "at least 2"),
        (meadow, {"trend": "no"}, "trend must be True"),
        (meadow, {"tp": [1, 2]}, "negative"),
    ],
)
def test_invalid_input_raises_descriptive_error(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        edm.network(data, **options)


def test_collinear_cause_is_inconclusive_and_named():
    links = edm.network(meadow.assign(inches=(meadow.rain / 2.54).round(2))).links.set_index(
        ["cause", "effect"]
    )
    assert links.verdict["rain", "grass"] == "inconclusive"
    assert "rain and inches are so alike" in links.reason["rain", "grass"]


def test_sparse_conditioning_variable_is_reported():
    z, x, y = np.random.default_rng(0).normal(size=(3, 80))
    table = pd.DataFrame({"x": np.roll(z, 1) + 0.3 * x, "y": np.roll(z, 2) + 0.3 * y, "z": z})
    for observed_count, expected in (8, "inconclusive"), (14, "inconclusive"), (25, "unsupported"):
        sparse = table.assign(z=table.z[-observed_count:])
        assert edm.causality_test(sparse.x, sparse.y, given=sparse.z, count=39).x_drives_y.verdict == expected
        assert "Where z is missing, it could not be allowed for" in edm.network(sparse).links.reason[0]


@pytest.mark.parametrize("count", [1, 7, 200])
def test_q_values_match_scipy(count):
    p_values = np.random.default_rng(count).random(count).round(2) ** 3
    assert compute_q_values(p_values) == pytest.approx(false_discovery_control(p_values))
