"""Keyboard navigation of tours, connectors, tooltips and HTML recordings."""

import json

import pytest
from playwright.sync_api import expect

import edm_widgets as edm
from devtools.browser.driver import Tab

pytestmark = pytest.mark.browser

GET_CENTRES_JS = """(widget, selector) => [...widget.querySelectorAll(selector)].map(element => {
    const box = element.getBoundingClientRect();
    return [box.left + box.width / 2, box.top + box.height / 2];
})"""
GET_CONNECTOR_POINTS_JS = """widget => [...widget.querySelectorAll('.edm-connectors polyline')].map(line => {
    const corner = widget.getBoundingClientRect();
    return [...line.points].map(point => [point.x + corner.left, point.y + corner.top]);
})"""


def expect_tour_status(tab):
    return expect(tab.widget.locator(".edm-tour [role=status]"))


def test_keyboard_steps_only_the_focused_tour(show_widget):
    code = (
        "x = edm.systems.ricker(); a, b = (edm.ThetaSlider(x, E=1, tour=True) for _ in 'ab'); display(a); b"
    )
    tab = show_widget(code, height=1600)
    keyboard = tab.page.keyboard
    tab.press_slider_key("row", "PageDown")  # the tour hides this focused slider three stages later
    for key in "PageDown", "PageDown", "PageDown", "PageUp":
        keyboard.press(key)
    expect_tour_status(tab).to_contain_text("4 of 6")
    for key, stage in ("ArrowLeft", 3), ("Enter", 4), ("Shift+Tab", 4), ("Space", 3):
        keyboard.press(key)
        expect_tour_status(tab).to_contain_text(f"{stage} of 6")
    assert tab.page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    assert tab.execute_code("print(b.stage, a.selected == b.selected)").split() == ["0", "True"]
    expect(tab.widget.get_by_role("slider", name="theta (how local)")).to_have_attribute(
        "aria-valuetext", "2"
    )


def test_connectors_end_on_neighbours_and_plot_areas_are_square(show_widget):
    tab = show_widget("w = edm.NeighbourHighlighter(edm.systems.ricker(), E=2); w", height=1400)
    for width in 1280, 700:
        tab.page.set_viewport_size({"width": width, "height": 1400})
        tab.press_slider_key("row", "ArrowRight")
        tab.wait_until_stable()
        connectors = tab.widget.evaluate(GET_CONNECTOR_POINTS_JS)
        assert len(connectors) == 3
        for panel_index in range(2):
            dots = tab.widget.evaluate(
                GET_CENTRES_JS, f".edm-index-{panel_index} .dot[style*='fill: var(--edm-orange)']"
            )
            assert [connector[panel_index] for connector in connectors] == [
                pytest.approx(dot, abs=1.5) for dot in dots
            ]
            area = tab.widget.locator(f".edm-index-{panel_index} .plotarea_background").bounding_box()
            assert area["width"] == pytest.approx(area["height"], abs=1.5)


def test_tooltip_labels_point_until_redraw(show_widget):
    tab = show_widget("w = edm.NeighbourHighlighter(edm.datasets.lynx(), E=2); w")
    years = json.loads(tab.execute_code("print(w.data.index[w.neighbours.rows].tolist())"))
    tab.page.mouse.move(
        *tab.widget.evaluate(GET_CENTRES_JS, ".edm-index-0 .dot[style*='fill: var(--edm-orange)']")[1]
    )
    expect(tab.widget.get_by_role("tooltip")).to_contain_text(str(years[1]))
    tab.execute_code("w.selected += 7")
    expect(tab.widget.get_by_role("tooltip")).to_have_count(0)


def test_long_axis_label_is_not_truncated_if_it_fits(show_widget):
    name = "Chlorophyll a in the surface layer (mg per m3)"
    tab = show_widget(f"edm.ThetaSlider(edm.systems.ricker().rename({name!r}), E=1, panels='fit')")
    expect(tab.widget.locator(".axislabel")).to_have_text([f"{name}(t)", f"{name}(t+1)"])


def test_html_recording_plays_without_kernel_or_network(chromium, tmp_path):
    name = "</script><img src=x>"
    widget = edm.ThetaSlider(edm.systems.ricker(100).rename(name), E=1, stage=2)
    widget.record(tmp_path / "theta.html", "theta", [0, 2, 8], fps=20)
    widget.close()
    tab = Tab(chromium, (tmp_path / "theta.html").as_uri())
    image = tab.page.locator("img")
    initial_source = image.get_attribute("src")
    tab.page.get_by_role("slider").press("ArrowRight")
    assert image.get_attribute("alt").startswith("theta = 2")
    assert image.get_attribute("src") != initial_source
    tab.page.get_by_role("button", name="Play").click()
    expect(tab.page.get_by_role("slider")).to_have_value("2")
    assert all(url.startswith(("file:", "data:")) for url in tab.requests)
    assert tab.errors == []
    tab.page.close()
