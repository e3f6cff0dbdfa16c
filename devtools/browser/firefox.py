"""Adapt Selenium to the subset of Playwright's API that the page checks use, under Playwright's names.

Playwright drives only its own patched Firefox, so a stock Firefox needs Selenium and geckodriver.
"""

import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.select import Select

from devtools.programs import find_program

FIND_ELEMENTS_JS = (Path(__file__).parent / "firefox.js").read_text("utf-8")
EVALUATE_JS = """
const result = window.eval(arguments[0]);
return typeof result === 'function' ? result(...[...arguments].slice(1)) : result;
"""


@contextmanager
def launch_firefox():
    """Yield a `Browser` for a headless Firefox."""
    options = webdriver.FirefoxOptions()
    options.binary_location = find_program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.enable_bidi = True
    with webdriver.Firefox(options, webdriver.FirefoxService(find_program("geckodriver"))) as session:
        yield Browser(session)


class Browser:
    """Adapter for Playwright's `Browser`. It supports one open page at a time."""

    def __init__(self, session):
        self.session, self.initial_window, self.listeners = session, session.current_window_handle, {}
        session.script.add_console_message_handler(self._handle_console_entry)
        session.script.add_javascript_error_handler(lambda entry: self._emit_event("pageerror", entry.text))

    def _handle_console_entry(self, entry):
        self._emit_event("console", SimpleNamespace(type=entry.level, text=entry.text))

    def _emit_event(self, event, payload):
        if event in self.listeners:
            self.listeners[event](payload)

    def new_page(self, viewport):
        self.session.switch_to.new_window("tab")
        page = Page(self)
        page.set_viewport_size(viewport)
        return page


class Page:
    """Adapter for Playwright's `Page`."""

    def __init__(self, browser):
        self.browser, self.session, self.mouse = browser, browser.session, Mouse(browser.session)

    def set_default_timeout(self, milliseconds):
        self.timeout_seconds = milliseconds / 1000
        self.session.set_script_timeout(self.timeout_seconds)

    def on(self, event, listener):
        self.browser.listeners[event] = listener

    def goto(self, url):
        self.session.get(url)

    def close(self):
        self.session.close()
        self.session.switch_to.window(self.browser.initial_window)

    def set_viewport_size(self, size):
        self.viewport_size = size
        self.session.browsing_context.set_viewport(context=self.session.current_window_handle, viewport=size)

    def evaluate(self, code, *arguments):
        return self.session.execute_script(EVALUATE_JS, code, *arguments)

    def wait_until(self, condition):
        """Poll `condition` until its result is truthy, and return that result."""
        deadline = time.monotonic() + self.timeout_seconds
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The condition was still false after {self.timeout_seconds} s.")
            time.sleep(0.05)
        return result

    def wait_for_function(self, code):
        self.wait_until(lambda: self.evaluate(code))

    def wait_for_timeout(self, milliseconds):
        time.sleep(milliseconds / 1000)

    def locator(self, selector):
        return Locator(self, []).locator(selector)


class Mouse:
    """Adapter for Playwright's `Mouse`."""

    def __init__(self, session):
        self.session, self.position = session, (0, 0)

    @contextmanager
    def _perform_pointer_actions(self):
        actions = ActionBuilder(self.session, duration=0)
        yield actions.pointer_action
        actions.perform()

    def move(self, x, y, steps=1):
        with self._perform_pointer_actions() as pointer:
            for waypoint in np.linspace(self.position, (x, y), steps + 1)[1:]:
                pointer.move_to_location(*waypoint.round().tolist())
        self.position = x, y

    def down(self):
        with self._perform_pointer_actions() as pointer:
            pointer.pointer_down()

    def up(self):
        with self._perform_pointer_actions() as pointer:
            pointer.pointer_up()

    def click(self, x, y):
        self.move(x, y)
        with self._perform_pointer_actions() as pointer:
            pointer.click()


class Locator:
    """Adapter for Playwright's `Locator`: a list of query steps that firefox.js evaluates on each use."""

    def __init__(self, page, steps):
        self.page, self.steps = page, steps

    def _append_step(self, *step):
        return Locator(self.page, [*self.steps, step])

    def _find_elements(self):
        return self.page.evaluate(FIND_ELEMENTS_JS, self.steps)

    def _wait_for_element(self):
        return self.page.wait_until(self._find_elements)[0]

    def locator(self, selector):
        return self._append_step("select", selector)

    def filter(self, has):
        return self._append_step("has", has.steps)

    def get_by_text(self, text):
        return self._append_step("text", text)

    def nth(self, index):
        return self._append_step("nth", index)

    @property
    def first(self):
        return self.nth(0)

    def count(self):
        return len(self._find_elements())

    def all(self):
        return [self.nth(index) for index in range(self.count())]

    def wait_for(self, state="visible"):
        visible_elements = self._append_step("visible")
        self.page.wait_until(lambda: not self.count() if state == "detached" else visible_elements.count())

    def evaluate(self, function):
        return self.page.evaluate(function, self._wait_for_element())

    def all_inner_texts(self):
        return self.page.evaluate(
            "elements => elements.map(element => element.innerText)", self._find_elements()
        )

    def inner_text(self):
        return self.evaluate("element => element.innerText")

    def get_attribute(self, name):
        return self._wait_for_element().get_dom_attribute(name)

    def bounding_box(self):
        return self.evaluate("element => element.getBoundingClientRect().toJSON()")

    def scroll_into_view_if_needed(self):
        self.evaluate("element => element.scrollIntoView({block: 'nearest'})")

    def click(self, position=None):
        self.wait_for()
        self.scroll_into_view_if_needed()
        box = self.bounding_box()
        position = position or {"x": box["width"] / 2, "y": box["height"] / 2}
        self.page.mouse.click(box["x"] + position["x"], box["y"] + position["y"])

    def select_option(self, index):
        Select(self._wait_for_element()).select_by_index(index)
