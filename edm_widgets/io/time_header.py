"""Recognise a header whose names are times, as in a table with a row for each variable."""

import re
from collections.abc import Sequence

import numpy as np

from edm_widgets.data.cell_types import (
    FOOTNOTE_PATTERN,
    TIME_OF_DAY_PATTERN,
    get_valid_decimal_marks,
    is_date_like,
)
from edm_widgets.data.column_names import get_time_role

MIN_TIME_COUNT = 4
MAX_YEAR_STEP = 10
_YEAR_NAME = re.compile(r"(?:[XYF]|FY ?|yr|year[ _]?)?(1[0-9]{3}|2[01][0-9]{2})(?: \[YR\1\])?", re.IGNORECASE)


def parse_time_name(name: str) -> str | None:
    """Return the year or date in a name such as "1981", "X1981", "1981 [YR1981]" or "1981M01", or None."""
    name = re.sub(FOOTNOTE_PATTERN, "", name)
    if year := _YEAR_NAME.fullmatch(name):
        return year[1]
    if month := re.fullmatch(r"((?:1[6-9]|20)\d\d)(0[1-9]|1[0-2])", name):
        return f"{month[1]}-{month[2]}"
    return name if is_date_like(name) and not re.fullmatch(TIME_OF_DAY_PATTERN, name, re.IGNORECASE) else None


def find_time_columns(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """Return the indices of the `names` that are times, or [] unless time runs across the `rows` below."""
    times = {index: time for index, name in enumerate(names) if (time := parse_time_name(name))}
    years = {index: time for index, time in times.items() if time.isdigit()}
    times = years if 2 * len(years) > len(times) else times  # beside years, "2001-2005" is a summary
    label_indices = [index for index in range(len(names)) if index not in times]
    if len(set(times.values())) < max(MIN_TIME_COUNT, len(times)) or any(
        get_valid_decimal_marks(names[i]) for i in label_indices
    ):
        return []
    if all(time.isdigit() for time in times.values()):
        intervals = np.diff([int(time) for time in times.values()])
        is_monotonic = abs(np.sign(intervals).sum()) == len(intervals)
        if (
            not is_monotonic
            or np.median(abs(intervals)) > MAX_YEAR_STEP
            or (not label_indices and np.ptp(intervals))
        ):
            return []
    for row in rows:
        for index, (name, cell) in enumerate(zip(names, row, strict=False)):
            is_date = (
                is_date_like(cell) and not get_valid_decimal_marks(cell) and (index == 0 or index in times)
            )
            is_time = (
                index not in times
                and get_time_role(name) not in (None, "month")
                and get_valid_decimal_marks(cell)
            )
            if is_date or is_time:  # time runs down the rows
                return []
    return list(times)
