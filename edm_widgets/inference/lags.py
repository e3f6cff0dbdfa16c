"""The option `tp` of the causality tests: which lags of the cause are tested, and their weights in alpha."""

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import IntOrSequence
from edm_widgets.exceptions import InvalidInputError, SuggestedOption
from edm_widgets.inference.preprocessed_series import PreprocessedSeries
from edm_widgets.models import calibration
from edm_widgets.preprocessing.series_statistics import estimate_delay
from edm_widgets.validation import to_value_list, validate_integer

type RequestedLags = tuple[int, ...] | None  # ascending, and negative in the past; None for the default


def validate_requested_lags(tp: IntOrSequence | None) -> RequestedLags:
    """Return the distinct lags of `tp`, of which at least one must be 0 or negative."""
    if tp is None:
        return None
    lags = tuple(sorted({validate_integer("tp", lag, -np.inf) for lag in to_value_list("tp", tp)}))
    if lags[0] > 0:
        raise InvalidInputError(
            "tp lists the lags of a cause, which are negative in the past and 0 within the step. Lag"
            f" {lags[0]} would put the cause after its effect.",
            SuggestedOption("tp", -lags[0], "for a cause that acts that long before its effect"),
            code="future_lag",
        )
    return lags


def select_granger_lags(
    effect: PreprocessedSeries, tau: int | None, requested_lags: RequestedLags
) -> IntArray:
    """Return the lags to test, as ascending non-negative numbers of steps before the effect."""
    if requested_lags:
        return np.array([-lag for lag in reversed(requested_lags) if lag <= 0])
    timeline = effect.table.timeline
    tau = estimate_delay(effect.anomalies, timeline) if tau is None else tau
    max_lag = min(
        calibration.MAX_LAG_IN_TAU * tau,
        calibration.MAX_DEFAULT_LAG,
        timeline.max_replicate_length // calibration.ROWS_PER_GRANGER_LAG,
    )
    return np.arange(1, max(1, max_lag) + 1)


def compute_lag_weights(lags: IntArray) -> FloatArray:
    """Return the Bonferroni weights of `lags`, which sum to 1.

    Lag 0 and the first past lag have fixed weights. The remaining ones are proportional to 1 / rank.
    """
    if len(lags) == 1:
        return np.ones(1)
    if lags[0] == 0:
        zero_weight = calibration.LAG_ZERO_ALPHA_WEIGHT
        return np.append(zero_weight, (1 - zero_weight) * compute_lag_weights(lags[1:]))
    first_weight, inverse_ranks = calibration.FIRST_LAG_ALPHA_WEIGHT, 1 / np.arange(2, len(lags) + 1)
    return np.append(first_weight, (1 - first_weight) * inverse_ranks / inverse_ranks.sum())
