"""Compare a rendered page with the kernel's state, and check its layout and accessibility."""

import json
import math
import time
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

DIRECTORY = Path(__file__).parent
PAGE_STATE_JS = (DIRECTORY / "page_state.js").read_text("utf-8")
VIEWPORT_WIDTHS = 700, 1024, 1280
SYNC_TIMEOUT_SECONDS = 8  # for the page to receive the kernel's state
LOAD_EXPECTED_STATE = (
    f"_expected_state = __import__('runpy').run_path({str(DIRECTORY / 'expected_state.py')!r})"
)


class PageChecker:
    """Check the widgets in a notebook tab. Create it before running cells, so that it records every tick."""

    def __init__(self, tab):
        self.tab = tab
        tab.page.evaluate(PAGE_STATE_JS)
        tab.execute_code(f"{LOAD_EXPECTED_STATE}; _expected_state['record_tick_labels']()")

    def reset_tick_history(self):
        self.tab.page.evaluate("pageState.resetTickHistory()")
        self.tab.execute_code("_expected_state['tick_history'].clear()")

    def find_defects(self, widget=None, widths=None):
        """Return a message for each state mismatch or layout defect inside the locator `widget`.

        `widget` defaults to `tab.widget`, and `widths` to the current viewport width, which is restored.
        """
        page, defects = self.tab.page, []
        viewport = page.viewport_size
        for width in sorted(widths or [viewport["width"]], key=lambda width: width != viewport["width"]):
            page.set_viewport_size(viewport | {"width": width})
            defects += [
                f"{width} px: {defect}" for defect in self._find_persistent_defects(widget or self.tab.widget)
            ]
        page.set_viewport_size(viewport)
        self.tab.wait_for_frames()
        return defects

    def _find_persistent_defects(self, widget):
        """Poll until there are no defects, or return those that remain after `SYNC_TIMEOUT_SECONDS`."""
        deadline = time.monotonic() + SYNC_TIMEOUT_SECONDS
        while True:
            expected = json.loads(self.tab.execute_code("_expected_state['print_expected_state']()"))
            self.tab.wait_for_frames()
            defects = list(self._find_current_defects(widget, expected))
            if not defects or time.monotonic() > deadline:
                return defects

    def _find_current_defects(self, widget, expected):
        for text in set(self.tab.page.evaluate("pageState.getTickHistory()")) - set(expected["tick_history"]):
            yield f"unexpected tick label {text!r} was displayed"
        yield from widget.evaluate("widget => pageState.findLayoutDefects(widget)")
        explorers = widget.evaluate(
            "widget => [...widget.querySelectorAll('.edm-caption')].map(caption =>"
            " pageState.readExplorer(caption.closest('.edm')))"
        )
        for actual in explorers:
            if actual["id"] in expected["explorers"]:
                yield from find_mismatches(actual, expected["explorers"][actual["id"]])
            else:
                yield f"the kernel has no explorer with the class {actual['id']!r}"


def find_accessibility_violations(tab):
    """Return (rule, HTML, summary) for each serious or critical axe-core violation in the widgets."""
    tab.page.wait_for_timeout(300)  # the widget's script sets ARIA labels shortly after each DOM change
    violations = Axe().run(tab.page, context=".edm").response["violations"]
    return [
        (violation["id"], node["html"][:200], node["failureSummary"][:300])
        for violation in violations
        for node in violation["nodes"]
        if violation["impact"] in ("serious", "critical")
    ]


def find_mismatches(actual, expected):
    """Yield a message for each difference between an explorer's displayed and expected state."""
    for field in "caption", "error":
        if actual[field] != expected[field]:
            yield f"the {field} is {actual[field]!r}, expected {expected[field]!r}"
    for caption_value in expected["caption_values"]:
        if caption_value not in actual["caption"]:
            yield f"the caption omits the result value {caption_value}"
    for label, actual_value in actual["controls"].items():
        expected_value = expected["controls"][label]
        if actual_value != expected_value and _parse_number(actual_value) != pytest.approx(
            expected_value, rel=1e-5
        ):
            yield f"control {label} displays {actual_value!r}, expected {expected_value!r}"
    actual_titles = [panel["title"] for panel in actual["panels"]]
    expected_titles = [panel["title"] for panel in expected["panels"]]
    if actual_titles != expected_titles:
        yield f"the panel titles are {actual_titles}, expected {expected_titles}"
        return
    for actual_panel, expected_panel in zip(actual["panels"], expected["panels"], strict=True):
        title, expected_cells = expected_panel["title"], expected_panel.get("cells")
        if actual_panel.get("cells") != expected_cells:
            yield f"{title} has the cells {actual_panel.get('cells')}, expected {expected_cells}"
        elif "axes" in expected_panel and not _axes_match(actual_panel["axes"], expected_panel["axes"]):
            yield f"{title} has the axes {actual_panel['axes']}, expected {expected_panel['axes']}"


def _parse_number(text):
    try:
        return float(text.replace("−", "-"))
    except ValueError, AttributeError:
        return None


def _axes_match(actual, expected):
    """Return whether the labels match and each displayed tick is within 2% of its expected position.

    Crowded ticks may be omitted, as long as two remain.
    """

    def axis_matches(actual_axis, expected_axis):
        tick_fractions = {text: fraction for fraction, text in expected_axis["ticks"]}
        return (
            actual_axis["label"] == expected_axis["label"]
            and len(actual_axis["ticks"]) >= min(2, len(tick_fractions))
            and all(
                abs(fraction - tick_fractions.get(text, math.inf)) < 0.02
                for fraction, text in actual_axis["ticks"]
            )
        )

    return len(actual) == len(expected) and all(map(axis_matches, actual, expected, strict=True))
