"""Test whether parsed times are monotonic and unique within each replicate."""

from functools import cached_property

import numpy as np
import pandas as pd

from edm_widgets.array_types import IntArray
from edm_widgets.data.column_names import is_replicate_name


def to_numeric_times(times: pd.Index) -> np.ndarray:
    """Return an array that sorts and subtracts as `times` do, in any time zone."""
    return times.asi8 if isinstance(times, pd.DatetimeIndex) else times.to_numpy()


def is_monotonic(values: pd.Series | pd.Index) -> bool:
    """Return whether `values` never decrease or never increase."""
    return bool(values.is_monotonic_increasing or values.is_monotonic_decreasing)


class TimeOrder:
    """Tests candidate times within the replicates that the label columns of `frame` define."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame

    @cached_property
    def replicate_indices(self) -> IntArray:
        """The number of each row's combination of labels. Columns of mostly unique labels are ignored."""
        indices = np.zeros(len(self.frame), np.int64)
        for name, column in self.frame.items():
            if column.dtype == object or is_replicate_name(name):
                label_indices, labels = pd.factorize(column.to_numpy())  # a missing label is -1
                if len(labels) <= max(2, len(indices) // 2):
                    indices = pd.factorize(indices * (len(labels) + 1) + label_indices + 1)[0]
        return indices

    def is_monotonic(self, times: pd.Index) -> bool:
        """Return whether `times` run in one direction, overall or within every replicate."""
        return is_monotonic(times) or not all(self._find_directions(times))

    def is_descending(self, times: pd.Index) -> bool:
        """Return whether `times` decrease, overall or within every replicate."""
        return not times.is_monotonic_increasing and (
            times.is_monotonic_decreasing or self._find_directions(times) == (False, True)
        )

    def _find_directions(self, times: pd.Index) -> tuple[bool, bool]:
        """Return whether `times` ever increase, and whether they ever decrease, within a replicate."""
        rows = np.argsort(self.replicate_indices, kind="stable")
        values = to_numeric_times(times)[rows]
        is_same_replicate = np.diff(self.replicate_indices[rows]) == 0
        is_increase, is_decrease = values[1:] > values[:-1], values[1:] < values[:-1]
        return bool(is_increase[is_same_replicate].any()), bool(is_decrease[is_same_replicate].any())

    def is_unique(self, times: pd.Index) -> bool:
        """Return whether no time repeats within a replicate."""
        if times.is_unique:
            return True
        time_indices, unique_times = pd.factorize(to_numeric_times(times))
        return bool(np.diff(np.sort(self.replicate_indices * len(unique_times) + time_indices)).all())
