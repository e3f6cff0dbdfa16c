"""The public `embed` function: a delay embedding as a plain array."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.table_builder import build_tables
from edm_widgets.embedding.coordinates import validate_embedding
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.validation import check_resource_limits


def embed(x: DataLike, *, E: int | None = None, tau: int = 1, groups: GroupsLike = None) -> FloatArray:
    """Build the delay embedding of one or more series.

    Parameters
    ----------
    x : array_like, Series or DataFrame
        One variable in each column. The index, if there is one, is the time.
    E : int, optional
        Embedding dimension: the number of lags of each column. By default 2 for one column and 1 for
        several.
    tau : int, default 1
        Delay between successive lags, in time steps. Positive values look into the past.
    groups : array_like, str or list of str, optional
        Each row's replicate, or the columns that hold it. No state spans two replicates.

    Returns
    -------
    ndarray of shape (n_times, n_columns * E)
        One state for each time of the regular grid, in the units of `x`. The lags of the first column
        come first, then those of the second, and so on. An entry is NaN if its value is missing or
        precedes the start of the replicate.

    Notes
    -----
    For one column, row ``t`` is ``(x[t], x[t - tau], ..., x[t - (E - 1) * tau])``.

    References
    ----------
    Takens, F. (1981). Detecting strange attractors in turbulence. In *Dynamical Systems and Turbulence,
    Warwick 1980*, Lecture Notes in Mathematics 898: 366-381.

    Examples
    --------
    >>> edm.embed([1, 2, 4, 8], E=2)
    array([[ 1., nan],
           [ 2.,  1.],
           [ 4.,  2.],
           [ 8.,  4.]])
    """
    (table,) = build_tables(groups, x=x, allow_time_columns=True)
    E, tau = validate_embedding(table, E, tau)
    check_resource_limits("These states", {"E": "lower E"}, cells=table.values.size * E)
    states = np.column_stack(
        [table.timeline.shift_values(values, -lag * tau) for values in table.values for lag in range(E)]
    )
    if (E - 1) * tau >= len(states):
        raise InsufficientDataError(
            f"E {E} and tau {tau} span more than the {len(states)} rows. Lower E or tau."
        )
    return states
