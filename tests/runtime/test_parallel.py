"""The parallel map: ordering, exceptions, interrupts, progress and cancellation."""

import _thread
import signal
import threading
import time

import numpy as np
import pytest

import edm_widgets as edm
from edm_widgets.runtime import parallel


def test_nested_map_preserves_order():
    actual = parallel.map_parallel(
        lambda i: parallel.map_parallel(lambda j: i * j, range(3), 1, ""), range(50), 1, ""
    )
    assert actual == [[0, i, 2 * i] for i in range(50)]


@pytest.mark.parametrize("failing_index", range(4))
def test_exception_on_any_thread_propagates_to_caller(failing_index):
    def run_task(i):
        time.sleep(0.01)
        return 1 / (i - failing_index)

    with pytest.raises(ZeroDivisionError):
        parallel.map_parallel(run_task, range(20), 1, "")


@pytest.fixture
def default_interrupt_handler():
    """A shell starts its background jobs with SIGINT ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.mark.usefixtures("default_interrupt_handler")
def test_keyboard_interrupt_skips_remaining_tasks():
    completed = []

    def run_task(i):
        time.sleep(0.005)
        completed.append(i)
        if i == 5:
            _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        parallel.map_parallel(run_task, range(1000), 5, "")
    time.sleep(0.1)
    assert len(completed) < 100


@pytest.mark.parametrize(
    "compute",
    [
        lambda x: edm.smap(x, E=3),
        lambda x: edm.scan(x[:3000], E=range(1, 11), theta=1),
        lambda x: edm.ccm(x, x[::-1], E=3),
        lambda x: edm.nonlinearity_test(x),
    ],
)
def test_long_computation_reports_progress_and_can_be_cancelled(compute):
    fractions = []
    monitor = parallel.ProgressMonitor(
        lambda label, fraction: (fractions.append(fraction), monitor.cancel_event.set())
    )
    with monitor.activate(), pytest.raises(parallel.CancelledError):
        compute(edm.systems.white_noise(20_000).to_numpy())
    assert 0 < fractions[0] < 0.5


def test_progress_bar_is_written_to_terminal(monkeypatch, capsys):
    monkeypatch.setattr(parallel, "PROGRESS_BAR_DELAY", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    parallel.map_parallel(time.sleep, [0.01] * 6, 0, "Test label")
    assert "Test label" in capsys.readouterr().err


def test_concurrent_callers_get_independent_results():
    series = [edm.systems.ricker(2000, seed=seed) for seed in range(4)]
    actual = {}
    threads = [
        threading.Thread(target=lambda i=i: actual.update({i: edm.smap(series[i]).predicted}))
        for i in range(4)
    ]
    for thread in threads:
        thread.start()
    for i, thread in enumerate(threads):
        thread.join()
        np.testing.assert_array_equal(actual[i], edm.smap(series[i]).predicted)
