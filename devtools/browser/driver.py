"""Drive JupyterLab and Voila in Chromium, or another host that EDM_WIDGETS_HOST names.

The browser tests, the benchmarks and the manual's pictures use this.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
import uuid
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

CHROMIUM_PATH = os.environ.get("EDM_WIDGETS_BROWSER") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", "chrome"])), None
)
HOST = os.environ.get("EDM_WIDGETS_HOST")  # "firefox" replaces Chromium; "notebook" replaces JupyterLab
SERVER_PYTHON = os.environ.get("EDM_WIDGETS_PYTHON", sys.executable)  # the interpreter that runs the servers
WHEEL_PYTHON = os.environ.get("EDM_WIDGETS_WHEEL_PYTHON", SERVER_PYTHON)  # for the lessons and demos
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
LAB_OPTIONS = [  # the last two stop JupyterLab's requests to the internet
    "--expose-app-in-browser",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
PRELUDE = "import numpy as np, pandas as pd, ipywidgets, edm_widgets as edm\n"
TIMEOUT_MS = 90_000
NOTEBOOK_PANEL_JS = "window.jupyterapp?.shell.currentWidget"
EXECUTE_CODE_JS = f"""async code => {{
    const future = {NOTEBOOK_PANEL_JS}.sessionContext.session.kernel.requestExecute({{code, silent: true}});
    let stdout = '';
    future.onIOPub = ({{content}}) => {{ if (content.name === 'stdout') stdout += content.text; }};
    const {{content}} = await future.done;
    if (content.status !== 'ok') throw new Error(content.traceback.join('\\n'));
    return stdout;
}}"""


def find_free_port():
    """Return a TCP port that is unused on the loopback interface."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def launch_browser():
    """Yield a headless Chromium, or Firefox if `HOST` is "firefox"."""
    if HOST == "firefox":
        from .firefox import launch_firefox  # Selenium is in the `hosts` extra

        with launch_firefox() as firefox:
            yield firefox
        return
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=CHROMIUM_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def run_server(command, directory, **environment):
    """Run `command` with temporary Jupyter directories, and yield the URL that it logs, with its token."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory_variables = [
            "JUPYTER_CONFIG_DIR",
            "JUPYTER_RUNTIME_DIR",
            "JUPYTERLAB_SETTINGS_DIR",
            "JUPYTERLAB_WORKSPACES_DIR",
        ]
        environment = (
            os.environ
            | {name: str(Path(temporary_directory) / name) for name in directory_variables}
            | environment
        )
        log_path = Path(temporary_directory) / "log"
        with log_path.open("w") as file:
            server = subprocess.Popen(
                command, cwd=directory, env=environment, stdout=file, stderr=subprocess.STDOUT
            )
        try:
            yield _wait_for_server_url(server, log_path)
        finally:
            server.terminate()
            server.wait(60)


@contextmanager
def serve_directory(directory):
    """Serve the static files of `directory` over HTTP, and yield the base URL."""
    handler = partial(SimpleHTTPRequestHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _wait_for_server_url(server, log_path):
    """Poll until the `server` process logs its URL and responds to a request, and return the URL."""
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    proxyless_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while server.poll() is None and time.monotonic() < deadline:
        if match := re.search(r"(http://127\.0\.0\.1:\d+)\S*token=\w+", log_path.read_text()):
            try:
                proxyless_opener.open(match[1] + "/api", timeout=5).close()
                return match[0]
            except urllib.error.HTTPError:
                return match[0]
            except OSError:
                pass
        time.sleep(0.2)
    raise RuntimeError(f"The server did not start:\n{log_path.read_text()}")


@contextmanager
def run_course_server(browser, directory, python=SERVER_PYTHON, **environment):
    """Run `edm-widgets course` in `directory`, and yield its `JupyterServer`."""
    command = [
        python,
        "-m",
        "edm_widgets",
        "course",
        str(directory),
        "--no-browser",
        f"--port={find_free_port()}",
    ]
    with run_server([*command, *LAB_OPTIONS], directory, **environment) as url:
        yield JupyterServer(browser, url, Path(directory))


@contextmanager
def run_default_server(browser, directory, **environment):
    """Run Jupyter without the settings of `edm-widgets course`, and yield its `JupyterServer`."""
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", *LAB_OPTIONS]
    module = "notebook" if HOST == "notebook" else "jupyterlab"
    with run_server(
        [SERVER_PYTHON, "-m", module, *options, f"--port={find_free_port()}"], directory, **environment
    ) as url:
        yield JupyterServer(browser, url, Path(directory))


@contextmanager
def run_jupyterlab(**environment):
    """Launch a browser and a server in a temporary directory, and yield the `JupyterServer`."""
    run_lab_server = run_default_server if HOST == "notebook" else run_course_server
    with (
        tempfile.TemporaryDirectory() as directory,
        launch_browser() as browser,
        run_lab_server(browser, directory, **environment) as server,
    ):
        yield server


class Tab:
    """A browser tab that records console errors and request URLs.

    `page` is the Playwright page. Methods act on the locator `widget`, initially the first widget.
    """

    def __init__(self, browser, url, width=1280, height=1000):
        self.page = browser.new_page(viewport={"width": width, "height": height})
        self.page.set_default_timeout(TIMEOUT_MS)
        self.errors, self.requests = [], []
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.widget = self.page.locator(".edm").first

    def get_svg(self):
        """Return the concatenated SVG markup of the widget's figures."""
        return self.widget.evaluate(
            "widget => [...widget.querySelectorAll('.bqplot svg')].map(svg => svg.innerHTML).join()"
        )

    def wait_for_frames(self, count=4):
        """Wait for `count` animation frames."""
        for _ in range(count):
            self.page.evaluate("new Promise(requestAnimationFrame)")

    def wait_until_stable(self):
        """Wait until the SVG is unchanged for 300 ms and no busy indicator is visible, and return it."""
        self.widget.wait_for()
        previous = None
        for _ in range(TIMEOUT_MS // 300):
            self.page.wait_for_timeout(300)
            current = self.get_svg()
            if current == previous and not self.page.locator(".edm-busy:visible").count():
                return current
            previous = current
        raise TimeoutError(f"The widget's SVG was not stable within {TIMEOUT_MS} ms.")

    @contextmanager
    def expect_redraw(self):
        """Assert that the block changes the widget's SVG within 30 s."""
        previous = self.wait_until_stable()
        yield
        for _ in range(300):
            if self.get_svg() != previous:
                return
            self.page.wait_for_timeout(100)
        raise AssertionError("The widget's SVG did not change within 30 s.")

    def get_control(self, label):
        return self.widget.locator(".edm-control").filter(has=self.page.locator(f'label:text-is("{label}")'))

    def get_panel_point(self, panel_index, x_fraction=0.5, y_fraction=0.5):
        """Scroll a figure into view, and return the viewport (x, y) at fractions from its top left."""
        figure = self.widget.locator(".bqplot").nth(panel_index)
        figure.scroll_into_view_if_needed()
        box = figure.bounding_box()
        return box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]

    def drag_mouse(self, start, offset, steps=8):
        """Drag from the point `start` by `offset`, both (x, y) in pixels."""
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + offset[0], start[1] + offset[1], steps=steps)
        self.page.mouse.up()

    def drag_slider(self, label, pixels):
        """Drag a slider's handle to the right by `pixels`."""
        box = self.get_control(label).locator(".noUi-handle").bounding_box()
        self.drag_mouse((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), (pixels, 0))

    def press_slider_key(self, label, key):
        self.get_control(label).locator(".noUi-handle").press(key)

    def type_value(self, label, text):
        """Set a slider as the lessons instruct: click its readout, type `text`, and press Enter."""
        self.get_control(label).locator(".widget-readout").click()
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")

    def upload_file(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.widget.locator(".widget-upload").click()
        chooser.value.set_files(path)

    def toggle_play(self):
        self.widget.locator(".widget-play button").first.click()


class NotebookTab(Tab):
    """A tab with a notebook open in JupyterLab."""

    def run_command(self, name, **arguments):
        """Execute the JupyterLab command `name`, and wait for it to finish."""
        self.page.evaluate(
            "([name, args]) => window.jupyterapp.commands.execute(name, args).then(() => null)",
            [name, arguments],
        )

    def execute_code(self, code):
        """Execute `code` in the notebook's kernel, outside any cell, and return its stdout."""
        return self.page.evaluate(EXECUTE_CODE_JS, code)

    def run_all_cells(self):
        """Run the notebook, and fail if a cell raises or writes to stderr."""
        self.run_command("notebook:run-all-cells")
        if stderr_outputs := self.page.locator(".jp-OutputArea [data-mime-type$='stderr']").all_inner_texts():
            raise AssertionError(stderr_outputs[0][-1500:])

    def close_widgets(self):
        self.run_command("notebook:clear-all-cell-outputs")
        self.execute_code("import ipywidgets; ipywidgets.Widget.close_all()")

    def show_widget(self, code):
        """Run `code` as the first cell, and wait for its widget."""
        self.page.evaluate(
            f"code => {NOTEBOOK_PANEL_JS}.content.widgets[0].model.sharedModel.setSource(code)",
            PRELUDE + code,
        )
        self.errors.clear()
        self.widget = self.page.locator(".edm").first
        self.run_all_cells()
        self.wait_until_stable()

    def set_theme(self, dark):
        self.run_command("apputils:change-theme", theme="JupyterLab Dark" if dark else "JupyterLab Light")
        self.page.wait_for_function(f"document.body.dataset.jpThemeLight === '{str(not dark).lower()}'")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def save_notebook(self):
        self.page.evaluate(f"{NOTEBOOK_PANEL_JS}.context.save()")


class JupyterServer:
    """A running Jupyter server with the root `directory`, whose notebooks are opened in `browser`."""

    def __init__(self, browser, url, directory):
        self.browser, self.directory = browser, directory
        self.base_url, self.token = re.match(r"(http://[^/]+)\S*token=(\w+)", url).groups()

    def get_url(self, name):
        """Return the URL that opens the notebook `name` in a new workspace."""
        route = "notebooks" if HOST == "notebook" else f"lab/workspaces/{uuid.uuid4().hex}/tree"
        return f"{self.base_url}/{route}/{name}?token={self.token}"

    @contextmanager
    def open_notebook(self, name, width=1280, height=1000, dark=False, sidebar=False):
        """Yield a `NotebookTab` once its kernel is idle, and shut the kernel down afterwards.

        The file browser is collapsed unless `sidebar` is set.
        """
        tab = NotebookTab(self.browser, self.get_url(name), width, height)
        page = tab.page
        try:
            page.wait_for_function(f"{NOTEBOOK_PANEL_JS}?.sessionContext?.session?.kernel?.status === 'idle'")
            tab.set_theme(dark)
            if not sidebar:
                page.evaluate("window.jupyterapp.shell.collapseLeft()")
            tab.errors.clear()  # JupyterLab logs errors when it starts without a network
            yield tab
            page.evaluate(f"{NOTEBOOK_PANEL_JS}.sessionContext.shutdown()")
        finally:
            page.close()

    def create_notebook(self, code):
        """Write a notebook with `code` as its only cell, and return its file name."""
        name = f"{uuid.uuid4().hex[:8]}.ipynb"
        cell = nbformat.v4.new_code_cell(PRELUDE + code, metadata={"jupyter": {"source_hidden": True}})
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=metadata), self.directory / name)
        return name

    @contextmanager
    def show_widget(self, code, **options):
        """Run `code` in a new notebook, and yield the tab once its widget is stable."""
        with self.open_notebook(self.create_notebook(code), **options) as tab:
            tab.run_all_cells()
            tab.widget.wait_for()
            tab.page.wait_for_timeout(500)
            tab.wait_until_stable()
            yield tab
