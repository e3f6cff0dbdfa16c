"""The checks that `describe` runs on each variable, with their advice."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.data.table import Table
from edm_widgets.data.time_detection import is_time_column
from edm_widgets.data.time_index import has_only_working_days, is_default_index
from edm_widgets.forecasting.skill import Skill
from edm_widgets.models import calibration
from edm_widgets.models.stepwise.seasons import select_deterministic_periods
from edm_widgets.preprocessing.artefacts import detect_artefacts
from edm_widgets.preprocessing.cycles import format_periods
from edm_widgets.preprocessing.decomposition import STRONG_TREND_FRACTION, Decomposition
from edm_widgets.preprocessing.replicate_correlation import count_independent_values, find_correlated_panels
from edm_widgets.preprocessing.replicates import centre_replicates, has_distinct_replicate_means
from edm_widgets.preprocessing.seasonality import MIN_REPEATS_UNDER_TREND, Seasonality, detect_seasonality
from edm_widgets.preprocessing.series_statistics import (
    compute_normal_scores,
    find_outliers,
    may_have_unit_root,
)

# The limits beyond which a finding is flagged as a problem. No test depends on them.
MIN_COMPLETE_STATE_FRACTION = 0.8  # at E = 3
MIN_DISTINCT_COUNT, MAX_VALUES_PER_LEVEL = 20, 3  # ties are flagged if both are violated
MAX_ZERO_FRACTION = 0.2
MAX_CYCLE_FRACTION = 0.2  # of the detrended variance
MAX_ABSOLUTE_SKEW = 1.5


class Diagnostic(NamedTuple):
    """The outcome of one check."""

    topic: str
    is_problem: bool
    observation: str
    advice: str  # shown for a problem
    note: str = ""  # shown otherwise


def run_diagnostics(table: Table) -> Iterator[Diagnostic]:
    """Yield the outcome of every check on the one variable of `table`, in the order of the report."""
    yield _check_length(table)
    if is_time_column(table.names[0], table.values[0], not is_default_index(table.timeline.input_index)):
        observation = "It looks like the time, and not a variable."
        yield Diagnostic("time", True, observation, "Use it as the time, or leave it out.")
    yield _check_gaps(table)
    for artefact in detect_artefacts(table):
        yield Diagnostic(artefact.topic, True, artefact.description, artefact.advice)
    yield from _check_ties_and_zeros(table)
    yield from _check_replicates(table)
    yield from _check_trend_and_season(table)
    yield from _check_skew_and_outliers(table)


def _check_length(table: Table) -> Diagnostic:
    timeline, values = table.timeline, table.values[0]
    observed_count, replicate_count = np.count_nonzero(~np.isnan(values)), len(timeline.replicate_slices)
    if replicate_count > 1:
        extent = f"in {replicate_count} replicates"
    else:
        extent = f"from {timeline.format_row_time(0)} to {timeline.format_row_time(len(values) - 1)}"
    if observed_count < calibration.MIN_SERIES_LENGTH:
        advice = f"Too short for a verdict, which needs {calibration.MIN_SERIES_LENGTH}."
    else:
        advice = "Short: keep E small, and expect weak tests."
    return Diagnostic(
        "length",
        bool(observed_count < calibration.RECOMMENDED_SERIES_LENGTH),
        f"{observed_count:,} values {extent}.",
        f"{advice} Replicates, such as plots, can be pooled.",
        "Enough to start.",
    )


def _check_gaps(table: Table) -> Diagnostic:
    timeline, values = table.timeline, table.values[0]
    missing_count = np.count_nonzero(np.isnan(values))
    if not missing_count:
        return Diagnostic("gaps", False, "None.", "")
    state_sums = values + timeline.shift_values(values, -1) + timeline.shift_values(values, -2)
    state_count = np.count_nonzero(~np.isnan(state_sums))
    max_state_count = len(values) - 2 * len(timeline.replicate_slices)
    if has_only_working_days(timeline.input_index):
        advice = "Resample to “working day”, to stop weekends counting as gaps."
    else:
        advice = (
            "No state spans a gap, so each one costs E states. Keep E small; filling gaps would fake"
            " smoothness."
        )
    return Diagnostic(
        "gaps",
        bool(state_count < MIN_COMPLETE_STATE_FRACTION * max_state_count),
        f"{missing_count:,} missing, leaving {state_count:,} complete states at E 3.",
        advice,
        "Few enough to skip.",
    )


def _check_ties_and_zeros(table: Table) -> Iterator[Diagnostic]:
    observed = table.values[0][~np.isnan(table.values[0])]
    distinct_count = len(np.unique(observed))
    yield Diagnostic(
        "ties",
        distinct_count < min(MIN_DISTINCT_COUNT, len(observed) / MAX_VALUES_PER_LEVEL),
        f"{distinct_count:,} different values.",
        "Many states coincide, so neighbours tell little apart. Tied neighbours share their weight.",
    )
    zero_fraction = float(np.mean(observed == 0))
    yield Diagnostic(
        "zeros",
        zero_fraction > MAX_ZERO_FRACTION,
        f"{zero_fraction:.0%} of the values." if zero_fraction else "None.",
        "A run of zeros hides the state. Sum over longer steps or larger areas.",
    )


def _check_replicates(table: Table) -> Iterator[Diagnostic]:
    """Check for replicates that differ in mean, repeat each other's values, or are correlated."""
    timeline, values = table.timeline, table.values[0]
    if has_distinct_replicate_means(table):
        between_fraction = 1 - np.nanvar(centre_replicates(values, timeline)) / np.nanvar(values)
        yield Diagnostic(
            "levels",
            True,
            f"The replicates' means hold {between_fraction:.0%} of the variance.",
            "A pooled rho rewards that alone, so judge skill within replicates. The standardise transform"
            " puts them on one scale.",
        )
    advice = "They hold less evidence than their rows suggest. Forecasts and tests allow for it."
    independent_count = count_independent_values(values, timeline)
    if 2 * independent_count <= np.sum(~np.isnan(values)):
        yield Diagnostic(
            "sharing", True, f"The replicates repeat the same {independent_count:,} values.", advice
        )
    elif find_correlated_panels(values, timeline):
        yield Diagnostic("sharing", False, "The replicates rise and fall together.", "", advice)


def _check_trend_and_season(table: Table) -> Iterator[Diagnostic]:
    timeline, values = table.timeline, table.values[0]
    scores = compute_normal_scores(values)
    seasonality = detect_seasonality(values, timeline)
    decomposition = seasonality.decompose_with_periods(scores)
    has_unit_root = may_have_unit_root(centre_replicates(scores, timeline), timeline)
    trend_fraction = decomposition.trend_fraction
    has_strong_trend = trend_fraction > STRONG_TREND_FRACTION
    if has_unit_root and not has_strong_trend:
        observation = "The level wanders like a random walk."
    elif trend_fraction:
        observation = f"A slow trend holds {trend_fraction:.0%} of the variance."
    else:
        observation = "None found."
    yield Diagnostic(
        "trend",
        has_unit_root or has_strong_trend,
        observation,
        "States do not recur, and two trends look coupled. Analyse differences from one step to the next.",
        "The tests allow for it." if trend_fraction > 0 else "",
    )
    if has_strong_trend:  # ranks would compress the cycle
        decomposition = seasonality.decompose_with_periods(values)
    yield _check_season(table, seasonality, decomposition, has_unit_root)


def _check_season(
    table: Table, seasonality: Seasonality, decomposition: Decomposition, has_unit_root: bool
) -> Diagnostic:
    """Report the cycles, their fraction of the variance in `decomposition`, and how the tests treat them."""
    timeline = table.timeline
    deterministic = select_deterministic_periods(seasonality, timeline)
    endogenous = [  # a random walk has slow oscillations too
        period
        for period in seasonality.periods
        if period not in deterministic
        and (not has_unit_root or MIN_REPEATS_UNDER_TREND * period < timeline.max_replicate_length)
    ]
    periods = [period for period in seasonality.periods if period in (*deterministic, *endogenous)]
    if not periods:
        return Diagnostic("season", False, "None found.", "")
    cycle_fraction = decomposition.cycle_fraction
    detrended_fraction = cycle_fraction / max(1 - decomposition.trend_fraction, cycle_fraction, 1e-12)
    treatment, note = "The tests set it aside.", "The tests allow for it."
    if endogenous:
        treatment = note = (
            f"The tests keep the cycle of {format_periods(endogenous)} steps as dynamics. If it is a season,"
            " index the data by date."
        )
    return Diagnostic(
        "season",
        detrended_fraction > MAX_CYCLE_FRACTION,
        f"A {'cycle' if endogenous else 'fixed cycle'} of {format_periods(periods)} steps holds"
        f" {detrended_fraction:.0%} of the variance about the trend.",
        f"A cycle makes forecasts look good and unrelated variables look coupled. {treatment}",
        note,
    )


def _check_skew_and_outliers(table: Table) -> Iterator[Diagnostic]:
    timeline, values = table.timeline, table.values[0]
    skew = float(pd.Series(values / np.nanstd(values)).skew())
    outlier_rows = find_outliers(values)
    has_outliers = len(outlier_rows) > 0
    advice = "A few large values dominate distances and rho."
    if np.nanmin(values) >= 0 and skew > 0:
        advice += " Try logs."
    yield Diagnostic("skew", abs(skew) > MAX_ABSOLUTE_SKEW and not has_outliers, f"{skew:z.1f}.", advice)

    observation = "None."
    if has_outliers:
        outliers = ", ".join(f"{values[row]:.4g} at {timeline.format_row_time(row)}" for row in outlier_rows)
        pairs = pd.DataFrame({"current": values, "next": timeline.shift_values(values, 1)}).dropna()
        pearson, spearman = (Skill.from_arrays(*frame.to_numpy().T).rho for frame in (pairs, pairs.rank()))
        observation = (
            f"{outliers}. From one step to the next the correlation is {pearson:z.2f}, and the rank"
            f" correlation {spearman:z.2f}."
        )
    advice = "Check for a typo or a code for missing. If it is real, judge skill by the rank correlation."
    yield Diagnostic("outliers", has_outliers, observation, advice)
