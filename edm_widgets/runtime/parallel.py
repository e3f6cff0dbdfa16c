"""A parallel map over a thread pool, with progress reporting and cancellation between tasks."""

import itertools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from edm_widgets.runtime.progress import show_progress_bar

if TYPE_CHECKING:
    from tqdm import tqdm

MIN_PARALLEL_SECONDS = 4e-4  # below this runtime, waking a thread costs more than it saves
MAX_TASK_SECONDS = 0.05  # bounds the latency of an interrupt, which waits for the running tasks only
PROGRESS_BAR_DELAY = 1.0  # seconds before a progress bar appears


class CancelledError(Exception):
    """The computation was cancelled through `ProgressMonitor.cancel_event`."""


@dataclass
class ProgressMonitor:
    """Lets another thread observe and cancel a computation.

    `on_progress(label, fraction_completed)` replaces the progress bar. Setting `cancel_event` raises
    CancelledError before the next task.
    """

    on_progress: Callable[[str, float], None] = lambda label, fraction: None
    cancel_event: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Monitor every `map_parallel` that this thread calls inside the block."""
        token = _active_monitor.set(self)
        try:
            yield
        finally:
            _active_monitor.reset(token)


_active_monitor: ContextVar[ProgressMonitor | None] = ContextVar("active_monitor", default=None)
_enclosing_batch: ContextVar[_Batch | None] = ContextVar("enclosing_batch", default=None)


def _reset_cpu_affinity() -> None:
    """Set this thread's CPU affinity to the union over the process's threads.

    OpenMP libraries pin the thread that loads them, and new threads inherit its affinity.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            thread_ids = (int(path.name) for path in Path("/proc/self/task").iterdir())
            os.sched_setaffinity(0, set().union(*map(os.sched_getaffinity, thread_ids)))


@cache
def get_core_count() -> int:
    """Return the number of usable cores, within a container's CPU quota and NUMBA_NUM_THREADS."""
    from joblib import cpu_count

    with ThreadPoolExecutor(1, initializer=_reset_cpu_affinity) as executor:
        core_count = executor.submit(cpu_count).result()
    return max(1, min(core_count, int(os.environ.get("NUMBA_NUM_THREADS") or core_count)))


@cache
def _get_thread_pool(process_id: int) -> ThreadPoolExecutor:
    """Return the shared pool. It is cached by `process_id`, because threads do not survive a fork."""
    return ThreadPoolExecutor(get_core_count(), "edm-widgets", _reset_cpu_affinity)


class _Batch[Item, Output]:
    """The tasks of one call of `map_parallel`. Each thread claims the next index until none is left."""

    def __init__(self, function: Callable[[Item], Output], items: Sequence[Item], label: str) -> None:
        self.function, self.items, self.label = function, items, label
        self.outputs: dict[int, Output] = {}  # by item index
        self.indices = itertools.count()
        self.monitor = _active_monitor.get()
        self.has_failed = False
        self.progress_bar: tqdm | None = None
        self.start_time = time.monotonic()

    def raise_if_cancelled(self) -> None:
        if self.has_failed or (self.monitor and self.monitor.cancel_event.is_set()):
            raise CancelledError

    def run_tasks(self, display_stack: ExitStack | None = None) -> None:
        """Run the unclaimed tasks. Only the calling thread passes `display_stack`, and reports progress."""
        token = _enclosing_batch.set(self)
        try:
            while (index := next(self.indices)) < len(self.items):
                self.raise_if_cancelled()
                self.outputs[index] = self.function(self.items[index])
                if display_stack is not None:
                    self.report_progress(index + 1, display_stack)
        except BaseException:
            self.has_failed = True
            raise
        finally:
            _enclosing_batch.reset(token)

    def report_progress(self, completed: int, display_stack: ExitStack) -> None:
        """Notify the monitor, or else update a progress bar that `display_stack` closes."""
        total = len(self.items)
        if self.monitor:
            self.monitor.on_progress(self.label, completed / total)
        elif self.progress_bar is not None:
            self.progress_bar.update(completed - self.progress_bar.n)
        elif completed < total and time.monotonic() - self.start_time > PROGRESS_BAR_DELAY:
            self.progress_bar = display_stack.enter_context(show_progress_bar(self.label, total, completed))


def map_parallel[Item, Output](
    function: Callable[[Item], Output], items: Sequence[Item], estimated_seconds: float, label: str
) -> list[Output]:
    """Return `[function(item) for item in items]`, on the thread pool if the runtime justifies it.

    `estimated_seconds` is the total single-core runtime, and `label` names the progress bar. The calling
    thread runs tasks too, so it receives an interrupt after its current task. A call from inside a task
    runs serially on that task's thread, and is cancelled with it.
    """
    if enclosing_batch := _enclosing_batch.get():
        outputs = []
        for item in items:
            enclosing_batch.raise_if_cancelled()
            outputs.append(function(item))
        return outputs
    batch = _Batch(function, items, label)
    thread_count = min(get_core_count(), len(items)) if estimated_seconds > MIN_PARALLEL_SECONDS else 1
    workers = [_get_thread_pool(os.getpid()).submit(batch.run_tasks) for _ in range(thread_count - 1)]
    try:
        with ExitStack() as display_stack:
            batch.run_tasks(display_stack)
        for worker in workers:
            if not worker.cancel():
                worker.result()
    except CancelledError:  # if a worker's exception caused the cancellation, raise that instead
        errors = [worker.exception() for worker in workers if not worker.cancel()]
        causes = (error for error in errors if error and not isinstance(error, CancelledError))
        raise next(causes, CancelledError()) from None
    except BaseException:
        batch.has_failed = True
        raise
    return [batch.outputs[index] for index in range(len(items))]


def run_in_chunks(
    function: Callable[[int, int], None], count: int, estimated_seconds: float, label: str
) -> None:
    """Call `function(start, stop)` in parallel on chunks of `range(count)`, each within MAX_TASK_SECONDS."""
    if estimated_seconds <= MIN_PARALLEL_SECONDS or (
        _enclosing_batch.get() and estimated_seconds <= MAX_TASK_SECONDS
    ):
        function(0, count)
        return
    chunk_size = -(-count // max(2 * get_core_count(), int(estimated_seconds / MAX_TASK_SECONDS)))
    starts = range(0, count, chunk_size)
    map_parallel(
        lambda start: function(start, min(start + chunk_size, count)), starts, estimated_seconds, label
    )


def map_nested[Item, Output](
    function: Callable[[Item], Output], items: Sequence[Item], estimated_seconds: float, label: str
) -> list[Output]:
    """Like `map_parallel`, for a `function` that is itself parallel.

    Few, long tasks run serially, so that each can use every core.
    """
    if len(items) < 2 * get_core_count() and estimated_seconds > MAX_TASK_SECONDS * len(items):
        return [function(item) for item in items]
    return map_parallel(function, items, estimated_seconds, label)
