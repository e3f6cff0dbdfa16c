"""A pytest plugin that checks each exercise in the kernel in which nbval runs its lesson.

So a lesson runs once, and an exercise is checked with the variables that a learner has at that cell.
"""

from pathlib import Path

import pytest

from devtools.paths import LESSONS
from tests.course.lessons import get_exercise_name, load_exercises

TIMEOUT = 300  # seconds
CHECKS_FILE = str(Path(__file__).with_name("exercise_checks.py"))


class ExerciseItem(pytest.Item):
    def runtest(self):
        exercise = load_exercises(self.path)[self.name.removeprefix("Exercise ")]
        code = f"__import__('runpy').run_path({CHECKS_FILE!r})['check_exercise'](vars(), **{exercise!r})"
        reply = self.parent.kernel.kc.execute_interactive(
            code, allow_stdin=False, store_history=False, timeout=TIMEOUT, output_hook=lambda message: None
        )["content"]
        if reply["status"] != "ok":
            pytest.fail("\n".join(reply["traceback"]), pytrace=False)

    def reportinfo(self):
        return self.path, 0, f"{self.path.name}::{self.name}"


def insert_exercise_items(cell_items):
    for item in cell_items:
        yield item
        if name := get_exercise_name(item.cell):
            yield ExerciseItem.from_parent(item.parent, name=f"Exercise {name}")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if collector.path in LESSONS:
        report.result = list(insert_exercise_items(report.result))
    return report
