"""Browser tests of the lessons' "Try" exercises.

Each lesson has a module with one `try_` function for each Try, in lesson order. The function receives the
`Cell` above its Try. Each line of its docstring quotes a claim that it checks, from the Try or its Explain.
`test_saved.py` runs the functions, and `tests/course/test_tries.py` checks the quotations.
"""

from importlib import import_module

import pytest

from devtools.paths import LESSONS

LESSON_MODULES = {path: f"{__name__}.lesson_{path.name[:2]}" for path in LESSONS}
pytest.register_assert_rewrite(f"{__name__}.page_objects", *LESSON_MODULES.values())


def get_try_functions(path):
    """Return the `try_` functions for the lesson notebook at `path`, in definition order."""
    return [
        function
        for name, function in vars(import_module(LESSON_MODULES[path])).items()
        if name.startswith("try_")
    ]
