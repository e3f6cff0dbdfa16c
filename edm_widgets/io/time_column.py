"""Detect the columns that hold the time, and parse them into an index."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.data.cell_types import (
    FOOTNOTE_PATTERN,
    TIME_OF_DAY_PATTERN,
    get_valid_decimal_marks,
    has_only_date_characters,
    is_date_like,
    parse_number,
)
from edm_widgets.data.column_names import (
    get_time_role,
    is_annotation_name,
    is_calendar_era_name,
    is_replicate_name,
)
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.date_parts import (
    assemble_dates,
    assemble_time_of_day,
    decode_numeric_times,
    parse_split_years,
)
from edm_widgets.io.dates import USE_FILE_ORDER, TimeOptions, parse_dates, parse_time_of_day
from edm_widgets.io.formatting import format_cell_locations, format_line_numbers, format_list
from edm_widgets.io.time_direction import (
    is_age_column,
    is_mostly_descending,
    is_time_before_present,
    sample_column,
)
from edm_widgets.io.time_order import TimeOrder, is_monotonic

_TIME_OF_DAY_ROLES = ("hour", "minute", "second")
_POSITIONAL_ROLES = ("year", "month", "day", *_TIME_OF_DAY_ROLES)
# In order of preference: the roles that complete a year, and those that serve as the time alone.
_SUB_YEAR_ROLES = [("month", "day"), ("doy",), ("week",), ("month",), ("quarter",), ("season",), ("day",)]
_STANDALONE_ROLES = ("ago", "time", "year", "doy", "day", "week", "month", "quarter", *_TIME_OF_DAY_ROLES)
MIN_DATE_COUNT = 12

type TimeColumns = dict[str, str]  # column names by time role


class ParsedTime(NamedTuple):
    """The time of each row, and the names of the columns that it was parsed from."""

    columns: list[str]
    times: pd.Index
    is_negated: bool = False  # the file counts backwards from the present, so `times` holds its negative


def find_time_candidates(frame: pd.DataFrame) -> list[TimeColumns]:
    """Return the sets of columns that may hold the time, most probable first."""
    names_by_role = _find_named_roles(frame)
    date_names = sorted(
        (name for name in frame if _is_date_column(frame[name])), key=lambda name: get_time_role(name) is None
    )
    time_of_day_names = [name for name in date_names if _is_time_of_day_column(frame[name])]
    if time_of_day_names:
        time_of_day = {"hour": time_of_day_names[0]}
    else:
        time_of_day = {role: names_by_role[role] for role in _TIME_OF_DAY_ROLES if role in names_by_role}
    candidates = []
    for name in [name for name in date_names if name not in time_of_day_names][:1]:
        date = {"time": name}
        candidates += [date | time_of_day, date] if time_of_day_names else [date, date | time_of_day]
    for roles in _SUB_YEAR_ROLES if "year" in names_by_role else []:
        if all(role in names_by_role for role in roles) and (
            roles != ("season",) or _is_three_month_window_column(frame[names_by_role["season"]])
        ):
            date = {role: names_by_role[role] for role in ("year", *roles)}
            candidates.append(date | time_of_day if roles[-1] in ("day", "doy") else date)
            break
    standalone_names = [
        names_by_role[role]
        for role in _STANDALONE_ROLES
        if role in names_by_role and _is_numeric_column(frame[names_by_role[role]])
    ]
    for name in standalone_names[:1] + time_of_day_names[:1]:
        candidates.append({"time": name})
        if name not in time_of_day.values():
            candidates.append({"time": name} | time_of_day)
    inferred_candidates = list(_infer_candidates_from_values(frame))
    if len(candidates) < 2 or not names_by_role.get("year"):
        candidates += inferred_candidates
    return candidates or [{"time": name} for name, column in frame.items() if _may_be_time(name, column)][:1]


def _find_named_roles(frame: pd.DataFrame) -> dict[str | None, str]:
    """Map each time role to the first column whose name denotes it."""
    names_by_role: dict[str | None, str] = {}
    for name, column in frame.items():
        if column.count() and (name.lower() != "t" or is_monotonic(column)):  # T often denotes temperature
            names_by_role.setdefault(get_time_role(name), name)
    for name, column in frame.items():
        if is_calendar_era_name(name) and column.dtype.kind in "if" and _is_year_column(column, min_year=1):
            names_by_role.setdefault("year", name)
    # These names also mean millimetres or minimum, so they count only after the next larger unit.
    for previous_name, name in pairwise(frame):
        if previous_name == names_by_role.get("year") and name.lower() == "mm":
            names_by_role.setdefault("month", name)
        elif previous_name == names_by_role.get("hour") and name.lower() in ("mm", "min", "mn", "mi"):
            names_by_role.setdefault("minute", name)
    return names_by_role


def _may_be_time(name: str, column: pd.Series) -> bool:
    """Return whether a column qualifies as the time when there is no better candidate.

    A column such as "flowering date" may be a variable, so its values must decode as complete dates.
    """
    if is_age_column(name, column) or (
        get_time_role(name) == "time" and name.lower() != "t" and column.count()
    ):
        return True
    if (
        column.dtype == object
        or not is_monotonic(column)
        or is_annotation_name(name)
        or is_replicate_name(name)
    ):
        return False
    if (
        re.search(r"(?i)(\b|_)(year|yr)$", name)
        and column.dtype.kind == "i"
        and _is_year_column(column, min_year=1000)
    ):
        return True
    # Under any other name, it takes MIN_DATE_COUNT valid dates to rule out a coincidence.
    is_plausible = re.search(r"(?i)dat[eu]|year.?month", name) or (
        column.dtype.kind == "i" and column.nunique() >= MIN_DATE_COUNT
    )
    return bool(is_plausible) and isinstance(decode_numeric_times(column), pd.DatetimeIndex)


def _is_year_column(column: pd.Series, min_year: int) -> bool:
    """Return whether `column` holds monotonic years from `min_year`, or four-digit years in any order."""
    is_in_range = column.between(min_year if is_monotonic(column) else 1000, 2200).all()
    return bool(is_in_range and column.nunique() > 3)


def _infer_candidates_from_values(frame: pd.DataFrame) -> Iterator[TimeColumns]:
    """Yield the leading columns if their values are years, optionally followed by finer components."""
    name, first_column = frame.columns[0], frame.iloc[:, 0]
    if first_column.dtype.kind not in "if" or not is_monotonic(first_column) or first_column.nunique() < 2:
        return
    is_in_year_range, is_unnamed = first_column.between(1000, 2200).all(), name == "column 1"
    if is_in_year_range and first_column.dtype.kind == "i" and _is_mostly_consecutive(first_column):
        time_columns = {"year": name}
        for role, maximum, (next_name, column) in zip(
            _POSITIONAL_ROLES[1:], (366, 31, 24, 59), frame.iloc[:, 1:].items(), strict=False
        ):
            has_duplicates = frame.duplicated(list(time_columns.values())).any()
            if has_duplicates and (is_unnamed or get_time_role(next_name) == role):
                if column.dtype.kind != "i" or column.min() < 0 or column.max() > maximum:
                    break
                if role == "month" and column.max() > 12:
                    role = "doy" if column.max() > 53 else "week"
                time_columns[role] = next_name
        if len(time_columns) > 1 or first_column.nunique() > 3:
            yield time_columns if len(time_columns) > 1 else {"time": name}
    elif (
        is_unnamed
        and first_column.is_unique
        and (is_in_year_range or isinstance(decode_numeric_times(first_column), pd.DatetimeIndex))
    ):
        yield {"time": name}


def _is_mostly_consecutive(years: pd.Series) -> bool:
    """Return whether most distinct `years` differ by 1, with a stricter threshold for short records."""
    intervals = np.diff(np.unique(years))
    return bool(np.mean(intervals == 1) >= (0.6 if len(intervals) >= MIN_DATE_COUNT else 0.85))


def _is_date_column(column: pd.Series) -> bool:
    """Return whether most sampled cells are text with the syntax of a date or a time of day."""
    cells = sample_column(column) if column.dtype == object else []
    return 2 * sum(is_date_like(re.sub(FOOTNOTE_PATTERN, "", cell)) for cell in cells) > len(cells)


def _is_time_of_day_column(column: pd.Series) -> bool:
    """Return whether the first sampled cell is a time of day without a date."""
    return column.dtype == object and bool(
        re.fullmatch(TIME_OF_DAY_PATTERN, sample_column(column).iloc[0], re.IGNORECASE)
    )


def _is_numeric_column(column: pd.Series) -> bool:
    """Return whether `column` is numeric, or most of its sampled cells start with a digit."""
    if column.dtype != object:
        return True
    cells = sample_column(column)
    return 2 * sum(cell[:1].isdigit() for cell in cells) > len(cells)


def _is_three_month_window_column(column: pd.Series) -> bool:
    """Return whether the cells are windows such as DJF. A word such as "winter" may label a replicate."""
    return column.dtype == object and all(
        re.fullmatch("[JFMASOND]{3}", cell) for cell in sample_column(column)
    )


def assign_time_roles(frame: pd.DataFrame, names: list[str]) -> TimeColumns:
    """Assign a role to each of the user's time columns, by its name or else by its position in `names`."""
    if len(names) == 1:
        return {"time": names[0]}
    if _is_date_column(frame[names[0]]) or get_time_role(names[0]) == "time":
        return dict(zip(("time", *_TIME_OF_DAY_ROLES), names, strict=False))
    roles = [None if role in ("time", "ago") else role for role in map(get_time_role, names)]
    unassigned_roles = (role for role in _POSITIONAL_ROLES if role not in roles)
    time_columns = {
        role or next(unassigned_roles, "second"): name for role, name in zip(roles, names, strict=True)
    }
    if "year" not in time_columns or not set().union(*_SUB_YEAR_ROLES) & set(time_columns):
        raise TableReadError(
            f"{format_list(map(repr, names))} do not form a date, which needs a year and its components.",
            USE_FILE_ORDER,
            code="invalid_time_columns",
        )
    return time_columns


def select_time_index(
    frame: pd.DataFrame,
    candidates: list[TimeColumns],
    options: TimeOptions,
    is_explicit: bool,
    is_transposed: bool = False,
) -> ParsedTime:
    """Parse the first candidate whose times are unique within each replicate, or else the first candidate.

    `is_explicit` means that the user named the columns, which skips the plausibility checks. Errors do not
    suggest file order if it would reverse time, or if the file's rows are variables.
    """
    fallback, date_error = None, None
    for time_columns in candidates:
        names = list(time_columns.values())
        order = TimeOrder(frame.drop(columns=names))
        try:
            time = _parse_time_columns(frame, time_columns, options, order)
        except TableReadError as error:
            if fallback:
                break
            if is_transposed or is_mostly_descending(frame[names[0]]):
                error.suggestions = tuple(option for option in error.suggestions if option != USE_FILE_ORDER)
            if not (
                _is_date_column(frame[names[0]]) and any("year" in candidate for candidate in candidates)
            ):
                raise date_error or error from None
            date_error = error  # a year and its components may still succeed
            continue
        if order.is_unique(time.times):
            if not is_explicit:
                _reject_multiple_time_columns(frame, time.columns[0])
                _reject_wrapped_time(time, frame.index)
            return time
        fallback = fallback or time
    if date_error:
        raise date_error
    assert fallback is not None  # there is at least one candidate
    return fallback


def _parse_time_columns(
    frame: pd.DataFrame, time_columns: TimeColumns, options: TimeOptions, order: TimeOrder
) -> ParsedTime:
    """Parse one candidate. Raise if a time is missing, invalid or ambiguous."""
    columns = {role: _remove_footnotes(frame[name]) for role, name in time_columns.items()}
    if "year" in columns:  # a year may be written once for its twelve months
        columns["year"] = columns["year"].ffill()
    elif "hour" in columns:  # and a date once for its hours
        columns["time"] = columns["time"].ffill()
    for column in columns.values():
        if column.hasnans:
            lines = format_line_numbers(column.index[column.isna()])
            verb = "has" if column.isna().sum() == 1 else "have"
            raise TableReadError(
                f"{lines.capitalize()} {verb} no {column.name}. Fill it in, or remove the row.",
                USE_FILE_ORDER,
                code="missing_time",
            )
    names = list(time_columns.values())
    if "year" in columns:
        return ParsedTime(names, assemble_dates(columns).rename("date"))
    column = columns["time"]
    times = (
        _parse_text_times(column, options, order) if column.dtype == object else decode_numeric_times(column)
    )
    times = times.rename(names[0])
    if len(columns) > 1:
        time_of_day = assemble_time_of_day(columns)
        if not isinstance(times, pd.DatetimeIndex) or time_of_day.hasnans:
            raise TableReadError(
                f"{format_list(map(repr, names))} do not form a date with a time of day.",
                SuggestedOption("time", names[0]),
                code="invalid_time_columns",
            )
        return ParsedTime(names, (times + pd.TimedeltaIndex(time_of_day)).as_unit("us").rename(names[0]))
    if times.dtype.kind in "if" and is_time_before_present(column, times, options.ago, order):
        return ParsedTime(names, (0 - times).rename(f"minus {names[0]}"), is_negated=True)
    return ParsedTime(names, times)


def _remove_footnotes(column: pd.Series) -> pd.Series:
    if column.dtype != object or has_only_date_characters(column.to_numpy()):
        return column
    return column.str.replace(FOOTNOTE_PATTERN, "", regex=True)


def _parse_text_times(column: pd.Series, options: TimeOptions, order: TimeOrder) -> pd.Index:
    """Parse a text column as times of day, numbers, split years or dates."""
    if _is_time_of_day_column(column):
        return pd.TimedeltaIndex(parse_time_of_day(column))
    if not _is_date_column(column) and _is_numeric_column(column):
        invalid_cells = {
            line: f"{cell!r:.40}" for line, cell in column.items() if not get_valid_decimal_marks(cell)
        }
        if invalid_cells:
            raise TableReadError(
                f"Not a valid time: {format_cell_locations(invalid_cells.items())}. Correct the file.",
                USE_FILE_ORDER,
                code="invalid_time",
            )
        numbers = column.map(lambda cell: parse_number(cell, get_valid_decimal_marks(cell)[0]))
        dtype = "int64" if column.str.isdigit().all() else float
        return decode_numeric_times(pd.to_numeric(numbers, downcast="integer").astype(dtype))
    if (first_years := parse_split_years(column)) is not None:
        return pd.Index(first_years)
    return parse_dates(column, options, order)


def _reject_wrapped_time(time: ParsedTime, line_numbers: pd.Index) -> None:
    """Raise if a cyclic component wraps around: sorting by day of the month puts January before December."""
    name, times = time.columns[0], time.times
    if times.dtype.kind in "if" and get_time_role(name) not in ("year", "time", "ago") and times.is_unique:
        decreases = np.flatnonzero(np.diff(times) < 0)
        if len(decreases) == 1 and len(times) > 3 and times[-1] < times[0]:
            raise TableReadError(
                f"{name!r} starts again on line {line_numbers[decreases[0] + 1]}, so it seems to be only one"
                " component of the date.",
                USE_FILE_ORDER,
                SuggestedOption("time", name, "to sort by it regardless"),
                code="incomplete_date",
            )


def _reject_multiple_time_columns(frame: pd.DataFrame, time_name: str) -> None:
    """Raise if the file holds records side by side with different times, which must not be paired by row."""
    time_position = frame.columns.get_loc(time_name)
    for position, (name, column) in enumerate(frame.items()):
        dtypes_between = frame.dtypes.iloc[min(position, time_position) + 1 : max(position, time_position)]
        are_both_dates = (
            _is_date_column(column)
            and _is_date_column(frame[time_name])
            and not _is_time_of_day_column(column)
        )
        has_same_role = are_both_dates or get_time_role(name) == get_time_role(time_name) not in (
            None,
            "time",
        )
        if (
            has_same_role
            and any(dtype.kind in "if" for dtype in dtypes_between)
            and not column.equals(frame[time_name])
        ):
            raise TableReadError(
                f"{time_name!r} and {name!r} hold different times. If these are two records side by side,"
                " put each in its own file: two series are then matched by time.",
                SuggestedOption("time", time_name, "if it applies to every column"),
                code="multiple_time_columns",
            )
