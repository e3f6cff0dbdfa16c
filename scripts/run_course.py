"""Execute the lessons and store their outputs: python scripts/run_course.py [02 07 ...]

A widget is stored as a PNG snapshot and a text summary. Its live view is dropped, as that would show
"model not found" when the notebook is opened, and break nbval's comparison.
A figure's alt text comes from its cell's "alt" metadata.
"""

import base64
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from edm_widgets.backends.matplotlib.renderer import quantise_png
from edm_widgets.warm import warm_kernel_cache

COURSE = Path(__file__).parents[1] / "course"
# Identical to JupyterLab's, as any other would mark a lesson as modified when it is opened.
KERNEL_SPEC = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def normalise_outputs(cell: nbformat.NotebookNode) -> None:
    """Merge widget snapshots, drop live views and empty outputs, and quantise figures, in place."""
    outputs = []
    for output in cell.outputs:
        data = output.get("data")
        if data is None:
            outputs.append(output)
        elif set(data) == {"image/png"}:  # merge a widget's snapshot into its text summary
            outputs[-1].data.update(data)
            outputs[-1].metadata = output.metadata
        else:
            data.pop(WIDGET_VIEW_MIME_TYPE, None)
            if "image/png" in data:
                data["image/png"] = base64.b64encode(
                    quantise_png(base64.b64decode(data["image/png"]))
                ).decode()
                output.metadata.setdefault("image/png", {})["alt"] = cell.metadata.get("alt", "")
            if any(data.values()):  # a progress bar leaves an empty output behind
                outputs.append(output)
    cell.outputs = outputs


def execute_lesson(path: Path) -> None:
    """Execute the notebook at `path`, and overwrite it with the normalised outputs."""
    notebook = nbformat.read(path, 4)
    client = NotebookClient(
        notebook, timeout=300, kernel_name="python3", record_timing=False, coalesce_streams=True
    )
    client.store_widget_state = False
    client.execute(cwd=str(COURSE))
    notebook.metadata = {"kernelspec": KERNEL_SPEC, "language_info": notebook.metadata.language_info}
    for cell_index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{cell_index}"
        if cell.cell_type == "code":
            normalise_outputs(cell)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    warm_kernel_cache()
    for lesson in sorted(COURSE.glob("[0-9]*.ipynb")):
        if lesson.name[:2] in sys.argv[1:] or len(sys.argv) == 1:
            start_time = time.monotonic()
            execute_lesson(lesson)
            print(f"{lesson.name}: {time.monotonic() - start_time:.0f} s, {lesson.stat().st_size // 1000} kB")
