"""Build validated tables on one shared timeline from the data arguments of a public function."""

from dataclasses import replace

import numpy as np
import pandas as pd

from edm_widgets.data.adapters import to_pandas
from edm_widgets.data.columns import Columns, deduplicate_names, read_columns
from edm_widgets.data.groups import find_group_columns, split_group_labels
from edm_widgets.data.option_types import DataLike, GroupsLike, TargetLike
from edm_widgets.data.table import Table
from edm_widgets.data.time_detection import is_time_column, suggest_time_column
from edm_widgets.data.time_index import is_default_index
from edm_widgets.data.timeline_builder import build_timeline
from edm_widgets.exceptions import InvalidInputError, InvalidTypeError


def build_tables(
    groups: GroupsLike = None, *, allow_time_columns: bool = False, **inputs: DataLike
) -> list[Table]:
    """Return a table for each of `inputs`, all on one timeline. If all are tables, return them unchanged.

    The keywords of `inputs` name the arguments in error messages. A time column among the variables raises
    an error unless `allow_time_columns` is true.
    """
    tables = [data for data in inputs.values() if isinstance(data, Table)]
    if len(tables) == len(inputs):
        return tables
    if groups is not None:
        first_name = next(iter(inputs))
        inputs[first_name], groups = split_group_labels(inputs[first_name], groups)
    input_columns = [read_columns(data, name) for name, data in inputs.items()]
    if not allow_time_columns:
        for columns in input_columns:
            _reject_time_columns(columns)
    timeline, destination_rows = build_timeline(input_columns, groups, " and ".join(inputs))
    tables = []
    for columns, rows in zip(input_columns, destination_rows, strict=True):
        values = columns.values
        if rows is not None:
            values = np.full((len(values), len(timeline)), np.nan)
            values[:, rows] = columns.values
        is_complete = columns.is_complete and values.shape == columns.values.shape
        tables.append(Table(columns.names, values, timeline, is_complete, columns.notes, columns.keeps_codes))
    return tables


def build_tables_with_target(x: DataLike, target: TargetLike, groups: GroupsLike) -> tuple[Table, Table]:
    """Return the tables of `x` and of `target`: a series, a column of `x`, or by default its first column."""
    if target is None or np.isscalar(target):
        (table,) = build_tables(groups, x=x)
        return table, table.take_column(0) if target is None else table.select_column(target)
    table, target_table = build_tables(groups, x=x, target=target)
    return table, target_table.require_univariate("target")


def build_table_pair(x: DataLike, y: DataLike, groups: GroupsLike, caller_name: str) -> tuple[Table, Table]:
    """Return univariate tables of `x` and `y`, with distinct names."""
    x_table, y_table = (table.require_univariate(caller_name) for table in build_tables(groups, x=x, y=y))
    names = deduplicate_names(x_table.names + y_table.names)
    return replace(x_table, names=names[:1]), replace(y_table, names=names[1:])


def build_pair_with_covariates(
    x: DataLike, y: DataLike, given: DataLike | None, groups: GroupsLike, caller_name: str
) -> list[Table]:
    """Return univariate tables of `x`, `y` and each column of `given` that equals neither."""
    if given is None:
        return list(build_table_pair(x, y, groups, caller_name))
    if isinstance(given, str) or (
        isinstance(given, list | tuple) and any(np.ndim(item) or isinstance(item, str) for item in given[:1])
    ):
        raise InvalidTypeError(
            "given takes the values of one variable, or a DataFrame, such as given=data[['rain', 'wind']]."
        )
    frame: pd.DataFrame = to_pandas(given)
    if names := find_group_columns(frame, groups):
        given, groups = frame.drop(columns=names), frame[names]
    x_table, y_table, given_table = build_tables(groups, x=x, y=y, given=given)
    pair = list(build_table_pair(x_table, y_table, None, caller_name))
    return pair + [
        covariate
        for covariate in map(given_table.take_column, range(len(given_table.names)))
        if not any(np.array_equal(covariate.values, table.values, equal_nan=True) for table in pair)
    ]


def _reject_time_columns(columns: Columns) -> None:
    """Raise if a multivariate frame has a time column. Arrays and single columns count as deliberate."""
    if columns.time_index is not None and len(columns.names) > 1:
        for name, values in zip(columns.names, columns.values, strict=True):
            if is_time_column(name, values, has_time_index=not is_default_index(columns.time_index)):
                raise InvalidInputError(
                    f"{name!r} looks like the time, and cannot be analysed as a variable.",
                    suggest_time_column(name),
                    code="time_as_variable",
                )
