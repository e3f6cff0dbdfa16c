"""Convert each column of cells to numbers or labels, and report all invalid cells in one error."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.array_types import IntArray
from edm_widgets.data.cell_types import (
    MISSING_MARKERS,
    UNCALCULATED_FORMULA,
    Cell,
    format_cell,
    get_valid_decimal_marks,
    is_ambiguous_number,
    is_missing,
    is_number_like,
    parse_number,
    remove_flag,
)
from edm_widgets.data.column_names import get_time_role, is_annotation_name, is_replicate_name
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.formatting import format_cell_locations, format_list


class _InvalidCell(NamedTuple):
    """The first occurrence of a non-numeric text in a numeric column."""

    line: int
    column_name: str
    text: str


@dataclass
class ColumnConverter:
    """Converts the columns of one table, and records the changes in `notes` and `matched_markers`."""

    missing_markers: Collection[str]
    decimal: str | None  # the user's decimal mark
    separator: str | None
    required_marks: set[str]  # each is the only decimal mark with which some cell of the file is a number
    matched_markers: set[str] = field(default_factory=set)  # the missing-value markers that occurred
    notes: list[str] = field(default_factory=list)
    _flag_examples: dict[str, str] = field(default_factory=dict)  # a flagged number, by column name
    _invalid_cells: list[_InvalidCell] = field(default_factory=list)

    def convert_columns(
        self, body: pd.DataFrame, label_names: Collection[str], numeric_names: Collection[str]
    ) -> pd.DataFrame:
        """Convert `label_names` to text and `numeric_names` to numbers, and infer the types of the rest."""
        factorised = {
            name: _FactorisedColumn(column, self.missing_markers)
            for name, column in body.items()
            if column.dtype == object
        }
        numeric = {
            name: cells
            for name, cells in factorised.items()
            if name not in label_names and cells.parse_numbers(name, name in numeric_names)
        }
        self.required_marks = self.required_marks.union(*(cells.required_marks for cells in numeric.values()))
        columns = {}
        for name, column in body.items():
            if name in numeric:
                column = self._convert_numbers(name, numeric[name])
            elif name in factorised:
                column = factorised[name].to_labels(keep_na=name in label_names)
            columns[name] = _downcast_to_integers(self._mask_numeric_markers(column))
            if (
                is_replicate_name(name)
                and column.dropna().is_unique
                and 0 < 3 * column.count() <= len(column)
            ):
                columns[name] = column.ffill()  # the label is written once per block, or in merged cells
                self.notes.append(f"{name!r} was filled down from the top of each block.")
        if self._invalid_cells:
            raise self._build_invalid_number_error(label_names, numeric_names)
        if self._flag_examples:
            self.notes.append(
                f"Numbers in {format_list(map(repr, self._flag_examples))} were read without marks such as"
                f" that of {next(iter(self._flag_examples.values()))!r}."
            )
        return pd.DataFrame(columns, copy=False)

    def _convert_numbers(self, name: str, cells: _FactorisedColumn) -> pd.Series:
        """Return a column as floats. Cells that are not numbers become NaN, and are recorded as invalid."""
        decimal_mark = self.decimal or self._infer_decimal_mark(name, cells)
        values = cells.typed_numbers.copy()
        for index, (text, valid_marks) in cells.texts.items():
            if valid_marks:
                values[index] = parse_number(
                    text, decimal_mark if decimal_mark in valid_marks else valid_marks
                )
            else:
                self._invalid_cells.append(_InvalidCell(cells.get_first_line(index), name, text))
        if len(cells.required_marks) == 2:
            self.notes.append(
                f"{name!r} mixes decimal points and decimal commas, and both were read as such."
            )
        if cells.flag_example:
            self._flag_examples[name] = cells.flag_example
        self.matched_markers |= cells.matched_markers
        return pd.Series(np.append(values, np.nan)[cells.indices], cells.line_numbers)

    def _infer_decimal_mark(self, name: str, cells: _FactorisedColumn) -> str:
        """Infer the mark of cells such as 1,234 from the column's other cells, or else from the file's."""
        index = next((index for index, (text, _) in cells.texts.items() if is_ambiguous_number(text)), None)
        required_marks = cells.required_marks or self.required_marks
        if index is None or len(required_marks) == 1:
            return next(iter(required_marks), ".")
        text = cells.texts[index][0]
        if not required_marks and (self.separator == "," or ("." in text and self.separator != ";")):
            return "."
        raise TableReadError(
            f"Line {cells.get_first_line(index)}: {text!r} in column {name!r} is ambiguous, as its mark may"
            " separate decimals or thousands.",
            SuggestedOption("decimal", ".", "if decimals follow a point"),
            SuggestedOption("decimal", ",", "if they follow a comma"),
            code="ambiguous_decimal",
        )

    def _mask_numeric_markers(self, column: pd.Series) -> pd.Series:
        """Mask the values that equal a numeric missing-value marker, so that -999 matches -999.0."""
        for marker in self.missing_markers if column.dtype.kind in "if" else ():
            valid_marks = get_valid_decimal_marks(marker)
            if valid_marks and (is_marker := column == parse_number(marker, valid_marks[0])).any():
                column = column.mask(is_marker)
                self.matched_markers.add(marker)
        return column

    def _build_invalid_number_error(
        self, label_names: Collection[str], numeric_names: Collection[str]
    ) -> TableReadError:
        """Return the error that lists the invalid cells, with the options that would accept them."""
        cells = sorted(self._invalid_cells)
        locations = format_cell_locations(
            (cell.line, f"{cell.text!r:.40} in column {cell.column_name!r}") for cell in cells
        )
        cause, code = f"Not a valid number: {locations}. Correct the file.", "invalid_number"
        texts = list(dict.fromkeys(cell.text for cell in cells))
        if UNCALCULATED_FORMULA in texts:
            code = "uncalculated_formula"
            cause += (
                " Formulas that were never calculated get their values once a spreadsheet program saves it."
            )
        suggestions = []
        if len(texts) <= 50:
            markers = [*sorted(set(self.missing_markers) - MISSING_MARKERS), *texts]
            suggestions.append(SuggestedOption("missing", markers, "to read them as missing"))
        if not numeric_names:
            names = list(dict.fromkeys([*label_names, *(cell.column_name for cell in cells)]))
            suggestions.append(SuggestedOption("labels", names, "to keep the column as text"))
        return TableReadError(cause, *suggestions, code=code)


class _FactorisedColumn:
    """An object column as its unique cells and an index into them, so that each cell is parsed once."""

    def __init__(self, column: pd.Series, missing_markers: Collection[str]) -> None:
        self.indices, self.unique_cells = pd.factorize(column.to_numpy())  # a missing cell has index -1
        self.line_numbers = column.index
        self.missing_markers = missing_markers
        self.matched_markers: set[str] = set()
        self.texts: dict[int, tuple[str, str]] = {}  # by unique cell: its text and valid decimal marks
        self.typed_numbers = np.full(len(self.unique_cells), np.nan)  # cells that are numeric already
        self.flag_example = ""  # a number with a footnote mark or quality flag

    def _is_mostly_numeric(self) -> bool:
        """Return whether at least half of a sample of the non-missing cells resemble numbers."""
        present = self.indices[self.indices >= 0]
        sampled_cells = self.unique_cells[present[:: len(present) // 300 + 1]]
        sample = self._drop_missing(sampled_cells) or self._drop_missing(self.unique_cells)
        texts = [cell for cell in sample if isinstance(cell, str)]
        # Accounting negatives, (5) or 5-, count as numbers here, so that they are reported as invalid.
        number_count = sum(map(_is_typed_number, sample)) + sum(
            is_number_like(text.strip(" ()-")) for text in texts
        )
        # If every cell has the form "1 b", they are labels and not flagged numbers.
        are_labels = 0 < len(sample) == sum(bool(re.fullmatch(r"\d+ [a-z]+", text)) for text in texts)
        return 2 * number_count >= len(sample) and not are_labels

    def _drop_missing(self, cells: np.ndarray) -> list[Cell]:
        return [
            cell
            for cell in cells
            if not (isinstance(cell, str) and is_missing(cell.strip(), self.missing_markers))
        ]

    def parse_numbers(self, name: str, is_required: bool) -> bool:
        """Fill `typed_numbers`, `texts` and `matched_markers`, and return whether the column is numeric.

        One non-numeric cell makes a column of replicates, times or annotations a text column.
        """
        if not is_required and not self._is_mostly_numeric():
            return False
        for index, cell in enumerate(self.unique_cells):
            if _is_typed_number(cell):
                self.typed_numbers[index] = cell
            elif is_missing(text := str(cell).strip(), self.missing_markers):
                self.matched_markers.add(text)
            else:
                valid_marks = get_valid_decimal_marks(text)
                if not valid_marks and (unflagged := remove_flag(text)) != text:
                    self.flag_example, text, valid_marks = text, unflagged, get_valid_decimal_marks(unflagged)
                self.texts[index] = text, valid_marks
        if is_required:
            return True
        texts = [text for text, _ in self.texts.values()]
        if is_replicate_name(name):  # the label 1.1 differs from 1.10, and "none" may be a real label
            are_integers = all(text.isdecimal() and text == str(int(text)) for text in texts)
            return are_integers and not self.flag_example and self.matched_markers <= {"", "NA"}
        if get_time_role(name) or is_annotation_name(name):  # the time parser removes footnotes itself
            return all(valid_marks for _, valid_marks in self.texts.values())
        are_zero_padded_ids = all(len(text) > 3 and text.isdigit() and text[0] == "0" for text in texts)
        return not are_zero_padded_ids or not texts

    @property
    def required_marks(self) -> set[str]:
        """The decimal marks that are each the only valid mark of some cell."""
        return {valid_marks for _, valid_marks in self.texts.values() if len(valid_marks) == 1}

    @cached_property
    def _first_rows(self) -> IntArray:
        """The first row that holds each unique cell."""
        indices, rows = np.unique(self.indices, return_index=True)
        return rows[indices >= 0]

    def get_first_line(self, index: int) -> int:
        """Return the number of the first line that holds `unique_cells[index]`."""
        return int(self.line_numbers[self._first_rows[index]])

    def to_labels(self, keep_na: bool) -> pd.Series:
        """Return the cells as text. "NA" is missing, as in R, unless `keep_na` or it resembles the labels."""
        texts = [format_cell(cell).strip() for cell in self.unique_cells]
        keep_na = keep_na or ("NA" in texts and self._is_na_a_label(texts))
        labels = [text if text and (keep_na or text != "NA") else None for text in texts]
        return pd.Series(np.array([*labels, None], object)[self.indices], self.line_numbers, object)

    def _is_na_a_label(self, texts: list[str]) -> bool:
        """Return whether "NA" has the form of the other labels, as Namibia's code has, or their frequency."""
        counts = pd.Series(np.bincount(self.indices[self.indices >= 0]), texts)
        others = counts.drop(["NA", ""], errors="ignore")
        are_codes = others.index.str.isupper().all() and (others.index.str.len() == 2).any()
        return bool(are_codes or (len(others) and 2 < others.min() <= counts[["NA"]].sum() <= others.max()))


def _is_typed_number(cell: Cell) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def _downcast_to_integers(column: pd.Series) -> pd.Series:
    """Convert a float column to int64 if that is exact."""
    if column.dtype.kind != "f" or (column.iloc[:20] % 1 != 0).any():
        return column
    return column.astype(np.int64) if (column % 1 == 0).all() and (column.abs() < 2**53).all() else column
