"""Distinguishes deterministic cycles, such as seasons, from endogenous ones, such as predator-prey cycles."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.models import calibration
from edm_widgets.models.stepwise.candidates import DenseCandidates
from edm_widgets.models.stepwise.sample import RegressionSample
from edm_widgets.models.stepwise.selection import select_terms_forward
from edm_widgets.models.stepwise.terms import (
    Terms,
    build_basis,
    build_fourier_terms,
    build_lag_terms,
    compute_own_lag_penalty,
    compute_variance_floor,
    concatenate_terms,
    find_usable_lags,
)
from edm_widgets.preprocessing.cycles import FALSE_PEAK_ODDS, is_new_period
from edm_widgets.preprocessing.seasonality import Seasonality
from edm_widgets.preprocessing.transform import clip_and_standardise
from edm_widgets.runtime.blas import limit_blas_threads


def select_deterministic_periods(
    seasonality: Seasonality, timeline: Timeline, known_periods: tuple[float | None, ...] = ()
) -> tuple[float, ...]:
    """Return the detected periods that the hypothesis tests remove as forcing; the others stay as dynamics.

    The calendar's period and `known_periods` need no test.
    """
    accepted = [period for period in (timeline.calendar_period, *known_periods) if period]
    return tuple(
        period
        for period in seasonality.decomposition.periods
        if seasonality.decomposition.cycle_fraction > calibration.DETERMINISTIC_CYCLE_VARIANCE_FRACTION
        or not is_new_period(period, accepted)
        or is_deterministic_cycle(seasonality.decomposed_values, timeline, period)
    )


@limit_blas_threads()
def is_deterministic_cycle(values: FloatArray, timeline: Timeline, period: float) -> bool:
    """Return whether Fourier terms at `period` clearly improve a nonlinear autoregression of `values`.

    The penalised deviance must fall by a multiple of what a search over periods would gain by chance.
    """
    values = clip_and_standardise(values)
    lags, is_complete = find_usable_lags(values, timeline)
    if is_complete.sum() < calibration.MIN_CYCLE_TEST_COVERAGE * len(values):
        return True  # with so many gaps, the autoregression explains nothing
    basis, previous = build_basis(values, values), timeline.shift_values(values, -1)
    lag_terms = [
        build_lag_terms(timeline.shift_values(basis, -lag), lag, previous, compute_own_lag_penalty(lag))
        for lag in lags
    ]
    sample = RegressionSample(timeline, is_complete, detrend=True)
    response, variance_floor = sample.extract_detrended(values), compute_variance_floor(values, timeline)

    def compute_penalised_deviance(parts: list[Terms]) -> float:
        terms = concatenate_terms(parts)
        candidates = DenseCandidates(sample.extract_detrended(terms.columns))
        return select_terms_forward(
            candidates, response, terms.penalties, terms.forced_indices, sample, variance_floor
        ).penalised_deviance

    seasonal_terms = [build_fourier_terms(timeline, period, 0.0), *lag_terms]
    reduction = compute_penalised_deviance(lag_terms) - compute_penalised_deviance(seasonal_terms)
    chance_reduction = 2 * np.log(FALSE_PEAK_ODDS * is_complete.sum())
    return bool(reduction > calibration.DETERMINISTIC_CYCLE_MARGIN * chance_reduction)
