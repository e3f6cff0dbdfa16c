"""The one detector of seasons and other cycles, shared by forecasts, tests, `describe` and `transform`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.preprocessing.cycles import is_new_period
from edm_widgets.preprocessing.decomposition import Decomposition, decompose_series
from edm_widgets.preprocessing.regression import compute_variance
from edm_widgets.preprocessing.series_statistics import compute_normal_scores, find_outliers

CLEAN_CYCLE_FRACTION = 0.8  # of the variance; above it, ranking turns a sinusoid's extremes into cusps
# Limits on a cycle that only the untransformed values show.
MIN_UNRANKED_PERIOD = 2.5  # in steps; overcompensating density dependence produces faster oscillations
MIN_REPEATS_UNDER_TREND = 4  # a slower oscillation is indistinguishable from a stochastic trend


@dataclass(frozen=True, eq=False)
class Seasonality:
    """The cycles of one series, and the decomposition that the hypothesis tests start from."""

    decomposed_values: FloatArray  # normal scores, or z-scores if those fit a clean cycle better
    decomposition: Decomposition
    _values: FloatArray
    _timeline: Timeline
    _decompose: Callable[..., Decomposition]  # `decompose_series`, with the caller's options

    @cached_property
    def _unranked(self) -> Decomposition:
        """The untransformed values' decomposition. Known periods are candidates, so none is refined twice."""
        return self._decompose(self._values, candidate_periods=self.decomposition.periods)

    @cached_property
    def periods(self) -> tuple[float, ...]:
        """Every detected period, in steps: `decomposition.periods`, then any that ranking obscures."""
        periods = self.decomposition.periods
        max_period = self._timeline.max_replicate_length / MIN_REPEATS_UNDER_TREND
        unranked_periods = self._unranked.periods if max_period > MIN_UNRANKED_PERIOD else ()
        return periods + tuple(
            other
            for other in unranked_periods
            if MIN_UNRANKED_PERIOD < other < max_period and is_new_period(other, periods)
        )

    def decompose_with_periods(self, values: FloatArray) -> Decomposition:
        """Decompose the series, or a transform of it, into its trend and those of `periods` that it shows."""
        if self.decomposition.periods == self.periods and np.array_equal(
            values, self.decomposed_values, equal_nan=True
        ):
            return self.decomposition
        if values is self._values and self._unranked.periods == self.periods:
            return self._unranked
        return self._decompose(values, candidate_periods=self.periods, search_spectrum=False)


def detect_seasonality(
    values: FloatArray,
    timeline: Timeline,
    period: float | None = None,
    candidate_periods: tuple[float, ...] = (),
    *,
    fit_trend: bool = True,
) -> Seasonality:
    """Detect cycles of constant period in `values` by harmonic regression and a periodogram search.

    The search runs on normal scores, so that skew and outliers do not hide a cycle. Ranking distorts a clean
    cycle, and can obscure one under a strong trend or in forced chaos, so the untransformed values are
    searched too. The other parameters are those of `decompose_series`.
    """
    decompose = partial(
        decompose_series,
        timeline=timeline,
        period=period,
        candidate_periods=candidate_periods,
        fit_trend=fit_trend,
    )
    scores = compute_normal_scores(values)
    ranked = decompose(scores)
    if ranked.cycle_fraction > CLEAN_CYCLE_FRACTION and not len(find_outliers(values)):
        z_scores = (values - np.nanmean(values)) / (np.nanstd(values) or 1.0)
        unranked = decompose(z_scores)
        if compute_variance(unranked.anomalies) < compute_variance(ranked.anomalies):
            return Seasonality(z_scores, unranked, values, timeline, decompose)
    return Seasonality(scores, ranked, values, timeline, decompose)
