"""Classify the columns of a table as measurements, replicate labels or neither."""

import numpy as np
import pandas as pd

from edm_widgets.data.column_names import get_time_role, is_annotation_name, is_replicate_name
from edm_widgets.data.time_detection import is_time_column
from edm_widgets.widgets.workbench.loading import LoadedTable

MIN_MEAN_REPLICATE_LENGTH = 5  # rows


def classify_columns(loaded: LoadedTable) -> tuple[dict[str, str], list[str]]:
    """Return each column's exclusion reason, and the names of the numeric columns that are not constant."""
    columns = list(loaded.frame.items())
    exclusion_reasons = {name: _get_exclusion_reason(name, column) for name, column in columns}
    numeric_names = [name for name, column in columns if column.dtype.kind in "fiub" and column.nunique() > 1]
    return exclusion_reasons, numeric_names


def _get_exclusion_reason(name: str, column: pd.Series) -> str:
    """Return why a column is not analysed by default, or "" if it is."""
    if not column.count():
        return "it is empty"
    if column.dtype.kind not in "fiub":
        return f"it holds text, such as {str(column.dropna().iloc[0])[:30]!r}"
    if column.nunique() < 2:
        return "it never changes"
    values = column.to_numpy(float, na_value=np.nan)
    if (get_time_role(name) and name != "T") or is_time_column(name, values, has_time_index=True):
        return "it looks like a time or a count of rows"
    if is_replicate_name(name) or (is_annotation_name(name) and np.nansum(values % 1) == 0):
        return "its name says that it is a label"
    return ""


def infer_group_columns(frame: pd.DataFrame) -> str | list[str] | None:
    """Return a column with a name such as "plot" or "site", or else all such, that makes the times unique."""
    names = [name for name in frame if is_replicate_name(name) and frame[name].notna().all()]
    for candidate in [*([name] for name in names), *([names] if len(names) > 1 else [])]:
        has_unique_times = frame.set_index(candidate, append=True).index.is_unique
        replicate_count = len(frame[candidate].drop_duplicates())
        if has_unique_times and 1 < replicate_count <= len(frame) / MIN_MEAN_REPLICATE_LENGTH:
            return candidate if len(candidate) > 1 else candidate[0]
    return None
