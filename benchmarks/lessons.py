"""Measure each lesson's run time and peak memory, on one core and with compiled kernels.

Usage (Linux): taskset -c 0 python -m benchmarks.lessons
"""

from datetime import datetime

import nbformat
from nbclient import NotebookClient

from devtools.paths import COURSE, LESSONS
from edm_widgets.warm import warm_kernel_cache

from .timing import describe_machine, print_header, print_row

PEAK_MEMORY_CODE = "print(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"  # in kB


def get_cell_duration(cell):
    """Return an executed cell's run time in seconds."""
    start, end = (cell.metadata.execution[f"iopub.status.{state}"] for state in ("busy", "idle"))
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def benchmark_lesson(path):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(PEAK_MEMORY_CODE))
    NotebookClient(notebook).execute(cwd=str(COURSE))
    durations = [get_cell_duration(cell) for cell in notebook.cells if cell.cell_type == "code"]
    peak_megabytes = int(notebook.cells[-1].outputs[0].text) / 1000
    print_row(path.name[:2], f"{sum(durations):.1f} s", f"{max(durations):.1f} s", f"{peak_megabytes:.0f} MB")


if __name__ == "__main__":
    warm_kernel_cache()
    print(describe_machine())
    print_header("lesson", "all cells", "slowest cell", "peak memory")
    for lesson_path in LESSONS:
        benchmark_lesson(lesson_path)
