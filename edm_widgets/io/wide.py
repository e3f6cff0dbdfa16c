"""Reshape tables in which time runs across the columns: one row per variable, or one row per year."""

import re

import numpy as np
import pandas as pd

from edm_widgets.data.cell_types import get_valid_decimal_marks
from edm_widgets.data.column_names import get_time_role, is_annotation_name, is_replicate_name
from edm_widgets.data.columns import deduplicate_names
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.code_masking import MissingCodeMasker
from edm_widgets.io.date_parts import MONTH_NUMBERS, compose_dates, parse_split_years
from edm_widgets.io.formatting import format_list
from edm_widgets.io.reshape import MAX_VARIABLE_COUNT
from edm_widgets.io.time_header import parse_time_name


def transpose_table(frame: pd.DataFrame, time_names: list[str], header_line: int) -> tuple[pd.DataFrame, str]:
    """Return a table with the times first and then a column for each row of `frame`, and a note."""
    if len(frame) > MAX_VARIABLE_COUNT:
        raise TableReadError(
            f"Time runs across the columns, so each of the {len(frame):,} rows is a variable, and the limit"
            f" is {MAX_VARIABLE_COUNT:,}. Keep only the rows that you need.",
            code="size_limit",
        )
    labels = frame.drop(columns=time_names)
    leading_columns = frame.iloc[
        :, : frame.columns.get_loc(time_names[0])
    ]  # later columns hold flags and summaries
    key_names = _select_key_columns(labels if leading_columns.empty else leading_columns)
    names = pd.Series(
        [" ".join(row.dropna()) or f"line {line}" for line, row in labels[key_names].iterrows()]
    )
    values = frame[time_names].to_numpy(float)
    has_values = ~np.isnan(values).all(axis=1)
    times = pd.Series([parse_time_name(name) for name in time_names], dtype=object)
    are_years = times.str.isdigit().all()
    table = pd.DataFrame(values[has_values].T)
    rows = _find_observed_span(table.notna().any(axis=1))
    table.insert(0, "time", times.astype(np.int64) if are_years else times)
    table.columns = deduplicate_names(("year" if are_years else "date", *names[has_values]))
    note = "Time runs across the columns, so each row became a variable"
    note += f", named by {format_list(map(repr, key_names))}." if key_names else "."
    if omitted := [*labels.columns.drop(key_names), *names[~has_values]]:
        note += f" Left out: {format_list(map(repr, omitted))}."
    return table.set_axis([header_line] * len(table)).iloc[rows], note


def _select_key_columns(labels: pd.DataFrame) -> list[str]:
    """Return the first columns that distinguish the rows, preferring words to numeric identifiers."""
    names = sorted(labels, key=lambda name: all(map(get_valid_decimal_marks, labels[name].dropna())))
    key_names: list[str] = []
    distinct_count = 1
    for name in names:
        if (count := len(labels[[*key_names, name]].drop_duplicates())) > distinct_count:
            key_names.append(name)
            distinct_count = count
    return key_names or names[:1]


def _find_observed_span(has_value: pd.Series) -> slice:
    """Return the slice from the first to the last true value of `has_value`."""
    positions = np.flatnonzero(has_value)
    if not len(positions):
        raise TableReadError("Every value of the table is missing.", code="no_table")
    return slice(positions[0], positions[-1] + 1)


def stack_months(frame: pd.DataFrame, masker: MissingCodeMasker) -> tuple[pd.DataFrame, str] | None:
    """Return a row for each month, and a note; or None unless `frame` has a column for each month."""
    if frame.shape[1] < 13:
        return None
    split_years = parse_split_years(frame.iloc[:, 0])
    frame = frame if split_years is None else frame.assign(**{frame.columns[0]: split_years})
    numeric_names = [name for name in frame if frame[name].dtype.kind in "if"]
    month_columns: dict[int, str] = {}
    for name in numeric_names:
        month_columns.setdefault(_parse_month_name(name), name)
    month_columns.pop(0, None)
    if (
        all(name.startswith("column ") for name in frame)
        and frame.shape[1] == 13
        and frame.iloc[:, 0].is_unique
    ):
        month_columns = dict(enumerate(numeric_names[1:], 1))
    if sorted(month_columns) != list(range(1, 13)):
        return None
    leading_columns = numeric_names[: numeric_names.index(next(iter(month_columns.values())))]
    # A "year" column after the months may be their annual mean, so columns before them take precedence.
    year_names = [name for name in numeric_names if get_time_role(name) == "year"]
    year_candidates = [
        name for name in leading_columns or year_names if frame[name].between(1000, 2200).all()
    ]
    if not year_candidates:
        return None
    year_name = max(year_candidates, key=lambda name: get_time_role(name) == "year")
    month_order, year_offsets = _order_months(list(month_columns), year_name, split_years is not None)
    frame = masker.mask_variable(frame, list(month_columns.values()))
    identifier_names = [name for name in numeric_names if is_replicate_name(name) or is_annotation_name(name)]
    if not frame[year_name].is_unique:  # other columns distinguish a year's rows, such as the day
        identifier_names += [name for name in leading_columns if not frame[name].is_unique]
    kept_names = [
        name
        for name in frame
        if name != year_name and (name not in numeric_names or name in identifier_names)
    ]
    long_table = frame[kept_names].iloc[np.arange(len(frame)).repeat(12)]
    long_table = long_table.assign(
        year=np.add.outer(frame[year_name].to_numpy(), year_offsets).ravel(),
        month=np.tile(month_order, len(frame)),
        value=frame[[month_columns[month] for month in month_order]].to_numpy(float).ravel(),
    )
    for name in kept_names:
        if name in numeric_names and get_time_role(name) == "day":  # such a table has cells for 30 February
            dates = compose_dates(long_table["year"], long_table["month"], long_table[name])
            long_table = long_table[(long_table["value"].notna() | dates.notna()).to_numpy()]
    note = "Twelve columns of months were joined into one series, 'value'."
    if omitted := [
        name for name in numeric_names if name not in (year_name, *month_columns.values(), *kept_names)
    ]:
        note += f" Left out: {format_list(map(repr, omitted))}."
    return long_table.iloc[_find_observed_span(long_table["value"].notna())], note


def _parse_month_name(name: str) -> int:
    """Return the number of the month that a column name denotes, or 0."""
    if match := re.fullmatch(r"(?i)(?:m|month ?)?0?(\d\d?)", name):
        return int(match[1])
    return MONTH_NUMBERS.get(name.lower()[:3], 0) if name.rstrip(".").isalpha() else 0


def _order_months(months: list[int], year_name: str, is_split_year: bool) -> tuple[list[int], list[int]]:
    """Return the months of a row in chronological order, and the offset of each from the row's year."""
    if months[0] == 1 or (np.diff(months) % 12 != 1).any():
        return sorted(months), [0] * 12
    if not is_split_year and not re.search(r"(?i)water|^wy$", year_name):
        raise TableReadError(
            f"The months of a row cross a year boundary, and {year_name!r} may be the year in which it"
            " starts or ends. Write both, as in 2001/02, or name the column 'water year' if it is the"
            " end.",
            SuggestedOption("time", year_name, "to keep the months as columns"),
            code="ambiguous_year",
        )
    first_offset = 0 if is_split_year else -1
    return months, [first_offset + (month < months[0]) for month in months]
