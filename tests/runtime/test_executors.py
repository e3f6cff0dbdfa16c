"""Results are identical with and without an executor."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import edm_widgets as edm
from edm_widgets.runtime.executors import map_on_executor

pytestmark = [pytest.mark.integration, pytest.mark.xdist_group("executors")]


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "threads":
        with ThreadPoolExecutor(2) as pool:
            yield pool
    elif request.param == "processes":
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool
    else:
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
        with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
            yield client.get_executor()


def set_monthly_index(frame):
    return frame.set_axis(pd.date_range("1990", periods=len(frame), freq="MS"))


def test_network_is_identical_on_executor(executor):
    meadow = set_monthly_index(edm.systems.meadow(120))
    meadow["rare"] = np.where(np.arange(120) < 20, meadow.rain, np.nan)
    expected, actual = edm.network(meadow), edm.network(meadow, executor=executor)
    assert len(expected.supported) > 2
    assert_frame_equal(actual.links, expected.links, check_exact=True)


def test_backtest_is_identical_on_executor(executor):
    pond = set_monthly_index(edm.systems.pond(60))
    expected, actual = edm.backtest(pond, 4), edm.backtest(pond, 4, executor=executor)
    assert "seasonal" in expected.table.index
    assert_frame_equal(actual.to_frame(), expected.to_frame(), check_exact=True)


def test_exception_cancels_pending_tasks_and_leaves_executor_open():
    started, resume = [], threading.Event()

    def run_task(item):
        started.append(item)
        if item == 0:
            raise ValueError("first task failed")
        resume.wait(10)

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(ValueError, match="first task failed"):
            map_on_executor(pool, run_task, range(50), "Jobs")
        resume.set()
        assert pool.submit(len, "ab").result() == 2
    assert len(started) <= 2


@pytest.mark.parametrize("invalid_executor", [4, "dask", ProcessPoolExecutor])
@pytest.mark.parametrize("function", [edm.network, edm.backtest])
def test_invalid_executor_raises_type_error(function, invalid_executor):
    with pytest.raises(TypeError, match="such as ProcessPoolExecutor"):
        function(edm.systems.meadow(60), executor=invalid_executor)
