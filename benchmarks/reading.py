"""Compare `read_table` with pandas on well-formed files of 32 MB: python -m benchmarks.reading

Each read runs in a new process. pandas is given the separator and the time column, and builds the same index.
Memory is the peak resident set size, less the resident set size after the imports.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from .timing import describe_machine, print_header, print_row

FILE_SIZE_BYTES = 32e6
MEASUREMENT_TEMPLATE = r"""
import re, time, pandas as pd, bs4, edm_widgets as edm
edm.read_table(b"year,n\n2001,1\n2002,2\n")
def read_megabytes(field):
    return int(re.search(field + r":\s+(\d+)", open("/proc/self/status").read())[1]) / 1000
path, initial_megabytes, start_time = {path!r}, read_megabytes("VmRSS"), time.perf_counter()
{expression}
print(time.perf_counter() - start_time, read_megabytes("VmHWM") - initial_megabytes)
"""


def generate_cases(row_count):
    """Yield (label, table, `to_csv` options, `read_csv` options)."""
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(row_count, 5)), columns=list("abcde"))
    hourly_index = pd.date_range("1950", periods=row_count, freq="h", name="date")
    european_options, date_options = {"sep": ";", "decimal": ","}, {"parse_dates": True}
    hourly_table = values.round(4).set_axis(hourly_index)
    rows_per_site = row_count // 10
    site_table = values.round(3).assign(site=np.repeat([f"site {i}" for i in range(10)], rows_per_site))
    site_table = site_table.set_axis(hourly_index[np.arange(row_count) % rows_per_site])
    yield "numbered steps, 17 digits", values.rename_axis("time"), {}, {}
    yield "numbered steps, 4 decimals", values.round(4).rename_axis("time"), {}, {}
    yield "dates and hours", hourly_table, {}, date_options
    yield (
        "the same, with semicolons and decimal commas",
        hourly_table,
        european_options,
        european_options | date_options,
    )
    yield "ten sites, with dates", site_table, {}, date_options


def measure_read(path, expression):
    """Return the median (seconds, megabytes) of `expression` over three new processes."""
    code = MEASUREMENT_TEMPLATE.format(path=str(path), expression=expression)
    outputs = [
        subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout for _ in range(3)
    ]
    return np.median([list(map(float, output.split())) for output in outputs], axis=0)


def benchmark_case(label, table, write_options, read_options):
    """Write about FILE_SIZE_BYTES of `table`, and print the cost of reading it."""
    row_count = int(1000 * FILE_SIZE_BYTES / len(table.iloc[-1000:].to_csv(**write_options)))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "data.csv")
        table.iloc[:row_count].to_csv(path, **write_options)
        seconds, megabytes = measure_read(path, "edm.read_table(path)")
        pandas_seconds, pandas_megabytes = measure_read(
            path, f"pd.read_csv(path, index_col=0, **{read_options})"
        )
    print_row(
        label,
        f"{seconds:.2f} s",
        f"{seconds / pandas_seconds:.1f}x",
        f"{megabytes:.0f} MB",
        f"{megabytes / pandas_megabytes:.1f}x",
    )


if __name__ == "__main__":
    print(describe_machine("pandas"))
    print_header("32 MB of", "read_table", "time, over pandas'", "memory", "memory, over pandas'")
    for case in generate_cases(800_000):
        benchmark_case(*case)
