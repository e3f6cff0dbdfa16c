"""The structure of each lesson, and the agreement of its prose with its stored outputs."""

import itertools
import re
import subprocess
import sys

import nbformat
import pytest

from devtools.paths import COURSE, LESSONS
from tests.course.lessons import (
    extract_prose,
    get_exercise_name,
    get_text_output,
    parametrize_lessons,
    read_cells,
)

NUMBER_PATTERN = r"(?<![\w.])-?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?"
IGNORED_NUMBER_PATTERN = (
    r"(?i)(lessons?|exercises?) [\d.]+((,| and| to| or) [\d.]+)*|\d+ (to \d+ )?minutes|^#.*|^ *\d+\. |Niño"
    r" 1\+2"
    r"|\[\d\d\b|(?<=[a-z.]) \(?(19|20)\d\d\)"  # links to lessons, and the year of a citation
)
STYLING_PATTERN = (
    r"\b(figsize|layout|dpi|colou?rs?|\w+colors?|cmap|linewidths?|lw|alpha|markersize|ms|s|fontsize)="
    r"|[\"']#[0-9a-fA-F]{3,8}[\"']|rcParams|plt\.(subplots?|figure|style|rc)\b"
)


def find_numbers(text):
    return [
        match.rstrip(",").replace(",", "") for match in re.findall(NUMBER_PATTERN, text.replace("−", "-"))
    ]


def find_unsupported_numbers(text, outputs, code):
    """Return the numbers in `text` that no output rounds to, and that are not a literal in `code`.

    Integers from -12 to 12 are exempt.
    """
    results = [float(number) for number in find_numbers(outputs)]
    settings = {float(number) for number in find_numbers(re.sub(r"#.*", "", code))} | set(range(-12, 13))
    text = re.sub(IGNORED_NUMBER_PATTERN, " ", text.replace("−", "-"), flags=re.MULTILINE)
    unsupported = []
    for literal, percent in re.findall(rf"({NUMBER_PATTERN})(%?)", text):
        number = literal.rstrip(",").replace(",", "")
        value, tolerance = float(number), 0.5000001 * 10.0 ** -len(number.partition(".")[2])
        scales = (1, 100) if percent else (1,)
        matches_output = any(
            abs(result * scale - value) <= tolerance for result in results for scale in scales
        )
        if not matches_output and not any(round(value / scale, 12) in settings for scale in scales):
            unsupported.append(literal + percent)
    return unsupported


def test_number_absent_from_outputs_is_detected():
    assert find_unsupported_numbers(
        "Rho is 0.96, or 96%, not 0.91, with 300 values.", "rho 0.958", "ricker(300)"
    ) == ["0.91"]


@parametrize_lessons
def test_each_number_in_the_prose_is_in_a_checked_output(path):
    code = read_cells(path, "code")
    assert (
        find_unsupported_numbers(
            extract_prose(path),
            "\n".join(map(get_text_output, code)),
            "\n".join(cell.source for cell in code),
        )
        == []
    )


@parametrize_lessons
def test_lesson_has_required_sections_and_length(path):
    text, code = "\n".join(cell.source for cell in read_cells(path, "markdown")), read_cells(path, "code")
    for heading in "Build it", "Break it", "Real data", "Exercises", "Recap", "References":
        assert re.search(rf"^## {heading}", text, re.MULTILINE), heading
    assert "**Predict" in text
    assert re.search(r"\d+ minutes", read_cells(path)[0].source)
    assert 800 <= len(re.findall(r"[A-Za-z][\w'’-]*", extract_prose(path))) <= 1500
    assert 2 <= sum(bool(get_exercise_name(cell)) for cell in code) <= 3
    assert any("image/png" in output.get("data", {}) for cell in code[:3] for output in cell.outputs)
    assert not re.search(r"\._[a-z]|edm_widgets\.", "\n".join(cell.source for cell in code)), (
        "only public names"
    )


@parametrize_lessons
def test_figures_use_shared_style(path):
    for cell in read_cells(path, "code"):
        assert not re.search(STYLING_PATTERN, cell.source)
        assert ("<Figure" in get_text_output(cell)) == ("edm.style.subplots(" in cell.source)


@parametrize_lessons
def test_stored_outputs_render_without_kernel(path):
    assert "widgets" not in nbformat.read(path, 4).metadata
    for cell in read_cells(path, "code"):
        assert cell.execution_count
        assert "NBVAL" not in cell.source
        assert not any(tag.startswith(("nbval", "raises")) for tag in cell.metadata.get("tags", []))
        for output in cell.outputs:
            assert output.output_type != "error"
            assert output.get("name") != "stderr"
            assert set(output.get("data", {})) <= {"text/plain", "text/html", "image/png"}
            if "image/png" in output.get("data", {}):
                assert len(output.metadata["image/png"]["alt"]) > 30


@parametrize_lessons
def test_link_targets_exist(path):
    text = "\n".join(cell.source for cell in read_cells(path, "markdown"))
    for target in re.findall(r"\]\(([^)#]+)", re.sub(r"(?s)```.*?```|`[^`]*`", "", text)):
        assert (COURSE / target).is_file(), target


def test_the_course_is_complete_and_small():
    assert [path.name[:2] for path in LESSONS] == [f"{number:02d}" for number in range(17)]
    assert sum(bool(get_exercise_name(cell)) for path in LESSONS for cell in read_cells(path)) >= 30
    assert sum(path.stat().st_size for path in COURSE.glob("*.*")) < 8e6
    for before, after in itertools.pairwise(LESSONS):
        assert after.name in read_cells(before)[0].source
        assert before.name in read_cells(after)[0].source


@pytest.mark.integration
def test_a_wrong_stored_number_fails_nbval(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    notebook = nbformat.read(LESSONS[3], 4)
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"][:3]
    output = next(
        out
        for cell in notebook.cells
        for out in cell.outputs
        if "rho 0." in out.get("data", {}).get("text/plain", "")
    )
    output.data["text/plain"] = output.data["text/plain"].replace("rho 0.", "rho 0.1")
    nbformat.write(notebook, tmp_path / "wrong.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q", "wrong.ipynb"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 2 passed" in process.stdout
