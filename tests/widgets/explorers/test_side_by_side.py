"""SideBySide links and lays out two explorers."""

import pytest

import edm_widgets as edm
from tests.widgets.explorers.helpers import RICKER
from tests.widgets.inspect import get_mark_coordinates, get_plot


def test_drag_rotates_both_viewers():
    lorenz = edm.systems.lorenz(200)
    viewers = edm.SideBySide(edm.AttractorViewer(lorenz), edm.AttractorViewer(lorenz.x))
    initial_coordinates = get_mark_coordinates(viewers.left)
    get_plot(viewers.right, "states").pan_zoom.scales["x"][0].min = 0.1
    assert viewers.left.azimuth == viewers.right.azimuth == 59
    assert get_mark_coordinates(viewers.left) != initial_coordinates


def test_layout_applies_to_container():
    viewers = edm.SideBySide(
        edm.AttractorViewer(RICKER), edm.AttractorViewer(RICKER), layout={"width": "50%"}
    )
    assert viewers.layout.width == "50%"


def test_argument_that_is_no_explorer_raises():
    with pytest.raises(TypeError, match="right has type Series"):
        edm.SideBySide(edm.AttractorViewer(RICKER), RICKER)
