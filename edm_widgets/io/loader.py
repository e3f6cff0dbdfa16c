"""Load a file as a sheet: decoded lines of text, or the typed cells of one worksheet."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from edm_widgets.array_types import IntArray
from edm_widgets.data.cell_types import Cell, format_cell
from edm_widgets.exceptions import InvalidTypeError, SuggestedOption, TableReadError
from edm_widgets.io.workbook import MAX_BYTES, Workbook, is_workbook
from edm_widgets.validation import MAX_ROWS

type FileSource = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]

_UNSUPPORTED_SIGNATURES = {
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "an archive",
}


@dataclass(frozen=True, eq=False)
class TextSheet:
    """A text file with random access to its lines."""

    content: bytes  # UTF-8, with every line terminated by \n
    line_offsets: IntArray  # the byte offset of each line, followed by the length of `content`
    description: str  # for the account, such as "text in utf-8"

    @classmethod
    def from_content(cls, content: bytes, description: str) -> TextSheet:
        """Index the lines of `content`."""
        newline_offsets = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
        return cls(content, np.r_[0, newline_offsets + 1], description)

    def __len__(self) -> int:
        return len(self.line_offsets) - 1

    def get_line(self, index: int) -> str:
        """Return line `index`, counted from 0, without its terminator."""
        return self.content[self.line_offsets[index] : self.line_offsets[index + 1] - 1].decode()


@dataclass(frozen=True, eq=False)
class CellSheet:
    """The typed cells of one worksheet."""

    rows: list[list[Cell]]
    description: str  # for the account, such as "the sheet 'counts'"

    def __len__(self) -> int:
        return len(self.rows)

    def get_line(self, index: int) -> str:
        """Return row `index`, counted from 0, as text with bars between the cells."""
        return " | ".join(map(format_cell, self.rows[index]))


type Sheet = TextSheet | CellSheet


def read_bytes(source: FileSource) -> bytes:
    """Return the content of a path, buffer or file object. Raise if it exceeds MAX_BYTES."""
    if isinstance(source, str | os.PathLike):
        with Path(source).expanduser().open("rb") as file:
            return read_bytes(file)
    content: bytes | str
    if isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source)
    elif hasattr(source, "read"):
        content = source.read(MAX_BYTES + 1)
    else:
        raise InvalidTypeError(
            f"read_table takes a path, bytes or an open file, not {type(source).__name__}."
        )
    if len(content) > MAX_BYTES:
        raise TableReadError(
            f"The file is over {MAX_BYTES // 10**6} MB, which is the limit. Keep only the columns you need.",
            code="size_limit",
        )
    return content.encode() if isinstance(content, str) else content


def open_sheet(content: bytes, sheet: str | int | None, encoding: str | None) -> Sheet:
    """Open `content` as worksheet `sheet` of a workbook, or else as text in `encoding`."""
    for signature, file_type in _UNSUPPORTED_SIGNATURES.items():
        if content.startswith(signature):
            raise TableReadError(
                f"This is {file_type}, not a table. Export the data as a CSV file or a spreadsheet.",
                code="unsupported_format",
            )
    opened: Sheet
    if is_workbook(content):
        name, rows = Workbook(content).select_sheet(sheet)
        opened = CellSheet(rows, f"the sheet {name!r}")
    else:
        opened = _open_text(content, encoding)
    if len(opened) > MAX_ROWS:
        raise TableReadError(
            f"The file has more than {MAX_ROWS:,} lines, which is the limit. Resample or split it.",
            code="size_limit",
        )
    return opened


def _decode_text(content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and its encoding, which is detected if `encoding` is None."""
    from bs4.dammit import UnicodeDammit

    if encoding is None:
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    try:
        return content.decode(encoding), encoding
    except (LookupError, UnicodeError) as error:
        raise TableReadError(
            f"The file cannot be read with the encoding {encoding!r}.",
            SuggestedOption("encoding", None, "for Unicode or Western European text"),
            code="wrong_encoding",
        ) from error


def _open_text(content: bytes, encoding: str | None) -> TextSheet:
    """Transcode `content` to UTF-8, and normalise its line terminators."""
    text, encoding = _decode_text(content, encoding)
    if "\0" in text:
        raise TableReadError(
            "The file is not text or a spreadsheet. Save it as CSV (UTF-8) or .xlsx.",
            code="unsupported_format",
        )
    if not (text.isascii() and len(text) == len(content)):
        content = text.removeprefix("\ufeff").encode()
    del text  # avoids holding three copies of a large file
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content.endswith(b"\n"):
        content += b"\n"
    return TextSheet.from_content(content, f"text in {encoding}")


def list_sheet_names(content: bytes) -> list[str]:
    """Return the names of a workbook's worksheets, or [] for any other file."""
    return Workbook(content).sheet_names if is_workbook(content) else []
