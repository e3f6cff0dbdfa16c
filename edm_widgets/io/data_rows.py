"""Read the body of a table with pandas, drop its non-data rows, and validate the width of the others."""

import csv
import io
import re
import warnings
from collections.abc import Buffer, Collection, Sequence

import numpy as np
import pandas as pd

from edm_widgets.data.cell_types import (
    EMPTY,
    MONTH_ABBREVIATIONS,
    TEXT,
    TIME_OF_DAY_PATTERN,
    VALUE,
    Cell,
    classify_cell,
)
from edm_widgets.data.column_names import get_time_role
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.formatting import format_line_numbers
from edm_widgets.io.layout import Layout
from edm_widgets.io.loader import CellSheet, Sheet, TextSheet
from edm_widgets.io.rows import COMMENT_PREFIX, WHITESPACE

SUMMARY_LABEL = re.compile(
    r"(?i)\b((sub)?totals?|sum|summe|mean|average|median|min(imum)?|max(imum)?|s\.?d|st\.? ?dev|std)\b"
)


def read_body(
    sheet: Sheet, layout: Layout, numeric_columns: dict[int, list[str]], decimal: str
) -> pd.DataFrame:
    """Return the body, indexed by one-based line number, with columns numbered from 0.

    `numeric_columns` maps each column that pandas may parse as numbers to its missing-value markers. Other
    cells are left unparsed.
    """
    if isinstance(sheet, CellSheet):
        line_numbers = range(layout.body_start + 1, layout.body_stop + 1)
        cells = pd.DataFrame(sheet.rows[layout.body_start : layout.body_stop], line_numbers, dtype=object)
        return cells.mask(cells == "")
    width = max(len(layout.names), layout.max_sample_width, 1)
    try:
        body = _read_csv_body(sheet, layout, width, numeric_columns, decimal)
    except pd.errors.ParserError:  # a row is wider than any in the sample, or a quote is unclosed
        try:
            width = max(width, _measure_width(sheet, layout))
            body = _read_csv_body(sheet, layout, width, numeric_columns, decimal)
        except (pd.errors.ParserError, csv.Error) as error:
            quote_index = next(
                i for i in reversed(range(layout.body_stop)) if sheet.get_line(i).count('"') % 2 or not i
            )
            raise TableReadError(
                f"A quote opens on line {quote_index + 1} and never closes. Remove it.", code="unclosed_quote"
            ) from error
    return body.set_axis(_compute_line_numbers(body, layout))


def _measure_width(sheet: TextSheet, layout: Layout) -> int:
    """Return the maximum number of cells in a row of the body."""
    lines = (sheet.get_line(index) for index in range(layout.body_start, layout.body_stop))
    if layout.separator == WHITESPACE:
        lines = (line.replace("\t", " ") for line in lines)
    return max(map(len, csv.reader(lines, delimiter=layout.separator or ",", skipinitialspace=True)))


def _read_csv_body(
    sheet: TextSheet, layout: Layout, width: int, numeric_columns: dict[int, list[str]], decimal: str
) -> pd.DataFrame:
    """Parse the lines of the body into `width` columns with `pandas.read_csv`."""
    # pandas infers the width from the first row, so a dummy row of full width is prepended.
    dummy_row = (layout.separator or ",").join(map(str, range(width))).encode() + b"\n"
    start, stop = sheet.line_offsets[[layout.body_start, layout.body_stop]]
    stream = _ConcatenatedStream(dummy_row, memoryview(sheet.content)[start:stop])
    with warnings.catch_warnings(
        action="ignore", category=pd.errors.DtypeWarning
    ):  # mixed types are expected
        body = pd.read_csv(
            io.BufferedReader(stream),
            sep=r"\s+" if layout.separator == WHITESPACE else layout.separator,
            header=None,
            decimal=decimal,
            dtype={i: object for i in range(width) if i not in numeric_columns},
            na_values={i: ["", *numeric_columns.get(i, [])] for i in range(width)},
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    return body.iloc[1:].astype({i: object for i, column in body.items() if column.dtype.kind not in "if"})


class _ConcatenatedStream(io.RawIOBase):
    """A binary stream that reads several buffers in sequence, without copying them first."""

    def __init__(self, *chunks: Buffer) -> None:
        self.chunks = [memoryview(chunk) for chunk in chunks]

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        while self.chunks and not self.chunks[0]:
            self.chunks.pop(0)
        destination = memoryview(buffer)
        size = min(len(destination), len(self.chunks[0])) if self.chunks else 0
        if size:
            destination[:size], self.chunks[0] = self.chunks[0][:size], self.chunks[0][size:]
        return size


def _compute_line_numbers(body: pd.DataFrame, layout: Layout) -> pd.Index | np.ndarray:
    """Return the one-based line on which each row starts, allowing for quoted cells that span lines."""
    if len(body) == layout.body_stop - layout.body_start:
        return pd.RangeIndex(layout.body_start + 1, layout.body_stop + 1)
    text = body.select_dtypes([object, "str"]).map(lambda cell: cell if isinstance(cell, str) else "")
    newline_counts = text.map(lambda cell: cell.count("\n")).sum(axis=1).to_numpy(int)
    line_numbers = layout.body_start + 1 + np.arange(len(body)) + np.cumsum(newline_counts) - newline_counts
    contains_rows = text.map(
        lambda cell: cell.count(layout.separator) >= cell.count("\n") > 2 and layout.separator != WHITESPACE
    )
    if (has_unclosed_quote := contains_rows.any(axis=1).to_numpy()).any():
        raise TableReadError(
            f"A quote opens on line {line_numbers[has_unclosed_quote][0]} and encloses the rows after it."
            " Close it.",
            code="unclosed_quote",
        )
    return line_numbers


def drop_non_data_rows(
    body: pd.DataFrame, layout: Layout, missing_markers: Collection[str]
) -> tuple[pd.DataFrame, dict[str, list[int]]]:
    """Drop empty rows, comments, notes, totals and repeated headers. A label column alone never decides.

    Return the remaining rows, and the line numbers of the non-empty dropped rows by their description.
    """
    value_columns = [i for i in layout.value_columns if i in body]
    is_suspect = _find_blank_rows(body, value_columns)
    is_multicolumn = len(layout.sample[0].cells) > 1
    is_empty = _find_blank_rows(body, list(body)) if is_multicolumn else pd.Series(False, body.index)
    for i in value_columns:
        if body[i].dtype == object:
            is_suspect |= _find_text_cells(body[i], missing_markers)
    dropped_lines: dict[str, list[int]] = {}
    preamble_texts = {_get_text_cells(row.cells) for row in layout.preamble}
    suspects = body[is_suspect & ~is_empty]
    for line, cells in zip(suspects.index, suspects.to_numpy(object).tolist(), strict=True):
        if description := _describe_non_data_row(line, cells, value_columns, preamble_texts, missing_markers):
            dropped_lines.setdefault(description, []).append(line)
    is_dropped = is_empty | body.index.isin([line for lines in dropped_lines.values() for line in lines])
    return (body[~is_dropped] if is_dropped.any() else body), dropped_lines


def _find_blank_rows(body: pd.DataFrame, columns: list[int]) -> pd.Series:
    """Return a mask of the rows in which all `columns` are missing."""
    rows = np.arange(len(body))
    for i in sorted(columns, key=lambda i: body[i].dtype == object):  # object columns are slow, so go last
        rows = rows[pd.isna(body[i].to_numpy()[rows])]
    return pd.Series(np.isin(np.arange(len(body)), rows), body.index)


def _find_text_cells(column: pd.Series, missing_markers: Collection[str]) -> pd.Series:
    """Return a mask of the TEXT cells, except those that begin and end with a digit, as typos do."""
    texts = [
        cell
        for cell in column.unique()
        if isinstance(cell, str)
        and not (cell[:1].isdigit() and cell[-1].isdigit())
        and classify_cell(cell, missing_markers) == TEXT
    ]
    return column.isin(texts) if texts else pd.Series(False, column.index)


def _get_text_cells(cells: Sequence[Cell]) -> tuple[str, ...]:
    """Return the non-empty strings among `cells`, stripped."""
    return tuple(cell.strip() for cell in cells if isinstance(cell, str) and cell.strip())


def _describe_non_data_row(
    line: int,
    cells: Sequence[Cell],
    value_columns: list[int],
    preamble_texts: set[tuple[str, ...]],
    missing_markers: Collection[str],
) -> str:
    """Return a description such as "a comment", or "" for a data row. Raise if a second table begins."""
    cell_types = [classify_cell(cell, missing_markers) for cell in cells]
    value_types = [cell_types[i] for i in value_columns]
    texts = _get_text_cells(cells)
    if texts and texts in preamble_texts and TEXT in value_types:
        return "a repeated heading"
    if value_columns[0] == 0 and COMMENT_PREFIX.match(str(cells[0])):
        return "a comment"
    if VALUE in value_types:
        is_total = value_types[0] == TEXT and SUMMARY_LABEL.search(str(cells[value_columns[0]]))
        return "a total" if is_total else ""
    if set(value_types) == {TEXT} and len(value_columns) > 1 and not COMMENT_PREFIX.match(texts[0]):
        raise TableReadError(
            f"Line {line} has text in every numeric column, so a second table seems to begin there. Put each"
            " table in its own file.",
            SuggestedOption("header", line, "to read only that one"),
            code="multiple_tables",
        )
    is_single_text = (
        len(cells) - cell_types.count(EMPTY) == 1
        and TEXT in cell_types
        and (len(value_columns) > 1 or " " in texts[0])
    )
    return "a note" if is_single_text or (texts and COMMENT_PREFIX.match(texts[0])) else ""


def validate_row_widths(body: pd.DataFrame, sheet: Sheet, layout: Layout, names: list[str]) -> None:
    """Raise if a row has more values than `names`, or if whitespace separation hides which value it lacks."""
    is_too_wide = body.iloc[:, len(names) :].notna().any(axis=1)
    if layout.separator is not None and is_too_wide.any():
        line = is_too_wide.idxmax()
        value_count = body.loc[line].last_valid_index() + 1
        may_lack_header = is_too_wide.all() and layout.names
        raise TableReadError(
            f"Line {line} has {value_count} values, and there are {len(names)} columns"
            f" ({format_line_numbers(body.index[is_too_wide])} in all). If a number or a note contains the"
            " separator, put it in quotes.",
            *([SuggestedOption("header", False, "if the file has no header")] if may_lack_header else []),
            code="too_many_values",
        )
    names = names[:-1] if names[-1:] == ["notes"] else names  # most rows may lack a note
    if layout.separator == WHITESPACE and len(names) > 1:
        widest_row = max(layout.sample, key=lambda row: len(row.cells))
        expected_ends = _find_field_ends(sheet.get_line(widest_row.line_index))
        for line in body.index[:-1][body[len(names) - 1].isna().to_numpy()[:-1]]:
            ends = _find_field_ends(sheet.get_line(line - 1))
            if len(ends) < len(names) and ends != expected_ends[: len(ends)]:
                raise TableReadError(
                    f"Line {line} has {len(ends)} values for {len(names)} columns, and spaces cannot show"
                    " which is missing. Write NA for the missing value.",
                    code="too_few_values",
                )


def _find_field_ends(line: str) -> list[int]:
    """Return the character offset at which each whitespace-separated field ends."""
    return [field.end() for field in re.finditer(r'"[^"]*"|\S+', line)]


def complete_column_names(body: pd.DataFrame, layout: Layout) -> list[str]:
    """Return the header's names, plus one that convention omits. Without a header, all names are ""."""
    names = layout.names
    if not names or layout.separator is None:
        return names + [""] * ((layout.max_sample_width if layout.separator else body.shape[1]) - len(names))
    first_row = list(map(str, layout.sample[0].cells))
    if len(names) == len(first_row) - 1 and layout.separator != "," and body[len(names)].notna().any():
        time_indices = [i for i, cell in enumerate(first_row) if re.fullmatch(TIME_OF_DAY_PATTERN, cell)]
        if time_indices and layout.separator == WHITESPACE:
            return [*names[: time_indices[0]], "time of day", *names[time_indices[0] :]]
        is_named_year = get_time_role(names[0]) and re.fullmatch(r"(1[5-9]|20)\d\d", first_row[0])
        if (
            first_row[0].isdigit()
            and (body[0].is_unique or names[0].lower() in MONTH_ABBREVIATIONS)
            and not is_named_year
        ):
            return ["", *names]  # R's write.table omits the name of its row names
    if layout.separator == WHITESPACE and body.shape[1] == len(names) + 1:
        notes = body[len(names)].dropna()
        if 0 < len(notes) < len(body) / 2 and all(str(cell).isalpha() for cell in notes):
            return [*names, "notes"]  # such as "Provisional" after the latest rows
    return names
