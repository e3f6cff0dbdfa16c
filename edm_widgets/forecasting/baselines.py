"""The baseline forecasts: persistence, the mean, seasonal naive and an autoregression."""

from collections.abc import Callable
from functools import partial

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.table import Table
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.forecasting import autoregression
from edm_widgets.forecasting.horizons import find_origins_and_horizons
from edm_widgets.preprocessing.replicates import compute_replicate_means

# (history, each replicate's last row, lead times) -> (replicates, lead times), NaN where there is no forecast
type Baseline = Callable[[Table, IntArray, IntArray], FloatArray]


def build_baselines(periods: tuple[float, ...]) -> dict[str, Baseline]:
    """Return the baselines by name. The seasonal one uses the first of `periods`, if there is any."""
    seasonal = {"seasonal": partial(predict_seasonal_naive, period=periods[0])} if periods else {}
    return {
        "persistence": partial(predict_seasonal_naive, period=1),
        "mean": predict_mean,
        **seasonal,
        "linear": predict_autoregression,
    }


def predict_seasonal_naive(
    history: Table, last_rows: IntArray, lead_times: IntArray, period: float
) -> FloatArray:
    """Predict the replicate's latest observed value at the same phase. A `period` of 1 is persistence."""
    values, replicate_indices = history.values[0], history.timeline.replicate_indices
    seasonal_lags = np.rint(period * np.arange(1, (len(values) + lead_times.max()) / period + 1)).astype(int)
    predicted = np.full((len(last_rows), len(lead_times)), np.nan)
    for i, j in np.ndindex(predicted.shape):
        rows = last_rows[i] + lead_times[j] - seasonal_lags
        rows = rows[(rows >= 0) & (rows <= last_rows[i])]
        rows = rows[(replicate_indices[rows] == replicate_indices[last_rows[i]]) & ~np.isnan(values[rows])]
        predicted[i, j] = values[rows[0]] if len(rows) else np.nan
    return predicted


def predict_mean(history: Table, last_rows: IntArray, lead_times: IntArray) -> FloatArray:
    """Predict each replicate's mean."""
    means = compute_replicate_means(history.values[0], history.timeline.replicate_indices)
    return means[last_rows, None].repeat(len(lead_times), axis=1)


def predict_autoregression(history: Table, last_rows: IntArray, lead_times: IntArray) -> FloatArray:
    """Predict from each replicate's last complete state, with the order selected by AIC."""
    setup = EmbeddingSetup.from_tables(history, history)
    order = autoregression.select_order(setup)
    origins, horizons = find_origins_and_horizons(setup.build_problem(order, 1, 1, 0), last_rows, lead_times)
    predicted = np.full(horizons.shape, np.nan)
    for tp in np.unique(horizons[(horizons > 0) & (horizons <= len(history.timeline))]).tolist():
        forecast = autoregression.compute_forecast(setup, order, tp)
        replicates, steps = np.nonzero(horizons == tp)
        predicted[replicates, steps] = forecast.predicted[
            np.searchsorted(forecast.origin, origins[replicates])
        ]
    return history.clip_to_bounds(predicted)
