"""Select the header among the rows above the body, and join names that are stacked over several rows."""

import re
from itertools import zip_longest

from edm_widgets.data.cell_types import TEXT, TIME_OF_DAY_PATTERN, VALUE, format_cell, get_valid_decimal_marks
from edm_widgets.data.column_names import get_time_role
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.loader import Sheet
from edm_widgets.io.rows import COMMENT_PREFIX, WHITESPACE, Row

MAX_CANDIDATE_ROWS = 4  # of text, directly above the body: names, units, formats and so on
MAX_HEADER_ROWS = 6  # over which the words of a name may be stacked
_UNIT = re.compile(
    r"[(\[].*[)\]]|[°%µ].*|\S*/\S*|[kmµ]?[glm]|cm|km|ha|ppm|deg ?c|counts?|n|ind\.?|yr|units?|-+|\d+[sdn]",
    re.IGNORECASE,
)
_PROSE = re.compile(r"\b(the|of|and|are|is|from|for|with|their|by)\b|[a-z]{3}[.:]$")
_MOJIBAKE = re.compile(r"[À-ÖØ-öø-ÿ]{3}|\ufffd")  # no Western European word has three such letters in a row


def select_header(
    sheet: Sheet,
    preamble: list[Row],
    value_columns: list[int],
    width: int,
    separator: str | None,
    header: int | bool | None,
) -> tuple[list[int], list[str]]:
    """Return the header's line indices and the column names, or two empty lists if there is no header.

    `header` is a one-based line number, False for no header, or None to detect it in `preamble`.
    """
    if header is False:
        return [], []

    def get_names(row: Row) -> list[str]:
        return _parse_names(sheet, row, width, separator)

    non_empty_rows = [row for row in preamble if any(get_names(row))]
    if header:
        header_row = next((row for row in non_empty_rows if row.line_index == header - 1), None)
        if header_row is None:
            raise TableReadError(
                f"Line {header} is empty, so it cannot be the header.",
                SuggestedOption("header", None, "to detect the header"),
                code="empty_header",
            )
    else:
        text_rows = [
            row for row in non_empty_rows if not _has_values(row, value_columns) or _is_comment(sheet, row)
        ]
        candidates = [
            row
            for row in text_rows[-MAX_CANDIDATE_ROWS:]
            if _is_header_candidate(sheet, row, value_columns, width, separator)
        ]
        # Otherwise the columns may be named by numbers, such as depths, beside a word for the time.
        candidates = candidates or [
            row
            for row in non_empty_rows[-1:]
            if TEXT in row.cell_types and len(row.cells) == width and row not in text_rows
        ]
        if not candidates:
            return [], []
        header_row = max(reversed(candidates), key=lambda row: _score_names(get_names(row)))
    names, line_indices = get_names(header_row), [header_row.line_index]
    if separator != WHITESPACE and _count_unnamed_columns(names, value_columns, count_blanks=not header):
        block = _find_header_block(preamble, header_row, value_columns)
        block_names = {row.line_index: get_names(row) for row in block if not _is_comment(sheet, row)}
        stacked_names = {
            index: parts
            for index, parts in block_names.items()
            if index == header_row.line_index or _has_name_parts(parts, index < header_row.line_index)
        }
        joined_names = _join_names(list(stacked_names.values()))
        unnamed_count = _count_unnamed_columns(names, value_columns)
        if stacked_names and _count_unnamed_columns(joined_names, value_columns) < unnamed_count:
            line_indices, names = list(stacked_names), joined_names
    if "windows-1252" in sheet.description and (garbled := list(filter(_MOJIBAKE.search, names))):
        raise TableReadError(
            f"The name {garbled[0]!r} on line {header_row.line_index + 1} is garbled: the encoding is not"
            " Western European.",
            SuggestedOption("encoding", "cp1251", "for Cyrillic"),
            SuggestedOption("encoding", "cp1252", "if the name is correct"),
            code="wrong_encoding",
        )
    return line_indices, names


def _count_unnamed_columns(names: list[str], value_columns: list[int], count_blanks: bool = True) -> int:
    """Count the `value_columns` whose name is duplicated or blank, except column 0, which often has none."""
    return sum(
        names.count(names[i]) > 1 if names[i] else count_blanks for i in value_columns if 0 < i < len(names)
    )


def _find_header_block(rows: list[Row], header_row: Row, value_columns: list[int]) -> list[Row]:
    """Return the run of non-empty rows around `header_row`. A row of values below it ends the run."""
    first = last = rows.index(header_row)
    while (
        last + 1 < len(rows)
        and rows[last + 1].cell_types.strip()
        and not _has_values(rows[last + 1], value_columns)
    ):
        last += 1
    while first and rows[first - 1].cell_types.strip() and last - first + 1 < MAX_HEADER_ROWS:
        first -= 1
    return rows[first : last + 1]


def _has_name_parts(cells: list[str], may_be_title: bool) -> bool:
    """Return whether a row is neither units nor a title such as "Counts" or "Site, North"."""
    parts = [cell for cell in cells[1:] if cell]
    is_title = may_be_title and bool(cells[0]) and len(parts) < 2
    return not is_title and 2 * sum(bool(_UNIT.fullmatch(part)) for part in parts) <= len(parts) > 0


def _join_names(rows: list[list[str]]) -> list[str]:
    """Join each column's parts from top to bottom. If names repeat, forward-fill the upper rows first."""

    def join_rows(rows: list[list[str]]) -> list[str]:
        columns = list(zip_longest(*rows, fillvalue=""))
        names = [" ".join(filter(None, parts)) for parts in columns]
        return [next(filter(get_time_role, columns[0]), names[0]), *names[1:]] if names else []

    names = join_rows(rows)
    if len(set(filter(None, names))) == sum(map(bool, names)):
        return names
    filled_rows = [row + [""] * (len(names) - len(row)) for row in rows[:-1]]
    for row in filled_rows:
        for index in range(2, len(row)):  # the name of column 0 is not propagated
            row[index] = row[index] or row[index - 1]
    filled_names = join_rows(filled_rows + rows[-1:])
    return [name and filled_name for name, filled_name in zip(names, filled_names, strict=True)]


def _has_values(row: Row, value_columns: list[int]) -> bool:
    return any(row.get_cell_type(i) == VALUE for i in value_columns)


def _is_comment(sheet: Sheet, row: Row) -> bool:
    return bool(COMMENT_PREFIX.match(sheet.get_line(row.line_index)))


def _parse_names(sheet: Sheet, row: Row, width: int, separator: str | None) -> list[str]:
    """Return the cells of `row` as column names, without comment prefixes, quotes or repeated spaces."""
    cells = row.cells
    if _is_comment(sheet, row) and (cells[0] != "#" or separator == WHITESPACE):  # a lone # names a column
        line = sheet.get_line(row.line_index).lstrip("#%/ \t")
        cells = line.split(separator) if separator and separator != WHITESPACE else line.split()
        if separator == WHITESPACE and line.count(",") == width - 1 > 0:
            cells = line.split(",")
    elif separator == WHITESPACE:  # names of several words are separated by wider gaps
        fields = re.split(r"\s{2,}|\t", sheet.get_line(row.line_index).strip())
        if len(fields) == width < len(cells):
            cells = fields
    return [" ".join(format_cell(cell).strip('" ').split()) for cell in cells]


def _is_header_candidate(
    sheet: Sheet, row: Row, value_columns: list[int], width: int, separator: str | None
) -> bool:
    """Return whether `row` names enough of the body's columns, and is not prose."""
    names, is_comment = _parse_names(sheet, row, width, separator), _is_comment(sheet, row)
    if is_comment and any(
        get_valid_decimal_marks(name) or re.fullmatch(TIME_OF_DAY_PATTERN, name) for name in names[1:]
    ):
        return False
    if separator == WHITESPACE:  # any sentence splits into words, so the count must match
        line = sheet.get_line(row.line_index)
        # R's row names have no name, and one name may cover a date and its time of day.
        lacks_one_name = len(names) == width - 1 and not is_comment
        is_indented = is_comment and len(line) - len(line.lstrip("#%/ ")) > 7
        return (len(names) == width or lacks_one_name) and not is_indented and not _PROSE.search(line.strip())
    if is_comment:
        return len(names) == width and all(names)
    named_count = sum(bool(names[i]) for i in value_columns if i < len(names))
    return (
        2 * named_count >= len(value_columns)
        and sum(map(bool, names)) >= min(2, len(value_columns), width - 1)
        and any(names)
    )


def _score_names(names: list[str]) -> float:
    """Score a header candidate by its distinct names that are not units, with a bonus for a time name."""
    distinct_names = {name for name in names if name and not _UNIT.fullmatch(name)}
    return len(distinct_names) + 0.1 * sum(map(bool, names)) + 2 * any(map(get_time_role, distinct_names))
