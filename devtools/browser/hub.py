"""Run a local JupyterHub with the configuration in docs/hosting.md, and log learners in."""

import os
import re
import secrets
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psutil

from devtools.browser import driver
from devtools.paths import ROOT

# Deployment-specific settings: dummy authentication, no system accounts, and every port on 127.0.0.1.
LOCALHOST_CONFIG = """
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = "{password}"
c.Authenticator.allow_all = True
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {home_template!r}
c.Spawner.http_timeout = c.Spawner.start_timeout = 180
c.Spawner.env_keep = ["PATH", "PYTHONPATH"]
c.Spawner.args += ["--allow-root", "--LabApp.expose_app_in_browser=True"]
"""


def read_documented_config():
    """Return the jupyterhub_config.py listing of docs/hosting.md."""
    return re.search(
        r"(?s)```text\n(# jupyterhub_config.py.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8")
    )[1]


class AuthenticatedBrowser:
    """A browser whose new pages carry one learner's login cookies."""

    def __init__(self, browser, storage_state):
        self.browser, self.storage_state = browser, storage_state

    def new_page(self, **options):
        return self.browser.new_page(storage_state=self.storage_state, **options)


class LearnerServer(driver.JupyterServer):
    """One learner's single-user server."""

    def __init__(self, browser, base_url, directory):
        self.browser, self.base_url, self.directory = browser, base_url, directory

    def get_url(self, name):
        return f"{self.base_url}/lab/workspaces/{uuid.uuid4().hex}/tree/edm-course/{name}"


class Hub:
    """A running JupyterHub."""

    def __init__(self, process, base_url, password, directory):
        self.process, self.base_url, self.password, self.directory = process, base_url, password, directory

    def log_in(self, browser, username):
        """Submit the login form, wait for the first lesson to open, and return the `LearnerServer`."""
        page = browser.new_page()
        page.set_default_timeout(2 * driver.TIMEOUT_MS)
        page.goto(self.base_url)
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password").fill(self.password)
        page.keyboard.press("Enter")
        page.get_by_role("heading", name="Start here").first.wait_for()
        page.wait_for_function(
            f"{driver.NOTEBOOK_PANEL_JS}?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        page.evaluate(f"{driver.NOTEBOOK_PANEL_JS}.sessionContext.shutdown()")
        authenticated_browser = AuthenticatedBrowser(browser, page.context.storage_state())
        page.close()
        return LearnerServer(
            authenticated_browser,
            f"{self.base_url}/user/{username}",
            self.directory / username / "edm-course",
        )

    def get_learner_processes(self):
        """Return a list of processes for each learner: the server, then its kernels."""
        servers = [
            process
            for process in self.process.children()
            if "jupyterhub-singleuser" in " ".join(process.cmdline())
        ]
        return [[process, *process.children(recursive=True)] for process in servers]


@contextmanager
def run_jupyterhub(directory, cores=None):
    """Yield a `Hub`. `cores` lists the CPUs to which it and all its child processes are pinned."""
    ports, password = [driver.find_free_port() for _ in range(3)], secrets.token_hex()
    home_template = str(directory / "{username}")
    config = read_documented_config() + LOCALHOST_CONFIG.format(
        ports=ports, password=password, home_template=home_template
    )
    (directory / "jupyterhub_config.py").write_text(config)
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    affinity_prefix = ["taskset", "--cpu-list", ",".join(map(str, cores))] if cores else []
    with (log_path := directory / "log").open("w") as file:
        command = [*affinity_prefix, sys.executable, "-m", "jupyterhub"]
        process = psutil.Popen(
            command,
            cwd=directory,
            env=os.environ | {"PATH": search_path},
            stdout=file,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + driver.TIMEOUT_MS / 1000
        while "JupyterHub is now running" not in log_path.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log_path.read_text()
            time.sleep(0.2)
        yield Hub(process, f"http://127.0.0.1:{ports[0]}", password, directory)
    finally:
        process.terminate()
        process.wait(120)
