"""The container in which every method and widget holds its validated data."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.exceptions import InvalidInputError

PERCENTAGE_NAME = re.compile(r"(%|per ?cent(age)?|(?<![a-z])pct)(?![a-z]| of | change)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Table:
    """Named variables on one regular timeline. `table_builder` creates tables from user input."""

    names: tuple[str, ...]
    values: FloatArray  # shaped (variables, rows); NaN is missing
    timeline: Timeline
    is_complete: bool  # no value is missing
    notes: tuple[str, ...] = ()  # a sentence for each missing-value code that was masked in the input
    keeps_codes: bool = False  # the caller has disabled the detection of missing-value codes

    @property
    def bounds(self) -> tuple[float, float]:
        """The limits on forecasts of the first variable, which are infinite unless it is never negative.

        It is a percentage or proportion if it has reached 100 or 1 more than once without exceeding it, or if
        its name says so and it has never exceeded 100.
        """
        values = self.values[0]
        if np.nanmin(values) < 0:
            return -np.inf, np.inf
        maximum = float(np.nanmax(values))
        if maximum in (1, 100) and np.count_nonzero(values == maximum) > 1:
            return 0.0, maximum
        return 0.0, 100.0 if maximum <= 100 and PERCENTAGE_NAME.search(self.names[0]) else np.inf

    def clip_to_bounds(self, forecasts: FloatArray) -> FloatArray:
        return np.clip(forecasts, *self.bounds)

    def select_column(self, key: Hashable) -> Table:
        """Return the univariate table of the variable with the name, or else the index, `key`."""
        return self.take_column(self.get_column_index(key))

    def get_column_index(self, key: Hashable) -> int:
        """Return the index of the variable named `key`, or else `key` itself if it is a valid index."""
        if str(key) in self.names:
            return self.names.index(str(key))
        if not (isinstance(key, int | np.integer) and 0 <= key < len(self.names)):
            raise InvalidInputError(
                f"There is no column {key!r}. The columns are {', '.join(map(repr, self.names))}.",
                code="unknown_column",
            )
        return int(key)

    def take_column(self, index: int) -> Table:
        """Return the univariate table of the variable at `index`, as a view."""
        if len(self.names) == 1:
            return self
        column = slice(index, index + 1)
        return Table(
            self.names[column],
            self.values[column],
            self.timeline,
            self.is_complete,
            self.notes,
            self.keeps_codes,
        )

    def require_univariate(self, caller_name: str) -> Table:
        """Return this table, or raise an error that names `caller_name` if it has several variables."""
        if len(self.names) > 1:
            raise InvalidInputError(
                f"{caller_name} takes one variable, and got {len(self.names)}. Select one column."
            )
        return self

    def truncate_after(self, last_step: float) -> Table:
        """Return a copy with only the rows whose `Timeline.shared_steps` is at most `last_step`."""
        rows = np.flatnonzero(self.timeline.shared_steps <= last_step)
        values = self.values[:, rows].copy()
        return replace(
            self,
            values=values,
            timeline=self.timeline.take_rows(rows),
            is_complete=not np.isnan(values).any(),
        )

    def with_values(self, values: FloatArray) -> Table:
        """Return a copy of a univariate table with new `values`, which must have the same missing rows."""
        return replace(self, values=np.ascontiguousarray(values).reshape(1, -1))
