"""Decide whether a numeric time counts forwards, or backwards from the present as an age does."""

import re

import numpy as np
import pandas as pd

from edm_widgets.data.column_names import get_time_role, is_calendar_era_name
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.time_order import TimeOrder, is_monotonic

MIN_UNIX_TIME = 5e8  # seconds, in 1985; no record's youngest sample is that many years old
SAMPLE_SIZE = 50
_AGE_NAME = re.compile(r"(?i)age\b|(time\W*)?(ka|kyrs?|myrs?)\b|time\W*ma\b|(bp|bce?)$")


def sample_column(column: pd.Series) -> pd.Series:
    """Return up to SAMPLE_SIZE evenly spaced cells, without the missing ones."""
    return column.iloc[:: len(column) // SAMPLE_SIZE + 1].dropna()


def is_age_column(name: str, column: pd.Series) -> bool:
    """Return whether a monotonic numeric column has a name such as "age" or "ka"."""
    return bool(_AGE_NAME.match(name.replace("_", " "))) and column.dtype != object and is_monotonic(column)


def is_time_before_present(column: pd.Series, times: pd.Index, ago: bool | None, order: TimeOrder) -> bool:
    """Return whether `times`, the numbers in `column`, count backwards. Raise if that is ambiguous."""
    name = str(column.name)
    if ago is not None:
        return ago
    if get_time_role(name) == "ago" or is_calendar_era_name(name):
        return get_time_role(name) == "ago"
    if is_age_column(name, column):
        cause = f"{name!r}, from line {column.index[0]}, may count forwards or backwards in time."
        forward_condition = "if it increases with time, as an animal's age does"
    elif _may_be_ages(name, times) and order.is_descending(times):
        cause = f"{name!r} decreases from line {column.index[0]}, and may count forwards or backwards."
        forward_condition = "if the newest row is first"
    else:
        return False
    raise TableReadError(
        cause,
        SuggestedOption("ago", True, "if it counts back from the present, as in a core"),
        SuggestedOption("ago", False, forward_condition),
        code="ambiguous_direction",
    )


def _may_be_ages(name: str, times: pd.Index) -> bool:
    """Return False for days, weeks, steps, calendar years, Unix times, and values below -100 BP."""
    role, minimum, maximum = get_time_role(name), times.min(), times.max()
    is_yearly = role == "year" or maximum - minimum < 2 * times.nunique()
    is_calendar = is_yearly and minimum >= 1000 and 1500 <= maximum <= 2500
    is_counter = role not in ("time", "year", None) or re.search(r"(?i)step|generation", name)
    return bool(not is_calendar and not is_counter and maximum > 0 and -100 <= minimum < MIN_UNIX_TIME)


def is_mostly_descending(column: pd.Series) -> bool:
    """Return whether most parsable times decrease, in a column that also has invalid cells."""
    sample = sample_column(column)
    times = pd.to_numeric(sample, errors="coerce")
    if 2 * times.count() < len(sample):
        times = pd.to_datetime(sample, errors="coerce", format="mixed", utc=True)
    return bool(np.sign(times.dropna().rank().diff()).sum() < 0)
