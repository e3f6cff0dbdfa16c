"""Timing and table output for the benchmarks. The peers' worker imports this module too."""

import platform
import statistics
import time
from importlib.metadata import version
from pathlib import Path


def time_call(function, min_duration=0.25):
    """Return the median time of `function()` in seconds, and the result of its first call.

    The first call is a warm-up, unless it takes 2 s or more: then it is the only measurement.
    The timed calls repeat for `min_duration` seconds, and at least three times if they take under 0.3 s.
    """
    time.sleep(0.05)  # the previous call's OpenMP threads are still spin-waiting
    start_time = time.perf_counter()
    result = function()
    durations = [time.perf_counter() - start_time]
    if durations[0] < 2:
        durations, deadline = [], time.perf_counter() + min_duration
        while not durations or (len(durations) < 3 and durations[0] < 0.3) or time.perf_counter() < deadline:
            start_time = time.perf_counter()
            function()
            durations.append(time.perf_counter() - start_time)
    return statistics.median(durations), result


def format_duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def describe_versions(*packages):
    package_versions = [f"{package} {version(package)}" for package in packages]
    return ", ".join([f"Python {platform.python_version()}", *package_versions])


def describe_machine(*packages):
    """Return the processor model, the core count, and the versions of Python, numba and `packages`."""
    # Deferred, because the worker cannot import edm_widgets.
    from edm_widgets.runtime.parallel import get_core_count

    cpu_info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    cpu_model = next(
        (line.split(": ")[1] for line in cpu_info.splitlines() if line.startswith("model name")),
        platform.machine(),
    )
    versions = describe_versions("numba", *packages)
    return f"{cpu_model}{' with AVX-512' * ('avx512f' in cpu_info)}, {get_core_count()} core(s), {versions}"


def print_header(*headings):
    """Start a Markdown table."""
    print()
    print_row(*headings)
    print("|---" * len(headings) + "|")


def print_row(*cells):
    """Print a row of a Markdown table. A float is formatted as a percentage."""
    texts = [f"{cell:.0%}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)
