"""The lessons behave as their text says, and saved notebooks show widget snapshots without a kernel."""

import shutil

import nbformat
import pytest
from nbconvert import HTMLExporter, MarkdownExporter
from playwright.sync_api import expect

from devtools.browser import driver
from devtools.browser.driver import NOTEBOOK_PANEL_JS, TIMEOUT_MS
from devtools.paths import LESSONS
from tests.browser.page_checker import PAGE_STATE_JS, PageChecker
from tests.browser.tries import get_try_functions
from tests.browser.tries.page_objects import Cell
from tests.course.lessons import find_try_prompts

pytestmark = pytest.mark.browser

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
SNAPSHOT_SELECTOR = ".edm-snapshot img"
SAMPLE_LESSON = LESSONS[0]  # the others run in the browser only with --release
FULL_LESSON_HEIGHT = 30_000  # pixels: JupyterLab renders only the cells in the viewport


def run_and_save(tab, path):
    """Run and save the notebook, and return its widget count. Each widget must have a hidden snapshot."""
    tab.run_all_cells()
    tab.save_notebook()
    outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]
    widget_count = sum(WIDGET_MIME_TYPE in output.get("data", {}) for output in outputs)
    expect(tab.page.locator(SNAPSHOT_SELECTOR)).to_have_count(widget_count, timeout=TIMEOUT_MS)
    expect(tab.page.locator(f"{SNAPSHOT_SELECTOR}:visible")).to_have_count(0)
    tab.save_notebook()
    return widget_count


def assert_snapshots_visible(tab, widget_count):
    expect(tab.page.locator(f"{SNAPSHOT_SELECTOR}:visible")).to_have_count(widget_count, timeout=TIMEOUT_MS)
    tab.page.wait_for_timeout(1000)  # JupyterLab reports a missing widget model shortly after it connects
    text = tab.page.locator(".jp-Notebook").inner_text()
    assert "model not found" not in text
    assert "Loading widget" not in text


@pytest.mark.xdist_group("default_server")
def test_snapshots_survive_reopening_and_export_on_default_server(default_server):
    name = default_server.create_notebook(
        "display(ipywidgets.VBox([ipywidgets.IntSlider(), edm.AttractorViewer(edm.datasets.lynx())]))\n"
        "edm.ThetaSlider(edm.systems.ricker())"
    )
    with default_server.open_notebook(name, height=2000) as tab:
        assert run_and_save(tab, default_server.directory / name) == 2
        tab.widget = tab.page.locator(".edm").last
        tab.type_value("theta", "4")
        tab.page.locator(f"{SNAPSHOT_SELECTOR}[alt^='At theta 4']").wait_for(state="attached")
        tab.save_notebook()
    with default_server.open_notebook(name, height=2000) as tab:  # with a new kernel
        assert_snapshots_visible(tab, 2)
    saved = nbformat.read(default_server.directory / name, 4)
    assert HTMLExporter().from_notebook_node(saved)[0].count("data:image/png;base64,") >= 2
    assert MarkdownExporter().from_notebook_node(saved)[0].count("data:image/png;base64,") == 2


@pytest.fixture(scope="module")
def lesson_server(chromium, tmp_path_factory):
    with driver.run_course_server(
        chromium, tmp_path_factory.mktemp("course"), driver.WHEEL_PYTHON, PYTHONHASHSEED="2"
    ) as server:
        yield server


@pytest.mark.xdist_group("lessons")
@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, id=path.name[:2], marks=() if path == SAMPLE_LESSON else pytest.mark.release)
        for path in LESSONS
    ],
)
def test_lesson_matches_kernel_passes_tries_and_keeps_snapshots(lesson_server, course_server, path):
    """The checks share one test, so that each lesson is executed only once."""
    with lesson_server.open_notebook(path.name, width=1024, height=FULL_LESSON_HEIGHT) as tab:
        tab.page.locator(".jp-RenderedImage img").first.wait_for()
        assert not tab.page.evaluate(f"{NOTEBOOK_PANEL_JS}.context.model.dirty")
        checker = PageChecker(tab)
        widget_count = run_and_save(tab, lesson_server.directory / path.name)
        shutil.copy(lesson_server.directory / path.name, course_server.directory / f"saved-{path.name}")
        assert checker.find_defects(tab.page.locator(".jp-Notebook"), [1024]) == []
        for run_try, (cell_index, _) in zip(get_try_functions(path), find_try_prompts(path), strict=True):
            run_try(Cell(tab, cell_index))
        assert tab.errors == []
    # This server has never run the notebook.
    with course_server.open_notebook(f"saved-{path.name}", width=1024, height=FULL_LESSON_HEIGHT) as tab:
        assert_snapshots_visible(tab, widget_count)


@pytest.mark.release
def test_widget_rendered_offscreen_has_all_ticks(course_server):
    with course_server.open_notebook(LESSONS[7].name, height=1500) as tab:
        tab.run_all_cells()
        tab.page.evaluate(f"{NOTEBOOK_PANEL_JS}.content.scrollToItem(2, 'start')")
        expect(tab.widget.locator(".tick text:visible")).to_have_text([*"0123", *"0123"], timeout=TIMEOUT_MS)


def test_widget_rendered_detached_reports_its_size(course_server):
    """A busy notebook may render an output's views long before it attaches them to the DOM."""
    render_then_attach_js = f"""async id => {{
        const notebook = {NOTEBOOK_PANEL_JS}.content, mimeType = "{WIDGET_MIME_TYPE}";
        const output = notebook.rendermime.createRenderer(mimeType);
        await output.renderModel({{data: {{[mimeType]: {{model_id: id}}}}, metadata: {{}}, trusted: true}});
        while (!output.node.querySelector(".edm-connectors")) await new Promise(requestAnimationFrame);
        notebook.widgets[0].outputArea.layout.addWidget(output);
    }}"""
    code = "widget = edm.NeighbourHighlighter(edm.datasets.nino(), E=8, tau=2, tp=6, theiler=0, selected=400)"
    with course_server.open_notebook(course_server.create_notebook(f"{code}\nprint()"), width=1024) as tab:
        checker = PageChecker(tab)
        tab.run_all_cells()
        tab.page.evaluate(render_then_attach_js, tab.execute_code("print(widget.model_id)").strip())
        tab.wait_until_stable()
        assert checker.find_defects(widths=[1024]) == []
        page_widths = tab.widget.locator(".bqplot").evaluate_all(
            "figures => figures.map(figure => figure.offsetWidth)"
        )
        kernel_widths = tab.execute_code(
            "views = widget._panel_grid.panel_views.values()\n"
            "print(*(view.viewport.width for view in views if hasattr(view, 'viewport')))"
        )
        assert list(map(float, kernel_widths.split())) == pytest.approx(page_widths, abs=1)


@pytest.mark.parametrize(
    ("width", "sidebar"), [(800, False), pytest.param(1400, True, marks=pytest.mark.release)]
)
def test_course_opens_with_responsive_sidebar_and_no_news_prompt(course_server, width, sidebar):
    with course_server.open_notebook(LESSONS[0].name, width, 9000, sidebar=True) as tab:
        assert tab.page.locator("#filebrowser").is_visible() == sidebar
        assert "Jupyter news" not in tab.page.locator("body").inner_text()
        tab.page.evaluate(PAGE_STATE_JS)
        tab.page.set_viewport_size({"width": 600, "height": 9000})
        for output in tab.page.locator(".jp-OutputArea-output").all():
            assert output.evaluate("output => pageState.findSplitWords(output)") == []
