"""The public interface of the package, and its agreement with the manual."""

import ast
import inspect
import re
import subprocess
import sys

import ipywidgets
import pytest

import edm_widgets as edm
from devtools.examples import EXAMPLES
from devtools.paths import ROOT

PACKAGE = ROOT / "edm_widgets"
INHERITED_TRAITS = {"azimuth", "elevation", "target"}  # some widgets have these from a base class, unused
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted((ROOT / "course").glob("*.md"))]


def find_anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_stub_exports_every_public_name():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_text("utf-8"))
    exports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    assert sorted(name.asname for node in exports for name in node.names) == sorted(edm.__all__)


def test_engine_imports_no_plotting_library():
    names = [name for name in edm.__all__ if name.islower()]
    code = f"import sys, edm_widgets as edm; [getattr(edm, name) for name in {names}]; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "numba" in loaded
    assert not {"bqplot", "matplotlib", "ipywidgets"} & set(loaded)


def test_every_public_name_is_in_the_manual():
    manual = "".join(path.read_text("utf-8") for path in PAGES)
    for name in edm.__all__:
        value = getattr(edm, name)
        for member in value.__all__ if inspect.ismodule(value) else [name]:
            assert member in manual


@pytest.mark.parametrize("name", [*EXAMPLES, "Workbench"])
def test_manual_lists_every_trait(name):
    page = (ROOT / "docs" / ("own-data.md" if name == "Workbench" else "widgets.md")).read_text("utf-8")
    sections = dict(section.split("\n", 1) for section in page.split("\n## ")[1:])
    text = sections["The Workbench"] if name == "Workbench" else sections["Common interface"] + sections[name]
    traits = set(getattr(edm, name).class_trait_names()) - set(ipywidgets.VBox.class_trait_names())
    assert traits - set(re.findall(r"`(\w+)`", text)) <= INHERITED_TRAITS


@pytest.mark.usefixtures("fewer_repetitions")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_manual_samples_run_and_links_resolve(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text("utf-8"), {"__name__": "manual"}
    for sample in re.findall(r"(?s)```python\n(.*?)```", text):
        exec(sample, namespace)
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```|`[^`]*`", "", text)):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in find_anchors(path), f"{target}#{anchor}"
