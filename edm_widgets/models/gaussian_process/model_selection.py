"""Select a model's lags, seasonal periods and transforms from the data, and fit it."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.table import Table
from edm_widgets.data.timeline import Timeline
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.exceptions import InsufficientDataError, SuggestedOption
from edm_widgets.models.gaussian_process.covariance import LevelSpec, TimeRegressors
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel, StateSpace, TransitionModel
from edm_widgets.preprocessing.cycles import is_new_period
from edm_widgets.preprocessing.decomposition import decompose_series
from edm_widgets.preprocessing.level_shifts import propose_level_shifts
from edm_widgets.preprocessing.seasonality import detect_seasonality
from edm_widgets.preprocessing.transform import (
    IDENTITY_SCALE,
    Scaler,
    suggest_log_and_sqrt_scales,
    suggest_log_scale,
)
from edm_widgets.runtime.parallel import map_parallel
from edm_widgets.validation import check_resource_limits, validate_float

type CandidateScales = list[list[str]]  # for each variable, the transforms to compare with the identity
type LevelPrior = dict[LevelSpec, float]  # the levels to compare for one variable, with their log prior odds

DEFAULT_E_BY_VARIABLE_COUNT = {1: 4, 2: 3, 3: 2, 4: 2}  # with more variables, E is 1
MIN_COMPLETE_FRACTION = 0.6  # of the states at E = 1 that a larger E must leave complete
MIN_TRAINING_STATES = 5
MAX_PERIOD_COUNT = 3
MIN_LOG_BAYES_FACTOR = 2.0  # for a transform over the identity: odds of about 7 to 1
MIN_TREND_FRACTION = 0.1  # of the non-seasonal variance, below which a trending level is not worth a fit
TREND_PENALTY_ROWS = 50  # the record length at which a trending level has log prior odds of -1
MAX_TREND_PENALTY = 1.25
DOMINANT_TREND_FRACTIONS = (0.8, 0.9)  # between which that penalty falls to 0
FIT_SECONDS = 0.1  # the approximate runtime of one Gaussian process fit on a long record


def build_model_problem(setup: EmbeddingSetup, E: int | None, tau: int, tp: int) -> ForecastProblem:
    """Return the problem to fit, with no Theiler window.

    Without `E` or `setup.lags`, E is the largest value up to the default that leaves enough complete states.
    Raises InsufficientDataError if any variable has fewer than MIN_TRAINING_STATES targets.
    """
    problem = setup.build_problem(E if E is not None or setup.lags else 1, tau, tp, 0)
    min_state_count = max(2 * MIN_TRAINING_STATES, MIN_COMPLETE_FRACTION * len(problem.library_rows))
    if E is None and not setup.lags:
        for candidate_E in range(2, DEFAULT_E_BY_VARIABLE_COUNT.get(len(setup.table.names), 1) + 1):
            candidate = setup.build_problem(candidate_E, tau, tp, 0)
            if len(candidate.library_rows) >= min_state_count:
                problem = candidate
    for name, values in zip(setup.table.names, setup.table.values, strict=True):
        targets = setup.table.timeline.shift_values(values, tp)[problem.origins]
        if (target_count := np.count_nonzero(~np.isnan(targets))) < MIN_TRAINING_STATES:
            raise InsufficientDataError(
                f"Only {target_count} complete states are followed by an observed value of {name}, and the"
                f" model needs {MIN_TRAINING_STATES}. Use more rows with fewer gaps, fewer variables, or a"
                " lower E.",
                SuggestedOption("tau", ..., "if it is above 1", "lower tau"),
            )
    return problem


def _get_calendar_periods(table: Table) -> tuple[float, ...]:
    """Return the period that the dates imply, if a replicate is longer than it; otherwise ()."""
    period = table.timeline.calendar_period
    return (period,) if period and table.timeline.max_replicate_length > period else ()


def select_periods(table: Table, period: float | None) -> tuple[float, ...]:
    """Return the periods of the seasonal terms, in steps.

    A given `period` is the only one, and 0 means none. Otherwise they are the calendar's, followed by
    those that `detect_seasonality` finds in any column.
    """
    if period is not None:
        return (validate_float("period", period, 2),) if period else ()
    periods = list(_get_calendar_periods(table))
    for values in table.values:
        detected_periods = detect_seasonality(values, table.timeline).periods
        periods += [detected for detected in detected_periods if is_new_period(detected, periods)]
    return tuple(periods[:MAX_PERIOD_COUNT])


def fit_state_map(
    setup: EmbeddingSetup,
    E: int | None,
    tau: int,
    period: float | None,
    candidate_scales: CandidateScales | None = None,
) -> DynamicsModel:
    """Fit the map from each state to the state `tau` steps later, whose Jacobians can be multiplied.

    It has no drift term, and no seasonal term but the calendar's or `period`: either would absorb part of
    the dynamics. `candidate_scales` defaults to the log, where that applies.
    """
    table = setup.table
    problem = build_model_problem(setup, 1 if E is None and len(table.names) > 1 else E, tau, tau)
    periods = _get_calendar_periods(table) if period is None else select_periods(table, period)
    candidate_scales = candidate_scales or list(map(suggest_log_scale, table.values))
    return fit_dynamics(
        problem, periods, [{LevelSpec(): 0.0}] * len(table.names), candidate_scales=candidate_scales
    )


def propose_levels(values: FloatArray, timeline: Timeline, periods: tuple[float, ...]) -> LevelPrior:
    """Return the levels that a one-step forecast of `values` compares, with their log prior odds.

    The level is mean-reverting, or a random walk with a trend. A short record cannot tell a trend from a slow
    fluctuation, so it needs more evidence for one, unless the trend dominates. Either level may also shift,
    at a uniformly random time.
    """
    levels = {LevelSpec(has_drift=True): 0.0}
    parts = decompose_series(values, timeline, None, periods, search_spectrum=False)
    trend_fraction = parts.trend_fraction / max(1 - parts.cycle_fraction, parts.trend_fraction, 1e-12)
    if trend_fraction > MIN_TREND_FRACTION:
        trending = LevelSpec(trend_span=float(timeline.shared_steps.max()))
        penalty = min(TREND_PENALTY_ROWS / timeline.max_replicate_length, MAX_TREND_PENALTY)
        levels[trending] = -penalty * float(np.interp(trend_fraction, DOMINANT_TREND_FRACTIONS, [1, 0]))
    if shifts := tuple((replicate, time - 1) for replicate, time in propose_level_shifts(values, timeline)):
        log_odds = -len(shifts) * (MIN_LOG_BAYES_FACTOR + np.log(timeline.max_replicate_length))
        levels |= {level._replace(shifts=shifts): odds + log_odds for level, odds in levels.items()}
    return levels


def fit_dynamics(
    problem: ForecastProblem,
    periods: tuple[float, ...],
    candidate_levels: Sequence[LevelPrior],
    columns: Sequence[int] | None = None,
    candidate_scales: CandidateScales | None = None,
    time_regressors: TimeRegressors | None = None,
) -> DynamicsModel:
    """Select each variable's transform and level, then fit a transition for each of `columns` (default: all).

    Both maximise the log posterior of that variable's own transition, in which a transform has log prior
    odds of -MIN_LOG_BAYES_FACTOR against the identity. The default transforms are the log and the square
    root. They are compared under the first of the variable's `candidate_levels`, and again after a shift.
    """
    values = problem.setup.table.values
    all_columns = range(len(values))
    seconds = (3 + max(map(len, candidate_levels))) * FIT_SECONDS * len(values)
    check_resource_limits("This model", {"data": "use fewer variables"}, seconds=seconds)

    @cache
    def build_state_space(kinds: tuple[str, ...]) -> StateSpace:
        scalers = tuple(map(Scaler.from_values, values, kinds, strict=True))
        return StateSpace(problem, scalers, periods, time_regressors)

    @cache
    def fit_transition(column: int, kinds: tuple[str, ...], level: LevelSpec) -> TransitionModel:
        return TransitionModel(build_state_space(kinds), column, level)

    def select_scale_and_level(column: int) -> tuple[str, LevelSpec]:
        levels = candidate_levels[column]
        transforms = (
            candidate_scales[column] if candidate_scales else suggest_log_and_sqrt_scales(values[column])
        )

        def score_option(option: tuple[str, LevelSpec]) -> float:
            kind, level = option
            kinds = tuple(kind if i == column else IDENTITY_SCALE for i in all_columns)
            log_prior_odds = levels[level] - MIN_LOG_BAYES_FACTOR * (kind != IDENTITY_SCALE)
            return fit_transition(column, kinds, level).log_posterior + log_prior_odds

        def select_option(kinds: Iterable[str], level_options: Iterable[LevelSpec]) -> tuple[str, LevelSpec]:
            options = list(product(kinds, level_options))
            return max(options, key=score_option) if len(options) > 1 else options[0]

        kind, _ = select_option([IDENTITY_SCALE, *transforms], list(levels)[:1])
        kind, level = select_option([kind], levels)
        return select_option([IDENTITY_SCALE, *transforms], [level]) if level.shifts else (kind, level)

    kinds, levels = zip(*map_parallel(select_scale_and_level, all_columns, 0, "Choosing scales"), strict=True)
    columns = all_columns if columns is None else columns
    transitions = map_parallel(lambda i: fit_transition(i, kinds, levels[i]), columns, 0, "Learning")
    return DynamicsModel(build_state_space(kinds), dict(zip(columns, transitions, strict=True)))
