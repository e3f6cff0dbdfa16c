"""Time the public API at three lengths: python -m benchmarks.engine [functions] [widgets] [extremes]"""

import io
import os
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pandas as pd

import edm_widgets as edm
from devtools.examples import EXAMPLES

from .timing import describe_machine, format_duration, print_header, print_row, time_call

FUNCTION_CALLS = {
    "embed": lambda data: edm.embed(data.x, E=3),
    "simplex": lambda data: edm.simplex(data.x, E=3),
    "smap": lambda data: edm.smap(data.x, E=3),
    "standard_errors": lambda data: edm.smap(data.x, E=3).standard_errors,
    "scan of E": lambda data: edm.scan(data.x),
    "autoregression": lambda data: edm.autoregression(data.x),
    "multiview": lambda data: edm.multiview(data),
    "extrapolate": lambda data: edm.extrapolate(data.x, 12, E=3),
    "extrapolate, automatic": lambda data: edm.extrapolate(data.x, 12),
    "gaussian_process": lambda data: edm.gaussian_process(data.x, E=3),
    "backtest, automatic alone": lambda data: edm.backtest(data.x, methods="automatic"),
    "scenario": lambda data: edm.scenario(data, target="y", change={"x": 0.05}),
    "stability": lambda data: edm.stability(data),
    "chaos_test": lambda data: edm.chaos_test(data.x),
    "ccm": lambda data: edm.ccm(data.x, data.y, E=3),
    "ccm_lags": lambda data: edm.ccm_lags(data.x, data.y),
    "ccm_matrix": lambda data: edm.ccm_matrix(data),
    "surrogates, normal_iaaft": lambda data: edm.surrogates(data.x, "normal_iaaft"),
    "nonlinearity_test": lambda data: edm.nonlinearity_test(data.x),
    "causality_test": lambda data: edm.causality_test(data.x, data.y),
    "network": lambda data: edm.network(data),
    "surrogate_test": lambda data: edm.surrogate_test(data.x, data.y),
    "describe": lambda data: edm.describe(data),
    "transform, anomaly": lambda data: edm.transform(data, "anomaly"),
    "resample, to months": lambda data: edm.resample(data, "month"),
    "systems.five_species": lambda data: edm.systems.five_species(len(data)),
}
WIDGET_EXPRESSIONS = EXAMPLES | {
    "SideBySide": (
        "edm.SideBySide(edm.AttractorViewer(x := edm.systems.ricker(n)), edm.NeighbourHighlighter(x))"
    ),
    "Workbench, to its report": "edm.Workbench(edm.systems.meadow(n), target='voles', step='Report')",
}
TIED_DATA_CALL_NAMES = ["simplex", "smap", "scan of E", "multiview", "ccm"]
PEAK_MEMORY_EXPRESSIONS = {
    "simplex, 1,000,000 points": "edm.simplex(np.random.default_rng(0).normal(size=10**6), E=3)",
    "smap, 20,000 points": "edm.smap(np.random.default_rng(0).normal(size=20_000), E=3)",
}
LENGTHS = (300, 3000, 30_000)
LENGTH_HEADINGS = [f"{n:,} rows" for n in LENGTHS]


def simulate_daily_pair(n):
    """Return two noisy coupled logistic maps with a daily index."""
    return edm.systems.coupled_logistic(n, 0.05).set_axis(pd.date_range("1950", periods=n, name="date"))


def serialise_table(data):
    """Return the bytes of `data` in each file format that is timed."""
    workbook = io.BytesIO()
    data.to_excel(workbook)
    european_csv = data.round(4).to_csv(sep=";", decimal=",", date_format="%d.%m.%Y")
    return {
        "CSV": data.to_csv().encode(),
        "CSV, European": european_csv.encode(),
        "xlsx": workbook.getvalue(),
    }


def time_subprocess(code, **environment):
    """Run `code` in a new interpreter. Return the wall time in seconds, and its stdout."""
    start_time = time.perf_counter()
    process = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, check=True
    )
    return time.perf_counter() - start_time, process.stdout.decode()


def print_timing_row(label, function, arguments):
    """Print the time of `function(argument)` for each of `arguments`."""
    print_row(label, *(format_duration(time_call(partial(function, argument))[0]) for argument in arguments))


def benchmark_functions():
    datasets = [simulate_daily_pair(n) for n in LENGTHS]
    print_header("call", *LENGTH_HEADINGS)
    for label, function in FUNCTION_CALLS.items():
        print_timing_row(label, function, datasets)
    serialised_datasets = [serialise_table(data) for data in datasets]
    for file_format in serialised_datasets[0]:
        contents = [files[file_format] for files in serialised_datasets]
        print_timing_row(f"read_table, {file_format}", edm.read_table, contents)


def benchmark_extremes():
    """Time data with many tied distances. On Linux, also measure the peak memory on very long series."""
    rng = np.random.default_rng(0)
    continuous = pd.DataFrame(rng.exponential(size=(5000, 2)), columns=["x", "y"])
    zero_inflated = continuous.where(rng.random(continuous.shape) < 0.1, 0)
    sparse_counts = pd.DataFrame(rng.poisson(0.105, continuous.shape), columns=["x", "y"])
    print_header("5,000 rows", "continuous", "90% zeros", "90% zeros, counts")
    for label in TIED_DATA_CALL_NAMES:
        print_timing_row(label, FUNCTION_CALLS[label], [continuous, zero_inflated, sparse_counts])
    if sys.platform == "linux":
        print_header("job", "whole process", "peak memory")
        for label, expression in PEAK_MEMORY_EXPRESSIONS.items():
            seconds, process_status = time_subprocess(
                f"import numpy as np, edm_widgets as edm; {expression};"
                " print(open('/proc/self/status').read())"
            )
            peak_kilobytes = int(process_status.partition("VmHWM:")[2].split()[0])
            print_row(label, format_duration(seconds), f"{peak_kilobytes / 1000:.0f} MB")


def compute_widget(expression, n):
    """Construct a widget on `n` rows, wait until every panel is computed, and close it."""
    widget = eval(expression, {"edm": edm, "n": n})
    widget.wait()
    widget.close()


def benchmark_widgets():
    """Time the widgets' Python side only, with no browser."""
    print_header("widget", *LENGTH_HEADINGS)
    for label, expression in WIDGET_EXPRESSIONS.items():
        # The laser data set has too few rows.
        expression = expression.replace("edm.datasets.laser(n)", "edm.systems.ricker(n)")
        print_timing_row(label, partial(compute_widget, expression), LENGTHS)


BENCHMARKS = {"functions": benchmark_functions, "widgets": benchmark_widgets, "extremes": benchmark_extremes}

if __name__ == "__main__":
    print(describe_machine("numpy", "pandas"))
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name]()
