"""Run a widget's computations on worker threads, keeping only the latest call of each function."""

import threading
import time
from collections.abc import Callable, Collection

from edm_widgets.exceptions import InvalidInputError
from edm_widgets.runtime.parallel import CancelledError, ProgressMonitor
from edm_widgets.widgets.core.cache import Call, Computation, Outcome


class ResultPending(Exception):
    """A computation is still running. The runner's `on_completion` is called when it finishes."""


class _Job:
    """The state of one call on a worker thread."""

    def __init__(self, call: Call, monitor: ProgressMonitor) -> None:
        self.call, self.monitor = call, monitor
        self.finished_event = threading.Event()
        self.outcome = Outcome()
        self.has_timed_out = False  # no caller is waiting, so finishing must call `on_completion`


class BackgroundRunner:
    """Runs at most one job for each function.

    `on_completion()` is called on the worker thread when a job finishes after its caller timed out.
    `on_progress(label, fraction_completed)` receives the progress of every job.
    """

    def __init__(self, on_completion: Callable[[], None], on_progress: Callable[[str, float], None]) -> None:
        self._on_completion, self._on_progress = on_completion, on_progress
        self.jobs: dict[Computation, _Job] = {}
        self.last_durations: dict[Computation, float] = {}  # seconds
        self._lock = threading.Lock()

    @property
    def is_running_first_call(self) -> bool:
        """Whether a job runs a function that has never completed, and so may be compiling kernels."""
        return bool(self.jobs.keys() - self.last_durations)

    def wait_for_outcome(self, call: Call, timeout: float | None, start_delay: float = 0.0) -> Outcome:
        """Return the outcome of `call`, or raise ResultPending after `timeout` seconds.

        A new job starts after `start_delay` seconds. With `timeout` None and no job running, the call runs
        on this thread. A job that has already timed out is only polled, unless `timeout` is None.
        """
        job = self.jobs.get(call.function)
        if job is None and timeout is None:
            return self._execute_call(call)
        job = job or self._start_job(call, start_delay)
        job.finished_event.wait(0 if job.has_timed_out and timeout is not None else timeout)
        with self._lock:
            if not job.finished_event.is_set():
                job.has_timed_out = True
                raise ResultPending
        self.jobs.pop(call.function, None)
        if isinstance(job.outcome.error, CancelledError):
            raise ResultPending
        return job.outcome

    def cancel_superseded_job(self, call: Call) -> None:
        """Cancel the job of `call.function` if it has other arguments."""
        if (job := self.jobs.get(call.function)) and job.call != call:
            self.jobs.pop(call.function).monitor.cancel_event.set()

    def cancel_jobs(self, keep: Collection[Computation] = ()) -> None:
        """Cancel every job except those of the functions in `keep`."""
        for function in self.jobs.keys() - keep:
            self.jobs.pop(function).monitor.cancel_event.set()

    def _execute_call(self, call: Call) -> Outcome:
        """Run `call` on this thread and record its duration. An InvalidInputError becomes the outcome."""
        start_time = time.monotonic()
        try:
            value = call.function(*call.arguments, **dict(call.keywords))
        except InvalidInputError as error:
            return Outcome(error=error)
        self.last_durations[call.function] = time.monotonic() - start_time
        return Outcome(value)

    def _start_job(self, call: Call, start_delay: float) -> _Job:
        job = self.jobs[call.function] = _Job(call, ProgressMonitor(self._on_progress))

        def run_job() -> None:
            try:
                if job.monitor.cancel_event.wait(start_delay):
                    raise CancelledError
                with job.monitor.activate():
                    job.outcome = self._execute_call(call)
            except Exception as error:  # a cancellation, or a bug that the widget will display
                job.outcome = Outcome(error=error)
            with self._lock:
                job.finished_event.set()
            if job.has_timed_out and not job.monitor.cancel_event.is_set():
                self._on_completion()

        threading.Thread(target=run_job, daemon=True, name="edm-widgets work").start()
        return job
