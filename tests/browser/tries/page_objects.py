"""Page objects that operate a lesson's widgets and read what they display.

Each action blocks until the page shows its result, so a plain `assert` may follow it.
"""

import base64
import copy
import io
import json
import re
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from devtools.browser.driver import NOTEBOOK_PANEL_JS, TIMEOUT_MS

READ_PANELS_JS = (Path(__file__).parent / "read_panels.js").read_text("utf-8")
VIEWPORT_HEIGHT = 1500  # pixels: fits the tallest widget, and paints much faster than a whole lesson
WAIT_FOR_WIDGETS_CODE = """
import ipywidgets as _ipywidgets
from edm_widgets.widgets.core.reactive import ReactiveWidget as _ReactiveWidget
for _widget in list(_ipywidgets.widgets.widget._instances.values()):
    if isinstance(_widget, _ReactiveWidget):
        _widget.wait()
"""


def parse_number(text):
    return float(text.replace("−", "-").replace(",", ""))


def compute_correlation(points):
    """Return the Pearson correlation of the x and y of `points`, shaped (n, 2)."""
    return np.corrcoef(points.T)[0, 1]


def interpolate_line(line, x):
    """Linearly interpolate the y of `line`, shaped (n, 2), at `x`."""
    return np.interp(x, *line.T)


def wait_until(condition, description):
    """Poll `condition` until it is true. It needs no sleep: each call is a round trip to the browser."""
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not condition():
        assert time.monotonic() < deadline, f"Timed out after {TIMEOUT_MS} ms waiting until {description}."


class Axis:
    """A linear or logarithmic map between axis fractions (0 to 1) and data values, fitted to the ticks.

    With fewer than two numeric ticks, it is the identity.
    """

    def __init__(self, label, ticks):
        self.label = label
        numeric_ticks = [
            (fraction, parse_number(text)) for fraction, text in ticks if re.fullmatch(r"[-−]?[\d,.]+", text)
        ]
        fractions, values = np.transpose(numeric_ticks if len(numeric_ticks) > 1 else [(0, 0), (1, 1)])
        self.ticks = sorted(value for _, value in numeric_ticks)
        self.is_logarithmic = values.min() > 0 and np.corrcoef(fractions, values)[0, 1] < 0.99
        self.slope, self.intercept = np.polyfit(
            fractions, np.log(values) if self.is_logarithmic else values, 1
        )

    def to_value(self, fraction):
        linear_value = self.intercept + self.slope * fraction
        return np.exp(linear_value) if self.is_logarithmic else linear_value

    def to_fraction(self, value):
        return ((np.log(value) if self.is_logarithmic else value) - self.intercept) / self.slope


class Panel:
    """A snapshot of one panel, from the `state` that read_panels.js returns."""

    def __init__(self, state):
        self.state, self.title = state, state["title"]
        self.rows, self.labels = state.get("rows"), state.get("labels")
        self.x, self.y = [Axis(**axis) for axis in state.get("axes", [])] or [None, None]

    def get_marks(self, kind, colour):
        """Return an (n, 2) array in data coordinates for each non-empty mark of this `kind` and `colour`.

        `kind` is "line", "dashed", "dots", "area", "marker" or "ring". `colour` may name a colour ramp.
        """
        return [
            np.column_stack([self.x.to_value(fractions[:, 0]), self.y.to_value(fractions[:, 1])])
            for mark in self.state["marks"]
            if mark["kind"] == kind
            and colour in (mark["colour"], str(mark["colour"]).partition("-")[0])
            and len(fractions := np.array(mark["points"]))
        ]

    def get_points(self, kind, colour):
        """Return the points of all matching marks, concatenated to the shape (n, 2)."""
        return np.vstack([np.empty((0, 2)), *self.get_marks(kind, colour)])

    def get_point(self, kind, colour):
        """Return the (x, y) of the matching point, of which there must be exactly one."""
        (point,) = self.get_points(kind, colour)
        return point

    def get_title_number(self, name):
        """Return the number that follows `name`, such as "rho", in the title."""
        return parse_number(re.search(rf"\b{name} (\S+)", self.title)[1])


class Widget:
    """The page object for one widget in a notebook tab."""

    def __init__(self, tab, element):
        self.tab, self.element, self.page = copy.copy(tab), element, tab.page
        self.tab.widget = element

    def _read_state(self):
        return json.loads(self.element.evaluate(READ_PANELS_JS))

    @property
    def caption(self):
        return self._read_state()["caption"]

    def get_panel(self, title):
        """Return a snapshot of the first panel whose title starts with `title`."""
        panels = self._read_state()["panels"]
        matches = [panel for panel in panels if panel["title"].startswith(title)]
        assert matches, [panel["title"] for panel in panels]
        return Panel(matches[0])

    def get_readout(self, label):
        return self.tab.get_control(label).locator(".widget-readout").inner_text()

    def wait_until_stable(self):
        """Wait until the kernel has no pending computation and two consecutive page states are equal."""
        states = [None]

        def is_stable():
            self.tab.execute_code(WAIT_FOR_WIDGETS_CODE)
            self.tab.wait_for_frames(3)
            states.append(self._read_state())
            return states[-1] == states[-2] and not states[-1]["isBusy"]

        wait_until(is_stable, "the widget is stable")

    @contextmanager
    def _expect_change(self):
        """After the block, wait until the text or the panels have changed and are stable."""

        def read_content():
            return self.element.evaluate("widget => widget.innerText"), self._read_state()

        previous = read_content()
        yield
        wait_until(lambda: read_content() != previous, "the widget changes")
        self.wait_until_stable()

    def _expect_value(self, label, value):
        readout = self.tab.get_control(label).locator(".widget-readout")
        expect(readout).to_have_text(re.compile(f"^{value}$".replace("-", "[-−]")), timeout=TIMEOUT_MS)

    def type_value(self, label, value):
        self.tab.type_value(label, str(value))
        self._expect_value(label, value)
        self.wait_until_stable()

    def increment_slider(self, label):
        """Raise a slider by one step with the right arrow key."""
        with self._expect_change():
            self.tab.press_slider_key(label, "ArrowRight")

    def drag_slider(self, label, fraction):
        """Drag a slider's handle to `fraction` of its track, from 0 to 1."""
        handle, track = (
            self.tab.get_control(label).locator(selector) for selector in (".noUi-handle", ".noUi-base")
        )
        handle.hover()
        box = track.bounding_box()
        overshoot = {0: -10, 1: 10}.get(fraction, 0)  # pixels
        with self._expect_change():
            self.page.mouse.down()
            self.page.mouse.move(box["x"] + fraction * box["width"] + overshoot, box["y"], steps=3)
            self.page.mouse.up()

    def select_option(self, label, option):
        menu = self.element.get_by_label(label, exact=True)
        options = [text.replace("\xa0", " ") for text in menu.locator("option").all_text_contents()]
        with self._expect_change():
            menu.select_option(index=options.index(option))

    def set_checkbox(self, label, checked):
        with self._expect_change():
            self.element.get_by_role("checkbox", name=label).set_checked(checked)

    def click_button(self, button):
        with self._expect_change():
            self.element.locator("button", has_text=button).click()

    def advance_tour(self, until="All together"):
        """Click Next until the tour's status contains the text `until`."""
        status = self.element.locator(".edm-tour [role=status]")
        while until not in (previous := status.inner_text()):
            self.element.locator(".edm-next").click()
            expect(status).not_to_have_text(previous, use_inner_text=True, timeout=TIMEOUT_MS)
        self.wait_until_stable()

    def play_until(self, label, threshold):
        """Start playback, and pause once the slider `label` exceeds `threshold`."""
        self.tab.toggle_play()
        wait_until(lambda: parse_number(self.get_readout(label)) > threshold, f"{label} exceeds {threshold}")
        self.tab.toggle_play()
        self.wait_until_stable()

    def play_to_end(self, label, final_value):
        self.tab.toggle_play()
        self._expect_value(label, final_value)
        self.wait_until_stable()

    def _to_viewport_point(self, title, x, y):
        panel = self.get_panel(title)
        left, bottom, width, height = panel.state["area"]
        return left + panel.x.to_fraction(x) * width, bottom - panel.y.to_fraction(y) * height

    def click_panel(self, title, x, y):
        """Click at the data coordinates (`x`, `y`) in the panel `title`."""
        with self._expect_change():
            self.page.mouse.click(*self._to_viewport_point(title, x, y))

    def rotate_panel(self, title):
        with self._expect_change():
            self.tab.drag_mouse(self._to_viewport_point(title, 0.5, 0.5), (40, 15), steps=3)


class Cell:
    """The code cell at `index` among all cells of an open lesson. Constructing it scrolls it into view."""

    def __init__(self, tab, index):
        self.tab, self.index = tab, index
        tab.page.set_viewport_size(tab.page.viewport_size | {"height": VIEWPORT_HEIGHT})
        tab.page.evaluate(f"index => {NOTEBOOK_PANEL_JS}.content.scrollToItem(index, 'start')", index)
        self.element = tab.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')
        self.element.wait_for()

    def get_widget(self):
        return Widget(self.tab, self.element.locator(".edm").first)

    def get_widget_pair(self):
        """Return the left and right widgets of a `SideBySide`."""
        return [Widget(self.tab, element) for element in self.element.locator(".edm-side-by-side .edm").all()]

    def replace_first_line_and_run(self, line):
        previous_prompt = self.element.locator(".jp-InputPrompt").inner_text()
        self.element.locator(".cm-line").first.click()
        for key in "Home", "Shift+End":
            self.tab.page.keyboard.press(key)
        self.tab.page.keyboard.insert_text(line)
        self.tab.page.keyboard.press("Shift+Enter")
        previous_count = previous_prompt.strip("[]:")
        has_run_js = f"index => {NOTEBOOK_PANEL_JS}.content.widgets[index].model.executionCount"
        has_run_js += f" > {previous_count}"
        self.tab.page.wait_for_function(has_run_js, arg=self.index)

    def get_image(self):
        """Return the cell's image output as RGB integers, shaped (height, width, 3)."""
        data_url = self.element.locator(".jp-RenderedImage img").get_attribute("src")
        image = Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2])))
        return np.asarray(image.convert("RGB"), int)
