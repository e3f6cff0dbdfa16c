"""Handle rows that are not time steps of one series: totals, and the rows of a table in long format."""

import numpy as np
import pandas as pd

from edm_widgets.data.column_names import get_time_role, is_replicate_name
from edm_widgets.exceptions import SuggestedOption, TableReadError
from edm_widgets.io.data_rows import SUMMARY_LABEL
from edm_widgets.io.formatting import format_list

MAX_VARIABLE_COUNT = 2_000  # that reshaping may create


def find_total_rows(frame: pd.DataFrame, time_names: list[str]) -> pd.Index:
    """Return the lines without a time that have a summary label, or that end the table with its sums."""
    lacks_time = frame[time_names].isna().any(axis=1) if time_names else pd.Series(True, frame.index)
    if not lacks_time.any():
        return frame.index[:0]
    is_total = pd.Series(False, frame.index)
    for _, column in frame.select_dtypes([object, "str"]).items():
        has_label = column.isin(list(filter(SUMMARY_LABEL.search, column[lacks_time].dropna().unique())))
        if time_names:
            is_total |= has_label & lacks_time
        else:  # the label must be unique and at the end of the table, since "SD" may be a site
            is_total |= (has_label & ~column.duplicated(keep=False))[::-1].cummin()[::-1]
    values = frame[~is_total].drop(columns=time_names).select_dtypes("number")
    if len(values) > 8 and values.shape[1] and lacks_time.iloc[-1]:
        last_row, sums = values.iloc[-1], values.iloc[:-1].sum()
        has_many_terms = (values.iloc[:-1] != 0).sum() > 4
        if (last_row.notna() & has_many_terms).any() and np.allclose(last_row.fillna(sums), sums, 1e-4, 0):
            is_total[values.index[-1]] = True
    return frame.index[is_total]


def pivot_long_table(
    frame: pd.DataFrame, pivot_name: str, label_names: list[str]
) -> tuple[pd.DataFrame, str]:
    """Return `frame` with a column for each label in `pivot_name`, and a note for the account.

    `label_names` and the columns with replicate names remain as keys beside the time.
    """
    key_names = [
        name for name in frame if name != pivot_name and (name in label_names or is_replicate_name(name))
    ]
    index_names = [*key_names, pivot_name]
    value_names = [
        name for name in frame.select_dtypes("number") if name not in index_names and not get_time_role(name)
    ]
    if not value_names or frame[pivot_name].hasnans or frame[pivot_name].nunique() > MAX_VARIABLE_COUNT:
        raise TableReadError(
            f"{pivot_name!r} cannot name the columns: it needs a label in every row, at most"
            f" {MAX_VARIABLE_COUNT:,} distinct labels, and a numeric column beside it.",
            SuggestedOption("pivot", None),
            code="invalid_pivot",
        )
    long_table = frame.set_index(index_names, append=True)[value_names]
    if not long_table.index.is_unique:
        time, *labels = long_table.index[long_table.index.duplicated()][0]
        text_names = [name for name in frame.select_dtypes([object, "str"]) if name not in index_names]
        raise TableReadError(
            f"{format_list(map(repr, labels))} has several rows at {time}, which cannot share a cell."
            " Aggregate them first.",
            *([SuggestedOption("labels", text_names, "if that distinguishes them")] if text_names else []),
            code="duplicate_time",
        )
    wide_table = long_table.unstack(pivot_name)
    wide_table.columns = [
        str(label) if len(value_names) == 1 else f"{label} {name}" for name, label in wide_table.columns
    ]
    note = f"Each {pivot_name!r} became a column. A time at which one has no row is missing, not zero."
    if omitted := [name for name in frame if name not in (*index_names, *value_names)]:
        note += f" Left out: {format_list(map(repr, omitted))}."
    return wide_table.reset_index(key_names) if key_names else wide_table, note
