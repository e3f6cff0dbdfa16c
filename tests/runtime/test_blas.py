"""The BLAS thread limit: reference counting, libraries that load late, and forks."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from threading import local
from types import SimpleNamespace

import pytest

from edm_widgets.runtime import blas
from edm_widgets.runtime.blas import limit_blas_threads
from tests.subprocesses import run_python

TIMEOUT = 60  # seconds; reached only by a deadlock

# The real libraries are tested in a subprocess, where no other test's thread holds the limit.
PREAMBLE = """if True:
        import os, signal, sys, numpy
        from concurrent.futures import ThreadPoolExecutor
        from contextlib import ExitStack
        from threadpoolctl import threadpool_info, threadpool_limits
        from edm_widgets.runtime.blas import limit_blas_threads

        def get_thread_counts():
            return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

        def set_two_threads():
            with ThreadPoolExecutor(1) as pool:  # a live thread would keep exclusive control of OpenBLAS
                pool.submit(threadpool_limits, 2, "blas").result()

        set_two_threads()
"""


def has_process_wide_openblas():
    libraries = blas._find_blas_libraries()
    return bool(libraries) and all(
        getattr(library, "threading_layer", "") == "pthreads" for library in libraries
    )


requires_openblas = pytest.mark.skipif(not has_process_wide_openblas(), reason="needs OpenBLAS with pthreads")


class FakeLibrary:
    """A BLAS library with 4 threads, whose count is thread-local if it is MKL."""

    def __init__(self, internal_api):
        self.internal_api = self.filepath = internal_api
        self.state = local() if internal_api == "mkl" else SimpleNamespace()

    @property
    def num_threads(self):
        return getattr(self.state, "thread_count", 4)

    def set_num_threads(self, thread_count):
        self.state.thread_count = thread_count


@pytest.fixture
def libraries(monkeypatch):
    loaded = [FakeLibrary("blis"), FakeLibrary("mkl")]
    monkeypatch.setattr(blas, "_shared_limit", blas._SharedLimit())
    monkeypatch.setattr(blas, "_find_blas_libraries", lambda: loaded)
    return loaded


@contextmanager
def start_worker():
    """Yield a function that runs its arguments on one other thread, and returns the result."""
    with ThreadPoolExecutor(1) as pool:
        yield lambda *arguments: pool.submit(*arguments).result(TIMEOUT)


def get_thread_counts(libraries):
    return [library.num_threads for library in libraries]


def test_outermost_exit_restores_thread_counts_after_exception(libraries):
    with pytest.raises(ZeroDivisionError), limit_blas_threads():
        with limit_blas_threads():
            pass
        assert get_thread_counts(libraries) == [1, 1]
        raise ZeroDivisionError
    assert get_thread_counts(libraries) == [4, 4]


def test_overlapping_threads_share_process_wide_count_but_not_thread_local_count(libraries):
    worker_stack = ExitStack()
    with start_worker() as run_on_worker:
        with limit_blas_threads():
            run_on_worker(worker_stack.enter_context, limit_blas_threads())
        assert get_thread_counts(libraries) == [1, 4]
        assert run_on_worker(get_thread_counts, libraries) == [1, 1]
        run_on_worker(worker_stack.close)
        assert get_thread_counts(libraries) == run_on_worker(get_thread_counts, libraries) == [4, 4]


def test_libraries_are_not_rescanned_without_an_import():
    blas._find_blas_libraries()  # the first scan may itself import modules
    assert blas._find_blas_libraries() == blas._find_blas_libraries()  # compared by identity


@requires_openblas
def test_last_thread_to_exit_restores_count_that_another_thread_limited():
    code = """
        worker, worker_stack = ThreadPoolExecutor(1), ExitStack()
        with limit_blas_threads():
            worker.submit(worker_stack.enter_context, limit_blas_threads()).result(60)
        assert get_thread_counts() == {1}
        worker.submit(worker_stack.close).result(60)
        assert get_thread_counts() == {2}
    """
    run_python(PREAMBLE + code)


@requires_openblas
@pytest.mark.parametrize("is_held_during_import", [False, True])
def test_library_loaded_after_first_use_is_limited(is_held_during_import):
    code = f"""
        stack = ExitStack()
        stack.enter_context(limit_blas_threads())
        if not {is_held_during_import}:
            stack.close()
        assert "scipy.linalg" not in sys.modules
        import scipy.linalg
        set_two_threads()
        with stack, limit_blas_threads():
            assert get_thread_counts() == {{1}}
        assert get_thread_counts() == {{2}}
    """
    run_python(PREAMBLE + code)


@requires_openblas
@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
@pytest.mark.parametrize("is_held_by_forking_thread", [False, True])
def test_forked_child_drops_limit_held_by_another_thread(is_held_by_forking_thread):
    code = f"""
        import edm_widgets as edm
        x = edm.systems.ricker()
        edm.autoregression(x).rho
        set_two_threads()
        worker, worker_stack, stack = ThreadPoolExecutor(1), ExitStack(), ExitStack()
        worker.submit(worker_stack.enter_context, limit_blas_threads()).result(60)
        if {is_held_by_forking_thread}:
            stack.enter_context(limit_blas_threads())
        if (child := os.fork()) == 0:
            signal.alarm(60)
            assert get_thread_counts() == {{1 if {is_held_by_forking_thread} else 2}}
            stack.close()
            assert get_thread_counts() == {{2}}
            os._exit(edm.autoregression(x).settings["order"])
        print("order", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        assert get_thread_counts() == {{1}}
        worker.submit(worker_stack.close).result(60)
    """
    assert "order 5" in run_python(PREAMBLE + code)
