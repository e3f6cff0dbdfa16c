"""The iterated amplitude-adjusted Fourier transform (IAAFT): impose a spectrum and a distribution in turn.

`series` is centred and has no NaN. `observed_indices` locates its measured values; the others are imputed,
and are exempt from the amplitude adjustment. Both algorithms return an array shaped (surrogates, observed
values).
"""

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray

MAX_ITERATIONS = 1000  # of `iterate_to_convergence`
FIXED_ITERATIONS = 30
LONG_LENGTH, LONG_FIXED_ITERATIONS = 1000, 6  # beyond this length, more barely change the autocorrelation
RESOLUTION = 2.0**-30  # of a standardised series: smaller differences may be platform-dependent rounding


def iterate_to_convergence(
    series: FloatArray, observed_indices: IntArray, permutations: IntArray
) -> FloatArray:
    """Run the algorithm of Schreiber & Schmitz (1996) from each of the `permutations` of `series`.

    A surrogate has converged when an iteration leaves the order of its values unchanged.
    """
    series = series / (series.std() or 1)
    amplitudes, sorted_values = np.abs(np.fft.rfft(series)), np.sort(series[observed_indices])
    surrogates = series[permutations]
    active = np.arange(len(surrogates))
    for _ in range(MAX_ITERATIONS):
        previous = surrogates[active]
        spectra = np.fft.rfft(previous)
        spectra[np.abs(spectra) < RESOLUTION] = 1  # the phase of a zero coefficient is rounding error
        current = np.fft.irfft(spectra * (amplitudes / np.abs(spectra)), len(series))
        order = observed_indices[_argsort_portably(current[:, observed_indices])]
        current[np.arange(len(active))[:, None], order] = sorted_values
        surrogates[active] = current
        active = active[(current != previous)[:, observed_indices].any(axis=1)]
        if not len(active):
            break
    return surrogates[:, observed_indices]


def _argsort_portably(values: FloatArray) -> IntArray:
    """Argsort each row to within RESOLUTION and then by index, so that every processor breaks ties alike."""
    length = values.shape[1]
    keys = np.rint(values / RESOLUTION).astype(np.int64) * length + np.arange(length)
    return np.sort(keys) % length


def run_fixed_iterations(
    series: FloatArray, observed_indices: IntArray, initial_surrogates: FloatArray
) -> FloatArray:
    """Run a fixed number of IAAFT iterations from phase-randomised `initial_surrogates`, overwriting them.

    That suffices for normal scores, because phase-randomised series are nearly Gaussian already.
    """
    amplitudes, sorted_values = np.abs(np.fft.rfft(series)), np.sort(series[observed_indices])
    surrogates, rows = initial_surrogates, np.arange(len(initial_surrogates))[:, None]
    for _ in range(FIXED_ITERATIONS if len(series) <= LONG_LENGTH else LONG_FIXED_ITERATIONS):
        surrogates[rows, observed_indices[surrogates[:, observed_indices].argsort()]] = sorted_values
        spectra = np.fft.rfft(surrogates)
        surrogates = np.fft.irfft(spectra * (amplitudes / np.maximum(np.abs(spectra), 1e-300)), len(series))
    return surrogates[:, observed_indices]
