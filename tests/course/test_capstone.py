"""The capstone can be solved with the course's methods, and its marking gives correct reasons."""

import hashlib
from pathlib import Path

import numpy as np
import pytest

import edm_widgets as edm
from edm_widgets.exercises.pond_simulation import compute_prediction_interval, simulate_pond


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def solve_and_mark(pond):
    table = edm.read_table(pond.save(), missing=[-999, -99]).drop(columns="remarks")
    species = table.columns[1:]
    return pond.mark(
        nonlinear=[
            name for name in species if edm.nonlinearity_test(table[name], count=19).verdict == "supported"
        ],
        links=edm.network(table).supported,
        forecast={name: edm.extrapolate(table, 1, target=name).predicted.iloc[0] for name in species},
    )


@pytest.mark.calibration
def test_course_methods_score_at_least_80_percent():
    marks = [solve_and_mark(edm.exercises.mystery(seed)) for seed in range(5)]
    for question in marks[0].by_question:
        assert (
            np.mean(
                [is_correct for pond_marks in marks for is_correct, _ in pond_marks.by_question[question]]
            )
            >= 0.8
        ), question


@pytest.mark.parametrize("seed", range(12))
def test_ground_truth_gets_full_marks_and_matches_saved_file(seed):
    pond, truth = edm.exercises.mystery(seed), simulate_pond(seed)
    links = [link[:2] for link in truth.links]
    marks = pond.mark(nonlinear=truth.nonlinear, links=links, forecast=truth.expected)
    assert marks.correct_count == marks.total_count == 8 + len(links)
    assert all(f"{cause} drives {effect}" in pond.key() for cause, effect in links)
    table = edm.read_table(pond.save(), missing=[-999, -99]).drop(columns="remarks")
    assert table.index[-1] == truth.counts.index[-2]
    assert (table.isna() | (table == truth.counts.loc[table.index])).all(axis=None)
    assert (len(table), table.isna().sum().sum()) == (236, 5)


def test_prediction_interval_has_95_percent_coverage():
    is_covered = []
    for pond in map(simulate_pond, range(60)):
        ranges = {name: compute_prediction_interval(pond.expected[name]) for name in pond.species}
        is_covered += [low <= pond.counts[name].iloc[-1] <= high for name, (low, high) in ranges.items()]
    assert 0.9 < np.mean(is_covered) < 0.99


def test_indirect_and_reversed_links_get_distinct_reasons():
    seed, first, second = next(
        (seed, first, second)
        for seed in range(50)
        for first in simulate_pond(seed).links
        for second in simulate_pond(seed).links
        if first.effect == second.cause
    )
    pond = edm.exercises.mystery(seed)
    assert f"acts through {first.effect}" in repr(pond.mark(links=[(first.cause, second.effect)]))
    assert "runs the other way" in repr(pond.mark(links=[(first.effect.upper(), first.cause)]))
    assert pond.mark(links=[]).correct_count == 0


def test_seeds_give_distinct_reproducible_files():
    files = [Path(edm.exercises.mystery(seed).save()).read_bytes() for seed in range(5)]
    assert len({edm.exercises.mystery(seed).key().partition("\n")[2] for seed in range(5)}) == 5
    assert hashlib.sha256(b"".join(files)).hexdigest()[:16] == "3487498394cf9107"


def test_modified_file_is_not_overwritten():
    pond = edm.exercises.mystery(1)
    assert pond.save() == pond.save() == "pond-1.csv"
    Path("pond-1.csv").write_text("tidied")
    with pytest.raises(FileExistsError, match="another name"):
        pond.save()
    assert Path("pond-1.csv").read_text() == "tidied"


@pytest.mark.parametrize(
    ("answer", "expected_message"),
    [
        ({"nonlinear": ["whales"]}, "Its variables are"),
        ({"links": ["temperature", "algae"]}, "pairs"),
        ({"forecast": [1, 2]}, "each species"),
    ],
)
def test_malformed_answer_raises_with_expected_format(answer, expected_message):
    with pytest.raises((TypeError, ValueError), match=expected_message):
        edm.exercises.mystery(1).mark(**answer)
