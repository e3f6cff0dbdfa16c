"""Candidate terms of an additive model: basis functions of lagged variables, and functions of time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.models import calibration
from edm_widgets.preprocessing.cycles import build_fourier_basis

TRANSFORMED, LINEAR, EXPONENTIAL, SQUARED = range(4)  # first columns of `build_basis`; multiquadrics follow
BASIS_SIZE = SQUARED + 1 + calibration.KNOT_COUNT
POWER_COUNT = 3  # a basis function is multiplied by the previous response to the power 0, 1 or 2


class Terms(NamedTuple):
    """Columns of a design matrix, each with its selection penalty and its lag."""

    columns: FloatArray  # (timeline rows, terms), with NaN where a value is missing
    penalties: FloatArray  # 0 for a term that is forced into the model
    lags: IntArray  # 0 for a function of time

    @classmethod
    def from_columns(cls, columns: FloatArray, penalty: float | FloatArray, lag: int = 0) -> Terms:
        """Broadcast `penalty` and `lag` over the columns."""
        term_count = columns.shape[1]
        return cls(columns, np.zeros(term_count) + penalty, np.full(term_count, lag))

    @property
    def forced_indices(self) -> IntArray:
        return np.flatnonzero(self.penalties == 0)


def build_empty_terms(timeline: Timeline) -> Terms:
    return Terms.from_columns(np.empty((len(timeline), 0)), 0.0)


def concatenate_terms(parts: Sequence[Terms]) -> Terms:
    return Terms(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


def _build_multiquadric_basis(values: FloatArray) -> list[FloatArray]:
    """Return sqrt((values - knot)² + width²) for knots at evenly spaced quantiles.

    Their linear combinations approximate any smooth function of `values`.
    """
    knots = np.nanquantile(values, np.linspace(0, 1, calibration.KNOT_COUNT + 2)[1:-1])
    return [np.hypot(values - knot, calibration.MULTIQUADRIC_WIDTH) for knot in knots]


def build_basis(transformed: FloatArray, linear: FloatArray) -> FloatArray:
    """Return the centred basis functions of one variable, shaped (rows, BASIS_SIZE).

    `transformed` and `linear` are the standardised variable with and without its variance-stabilising
    transform. The columns are these two, then the exponential, square and multiquadrics of `transformed`.
    """
    exponential = np.exp(calibration.EXPONENTIAL_RATE * np.minimum(transformed, calibration.EXPONENTIAL_CAP))
    columns = np.column_stack(
        [transformed, linear, exponential, transformed**2, *_build_multiquadric_basis(transformed)]
    )
    return columns - np.nanmean(columns, axis=0)


def get_term_layout(lag: int) -> list[tuple[int, int]]:
    """Return (power of the previous response, column of `build_basis`) for each term at `lag`."""
    simple = [*((0, index) for index in range(SQUARED + 1)), (1, TRANSFORMED)]
    if lag > calibration.MAX_FULL_BASIS_LAG:
        return simple
    return [*simple, *((0, index) for index in range(SQUARED + 1, BASIS_SIZE)), (2, TRANSFORMED)]


def build_lag_terms(
    lagged_basis: FloatArray, lag: int, previous_response: FloatArray, penalty: float
) -> Terms:
    """Return the basis functions of one variable at `lag`, and its interactions with `previous_response`.

    `lagged_basis` is already shifted. Terms from SQUARED onwards have NONLINEAR_PENALTY added to `penalty`.
    """
    columns = np.column_stack(
        [
            lagged_basis[:, index] * previous_response**power if power else lagged_basis[:, index]
            for power, index in get_term_layout(lag)
        ]
    )
    is_nonlinear = np.arange(columns.shape[1]) >= SQUARED
    return Terms.from_columns(columns, penalty + calibration.NONLINEAR_PENALTY * is_nonlinear, lag)


def compute_own_lag_penalty(lag: int) -> float:
    """Return the selection penalty of one of the response's own lags, which grows with log(lag)."""
    return calibration.BASE_PENALTY + calibration.OWN_LOG_LAG_PENALTY * float(np.log(max(lag, 1)))


def build_fourier_terms(timeline: Timeline, period: float, fundamental_penalty: float) -> Terms:
    """Return the sine and cosine at `period` steps, and their harmonics, which have BASE_PENALTY."""
    times = timeline.shared_steps.astype(np.int64)
    span = int(times.max()) + 1
    is_long = span >= calibration.ROWS_PER_HARMONIC * calibration.LONG_HARMONIC_LIMIT
    harmonic_limit = calibration.LONG_HARMONIC_LIMIT if is_long else calibration.SHORT_HARMONIC_LIMIT
    columns = build_fourier_basis(span, period, harmonic_limit)[times, 1:]
    is_fundamental = np.arange(columns.shape[1]) % (columns.shape[1] // 2) == 0
    return Terms.from_columns(
        columns, np.where(is_fundamental, fundamental_penalty, calibration.BASE_PENALTY)
    )


def build_cosine_trend_terms(timeline: Timeline, is_forced: bool) -> Terms:
    """Return the lowest frequencies of the discrete cosine basis over the whole record, lowest first."""
    span = timeline.shared_steps.max() + 1
    term_count = np.clip(2 * span // calibration.MIN_TREND_PERIOD, *calibration.TREND_TERM_COUNT_RANGE)
    columns = np.cos(np.pi * np.outer(timeline.shared_steps + 0.5, np.arange(1, term_count + 1)) / span)
    penalty = 0.0 if is_forced else calibration.BASE_PENALTY + calibration.NONLINEAR_PENALTY
    return Terms.from_columns(columns, penalty)


def find_usable_lags(values: FloatArray, timeline: Timeline) -> tuple[range, BoolArray]:
    """Return the lags 1 to k of `values`, and the rows at which the value and all those lags are observed.

    k is the largest lag, up to MAX_OWN_LAG, that retains MIN_COVERAGE of the rows that have lag 1.
    """
    is_complete = ~np.isnan(values + timeline.shift_values(values, -1))
    min_row_count, max_lag = calibration.MIN_COVERAGE * is_complete.sum(), 1
    while max_lag < calibration.MAX_OWN_LAG:
        has_next_lag = is_complete & ~np.isnan(timeline.shift_values(values, -max_lag - 1))
        if has_next_lag.sum() < min_row_count:
            break
        is_complete, max_lag = has_next_lag, max_lag + 1
    return range(1, max_lag + 1), is_complete


def compute_variance_floor(values: FloatArray, timeline: Timeline) -> float:
    """Return the residual variance of standardised `values` that is attributed to approximation error.

    It is higher for a smooth series, whose next value nearly any model forecasts well.
    """
    differences = values - timeline.shift_values(values, -1)
    mean_square = float(np.nansum(differences**2)) / max(int(np.sum(~np.isnan(differences))), 1)
    return calibration.APPROXIMATION_VARIANCE / max(mean_square, calibration.MIN_DIFFERENCE_VARIANCE)
