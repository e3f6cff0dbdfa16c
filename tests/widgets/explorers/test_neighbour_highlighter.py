"""NeighbourHighlighter draws the neighbours that simplex uses."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from tests.widgets.explorers.helpers import RICKER
from tests.widgets.inspect import click_panel, get_html, get_layer, get_plot


def test_click_selects_origin_in_states_and_series_panels():
    widget = edm.NeighbourHighlighter(RICKER, E=2, theiler=4, zoom=False)
    click_panel(widget, "states", RICKER[99], RICKER[100])
    assert widget.selected == 100
    click_panel(widget, "series", 33, 1)
    assert widget.selected == 33
    assert_allclose(get_layer(widget, "states", "excluded").y, RICKER[29:38].drop(33))
    neighbours = widget.neighbours
    expected_forecast = neighbours.weights @ RICKER[neighbours.rows + 1]
    assert get_layer(widget, "stretches", "forecast").y == pytest.approx(expected_forecast)
    assert f"{neighbours.weights[0]:.2f}" in get_html(widget)


def test_caption_reports_unobserved_outcome_of_last_row():
    assert "not known" in edm.NeighbourHighlighter(RICKER, selected=299).caption


def test_neighbour_ranks_agree_across_panels_and_table():
    widget = edm.NeighbourHighlighter(RICKER, E=2)
    rows = widget.neighbours.rows
    for panel, steps_ahead in ("states", 0), ("next", 1), ("series", 0):
        rank_labels = get_layer(widget, panel, "neighbours numbered")
        assert list(rank_labels.texts) == ["1", "2", "3"]
        assert_allclose(rank_labels.y, RICKER[rows + steps_ahead])
    assert set(get_layer(widget, "next", "simplex").y) == set(RICKER[rows + 1])
    table_rows = widget._displayed_picture.panels["table"].rows
    expected_cells = [[str(rank), str(row)] for rank, row in enumerate(rows, 1)]
    assert [cells[:2] for cells in table_rows[:3]] == expected_cells
    expected_forecast = widget.result.predicted[widget.selected - 1]
    assert get_layer(widget, "next", "forecast").y == pytest.approx(expected_forecast)
    x_axis = get_plot(widget, "states").panel.x
    assert np.ptp(x_axis.normalise(RICKER[rows - 1].to_numpy())) > 0.25  # the zoom fits the simplex


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("zoom", [True, False])
def test_screen_distances_are_proportional_to_neighbour_distances(scale, zoom):
    widget = edm.NeighbourHighlighter(edm.systems.coupled_logistic(200) * [1, 3], scale=scale, zoom=zoom)
    panel = get_plot(widget, "states").panel
    neighbours, origin = panel.layers["neighbours"], panel.layers["selected"]
    screen_distances = np.hypot(
        panel.x.normalise(neighbours.x) - panel.x.normalise(origin.x),
        panel.y.normalise(neighbours.y) - panel.y.normalise(origin.y),
    )
    distances = widget.neighbours.distances
    assert panel.is_square
    assert_allclose(screen_distances / screen_distances[0], distances / distances[0])


@pytest.mark.parametrize(
    ("frequency", "expected_row", "expected_label"),
    [("h", 114, "2020-03-06"), ("10min", 120, "02 Mar 02:00"), ("s", 120, "06:02:00")],
)
def test_datetime_ticks_have_short_labels_at_correct_rows(frequency, expected_row, expected_label):
    times = pd.date_range("2020-03-01 06:00", periods=241, freq=frequency)
    ticks = get_plot(edm.NeighbourHighlighter(RICKER[:241].set_axis(times)), "series").panel.x.ticks
    position, label = sorted(ticks.items())[1]
    assert (round(position), label) == (expected_row, expected_label)
