"""AttractorViewer draws the embedding of the marked values."""

import numpy as np
import pytest

import edm_widgets as edm
from tests.widgets.explorers.helpers import RICKER
from tests.widgets.inspect import get_layer, send_pointer_event

LORENZ = edm.systems.lorenz(400)


def test_marked_lags_are_coordinates_of_marked_state():
    widget = edm.AttractorViewer(RICKER, E=2, tau=3, time=50)
    assert (get_layer(widget, "series", "lags").x, get_layer(widget, "series", "current").x) == (47, 50)
    state = get_layer(widget, "states", "current")
    assert (state.x, state.y) == (RICKER[47], RICKER[50])


def test_connectors_join_lagged_values_to_their_axes():
    widget = edm.AttractorViewer(LORENZ.x, tau=3, time=50, azimuth=0, elevation=0)
    starts, ends, _ = zip(*widget._displayed_picture.connectors, strict=True)
    # At these angles the axis of row 47 is parallel to the line of sight, so it has no connector.
    assert [(start.x, start.y) for start in starts] == [(row, LORENZ.x[row]) for row in (50, 44)]
    state = get_layer(widget, "states", "current")
    assert (ends[0].x, ends[1].y) == pytest.approx((state.x[0], state.y[0]))
    widget.azimuth = 35
    assert [connector.start.x for connector in widget._displayed_picture.connectors] == [50, 47, 44]


def test_trajectory_interpolates_states_and_is_shaded_by_depth():
    widget = edm.AttractorViewer(LORENZ, azimuth=0, elevation=0)  # the y axis points into the screen
    trajectory = get_layer(widget, "states", "states")
    is_state = trajectory.rows >= 0
    assert len(trajectory.x) > 4 * is_state.sum()
    assert np.corrcoef(trajectory.shading.fractions[is_state], LORENZ.y)[0, 1] == pytest.approx(-1)
    assert np.corrcoef(trajectory.x[is_state], LORENZ.x)[0, 1] == pytest.approx(1)


def test_hover_sends_tooltip_only_near_point(monkeypatch):
    lynx = edm.datasets.lynx()
    widget, tooltips = edm.AttractorViewer(lynx, E=2), []
    monkeypatch.setattr(widget._bridge, "send", lambda message: tooltips.append(message["text"]))
    send_pointer_event(widget, "hover", "states", lynx[1903], lynx[1904])
    send_pointer_event(widget, "hover", "states", 6900, 100)
    assert tooltips == [f"states\n1904\nlynx(t-1): {lynx[1903]:g}\nlynx(t): {lynx[1904]:g}"]
