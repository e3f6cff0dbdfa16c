"""Resolve the `groups` option, which gives replicate labels directly or names the columns that hold them."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from edm_widgets.array_types import IntArray
from edm_widgets.data.adapters import to_pandas
from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.timeline import align_to_index
from edm_widgets.exceptions import InvalidInputError


def find_group_columns(data: DataLike, groups: GroupsLike) -> list[Hashable]:
    """Return the columns of `data` that `groups` names or equals, or [] if it holds separate labels."""
    if not isinstance(data, pd.DataFrame) or groups is None:
        return []
    frame: pd.DataFrame = data
    groups = _convert_groups(groups, frame)
    if isinstance(groups, pd.Series | pd.DataFrame):
        labels = pd.DataFrame(groups)
        return [name for name in labels if name in frame.columns and frame[name].equals(labels[name])]
    names = [groups] if np.isscalar(groups) else groups if isinstance(groups, list | tuple) else []
    return list(names) if len(names) < len(frame) and all(name in frame.columns for name in names) else []


def _convert_groups(groups: GroupsLike, data: DataLike) -> GroupsLike:
    """Convert another library's labels to pandas. Labels without an index take that of `data`."""
    converted: pd.Series | pd.DataFrame = to_pandas(groups)
    if converted is groups or converted.index.name is not None:
        return converted
    if isinstance(data, pd.Series | pd.DataFrame) and len(data) == len(converted):
        return converted.set_axis(data.index)
    return converted


def drop_text_columns[T](data: T, groups: GroupsLike) -> T | pd.DataFrame:
    """Drop the empty and text columns of a DataFrame, except those of `groups`, unless none would remain."""
    if not isinstance(data, pd.DataFrame):
        return data
    group_columns = find_group_columns(data, groups)
    is_kept = [
        name in group_columns or (column.count() > 0 and pd.api.types.infer_dtype(column) != "string")
        for name, column in data.items()
    ]
    return data.loc[:, is_kept] if any(is_kept) else data


def split_group_labels(data: DataLike, groups: GroupsLike) -> tuple[DataLike, GroupsLike]:
    """Return `data` without its label columns, and one label per row. Several label columns are joined."""
    frame: pd.DataFrame = to_pandas(data)
    groups = _convert_groups(groups, frame)
    if names := find_group_columns(frame, groups):
        data, groups = frame.drop(columns=names), groups if isinstance(groups, pd.DataFrame) else frame[names]
    elif np.isscalar(groups) or (isinstance(groups, list) and len(groups) < 4 < len(frame)):
        raise InvalidInputError(
            f"groups={groups!r} names no column of the data. Pass column names, or a label for each row."
        )
    if isinstance(groups, pd.DataFrame):
        labels, *other_columns = (column for _, column in groups.items())
        if other_columns:
            labels = labels.astype(str).str.cat(
                [column.astype(str).to_numpy() for column in other_columns], ", "
            )
        groups = labels.where(groups.notna().all(axis=1).to_numpy())
    return data, groups


def factorise_groups(groups: GroupsLike, index: pd.Index | None, row_count: int) -> tuple[IntArray, pd.Index]:
    """Return each row's replicate number, in order of first appearance, and the distinct labels."""
    if groups is None:
        return np.zeros(row_count, np.int64), pd.Index([0])
    labels: pd.Series = align_to_index("groups", groups, index) if isinstance(groups, pd.Series) else groups
    if np.ndim(labels) != 1 or len(labels) != row_count:
        raise InvalidInputError(
            f"groups needs one label for each of the {row_count} rows, and has shape {np.shape(labels)}."
        )
    replicates, unique_labels = pd.factorize(pd.Series(labels))
    if replicates.min() < 0:
        raise InvalidInputError(
            f"groups has no label for row {np.argmin(replicates)}. Label that row or remove it."
        )
    return replicates.astype(np.int64), pd.Index(unique_labels)
