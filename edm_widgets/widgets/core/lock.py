"""A widget's lock. Observers never run while it is held, so linked widgets cannot deadlock."""

import threading
from collections.abc import Callable


class NotificationLock:
    """A re-entrant lock that defers trait notifications until its outermost release.

    `notify(trait_name, old_value)` is then called once for each trait that changed.
    """

    def __init__(self, notify: Callable[[str, object], None]) -> None:
        self._lock = threading.RLock()
        self._notify = notify
        self._depth = 0
        self._old_values: dict[str, object] = {}

    def __enter__(self) -> None:
        self._lock.acquire()
        self._depth += 1

    def __exit__(self, *exception_info: object) -> None:
        self._depth -= 1
        old_values: dict[str, object] = {}
        if self._depth == 0:
            old_values, self._old_values = self._old_values, {}
        self._lock.release()
        for name, old_value in old_values.items():
            self._notify(name, old_value)

    def defer_notification(self, name: str, old_value: object) -> None:
        """Queue a notification for trait `name`. Of several changes, the first `old_value` is kept."""
        self._old_values.setdefault(name, old_value)
