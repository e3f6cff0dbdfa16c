"""Read and operate the Workbench's controls as a user does."""

import html as html_module
import re

import ipywidgets

from tests.widgets.inspect import find_widgets, get_html


def get_analysis(workbench):
    return workbench.run_computation(lambda settings, context: settings.analysis)


def get_text(workbench):
    """Return the text of the page, without styles, tags and the exported code."""
    markup = re.sub(r"(?s)<(style|pre)>.*?</\1>", "", get_html(workbench))
    return html_module.unescape(re.sub(r"<[^>]*>", " ", markup))


def find_visible_control(widget, label):
    """Return the menu or text box with this label, or None if it or a container is hidden."""
    if widget.layout.display == "none":
        return None
    if isinstance(widget, ipywidgets.Dropdown | ipywidgets.Text):
        return widget if widget.description == label else None
    matches = (find_visible_control(child, label) for child in getattr(widget, "children", ()))
    return next((control for control in matches if control is not None), None)


def select_entry(workbench, label, entry):
    find_visible_control(workbench, label).label = entry
    workbench.wait()


def get_figure(workbench, figure_class):
    workbench.wait()
    return find_widgets(workbench, figure_class)[0]
