"""Detect a time column among the variables, where it would be forecast perfectly."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.column_names import get_time_role
from edm_widgets.exceptions import SuggestedOption

MIN_VALUE_COUNT = 10  # fewer values may be evenly spaced by chance


def is_time_column(name: str, values: FloatArray, has_time_index: bool) -> bool:
    """Return whether the name, monotonicity and spacing of a column identify it as a time.

    If the table `has_time_index`, a cyclic column such as the month is accepted as a driver.
    """
    values = values[~np.isnan(values)]
    if len(values) < MIN_VALUE_COUNT:
        return False
    differences = np.diff(values)
    is_monotonic = bool((differences >= 0).all() or (differences <= 0).all())
    if name == "T" or get_time_role(name) in (None, "season"):  # T often denotes temperature
        return is_monotonic and _is_evenly_spaced(differences, 0.9)
    levels = np.unique(values)
    return is_monotonic or (
        not has_time_index and len(levels) > 3 and _is_evenly_spaced(np.diff(levels), 0.6)
    )


def _is_evenly_spaced(differences: FloatArray, min_fraction: float) -> bool:
    """Return whether `min_fraction` of `differences` equal their median, to 3% for rounded decimal years."""
    median = np.median(differences)
    return bool(median != 0 and np.mean(np.abs(differences - median) <= 0.03 * abs(median)) >= min_fraction)


def suggest_time_column(name: str) -> SuggestedOption:
    """Return the suggestion to use column `name` as the time index."""
    instruction = (
        f"make it the index with .set_index({name!r}), or open the file with read_table; in polars or Arrow,"
        " give it a date type. If there is a time index already, drop the column; to keep it as a variable,"
        " pass .to_numpy()"
    )
    if get_time_role(name) == "ago":
        instruction = "negate it, so that it runs forwards, and use it as the time; read_table does both"
    return SuggestedOption("time", name, python_instruction=instruction)
