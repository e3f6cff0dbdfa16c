"""Split lines of a sheet into rows of classified cells."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from edm_widgets.data.cell_types import Cell, classify_cell
from edm_widgets.io.loader import CellSheet, Sheet, TextSheet

WHITESPACE = " "  # as a separator, any run of spaces and tabs
COMMENT_PREFIX = re.compile(r"\s*(#(?![A-Z]+[/!])|%|//|sep=)")
MAX_MARGIN_LINES = 3_000  # at either end of a file, that may be titles or notes
MAX_QUOTED_LINES = 12  # that a quoted name may span


class Row(NamedTuple):
    """The cells of one line, with their types."""

    line_index: int  # zero-based
    cells: Sequence[Cell]
    cell_types: str  # one character per cell: VALUE, TEXT or EMPTY

    def get_cell_type(self, index: int) -> str:
        """Return the type of cell `index`, or "" beyond the end of the row."""
        return self.cell_types[index : index + 1]


def split_line(line: str, separator: str) -> list[str]:
    """Split `line` into stripped cells, with CSV quoting."""
    line = line.replace("\t", " ").strip() if separator == WHITESPACE else line
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a cell exceeds the csv module's size limit, so it is not a number
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def read_row(
    sheet: Sheet,
    line_index: int,
    separator: str | None,
    missing_markers: Collection[str],
    line_count: int = 1,
) -> Row:
    """Read the row that starts at `line_index` and spans `line_count` lines."""
    cells: Sequence[Cell]
    if isinstance(sheet, CellSheet):
        cells = sheet.rows[line_index]
    else:
        text = " ".join(map(sheet.get_line, range(line_index, line_index + line_count)))
        cells = split_line(text, separator or ",")
    return Row(line_index, cells, "".join(classify_cell(cell, missing_markers) for cell in cells))


def iterate_leading_rows(
    sheet: Sheet, separator: str | None, missing_markers: Collection[str]
) -> Iterator[Row]:
    """Yield the rows of the first MAX_MARGIN_LINES lines, joining the lines that a quoted cell spans."""
    line_index = 0
    while line_index < min(len(sheet), MAX_MARGIN_LINES):
        line_count = 1
        if isinstance(sheet, TextSheet) and sheet.get_line(line_index).count('"') % 2:
            indices = range(line_index, min(line_index + MAX_QUOTED_LINES, len(sheet)))
            quote_counts = np.cumsum([sheet.get_line(i).count('"') for i in indices])
            line_count += int(np.argmax(quote_counts % 2 == 0))
        yield read_row(sheet, line_index, separator, missing_markers, line_count)
        line_index += line_count
