"""Inspect a widget through its tree of children, and simulate the events that a browser sends."""

import bqplot
import ipywidgets
import pytest

import edm_widgets as edm
from devtools.examples import EXAMPLES
from edm_widgets.backends.bqplot.panel_view import PanelView
from edm_widgets.widgets.core.explorer import Explorer

CONTROL_CLASSES = (
    ipywidgets.IntSlider,
    ipywidgets.FloatSlider,
    ipywidgets.SelectionSlider,
    ipywidgets.Dropdown,
    ipywidgets.Checkbox,
    ipywidgets.Button,
    ipywidgets.Play,
)

parametrize_explorers = pytest.mark.parametrize("name", EXAMPLES)


def create_example(name, n=200):
    """Create the gallery's example of the explorer `name`, on a series of length `n`."""
    return eval(EXAMPLES[name], {"edm": edm, "n": n})


def find_widgets(widget, widget_class):
    """Return the instances of `widget_class` among `widget` and its descendants, in depth-first order."""
    matches = [widget] if isinstance(widget, widget_class) else []
    for child in getattr(widget, "children", ()):
        matches += find_widgets(child, widget_class)
    return matches


def get_marks(widget):
    """Return the bqplot marks of all figures in `widget`."""
    return [mark for figure in find_widgets(widget, bqplot.Figure) for mark in figure.marks]


def get_mark_coordinates(widget):
    """Return the x and y bytes of every mark, for comparing two drawings with `==`."""
    return [(mark.x.tobytes(), mark.y.tobytes()) for mark in get_marks(widget)]


def get_html(widget):
    """Return the concatenated content of all HTML widgets in `widget`, including the stylesheet."""
    return "\n".join(html.value for html in find_widgets(widget, ipywidgets.HTML))


def find_controls(widget):
    return find_widgets(widget, CONTROL_CLASSES)


def step_control(control):
    """Click a button, toggle a checkbox, or move a slider or menu to another value."""
    if isinstance(control, ipywidgets.Button):
        control.click()
    elif isinstance(control, ipywidgets.Checkbox):
        control.value = not control.value
    elif hasattr(control, "options"):
        step = 25 if control.description.startswith("theiler") else 1
        control.index = (control.index + step) % len(control.options)
    else:
        control.value += 1 if control.value < control.max else -1


def get_plot(widget, panel):
    """Return the PanelView of `panel`, which is a panel name or an index in display order."""
    if isinstance(panel, str):
        return widget._panel_grid.panel_views[panel]
    return find_widgets(widget, PanelView)[panel]


def get_layer(widget, panel, key):
    return get_plot(widget, panel).panel.layers[key]


def send_browser_event(widget, kind, **details):
    """Deliver a custom message, as the widget's JavaScript does."""
    widget._bridge._handle_custom_msg({"kind": kind, "details": details}, [])


def send_pointer_event(widget, kind, panel, x, y):
    """Send a "click" or "hover" event at the data coordinates (x, y) of `panel`, and wait for the redraw."""
    view = get_plot(widget, panel)
    owner = next(
        explorer
        for explorer in find_widgets(widget, Explorer)
        if view in explorer._panel_grid.panel_views.values()
    )
    send_browser_event(
        owner,
        kind,
        panel_index=list(owner._panel_grid.panel_views.values()).index(view),
        x=view.fitted_panel.x.normalise(x),
        y=view.fitted_panel.y.normalise(y),
        width=330,
        height=260,
    )
    widget.wait()


def click_panel(widget, panel, x, y):
    send_pointer_event(widget, "click", panel, x, y)
