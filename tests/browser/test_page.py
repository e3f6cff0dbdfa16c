"""The page matches the kernel, and no text on it is clipped or overlapping."""

import pytest
from playwright.sync_api import expect

from devtools.examples import EXAMPLES
from tests.browser import page_checker
from tests.browser.gestures import GESTURES, PLAYABLE_WIDGETS, perform_gesture, use_each_control
from tests.browser.page_checker import VIEWPORT_WIDTHS, find_accessibility_violations

pytestmark = pytest.mark.browser
# Long names, extreme magnitudes and an hourly index, which stress the layout.
EXTREME_DATA_CODE = """
pair = edm.systems.coupled_logistic(240, 0.05) * [3e6, 2e-5] + [1e8, 0]
pair.columns = ["Chlorophyll a, surface layer (mg per m3)", "Daphnia longispina (individuals per litre)"]
pair.index = pd.date_range("2020-03-01 06:00", periods=240, freq="h", name="sampled at")
"""
SPECIAL_PAGES = {
    "SideBySide": (
        "x = edm.datasets.nino(); edm.SideBySide(edm.AttractorViewer(x), edm.NeighbourHighlighter(x))"
    ),
    "extreme series": f"{EXTREME_DATA_CODE}edm.NeighbourHighlighter(pair.iloc[:, 0])",
    "extreme pair": f"{EXTREME_DATA_CODE}edm.CCMAnimator(pair, E=2)",
    "extreme lags": f"{EXTREME_DATA_CODE}edm.AttractorViewer(pair.iloc[:, 0])",
    "extreme slopes": f"{EXTREME_DATA_CODE}edm.ThetaSlider(pair.iloc[:, 1], theta=0.25)",
}
GET_CONTROL_POSITIONS_JS = """widget => Object.fromEntries(
[...widget.querySelectorAll('.edm-control')].flatMap((control, index) => {
    const input = control.querySelector('.noUi-base, select, input, button');
    const box = input?.getBoundingClientRect(), origin = widget.getBoundingClientRect();
    return input ? [[index, [box.left - origin.left, box.top - origin.top].map(Math.round).join()]] : [];
}))"""


def check_tour(tab):
    """Step through the tour of `w`; each stage must have no defects and at most two controls."""
    stage_count = int(tab.execute_code("print(len(w.stages))"))
    status = expect(tab.widget.locator(".edm-tour [role=status]"))
    for stage in range(1, stage_count):
        status.to_contain_text(f"{stage} of {stage_count}")
        assert tab.find_defects() == [], stage
        assert tab.widget.locator(".edm-control:visible").count() <= 2
        tab.widget.get_by_role("button", name="Next").click()
    status.to_contain_text("All together")


def check_accessibility(tab):
    """Assert that axe-core finds no serious violation, and that each figure has a text alternative."""
    assert find_accessibility_violations(tab) == []
    for figure in tab.widget.locator(".bqplot").all():
        expect(figure).to_have_role("img")
        assert len(figure.get_attribute("aria-label")) > 20


def check_each_control(tab, widths=None):
    """After each control is used, the page matches the kernel and no control has moved."""
    initial = tab.widget.evaluate(GET_CONTROL_POSITIONS_JS)
    for description in use_each_control(tab):
        assert tab.find_defects(widths=widths) == [], description
        current = tab.widget.evaluate(GET_CONTROL_POSITIONS_JS)
        assert {key: current[key] for key in initial if key in current}.items() <= initial.items(), (
            description
        )


@pytest.mark.parametrize("name", EXAMPLES)
def test_tour_gestures_and_controls(show_widget, name):
    index = list(EXAMPLES).index(name)
    code = f"n = 300\nw = {EXAMPLES[name]}; w.tour = True; w"
    tab = show_widget(
        code, width=VIEWPORT_WIDTHS[index % len(VIEWPORT_WIDTHS)], height=2000, dark=index % 2 == 1
    )
    check_tour(tab)
    assert tab.find_defects(widths=VIEWPORT_WIDTHS) == []
    check_accessibility(tab)
    for action, target in GESTURES[name]:
        with tab.expect_redraw():
            perform_gesture(tab, action, target)
    assert tab.widget.locator(".edm-error").count() == 0
    check_each_control(tab)
    if name in PLAYABLE_WIDGETS:
        with tab.expect_redraw():
            tab.toggle_play()
    assert tab.errors == []


@pytest.mark.parametrize("name", SPECIAL_PAGES)
def test_special_page_has_no_defects(show_widget, name):
    tab = show_widget(SPECIAL_PAGES[name], width=VIEWPORT_WIDTHS[0], height=2000)
    assert tab.find_defects(widths=VIEWPORT_WIDTHS) == []
    assert tab.errors == []


@pytest.mark.release
@pytest.mark.parametrize("name", EXAMPLES | SPECIAL_PAGES)
def test_every_control_at_every_width(show_widget, name):
    tab = show_widget(f"n = 300\n{(EXAMPLES | SPECIAL_PAGES)[name]}", height=2000)
    assert tab.find_defects(widths=VIEWPORT_WIDTHS) == []
    check_each_control(tab, VIEWPORT_WIDTHS)
    assert tab.errors == []


def test_workbench_steps_have_no_defects(show_widget):
    code = f"{EXTREME_DATA_CODE}edm.Workbench(pair.assign(third=edm.systems.ricker(240).to_numpy()))"
    tab = show_widget(code, height=2400)
    for button in tab.widget.locator(".widget-toggle-button").all():
        button.click()
        tab.page.wait_for_timeout(300)
        tab.wait_until_stable()
        assert tab.find_defects(widths=VIEWPORT_WIDTHS[::2]) + find_accessibility_violations(tab) == [], (
            button.inner_text()
        )
    assert tab.errors == []


def test_playback_shows_no_transient_wrong_ticks(show_widget):
    tab = show_widget("edm.AttractorViewer(edm.systems.lorenz(400).x, E=2, time=250)")
    tab.toggle_play()
    tab.get_control("time").get_by_text("399").wait_for()
    assert tab.find_defects() == []


def test_checker_detects_injected_defects(show_widget, monkeypatch):
    inject_defects_js = """widget => {
        widget.querySelector('.tick text').textContent = '8638';
        widget.querySelector('.widget-readout').textContent = '540';
        widget.querySelector('.edm-caption .widget-html-content').textContent = 'rho is 0.123';
        widget.querySelector('.axislabel').setAttribute('y', 14);
        widget.querySelector('.axislabel').textContent = 'a long title '.repeat(8);
        widget.querySelector('table').style.width = '2000px';
    }"""
    tab = show_widget("edm.NeighbourHighlighter(edm.systems.ricker())")
    assert tab.find_defects() == []
    tab.page.wait_for_timeout(1000)
    monkeypatch.setattr(page_checker, "SYNC_TIMEOUT_SECONDS", 0)
    tab.widget.evaluate(inject_defects_js)
    messages = " ".join(tab.find_defects(widths=[1280]))
    expected_fragments = (
        "tick label '8638'",
        "has the axes",
        "control row displays",
        "omits the result",
        "table overflows",
        "overlapping",
    )
    for fragment in expected_fragments:
        assert fragment in messages
