"""Fixtures that share one browser, one server and one notebook tab among the tests of a worker."""

import os

import pytest

from devtools.browser import driver
from tests.browser.page_checker import PageChecker

# Traits reach the browser in hash order, so the widgets' server and the lessons' use different seeds.
HASH_SEED = os.environ.get("EDM_WIDGETS_HASH_SEED", "1")


@pytest.fixture(scope="package")
def chromium():
    if driver.CHROMIUM_PATH is None:
        pytest.skip("no Chromium on the PATH or in EDM_WIDGETS_BROWSER")
    with driver.launch_browser() as browser:
        yield browser


@pytest.fixture(scope="package")
def course_server(chromium, tmp_path_factory):
    """The server of `edm-widgets course`, or Jupyter Notebook if `driver.HOST` selects it."""
    run_server = driver.run_default_server if driver.HOST == "notebook" else driver.run_course_server
    with run_server(chromium, tmp_path_factory.mktemp("lab"), PYTHONHASHSEED=HASH_SEED) as server:
        yield server


@pytest.fixture(scope="package")
def default_server(chromium, tmp_path_factory):
    """A Jupyter server without the settings of `edm-widgets course`."""
    with driver.run_default_server(chromium, tmp_path_factory.mktemp("plain")) as server:
        yield server


@pytest.fixture(scope="package")
def shared_tab(course_server):
    """A notebook tab with two extra attributes: a `checker`, and its method `find_defects`."""
    with course_server.open_notebook(course_server.create_notebook("")) as tab:
        tab.checker = PageChecker(tab)
        tab.find_defects = tab.checker.find_defects
        tab.execute_code("_expected_state['disable_snapshot_refresh']()")
        yield tab


@pytest.fixture
def show_widget(shared_tab):
    """Return a function that displays the widget of `code` in the shared tab, and returns that tab."""

    def reset_and_show_widget(code, width=1280, height=1000, dark=False):
        shared_tab.close_widgets()
        shared_tab.page.set_viewport_size({"width": width, "height": height})
        shared_tab.set_theme(dark)
        shared_tab.checker.reset_tick_history()
        shared_tab.show_widget(code)
        return shared_tab

    return reset_and_show_widget
