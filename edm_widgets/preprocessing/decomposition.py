"""Additive decomposition into trend, cycles and anomalies. Trends and cycles mimic dynamics and coupling."""

from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.preprocessing.cycles import (
    MIN_REPEATS,
    build_fourier_basis,
    find_spectral_line,
    is_new_period,
    select_fourier_basis,
)
from edm_widgets.preprocessing.regression import (
    compute_variance,
    fit_least_squares,
    is_significant_fit,
    is_significant_regression,
)
from edm_widgets.runtime.blas import limit_blas_threads

MIN_DECOMPOSITION_LENGTH = 30  # observations that a replicate needs for its own trend and cycles
STRONG_TREND_FRACTION = 0.4  # of the variance; above it, states rarely recur
MAX_CYCLES = 3  # more would start to fit the dynamics


class Decomposition(NamedTuple):
    """A series minus its replicate means, trend and cycles, and the size of the last two."""

    anomalies: FloatArray
    trend_fraction: float  # of the within-replicate variance
    cycle_fraction: float  # of the within-replicate variance
    periods: tuple[float, ...]  # in steps


@limit_blas_threads()
def decompose_series(
    values: FloatArray,
    timeline: Timeline,
    period: float | None = None,
    candidate_periods: tuple[float, ...] = (),
    *,
    search_spectrum: bool = True,
    fit_trend: bool = True,
) -> Decomposition:
    """Remove each replicate's mean, and any significant trend and cycles, by least squares.

    Each long replicate is fitted separately. Short ones are pooled, and their shared time profile counts as
    the cycle. To find the seasons of a variable, call `detect_seasonality`, which also selects the scale.

    Parameters
    ----------
    period
        A period that is always fitted. 0 disables all cycles.
    candidate_periods
        Periods that are fitted if an F test is significant, as the calendar's period is.
    search_spectrum
        Whether to search the periodogram for other periods, which need stronger evidence.
    """
    if timeline.calendar_period:
        candidate_periods = (timeline.calendar_period, *candidate_periods)
    if period == 0:
        candidate_periods, search_spectrum = (), False
    centred = values.copy()
    trend = np.zeros(len(values))
    cycle = np.zeros(len(values))
    periods: list[float] = []
    short_replicates = []
    is_observed = ~np.isnan(values)
    for rows in timeline.replicate_slices:
        if is_observed[rows].any():
            centred[rows] -= np.nanmean(values[rows])
        if is_observed[rows].sum() >= MIN_DECOMPOSITION_LENGTH:
            trend[rows], cycle[rows], replicate_periods = _decompose_replicate(
                centred[rows], period, candidate_periods, search_spectrum, fit_trend
            )
            for replicate_period in replicate_periods:
                if is_new_period(replicate_period, periods):
                    periods.append(replicate_period)
        else:
            short_replicates.append(np.arange(rows.start, rows.stop))
    if short_replicates:
        pooled_rows = np.concatenate(short_replicates)
        lengths = np.array([len(replicate) for replicate in short_replicates])
        linear_trend, shared_profile = _decompose_short_replicates(centred[pooled_rows], lengths)
        trend[pooled_rows] = linear_trend if fit_trend else 0.0
        cycle[pooled_rows] = shared_profile if period != 0 else 0.0
    variance = compute_variance(centred) or 1.0
    trend_fraction, cycle_fraction = (
        min(1.0, float(np.mean(component[is_observed] ** 2) / variance)) for component in (trend, cycle)
    )
    return Decomposition(centred - trend - cycle, trend_fraction, cycle_fraction, tuple(periods))


def _decompose_short_replicates(values: FloatArray, lengths: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return the linear trend and the shared time profile of concatenated, centred replicates.

    The trend has a slope for each replicate if those are significant. The profile is the mean at each step
    since the start of a replicate, if significant; its own slope is added to the trend.
    """
    is_observed = ~np.isnan(values)
    trend = np.zeros(len(values))
    replicate_count = len(lengths)
    if is_observed.sum() <= 3 * replicate_count:
        return trend, trend
    replicate_indices = np.repeat(np.arange(replicate_count), lengths)
    steps = np.arange(len(values)) - (np.cumsum(lengths) - lengths)[replicate_indices]

    def sum_by_replicate(terms: FloatArray | IntArray | int) -> FloatArray:
        sums = np.bincount(replicate_indices, np.where(is_observed, terms, 0))
        return sums.astype(float)[replicate_indices]

    time = steps - sum_by_replicate(steps) / np.maximum(sum_by_replicate(1), 1)
    separate_trends = time * sum_by_replicate(time * values) / np.maximum(sum_by_replicate(time * time), 1e-9)
    if is_significant_fit(values, separate_trends, replicate_count, mean_count=replicate_count):
        trend = separate_trends
    step_indicators = (steps[:, None] == np.arange(min(steps.max() + 1, 100))).astype(float)
    if replicate_count < 3 or not is_significant_regression(step_indicators, values - trend):
        return trend, np.zeros(len(values))
    trend = trend + fit_least_squares(np.column_stack([np.ones(len(steps)), steps]), values - trend)
    return trend, fit_least_squares(step_indicators, values - trend)


def _decompose_replicate(
    values: FloatArray,
    period: float | None,
    candidate_periods: tuple[float, ...],
    search_spectrum: bool,
    fit_trend: bool,
) -> tuple[FloatArray, FloatArray, list[float]]:
    """Return one replicate's cubic trend, the sum of its cycles, and their periods, by forward selection."""
    row_count = len(values)
    cubic_basis = np.vander(np.linspace(-1, 1, row_count), 4 if fit_trend else 1, increasing=True).astype(
        float
    )
    linear_basis = cubic_basis[:, :2]
    periods: list[float] = []
    cycle_basis: FloatArray = np.ones((row_count, 1))

    def compute_residuals(trend_basis: FloatArray) -> FloatArray:
        return values - fit_least_squares(np.column_stack([trend_basis, cycle_basis]), values)

    def add_cycle(new_period: float) -> None:
        nonlocal cycle_basis
        residuals = compute_residuals(linear_basis if row_count < 4 * new_period else cubic_basis)
        cycle_basis = np.column_stack([cycle_basis, select_fourier_basis(residuals, new_period)])
        periods.append(new_period)

    if period:
        add_cycle(period)
    for candidate in candidate_periods:
        if (
            is_new_period(candidate, periods)
            and row_count >= MIN_REPEATS * candidate
            and is_significant_regression(
                build_fourier_basis(row_count, candidate), compute_residuals(cubic_basis)
            )
        ):
            add_cycle(candidate)
    while search_spectrum and len(periods) < MAX_CYCLES:
        residuals = compute_residuals(cubic_basis)
        if not compute_variance(residuals) > 1e-12 * compute_variance(values):
            break
        # A cubic absorbs part of a slow cycle, so the residuals of a linear trend are searched first.
        line_period = find_spectral_line(compute_residuals(linear_basis)) or find_spectral_line(residuals)
        if not line_period:
            break
        add_cycle(line_period)
    cycle = fit_least_squares(cycle_basis, values)
    if not fit_trend or not is_significant_regression(cubic_basis, values - cycle):
        return np.zeros(row_count), cycle, periods
    cycle = fit_least_squares(cycle_basis, values - fit_least_squares(cubic_basis, values - cycle))
    cycle -= cycle.mean()
    return np.nan_to_num(values - compute_residuals(cubic_basis) - cycle), cycle, periods
