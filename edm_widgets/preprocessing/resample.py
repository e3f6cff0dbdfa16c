"""The public `resample` function: bin irregular observations onto a regular time grid."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from edm_widgets.data.adapters import to_pandas
from edm_widgets.data.column_names import is_replicate_name
from edm_widgets.data.groups import find_group_columns
from edm_widgets.data.missing_codes import KEEP_CODES, mask_missing_codes
from edm_widgets.data.time_index import to_time_index
from edm_widgets.exceptions import InvalidInputError, InvalidTypeError, SuggestedOption
from edm_widgets.io.formatting import format_list
from edm_widgets.io.parser import resolve_column_names
from edm_widgets.preprocessing.label_columns import find_mixed_labels, is_variable_label
from edm_widgets.validation import validate_choice, validate_float

STEP_FREQUENCIES = {  # the pandas frequency for each value of `step`
    "hour": "h",
    "day": "D",
    "working day": "B",
    "week": "W-SUN",
    "fortnight": "14D",
    "month": "M",
    "quarter": "Q",
    "year": "Y",
}


def resample(
    data: pd.Series | pd.DataFrame,
    step: str | float,
    *,
    groups: str | Sequence[str] | None = None,
    average_over: str | Sequence[str] | None = None,
) -> pd.Series | pd.DataFrame:
    """Average the rows within each time step, without filling the steps that have no row.

    Parameters
    ----------
    data : Series or DataFrame
        Observations, indexed by time. Text columns are dropped, except those in `groups`.
    step : str or float
        For dates: "hour", "day", "working day", "week", "fortnight", "month", "quarter" or "year". For a
        numeric index: the length of a step, in the index's units.
    groups : str or list of str, optional
        The columns that identify replicates. Each replicate is resampled separately, on the same grid.
    average_over : str or list of str, optional
        Label columns, such as "quadrat", whose rows may be averaged together. They are dropped.

    Returns
    -------
    Series or DataFrame
        The means, indexed by the start of each step. Missing-value codes are masked before averaging, and
        ``attrs["account"]`` records what was done.

    Raises
    ------
    InvalidInputError
        With the code "mixed_labels", if any other column labels separate series, such as species or sites.

    Examples
    --------
    >>> import pandas as pd
    >>> edm.resample(pd.Series([1, 3, 8], [0.2, 0.9, 2.5]), 1).to_dict()
    {0.0: 2.0, 2.0: 8.0}
    """
    data = to_pandas(data)
    if not isinstance(data, pd.Series | pd.DataFrame):
        raise InvalidTypeError(
            f"data must be a Series or a DataFrame that is indexed by time, not {type(data).__name__}."
        )
    group_columns = find_group_columns(data, groups)
    if groups is not None and not group_columns:
        raise InvalidInputError(
            f"To resample, groups must be the name of a column or a list of names, not {groups!r:.60}."
        )
    step_starts = _floor_times(to_time_index(data.index), step).rename(data.index.name or "time")
    attrs, pooled_columns = data.attrs, []
    if isinstance(data, pd.DataFrame):
        columns_by_name = {str(name): name for name in data if name not in group_columns}
        pooled_columns = resolve_column_names("average_over", average_over, list(columns_by_name))
        data = data.drop(columns=[columns_by_name[name] for name in pooled_columns])
        _check_mixed_labels(data, step_starts, group_columns, pooled_columns)
    data, code_notes = (data, []) if attrs.get(KEEP_CODES) else _mask_codes(data, group_columns)
    keys = [step_starts, *(data[name].to_numpy() for name in group_columns)]
    means = data.groupby(keys, dropna=False).mean(numeric_only=True)
    if group_columns:
        for level, name in enumerate(group_columns, 1):
            means[name] = means.index.get_level_values(level)
        means = means.set_axis(means.index.get_level_values(0))
    if isinstance(step, str) and step.lower() == "working day":
        means = _index_by_working_day(means)
    note = f"Resampled, with the step “{step}”: each value is the mean over one step"
    note += f", and over every {format_list(map(repr, pooled_columns))}." if pooled_columns else "."
    means.attrs = {**attrs, "account": [*attrs.get("account", []), *code_notes, note]}
    return means


def _check_mixed_labels(
    data: pd.DataFrame, step_starts: pd.Index, group_columns: Sequence[Hashable], pooled_columns: list[str]
) -> None:
    """Raise if a column outside `group_columns` labels separate series, which averaging would merge."""
    replicate_keys = [data[name].to_numpy() for name in group_columns]
    time_codes, step_codes, replicate_codes = (
        data.groupby([key, *replicate_keys], dropna=False, sort=False).ngroup().to_numpy()
        for key in (data.index, step_starts, np.zeros(len(data)))
    )
    mixed_columns = find_mixed_labels(
        data.drop(columns=group_columns), time_codes, step_codes, replicate_codes
    )
    if not mixed_columns:
        return
    name = next((column for column in mixed_columns if is_variable_label(str(column))), mixed_columns[0])
    use_pivot = SuggestedOption(
        "pivot", name, "if they are different variables", f"open the file with read_table(pivot={name!r})"
    )
    use_groups = SuggestedOption(
        "groups", [*group_columns, name] if group_columns else name, "if they are replicates"
    )
    use_average = SuggestedOption(
        "average_over",
        [*pooled_columns, name] if pooled_columns else name,
        "if they are samples of one series",
    )
    examples = ", ".join(repr(str(label)[:30]) for label in data[name].dropna().unique()[:2])
    raise InvalidInputError(
        f"Resampling would average the rows of different labels in {name!r}, such as {examples}.",
        *((use_groups, use_pivot) if is_replicate_name(str(name)) else (use_pivot, use_groups)),
        use_average,
        code="mixed_labels",
    )


def _mask_codes(
    data: pd.Series | pd.DataFrame, group_columns: Sequence[Hashable]
) -> tuple[pd.Series | pd.DataFrame, list[str]]:
    """Return `data` with NaN for missing-value codes, which averaging would hide, and a note for each."""
    frame, notes = pd.DataFrame(data).copy(), []
    for index, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "fiu" and name not in group_columns:
            values = column.to_numpy(float, copy=True, na_value=np.nan)
            if column_notes := mask_missing_codes(values, str(name)):
                frame.isetitem(index, values)
                notes += column_notes
    return frame if isinstance(data, pd.DataFrame) else frame.iloc[:, 0].rename(data.name), notes


def _floor_times(times: pd.Index, step: str | float) -> pd.Index:
    """Return the start of the step that contains each time, in local time for dates."""
    times = times.to_timestamp() if isinstance(times, pd.PeriodIndex) else times
    if not isinstance(times, pd.DatetimeIndex):
        if isinstance(step, str) or times.dtype.kind == "m":
            raise InvalidInputError(f"A step of {step!r} needs dates. For numeric times, give a number.")
        length = validate_float("step", step, 1e-300)
        return pd.Index(np.round(np.floor(times.to_numpy(float) / length + 1e-9) * length, 12))
    frequency = STEP_FREQUENCIES[validate_choice("step", step, STEP_FREQUENCIES)]
    local_times = times.tz_localize(None)
    if frequency == "B":  # a weekend belongs to the preceding Friday
        days = np.busday_offset(local_times.to_numpy("datetime64[D]"), 0, roll="backward")
        return pd.DatetimeIndex(days).as_unit("us")
    if frequency in ("h", "D", "14D"):
        return local_times.floor(frequency)
    return local_times.to_period(frequency).start_time.as_unit("us")


def _index_by_working_day(means: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    """Set the index's frequency to business days, so that weekends are not gaps.

    An index with replicates cannot have a frequency, so its working days are numbered instead.
    """
    if means.index.is_unique:
        return means.asfreq("B")
    days = means.index.to_numpy("datetime64[D]")
    return means.set_axis(pd.Index(np.busday_count(days.min(), days), name="working day"))
