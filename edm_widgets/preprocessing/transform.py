"""Transforms of one variable and their inverses: logs, square roots, differences, anomalies and z-scores."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple, overload

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray
from edm_widgets.data.adapters import to_pandas
from edm_widgets.data.groups import drop_text_columns, find_group_columns
from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_tables
from edm_widgets.data.timeline import Timeline
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.preprocessing.regression import fit_least_squares
from edm_widgets.preprocessing.replicates import centre_replicates, compute_replicate_means
from edm_widgets.preprocessing.seasonality import detect_seasonality
from edm_widgets.preprocessing.series_statistics import compute_clipping_bounds, is_integer_valued
from edm_widgets.validation import validate_choice, validate_float

TRANSFORM_KINDS = ("none", "log", "difference", "log difference", "anomaly", "standardise")
IDENTITY_SCALE, SQRT_SCALE, LOG_SCALE = "own", "square root", "log"  # results report these values
MIN_DYNAMIC_RANGE = 1.5  # maximum over minimum; below it, a log is nearly linear
ANSCOMBE_OFFSET = 3 / 8  # makes the variance of a Poisson count's square root nearly constant
SHIFT_QUANTILES = (0.0, 0.03, 0.1, 0.5)  # small shifts for a log: quantiles of the excess over the minimum
LARGE_SHIFTS = (1.0, 3.0, 1000.0)  # in standard deviations; the last is effectively the identity

type KindSpec = str | Mapping[str, str] | Mapping[int, str]  # for all columns, or by column name or index


@overload
def transform(
    x: Sequence[float] | np.ndarray, kind: KindSpec, *, period: float | None = None, groups: GroupsLike = None
) -> FloatArray: ...
@overload
def transform(
    x: DataLike, kind: KindSpec, *, period: float | None = None, groups: GroupsLike = None
) -> pd.Series | pd.DataFrame: ...
def transform(
    x: DataLike,
    kind: KindSpec,
    *,
    period: float | None = None,
    groups: GroupsLike = None,
) -> pd.Series | pd.DataFrame | FloatArray:
    """Transform each variable, respecting gaps in time and replicates.

    Parameters
    ----------
    x : array_like, Series or DataFrame
        One variable in each column. The index, if there is one, is the time. It is not modified.
    kind : str or mapping
        The transform of every column, or a mapping from column to transform; omitted columns get "none".

        - "log": the natural log of ``x + c``. The shift ``c`` is 0 if there are no zeros, and otherwise
          1 for counts and half the smallest positive value for other variables.
        - "difference": ``x[t] - x[t - 1]``. It is NaN after a gap and at the start of a replicate.
        - "log difference": the difference of the log, which is the growth rate.
        - "anomaly": the residuals from each replicate's mean, and from any significant polynomial trend
          and cycles of constant period.
        - "standardise": z-scores, with mean 0 and standard deviation 1 in each replicate.
        - "none": the values, unchanged.
    period : float, optional
        For "anomaly": the period of a known cycle, in time steps. Other cycles are detected from the dates
        and the periodogram, as in `describe`, the forecasts and the tests.
    groups : array_like, str or list of str, optional
        Each row's replicate, or the columns that hold it.

    Returns
    -------
    Series, DataFrame or ndarray
        The transformed values, with the rows, index and columns of `x`. Text columns and the columns of
        `groups` are unchanged.

    References
    ----------
    Box, G. E. P. & Cox, D. R. (1964). An analysis of transformations. *Journal of the Royal Statistical
    Society B* 26: 211-252.

    Examples
    --------
    >>> edm.transform([1, 3, 6, 10], "difference")
    array([nan,  2.,  3.,  4.])
    """
    data = to_pandas(x)
    if isinstance(data, pd.DataFrame) and (numeric := drop_text_columns(data, groups)).shape != data.shape:
        frame = data.copy()
        frame[numeric.columns] = transform(numeric, kind, period=period, groups=groups)
        return frame
    (table,) = build_tables(groups, x=data, allow_time_columns=True)
    period = None if period is None else validate_float("period", period, 2)
    if isinstance(kind, Mapping):
        kinds = dict.fromkeys(table.names, "none") | {
            table.select_column(name).names[0]: column_kind for name, column_kind in kind.items()
        }
    else:
        kinds = dict.fromkeys(table.names, kind)
    values = np.array(
        [
            _transform_variable(
                table.take_column(i), validate_choice("kind", column_kind, TRANSFORM_KINDS), period
            )
            for i, column_kind in enumerate(kinds.values())
        ]
    )
    if table.timeline.input_rows is not None:
        values = values[:, table.timeline.input_rows]
    if isinstance(data, pd.Series):
        series = pd.Series(values[0], data.index, name=data.name)
        series.attrs = deepcopy(data.attrs)
        return series
    if isinstance(data, pd.DataFrame):
        frame = data.copy()
        group_columns = find_group_columns(data, groups)
        column_indices = [i for i, name in enumerate(data.columns) if name not in group_columns]
        for index, column in zip(column_indices, values, strict=True):
            frame.isetitem(index, column)
        return frame
    return values[0] if np.asarray(data).ndim == 1 else values.T


def _transform_variable(table: Table, kind: str, period: float | None) -> FloatArray:
    """Apply one of `TRANSFORM_KINDS` to the first variable."""
    values, timeline = table.values[0], table.timeline
    if kind.startswith("log"):
        _require_non_negative(table, "log", "Choose another transform.")
        values = np.log(values + compute_log_offset(values))
    if kind.endswith("difference"):
        return values - timeline.shift_values(values, -1)
    if kind == "standardise":
        return standardise_replicates(values, timeline)
    if kind == "anomaly":
        return detect_seasonality(values, timeline, period).decompose_with_periods(values).anomalies
    return values


def _require_non_negative(table: Table, quantity: str, remedy: str) -> None:
    if (minimum := np.nanmin(table.values[0])) < 0:
        raise InvalidInputError(
            f"{table.names[0]!r} has negative values (minimum {minimum:g}), so it has no {quantity}. {remedy}"
        )


def compute_growth_rate(table: Table) -> Table:
    """Return a table of log(x[t] / x[t - 1]) for a single variable, shifted by `compute_log_offset`."""
    _require_non_negative(table, "growth rate", "Leave growth out.")
    rates = _transform_variable(table, "log difference", None)
    return replace(table, names=(f"growth of {table.names[0]}",), values=rates[None], is_complete=False)


def compute_log_offset(values: FloatArray) -> float:
    """Return the shift before a log: 0 without zeros, 1 for counts, else half the smallest positive value."""
    if np.nanmin(values) > 0:
        return 0.0
    return 1.0 if is_integer_valued(values) else float(np.nanmin(values[values > 0]) / 2)


def standardise_replicates(values: FloatArray, timeline: Timeline) -> FloatArray:
    """Return z-scores within each replicate; a constant replicate gives zeros."""
    centred = centre_replicates(values, timeline)
    sds = np.sqrt(compute_replicate_means(centred**2, timeline.replicate_indices))
    return centred / np.where(sds > 1e-12 * np.nanstd(values), sds, np.inf)


def clip_and_standardise(values: FloatArray) -> FloatArray:
    """Return z-scores of the values, after clipping outliers to `compute_clipping_bounds`."""
    clipped = np.clip(values, *compute_clipping_bounds(values))
    return (clipped - np.nanmean(clipped)) / np.nanstd(clipped)


class Scaler(NamedTuple):
    """An invertible transform: the identity, a shifted square root or a shifted log, and then z-scores."""

    kind: str  # IDENTITY_SCALE, SQRT_SCALE or LOG_SCALE
    offset: float  # added before the log or square root
    mean: float = 0.0  # after the log or square root, as is `sd`
    sd: float = 1.0

    @classmethod
    def from_values(cls, values: FloatArray, kind: str = IDENTITY_SCALE) -> Scaler:
        """Fit the offset, mean and standard deviation to `values`."""
        unstandardised = cls(kind, compute_log_offset(values) if kind == LOG_SCALE else ANSCOMBE_OFFSET)
        transformed = unstandardised.transform(values[~np.isnan(values)])
        return unstandardised._replace(mean=float(transformed.mean()), sd=float(transformed.std()) or 1.0)

    def can_transform(self, values: FloatArray) -> bool:
        return self.kind == IDENTITY_SCALE or bool(np.nanmin(values) + self.offset > 0)

    def transform(self, values: FloatArray) -> FloatArray:
        """Convert values in the data's units to scores."""
        if self.kind != IDENTITY_SCALE:
            values = (np.log if self.kind == LOG_SCALE else np.sqrt)(np.maximum(values + self.offset, 1e-300))
        return (values - self.mean) / self.sd

    def inverse_transform(self, scores: FloatArray) -> FloatArray:
        """Convert scores to the data's units."""
        transformed = self.mean + self.sd * scores
        if self.kind == IDENTITY_SCALE:
            return transformed
        shifted = np.exp(transformed) if self.kind == LOG_SCALE else np.maximum(transformed, 0) ** 2
        return shifted - self.offset

    def compute_inverse_derivative(self, scores: FloatArray) -> FloatArray:
        """Return the derivative of `inverse_transform` at `scores`, in data units per unit of score."""
        transformed = self.mean + self.sd * scores
        if self.kind == IDENTITY_SCALE:
            return np.full_like(transformed, self.sd)
        return self.sd * (np.exp(transformed) if self.kind == LOG_SCALE else 2 * transformed)


def compute_dynamic_range(values: FloatArray) -> float:
    """Return the maximum over the minimum, after the log's shift; 1 if any value is negative."""
    if np.nanmin(values) < 0:
        return 1.0
    offset = compute_log_offset(values)
    return float((np.nanmax(values) + offset) / (np.nanmin(values) + offset))


def suggest_log_scale(values: FloatArray) -> list[str]:
    """Return `[LOG_SCALE]` if the dynamic range is wide enough for a log to matter, and otherwise `[]`."""
    return [LOG_SCALE] if compute_dynamic_range(values) > MIN_DYNAMIC_RANGE else []


def suggest_log_and_sqrt_scales(values: FloatArray) -> list[str]:
    """Return `suggest_log_scale(values)`, and with the log also the square root if the values are counts.

    Continuous values with zeros, such as rainfall, get the square root alone. Their log depends on an
    arbitrary shift, and the likelihood would reward the point mass at that shift.
    """
    kinds = suggest_log_scale(values)
    if kinds and is_integer_valued(values):
        return [*kinds, SQRT_SCALE]
    return [SQRT_SCALE] if kinds and np.count_nonzero(values == 0) > 1 else kinds


def fit_shifted_log(
    values: FloatArray, timeline: Timeline, build_terms: Callable[[FloatArray], list[FloatArray]]
) -> FloatArray:
    """Return standardised log(x - min(x) + shift), for the shift of highest likelihood (Box & Cox 1964).

    The likelihood is that of an autoregression on `build_terms(lag 1)` and on lag 2. The result does not
    depend on the units or the zero point of `values`.
    """
    excess = (values - np.nanmin(values)) / np.nanstd(values)
    is_above_minimum = excess > 0  # the Jacobian at the minimum would always favour the smallest shift

    def compute_negative_log_likelihood(logs: FloatArray) -> float:
        scaled = centre_replicates(logs, timeline) / np.nanstd(logs)
        lag_1, lag_2 = timeline.shift_values(scaled, -1), np.nan_to_num(timeline.shift_values(scaled, -2))
        columns = np.column_stack([np.ones(len(logs)), *build_terms(lag_1), lag_2, scaled])
        is_used = is_above_minimum & ~np.isnan(columns).any(axis=1)
        if is_used.sum() <= columns.shape[1]:
            return -float(np.nanmean(logs))  # too few rows to fit: favours the largest shift, the identity
        residuals = columns[is_used, -1] - fit_least_squares(columns[is_used, :-1], columns[is_used, -1])
        return float(np.log((residuals.var() + 1e-3) * np.nanvar(logs)) / 2 + logs[is_used].mean())

    shifts = [*np.quantile(excess[is_above_minimum], SHIFT_QUANTILES), *LARGE_SHIFTS]
    candidates = (np.log(excess + shift) for shift in shifts)
    return clip_and_standardise(min(candidates, key=compute_negative_log_likelihood))
