"""A pytest plugin for the suites that docs/contributing.md lists: their options, grouping and skips."""

import os
from functools import cache

import pytest

from devtools.paths import SHARED
from edm_widgets.warm import warm_kernel_cache

warm_kernel_cache_once = cache(warm_kernel_cache)


def pytest_addoption(parser):
    parser.addoption("--release", action="store_true", help="also run the tests marked `release`")
    parser.addoption("--fail-on-skip", action="store_true", help="report a skipped test as a failure")


def pytest_configure(config):
    if config.getoption("numprocesses"):  # idle OpenBLAS threads spin, which slows the other workers
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not config.getoption("release"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("release")])
        items[:] = [item for item in items if not item.get_closest_marker("release")]
    for item in items:
        if item.path.suffix == ".ipynb":  # a notebook's cells share a kernel, so they stay on one worker
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


def pytest_runtest_setup(item):
    if item.path.suffix == ".ipynb":  # a compilation notice would differ from the stored output
        warm_kernel_cache_once()
    if item.get_closest_marker("reference_data") and not SHARED.is_dir():
        pytest.skip(f"the reference data directory {SHARED} does not exist")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return fail_if_skipped((yield), collector.config)


def fail_if_skipped(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("fail_on_skip"):
        report.outcome, report.longrepr = "failed", f"Not allowed by --fail-on-skip. {report.longrepr[-1]}"
    return report
