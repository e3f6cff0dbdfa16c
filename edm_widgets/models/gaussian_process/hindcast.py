"""Score a model by its forecasts several steps ahead, each from the data before its origin."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.table import Table
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.models.gaussian_process.simulation import PathOrigins, iterate_paths

ORIGIN_COUNT = 24
VALIDATION_FRACTION = 0.35  # of the times: the latest ones, which hold the origins
MAX_ORIGIN_SPAN = 500  # rows; a model is conditioned on all of these, however long the record
MIN_RELATIVE_ERROR = 1e-4  # smaller errors are equally good
MAX_HORIZON = 60
MAX_HORIZON_FRACTION = 0.1  # of the longest replicate


class HindcastDesign(NamedTuple):
    """The origins and outcomes on which every candidate model of one table is scored."""

    origin_rows: IntArray  # (origins,)
    observed: FloatArray  # (variables, horizons, origins), NaN where there is no value
    span: int  # the rows among which the origins are spread

    @classmethod
    def from_table(cls, table: Table) -> HindcastDesign:
        """Spread the origins over the latest complete rows that have a full horizon after them."""
        timeline = table.timeline
        horizon = int(np.clip(MAX_HORIZON_FRACTION * timeline.max_replicate_length, 1, MAX_HORIZON))
        has_horizon = ~np.isnan(timeline.shift_values(timeline.shared_steps, horizon))
        rows = np.flatnonzero(has_horizon & ~np.isnan(table.values).any(axis=0))
        latest_first = rows[np.argsort(-timeline.shared_steps[rows], kind="stable")]
        span = min(int(VALIDATION_FRACTION * len(rows)), MAX_ORIGIN_SPAN)
        # Multiples of the golden ratio are nearly even, and cannot share the phase of a cycle.
        fractions = np.arange(min(ORIGIN_COUNT, span)) * (np.sqrt(5) - 1) / 2 % 1
        rows = np.unique(latest_first[(fractions * span).astype(int)])
        return cls(rows, table.values[:, rows + np.arange(1, horizon + 1)[:, None]], span)


class HindcastScores(NamedTuple):
    """Two logs of a relative error, averaged over the variables and horizons. Lower is better."""

    typical: float  # of each origin's mean absolute error up to the horizon, which ignores rare failures
    mean_square: float  # of the root-mean-square error up to the horizon, which a biased forecast raises


def score_hindcasts(dynamics: DynamicsModel, design: HindcastDesign) -> HindcastScores:
    """Score the model's errors relative to the record's own deviations from its centre, capped at 1.

    The cap applies because the mean of simulated paths reverts to a constant once they have no skill, whereas
    the single trajectory that is scored here does not.
    """
    values, errors = dynamics.state_space.table.values, compute_hindcast_errors(dynamics, design)
    deviations = np.nanmean(np.abs(values - np.nanmedian(values, axis=1, keepdims=True)), axis=1)
    counts = np.isfinite(errors).cumsum(axis=1)
    with np.errstate(invalid="ignore"):  # a count of 0 gives NaN
        typical = np.nancumsum(errors, axis=1) / counts / deviations[:, None, None]
        mean_squares = np.nancumsum(errors**2, axis=1).sum(axis=2) / counts.sum(axis=2)
    relative_rms = np.sqrt(mean_squares) / np.nanstd(values, axis=1, keepdims=True)
    return HindcastScores(
        *(
            float(np.log(np.fmin(ratios, 1).clip(MIN_RELATIVE_ERROR)).mean())
            for ratios in (typical, relative_rms)
        )
    )


def compute_hindcast_errors(dynamics: DynamicsModel, design: HindcastDesign) -> FloatArray:
    """Return the absolute errors of the iterated posterior mean, shaped as `design.observed`.

    Each origin's model is conditioned on the earlier states alone, with the given hyperparameters. A missing
    lag is replaced by the value before it.
    """
    state_space, rows = dynamics.state_space, design.origin_rows
    timeline = state_space.table.timeline
    origins = PathOrigins(timeline.shared_steps[rows], timeline.replicate_indices[rows])
    max_lag = max(lag for _, lag in state_space.problem.coordinates)
    start_rows = np.sort([replicate_rows.start for replicate_rows in timeline.replicate_slices])
    first_rows = start_rows[np.searchsorted(start_rows, rows, "right") - 1]
    history_rows = np.maximum(rows + np.arange(-max_lag, 1)[:, None], first_rows)
    values = state_space.scaled_values
    if not state_space.table.is_complete:
        values = pd.DataFrame(values.T).ffill().fillna(0).to_numpy().T
    paths = np.concatenate([values[:, history_rows], np.full(design.observed.shape, np.nan)], axis=1)
    weights = {
        column: transition.process.compute_prequential_weights(origins.time)
        for column, transition in dynamics.transitions.items()
    }
    iterate_paths(
        dynamics,
        paths,
        origins,
        lambda step, column, inputs: dynamics.transitions[column].predict_mean(inputs, weights[column]),
    )
    predicted = [
        scaler.inverse_transform(paths[i, max_lag + 1 :]) for i, scaler in enumerate(state_space.scales)
    ]
    return np.abs(predicted - design.observed)
