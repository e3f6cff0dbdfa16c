"""Parsing of typed values, and the values and ranges that sliders display."""

import ipywidgets
import pytest

import edm_widgets as edm
from edm_widgets.scene.controls import DiscreteSlider, Slider
from tests.widgets.inspect import find_widgets

SERIES = edm.systems.ricker()
SIZE_SLIDER, RIDGE_SLIDER = (
    DiscreteSlider("size", "", [4, 100, 2000]),
    DiscreteSlider("ridge", "", [0, 0.01, 1.0]),
)


def find_slider(widget, label):
    sliders = find_widgets(widget, (ipywidgets.IntSlider, ipywidgets.SelectionSlider))
    return next(slider for slider in sliders if slider.description == label)


@pytest.mark.parametrize(
    ("control", "text", "expected"),
    [
        (SIZE_SLIDER, "540", 540),
        (SIZE_SLIDER, " 1,500 ", 1500),
        (SIZE_SLIDER, "540.4", 540),
        (SIZE_SLIDER, "1e9", 2000),
        (SIZE_SLIDER, "-inf", 4),
        (RIDGE_SLIDER, "0,004", 0.004),
        (DiscreteSlider("E", "", [None, 1, 2]), "Auto", None),
        (Slider("tp", "", -12, 12), "−3", -3),
    ],
)
def test_typed_text_is_parsed_and_clipped_to_the_range(control, text, expected):
    assert control.parse_value(text) == expected


@pytest.mark.parametrize("text", ["", "many", "nan", "auto"])
def test_non_numeric_text_raises_value_error(text):
    with pytest.raises(ValueError):
        SIZE_SLIDER.parse_value(text)


def test_unlisted_value_is_inserted_as_a_persistent_stop():
    widget = edm.ThetaSlider(SERIES, theta=0.25)
    theta = find_slider(widget, "theta")
    assert theta.label == "0.25"
    initial_options = theta.options
    theta.index += 1
    assert (widget.theta, theta.options) == (0.3, initial_options)


def test_row_slider_skips_rows_with_incomplete_states():
    widget = edm.NeighbourHighlighter(SERIES.drop(range(50, 60)), E=2, selected=49)
    find_slider(widget, "row").value += 1
    assert widget.selected == 61
    find_slider(widget, "row").value -= 1
    assert widget.selected == 49


@pytest.mark.parametrize("traits", [{}, {"values": range(2, 7), "tp": 3}])
def test_slider_range_of_scanned_parameter_equals_scan_range(traits):
    widget = edm.SkillExplorer(SERIES, vary="tp", **traits)
    assert (find_slider(widget, "tp").min, find_slider(widget, "tp").max) == tuple(
        widget.result.values[[0, -1]]
    )
