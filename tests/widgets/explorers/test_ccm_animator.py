"""CCMAnimator draws the libraries and neighbours that cross mapping uses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from tests.widgets.explorers.helpers import RICKER
from tests.widgets.inspect import click_panel, get_layer, get_plot


def test_excessive_size_reports_maximum_and_higher_dimension_clamps_size():
    widget = edm.CCMAnimator(RICKER[:78], edm.systems.tent(78), E=3, size=78)
    assert "76" in widget.caption
    widget.size = 76
    widget.E = 5
    assert widget.size == widget.result.sizes[-1] == 74


def test_both_state_panels_mark_same_rows():
    pair = edm.systems.coupled_logistic(300)
    widget = edm.CCMAnimator(pair.x, pair.y, E=2, size=77)
    rows = [int(np.argmax(pair.y == value)) for value in get_layer(widget, "effect", "neighbours").y]
    assert_allclose(get_layer(widget, "cause", "neighbours").y, pair.x[rows])


@pytest.mark.parametrize("seed", range(4))
def test_default_origin_has_small_error_only_in_causal_direction(seed):
    widget = edm.CCMAnimator(edm.systems.coupled_logistic(y_on_x=0, seed=seed), E=2, size=900)
    mean_errors = {}
    for direction in "x_drives_y", "y_drives_x":
        widget.direction = direction
        panel = get_plot(widget, "cause").panel
        neighbour_y = np.array([connector.end.y for connector in widget._displayed_picture.connectors])
        errors = panel.y.normalise(neighbour_y) - panel.y.normalise(panel.layers["selected"].y)
        mean_errors[direction] = np.abs(errors).mean()
    assert mean_errors["x_drives_y"] < 0.06
    assert mean_errors["y_drives_x"] > 0.2


def test_effect_states_are_shaded_by_cause():
    pair = edm.systems.coupled_logistic(200)
    dots = get_layer(edm.CCMAnimator(pair, E=2, size=100), "effect", "library")
    assert np.corrcoef(dots.shading.fractions, pair.x[dots.rows])[0, 1] == pytest.approx(1)


def test_click_on_logarithmic_size_axis_sets_size():
    widget = edm.CCMAnimator(edm.systems.coupled_logistic(200), E=2, size=100)
    positions = {label: position for position, label in get_plot(widget, "skill").panel.x.ticks.items()}
    assert positions["100"] - positions["10"] == pytest.approx(1)
    click_panel(widget, "skill", np.log10(30), 0)
    assert widget.size == pytest.approx(30, abs=2)
