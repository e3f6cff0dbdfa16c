"""Scenario exploration: the change in the forecast when drivers are shifted by a constant."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import ndtri

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.data.option_types import DataLike, GroupsLike, LagSpec, TargetLike
from edm_widgets.data.table import Table
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.embedding.remarks import collect_remarks
from edm_widgets.exceptions import InvalidTypeError
from edm_widgets.inference.scenario_model import fit_scenario_model
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel, StateSpace, validate_in_state
from edm_widgets.models.gaussian_process.posterior import map_in_batches
from edm_widgets.models.gaussian_process.simulation import perturb_states
from edm_widgets.preprocessing.transform import LOG_SCALE
from edm_widgets.results.annotated_frame import annotate_frame
from edm_widgets.validation import validate_float, validate_fraction, validate_integer

MAX_EXTRAPOLATION_RATIO = 1e6  # of a log-scale forecast to the observed maximum, so that exp stays finite
SUPPORT_QUANTILE = 0.99  # of the library's nearest-neighbour distances; a state beyond it is an extrapolation


def scenario(
    x: DataLike,
    *,
    change: Mapping[str, float],
    target: TargetLike = None,
    E: int | None = None,
    tau: int = 1,
    tp: int = 1,
    lags: LagSpec = None,
    growth: bool = False,
    groups: GroupsLike = None,
    period: float | None = None,
    level: float = 0.9,
) -> pd.DataFrame:
    """Estimate the effect on the target, at each time, of adding `change` to one or more drivers.

    The model is a Gaussian process with seasonal and trend regressors, so the effect is estimated from the
    drivers' anomalies. Every lag of a driver is shifted, and the rest of the state is held fixed. The
    estimate is a causal effect only if the driver is a cause.

    Parameters
    ----------
    x : list, ndarray, Series or DataFrame
        The time series, with one variable in each column. The index, if there is one, is time.
    change : mapping of str to float
        For each driver, the amount to add, in its own units.
    target : array_like or str, optional
        The series to forecast, or the name of a column. The default is the first column.
    E : int, optional
        The number of lags of each column. By default each column has one: that of its significant Granger
        test, or else its current value. The automatic forecast's lags are added if they reduce the
        predictive standard deviation by at least 15%. The result prints the coordinates.
    tau : int, default 1
        The embedding delay, in steps. It is positive, and lags look back in time.
    tp : int, default 1
        The forecast horizon, in steps. It is at least 1.
    lags : mapping of str to int or list of int, optional
        Each variable's lags, such as ``{"fish": [0, 1], "temperature": [3]}``. Replaces `E` and `tau`.
    growth : bool, default False
        Whether to forecast the target's growth rate, log(y[t] / y[t - 1]), instead of its value.
    groups : array_like or str, optional
        Each row's replicate, or the name of a column that holds it. Replicates share a library, and no
        state spans two of them.
    period : float, optional
        The seasonal period, in rows, or 0 for none. By default periods are detected from the dates and the
        spectrum.
    level : float, default 0.9
        The posterior probability of the interval on each effect.

    Returns
    -------
    DataFrame
        Indexed by the time that is forecast: the forecast without (`predicted`) and with (`nudged`) the
        change, their difference `effect` with its interval `lower` and `upper`, and `outside`.

    Notes
    -----
    The effect at state x is f(x + change) - f(x), for the posterior mean f. `outside` marks an
    extrapolation: a driver leaves its observed range, or the shifted state's nearest-neighbour distance
    exceeds the 99th percentile of the library's.

    References
    ----------
    .. [1] Deyle, E. R. et al. (2013). Predicting climate effects on Pacific sardine. PNAS 110, 6430-6435.
    .. [2] Munch, S. B., Poynor, V. & Arriaza, J. L. (2017). Circumventing structural uncertainty: a
       Bayesian perspective on nonlinear forecasting for ecology. Ecological Complexity 32, 134-143.

    Examples
    --------
    >>> effects = edm.scenario(edm.systems.pond(), target="fish", change={"temperature": 1.0}, growth=True)
    >>> round(float(effects.effect.median()), 2)  # the true effect is 0.15
    0.14
    """
    setup = EmbeddingSetup.from_input(x, target, groups, lags=lags, growth=growth)
    change_by_column = _validate_change(setup.table, change)
    level = validate_fraction("level", level)
    dynamics, column = fit_scenario_model(setup, E, tau, validate_integer("tp", tp), period)
    return compute_scenario_effects(dynamics, column, change_by_column, level)


def _validate_change(table: Table, change: object) -> dict[int, float]:
    """Return `change` keyed by column index."""
    if not isinstance(change, Mapping) or not change:
        example = {table.names[-1]: 1.0}
        raise InvalidTypeError(
            f"change must map each driver to the amount to add, such as change={example}, not {change!r:.60}."
        )
    return {
        table.get_column_index(name): validate_float(f"The change in {name}", amount, -np.inf)
        for name, amount in change.items()
    }


def compute_scenario_effects(
    dynamics: DynamicsModel, column: int, change: Mapping[int, float], level: float
) -> pd.DataFrame:
    """Return the result of `scenario` for the target `column`. `change` is keyed by column index."""
    state_space, transition = dynamics.state_space, dynamics.transitions[column]
    problem, table, scaler = state_space.problem, state_space.table, state_space.scales[column]
    validate_in_state(dynamics, change)
    inputs = state_space.build_inputs(problem.origins)
    perturbed_states = perturb_states(dynamics, inputs.states, change)

    def predict_batch(batch: slice) -> tuple[FloatArray, FloatArray, FloatArray]:
        batch_inputs = inputs.take_rows(batch)
        contrast = transition.process.predict_contrast(batch_inputs, perturbed_states[batch])
        return transition.predict_mean(batch_inputs), *contrast

    mean, contrast_mean, contrast_variance = map_in_batches(predict_batch, len(perturbed_states))
    perturbed_mean = mean + contrast_mean + transition.compute_prior_mean(perturbed_states - inputs.states)
    half_width = ndtri((1 + level) / 2) * np.sqrt(contrast_variance)
    max_score = np.nanmax(state_space.scaled_values[column]) + np.log(MAX_EXTRAPOLATION_RATIO) / scaler.sd
    max_score = max_score if scaler.kind == LOG_SCALE else np.inf
    predicted, perturbed, lower, upper = (
        table.take_column(column).clip_to_bounds(scaler.inverse_transform(np.minimum(values, max_score)))
        for values in (mean, perturbed_mean, perturbed_mean - half_width, perturbed_mean + half_width)
    )
    columns = {
        "predicted": predicted,
        "nudged": perturbed,
        "effect": perturbed - predicted,
        "lower": lower - predicted,
        "upper": upper - predicted,
        "outside": _flag_extrapolations(state_space, transition.training_rows, perturbed_states, change),
    }
    frame = table.timeline.build_frame(columns, problem.origins, problem.tp)
    remarks = [
        _format_effect_summary(table.names[column], frame),
        f"The state is {', '.join(problem.coordinate_labels)}.",
        *collect_remarks(problem),
    ]
    return annotate_frame(frame, remarks, 0)


def _flag_extrapolations(
    state_space: StateSpace,
    training_rows: IntArray,
    perturbed_states: FloatArray,
    change: Mapping[int, float],
) -> BoolArray:
    """Flag each origin at which a driver leaves its observed range, or the state leaves the data's support.

    A state leaves the support if its nearest-neighbour distance exceeds both SUPPORT_QUANTILE of the
    training states' and that of the unperturbed state.
    """
    origins, training_states = state_space.problem.origins, state_space.build_inputs(training_rows).states
    tree = KDTree(training_states)
    max_distance = np.quantile(tree.query(training_states, 2)[0][:, 1], SUPPORT_QUANTILE)
    unperturbed_distances = tree.query(state_space.build_inputs(origins).states)[0]
    is_outside = tree.query(perturbed_states)[0] > np.maximum(max_distance, unperturbed_distances + 1e-9)
    for column, lag in state_space.problem.coordinates:
        values = state_space.table.values[column]
        shifted = values[origins - lag] + change.get(column, 0)
        is_outside |= (shifted < np.nanmin(values)) | (shifted > np.nanmax(values))
    return is_outside


def _format_effect_summary(target_name: str, frame: pd.DataFrame) -> str:
    """State the median effect, and count the intervals that exclude 0, omitting the extrapolations."""
    inside = frame[~frame.outside]
    if inside.empty:
        return "Every nudged state lies outside those seen, so the effects are guesses. Try a smaller change."
    return (
        f"The median effect on {target_name} is {inside.effect.median():+z.3g}. Of the times within the"
        f" states seen ({len(inside):,}), {(inside.lower > 0).sum():,} show a clear rise and"
        f" {(inside.upper < 0).sum():,} a clear fall; {frame.outside.sum():,} more lie outside them."
    )
