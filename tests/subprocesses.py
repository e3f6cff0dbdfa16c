"""Run code in a fresh interpreter, for tests of imports, caches and process-wide state."""

import os
import subprocess
import sys


def run_python(code, **environment):
    """Run `code` with additional environment variables, require success, and return stdout plus stderr."""
    process = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    return process.stdout + process.stderr
