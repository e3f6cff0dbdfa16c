"""Detect columns that label separate series, such as species or sites, before their rows are averaged."""

import re

import numpy as np
import pandas as pd

from edm_widgets.array_types import IntArray
from edm_widgets.data.column_names import get_time_role, is_replicate_name

MAX_LABEL_WORDS = 4  # mean words in a cell; longer cells are free text
MIN_MIXED_FRACTION = 1 / 3  # of the steps with several rows; a flag on one series changes less often
MIN_BALANCED_FRACTION = 0.8  # of the repeated times, for a numeric column to be a factor of the design

_ANNOTATION_NAME = re.compile(
    r"(.*[ _.])?(notes?|comments?|remarks?|flags?|qualifiers?|quality|observers?|recorders?|weather)", re.I
)
_VARIABLE_NAME = re.compile(
    r"(.*[ _.])?(species|spp?\.?|taxon|taxa|genus|variable|parameter)([ _.]?(id|no|code|name))?", re.I
)


def is_variable_label(name: str) -> bool:
    """Return whether a column with this `name` identifies the measured variable, as "species" does."""
    return bool(_VARIABLE_NAME.fullmatch(name))


def find_mixed_labels(
    frame: pd.DataFrame, time_codes: IntArray, step_codes: IntArray, replicate_codes: IntArray
) -> list[str]:
    """Return the columns of `frame` whose different labels would be merged by averaging each step.

    Parameters
    ----------
    frame : DataFrame
        Every column but those that identify the replicates.
    time_codes, step_codes, replicate_codes : int arrays, shape (row_count,)
        Each row's time, resampling step and replicate, as integer codes. Replicates share no time or step.
    """
    has_multiple_numeric_columns = frame.select_dtypes(["number", "bool"]).shape[1] > 1
    mixed_columns = []
    for name, column in frame.reset_index(drop=True).items():
        if column.dtype.kind in "mM":
            continue
        is_annotation = _ANNOTATION_NAME.fullmatch(str(name))
        if column.dtype.kind in "fiub":
            is_label = (
                not is_annotation
                and has_multiple_numeric_columns
                and _is_numeric_label(str(name), column, time_codes)
            )
        else:
            column = column.map(str, na_action="ignore")
            is_label = _is_design_factor(column, time_codes) or (
                not is_annotation and _is_text_label(str(name), column, time_codes, step_codes)
            )
        if is_label and _count_labels(column, replicate_codes).max() > 1:
            mixed_columns.append(name)
    return mixed_columns


def _count_labels(column: pd.Series, codes: IntArray) -> IntArray:
    """Return the number of distinct labels among the rows of each code."""
    return column.groupby(codes).nunique().to_numpy()


def _is_design_factor(column: pd.Series, time_codes: IntArray) -> bool:
    """Return whether most times have every label, regardless of the column's name or the labels' length."""
    label_counts = _count_labels(column, time_codes)
    return bool(column.nunique() > 1 and np.mean(label_counts == column.nunique()) >= MIN_BALANCED_FRACTION)


def _has_label_name(name: str) -> bool:
    return is_replicate_name(name) or is_variable_label(name)


def _is_text_label(name: str, column: pd.Series, time_codes: IntArray, step_codes: IntArray) -> bool:
    """Return whether a text column is named as a label, or has short, repeated values that share steps."""
    if _has_label_name(name):
        return True
    labels = column.dropna().astype(str)
    if (
        2 * len(labels) <= len(column)
        or 2 * labels.nunique() > len(labels)
        or np.mean([len(label.split()) for label in labels.unique()]) > MAX_LABEL_WORDS
    ):
        return False
    if _count_labels(column, time_codes).max() > 1:
        return True
    is_mixed = _count_labels(column, step_codes)[np.bincount(step_codes) > 1] > 1
    return bool(is_mixed.any() and is_mixed.mean() >= MIN_MIXED_FRACTION)


def _is_numeric_label(name: str, column: pd.Series, time_codes: IntArray) -> bool:
    """Return whether a numeric column is named as a label, or repeats the same few levels at each time."""
    label_count = column.nunique()
    if column.hasnans or not 1 < label_count <= len(column) / 2 or get_time_role(name):
        return False
    # A name such as "north pond" is as likely to denote the counts in that pond.
    is_named_as_label = _has_label_name(name) and _has_label_name(re.split(r"[ _.]", name)[0])
    if is_named_as_label and not (column.astype(float) % 1).any():
        return True
    row_counts = np.bincount(time_codes)
    if label_count > 2 * row_counts.max() or np.mean(row_counts > 1) < 0.5:
        return False
    cell_counts = column.groupby([time_codes, column.to_numpy()]).size()
    if cell_counts.max() == 1:
        return True
    counts_by_time = cell_counts.groupby(level=0)
    is_balanced = (counts_by_time.size() == label_count) & (counts_by_time.min() == counts_by_time.max())
    return bool(is_balanced[row_counts > 1].mean() >= MIN_BALANCED_FRACTION)
