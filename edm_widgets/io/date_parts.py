"""Assemble dates from columns of date components, and decode dates that are stored as numbers."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from edm_widgets.data.cell_types import MONTH_ABBREVIATIONS
from edm_widgets.data.column_names import get_time_role
from edm_widgets.exceptions import TableReadError
from edm_widgets.io.dates import USE_FILE_ORDER, parse_time_of_day, to_duration
from edm_widgets.io.formatting import format_cell_locations

# A three-month window such as "djf", and a season, each map to their middle month.
_THREE_MONTH_WINDOWS = [
    "".join(MONTH_ABBREVIATIONS[(month + offset) % 12][0] for offset in (-1, 0, 1)) for month in range(12)
]
_SEASON_MONTHS = {"win": 1, "spr": 4, "sum": 7, "aut": 10, "fal": 10}
MONTH_NUMBERS = {name: i % 12 + 1 for i, name in enumerate(MONTH_ABBREVIATIONS + _THREE_MONTH_WINDOWS)}
_TIME_UNITS = {"hour": (3600, 24), "minute": (60, 59), "second": (1, 60)}  # length in seconds, maximum value


def assemble_dates(components: Mapping[str, pd.Series]) -> pd.DatetimeIndex:
    """Combine columns, indexed by line and keyed by time role, into datetimes. "year" is required."""
    numbers = {role: _parse_component(role, column) for role, column in components.items()}
    year = numbers["year"]
    if str(year.name).lower() == "yy" and year.between(0, 99).all():  # the latest century not in the future
        year = year + np.where(year + 2000 > pd.Timestamp.now().year, 1900, 2000)
    if not year.between(1000, 9999).all():  # such as years 1, 2, 3 of a study
        line = (~year.between(1000, 9999)).idxmax()
        raise TableReadError(
            f"Line {line}: {year.name!r} is not a four-digit year, so it cannot form a date.",
            USE_FILE_ORDER,
            code="incomplete_date",
        )
    quarter_start = 3 * numbers["quarter"] - 2 if "quarter" in numbers else None
    month = numbers.get("month", numbers.get("season", quarter_start))
    if month is not None:
        dates = compose_dates(year, month, numbers.get("day", 1))
    elif "week" in numbers:
        dates = _compose_week_dates(year, numbers["week"])
    else:
        day = numbers["doy" if "doy" in numbers else "day"]
        dates = compose_dates(year, 1, 1) + to_duration(day.where(day.between(1, 367)) - 1, "D")
        dates = dates.where(dates.dt.year == year)
    dates = dates + assemble_time_of_day(numbers)
    if dates.isna().any():
        invalid_rows = pd.DataFrame(components)[dates.isna()].astype(str).agg(" ".join, axis=1)
        locations = format_cell_locations((line, repr(text)) for line, text in invalid_rows.items())
        raise TableReadError(
            f"Not a valid {', '.join(components)}: {locations}. Correct the file.",
            USE_FILE_ORDER,
            code="invalid_time",
        )
    return pd.DatetimeIndex(dates).as_unit("us")


def assemble_time_of_day(components: Mapping[str, pd.Series]) -> pd.Series | pd.Timedelta:
    """Sum whichever of "hour", "minute" and "second" are present. An hour may be written 1330 or 13:30."""
    total = pd.Timedelta(0).as_unit("us")
    for role, (seconds_per_unit, maximum) in _TIME_UNITS.items():
        if (column := components.get(role)) is None:
            continue
        if column.dtype == object:
            total = total + parse_time_of_day(column).where(column.str.contains(":"))
            continue
        if role == "hour" and column.median() > 100 and (column % 100 < 60).all():
            column = column // 100 + column % 100 / 60
        seconds = column.where(column.between(0, maximum)) * seconds_per_unit
        total = total + to_duration(seconds.round(3), "s")
    return total


def _parse_component(role: str, column: pd.Series) -> pd.Series:
    """Convert a text column of numbers, quarters, months or seasons to numbers. Hours are left as text."""
    if column.dtype != object or role == "hour":
        return column
    if role == "quarter":
        return pd.to_numeric(column.str[-1], errors="coerce")
    numbers = pd.to_numeric(column, errors="coerce")
    if role in ("month", "season"):
        return numbers.fillna(column.str.lower().str[:3].map(MONTH_NUMBERS | _SEASON_MONTHS))
    return numbers


def compose_dates(year: pd.Series, month: pd.Series | int, day: pd.Series | int) -> pd.Series:
    """Return the dates, with NaT for invalid ones. NumPy's calendar is used, as it extends before 1677."""
    components = pd.DataFrame({"year": year, "month": month, "day": day})
    is_valid = (
        components.month.between(1, 12) & components.day.between(1, 31) & (components % 1 == 0).all(axis=1)
    ).to_numpy()
    years, months, days = np.where(is_valid[:, None], components, 1).astype(np.int64).T
    month_starts = ((years - 1970) * 12 + months - 1).astype("datetime64[M]")
    dates = month_starts.astype("datetime64[D]") + (days - 1).astype("timedelta64[D]")
    is_valid = is_valid & (dates.astype("datetime64[M]") == month_starts)
    return pd.Series(dates.astype("datetime64[us]"), year.index).where(is_valid)


def _compose_week_dates(year: pd.Series, week: pd.Series) -> pd.Series:
    """Return the first day of each week: ISO (Monday), else epidemiological (Sunday), else consecutive."""
    week = week.where(week.between(1, 53) & (week % 1 == 0))

    def get_first_week_start(year: pd.Series, starts_on_sunday: bool) -> pd.Series:
        january_fourth = compose_dates(year, 1, 4)
        return january_fourth - to_duration((january_fourth.dt.day_of_week + int(starts_on_sunday)) % 7, "D")

    def get_week_start(first_week_start: pd.Series | pd.Timestamp, week_number: pd.Series) -> pd.Series:
        return first_week_start + to_duration(7 * (week_number - 1), "D")

    candidates = []
    for starts_on_sunday in False, True:
        dates = get_week_start(get_first_week_start(year, starts_on_sunday), week)
        if not (dates >= get_first_week_start(year + 1, starts_on_sunday)).any():
            candidates.append(dates)
    if candidates:  # the shortest range has no gap at a year boundary
        return min(candidates, key=lambda dates: dates.max() - dates.min())
    years = range(year.min(), year.max() + 1)
    week_counts = week.groupby(year).max().reindex(years).fillna(52).clip(lower=52)
    consecutive_weeks = week + year.map(week_counts.cumsum() - week_counts)
    return get_week_start(get_first_week_start(year, starts_on_sunday=False).min(), consecutive_weeks)


def parse_split_years(column: pd.Series) -> pd.Series | None:
    """Return the first year of each split year such as "2001/02", or None for any other column."""
    if not re.fullmatch(r"\d{4}[-/–](\d\d)?\d\d", str(column.iloc[0])):
        return None
    years = column.str.extract(r"^(\d{4})[-/–](?:\d\d)?(\d\d)$").astype(float)
    return years[0].astype("int64") if ((years[0] + 1) % 100 == years[1]).all() else None


def decode_numeric_times(column: pd.Series) -> pd.Index:
    """Decode numbers that represent dates, and return any other numbers unchanged.

    The formats are a spreadsheet's serial day, YYYYWW, YYYYDDD, YYYY.MM and YYYYMM[DD[hh[mm]]].
    """
    if re.search("dat[eu]", str(column.name).lower()) and column.between(10_000, 80_000).all():
        dates = pd.to_datetime(column, unit="D", origin="1899-12-30")
        return pd.DatetimeIndex(dates).round("s").as_unit("us")
    # Without a telling name, a value of at least `min_peak` distinguishes weeks from months.
    for scale, role, maximum, min_peak in (100, "week", 53, 13), (1000, "doy", 366, 1):
        if column.dtype.kind == "i" and column.between(1500 * scale, 2200 * scale).all():
            suffix = column % scale
            is_named = get_time_role(str(column.name)) == role
            if suffix.between(1, maximum).all() and (is_named or suffix.max() >= min_peak):
                return assemble_dates({"year": column // scale, role: suffix})
    is_year_dot_month = column.between(1000, 2200).all() and (column % 1).between(0.005, 0.125).all()
    packed = column * 100 if is_year_dot_month else column
    for digit_count in 6, 8, 10, 12:
        scale = 10 ** (digit_count - 4)
        if packed.between(1500 * scale, 2200 * scale).all() and np.allclose(packed, packed.round(), 0, 1e-6):
            integers = packed.round().astype(np.int64)
            fields = [integers // 10**power % 100 for power in range(digit_count - 6, -1, -2)]
            time_of_day = assemble_time_of_day(dict(zip(("hour", "minute"), fields[2:], strict=False)))
            day = fields[1] if digit_count > 6 else 1
            dates = compose_dates(integers // scale, fields[0], day) + time_of_day
            if dates.notna().all() and (digit_count > 6 or dates.nunique() > 1):
                return pd.DatetimeIndex(dates, name=column.name).as_unit("us")
            if digit_count == 8 and dates.notna().mean() > 0.9:
                raise TableReadError(
                    f"Not a valid date: {format_cell_locations(integers[dates.isna()].items())}. Correct the"
                    " file.",
                    USE_FILE_ORDER,
                    code="invalid_time",
                )
    return pd.Index(column)
