"""Inspect ipywidgets' registry of open widgets, and close those that a test leaves open."""

import ipywidgets
import pytest


def get_open_widget_ids():
    return set(ipywidgets.widgets.widget._instances)


@pytest.fixture(autouse=True)
def close_new_widgets():
    """Close the widgets that a test opened. It applies under each conftest.py that imports it."""
    initial_ids = get_open_widget_ids()
    yield
    for model_id in get_open_widget_ids() - initial_ids:
        if widget := ipywidgets.widgets.widget._instances.get(model_id):
            widget.close()
