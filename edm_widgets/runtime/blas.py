"""Limit BLAS and LAPACK to one thread.

On small matrices their threads only wait for each other, especially under a CPU quota. The thread count
also changes the order of summation, and so the last bits of a result.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from threadpoolctl import LibController


class _Scope(NamedTuple):
    """What one thread count applies to."""

    library_path: str
    thread_id: int | None  # None if the library has a single count for the whole process


def _find_blas_libraries() -> list[LibController]:
    """Return the loaded BLAS libraries. NumPy and SciPy each bundle their own, and SciPy's loads late.

    The scan takes milliseconds, so threadpoolctl repeats it only after a module has been imported.
    """
    from threadpoolctl import get_cached_controller

    return [library for library in get_cached_controller().lib_controllers if library.user_api == "blas"]


def _has_thread_local_count(library: LibController) -> bool:
    if library.internal_api == "openblas":
        return library.threading_layer == "openmp" and sys.platform != "win32"
    return library.internal_api == "mkl"


def _set_thread_count(library: LibController, thread_count: int) -> None:
    library.set_num_threads(thread_count)
    if library.internal_api == "openblas":
        # Otherwise threadpoolctl ignores every other thread, including the one that restores the count.
        library.clear_controlling_thread()


class _SharedLimit:
    """A reference-counted limit: the original thread count returns when its last holder releases it.

    The lock guards only the bookkeeping, so the holders compute concurrently.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._holders: dict[object, int] = {}  # token -> thread id
        self._original_counts: dict[_Scope, tuple[LibController, int]] = {}

    def acquire(self, token: object) -> None:
        """Register `token` as a holder, and limit every library that is not limited yet."""
        with self.lock:
            thread_id = self._holders[token] = threading.get_ident()
            for library in _find_blas_libraries():
                if (thread_count := library.num_threads) not in (1, None):
                    scope = _Scope(library.filepath, thread_id if _has_thread_local_count(library) else None)
                    self._original_counts[scope] = library, thread_count
                    _set_thread_count(library, 1)

    def release(self, token: object) -> None:
        """Unregister `token`. It is unknown if an interrupt preceded its registration."""
        with self.lock:
            self._holders.pop(token, None)
            self._restore_unheld_counts()

    def reset_after_fork(self) -> None:
        """Drop the holders whose threads do not exist in the child process, and replace the held lock."""
        self.lock = threading.RLock()
        thread_id = threading.get_ident()
        self._holders = {token: owner for token, owner in self._holders.items() if owner == thread_id}
        self._original_counts = {
            scope: original
            for scope, original in self._original_counts.items()
            if scope.thread_id in (None, thread_id)
        }
        self._restore_unheld_counts()

    def _restore_unheld_counts(self) -> None:
        thread_id = threading.get_ident()
        if thread_id in self._holders.values():
            return
        for scope in list(self._original_counts):
            if scope.thread_id == thread_id or (scope.thread_id is None and not self._holders):
                _set_thread_count(*self._original_counts.pop(scope))


_shared_limit = _SharedLimit()
_thread_state = threading.local()  # `module_count`: len(sys.modules) at the innermost acquisition


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Run a block, or a decorated function, with single-threaded BLAS. Reentrant and thread-safe.

    A library that is first imported inside the block is limited from the next entry on.
    """
    outer_module_count = getattr(_thread_state, "module_count", None)
    if outer_module_count == len(sys.modules):  # nested, and no library can have been loaded since
        yield
        return
    token = object()
    try:
        _shared_limit.acquire(token)
        _thread_state.module_count = len(sys.modules)
        yield
    finally:
        _thread_state.module_count = outer_module_count
        _shared_limit.release(token)


if hasattr(os, "register_at_fork"):
    # The lock is held across a fork, so that the child never inherits a partial update.
    os.register_at_fork(
        before=lambda: _shared_limit.lock.acquire(),
        after_in_parent=lambda: _shared_limit.lock.release(),
        after_in_child=_shared_limit.reset_after_fork,
    )
