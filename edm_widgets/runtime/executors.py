"""Run tasks on a caller's `concurrent.futures` executor, such as a process pool or a cluster."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor

from edm_widgets.exceptions import InvalidTypeError
from edm_widgets.runtime.parallel import map_parallel


def validate_executor(executor: object) -> None:
    """Raise InvalidTypeError unless `executor` is None or an instance with a `submit` method."""
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise InvalidTypeError(
            "executor takes a concurrent.futures executor, such as ProcessPoolExecutor() or a Dask client's"
            f" get_executor(); not {executor!r:.60}."
        )


def map_on_executor[Item, Output](
    executor: Executor | None, function: Callable[[Item], Output], items: Sequence[Item], label: str
) -> list[Output]:
    """Return `[function(item) for item in items]`, computed on this thread if `executor` is None.

    `function` must be picklable, and `label` names the progress bar. An exception or an interrupt cancels
    the tasks that have not started. The executor is never shut down.
    """
    if executor is None:
        return map_parallel(function, items, 0, label)
    futures = []
    try:
        for item in items:
            futures.append(executor.submit(function, item))
        return map_parallel(lambda future: future.result(), futures, 0, label)
    except BaseException:
        for future in futures:
            future.cancel()
        raise
