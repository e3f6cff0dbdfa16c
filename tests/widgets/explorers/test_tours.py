"""Behaviour that every tour must have, and the selection of panels."""

import re

import numpy as np
import pytest

import edm_widgets as edm
from edm_widgets.backends.bqplot.control_bar import ControlBox
from edm_widgets.backends.bqplot.panel_view import PanelView
from tests.widget_registry import get_open_widget_ids
from tests.widgets.explorers.helpers import (
    NOISY_PAIR,
    RICKER,
    assert_result_matches_engine,
    create_explorer,
    parametrize_embedding_explorers,
)
from tests.widgets.inspect import (
    create_example,
    find_controls,
    find_widgets,
    get_mark_coordinates,
    get_marks,
    get_plot,
    parametrize_explorers,
    send_browser_event,
    step_control,
)

# Univariate in `create_explorer`, although they also embed several columns.
OPTIONALLY_MULTIVARIATE = ("AttractorViewer", "NeighbourHighlighter", "ThetaSlider", "LibraryAnimator")


def get_coordinates_and_colours(widget):
    return get_mark_coordinates(widget), [mark.colors for mark in get_marks(widget)]


@parametrize_explorers
def test_every_stage_has_one_view_one_sentence_and_at_most_two_controls(name):
    initial_ids = get_open_widget_ids()
    complete_widget, widget = create_example(name), create_example(name)
    widget.tour = True
    assert 3 <= len(widget.stages) <= 7
    previous_drawings = []
    for stage in range(len(widget.stages) - 1):
        assert widget.stage == stage
        assert len(find_widgets(widget, PanelView)) == (2 if widget._bridge.connectors else 1)
        assert len(find_widgets(widget, ControlBox)) <= 2
        assert not re.search(r"[.?!] ", widget.caption)
        assert all(phrase in widget.caption for phrase in widget._displayed_picture.caption_colours)
        assert get_mark_coordinates(widget) not in previous_drawings
        previous_drawings.append(get_mark_coordinates(widget))
        assert repr(widget) == repr(complete_widget)
        widget._tour_bar.next_button.click()
        widget.wait()
    assert get_mark_coordinates(widget) == get_mark_coordinates(complete_widget)
    assert widget.caption == complete_widget.caption
    complete_widget.close()
    widget.close()
    assert get_open_widget_ids() == initial_ids


@parametrize_explorers
def test_every_control_of_stage_changes_marks(name):
    for stage in range(len(create_example(name).stages) - 1):
        widget = create_example(name)
        widget.stage = stage
        for control in find_controls(widget._control_bar):
            previous_drawing = get_coordinates_and_colours(widget)
            step_control(control)
            assert get_coordinates_and_colours(widget) != previous_drawing, (stage, control)
        assert_result_matches_engine(widget)


@parametrize_embedding_explorers
@pytest.mark.parametrize("E", [1, 2, 3, 5])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_stage_renders_at_any_embedding_dimension(name, E):
    widgets = [create_explorer(name, NOISY_PAIR, E=min(E, 3) if name == "MultiviewExplorer" else E)]
    if name in OPTIONALLY_MULTIVARIATE:
        widgets.append(getattr(edm, name)(NOISY_PAIR, E=E))
    for widget in widgets:
        for stage in range(len(widget.stages)):
            widget.stage = stage
            assert not widget._error_message


def test_stepping_clamps_stage_and_assignment_validates_it():
    widget = edm.LibraryAnimator(RICKER, tour=True)
    send_browser_event(widget, "step_tour", offset=-1)
    assert widget.stage == 0
    for _ in range(9):
        send_browser_event(widget, "step_tour", offset=1)
    assert widget.stage == 4
    widget.stage = 5
    assert "0 to 4" in widget.caption
    widget.tour = False
    assert (widget.stage, widget._tour_bar.layout.display) == (4, "none")
    with pytest.raises(ValueError, match="0 to 4"):
        edm.LibraryAnimator(RICKER, stage=-1)


def test_tour_shows_all_controls_if_first_render_fails():
    widget = edm.NeighbourHighlighter(RICKER, tau=400, tour=True)
    assert "tau" in [control.description for control in find_controls(widget)]


def test_stage_override_does_not_change_trait():
    widget = edm.CCMAnimator(NOISY_PAIR, E=2, stage=3)
    assert widget.direction == "x_drives_y"
    assert get_plot(widget, 0).panel.title.startswith("States of x")


@parametrize_explorers
def test_panels_trait_selects_displayed_panels(name):
    widget = create_example(name)
    initial_coordinates = get_mark_coordinates(widget)
    for panel in list(widget.panels):
        widget.panels = [panel]
        assert len(widget._panel_grid.rows[0].children) == 1
        assert list(widget._displayed_picture.panels) == [panel]
    widget.panels = None
    assert get_mark_coordinates(widget) == initial_coordinates
    with pytest.raises(ValueError, match=f"no panel 'all'.*{widget.panels[0]!r}"):
        create_explorer(name, NOISY_PAIR, panels=["all"])


def test_selecting_only_unavailable_panel_raises():
    with pytest.raises(ValueError, match="no panel"):
        edm.InteractionExplorer(NOISY_PAIR, panels="truth")
    assert np.isfinite(edm.InteractionExplorer(NOISY_PAIR, panels=["truth", "slopes"]).result.rho)
