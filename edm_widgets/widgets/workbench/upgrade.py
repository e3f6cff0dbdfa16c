"""Upgrade an `analysis.py` that an earlier version of the Workbench exported.

Such a script opens a file by its path, and selects columns by name. The current `read_table` may reshape that
file, join its column names from several rows, detect a time column, or require the direction of time. The
current `resample` averages over labels only on request. The upgrade adds options that restore the old result.
"""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from edm_widgets.data.column_names import get_time_role
from edm_widgets.exceptions import InvalidInputError, TableReadError
from edm_widgets.io.formatting import format_list
from edm_widgets.io.loader import open_sheet, read_bytes
from edm_widgets.io.parser import parse_sheet
from edm_widgets.io.reader import read_table
from edm_widgets.preprocessing.resample import resample
from edm_widgets.widgets.workbench.code_export import format_call

type Keywords = dict[str, Any]  # the literal keyword arguments of a call


def upgrade_script(code: str) -> str:
    """Return the script with the options that restore its columns, or unchanged if it needs none."""
    return _upgrade_resampling(_upgrade_reading(code))


def _find_call(code: str, function_name: str) -> ast.Call | None:
    calls = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call))
    return next((call for call in calls if ast.unparse(call.func) == function_name), None)


def _get_keywords(node: ast.Call) -> Keywords:
    return {str(option.arg): ast.literal_eval(option.value) for option in node.keywords}


def _upgrade_resampling(code: str) -> str:
    """Add `average_over` to the `resample` call, for each label column that the script averaged over."""
    resample_call, read_call = _find_call(code, "edm.resample"), _find_call(code, "edm.read_table")
    if resample_call is None or read_call is None:
        return code
    frame = _read_without_warnings(ast.literal_eval(read_call.args[0]), _get_keywords(read_call))
    step, options = ast.literal_eval(resample_call.args[1]), _get_keywords(resample_call)
    try:
        resample(frame, step, **options)
    except InvalidInputError as error:
        if error.code != "mixed_labels":
            raise
        options |= dict(
            suggestion[:2] for suggestion in error.suggestions if suggestion.option == "average_over"
        )
        new_call = format_call("edm.resample", ast.unparse(resample_call.args[0]), repr(step), **options)
        return _upgrade_resampling(code.replace(str(ast.get_source_segment(code, resample_call)), new_call))
    return code


def _upgrade_reading(code: str) -> str:
    """Add to the `read_table` call the options with which it returns the columns that the script selects."""
    if (read_call := _find_call(code, "edm.read_table")) is None:
        return code
    path, options = ast.literal_eval(read_call.args[0]), _get_keywords(read_call)
    expected_columns = {name for node in ast.walk(ast.parse(code)) for name in _find_selected_columns(node)}
    additions: Keywords = {}
    try:
        columns = _read_column_names(path, options)
    except TableReadError as error:
        if error.code != "ambiguous_direction":
            raise
        additions = {"ago": False}  # as earlier versions assumed
        columns = _read_column_names(path, options | additions)
    if missing_columns := expected_columns - set(columns):
        additions |= _find_options(path, options | additions, expected_columns, missing_columns)
    if not additions:
        return code
    return code.replace(
        str(ast.get_source_segment(code, read_call)),
        format_call("edm.read_table", repr(path), **options | additions),
    )


def _find_options(
    path: str, options: Keywords, expected_columns: set[str], missing_columns: set[str]
) -> Keywords:
    """Return the first additional options with which the file has `expected_columns`."""
    for additions in _generate_candidates(path, options):
        with suppress(TableReadError):
            if expected_columns <= set(_read_column_names(path, options | additions)):
                return additions
    raise InvalidInputError(
        f"The script uses {format_list(map(repr, sorted(missing_columns)))}, which {path} lacks:"
        " the file has changed, or was misread. Open the file in the Workbench, and export the analysis"
        " again."
    )


def _generate_candidates(path: str, options: Keywords) -> Iterator[Keywords]:
    """Yield each line of a stacked header, the year of a year-by-month table, and row order."""
    sheet = open_sheet(read_bytes(path), options.get("sheet"), options.get("encoding"))
    parsed = parse_sheet(sheet, *map(options.get, ("header", "decimal", "missing", "labels")))
    yield from ({"header": line} for line in range(parsed.first_line, parsed.frame.index[0]))
    if "value" in _read_column_names(path, options):  # the months were joined
        names = list(parsed.frame)
        yield {"time": next((name for name in names if get_time_role(name) == "year"), names[0])}
    yield {"time": False}


def _find_selected_columns(node: ast.AST) -> list[str]:
    """Return the names in `raw["a"]` or `raw[["a", "b"]]`."""
    if not (isinstance(node, ast.Subscript) and ast.unparse(node.value) == "raw"):
        return []
    return [str(child.value) for child in ast.walk(node.slice) if isinstance(child, ast.Constant)]


def _read_column_names(path: str, options: Keywords) -> list[str]:
    return list(_read_without_warnings(path, options))


def _read_without_warnings(path: str, options: Keywords) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):  # the script emits them when it runs
        return read_table(path, **options)
