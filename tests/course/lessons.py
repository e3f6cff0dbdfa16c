"""Parse the lesson notebooks: cells, exercises, outputs and prose."""

import itertools
import re
from functools import cache
from importlib import import_module

import nbformat
import pytest

from devtools.paths import LESSONS

parametrize_lessons = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.name[:2])


@cache
def read_cells(path, cell_type=None):
    return [cell for cell in nbformat.read(path, 4).cells if cell_type in (None, cell.cell_type)]


def get_exercise_name(cell):
    match = cell.cell_type == "code" and re.search(r'exercises\.check\(\s*"([\d.]+)"', cell.source)
    return match[1] if match else None


def load_mistakes(path):
    return import_module(f"tests.course.mistakes.lesson_{path.name[:2]}").MISTAKES


def load_exercises(path):
    """Return each exercise's blank, folded solution and likely mistakes, by its name."""
    exercises = {}
    for cell, following in itertools.pairwise(read_cells(path)):
        if name := get_exercise_name(cell):
            solution_pattern = (
                r"(?s)<summary>Hint</summary>.*<summary>Solution</summary>.*?```python\n(.*?)```"
            )
            solution, mistakes = re.search(solution_pattern, following.source)[1], load_mistakes(path)[name]
            exercises[name] = {"name": name, "blank": cell.source, "solution": solution, "mistakes": mistakes}
    return exercises


def get_text_output(cell):
    """Return the cell's stored text outputs, which nbval compares."""
    return "\n".join(
        output.get("text") or output.get("data", {}).get("text/plain", "") for output in cell.outputs
    )


def extract_prose(path):
    """Return a lesson's Markdown without code, formulas, link targets and references."""
    text = "\n".join(cell.source for cell in read_cells(path, "markdown")).partition("## References")[0]
    return re.sub(r"(?s)```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$\n]*\$|\]\([^)]*\)|</?\w+>", " ", text)


def find_try_prompts(path):
    """Yield, for each "Try", the index of the preceding cell and the text to the end of its "Explain"."""
    cells = read_cells(path)
    for index, cell in enumerate(cells):
        for match in re.finditer(r"\*\*Try\.\*\*", cell.source):
            later_sources = [
                later_cell.source for later_cell in cells[index + 1 :] if later_cell.cell_type == "markdown"
            ]
            text = "\n".join([cell.source[match.start() :], *later_sources]).partition("</details>")[0]
            yield index - 1, text.replace("*", "")
