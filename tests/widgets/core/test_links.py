"""Linked widgets show the same time, and cannot deadlock."""

import threading

import numpy as np
import pandas as pd
import pytest
import traitlets

import edm_widgets as edm

SERIES = edm.systems.ricker(120)
MONTHLY_SERIES = SERIES.set_axis(pd.date_range("1990", periods=120, freq="MS"))


def test_different_widget_classes_share_highlighted_row():
    side_by_side = edm.SideBySide(edm.AttractorViewer(SERIES), edm.NeighbourHighlighter(SERIES))
    assert side_by_side.right.selected == side_by_side.left.time
    side_by_side.left.time = 70
    assert side_by_side.right.selected == 70
    side_by_side.right.selected = 31
    assert side_by_side.left.time == 31


@pytest.mark.parametrize(
    ("left", "right", "expected_row"),
    [
        (SERIES, SERIES[20:], 30),
        (MONTHLY_SERIES, MONTHLY_SERIES["1992":], 26),
        (MONTHLY_SERIES, MONTHLY_SERIES["1992":].to_period("M"), 26),
        (MONTHLY_SERIES.tz_localize("Europe/Rome"), MONTHLY_SERIES["1992":], 26),
        (MONTHLY_SERIES, SERIES[:40].set_axis(range(1970, 2010)), 24),
        (MONTHLY_SERIES, SERIES.to_numpy(), 50),
        (SERIES, SERIES[60:], 0),
    ],
    ids=["rows", "dates", "periods", "a time zone", "years", "no shared time", "before the start"],
)
@pytest.mark.parametrize("names", [(), ("time",)])
def test_rows_are_matched_by_time(left, right, expected_row, names):
    side_by_side = edm.SideBySide(edm.AttractorViewer(left), edm.AttractorViewer(right), *names)
    side_by_side.left.time = 50
    assert (side_by_side.left.time, side_by_side.right.time) == (50, expected_row)


def test_rows_are_matched_within_replicate():
    plots = pd.DataFrame({"n": SERIES.to_numpy(), "plot": np.repeat(list("abc"), 40)}, np.tile(range(40), 3))
    side_by_side = edm.SideBySide(
        *(edm.AttractorViewer(frame, groups="plot") for frame in (plots, plots[40:]))
    )
    side_by_side.left.time = 90
    assert side_by_side.right.time == 50


def test_traitlets_link_survives_adjustment_of_row():
    first, second = edm.NeighbourHighlighter(SERIES, E=4), edm.ThetaSlider(SERIES, E=1)
    traitlets.link((first, "selected"), (second, "selected"))
    first.selected = 0
    assert first.selected == second.selected == 3


def test_linking_unknown_trait_names_it_in_error():
    with pytest.raises(TypeError, match="AttractorViewer has no option 'theta'"):
        edm.SideBySide(edm.ThetaSlider(SERIES), edm.AttractorViewer(SERIES), "theta")


def run_concurrently(*jobs):
    threads = [threading.Thread(target=job, daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
    assert not any(thread.is_alive() for thread in threads)


def test_concurrent_updates_leave_linked_widgets_equal():
    first, second = edm.NeighbourHighlighter(SERIES), edm.NeighbourHighlighter(SERIES)
    first.link(second)
    run_concurrently(
        lambda: [first.update(selected=row) for row in range(5, 45)],
        lambda: [setattr(second, "selected", row) for row in range(60, 100)],
    )
    assert first.selected == second.selected
    assert first.caption == second.caption


def test_mutual_observers_do_not_deadlock():
    first, second, barrier = (
        edm.AttractorViewer(SERIES),
        edm.AttractorViewer(SERIES),
        threading.Barrier(2, timeout=30),
    )
    for widget, other in (first, second), (second, first):
        widget.observe(lambda change, other=other: (barrier.wait(), other.update(tau=change.new)), "time")
    run_concurrently(lambda: first.update(time=2), lambda: second.update(time=3))
    assert (first.tau, second.tau) == (3, 2)
