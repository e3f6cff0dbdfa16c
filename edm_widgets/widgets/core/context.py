"""The interface through which one redraw requests its computations.

Each computation is a pure function, cached by its arguments. A result can therefore be drawn only for
the settings that requested it.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from edm_widgets.exceptions import InvalidInputError
from edm_widgets.widgets.core.background import BackgroundRunner, ResultPending
from edm_widgets.widgets.core.cache import Call, Computation, ResultCache

# In seconds, for a redraw that must not block.
REQUIRED_TIMEOUT = 0.25
PREFERRED_TIMEOUT = 0.06
OPTIONAL_TIMEOUT = 0.025
SLOW_JOB_START_DELAY = 0.08  # lets the browser, which shares the cores, paint before a slow optional job


class WaitPolicy(Enum):
    """Whether a redraw blocks until its computations finish."""

    ALWAYS = auto()  # code requested the result
    IF_SMALL = auto()  # code set a trait: block unless the data are long
    NEVER = auto()  # the user moved a control


class ComputeContext:
    """Runs the computations of one redraw, through the widget's cache and background runner.

    Each `compute_*` method returns `function(*args, **kwargs)`, whose arguments must be hashable. They
    differ in how long they wait, and in whether a timeout returns None or aborts the redraw. A call cancels
    any running job of the same function, so one redraw must not request a slow function twice.
    """

    def __init__(self, cache: ResultCache, runner: BackgroundRunner, wait_policy: WaitPolicy) -> None:
        self._cache, self._runner = cache, runner
        self.wait_policy = wait_policy
        self.is_tour_stage = False  # a stage has a single view, which may be the slow part
        self.requested_functions: set[Computation] = set()

    def compute_inline[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a computation that is always fast, on this thread."""
        return self._get_value(Call(function, args, tuple(kwargs.items())), None)

    def compute_required[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a computation that the redraw needs. After a timeout, the previous picture stays."""
        timeout = REQUIRED_TIMEOUT if self.wait_policy is WaitPolicy.NEVER else None
        return self._get_value(Call(function, args, tuple(kwargs.items())), timeout)

    def compute_slow[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a required computation that is slow on any data. Only `WaitPolicy.ALWAYS` blocks for it."""
        timeout = None if self.wait_policy is WaitPolicy.ALWAYS else REQUIRED_TIMEOUT
        return self._get_value(Call(function, args, tuple(kwargs.items())), timeout)

    def compute_optional[**P, T](
        self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        """Return the result, or None after OPTIONAL_TIMEOUT. The widget redraws when it arrives."""
        return self._get_value_or_none(Call(function, args, tuple(kwargs.items())), OPTIONAL_TIMEOUT)

    def compute_preferred[**P, T](
        self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T | None:
        """Return the result, or None after PREFERRED_TIMEOUT. In a tour stage, the result is required.

        This is for a part without which the picture would flicker.
        """
        if self.is_tour_stage:
            return self.compute_required(function, *args, **kwargs)
        return self._get_value_or_none(Call(function, args, tuple(kwargs.items())), PREFERRED_TIMEOUT)

    def _get_value_or_none(self, call: Call, timeout: float) -> Any:
        """Return None on a timeout, and without waiting if the function last took longer than `timeout`."""
        try:
            if self.wait_policy is not WaitPolicy.NEVER:
                return self._get_value(call, None)
            if self._runner.last_durations.get(call.function, 0) > timeout:
                return self._get_value(call, 0, SLOW_JOB_START_DELAY)
            return self._get_value(call, timeout)
        except ResultPending:
            return None

    def _get_value(self, call: Call, timeout: float | None, start_delay: float = 0.0) -> Any:
        """Return the cached or computed value of `call`, or raise its error or ResultPending."""
        self.requested_functions.add(call.function)
        self._runner.cancel_superseded_job(call)
        outcome = self._cache.get(call) or self._runner.wait_for_outcome(call, timeout, start_delay)
        self._cache.put(call, outcome)
        if isinstance(outcome.error, InvalidInputError):  # cached, so its traceback would grow at each raise
            raise outcome.error.with_traceback(None)
        if outcome.error:
            raise outcome.error
        return outcome.value
