"""Two-way links between the traits of different widgets."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from traitlets import HasTraits

from edm_widgets.array_types import FloatArray
from edm_widgets.data.timeline import Timeline

ROW_TRAITS = ("time", "selected", "origin")  # the traits that hold the index of the highlighted row

type Endpoint = tuple[HasTraits, str]  # a widget and the name of its trait
type Converter = Callable[[Any, HasTraits, HasTraits], object]  # (value, source, target) -> target's value

_propagation_lock = threading.RLock()  # serialises all links, so concurrent changes leave both ends equal


class TraitLink:
    """Copies the value of `first` to `second`, and from then on each change of either to the other.

    Unlike `traitlets.link`, it is thread-safe, and allows the target to adjust the value that it receives.
    """

    def __init__(
        self, first: Endpoint, second: Endpoint, convert: Converter = lambda value, source, target: value
    ) -> None:
        self._convert = convert
        self._is_propagating = False
        self._observers = [
            (first, partial(self._propagate_value, first, second)),
            (second, partial(self._propagate_value, second, first)),
        ]
        self._propagate_value(first, second)
        for (widget, name), observer in self._observers:
            widget.observe(observer, name)

    def _propagate_value(self, source: Endpoint, target: Endpoint, change: object = None) -> None:
        with _propagation_lock:
            if not self._is_propagating:  # otherwise this link itself caused the change
                self._is_propagating = True
                try:
                    setattr(*target, self._convert(getattr(*source), source[0], target[0]))
                finally:
                    self._is_propagating = False

    def unlink(self) -> None:
        for (widget, name), observer in self._observers:
            widget.unobserve(observer, name)


def find_row_trait(widget: HasTraits) -> str | None:
    """Return the name of the trait that holds the widget's highlighted row, if it has one."""
    return next((name for name in ROW_TRAITS if name in widget.trait_names(view=True)), None)


def match_row_by_time(row: int | None, source: Timeline | None, target: Timeline | None) -> int | None:
    """Return the row of `target` nearest in time to `row` of `source`, in the same replicate if it exists.

    Timelines that do not overlap, such as those of a dated series and an array, are matched by row index.
    """
    if row is None or source is None or target is None or not 0 <= row < len(source):
        return row
    source_times, target_times = _get_numeric_times(source), _get_numeric_times(target)
    if source_times.max() < target_times.min() or target_times.max() < source_times.min():
        return min(row, len(target) - 1)
    distances = np.abs(target_times - source_times[row])
    if source.groups is not None and target.groups is not None and source.groups[row] in target.groups:
        distances[target.groups != source.groups[row]] = np.inf
    return int(distances.argmin())


def _get_numeric_times(timeline: Timeline) -> FloatArray:
    """Return each row's time as a float: durations in seconds, and dates in years, with 1 July at .0."""
    times = timeline.get_times(np.arange(len(timeline)))
    if isinstance(times, pd.PeriodIndex):
        times = times.start_time
    if isinstance(times, pd.DatetimeIndex):
        naive_times = times.tz_convert(None) if times.tz else times
        return 2000 + ((naive_times - pd.Timestamp("2000-07-01")) / pd.Timedelta(days=365.2425)).to_numpy()
    return (times.total_seconds() if isinstance(times, pd.TimedeltaIndex) else times).to_numpy(float)
