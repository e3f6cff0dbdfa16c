"""Convert a lesson's notebook to a Markdown page.

Text and figures come from the stored outputs. The cells are executed only to record the widgets.
"""

import base64
import contextlib
import shutil
import tempfile
from html import escape
from pathlib import Path
from urllib.parse import quote

import matplotlib
import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat import NotebookNode

from .manual import rewrite_notebook_links
from .player import build_figure_html, build_player_html, store_image
from .recording import RecordableWidget, record_tracks

BINDER_URL_TEMPLATE = "https://mybinder.org/v2/git/{repository}/HEAD?labpath=course%2F{name}"


def write_page(
    notebook_path: Path,
    *,
    source_directory: Path,
    build_directory: Path,
    repository_url: str | None,
    frame_count: int | None,
) -> None:
    """Write the page under `source_directory`, and its images under `build_directory`.

    With `frame_count=None`, no cell is executed, and each widget is shown as its stored snapshot.
    """
    matplotlib.use("agg")
    cells = nbformat.read(notebook_path, 4).cells
    blocks = []
    with tempfile.TemporaryDirectory() as working_directory, contextlib.chdir(working_directory):
        shutil.copytree(notebook_path.parent, working_directory, dirs_exist_ok=True)
        for cell_index, cell in enumerate(cells):
            if cell.cell_type == "markdown":
                blocks.append(rewrite_notebook_links(cell.source))
                continue
            result = None if frame_count is None else _run_cell(cell.source)
            blocks.append(f"````python\n{cell.source}\n````")
            for output in cell.outputs:
                if frame_count and isinstance(result, RecordableWidget) and output is cell.outputs[-1]:
                    tracks = record_tracks(result, _find_instructions(cells, cell_index), frame_count)
                    html = build_player_html(tracks, build_directory)
                else:
                    html = _build_output_html(output, build_directory)
                blocks.append(_wrap_raw_html(html))
    blocks.insert(1, _wrap_raw_html(_build_run_options_html(notebook_path, cells, repository_url)))
    (source_directory / "course" / f"{notebook_path.stem}.md").write_text("\n\n".join(blocks), "utf-8")


def _run_cell(source: str) -> object:
    with capture_output():
        execution = InteractiveShell.instance().run_cell(source)
    execution.raise_error()
    return execution.result


def _find_instructions(cells: list[NotebookNode], cell_index: int) -> str:
    """Return the Markdown that tells the reader how to use the widget at `cell_index`, without solutions.

    A "Try" prompt follows its widget, and an exercise precedes it.
    """
    for cell in cells[cell_index + 1], cells[cell_index - 1]:
        if cell.cell_type == "markdown":
            return cell.source.partition("<details>")[0]
    return ""


def _build_output_html(output: NotebookNode, build_directory: Path) -> str:
    data = output.get("data", {})
    if "image/png" in data:
        image = store_image(base64.b64decode(data["image/png"]), build_directory)
        return build_figure_html(image, output.metadata["image/png"]["alt"])
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    return f'<pre class="output">{escape(output.get("text") or data["text/plain"])}</pre>'


def _build_run_options_html(
    notebook_path: Path, cells: list[NotebookNode], repository_url: str | None
) -> str:
    """Return links to the notebook, to the CSV files that its code names, and to Binder."""
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    csv_names = [path.name for path in sorted(notebook_path.parent.glob("*.csv")) if path.name in code]
    links = [f'<a download href="../notebooks/{notebook_path.name}">Download the notebook</a>']
    links += [f'<a download href="../notebooks/{name}">{name}</a>' for name in csv_names]
    if repository_url:
        url = BINDER_URL_TEMPLATE.format(repository=quote(repository_url, safe=""), name=notebook_path.name)
        links.append(f'<a href="{url}">Run it on Binder</a>')
    return (
        '<p class="run-options">The widgets on this page are recordings. To run the code, work every control'
        f" and have your answers checked, use the notebook.<br>{' · '.join(links)}</p>"
    )


def _wrap_raw_html(html: str) -> str:
    """Wrap `html` in MyST's raw directive."""
    return f"`````{{raw}} html\n{html}\n`````"
