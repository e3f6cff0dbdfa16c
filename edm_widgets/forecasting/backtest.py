"""Rolling-origin evaluation, in which all model selection uses only the data up to each origin."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.data.option_types import DataLike, GroupsLike, LagSpec, TargetLike
from edm_widgets.data.timeline import Timeline
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.exceptions import InsufficientDataError, SuggestedOption
from edm_widgets.forecasting.backtest_predictors import (
    AutomaticPredictor,
    BaselinePredictor,
    DirectPredictor,
    Predictor,
)
from edm_widgets.forecasting.backtest_result import BacktestResult
from edm_widgets.forecasting.baselines import build_baselines
from edm_widgets.forecasting.registry import FORECASTERS, create_forecaster
from edm_widgets.models.gaussian_process.model_selection import FIT_SECONDS, select_periods
from edm_widgets.runtime.executors import map_on_executor, validate_executor
from edm_widgets.runtime.parallel import map_parallel
from edm_widgets.validation import (
    MAX_VALUES,
    check_resource_limits,
    to_value_list,
    validate_choice,
    validate_fraction,
    validate_integer,
)

AUTOMATIC = "automatic"  # the recursive forecast of `extrapolate`, which is not a `Forecaster`
DEFAULT_METHODS = (AUTOMATIC, *sorted(FORECASTERS))
DEFAULT_ORIGIN_COUNT = 20
MIN_TRAINING_TIMES = 10  # up to and including the first origin

MIN_BLOCK_ROWS = 150  # a shorter record repeats its model selection at every origin
BLOCK_FRACTION = 0.05  # of the times before a block: the origins that share one model selection


class _Fold(NamedTuple):
    """The forecasts from one origin time."""

    origins: IntArray  # one row for each replicate that can be scored
    forecasts: FloatArray  # (origins, predictors, 3), NaN where a predictor failed
    error_messages: dict[str, str]  # by the name of the predictor


def backtest(
    x: DataLike,
    last: int | None = None,
    steps: int = 1,
    *,
    methods: str | Sequence[str] = DEFAULT_METHODS,
    target: TargetLike = None,
    groups: GroupsLike = None,
    lags: LagSpec = None,
    theta: float | None = None,
    period: float | None = None,
    level: float = 0.9,
    executor: Executor | None = None,
) -> BacktestResult:
    """Compare forecasting methods with baselines, out of sample, by rolling-origin evaluation.

    Each of the `last` values is forecast from the data up to `steps` before it. Every method selects its
    model from those data alone: "automatic" as in `extrapolate`, simplex its E, and the S-map that E and its
    theta. From 150 rows on, a selection is kept until the record has grown by 5%, while the library grows at
    every origin. The baselines are persistence, the mean, seasonal naive (if there is a season) and an
    autoregression.

    Parameters
    ----------
    x : list, ndarray, Series or DataFrame
        The time series, with one variable in each column. The index, if there is one, is time.
    last : int, optional
        The number of origin times. The default is 20, or the last third of a short record.
    steps : int, default 1
        The forecast horizon.
    methods : str or sequence of str, default all
        Any of "automatic", "gaussian_process", "simplex" and "smap".
    target : array_like or str, optional
        The series to forecast, or the name of a column. The default is the first column.
    groups : array_like or str, optional
        Each row's replicate, or the name of a column that holds it. Replicates share a library, and no
        state spans two of them.
    lags : mapping of str to int or list of int, optional
        Fixes every method's state: each variable's lags, such as ``{"fish": [0, 1], "temperature": [3]}``.
    theta : float, optional
        Fixes the S-map's theta.
    period : float, optional
        The seasonal period, in rows, or 0 for none. By default periods are detected from the dates and the
        spectrum.
    level : float, default 0.9
        The nominal coverage of the prediction intervals, and of the intervals on differences in RMSE.
    executor : concurrent.futures.Executor, optional
        Runs one job for each model selection. The result does not depend on it.

    Returns
    -------
    BacktestResult
        The errors of each method and baseline on the same targets, with intervals on their differences.

    References
    ----------
    .. [1] Diebold, F. X. & Mariano, R. S. (1995). Comparing predictive accuracy. Journal of Business and
       Economic Statistics 13(3).
    .. [2] Harvey, D., Leybourne, S. & Newbold, P. (1997). Testing the equality of prediction mean squared
       errors. International Journal of Forecasting 13, 281-291.

    Examples
    --------
    >>> table = edm.backtest(edm.systems.ricker(100), last=20).table
    >>> bool(table.upper["automatic"] < 0)
    True
    """
    setup = EmbeddingSetup.from_input(x, target, groups, lags=lags)
    choices = (AUTOMATIC, *sorted(FORECASTERS))
    methods = tuple(validate_choice("methods", name, choices) for name in to_value_list("methods", methods))
    steps, level = validate_integer("steps", steps, 1, MAX_VALUES), validate_fraction("level", level)
    validate_executor(executor)

    timeline = setup.table.timeline
    has_target = ~np.isnan(timeline.shift_values(setup.target.values[0], steps))
    origin_times = _select_origin_times(np.unique(timeline.shared_steps[has_target]), last, steps)
    check_resource_limits(
        "This backtest",
        {"last": "lower last", "methods": "pass fewer methods", "executor": "use an executor"},
        seconds=len(origin_times) * _estimate_fold_runtime(setup, methods, steps) if executor is None else 0,
    )
    factories: dict[str, Callable[[], Predictor]] = {
        name: partial(AutomaticPredictor, steps, period, level)
        if name == AUTOMATIC
        else partial(DirectPredictor, FORECASTERS[name](), steps, theta, level)
        for name in methods
    }
    periods = select_periods(setup.target.truncate_after(origin_times[0]), period)
    for name, baseline in build_baselines(periods).items():
        factories[name] = partial(BaselinePredictor, baseline, steps)
    run_block = partial(_run_block, setup, has_target, factories)
    blocks = map_on_executor(executor, run_block, _split_into_blocks(origin_times, timeline), "Backtest")
    origins, forecasts, left_out = _combine_folds(list(chain(*blocks)), list(factories), methods)
    methods = tuple(name for name in forecasts if name in methods)
    return BacktestResult(setup.target.names[0], steps, level, methods, left_out, setup, origins, forecasts)


def _select_origin_times(candidate_times: FloatArray, last: int | None, steps: int) -> FloatArray:
    """Return the `last` of the sorted `candidate_times`, leaving MIN_TRAINING_TIMES for the first fit."""
    max_count = len(candidate_times) - MIN_TRAINING_TIMES + 1
    if last is None:
        count = min(DEFAULT_ORIGIN_COUNT, len(candidate_times) // 3, max_count)
    else:
        count = validate_integer("last", last, 1, MAX_VALUES)
    if not 0 < count <= max_count:
        cause = (
            f"Only {len(candidate_times)} times have an observed target at a horizon of {steps}, and the"
            f" first origin needs {MIN_TRAINING_TIMES} of them for training."
        )
        if max_count <= 0:
            raise InsufficientDataError(f"{cause} Use a longer record, or fewer steps.")
        instruction = f"lower last to {max_count} or less"
        raise InsufficientDataError(cause, SuggestedOption("last", max_count, python_instruction=instruction))
    return candidate_times[-count:]


def _estimate_fold_runtime(setup: EmbeddingSetup, methods: tuple[str, ...], steps: int) -> float:
    """Return the approximate single-core runtime of `methods` at one origin time, in seconds."""
    selection_seconds = 3 * FIT_SECONDS * len(setup.table.names) * len(methods)
    forecasters = [create_forecaster(method=name) for name in methods if name != AUTOMATIC]
    if not forecasters:
        return selection_seconds
    problem = setup.build_problem(None, 1, steps, 0)
    return selection_seconds + sum(forecaster.estimate_runtime(problem) for forecaster in forecasters)


def _split_into_blocks(origin_times: FloatArray, timeline: Timeline) -> list[list[float]]:
    """Group consecutive origin times. A block ends before a new replicate starts, which needs a new model."""
    steps, blocks = timeline.shared_steps, []
    start_times = steps[[rows.start for rows in timeline.replicate_slices]]
    while len(origin_times):
        past_times = steps[steps <= origin_times[0]]
        length = BLOCK_FRACTION * len(np.unique(past_times)) if len(past_times) >= MIN_BLOCK_ROWS else 1
        block = origin_times[: max(int(length), 1)]
        block = block[block < start_times[start_times > block[0]].min(initial=np.inf)]
        blocks.append(block.tolist())
        origin_times = origin_times[len(block) :]
    return blocks


def _run_block(
    setup: EmbeddingSetup,
    has_target: BoolArray,
    factories: dict[str, Callable[[], Predictor]],
    times: list[float],
) -> list[_Fold]:
    """Run the folds at `times` in order, with predictors that keep the selections of the first."""
    predictors = {name: create_predictor() for name, create_predictor in factories.items()}
    return map_parallel(partial(_run_fold, setup, has_target, predictors), times, 0, "Backtest")


def _run_fold(
    setup: EmbeddingSetup, has_target: BoolArray, predictors: dict[str, Predictor], time: float
) -> _Fold:
    """Truncate the data after `time`, and run each predictor from every replicate's row at that time."""
    times = setup.table.timeline.shared_steps
    origins = np.flatnonzero(has_target & (times == time))
    last_rows = np.cumsum(times <= time)[origins] - 1  # `origins`, as rows of the truncated data
    forecasts, error_messages = np.full((len(origins), len(predictors), 3), np.nan), {}
    # Truncation can fail too. Deferring it records that error for each predictor.
    get_training_data = cache(partial(setup.truncate_after, time))
    for index, (name, predict) in enumerate(predictors.items()):
        try:
            forecasts[:, index] = predict(get_training_data(), last_rows)
        except InsufficientDataError as error:
            error_messages[name] = error.cause
    return _Fold(origins, forecasts, error_messages)


def _combine_folds(
    folds: list[_Fold], names: list[str], methods: tuple[str, ...]
) -> tuple[IntArray, dict[str, FloatArray], dict[str, str]]:
    """Keep the predictors that succeeded at over half of the origins, and the origins common to them.

    Returns those origins, the kept predictors' forecasts shaped (origins, 3), and the others' errors.
    """
    origins = np.concatenate([fold.origins for fold in folds])
    forecasts = np.concatenate([fold.forecasts for fold in folds])
    error_messages = {name: message for fold in folds for name, message in fold.error_messages.items()}
    has_forecast = ~np.isnan(forecasts[..., 0])
    is_kept = has_forecast.mean(axis=0) > 0.5
    is_common = has_forecast[:, is_kept].all(axis=1)
    kept = {name: forecasts[is_common, index] for index, name in enumerate(names) if is_kept[index]}
    if "persistence" not in kept or not kept.keys() & set(methods) or not is_common.any():
        cause = next(iter(error_messages.values()), "")
        raise InsufficientDataError(
            f"Too few forecasts could be made. {cause}".rstrip(),
            SuggestedOption("last", python_instruction="lower last"),
        )
    left_out = {
        name: error_messages.get(name, "The past is too short for it.") for name in names if name not in kept
    }
    return origins[is_common], kept, left_out
