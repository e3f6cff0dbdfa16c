"""Convert a data argument to validated, named columns of floats."""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray
from edm_widgets.data.adapters import is_positional, to_pandas
from edm_widgets.data.cell_types import is_date_like
from edm_widgets.data.column_names import get_time_role
from edm_widgets.data.missing_codes import KEEP_CODES, is_conventional_code, mask_missing_codes
from edm_widgets.data.option_types import DataLike
from edm_widgets.data.time_detection import suggest_time_column
from edm_widgets.exceptions import InvalidInputError, InvalidTypeError, SuggestedOption
from edm_widgets.validation import MAX_ROWS


class Columns(NamedTuple):
    """The variables of one data argument, in input order and not yet aligned to a time grid."""

    names: tuple[str, ...]
    values: FloatArray  # a copy of the input, shaped (variables, rows)
    time_index: pd.Index | None
    is_complete: bool  # no value is missing
    notes: tuple[str, ...]  # a sentence for each missing-value code that was masked
    keeps_codes: bool


def read_columns(data: DataLike, argument_name: str) -> Columns:
    """Validate `data` and mask its missing-value codes. Unnamed variables are named after `argument_name`."""
    index, keeps_codes, converted = None, False, to_pandas(data)
    if isinstance(converted, Mapping):
        converted = pd.DataFrame({key: _convert_mapping_value(value) for key, value in converted.items()})
    if isinstance(converted, pd.DataFrame):
        names = tuple(map(str, converted.columns))
        index, keeps_codes = converted.index, bool(converted.attrs.get(KEEP_CODES))
        columns = [converted.iloc[:, i] for i in range(len(names))]
    elif isinstance(converted, pd.Series):
        names = (argument_name if converted.name is None else str(converted.name),)
        if not is_positional(data, converted):
            index, keeps_codes = converted.index, bool(converted.attrs.get(KEEP_CODES))
        columns = [converted]
    else:
        array = _to_array(converted, argument_name)
        columns = [array] if array.ndim == 1 else list(array.T)
        suffixes = [""] if len(columns) == 1 else range(1, len(columns) + 1)
        names = tuple(f"{argument_name}{suffix}" for suffix in suffixes)
    if not columns or not 1 < len(columns[0]) <= MAX_ROWS:
        raise InvalidInputError(
            f"{argument_name} has {len(columns[0]) if columns else 0:,} rows. Pass from 2 to {MAX_ROWS:,},"
            " with one row per time and one column per variable."
        )
    values = np.empty((len(columns), len(columns[0])))
    is_complete, notes = True, []
    for variable, name, column in zip(values, names, columns, strict=True):
        variable[:] = _to_numeric(column, name)
        minimum, maximum, has_no_nan = _compute_range(variable)
        if not keeps_codes and (is_conventional_code(minimum) or is_conventional_code(maximum)):
            notes += mask_missing_codes(variable, name)
            minimum, maximum, has_no_nan = _compute_range(variable)
        _validate_range(variable, name, minimum, maximum)
        is_complete &= has_no_nan
    return Columns(deduplicate_names(names), values, index, is_complete, tuple(notes), keeps_codes)


def _convert_mapping_value(value: object) -> object:
    """Convert one variable of a mapping, such that pandas aligns it by time only if it has an index."""
    converted = to_pandas(value)
    if isinstance(converted, pd.DataFrame):
        if converted.shape[1] != 1:
            raise InvalidTypeError(
                f"Each entry of a mapping must be one variable, not {converted.shape[1]}. Select one column."
            )
        return converted.iloc[:, 0]
    return np.asarray(converted) if is_positional(value, converted) else converted


def deduplicate_names(names: tuple[str, ...]) -> tuple[str, ...]:
    """Append the one-based column number to each name that occurs more than once."""
    if len(set(names)) == len(names):
        return names
    return tuple(name if names.count(name) == 1 else f"{name} ({i + 1})" for i, name in enumerate(names))


def _to_array(data: object, argument_name: str) -> np.ndarray:
    """Convert `data` to an array of one or two dimensions, with NaN for masked entries."""
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(float), np.nan)
    array = np.asarray(data)
    if array.dtype.kind in "US":  # NumPy converts every number to a string if one entry is a string
        array = np.asarray(data, dtype=object)
    if array.ndim not in (1, 2):
        hint = " To open a file, use read_table." if isinstance(data, str) or hasattr(data, "suffix") else ""
        raise InvalidTypeError(
            f"{argument_name} must be a list, array, Series or DataFrame of one or two dimensions.{hint}"
        )
    return array


def _to_numeric(column: np.ndarray | pd.Series, name: str) -> np.ndarray:
    """Return `column` as a numeric array with NaN for missing values. Raise if it holds times or text."""
    if column.dtype.kind in "fiub":
        return column if isinstance(column, np.ndarray) else column.to_numpy(float, na_value=np.nan)
    if column.dtype.kind in "mM":
        raise InvalidTypeError(f"{name!r} holds times.", suggest_time_column(name), code="time_as_variable")
    cells = np.asarray(column, dtype=object)
    is_missing = pd.isna(cells)
    for row in np.flatnonzero(~is_missing):
        if not isinstance(cells[row], Real | Decimal | np.bool_):
            if (get_time_role(name) not in (None, "season") and name != "T") or is_date_like(str(cells[row])):
                raise InvalidTypeError(
                    f"{name!r} holds text, and appears to be a time column.",
                    suggest_time_column(name),
                    code="time_as_variable",
                )
            raise InvalidTypeError(
                f"{name!r} holds {cells[row]!r:.40} in row {row}, which is text or otherwise not a real"
                " number. Correct the value, or drop the column.",
                SuggestedOption("groups", name, "if it labels replicates"),
                SuggestedOption(
                    "pivot",
                    name,
                    "if it names variables, such as species",
                    f"open the file with read_table(pivot={name!r})",
                ),
                code="text_variable",
            )
    return np.where(is_missing, np.nan, cells).astype(float)


def _compute_range(values: FloatArray) -> tuple[float, float, bool]:
    """Return the minimum and maximum of the observed values, and whether no value is NaN."""
    minimum, maximum = float(np.minimum.reduce(values)), float(np.maximum.reduce(values))
    if minimum == minimum:
        return minimum, maximum, True
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values)), False


def _validate_range(values: FloatArray, name: str, minimum: float, maximum: float) -> None:
    """Raise if a variable is empty, infinite or constant, or has a range that risks overflow or underflow."""
    if minimum != minimum:
        raise InvalidInputError(
            f"{name!r} has no values: all are missing. Drop the variable.", code="empty_variable"
        )
    if minimum == -np.inf or maximum == np.inf:
        raise InvalidInputError(
            f"{name!r} is infinite in row {np.argmax(np.isinf(values))}. Mark the value as missing. "
            "If it came from the log of 0, add 1 before taking logs.",
            code="infinite_value",
        )
    if minimum == maximum:
        raise InvalidInputError(
            f"{name!r} is constant (always {minimum:g}), so it has no dynamics. Drop the variable.",
            code="constant_variable",
        )
    if not 1e-100 < maximum - minimum < 1e100:
        raise InvalidInputError(
            f"{name!r} has a range of {maximum - minimum:g}, and the limits are 1e-100 and 1e100. Change its"
            " units."
        )
