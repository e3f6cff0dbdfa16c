"""Harmonic regression and periodogram searches for cycles of constant period. Periods are in steps."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.preprocessing.regression import (
    compute_variance,
    fit_least_squares,
    is_significant_regression,
)

MIN_PEAK_TO_SIDEBAND_RATIO = 25  # a peak's power over the mean residual power at adjacent frequencies
MIN_REPEATS = 1.5  # of a cycle within the record
OVERSAMPLING = 8  # points of the zero-padded periodogram for each Fourier frequency
FALSE_PEAK_ODDS = 50  # minimum odds against noise producing an accepted peak anywhere in the spectrum
NOISE_FLOOR_HALF_WIDTH = 12  # Fourier frequencies on each side, in the running median of the periodogram
MIN_CYCLE_FRACTION = 0.02  # of the variance; a weaker cycle causes neither spurious skill nor a spurious link
PERIOD_TOLERANCE = 0.05  # periods with a smaller relative difference are estimates of the same cycle


def is_new_period(period: float, periods: Iterable[float]) -> bool:
    """Return whether `period` differs from each of `periods` by more than `PERIOD_TOLERANCE`."""
    return all(abs(period / other - 1) > PERIOD_TOLERANCE for other in periods)


def format_periods(periods: Iterable[float]) -> str:
    """Return text such as "26.1 and 365"."""
    return " and ".join(f"{period:.3g}" if period < 100 else f"{period:,.0f}" for period in periods)


def build_fourier_basis(row_count: int, period: float, max_harmonics: int = 6) -> FloatArray:
    """Return the columns of a harmonic regression: a constant, the cosines and then the sines.

    Harmonics stop at the Nyquist limit, `period / 2`, unless more than 6 are requested for a non-integer
    period, whose higher harmonics do not alias onto the lower ones.
    """
    is_limited = max_harmonics <= 6 or period % 1 == 0
    count = min(max_harmonics, int(period / 2)) if is_limited else max_harmonics
    basis = np.ones((1 + 2 * count, row_count))
    fundamental = np.exp(2j * np.pi * (np.arange(row_count) / period % 1))
    harmonic = fundamental
    for index in range(count):
        basis[1 + index], basis[1 + count + index] = harmonic.real, harmonic.imag
        harmonic = harmonic * fundamental
    return basis.T


def select_fourier_basis(values: FloatArray, period: float) -> FloatArray:
    """Return a Fourier basis of up to 2, 6, 12 or 24 harmonics, extended while that improves the fit."""
    row_count = len(values)
    basis = build_fourier_basis(row_count, period, 6 if row_count >= 3 * period else 2)
    for harmonic_count in 12, 24:
        if row_count >= max(8 * harmonic_count, 3 * period):
            extended = build_fourier_basis(row_count, period, harmonic_count)
            if is_significant_regression(extended, values - fit_least_squares(basis, values)):
                basis = extended
    return basis


def find_spectral_line(values: FloatArray) -> float | None:
    """Return the period of the highest significant periodogram peak, or None if none is, or it is broad.

    The period is rounded to an integer if that fits about as well.
    """
    row_count = len(values)
    is_observed = ~np.isnan(values)
    centred = np.where(is_observed, values - values[is_observed].mean(), 0.0)
    power = _compute_periodogram(centred, OVERSAMPLING)
    is_peak = power > MIN_CYCLE_FRACTION / 2 * row_count * (centred * centred).sum()
    is_peak[: int(MIN_REPEATS * OVERSAMPLING)] = False
    is_peak[1:-1] &= (power[1:-1] >= power[:-2]) & (power[1:-1] >= power[2:])
    peaks = np.flatnonzero(is_peak)
    noise_floor = _estimate_noise_floor(centred, peaks / OVERSAMPLING)
    peaks = peaks[power[peaks] > noise_floor * 2 * np.log(FALSE_PEAK_ODDS * row_count)]
    if not len(peaks):
        return None
    frequency, harmonic_count = _refine_frequency(values, float(peaks[power[peaks].argmax()] / OVERSAMPLING))
    period = row_count / frequency
    residuals = _compute_cycle_residuals(values, period, harmonic_count)
    # An oscillation whose phase drifts, such as the sunspot cycle, leaves sidebands. It counts as dynamics.
    sideband_power = _compute_periodogram(residuals)[max(1, round(frequency) - 4) : round(frequency) + 5]
    if power[round(frequency * OVERSAMPLING)] < MIN_PEAK_TO_SIDEBAND_RATIO * sideband_power.mean():
        return None
    rounded_variance = _compute_cycle_residuals(values, round(period), harmonic_count).var()
    return float(round(period)) if rounded_variance <= residuals.var() * (1 + 8 / row_count) else period


def _compute_periodogram(values: FloatArray, oversampling: int = 1) -> FloatArray:
    spectrum = np.fft.rfft(values, oversampling * len(values))
    return spectrum.real**2 + spectrum.imag**2


def _estimate_noise_floor(centred: FloatArray, frequencies: FloatArray) -> FloatArray:
    """Return the continuum's mean power at `frequencies` (cycles per record), from a running median.

    Only the medians on either side of each frequency are computed, and interpolated.
    """
    power = _compute_periodogram(centred * np.hanning(len(centred)))
    padding = np.full(NOISE_FLOOR_HALF_WIDTH, np.inf)
    centres = np.minimum(frequencies.astype(int)[:, None] + [0, 1], len(power) - 1).ravel()
    windows = np.concatenate([padding, power, padding])[centres[:, None] + np.arange(2 * len(padding) + 1)]
    windows.sort()
    rows, counts = np.arange(len(windows)), np.isfinite(windows).sum(axis=1)
    below, above = (windows[rows, (counts - 1) // 2] + windows[rows, counts // 2]).reshape(-1, 2).T / 2
    # The Hann taper keeps 3/8 of the power, and the median of a periodogram is ln 2 of its mean.
    return (below + frequencies % 1 * (above - below)) / 0.375 / np.log(2)


def find_dominant_period(values: FloatArray) -> float:
    """Return the period of the periodogram's maximum, whether or not it is significant."""
    amplitude = np.abs(np.fft.rfft(np.nan_to_num(values - np.nanmean(values)), OVERSAMPLING * len(values)))
    amplitude[: int(MIN_REPEATS * OVERSAMPLING)] = 0
    return len(values) / _refine_frequency(values, float(np.argmax(amplitude) / OVERSAMPLING))[0]


def _compute_cycle_residuals(values: FloatArray, period: float, harmonic_count: int) -> FloatArray:
    """Return the residuals of a harmonic regression, with 0 for missing values."""
    basis = build_fourier_basis(len(values), period, harmonic_count)
    return np.where(np.isnan(values), 0.0, values - fit_least_squares(basis, values))


def _refine_frequency(values: FloatArray, frequency: float) -> tuple[float, int]:
    """Minimise the residual variance near `frequency` (cycles per record) by a coarse-to-fine grid search.

    Returns the best frequency, and the number of harmonics that were fitted.
    """
    row_count = len(values)
    harmonic_count = 6 if frequency >= 3 else 2  # more harmonics of a slow cycle would fit any trend

    @cache  # each grid repeats a point of the previous one
    def compute_residual_variance(point: float) -> float:
        return compute_variance(_compute_cycle_residuals(values, row_count / point, harmonic_count))

    for half_width in 0.15, 0.04, 0.01, 0.0025:
        grid = np.minimum(frequency + half_width * np.linspace(-1, 1, 5), row_count / 2)
        frequency = float(grid[np.argmin([compute_residual_variance(point) for point in grid])])
    return frequency, harmonic_count
