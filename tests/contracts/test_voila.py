"""What demos/server.py and our template assume of Voila."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from jupyter_core.paths import jupyter_path

from edm_widgets.demos.server import DEMO_EXTENSIONS

# In its own process, because Voila is a singleton that installs signal handlers.
SERVE_UNTIL_OPENED = """
import os, signal, sys, webbrowser
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from edm_widgets.demos.server import serve_demos

def open_and_interrupt(url):
    print("opened", url, flush=True)
    os.kill(os.getpid(), signal.SIGINT)

async def record_shutdown(self, now=False):
    print("shutdown now", now)

webbrowser.open, AsyncMappingKernelManager.shutdown_all = open_and_interrupt, record_shutdown
serve_demos([sys.argv[1], "--Voila.ip=127.0.0.1", "--Voila.auto_token=True", "--Voila.open_browser=True"])
"""


def find_jupyter_data_paths(*parts):
    return [path for path in map(Path, jupyter_path(*parts)) if path.exists()]


@pytest.mark.skipif(sys.platform == "win32", reason="os.kill cannot send SIGINT")
def test_voila_opens_a_url_with_the_token_and_kills_its_kernels_on_interrupt(tmp_path):
    command = [sys.executable, "-c", SERVE_UNTIL_OPENED, str(tmp_path)]
    process = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert process.returncode == 0, process.stderr
    assert "Traceback" not in process.stderr
    opened, shutdown = process.stdout.splitlines()
    assert opened.startswith("opened http://127.0.0.1:")
    assert len(opened.partition("?token=")[2]) > 20
    assert shutdown == "shutdown now True"


def test_the_lab_template_has_the_block_that_ours_overrides():
    template = find_jupyter_data_paths("voila", "templates", "lab", "index.html.j2")[0]
    assert "block notebook_css" in template.read_text("utf-8")


@pytest.mark.parametrize("name", DEMO_EXTENSIONS)
def test_an_allowed_extension_is_installed_under_its_name(name):
    manifests = find_jupyter_data_paths("labextensions", name, "package.json")
    manifests += find_jupyter_data_paths("voila", "labextensions", name, "package.json")
    assert {json.loads(path.read_bytes())["name"] for path in manifests} == {name}
