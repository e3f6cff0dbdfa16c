"""Detect a table's separator, body and header from a sample of its lines."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from edm_widgets.data.cell_types import (
    EMPTY,
    TEXT,
    VALUE,
    classify_cell,
    format_cell,
    get_valid_decimal_marks,
    is_date_like,
)
from edm_widgets.exceptions import TableReadError
from edm_widgets.io.header import select_header
from edm_widgets.io.loader import Sheet, TextSheet
from edm_widgets.io.rows import (
    COMMENT_PREFIX,
    MAX_MARGIN_LINES,
    WHITESPACE,
    Row,
    iterate_leading_rows,
    read_row,
    split_line,
)
from edm_widgets.io.time_header import MIN_TIME_COUNT, find_time_columns, parse_time_name

SAMPLE_LINE_COUNT = 150  # evenly spaced lines, from which the separator and row schema are inferred
MAX_NUMERIC_TITLES = 30  # lines with a number that may precede a header of times
NO_TABLE_MESSAGE = "No table was found: the file needs at least two rows with numbers, one row per time."
_JOINED_NUMBERS = re.compile(rb"\.\d+(?=-\d*\.\d)")


@dataclass(frozen=True)
class Layout:
    """The position and format of the table within a sheet. Line indices are zero-based."""

    separator: str | None  # None for a workbook
    value_columns: list[int]  # the columns of numbers or dates
    sample: list[Row]  # rows of the body that hold a value
    header_indices: list[int]  # the lines that hold the names
    names: list[str]  # empty if there is no header
    preamble: list[Row]  # all rows before the body, including the header
    body_start: int
    body_stop: int  # exclusive
    is_transposed: bool  # the names of the `value_columns` are times

    @property
    def max_sample_width(self) -> int:
        """The maximum number of cells in a row of `sample`."""
        return max(len(row.cells) for row in self.sample)


@dataclass(frozen=True)
class _RowSchema:
    """The structure of a typical data row."""

    width: int
    value_columns: list[int]
    typical_value_count: int
    is_whitespace_separated: bool
    has_time_key: bool = False  # the first of the `value_columns` holds dates or ordered numbers

    def get_value_types(self, row: Row) -> str:
        """Return the cell types of `row` in the `value_columns`."""
        return "".join(row.get_cell_type(i) or EMPTY for i in self.value_columns)

    def is_typical_row(self, row: Row) -> bool:
        """Return whether the `value_columns` hold no text, and over half the typical number of values."""
        value_types = self.get_value_types(row)
        return TEXT not in value_types and 2 * value_types.count(VALUE) > self.typical_value_count

    def is_text_row(self, row: Row) -> bool:
        """Return whether all `value_columns` hold text, as in a header."""
        return set(self.get_value_types(row)) == {TEXT}

    def is_partial_data_row(self, row: Row) -> bool:
        """Return whether a row below the header is data, despite any gaps or typos.

        A row with a word as its time, such as "Station ID" or "Latitude", is metadata.
        """
        value_types = self.get_value_types(row)
        if VALUE not in value_types or COMMENT_PREFIX.match(str(row.cells[0])):
            return False
        if self.has_time_key and value_types[0] != EMPTY:
            time_cell = str(row.cells[self.value_columns[0]])
            return value_types[0] == VALUE or bool(re.search(r"^\d|\d{4}", time_cell))
        return value_types.count(VALUE) >= value_types.count(TEXT)

    def is_footer_row(self, row: Row) -> bool:
        """Return whether a trailing row is a note. A row with a mistyped first value, as 2OO4, is data."""
        value_types = self.get_value_types(row)
        if TEXT in value_types:
            first_text = str(row.cells[self.value_columns[value_types.index(TEXT)]]).strip()
            is_single_word = (
                len(self.value_columns) == 1
                and len(str(row.cells[0]).split()) == 1
                and len(row.cells) == self.width == 1
            )
            return (
                not is_single_word
                and VALUE not in value_types[: value_types.index(TEXT)]
                and not re.fullmatch(r"\d\S*", first_text)
            )
        if VALUE in value_types:  # such as "Source, 2004"
            is_short = len(row.cells) == 1 if self.is_whitespace_separated else row.cell_types == TEXT + VALUE
            return is_short and self.typical_value_count > 2
        return self.width > 1 or not row.cells or not row.cells[0]


def detect_layout(sheet: Sheet, missing_markers: Collection[str], header: int | bool | None) -> Layout:
    """Locate the table in `sheet`. `header` is a one-based line number, False for none, or None to detect."""
    sample_indices: list[int] = []
    if len(sheet):
        sample_indices = np.unique(np.linspace(0, len(sheet) - 1, SAMPLE_LINE_COUNT).astype(int)).tolist()
    tabular_indices, separator = sample_indices, None
    if isinstance(sheet, TextSheet):
        tabular_indices = _exclude_prose_lines(sheet, sample_indices)
        separator = _detect_separator(sheet, tabular_indices, missing_markers)

    def read_rows(line_indices: Iterable[int]) -> Iterator[Row]:
        return (read_row(sheet, index, separator, missing_markers) for index in line_indices)

    sample, time_header = list(read_rows(sample_indices)), None
    if header is not False:
        time_header = _find_time_header(
            iterate_leading_rows(sheet, separator, missing_markers), separator, header
        )
    if time_header:
        leading_rows, names, value_columns = time_header
        header_indices = [leading_rows[-2].line_index]
        schema = _RowSchema(len(names), value_columns, len(value_columns), separator == WHITESPACE)
        sample = sorted({row.line_index: row for row in [*sample, leading_rows[-1]]}.values())
    else:
        tabular_rows = [row for row in sample if row.line_index in tabular_indices]
        schema = _infer_row_schema(tabular_rows, separator == WHITESPACE)
        rows = iterate_leading_rows(sheet, separator, missing_markers)
        leading_rows = _read_until_body(rows, schema, int(header or 0))
        header_indices, names = select_header(
            sheet, leading_rows[:-1], schema.value_columns, schema.width, separator, header
        )
    # Rows between the header and the first typical row may be units, or data with typos or gaps.
    first_row = next(
        row
        for row in leading_rows
        if row.line_index > max(header_indices, default=-1)
        and (row is leading_rows[-1] or (header_indices and schema.is_partial_data_row(row)))
    )
    start = first_row.line_index
    trailing_indices = range(len(sheet) - 1, max(start, len(sheet) - MAX_MARGIN_LINES) - 1, -1)
    stop = 1 + next(
        (row.line_index for row in read_rows(trailing_indices) if not schema.is_footer_row(row)),
        trailing_indices[-1],
    )
    body_sample = [row for row in sample if start <= row.line_index < stop and VALUE in row.cell_types]
    return Layout(
        separator=separator,
        value_columns=schema.value_columns,
        sample=body_sample or [first_row],
        header_indices=header_indices,
        names=names,
        preamble=[row for row in leading_rows if row.line_index < start],
        body_start=start,
        body_stop=stop,
        is_transposed=bool(time_header),
    )


def _find_time_header(
    rows: Iterator[Row], separator: str | None, header: int | None
) -> tuple[list[Row], list[str], list[int]] | None:
    """Find a header of times. It resembles a data row, so it must be detected before the body.

    Return the rows up to that header followed by the first row with values, the names, and the indices of
    the names that are times. Return None for any other table.
    """
    leading_rows: list[Row] = []
    numeric_title_count = 0
    for row in rows:
        leading_rows.append(row)
        texts = (str(cell) for cell, kind in zip(row.cells, row.cell_types, strict=True) if kind == TEXT)
        value_count = row.cell_types.count(VALUE) + sum(bool(parse_time_name(text.strip())) for text in texts)
        if (row.line_index == header - 1) if header else value_count >= MIN_TIME_COUNT:
            break
        numeric_title_count += value_count > 0
        if numeric_title_count > MAX_NUMERIC_TITLES and not header:
            return None
    data_rows = list(islice((row for row in rows if VALUE in row.cell_types), 5))
    if not data_rows:
        return None
    names = _format_cells(leading_rows[-1])
    if separator == WHITESPACE and len(data_rows[0].cells) == len(names) + 1:
        names = ["", *names]  # the label column has no name
    time_columns = find_time_columns(names, [_format_cells(row) for row in data_rows])
    # Below a row with a distinct word for each column, numbers that resemble years are data.
    texts_above = {
        row.cells[i] for row in leading_rows[-2:-1] for i in time_columns if row.get_cell_type(i) == TEXT
    }
    is_data = not header and len(texts_above) == len(time_columns)
    return ([*leading_rows, data_rows[0]], names, time_columns) if time_columns and not is_data else None


def _format_cells(row: Row) -> list[str]:
    return [format_cell(cell).strip() for cell in row.cells]


def has_joined_numbers(sheet: TextSheet, layout: Layout) -> bool:
    """Return whether adjacent fixed-width fields have no space between them, as in 7.4-999.9."""
    return layout.separator == WHITESPACE and bool(_JOINED_NUMBERS.search(sheet.content))


def separate_joined_numbers(sheet: TextSheet, layout: Layout) -> TextSheet:
    """Insert a space between joined numbers, in the rows that do not become too wide as a result."""
    width = max(len(layout.names), layout.max_sample_width)
    lines = sheet.content.split(b"\n")
    for index in range(layout.body_start, len(sheet)):
        separated, count = _JOINED_NUMBERS.subn(rb"\g<0> ", lines[index])
        if count and len(separated.split()) <= width:
            lines[index] = separated
    return TextSheet.from_content(b"\n".join(lines), sheet.description)


def _exclude_prose_lines(sheet: TextSheet, line_indices: list[int]) -> list[int]:
    """Drop lines of prose, which could outnumber a short table, unless under 5 lines with digits remain."""

    def is_prose(line: str) -> bool:
        words = line.split()
        has_separator = re.search(r"[\t|]|[,;]\S", line)
        number_count = sum(bool(get_valid_decimal_marks(word)) for word in words)
        return not has_separator and len(words) > max(3, 2 * number_count) and words[0][0].isalpha()

    remaining = [index for index in line_indices if not is_prose(sheet.get_line(index))]
    numeric_line_count = sum(bool(re.search(r"\d", sheet.get_line(index))) for index in remaining)
    return remaining if numeric_line_count >= 5 else line_indices


def _detect_separator(sheet: TextSheet, line_indices: list[int], missing_markers: Collection[str]) -> str:
    """Return the separator that yields the most values in rows of equal width.

    Commas and spaces also occur within cells, so commas lose ties, and whitespace must win by a wide margin.
    """
    lines = [
        line for line in map(sheet.get_line, line_indices) if line.strip() and not COMMENT_PREFIX.match(line)
    ]
    if lines and not re.search(r"[,;\t|]|^\W*\d", lines[0]) and all(map(get_valid_decimal_marks, lines[1:])):
        return "\t"  # one named column, possibly with decimal commas

    def count_values(separator: str) -> int:
        counts_by_width: Counter[int] = Counter()
        for line in lines:
            cells = split_line(line, separator)
            is_single_date = (
                separator == WHITESPACE
                and is_date_like(line)
                and not all(map(get_valid_decimal_marks, cells))
            )
            if len(cells) > 1 and not is_single_date:
                counts_by_width[len(cells)] += sum(
                    classify_cell(cell, missing_markers) == VALUE for cell in cells
                )
        return max(counts_by_width.values(), default=0)

    value_counts = {separator: count_values(separator) for separator in "\t;|," + WHITESPACE}
    best = max("\t;|,", key=lambda separator: value_counts[separator])
    whitespace_count = value_counts[WHITESPACE]
    return (
        WHITESPACE
        if whitespace_count > 1.9 * value_counts[best] and whitespace_count >= len(lines) / 4
        else best
    )


def _infer_row_schema(sample: list[Row], is_whitespace_separated: bool) -> _RowSchema:
    """Infer the width that holds the most values, and the columns in which values predominate."""
    counts_by_width: Counter[int] = Counter()
    for row in sample:
        counts_by_width[len(row.cells)] += row.cell_types.count(VALUE)
    if sum(VALUE in row.cell_types for row in sample) < 2:
        raise TableReadError(NO_TABLE_MESSAGE, code="no_table")
    width = counts_by_width.most_common(1)[0][0]
    body_types = [row.cell_types for row in sample if len(row.cells) == width and VALUE in row.cell_types]
    type_counts = [Counter(column) for column in zip(*body_types, strict=True)]
    candidates = [i for i, counts in enumerate(type_counts) if counts[VALUE] >= max(1, counts[TEXT])]
    # Some labels resemble numbers, so a column with much text qualifies only if no other column does.
    value_columns = [i for i in candidates if type_counts[i][TEXT] < max(5, type_counts[i][VALUE] / 4)]
    value_columns = value_columns or candidates
    if not value_columns:
        raise TableReadError(
            "No table was found: no column holds numbers throughout. Put one variable in each column.",
            code="no_table",
        )
    value_counts = Counter(sum(cell_types[i] == VALUE for i in value_columns) for cell_types in body_types)
    key_column = value_columns[0]
    keys = [format_cell(row.cells[key_column]) for row in sample if row.get_cell_type(key_column) == VALUE]
    return _RowSchema(
        width, value_columns, value_counts.most_common(1)[0][0], is_whitespace_separated, _is_time_key(keys)
    )


def _is_time_key(cells: list[str]) -> bool:
    """Return whether `cells` are mostly dates, or are years or mostly monotonic numbers."""
    numbers = pd.to_numeric(pd.Series(cells), errors="coerce").dropna()
    if 2 * len(numbers) <= len(cells):
        return 2 * sum(map(is_date_like, cells)) > len(cells)
    return bool(numbers.between(1000, 2200).all() or abs(np.sign(numbers.diff()).sum()) > 0.8 * len(numbers))


def _read_until_body(rows: Iterator[Row], schema: _RowSchema, min_line_index: int) -> list[Row]:
    """Return `rows` up to and including the first typical row of the body, at `min_line_index` or later.

    One or two numeric rows that precede a new header count as titles.
    """
    leading_rows: list[Row] = []
    stop, typical_row_count = None, 0  # leading_rows[stop - 1] is the body's first row
    for row in rows:
        leading_rows.append(row)
        if schema.is_typical_row(row) and row.line_index >= min_line_index:
            stop = len(leading_rows) if stop is None else stop
            typical_row_count += 1
            if typical_row_count == 4:
                break
        elif stop and schema.is_text_row(row) and typical_row_count < 3:
            is_repeated = any(row.cells == earlier.cells for earlier in leading_rows[:stop])
            next_row = next(rows, None)
            if (
                next_row
                and schema.is_typical_row(next_row)
                and not is_repeated
                and not _is_last_row_header(leading_rows[: stop - 1], schema)
            ):
                stop, typical_row_count = len(leading_rows) + 1, 1
            leading_rows += filter(None, [next_row])
    if stop is None:
        raise TableReadError(NO_TABLE_MESSAGE, code="no_table")
    return leading_rows[:stop]


def _is_last_row_header(rows: list[Row], schema: _RowSchema) -> bool:
    """Return whether the last of `rows` has the body's width, and text in all its value columns."""
    return bool(rows) and schema.is_text_row(rows[-1]) and len(rows[-1].cells) == schema.width
