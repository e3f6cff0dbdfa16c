"""Each library's private interfaces stay in one module, and the library has an upper bound."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement

from devtools.paths import ROOT

PACKAGE = ROOT / "edm_widgets"
PRIVATE_INTERFACES = [  # library, pattern of its private names, the only file that may use them
    ("numba", r"numba\.core\.|cgutils|\b_nrt\b|(?<!self)\._cache\b|make_array", "kernels/numba_internals.py"),
    (
        "ipywidgets",
        r"\._send\b|_property_lock|_dom_classes|\b_instances\b",
        "backends/bqplot/ipywidgets_internals.py",
    ),
    ("ipywidgets", r"_handle_comm_msg|comm_live", "backends/bqplot/scripts/internals.js"),
    ("anywidget", r"widget_manager", "backends/bqplot/scripts/internals.js"),
    ("jupyterlab", r"_JUPYTERLAB", "jupyter/labextensions/edm-widgets-course/static/course.js"),
    ("voila", r"(from|import) voila", "demos/server.py"),
    ("jupyter-server", r"ws_connection|websocket_handler", "connection.py"),
    ("ipykernel", r"\bio_loop\b|\.get_parent\(", "backends/bqplot/snapshot.py"),
    ("tqdm", r"\bbar\.container\b", "runtime/progress.py"),
]


@pytest.mark.parametrize(
    ("library", "pattern", "module"), PRIVATE_INTERFACES, ids=[row[0] for row in PRIVATE_INTERFACES]
)
def test_private_names_occur_in_one_module(library, pattern, module):
    sources = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.js")]
    matching_files = [path for path in sources if re.search(pattern, path.read_text("utf-8"))]
    assert matching_files == [PACKAGE / module], f"only {module} may use {library}'s private interfaces"


@pytest.mark.parametrize("library", sorted({row[0] for row in PRIVATE_INTERFACES}))
def test_the_library_has_an_upper_bound(library):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    requirements = map(Requirement, [*project["dependencies"], *extras["course"], *extras["demo"]])
    specifiers = [requirement.specifier for requirement in requirements if requirement.name == library]
    assert specifiers
    assert all(any(clause.operator == "<" for clause in specifier) for specifier in specifiers)
