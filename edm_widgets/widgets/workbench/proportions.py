"""Detect parts of a constant sum that the Workbench's selection or transforms would hide from the tests."""

from collections.abc import Sequence

import numpy as np

from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_tables
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.inference.compositions import find_compositional_pairs
from edm_widgets.inference.messages import format_reason
from edm_widgets.inference.reasons import Reason
from edm_widgets.widgets.workbench.variables import SelectedVariables

MAX_SEARCHED_ROWS = 1000  # of the whole table: the search is quadratic in its up to 200 columns


def reject_hidden_proportions(variables: SelectedVariables) -> None:
    """Raise InvalidInputError if two selected variables are parts of a sum that the tests cannot detect.

    That happens if either is transformed, or if other parts of the sum are not selected.
    """
    visible_pairs = _find_named_pairs(variables.raw_table, variables.names)
    for (name, _), reason in visible_pairs.items():
        if name in variables.transforms:
            raise InvalidInputError(format_reason(reason), code="constant_sum")
    for pair, reason in _find_pairs_in_whole_table(variables).items():
        if set(pair) <= set(variables.names) and pair not in visible_pairs:
            raise InvalidInputError(
                f"{format_reason(reason)} To test the other variables, choose at most one of these parts.",
                code="constant_sum",
            )


def _find_named_pairs(table: Table, names: Sequence[str]) -> dict[tuple[str, str], Reason]:
    """Return `find_compositional_pairs` for the columns `names`, keyed by their names."""
    pairs = find_compositional_pairs([table.select_column(name) for name in names])
    return {(names[first], names[second]): reason for (first, second), reason in pairs.items()}


def _find_pairs_in_whole_table(variables: SelectedVariables) -> dict[tuple[str, str], Reason]:
    """Search the last rows of every numeric column that varies, whether or not it is selected."""
    frame = variables.loaded.frame.drop(columns=list(variables.group_columns)).tail(MAX_SEARCHED_ROWS)
    frame = frame.select_dtypes("number").astype(float).replace([np.inf, -np.inf], np.nan)
    frame = frame.loc[:, frame.nunique() > 1]
    if set(frame) <= set(variables.names):
        return {}
    groups = None if variables.groups is None else variables.groups.tail(MAX_SEARCHED_ROWS)
    (table,) = build_tables(groups, x=frame, allow_time_columns=True)
    return _find_named_pairs(table, list(frame))
