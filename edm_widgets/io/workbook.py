"""Select one worksheet of a workbook, and read its typed cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from xml.etree import ElementTree

from edm_widgets.data.cell_types import UNCALCULATED_FORMULA, Cell
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.formatting import format_list
from edm_widgets.validation import MAX_CELLS

MAX_BYTES = 100_000_000  # of a file, and of a workbook once it is unpacked
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # of xlsx and ods, and of xls
_RELATIONSHIPS = "xl/_rels/workbook.xml.rels"
# zipfile raises the built-in classes for an encrypted, truncated or unsupported member.
_ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    UnicodeError,
    ElementTree.ParseError,
)

type CellRows = list[list[Cell]]


def is_workbook(content: bytes) -> bool:
    """Return whether `content` has the file signature of an xlsx, xls or ods file."""
    return content.startswith(_SIGNATURES)


class Workbook:
    """An xlsx, xls or ods file."""

    def __init__(self, content: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        with _convert_read_errors("The file is not a readable workbook, or has a password."):
            self.archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
            if self.archive and sum(member.file_size for member in self.archive.infolist()) > MAX_BYTES:
                raise TableReadError(
                    f"The workbook unpacks to more than {MAX_BYTES // 10**6} MB. Save the sheet as CSV.",
                    code="size_limit",
                )
            self.book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            self.member_paths = _map_sheets_to_members(self.archive) if self.archive else {}
        worksheets = [
            metadata for metadata in self.book.sheets_metadata if metadata.typ == SheetTypeEnum.WorkSheet
        ]
        # Spreadsheet programs do not list "very hidden" sheets, so users are unaware of them.
        self.sheet_names = [
            metadata.name for metadata in worksheets if metadata.visible != SheetVisibleEnum.VeryHidden
        ]
        self.hidden_names = {
            metadata.name for metadata in worksheets if metadata.visible != SheetVisibleEnum.Visible
        }

    def select_sheet(self, sheet: str | int | None) -> tuple[str, CellRows]:
        """Return the name and rows of `sheet`, or else of the only worksheet that holds numbers."""
        if not self.sheet_names:
            raise TableReadError("The workbook has no worksheet.", code="no_table")
        all_names = self.book.sheet_names
        name = all_names[sheet] if isinstance(sheet, int) and sheet in range(len(all_names)) else sheet
        if isinstance(name, str) and name in (*self.sheet_names, *self.hidden_names):
            return name, self._read_rows(name)
        if sheet is not None:
            raise TableReadError(
                f"There is no worksheet {name!r}, only {format_list(map(repr, self.sheet_names))}.",
                SuggestedOption("sheet", None, "or one of them"),
                code="unknown_sheet",
            )
        sheets = {name: self._read_rows(name) for name in self.sheet_names}
        value_counts = {name: _count_table_values(rows) for name, rows in sheets.items()}
        table_names = sorted(filter(value_counts.get, value_counts), key=lambda name: -value_counts[name])
        table_names = (
            [name for name in table_names if name not in self.hidden_names]
            or table_names
            or self.sheet_names[:1]
        )
        if len(table_names) > 1:
            raise TableReadError(
                f"Several sheets hold numbers: {format_list(map(repr, table_names))}.",
                SuggestedOption("sheet", table_names[0], "or another of them"),
                code="ambiguous_sheet",
            )
        return table_names[0], sheets[table_names[0]]

    def _read_rows(self, name: str) -> CellRows:
        """Return the cells of worksheet `name`, with UNCALCULATED_FORMULA for formulas that lack a value."""
        suggestions = [SuggestedOption("sheet", ..., "to read another sheet")] * (len(self.sheet_names) > 1)
        with _convert_read_errors(f"The sheet {name!r} is damaged.", *suggestions):
            xml = (
                self.archive.read(self.member_paths[name])
                if self.archive and name in self.member_paths
                else b""
            )
            _validate_extent(xml)
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=False)
            rows: CellRows = sheet.to_python(skip_empty_area=False)
        formulas = _find_uncalculated_formulas(xml)
        if formulas:  # calamine reads them as empty, and trims the empty rows and columns at the end
            height = max(len(rows), *(row + 1 for row, _ in formulas))
            width = max(*map(len, rows[:1]), 0, *(column + 1 for _, column in formulas))
            rows = [row + [""] * (width - len(row)) for row in rows + [[]] * (height - len(rows))]
        for row, column in formulas:
            rows[row][column] = UNCALCULATED_FORMULA
        return rows


@contextmanager
def _convert_read_errors(cause: str, *suggestions: SuggestedOption) -> Iterator[None]:
    """Convert the errors of a damaged workbook to a TableReadError with the message `cause`."""
    from python_calamine import CalamineError

    try:
        yield
    except (CalamineError, *_ARCHIVE_ERRORS) as error:
        raise TableReadError(
            f"{cause} Save it again as .xlsx or CSV.", *suggestions, code="damaged_workbook"
        ) from error


def _map_sheets_to_members(archive: zipfile.ZipFile) -> dict[str, str]:
    """Map the name of each xlsx sheet to its path in the archive, which is independent of the tab order."""
    members = set(archive.namelist())
    if not {"xl/workbook.xml", _RELATIONSHIPS} <= members:
        return {}
    paths = {
        relationship.get("Id"): str(PurePosixPath("/xl", relationship.get("Target", "")))[1:]
        for relationship in ElementTree.fromstring(archive.read(_RELATIONSHIPS))
    }
    return {
        sheet.get("name", ""): paths[identifier]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for attribute, identifier in sheet.items()
        if attribute.endswith("}id") and paths.get(identifier) in members
    }


def _count_table_values(rows: CellRows) -> int:
    """Count the numbers and dates. Return 0 if they lie in fewer than two rows."""
    counts = [
        sum(not isinstance(cell, str) or (cell[:1].isdigit() and " " not in cell[:4]) for cell in row)
        for row in rows
    ]
    return sum(counts) if len(counts) - counts.count(0) > 1 else 0


def _find_uncalculated_formulas(xml: bytes) -> list[tuple[int, int]]:
    """Return the row and column index of each formula that has no stored value."""
    cells = re.findall(rb'<c r="([A-Z]+)([1-9]\d*)"([^>]*)><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>', xml)
    return [
        (int(row) - 1, _parse_column_index(letters))
        for letters, row, attributes in cells
        if b't="str"' not in attributes
    ]


def _validate_extent(xml: bytes) -> None:
    """Raise if the bounding rectangle of the cells, all of which calamine allocates, exceeds MAX_CELLS."""
    columns = set(re.findall(rb'<c r="([A-Z]+)\d+"[^>/]*>', xml))
    rows = re.findall(
        rb'<c r="[A-Z]+(\d+)"[^>/]*>', xml[xml.rfind(b"</c>") - 5000 :] if len(xml) > 10**6 else xml
    )
    if columns and rows and (max(map(_parse_column_index, columns)) + 1) * int(rows[-1]) > MAX_CELLS:
        raise TableReadError(
            f"A sheet spans more than {MAX_CELLS:,} cells. Clear any stray ones, or save it as CSV.",
            code="size_limit",
        )


def _parse_column_index(letters: bytes) -> int:
    """Convert a column reference such as b"AB" to a zero-based index."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1
