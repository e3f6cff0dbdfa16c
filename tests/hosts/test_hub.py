"""The configuration in docs/hosting.md works on a real JupyterHub. benchmarks/classroom.py scales it up."""

import sys

import pytest

from devtools.browser.classroom import simulate_class
from tests.prerequisites import require_program


@pytest.mark.browser
@pytest.mark.release
@pytest.mark.skipif(sys.platform != "linux", reason="pinning the hub to one core needs Linux")
def test_two_learners_run_a_lesson_drag_and_upload(tmp_path):
    require_program("configurable-http-proxy")
    metrics = dict(simulate_class(tmp_path, 2, 12, drag_seconds=2))
    assert metrics["all drag at once"]["redraws per second per learner"] > 0
    assert 100 < metrics["memory"]["maximum per learner (MB)"] < 1000
    assert (
        metrics["one uploads a large file"]["file size (MB)"] > 10.5
    )  # above the WebSocket message size limit
    for learner in "learner0", "learner1":
        assert (tmp_path / learner / "edm-course" / "16-who-drives-whom.ipynb").is_file()
