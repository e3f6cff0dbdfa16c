"""Real mouse and key events in JupyterLab."""

import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from devtools.browser.driver import NOTEBOOK_PANEL_JS, TIMEOUT_MS

pytestmark = pytest.mark.browser


def test_slider_redraws_before_mouse_release(show_widget):
    tab = show_widget("edm.ThetaSlider(edm.systems.ricker())", dark=True)
    box = tab.get_control("theta").locator(".noUi-handle").bounding_box()
    tab.page.mouse.move(box["x"] + 5, box["y"] + 5)
    tab.page.mouse.down()
    with tab.expect_redraw():
        tab.page.mouse.move(box["x"] + 40, box["y"] + 5)
    assert tab.widget.evaluate("widget => getComputedStyle(widget).color") == "rgb(240, 240, 240)"


def test_column_names_are_not_rendered_as_html_or_tex(show_widget):
    name = "<img src=x>$a$"
    tab = show_widget(f"edm.CCMAnimator(edm.systems.coupled_logistic(200).set_axis([{name!r}, 'y'], axis=1))")
    expect(tab.widget.locator(".edm-caption")).to_contain_text(name)
    assert tab.widget.locator("img, mjx-container").count() == 0


def expect_readout(tab, label):
    return expect(tab.get_control(label).locator(".widget-readout"))


def test_typed_number_selects_nearest_allowed_value(show_widget):
    tab = show_widget("w = edm.CCMAnimator(edm.systems.coupled_logistic(), E=2); w")
    for label, typed, expected in [
        ("library", "540", "540"),
        ("library", "5,000", "999"),
        ("library", "5000", "999"),
        ("library", "many", "999"),
        ("tau", "5", "5"),
        ("library", "995", "995"),
        ("tau", "1", "1"),
        ("row", "0", "1"),
        ("row", "749", "749"),
        ("tp", "-3", "−3"),
        ("E", "auto", "auto"),
        ("E", "3", "3"),
    ]:
        tab.type_value(label, typed)
        expect_readout(tab, label).to_have_text(expected)
        assert tab.find_defects(widths=[1280]) == []
    tab.page.keyboard.type("2\n")  # with no second click
    expect_readout(tab, "E").to_have_text("2")
    tab.get_control("tau").locator(".widget-readout").click()
    tab.page.keyboard.type("4")
    tab.widget.locator(".edm-caption").click()  # with no Enter
    tab.wait_until_stable()
    assert tab.execute_code("print(w.E, w.tau, w.selected, w.tp)").split() == ["2", "4", "749", "-3"]


def test_track_click_focuses_slider(show_widget):
    tab = show_widget("edm.AttractorViewer(edm.systems.ricker())")
    tab.get_control("time").locator(".noUi-base").click()
    tab.wait_until_stable()
    clicked_value = int(tab.get_control("time").locator(".widget-readout").inner_text())
    tab.page.keyboard.press("ArrowRight")
    expect_readout(tab, "time").to_have_text(str(clicked_value + 1))


def test_playback_stops_at_last_frame_and_restarts(show_widget):
    tab = show_widget("edm.SurrogateExplorer(edm.systems.ricker(100), count=90)")
    tab.toggle_play()
    expect_readout(tab, "surrogates").to_have_text("99")
    tab.page.wait_for_timeout(1000)
    expect_readout(tab, "surrogates").to_have_text("99")
    with tab.expect_redraw():
        tab.toggle_play()


def test_typing_pauses_playback(show_widget):
    tab = show_widget("edm.AttractorViewer(edm.systems.lorenz())")
    with tab.expect_redraw():
        tab.toggle_play()
    tab.get_control("time").locator(".widget-readout").click()
    tab.page.wait_for_timeout(300)
    tab.page.keyboard.type("32\n", delay=100)
    tab.wait_until_stable()
    expect_readout(tab, "time").to_have_text("32")


def test_server_requires_token(course_server):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{course_server.base_url}/api/contents"
        )


def test_widget_recovers_from_reload_and_dropped_batch_and_reports_kernel_restart(course_server):
    with course_server.show_widget(
        "w = edm.NeighbourHighlighter(edm.systems.ricker(), selected=50); w"
    ) as tab:
        assert int(tab.execute_code("w.selected = 60; print(w._bridge.batch_count)")) > 0
        tab.save_notebook()
        tab.page.reload()
        tab.widget.wait_for()
        tab.wait_until_stable()
        initial_batch_count = int(tab.execute_code("print(w._bridge.batch_count)"))
        tab.execute_code(
            "w._bridge.send, send = lambda *args: None, w._bridge.send; w.E = 3; w._bridge.send = send"
        )
        tab.execute_code("w.theiler = 1")
        tab.wait_until_stable()
        assert int(tab.execute_code("print(w._bridge.batch_count)")) > initial_batch_count + 1
        # A header, four neighbours and the forecast. Resynchronising takes a round trip to the kernel.
        expect(tab.widget.locator("table tr")).to_have_count(6, timeout=TIMEOUT_MS)
        assert "edm-rotatable" in tab.widget.locator(".edm-panel").first.get_attribute("class")
        assert tab.widget.locator(".edm-disconnected").count() == 0
        tab.page.evaluate(f"{NOTEBOOK_PANEL_JS}.sessionContext.restartKernel()")
        expect(tab.widget).to_contain_text("Run the notebook again")
