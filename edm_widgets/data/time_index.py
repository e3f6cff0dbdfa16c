"""Validate, classify and format the pandas index that holds the observation times."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from edm_widgets.exceptions import InvalidInputError, InvalidTypeError, SuggestedOption

USE_ROW_ORDER = SuggestedOption(
    "time", False, "if the rows are evenly spaced and in order", "drop the index with .to_numpy()"
)
USE_WORKING_DAYS = SuggestedOption(
    "resample", "working day", "to stop weekends counting as gaps", "use edm.resample(data, 'working day')"
)


def format_time(time: Hashable) -> str:
    """Format one index label: a midnight timestamp as a date, and a float to 10 significant digits."""
    if isinstance(time, pd.Timestamp):
        return str(time.date()) if time == time.normalize() else str(time)
    return f"{time:.10g}" if isinstance(time, float) else str(time)


def to_time_index(index: pd.Index) -> pd.Index:
    """Convert `index` to a numeric, datetime, period or timedelta index. Raise if that is impossible."""
    if isinstance(index, pd.MultiIndex):
        raise InvalidTypeError(
            "The index has several levels, and must hold only the time. Move the other levels to columns"
            " with .reset_index(level=...), and pass a column of replicate labels as groups=."
        )
    if index.hasnans:
        row = int(np.argmax(index.isna()))
        raise InvalidInputError(
            f"Row {row} has no time. Fill it in, or remove that row.", USE_ROW_ORDER, code="missing_time"
        )
    if isinstance(index.dtype, pd.ArrowDtype):
        index = pd.Index(index.tolist(), name=index.name)
    if index.dtype.kind in "iufmM" or isinstance(index, pd.PeriodIndex):
        return index
    index = pd.Index(list(index))
    if index.inferred_type in ("date", "datetime"):
        return pd.DatetimeIndex(index)
    if index.dtype.kind in "iufmM":
        return index
    raise InvalidTypeError(
        f"The index is used as the time, but it holds text such as {index[0]!r}.",
        SuggestedOption(
            "time",
            python_instruction="use pd.to_datetime or pd.to_numeric, or open the file with read_table",
        ),
        USE_ROW_ORDER,
        code="text_time",
    )


def has_only_working_days(index: pd.Index | None) -> bool:
    """Return whether daily dates skip every weekend but lack a business-day frequency.

    The weekends of such an index count as gaps.
    """
    if not isinstance(index, pd.DatetimeIndex) or isinstance(index.freq, pd.offsets.BusinessDay):
        return False
    days = index.normalize().unique().sort_values()
    is_daily = (
        len(days) >= 10 and index.is_normalized and (days[1:] - days[:-1]).median() == pd.Timedelta(days=1)
    )
    return bool(is_daily and (days.day_of_week < 5).all())


def is_default_index(index: pd.Index | None) -> bool:
    """Return whether `index` is absent or is pandas' default row numbering, possibly filtered or permuted."""
    if index is None:
        return True
    is_unnamed_integer = index.name is None and index.dtype.kind in "iu"
    return bool(is_unnamed_integer and index.is_unique and index.min() < len(index))
