"""What our JavaScript assumes of the installed bundles of anywidget, ipywidgets, bqplot and JupyterLab."""

import re
from functools import cache
from pathlib import Path

import pytest
from jupyter_core.paths import jupyter_path
from jupyterlab_server.config import get_page_config

from edm_widgets.course_copy import PACKAGE_DIRECTORY

LAB = "lab/static"
ANYWIDGET = "labextensions/anywidget"
BQPLOT = "labextensions/bqplot"
LAB_MANAGER = "labextensions/@jupyter-widgets/jupyterlab-manager"
VOILA_MANAGER = "voila/labextensions/@voila-dashboards/widgets-manager8"

# For backends/bqplot/scripts/internals.js. A minifier keeps property names, and renames variables.
MANAGER_PATTERNS = {
    "get_model": r"async get_model\(\w+\)",
    "kernel": r"get kernel\(\)",
    "comm_live": r"get comm_live\(\)",
    "_handle_comm_msg": r"_handle_comm_msg\((\w+)\)\{\w+ \w+=\1\.content\.data.{0,400}\1\.buffers",
}


@cache
def read_bundle(directory):
    """Return all the JavaScript in `directory`, which is relative to Jupyter's data path."""
    installed = next(filter(Path.is_dir, map(Path, jupyter_path(directory))), None)
    assert installed, f"{directory} is not on Jupyter's data path"
    return "\n".join(path.read_text("utf-8") for path in installed.rglob("*.js"))


def require_pattern(directory, pattern):
    if not re.search(pattern, read_bundle(directory)):
        pytest.fail(f"The bundle in {directory} no longer matches {pattern}")


def test_anywidget_exposes_the_widget_manager():
    require_pattern(ANYWIDGET, r"widget_manager: ?\w+\.widget_manager")


@pytest.mark.parametrize("name", MANAGER_PATTERNS)
@pytest.mark.parametrize("directory", [LAB_MANAGER, VOILA_MANAGER], ids=["lab", "voila"])
def test_the_widget_manager_has_the_member(directory, name):
    require_pattern(directory, MANAGER_PATTERNS[name])


@pytest.mark.parametrize(
    ("directory", "css_class"),
    [
        *((BQPLOT, name) for name in ["plotarea_background", "axislabel"]),
        *((LAB_MANAGER, name) for name in ["slider-container", "noUi-handle", "widget-readout"]),
        *((LAB_MANAGER, name) for name in ["widget-play", "widget-upload", "widget-toggle-button"]),
    ],
)
def test_a_css_class_that_our_scripts_select_exists(directory, css_class):
    require_pattern(directory, re.escape(css_class))


def test_jupyterlab_finds_the_course_extension_by_its_build_metadata():
    directory = PACKAGE_DIRECTORY / "jupyter" / "labextensions"
    (extension,) = get_page_config([str(directory)])["federated_extensions"]
    assert extension["extension"] == "./extension"
    assert (directory / extension["name"] / extension["load"]).is_file()


@pytest.mark.parametrize("method", ["init", "get"])
def test_jupyterlab_loads_an_extension_from_the_global_container(method):
    require_pattern(LAB, rf"window\._JUPYTERLAB\[\w+\].{{0,20}}\.{method}\(")
