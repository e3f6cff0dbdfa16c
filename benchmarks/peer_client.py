"""Call functions in the worker: one long-lived process of the peers' environment.

Each call blocks, so the two processes never compute at once. The worker inherits the CPU affinity.
"""

import atexit
import functools
import subprocess
import sys

from devtools.paths import ROOT

from .peer_environment import CREATE_COMMAND, ENVIRONMENT_DIRECTORY, PEER_PYTHON
from .timing import describe_machine
from .worker.protocol import receive_message, send_message


@functools.cache
def _get_worker():
    if not PEER_PYTHON.exists():
        sys.exit(f"There is no peer environment at {ENVIRONMENT_DIRECTORY}. Create it with: {CREATE_COMMAND}")
    worker = subprocess.Popen(
        [PEER_PYTHON, "-m", "benchmarks.worker"], cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    atexit.register(worker.communicate)  # closes its stdin, and waits for it to exit
    return worker


def call_in_worker(function_name, *arguments):
    """`function_name` is "module:function", relative to the benchmarks package."""
    worker = _get_worker()
    try:
        send_message(worker.stdin, (function_name, arguments))
        return receive_message(worker.stdout)
    except BrokenPipeError, EOFError:
        sys.exit(
            f"The worker exited with status {worker.wait()} in {function_name}."
            f" If a peer is missing, recreate the environment with: {CREATE_COMMAND}"
        )


def describe_environments(peer_packages, local_packages=()):
    """Describe the machine, and the versions of Python and of the packages in each environment."""
    peer_versions = call_in_worker("timing:describe_versions", *peer_packages)
    return f"{describe_machine(*local_packages)}; peers on {peer_versions}"
