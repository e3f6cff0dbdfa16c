"""Type aliases for the parameters that the public functions share."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from edm_widgets.data.table import Table

type DataLike = Sequence[float] | np.ndarray | pd.Series | pd.DataFrame | Mapping[str, object] | Table
type TargetLike = DataLike | str | None  # a series, or the name of a column
type RowSelection = slice | Sequence[slice] | Sequence[bool] | np.ndarray | pd.Series | None
# A replicate label for each row, or the names of the columns that hold the labels.
type GroupsLike = str | Sequence[object] | np.ndarray | pd.Series | pd.DataFrame | None
type LagSpec = Mapping[str, int | Sequence[int]] | None  # the lags of each variable, in steps
type IntOrSequence = int | Sequence[int] | np.ndarray  # one value, or several candidates
type FloatOrSequence = float | Sequence[float] | np.ndarray
