"""Create the peers' virtual environment: python -m benchmarks.peer_environment [interpreter]

kEDM and statsforecast have no builds for Python 3.15, and statsforecast requires pandas < 3,
so they cannot share an environment with edm_widgets.
"""

import os
import subprocess
import sys

from devtools.paths import ROOT

PYTHON_VERSION = "3.14"
ENVIRONMENT_DIRECTORY = ROOT / ".venv-peers"
PEER_PYTHON = ENVIRONMENT_DIRECTORY / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
REQUIREMENTS = ROOT / "benchmarks" / "worker" / "requirements.txt"
CREATE_COMMAND = "python -m benchmarks.peer_environment"


def create_environment(interpreter=f"python{PYTHON_VERSION}"):
    environment = os.environ | {"PYENV_VERSION": PYTHON_VERSION}  # a pyenv shim would follow .python-version
    try:
        version = subprocess.check_output([interpreter, "--version"], env=environment, text=True)
    except OSError, subprocess.CalledProcessError:
        version = ""
    if not version.startswith(f"Python {PYTHON_VERSION}."):
        sys.exit(
            f"{interpreter!r} is not a working Python {PYTHON_VERSION} interpreter."
            f" Install one, or pass its path: {CREATE_COMMAND} PATH"
        )
    subprocess.run([interpreter, "-m", "venv", "--clear", ENVIRONMENT_DIRECTORY], env=environment, check=True)
    subprocess.run([PEER_PYTHON, "-m", "pip", "install", "--requirement", REQUIREMENTS], check=True)


if __name__ == "__main__":
    create_environment(*sys.argv[1:2])
