"""Parse dates from text. The row order resolves an ambiguous format, or else the user must."""

import re
from datetime import timezone
from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.data.cell_types import MONTH_PATTERN
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.formatting import format_cell_locations
from edm_widgets.io.time_order import TimeOrder

USE_FILE_ORDER = SuggestedOption("time", False, "if the rows are evenly spaced, with the oldest first")
_DAY_FIRST, _MONTH_FIRST = SuggestedOption("dayfirst", True), SuggestedOption("dayfirst", False)
_YEAR_FIRST = SuggestedOption("yearfirst", True)
_TIME_SUFFIX = r"[t\s,:]*(?<!\d)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?$"
_TIME_ZONE_SUFFIX = r"(?i)(?<=[\dm]) ?(z|utc|gmt|(?<= )(?![ap]m)[a-z]{2,4}t|)([+-]\d\d(?::?\d\d)?)?$"
_UNAMBIGUOUS_FORMATS = [
    *("%Y %m %d", "%Y %m", "%m %Y", "%d %b %Y", "%b %d %Y", "%b %Y", "%Y %b", "%Y %b %d", "%d %b %y"),
    *("%b %d %y", "%b %y", "%Y%m%d", "%G w%V %u", "%Y j%j"),
]
_AMBIGUOUS_FORMATS = {  # keyed by the option that selects them
    _DAY_FIRST: ("%d %m %Y", "%d %m %y"),
    _MONTH_FIRST: ("%m %d %Y", "%m %d %y"),
    _YEAR_FIRST: ("%y %m %d",),
}
_NORMALISATIONS = [  # patterns and replacements, which reduce a date to the syntax of the formats above
    (rf"^(?!{MONTH_PATTERN})[a-z]{{3,}},? |(?<=\d)(st|nd|rd|th)\b", ""),
    (r"^q([1-4])[- ]?(\d{4})$", r"\2q\1"),
    (r"(?:q|(?<=\d-)t)([1-4])$", lambda match: f" {3 * int(match[1]) - 2}"),
    (r"[- ]?w(\d\d?)(?:-(\d))?$", lambda match: f" w{match[1]} {match[2] or 1}"),
    (r"^(\d{4})-(\d{3})$", r"\1 j\2"),
    (MONTH_PATTERN, r" \1 "),
    (r"[-/., ]+|(?<=\d)m(?=\d)", " "),
]


class TimeOptions(NamedTuple):
    """The options of `read_table` that control time parsing. None means that the value is inferred."""

    dayfirst: bool | None = None
    yearfirst: bool | None = None
    ago: bool | None = None


def to_duration(counts: pd.Series, unit: str) -> pd.Series:
    """Convert to microsecond timedeltas. Nanoseconds would restrict sums with dates to 1677 to 2262."""
    return pd.to_timedelta(counts, unit).dt.round("us").dt.as_unit("us")


def parse_time_of_day(cells: pd.Series) -> pd.Series:
    """Return the time of day at the end of each cell as a timedelta, or 0 if there is none."""
    hour, minute, second, meridiem = (
        group for _, group in cells.str.lower().str.extract(_TIME_SUFFIX).items()
    )
    hour = hour.astype(float).where(meridiem.isna(), hour.astype(float) % 12 + 12 * (meridiem == "pm"))
    seconds = hour * 3600 + minute.astype(float) * 60 + second.astype(float).fillna(0)
    return to_duration(seconds.fillna(0), "s")


def parse_dates(cells: pd.Series, options: TimeOptions, order: TimeOrder) -> pd.DatetimeIndex:
    """Parse text `cells`, indexed by line number. Raise if a date is invalid or the format is ambiguous."""
    first = cells.iloc[0]
    if (zone := re.search(_TIME_ZONE_SUFFIX, first)) and any(zone.groups()) and re.search(r"\d:\d\d", first):
        return _parse_zoned_dates(cells, options, order)
    dates = None
    if re.match(r"\d{4}-\d\d-\d\d", first):  # a fast path for ISO 8601
        utc_dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        dates = pd.DatetimeIndex(utc_dates).tz_localize(None)
    if dates is None or dates.hasnans:
        dates = _parse_free_form_dates(cells, options, order)
    if (
        options.dayfirst is None
        and not order.is_monotonic(dates)
        and order.is_monotonic(swapped := _swap_day_and_month(dates))
    ):
        line = cells.index[np.argmax(swapped != dates)]
        raise TableReadError(
            f"Day and month seem to be swapped in some dates, such as {cells[line]!r} on line {line}, as"
            " happens in a spreadsheet that expects the other order. Correct them.",
            USE_FILE_ORDER,
            code="swapped_day_month",
        )
    return dates.as_unit("us")


def _parse_zoned_dates(cells: pd.Series, options: TimeOptions, order: TimeOrder) -> pd.DatetimeIndex:
    """Parse datetimes that end with a time zone.

    A constant UTC offset is kept. If it varies with daylight saving, daily data keep their local times, and
    sub-daily data are converted to UTC.
    """
    zone_names, offset_texts = (group for _, group in cells.str.extract(_TIME_ZONE_SUFFIX).fillna("").items())
    local_times = parse_dates(cells.str.replace(_TIME_ZONE_SUFFIX, "", regex=True), options, order)
    if not (offset_texts != "").any():
        is_utc = zone_names.str.lower().isin(["z", "utc", "gmt"]).all()
        return local_times.tz_localize("UTC") if is_utc else local_times
    hhmm = offset_texts.str.replace(":", "").str.pad(5, "right", "0").astype(int).to_numpy()
    offsets = pd.to_timedelta(np.sign(hhmm) * (abs(hhmm) // 100 * 60 + abs(hhmm) % 100), "min").as_unit("us")
    if offsets.nunique() == 1:
        return local_times.tz_localize(timezone(offsets[0].to_pytimedelta()))
    is_daily = (local_times - local_times.normalize()).nunique() == 1
    return local_times if is_daily else (local_times - offsets).tz_localize("UTC")


def _swap_day_and_month(dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Swap the day and month of each date for which the result is valid."""
    components = pd.DataFrame({"year": dates.year, "month": dates.day, "day": dates.month})
    swapped = pd.DatetimeIndex(pd.to_datetime(components, errors="coerce")) + (dates - dates.normalize())
    return swapped.where(swapped.notna(), dates)


def _parse_free_form_dates(cells: pd.Series, options: TimeOptions, order: TimeOrder) -> pd.DatetimeIndex:
    """Parse each distinct date with the unambiguous formats, and the rest with each permitted field order."""
    texts = cells.str.lower()
    has_time_of_day = texts.str.contains(":", regex=False).any()
    time_of_day = parse_time_of_day(texts).to_numpy() if has_time_of_day else np.timedelta64(0, "s")
    date_indices, unique_texts = pd.factorize(texts.str.replace(_TIME_SUFFIX, "", regex=True))
    date_texts = pd.Series(unique_texts, dtype=object)
    for pattern, replacement in _NORMALISATIONS:
        date_texts = date_texts.str.replace(pattern, replacement, regex=True)
    date_texts = date_texts.str.strip()

    def fill_unparsed(dates: pd.Series, *date_formats: str) -> pd.Series:
        for date_format in date_formats:
            dates = dates.fillna(_parse_with_format(date_texts[dates.isna()], date_format))
        return dates

    unambiguous = fill_unparsed(pd.Series(pd.NaT, date_texts.index, "datetime64[us]"), *_UNAMBIGUOUS_FORMATS)

    def parse_all_rows(*date_formats: str) -> pd.DatetimeIndex:
        dates = pd.DatetimeIndex(
            fill_unparsed(unambiguous, *date_formats).to_numpy()[date_indices] + time_of_day
        )
        return dates if date_texts.str.contains(r"\d{4}").any() else _correct_century(dates, order)

    dates = parse_all_rows()
    _reject_yearless_dates(cells, date_texts, date_indices, dates, order)
    if unambiguous.notna().all():
        return dates
    field_orders = _get_permitted_field_orders(unique_texts[unambiguous.isna()][0], options)
    candidates = {option: parse_all_rows(*_AMBIGUOUS_FORMATS[option]) for option in field_orders}
    return _select_field_order(candidates, cells, order)


def _get_permitted_field_orders(example: str, options: TimeOptions) -> list[SuggestedOption]:
    """Return the keys of `_AMBIGUOUS_FORMATS` that `options` and the `example` date permit."""
    if options.yearfirst or options.dayfirst is not None:
        return [_YEAR_FIRST if options.yearfirst else _DAY_FIRST if options.dayfirst else _MONTH_FIRST]
    field_orders = [_DAY_FIRST]
    if not re.match(r"\d\d?\.\d\d?\.", example):  # no locale puts the month first in a date with full stops
        field_orders.append(_MONTH_FIRST)
    if options.yearfirst is None:
        field_orders.append(_YEAR_FIRST)
    return field_orders


def _select_field_order(
    candidates: dict[SuggestedOption, pd.DatetimeIndex], cells: pd.Series, order: TimeOrder
) -> pd.DatetimeIndex:
    """Return the valid candidate, preferring monotonic and then evenly spaced dates. Raise on a tie."""
    valid = {option: dates for option, dates in candidates.items() if not dates.hasnans}
    if not valid:
        invalid_cells = cells[min(candidates.values(), key=lambda dates: dates.isna().sum()).isna()]
        locations = format_cell_locations((line, f"{cell!r:.40}") for line, cell in invalid_cells.items())
        raise TableReadError(
            f"Not a valid date: {locations}. The format 2020-04-03 is always accepted.",
            USE_FILE_ORDER,
            code="invalid_time",
        )
    valid = {option: dates for option, dates in valid.items() if order.is_monotonic(dates)} or valid
    if "-" not in cells.iloc[0] and len(valid) > 1:  # a two-digit year rarely comes first without hyphens
        valid.pop(_YEAR_FIRST, None)
    # The first of each month is more probable than the first twelve days of each January.
    valid = {option: dates for option, dates in valid.items() if _is_evenly_spaced(dates)} or valid
    first, *others = valid.values()
    is_ambiguous = np.any([first != other for other in others], axis=0)
    if not is_ambiguous.any():
        return first
    row = int(np.argmax(is_ambiguous))
    raise TableReadError(
        f"The dates are ambiguous, such as {cells.iloc[row]!r} on line {cells.index[row]}.",
        *(
            option._replace(condition=f"for {dates[row].day} {dates[row]:%B %Y}")
            for option, dates in valid.items()
        ),
        code="ambiguous_date",
    )


def _is_evenly_spaced(dates: pd.DatetimeIndex) -> bool:
    """Return whether there are at least 12 intervals between distinct days, all within 20% of each other."""
    intervals = np.diff(np.unique(dates.normalize()))
    return len(intervals) >= 12 and bool(intervals.max() < 1.2 * intervals.min())


def _reject_yearless_dates(
    cells: pd.Series,
    date_texts: pd.Series,
    date_indices: np.ndarray,
    dates: pd.DatetimeIndex,
    order: TimeOrder,
) -> None:
    """Raise if cells such as "May 01" may be a month and day, although `dates` reads them as May 2001."""
    with_year = date_texts + " 2000"
    month_days = _parse_with_format(with_year, "%b %d %Y").fillna(_parse_with_format(with_year, "%d %b %Y"))
    if month_days.notna().all():
        alternative = pd.DatetimeIndex(month_days.to_numpy()[date_indices])
        if (
            dates.hasnans
            or not order.is_monotonic(dates)
            or (order.is_monotonic(alternative) and dates.year.nunique() > 1)
        ):
            raise TableReadError(
                f"Dates such as {cells.iloc[0]!r} on line {cells.index[0]} have no year. Add it.",
                USE_FILE_ORDER,
                code="incomplete_date",
            )


def _parse_with_format(texts: pd.Series, date_format: str) -> pd.Series:
    """Parse `texts` with one strptime format, giving NaT where it does not match."""
    if "%y" not in date_format:
        year_pattern = r"\d{8}" if date_format == "%Y%m%d" else r"\b\d{4}\b"
        texts = texts.where(texts.str.contains(year_pattern).astype(bool))
    dates = pd.to_datetime(texts, format=date_format, errors="coerce").astype("datetime64[us]")
    if "%y" in date_format:  # observations cannot lie in the future
        dates = dates.mask(dates.dt.year > pd.Timestamp.now().year, dates - pd.DateOffset(years=100))
    return dates


def _correct_century(dates: pd.DatetimeIndex, order: TimeOrder) -> pd.DatetimeIndex:
    """Subtract a century from two-digit years before their wrap-around, if that makes `dates` monotonic."""
    if dates.hasnans or order.is_monotonic(dates):
        return dates
    wrap_indices = np.flatnonzero(np.diff(dates.year) < -90)
    is_before_wrap = np.arange(len(dates)) <= wrap_indices.max(initial=-1)
    corrected = dates.where(~is_before_wrap, dates - pd.DateOffset(years=100))
    return corrected if order.is_monotonic(corrected) else dates
