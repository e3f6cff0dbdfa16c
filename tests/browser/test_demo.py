"""The lecture demos in Voila."""

import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import edm_widgets as edm
from devtools.browser.driver import TIMEOUT_MS, WHEEL_PYTHON, Tab, find_free_port, run_server
from edm_widgets.demos.catalogue import DEMOS
from tests.browser.page_checker import PAGE_STATE_JS, find_accessibility_violations

pytestmark = pytest.mark.browser

# Lists the elements that overflow the viewport, and figures less than 130 px high.
FIND_OVERFLOWS_JS = """() => {
    const selector = '.edm-panel, .edm-control, .edm-caption, .edm-top > *, button';
    const elements = document.querySelectorAll(selector);
    return [...elements].filter(element => {
        const box = element.getBoundingClientRect();
        const isCollapsed = element.matches(':has(.bqplot)') && box.height < 130;
        return isCollapsed || box.bottom > innerHeight || box.right > innerWidth;
    }).map(element => element.textContent.slice(0, 30));
}"""
GET_FONT_SIZE_JS = "selector => parseFloat(getComputedStyle(document.querySelector(selector)).fontSize)"


def run_demo_server(directory, *arguments):
    """Return a context manager that runs `edm-widgets demo` and yields its URL."""
    command = [
        WHEEL_PYTHON,
        "-m",
        "edm_widgets",
        "demo",
        *arguments,
        "--no-browser",
        f"--port={find_free_port()}",
    ]
    return run_server(command, directory, PYTHONHASHSEED="2")


@pytest.mark.parametrize(
    "titles",
    [
        pytest.param(["Delay embedding", "Who drives whom?"], id="two"),
        pytest.param(list(DEMOS), id="all", marks=pytest.mark.release),
    ],
)
def test_demos_fit_the_screen_and_need_no_network(chromium, tmp_path, titles):
    with run_demo_server(tmp_path) as url:
        tab = Tab(chromium, url, 1280, 720)
        page = tab.page
        page.evaluate(PAGE_STATE_JS)
        page.locator(".edm-menu").wait_for()
        assert find_accessibility_violations(tab) == []
        for title in titles:
            page.get_by_role("button", name=title).click()
            page.locator(".edm-large .bqplot path.line").first.wait_for(state="attached")
            for _ in range(7):  # as a presentation remote does, with no element focused
                page.keyboard.press("PageDown")
            expect(page.locator(".edm-tour")).to_contain_text("All together")
            with tab.expect_redraw():
                page.get_by_role("button", name=list(DEMOS[title].scenarios)[1]).click()
            for width, height in (1024, 768), (1920, 1080), (1280, 720):
                page.set_viewport_size({"width": width, "height": height})
                tab.wait_until_stable()
                assert page.evaluate(FIND_OVERFLOWS_JS) == [], (title, width)
                assert tab.widget.evaluate("widget => pageState.findLayoutDefects(widget)") == [], (
                    title,
                    width,
                )
            if title == "Delay embedding":  # CI installs bqplot-gl with the wheel, and it can break dragging
                with tab.expect_redraw():
                    tab.drag_mouse(tab.get_panel_point(1), (60, 25))
            with tab.expect_redraw():
                if DEMOS[title].input_kind == "network":  # it has no slider
                    page.get_by_role("checkbox").click()
                else:
                    page.locator(".noUi-handle").first.press("ArrowRight")
            with tab.expect_redraw():
                page.get_by_role("button", name="Reset").click()
            page.get_by_role("button", name="Menu").click()
        assert "import" not in page.locator("body").inner_text()
        assert all(request.startswith(("http://127.0.0.1:", "data:", "blob:")) for request in tab.requests)
        assert tab.errors == []


def test_user_data_demo_restores_from_url_scales_and_saves(chromium, tmp_path):
    edm.datasets.lynx().to_csv(tmp_path / "pelts.csv")
    with run_demo_server(tmp_path, "pelts.csv") as url:
        tab = Tab(chromium, url, 1024, 768)
        page = tab.page
        for name in "Forecasting by analogy", "Your data", "Next", "Next":
            with tab.expect_redraw():
                page.get_by_role("button", name=name).click()
        page.reload()
        expect(page.locator(".edm-tour")).to_contain_text("3 of 7", timeout=TIMEOUT_MS)
        assert page.url.endswith("#forecasting-by-analogy/your-data/3")
        expect(tab.widget).to_contain_text("lynx(t-1)")
        assert find_accessibility_violations(tab) == []

        selectors = ".edm-caption", ".tick text", "text.label"
        initial_font_sizes = [page.evaluate(GET_FONT_SIZE_JS, selector) for selector in selectors]
        page.set_viewport_size({"width": 1920, "height": 1080})
        tab.wait_until_stable()
        assert [page.evaluate(GET_FONT_SIZE_JS, selector) for selector in selectors] == pytest.approx(
            1.75 * np.array(initial_font_sizes), rel=0.03
        )

        with page.expect_download() as download:
            page.get_by_role("button", name="Save").click()
        assert Image.open(download.value.path()).size == (1920, 1080)

        page.get_by_role("button", name="Menu").click()
        page.get_by_role("button", name="Workbench").click()
        edm.datasets.sunspots().to_csv(tmp_path / "spots.csv")
        expect(tab.widget).to_contain_text("pelts.csv: 114 rows")
        tab.upload_file(tmp_path / "spots.csv")
        expect(tab.widget).to_contain_text("spots.csv: 309 rows", timeout=TIMEOUT_MS)
        page.go_back()
        expect(page.locator(".edm-menu")).to_be_visible()


def test_exit_stops_playback_reload_ends_kernel_and_shutdown_is_reported(chromium, tmp_path):
    with run_demo_server(tmp_path) as url:
        tab = Tab(chromium, url, 1280, 720)
        page = tab.page
        page.get_by_role("button", name="Delay embedding").click()
        for exit_button in "Chaos", "Reset", "Menu":
            with tab.expect_redraw():
                tab.toggle_play()
            page.get_by_role("button", name=exit_button, exact=True).click()
            page.wait_for_timeout(1000)
        assert tab.errors == []

        kernel_id = json.loads(page.locator("#jupyter-config-data").text_content())["kernelId"]
        fetch_kernel_status_js = f"fetch('/api/kernels/{kernel_id}').then(reply => reply.status)"
        assert page.evaluate(fetch_kernel_status_js) == 200
        page.reload()
        page.get_by_role("button", name="Delay embedding").click()
        tab.wait_until_stable()
        assert page.evaluate(fetch_kernel_status_js) == 404
        expect(page.locator(".edm-disconnected")).to_have_count(0)
    expect(page.locator(".edm-disconnected:visible")).to_contain_text("edm-widgets demo", timeout=20_000)
