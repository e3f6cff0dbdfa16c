"""Preparation of one variable for the hypothesis tests: data checks, and removal of trend and seasonality."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.table import Table
from edm_widgets.exceptions import InvalidTypeError
from edm_widgets.inference.reasons import Reason, ReasonCode
from edm_widgets.models import calibration
from edm_widgets.models.stepwise.seasons import select_deterministic_periods
from edm_widgets.models.stepwise.terms import (
    Terms,
    build_basis,
    build_cosine_trend_terms,
    build_empty_terms,
    build_fourier_terms,
    concatenate_terms,
)
from edm_widgets.preprocessing.artefacts import detect_artefacts
from edm_widgets.preprocessing.cycles import find_dominant_period, is_new_period
from edm_widgets.preprocessing.decomposition import (
    MIN_DECOMPOSITION_LENGTH,
    STRONG_TREND_FRACTION,
    Decomposition,
    decompose_series,
)
from edm_widgets.preprocessing.replicate_correlation import count_independent_values
from edm_widgets.preprocessing.replicates import centre_replicates, has_distinct_replicate_means
from edm_widgets.preprocessing.seasonality import detect_seasonality
from edm_widgets.preprocessing.series_statistics import compute_normal_scores, may_have_unit_root
from edm_widgets.preprocessing.transform import clip_and_standardise, fit_shifted_log
from edm_widgets.validation import validate_float


class RemovedComponents(NamedTuple):
    """The components that were subtracted from a series to obtain its anomalies."""

    periods: tuple[float, ...]  # of deterministic cycles
    has_trend: bool
    has_shared_component: bool  # the time course common to short replicates, which includes any trend
    has_replicate_means: bool


@dataclass(frozen=True, eq=False)
class PreprocessedSeries:
    """One variable, with the diagnostics and regressors that the tests need. See `preprocess_series`."""

    table: Table
    anomalies: FloatArray  # normal scores, which are robust to skew, of the values minus `removed_components`
    untestable_reason: Reason | None = None
    suspected_artefact: Reason | None = None  # would make a significant result inconclusive
    removed_components: RemovedComponents | None = None
    periods: tuple[float, ...] = ()  # of the deterministic cycles
    trend_fraction: float = 0.0  # of the variance
    may_have_unit_root: bool = False
    allows_seasonality: bool = True  # False if the caller passed period=0
    allows_trend: bool = True  # False if the caller passed trend=False

    @property
    def name(self) -> str:
        return self.table.names[0]

    @property
    def is_exact_cycle(self) -> bool:
        return self.untestable_reason is not None and self.untestable_reason.code is ReasonCode.EXACT_CYCLE

    @property
    def is_recurrent(self) -> bool:
        """Whether it has neither a unit root nor a strong trend, as the surrogate tests require."""
        return not self.may_have_unit_root and self.trend_fraction <= STRONG_TREND_FRACTION

    @property
    def has_enough_coverage(self) -> bool:
        """Whether enough values are observed to condition on it, even if it is itself untestable."""
        return bool(np.mean(np.isnan(self.anomalies)) < 1 - calibration.MIN_COVERAGE)

    @cached_property
    def basis(self) -> FloatArray:
        """The result of `build_basis`, for the shifted log that best fits a quadratic autoregression."""
        values = self.table.values[0]
        transformed = fit_shifted_log(values, self.table.timeline, lambda previous: [previous, previous**2])
        return build_basis(transformed, clip_and_standardise(values))

    @cached_property
    def time_terms(self) -> Terms:
        """The seasonal and trend regressors. Those of its deterministic cycles and trend are forced."""
        timeline = self.table.timeline
        parts = [build_empty_terms(timeline)]
        parts += [build_fourier_terms(timeline, period, 0.0) for period in self.periods]
        if self.allows_trend:
            is_forced = self.trend_fraction > 0 and not self.may_have_unit_root
            parts.append(build_cosine_trend_terms(timeline, is_forced))
        calendar_period = timeline.calendar_period
        if self.allows_seasonality and calendar_period and is_new_period(calendar_period, list(self.periods)):
            # Too weak to have been detected, so it is only a candidate.
            parts.append(build_fourier_terms(timeline, calendar_period, calibration.BASE_PENALTY))
        return concatenate_terms(parts)

    def build_dominant_cycle_terms(self, penalty: float) -> Terms:
        """Return candidate Fourier terms at the anomalies' dominant period, which may be endogenous."""
        timeline = self.table.timeline
        if self.allows_seasonality and timeline.max_replicate_length >= MIN_DECOMPOSITION_LENGTH:
            longest = max(timeline.replicate_slices, key=lambda rows: np.sum(~np.isnan(self.anomalies[rows])))
            if (period := find_dominant_period(self.anomalies[longest])) > calibration.MIN_CANDIDATE_PERIOD:
                return build_fourier_terms(timeline, period, penalty)
        return build_empty_terms(timeline)


def validate_period_and_trend(period: float | None, trend: object) -> tuple[float | None, bool]:
    """Return the options `period` (None, 0 or at least 2) and `trend` (a bool) of a test."""
    if not isinstance(trend, bool | np.bool_):
        raise InvalidTypeError(
            f"trend must be True, to detect and remove a trend, or False; got {trend!r:.60}."
        )
    if period is not None and validate_float("period", period) != 0:
        period = validate_float("period", period, 2)
    return period, bool(trend)


def preprocess_series(
    table: Table,
    period: float | None = None,
    allows_trend: bool = True,
    candidate_periods: tuple[float, ...] = (),
) -> PreprocessedSeries:
    """Check that the one variable of `table` can be tested, and remove its trend and deterministic cycles.

    `candidate_periods` are those of other variables, which need less evidence than an unknown period.
    """
    values, timeline = table.values[0], table.timeline
    scores = compute_normal_scores(values)
    if reason := _find_insufficient_data(table):
        return PreprocessedSeries(table, scores, untestable_reason=reason)
    suspected_artefact = None
    if artefacts := detect_artefacts(table):
        artefact = max(artefacts, key=lambda artefact: artefact.is_certain)
        details = {"name": table.names[0], "description": artefact.description, "advice": artefact.advice}
        suspected_artefact = Reason(ReasonCode.ARTEFACT, details)
        if artefact.is_certain:
            return PreprocessedSeries(table, scores, untestable_reason=suspected_artefact)

    seasonality = detect_seasonality(values, timeline, period, candidate_periods, fit_trend=allows_trend)
    decomposition = seasonality.decomposition
    if np.nanvar(decomposition.anomalies) < calibration.MIN_ANOMALY_VARIANCE:
        is_cycle = decomposition.cycle_fraction > decomposition.trend_fraction
        code = ReasonCode.EXACT_CYCLE if is_cycle else ReasonCode.EXACT_TREND
        return PreprocessedSeries(table, scores, untestable_reason=Reason(code, {"name": table.names[0]}))

    periods = select_deterministic_periods(seasonality, timeline, (period, *candidate_periods))
    if periods != decomposition.periods:
        decomposition = decompose_series(
            seasonality.decomposed_values,
            timeline,
            period,
            periods,
            search_spectrum=False,
            fit_trend=allows_trend,
        )
    removed_components = _get_removed_components(decomposition, table.with_values(scores))
    return PreprocessedSeries(
        table,
        anomalies=compute_normal_scores(decomposition.anomalies) if removed_components else scores,
        suspected_artefact=suspected_artefact,
        removed_components=removed_components,
        periods=decomposition.periods,
        trend_fraction=decomposition.trend_fraction,
        may_have_unit_root=allows_trend and may_have_unit_root(centre_replicates(scores, timeline), timeline),
        allows_seasonality=period != 0,
        allows_trend=allows_trend,
    )


def _find_insufficient_data(table: Table) -> Reason | None:
    """Return why the variable has too few informative values for a test, or None."""
    name, values = table.names[0], table.values[0]
    observed = values[~np.isnan(values)]
    if len(observed) < calibration.MIN_SERIES_LENGTH:
        return Reason(ReasonCode.TOO_SHORT, {"name": name, "count": len(observed)})
    independent_count = count_independent_values(values, table.timeline)
    if independent_count < calibration.MIN_SERIES_LENGTH:
        return Reason(ReasonCode.DUPLICATED_REPLICATES, {"name": name, "count": independent_count})
    non_modal_count = len(observed) - int(np.unique(observed, return_counts=True)[1].max())
    if non_modal_count < calibration.MIN_NON_MODAL_COUNT:
        return Reason(
            ReasonCode.NEARLY_CONSTANT, {"name": name, "count": non_modal_count, "row_count": len(observed)}
        )
    return None


def _get_removed_components(decomposition: Decomposition, scores: Table) -> RemovedComponents | None:
    """Return what `decomposition` removes from the normal `scores`, or None if nothing."""
    has_shared_component = decomposition.cycle_fraction > 1e-9 and not decomposition.periods
    components = RemovedComponents(
        periods=decomposition.periods,
        has_trend=decomposition.trend_fraction > 0 and not has_shared_component,
        has_shared_component=has_shared_component,
        has_replicate_means=has_distinct_replicate_means(scores),
    )
    return components if any(components) else None
