"""Time start-up and long analyses, each against a baseline.

Usage: python -m benchmarks.waits [nonlinearity] [network] [workbench] [first_widget]

The "network" part needs the peers' environment (benchmarks.peer_environment).
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import edm_widgets as edm
from devtools.simulations.communities import simulate_ten_species

from .engine import simulate_daily_pair, time_subprocess
from .peer_client import describe_environments
from .timing import describe_machine, format_duration, print_header, print_row, time_call

IMPORT_BASELINE_CODE = "import numba, bqplot"
SYSTEM_BY_WIDGET = {
    "AttractorViewer": "ricker",
    "NeighbourHighlighter": "ricker",
    "ThetaSlider": "ricker",
    "CCMAnimator": "coupled_logistic",
    "ForecastExplorer": "ricker",
    "NetworkExplorer": "meadow",
}
WORKBENCH_TEMPLATE = """
import time, edm_widgets as edm
workbench = edm.Workbench()
start_time = time.perf_counter()
workbench.update(data={path!r}, target={target!r})
workbench.result
print(time.perf_counter() - start_time)
"""


def print_comparison(task, seconds, baseline, baseline_seconds, max_ratio):
    """Print a table row, marked "MISS" if `seconds` exceeds `max_ratio` times `baseline_seconds`."""
    ratio = seconds / baseline_seconds
    print_row(
        task,
        format_duration(seconds),
        f"{baseline}: {format_duration(baseline_seconds)}",
        f"{ratio:.2g}{' MISS' if ratio > max_ratio else ''}",
        f"{max_ratio:g}",
    )


def measure_min_process_time(code, **environment):
    """Return the shortest wall time of four new processes, in seconds."""
    return min(time_subprocess(code, **environment)[0] for _ in range(4))


def benchmark_nonlinearity():
    short_seconds, long_seconds = (
        time_call(lambda n=n: edm.nonlinearity_test(simulate_daily_pair(n).x))[0] for n in (2000, 20_000)
    )
    print_comparison("`nonlinearity_test`, 20,000 rows", long_seconds, "2,000 rows", short_seconds, 3)


def benchmark_network():
    from .links import MAX_LAG, time_pcmci  # deferred: that module needs statsmodels

    webs = [simulate_ten_species(np.random.default_rng(seed), 300)[0] for seed in range(10)]
    combined_web = pd.concat(webs, axis=1, ignore_index=True).rename(columns=str)
    single_seconds = time_call(lambda: edm.network(webs[0]))[0]
    pcmci_seconds = time_pcmci(webs[:1], MAX_LAG)[0]
    print_comparison("`network`, 10 series of 300", single_seconds, "PCMCI", pcmci_seconds, 0.5)
    combined_seconds = time_call(lambda: edm.network(combined_web))[0]
    print_comparison("`network`, 100 series", combined_seconds, "10 series", single_seconds, 150)


def benchmark_workbench():
    """Time a file's report on one core, in a new process. A target with no drivers has no scenarios."""
    original_affinity = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(original_affinity)])
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "meadow.csv")
        edm.systems.meadow(300).to_csv(path)
        for target, driver_count in ("rain", 0), ("voles", 2):
            code = WORKBENCH_TEMPLATE.format(path=str(path), target=target)
            seconds = min(float(time_subprocess(code)[1]) for _ in range(3))
            import_seconds = measure_min_process_time(IMPORT_BASELINE_CODE)
            task = f"Workbench, file to report, {driver_count} drivers"
            print_comparison(task, seconds, "the import", import_seconds, 2)
    os.sched_setaffinity(0, original_affinity)


def benchmark_first_widget():
    """Time a new process up to a widget's `result`, with an empty numba cache and then a populated one."""
    import_seconds = measure_min_process_time(IMPORT_BASELINE_CODE)
    for widget, system in SYSTEM_BY_WIDGET.items():
        code = f"import edm_widgets as edm; edm.{widget}(edm.systems.{system}()).result"
        with tempfile.TemporaryDirectory() as cache_directory:
            cold_seconds = time_subprocess(code, NUMBA_CACHE_DIR=cache_directory)[0]
            print_comparison(f"first {widget}, empty cache", cold_seconds, "the import", import_seconds, 5)
            warm_seconds = measure_min_process_time(code, NUMBA_CACHE_DIR=cache_directory)
            print_comparison(
                f"first {widget}, compiled kernels", warm_seconds, "the import", import_seconds, 2
            )


BENCHMARKS = {
    "nonlinearity": benchmark_nonlinearity,
    "network": benchmark_network,
    "workbench": benchmark_workbench,
    "first_widget": benchmark_first_widget,
}

if __name__ == "__main__":
    names = sys.argv[1:] or list(BENCHMARKS)
    packages = "numpy", "pandas", "bqplot"
    print(
        describe_environments(["tigramite"], packages) if "network" in names else describe_machine(*packages)
    )
    print_header("Task", "Time", "Baseline", "Ratio", "Target")
    for name in names:
        BENCHMARKS[name]()
