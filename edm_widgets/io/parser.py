"""Parse a sheet into named columns of numbers and labels, before any time is interpreted."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from edm_widgets.data.cell_types import (
    EMPTY,
    MISSING_MARKERS,
    classify_cell,
    get_valid_decimal_marks,
    is_ambiguous_number,
)
from edm_widgets.data.column_names import is_replicate_name
from edm_widgets.data.columns import deduplicate_names
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.column_conversion import ColumnConverter
from edm_widgets.io.data_rows import complete_column_names, drop_non_data_rows, read_body, validate_row_widths
from edm_widgets.io.formatting import format_line_numbers, format_list
from edm_widgets.io.layout import (
    NO_TABLE_MESSAGE,
    Layout,
    detect_layout,
    has_joined_numbers,
    separate_joined_numbers,
)
from edm_widgets.io.loader import Sheet, TextSheet
from edm_widgets.validation import to_value_list, validate_choice, validate_integer

_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


@dataclass(frozen=True, eq=False)
class ParsedTable:
    """The typed columns of a file, in file order."""

    frame: pd.DataFrame  # indexed by one-based line number
    label_names: list[str]  # the columns that were forced to be text
    row_number_column: str | None  # as R, pandas and data loggers write
    first_line: int  # the one-based line of the header, or else of the first row
    account: list[str]  # a sentence for each decision and change
    time_names: list[str]  # the columns whose names are times, if time runs across the table


def parse_sheet(
    sheet: Sheet,
    header: int | bool | None,
    decimal: str | None,
    missing: str | float | Sequence[str | float] | None,
    labels: str | Sequence[str] | None,
) -> ParsedTable:
    """Locate the table in `sheet`, and convert its columns. The options are those of `read_table`."""
    decimal = decimal and validate_choice("decimal", decimal, ".,")
    if header is not None and header is not False:
        header = validate_integer("header", header, 1, max(len(sheet), 1))
    user_markers = [] if missing is None else to_value_list("missing", missing)
    missing_markers = MISSING_MARKERS | {str(marker).strip().lower() for marker in user_markers}
    layout = detect_layout(sheet, missing_markers, header)
    if isinstance(sheet, TextSheet) and has_joined_numbers(sheet, layout):
        sheet = separate_joined_numbers(sheet, layout)
        layout = detect_layout(sheet, missing_markers, header)
    missing_markers |= _find_declared_code(sheet, layout)

    texts = [cell for row in layout.sample for cell in row.cells if isinstance(cell, str)]
    required_marks = {marks for text in texts if len(marks := get_valid_decimal_marks(text)) == 1}
    decimal_mark = decimal or min(required_marks, default=".")
    is_mark_ambiguous = not decimal and (
        len(required_marks) == 2 or (not required_marks and any(map(is_ambiguous_number, texts)))
    )
    numeric_columns = {}
    if not is_mark_ambiguous and decimal_mark != layout.separator and labels is None:
        numeric_columns = _find_numeric_columns(layout, missing_markers)
    body = read_body(sheet, layout, numeric_columns, decimal_mark if numeric_columns else ".")
    body, dropped_lines = drop_non_data_rows(body, layout, missing_markers)

    header_names = complete_column_names(body, layout)
    validate_row_widths(body, sheet, layout, header_names)
    used_columns = [i for i, name in enumerate(header_names) if i in body and (name or body[i].notna().any())]
    if not used_columns or body.empty:
        raise TableReadError(NO_TABLE_MESSAGE, code="no_table")
    names = deduplicate_names(
        tuple(header_names[i] or f"column {number}" for number, i in enumerate(used_columns, 1))
    )
    label_names = resolve_column_names("labels", labels, names)
    time_names = [
        name
        for i, name in zip(used_columns, names, strict=True)
        if layout.is_transposed and i in layout.value_columns
    ]
    if time_names:
        label_names = [name for name in names if name not in time_names]
    converter = ColumnConverter(missing_markers, decimal, layout.separator, required_marks)
    frame = converter.convert_columns(
        body[used_columns].set_axis(names, axis=1), label_names, set(time_names)
    )

    account = _describe_layout(sheet, layout, dropped_lines) + converter.notes
    if matched_markers := converter.matched_markers.union(*numeric_columns.values()) - {""}:
        markers = format_list(map(repr, sorted(matched_markers)))
        account.append(f"Taken as missing, beside empty cells: {markers}.")
    first_column = frame[names[0]]
    has_row_numbers = (
        layout.names
        and header_names[used_columns[0]] in ("", "#", "Unnamed: 0")
        and first_column.dtype.kind == "i"
        and first_column.is_unique
        and len(names) > 1
    )
    first_line = 1 + min(layout.header_indices, default=layout.body_start)
    return ParsedTable(
        frame, label_names, names[0] if has_row_numbers else None, first_line, account, time_names
    )


def _find_declared_code(sheet: Sheet, layout: Layout) -> set[str]:
    """Return the missing-value code, such as -99.9, that some agencies write alone on the next line."""
    line = sheet.get_line(layout.body_stop).strip() if layout.body_stop < len(sheet) else ""
    return {line} if re.fullmatch(r"-9+(\.9+0*)?", line) else set()


def _find_numeric_columns(layout: Layout, missing_markers: Collection[str]) -> dict[int, list[str]]:
    """Map each column that pandas may parse as numbers to the missing-value markers in its sample."""
    may_be_shifted = layout.max_sample_width != len(layout.names)  # the header may lack its first name
    numeric_columns = {}
    for i in layout.value_columns:
        texts = {cell for row in layout.sample for cell in row.cells[i : i + 1] if isinstance(cell, str)}
        markers = {text for text in texts if classify_cell(text, missing_markers) == EMPTY}
        possible_names = layout.names[max(0, i - may_be_shifted) : i + 1]
        is_numeric = all(
            get_valid_decimal_marks(text) and not re.match(r"0\d{3}", text) for text in texts - markers
        )
        if texts and is_numeric and not any(map(is_replicate_name, possible_names)):
            numeric_columns[i] = sorted(markers)
    return numeric_columns


def _describe_layout(sheet: Sheet, layout: Layout, dropped_lines: dict[str, list[int]]) -> list[str]:
    """Return the account's sentences on the file's format, its header and the lines that were skipped."""
    separator_note = f", parted by {_SEPARATOR_NAMES[layout.separator]}" if layout.separator else ""
    header_note = "There is no header, so the columns are numbered."
    if layout.header_indices:
        header_note = f"The names are on {format_line_numbers(index + 1 for index in layout.header_indices)}."
    lines_above = [
        row.line_index + 1
        for row in layout.preamble
        if row.line_index not in layout.header_indices and _has_content(sheet, row.line_index)
    ]
    lines_below = [index + 1 for index in range(layout.body_stop, len(sheet)) if _has_content(sheet, index)]
    skipped_lines = {"above the table": lines_above, **dropped_lines, "below the table": lines_below}
    return [
        f"Read as {sheet.description}{separator_note}. {header_note}",
        *(
            f"Left out: {format_line_numbers(lines)} ({reason})."
            for reason, lines in skipped_lines.items()
            if lines
        ),
    ]


def _has_content(sheet: Sheet, line_index: int) -> bool:
    """Return whether a line holds anything but separators and quotes."""
    return bool(sheet.get_line(line_index).strip(',;|\t "'))


def resolve_column_names(option_name: str, requested: object, names: Sequence[str]) -> list[str]:
    """Match one name, several or None to `names`, exactly or else ignoring case. Raise if one is absent."""
    lookup = {name.lower(): name for name in names} | {name: name for name in names}
    resolved = []
    for name in [] if requested is None else to_value_list(option_name, requested):
        if (column := lookup.get(str(name)) or lookup.get(str(name).lower())) is None:
            raise TableReadError(
                f"{name!r} is not a column. The columns are {format_list(map(repr, names))}.",
                SuggestedOption(option_name, None, "or one of them"),
                code="unknown_column",
            )
        resolved.append(column)
    return resolved
