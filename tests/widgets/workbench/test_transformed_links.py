"""A transform is named in the links' results, and does not hide that variables are proportions."""

import pandas as pd
import pytest

import edm_widgets as edm

pytestmark = pytest.mark.usefixtures("fewer_repetitions")
COUNTS = pd.DataFrame({name: edm.systems.ricker(50, seed=seed) for seed, name in enumerate("abc")})


def test_differenced_proportions_are_not_tested_for_links():
    report = edm.Workbench(COUNTS.div(COUNTS.sum(axis=1), axis=0), transforms={"a": "difference"}).result
    assert "constant sum" in report.summary
    assert "network" not in report.results


def test_report_claims_include_transform_names():
    subjects = {row[1] for row in edm.Workbench(COUNTS[["a", "b"]], transforms={"a": "log"}).result.rows}
    assert {"log a is nonlinear", "log a is chaotic", "b drives log a"} <= subjects
    assert "b drives a" not in subjects


@pytest.mark.parametrize(("noise_count", "part_count"), [(4, 4), (0, 30)])
def test_default_selection_of_some_parts_is_not_tested_for_links(noise_count, part_count):
    counts = pd.DataFrame({f"taxon {seed}": edm.systems.ricker(50, seed=seed) for seed in range(part_count)})
    noise = pd.DataFrame(
        {f"noise {seed}": edm.systems.white_noise(50, seed=seed) for seed in range(noise_count)}
    )
    table = pd.concat([noise, counts.div(counts.sum(axis=1), axis=0)], axis=1).assign(absent=0.0)
    report = edm.Workbench(table).result
    assert "choose at most one of these parts" in report.summary
    assert "network" not in report.results


def test_one_part_is_tested_against_an_outside_variable():
    table = COUNTS.div(COUNTS.sum(axis=1), axis=0).assign(rain=edm.systems.white_noise(50))
    assert "causality_1" in edm.Workbench(table, variables=["a", "rain"]).result.results
