"""Cross-validated forecast skill as a function of one option."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import (
    DataLike,
    FloatOrSequence,
    GroupsLike,
    IntOrSequence,
    RowSelection,
    TargetLike,
)
from edm_widgets.embedding.dimensions import DEFAULT_DIMENSIONS
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.remarks import collect_remarks
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.forecasting import smap
from edm_widgets.forecasting.forecaster import Forecaster
from edm_widgets.forecasting.registry import create_forecaster
from edm_widgets.kernels.skill import COUNT, MAE, RHO, RMSE
from edm_widgets.preprocessing.replicates import compute_within_replicate_rho, has_distinct_replicate_means
from edm_widgets.results.base import Result, format_fixed, format_settings
from edm_widgets.runtime.parallel import map_nested
from edm_widgets.validation import MAX_DIMENSION, check_resource_limits, is_sequence, to_value_list

# The columns of a scan's scores. Without replicates, the within-replicate rho is rho itself.
_SINGLE_SERIES_COLUMNS = np.array([RHO, MAE, RMSE, COUNT, RHO])


class ScanResult(Result):
    """The forecast skill at each value of one option.

    Attributes
    ----------
    vary : str
        The name of the option.
    values : ndarray
        Its values, in the order given.
    rho, mae, rmse : ndarray of float
        Pearson's correlation, the mean absolute error and the root mean square error at each value.
    n : ndarray of int
        The number of forecasts that were scored at each value.
    best : int or float
        The value with the highest rho, or the first of several that tie. If the replicates' means differ,
        the within-replicate rho decides.
    within : ScanResult
        The same scan, with rho computed after subtracting each replicate's means.
    settings : mapping
        The options that were held fixed.
    title : str
        The method and the target, such as "Simplex skill for sunspots".

    References
    ----------
    .. [1] Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
       measurement error in time series. Nature 344, 734-741.
    .. [2] Sugihara, G. (1994). Nonlinear forecasting for the classification of natural time series.
       Philosophical Transactions of the Royal Society A 348, 477-495.
    """

    title: str
    vary: str
    settings: Mapping[str, Any]
    values: np.ndarray
    rho: FloatArray
    mae: FloatArray
    rmse: FloatArray
    n: IntArray
    # The problems of the first and the last value, between which an automatic Theiler window may shrink.
    _problems: tuple[ForecastProblem, ...]
    _within_replicate_rho: FloatArray

    @classmethod
    def from_scores(
        cls,
        title: str,
        vary: str,
        settings: Mapping[str, object],
        values: Sequence[float],
        scores: ArrayLike,
        problems: tuple[ForecastProblem, ...],
    ) -> ScanResult:
        """Build the result from `scores` shaped (values, 5): rho, MAE, RMSE, n and within-replicate rho."""
        rho, mae, rmse, n, within_rho = np.array(scores).T
        fixed_settings = {name: value for name, value in settings.items() if name != vary}
        return cls(
            title,
            vary,
            fixed_settings,
            np.array(values),
            rho,
            mae,
            rmse,
            n.astype(np.int64),
            problems,
            within_rho,
        )

    @property
    def within(self) -> ScanResult:
        problems = tuple(problem.with_within_replicate_skill() for problem in self._problems)
        return replace(self, rho=self._within_replicate_rho, _problems=problems)

    @property
    def _reported_scan(self) -> ScanResult:
        """`within` if the replicates' means differ, and otherwise this scan."""
        return self.within if has_distinct_replicate_means(self._problems[0].setup.target) else self

    @property
    def best(self) -> Any:  # an int, except for theta
        rho = self._reported_scan.rho
        if np.isnan(rho).all():
            raise InvalidInputError(
                f"rho is undefined for every value of {self.vary}: no forecast has an observed target, or the"
                " forecasts or their targets are constant. Use more rows in which the target varies."
            )
        return self.values[np.argmax(rho >= np.nanmax(rho) - 1e-12)].item()

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the skill.

        Returns
        -------
        DataFrame
            The columns `rho`, `mae`, `rmse` and `n`, indexed by the option's values.
        """
        columns = {"rho": self.rho, "mae": self.mae, "rmse": self.rmse, "n": self.n}
        return pd.DataFrame(columns, index=pd.Index(self.values, name=self.vary))

    def format_summary(self) -> str:
        """State the best value and its rho.

        Returns
        -------
        str
            One clause. For `theiler` it gives rho at both extremes instead, because the smallest window has
            the most optimistic skill.
        """
        rho = self._reported_scan.rho
        if np.isnan(rho).all():
            return "rho is undefined throughout"
        if self.vary != "theiler":
            return f"best {self.vary} {self.best:g}, rho {format_fixed(np.nanmax(rho))}"
        extremes = self.values.argmin(), self.values.argmax()
        return "rho is " + " and ".join(
            f"{format_fixed(rho[i])} at theiler {self.values[i]}" for i in extremes
        )

    def __repr__(self) -> str:
        title = f"{self.title} against {self.vary} ({format_settings(self.settings)})"
        remarks = collect_remarks(*self._reported_scan._problems)
        return "\n".join([f"{title}: {self.format_summary()}", *remarks])


def scan(
    x: DataLike,
    *,
    E: IntOrSequence | None = None,
    tau: IntOrSequence = 1,
    tp: IntOrSequence = 1,
    theiler: IntOrSequence | None = None,
    theta: FloatOrSequence | None = None,
    target: TargetLike = None,
    library: RowSelection = None,
    predict: RowSelection = None,
    where: RowSelection = None,
    groups: GroupsLike = None,
    scale: bool = True,
    k: int | None = None,
    ridge: float = 0.0,
    method: str | None = None,
) -> ScanResult:
    """Compute the forecast skill at each value of one option: `E`, `tau`, `tp`, `theiler` or `theta`.

    The option that is given as a sequence varies, and each entry equals the direct call with that value.
    With no sequence and no `E`, it scans E from 1 to 10, as far as the data allow.

    Parameters
    ----------
    x : list, ndarray, Series or DataFrame
        The time series, with one variable in each column. The index, if there is one, is time.
    E : int or sequence of int, optional
        The embedding dimension. If another option varies, the default is 2 for one column and 1 for several.
    tau : int or sequence of int, default 1
        The embedding delay, in steps.
    tp : int or sequence of int, default 1
        The forecast horizon, in steps.
    theiler : int or sequence of int, optional
        The Theiler window, in steps. The default is the series' decorrelation time.
    theta : float or sequence of float, optional
        The S-map's localisation parameter. It selects the S-map.
    target : array_like or str, optional
        The series to forecast, or the name of a column. The default is the first column.
    library, predict : slice, list of slice or boolean mask, optional
        The training rows, and the rows to forecast from, numbered from 0. Each defaults to all rows.
    where : boolean mask, optional
        Restricts the library to the states at rows where it is true.
    groups : array_like or str, optional
        Each row's replicate, or the name of a column that holds it. Replicates share a library, and no
        state spans two of them.
    scale : bool, default True
        Whether to divide each column by its standard deviation over the library before computing distances.
    k : int, optional
        The number of neighbours in simplex projection. The default is the number of coordinates plus 1.
    ridge : float, default 0.0
        The S-map's ridge penalty on the standardised slopes. Values from 0.001 to 0.1 are typical.
    method : {"simplex", "smap", "gaussian_process"}, optional
        The forecasting method. The default is the S-map if `theta` is given, and otherwise simplex.

    Returns
    -------
    ScanResult
        The skill at each value, and the best value.

    References
    ----------
    .. [1] Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
       measurement error in time series. Nature 344, 734-741.
    .. [2] Sugihara, G. (1994). Nonlinear forecasting for the classification of natural time series.
       Philosophical Transactions of the Royal Society A 348, 477-495.

    Examples
    --------
    >>> edm.scan(edm.datasets.sunspots(), E=range(1, 9))
    Simplex skill for sunspots against E (tp 1, theiler 22): best E 3, rho 0.923
    A Theiler window of 22 was chosen from the data.
    """
    options: dict[str, Any] = {"E": E, "tau": tau, "tp": tp, "theiler": theiler, "theta": theta}
    sequence_names = [name for name, value in options.items() if is_sequence(value)]
    setup = EmbeddingSetup.from_input(
        x, target, groups, library=library, predict=predict, where=where, scale=scale
    )
    if not sequence_names and E is None:
        sequence_names = ["E"]
        options["E"] = filter_supported_values(setup, "E", DEFAULT_DIMENSIONS, options, k)
    if len(sequence_names) != 1:
        detail = f"{' and '.join(sequence_names)} are sequences" if sequence_names else "none is a sequence"
        raise InvalidInputError(
            f"scan varies exactly one option, but {detail}. Give one of E, tau, tp, theiler or theta as a"
            " sequence, such as E=range(1, 11)."
        )
    (vary,) = sequence_names
    values = to_value_list(vary, options[vary])
    forecaster = create_forecaster(
        theta=values[0] if vary == "theta" else options["theta"], ridge=ridge, k=k, method=method
    )
    if vary == "theta":
        return scan_theta(_build_problem(setup, options), values, ridge)
    return scan_option(setup, vary, values, options, forecaster)


def _build_problem(
    setup: EmbeddingSetup, options: Mapping[str, Any], k: int | None = None
) -> ForecastProblem:
    return setup.build_problem(options["E"], options["tau"], options["tp"], options["theiler"], k)


def filter_supported_values(
    setup: EmbeddingSetup,
    vary: str,
    values: Sequence[int],
    options: Mapping[str, object],
    k: int | None = None,
) -> list[int]:
    """Return the `values` of `vary` that leave enough library states.

    If none does, return the first, so that scanning it raises the error that explains why.
    """

    def has_enough_states(value: int) -> bool:
        problem = _build_problem(setup, {**options, vary: value}, k)
        return problem.has_enough_states(k or len(problem.offsets) + 1)

    max_value = MAX_DIMENSION // len(setup.table.names) if vary == "E" else math.inf
    return [value for value in values if value <= max_value and has_enough_states(value)] or [values[0]]


def scan_option(
    setup: EmbeddingSetup,
    vary: str,
    values: Sequence[int],
    options: Mapping[str, object],
    forecaster: Forecaster,
) -> ScanResult:
    """Score `forecaster` at each of `values` of `vary`. `options` holds E, tau, tp and theiler."""

    def build_problem(value: int) -> ForecastProblem:
        return _build_problem(setup, {**options, vary: value}, forecaster.k)

    def score_value(value: int) -> FloatArray:
        problem = last_problem if value == values[-1] else build_problem(value)
        if setup.table.timeline.groups is None:
            return forecaster.compute_skill_metrics(problem)[_SINGLE_SERIES_COLUMNS]
        return _compute_scores(problem, np.array(forecaster.compute_forecast(problem).predicted, ndmin=2))[0]

    last_problem = build_problem(values[-1])
    seconds = len(values) * forecaster.estimate_runtime(last_problem)
    check_resource_limits(
        "This scan", {vary: f"try fewer values of {vary}", "data": "use fewer rows"}, seconds=seconds
    )
    # The last values tend to take longest, so starting with them balances the threads.
    scores = map_nested(score_value, values[::-1], seconds, "Scan")[::-1]
    theiler_may_vary = last_problem.is_theiler_automatic and setup.automatic_theiler
    problems = (build_problem(values[0]), last_problem) if theiler_may_vary else (last_problem,)
    settings = {**problems[0].settings, **forecaster.options}
    return ScanResult.from_scores(
        _format_title(forecaster.name, setup), vary, settings, values, scores, problems
    )


def scan_theta(problem: ForecastProblem, thetas: Sequence[float], ridge: float) -> ScanResult:
    """Score the S-map at each of `thetas` in one pass, which shares the distances between them."""
    scores = _compute_scores(problem, smap.fit_local_models(problem, thetas, ridge)[:, 0])
    title = _format_title(smap.SmapForecaster.name, problem.setup)
    return ScanResult.from_scores(
        title, "theta", {**problem.settings, "ridge": ridge}, thetas, scores, (problem,)
    )


def _format_title(method_name: str, setup: EmbeddingSetup) -> str:
    return f"{method_name[0].upper()}{method_name[1:]} skill for {setup.target.names[0]}"


def _compute_scores(problem: ForecastProblem, predicted: FloatArray) -> FloatArray:
    """Return rho, MAE, RMSE, n and within-replicate rho for each row of `predicted`: (rows, 5)."""
    metrics = problem.compute_skill(predicted)
    timeline = problem.setup.table.timeline
    if timeline.groups is None:
        return metrics[:, _SINGLE_SERIES_COLUMNS]
    observed = problem.targets[problem.origins][None]
    within_rho = compute_within_replicate_rho(
        predicted, observed, timeline.replicate_indices[problem.origins]
    )
    return np.column_stack([metrics, within_rho])
