"""Ctrl+C in a pseudo-terminal stops JupyterLab or Voila, and all its child processes."""

import os
import sys
import time
import urllib.error
import urllib.request

import psutil
import pytest
from jupyter_client import BlockingKernelClient

from devtools.browser.driver import SERVER_PYTHON, find_free_port

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="no pseudo-terminal")
NO_PROXY_OPENER = urllib.request.build_opener(
    urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def start_kernel(command, base_url, token):
    """Request a kernel from JupyterLab's API, or a page from Voila. Return None if the server is not up."""
    path, data = ("/api/kernels", b"{}") if command == "course" else ("/", None)
    try:
        return NO_PROXY_OPENER.open(f"{base_url}{path}?token={token}", data, timeout=90)
    except ConnectionError:
        return None
    except urllib.error.URLError as error:
        if isinstance(error.reason, ConnectionError):
            return None
        raise


def find_kernel_processes(server):
    return [process for process in server.children() if "ipykernel_launcher" in process.cmdline()]


def wait_until_ready(kernel):
    client = BlockingKernelClient(connection_file=kernel.cmdline()[-1])
    client.load_connection_file()
    client.kernel_info(reply=True, timeout=90)
    client.stop_channels()


@pytest.mark.integration
@pytest.mark.parametrize("command", ["course", "demo"])
def test_control_c_leaves_no_process_and_no_traceback(command, tmp_path):
    isolated_environment = {
        name: str(tmp_path / name) for name in ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR")
    }
    isolated_environment["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")  # so that compilation is still running
    arguments = ["-m", "edm_widgets", command, "--no-browser", f"--port={find_free_port()}"]
    terminal = pexpect.spawn(
        SERVER_PYTHON,
        arguments,
        cwd=tmp_path,
        env=os.environ | isolated_environment,
        timeout=90,
        encoding="utf-8",
    )
    server, descendants = psutil.Process(terminal.pid), []
    try:
        terminal.expect(r"(http://127\.0\.0\.1:\d+)\S*token=(\w+)\s")
        wait_until(lambda: start_kernel(command, *terminal.match.groups()))
        wait_until(lambda: find_kernel_processes(server))
        wait_until_ready(find_kernel_processes(server)[0])
        descendants = server.children(recursive=True)

        terminal.sendintr()
        output = ""
        if command == "course":
            terminal.expect(r"y/\[n\]")  # JupyterLab asks for confirmation
            output = terminal.before
            terminal.sendintr()
        terminal.expect(pexpect.EOF)
        assert "Traceback" not in output + terminal.before
        terminal.wait()
        wait_until(lambda: not [process for process in descendants if is_alive(process)])
    finally:
        for process in filter(is_alive, [server, *descendants]):
            process.kill()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
