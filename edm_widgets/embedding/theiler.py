"""The default Theiler window, estimated from the decorrelation time of the data."""

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray
from edm_widgets.data.table import Table
from edm_widgets.data.timeline import Timeline
from edm_widgets.preprocessing.replicates import centre_replicates
from edm_widgets.preprocessing.series_statistics import compute_autocorrelation

DECAY_THRESHOLD = np.exp(-1)  # the e-folding criterion
MIN_AUTOCORRELATION = 0.2  # a weaker one does not inflate skill, even if it is significant
MAX_DECAY_TIMES = 20  # limits the search for periodic recurrence; a decay time is about a quarter cycle


def estimate_theiler_window(table: Table, library_mask: BoolArray | None = None) -> int:
    """Return the longest decorrelation time, in steps, of any variable over the library rows."""
    variables = table.values if library_mask is None else np.where(library_mask, table.values, np.nan)
    return max(_estimate_decorrelation_time(values, table.timeline) for values in variables)


def _estimate_decorrelation_time(values: FloatArray, timeline: Timeline) -> int:
    """Return the e-folding lag of the autocorrelation, or the last lag at which a cycle exceeds 1/e."""
    values = centre_replicates(_winsorise(values), timeline)
    observation_count = np.count_nonzero(values == values)
    threshold = min(DECAY_THRESHOLD, max(MIN_AUTOCORRELATION, 3 / np.sqrt(observation_count)))
    # Adjacent lags are averaged, so that a period-2 oscillation neither counts nor hides a slow component.
    lag_1, lag_2 = (_compute_lag_correlation(values, timeline, lag) for lag in (1, 2))
    if (initial_correlation := max(lag_1, (lag_1 + lag_2) / 2)) < threshold:
        return 0
    length = timeline.max_replicate_length
    autocorrelation = np.append(compute_autocorrelation(values, timeline, length // 5 + 1)[1:], 0)
    smoothed = np.maximum(autocorrelation[:-1], (autocorrelation[:-1] + autocorrelation[1:]) / 2)
    smoothed[-1] = 0
    decay_time = int(np.argmax(smoothed < DECAY_THRESHOLD * initial_correlation))
    # In an oscillation, the nearest states are a full cycle apart for as long as the phase is coherent.
    max_lag = min(MAX_DECAY_TIMES * (decay_time + 1), length // 10)
    correlated_lags = np.flatnonzero(smoothed[:max_lag] > DECAY_THRESHOLD) + 1
    return max(decay_time, int(correlated_lags[-1]) if len(correlated_lags) else 0)


def _winsorise(values: FloatArray) -> FloatArray:
    """Clip to the 5% and 95% quantiles, because one outlier would mask the autocorrelation.

    For speed, the quantiles are order statistics of a strided sample of at most 2,000 values.
    """
    sample = np.sort(values[:: len(values) // 2000 + 1])
    count = int(np.searchsorted(sample, np.nan))
    lower, upper = sample[count // 20], sample[count - 1 - count // 20]
    return np.minimum(np.maximum(values, lower), upper) if lower < upper else values


def _compute_lag_correlation(centred: FloatArray, timeline: Timeline, lag: int) -> float:
    """Return the autocorrelation at one lag, which spares an uncorrelated series the cost of the FFT."""
    products, squares = centred * timeline.shift_values(centred, lag), centred * centred
    products, squares = products[products == products], squares[squares == squares]
    return float(products.sum() * len(squares) / (squares.sum() * len(products) or np.inf))
