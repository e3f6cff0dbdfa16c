"""Load-test one JupyterHub: python -m benchmarks.classroom [learners] [megabytes to upload]

The hub and all its learners share one core, and the browser, with a tab for each, has the others.
Needs the `hosts` extra, and configurable-http-proxy on the PATH.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from devtools.browser.classroom import simulate_class

from .timing import describe_machine

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("learners", nargs="?", type=int, default=8)
    parser.add_argument("megabytes", nargs="?", type=int, default=95)
    learner_count, upload_megabytes = vars(parser.parse_args()).values()
    print(f"{describe_machine('jupyterhub', 'jupyterlab')}; {learner_count} learners")
    with tempfile.TemporaryDirectory() as directory:
        for phase, metrics in simulate_class(Path(directory), learner_count, upload_megabytes):
            print(
                phase,
                *(f"    {name}: {np.round(value, 1)}" for name, value in metrics.items()),
                sep="\n",
                flush=True,
            )
