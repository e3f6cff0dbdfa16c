"""A least-recently-used cache of computation outcomes, with a separate capacity for each function."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

DEFAULT_CAPACITY = 32  # outcomes per function
LARGE_DATA_CAPACITY = 4

type Computation = Callable[..., object]


class Call(NamedTuple):
    """A function with its arguments, which must be hashable."""

    function: Computation
    arguments: tuple[Hashable, ...]
    keywords: tuple[tuple[str, Hashable], ...] = ()


class Outcome(NamedTuple):
    """The return value of a call, or the exception that it raised. Both are cached."""

    value: Any = None
    error: Exception | None = None


class ResultCache:
    """The `capacity` most recently stored outcomes of each function.

    `functools.lru_cache` cannot serve, as it has no lookup without computing and caches no exceptions.
    """

    def __init__(self) -> None:
        self.capacity = DEFAULT_CAPACITY
        self._outcomes: dict[Computation, OrderedDict[Call, Outcome]] = defaultdict(OrderedDict)

    def get(self, call: Call) -> Outcome | None:
        return self._outcomes[call.function].get(call)

    def put(self, call: Call, outcome: Outcome) -> None:
        """Store `outcome` as the most recent of its function, and evict those beyond `capacity`."""
        outcomes = self._outcomes[call.function]
        outcomes[call] = outcome
        outcomes.move_to_end(call)
        while len(outcomes) > self.capacity:
            outcomes.popitem(last=False)

    def clear(self) -> None:
        self._outcomes.clear()
