"""Causal network inference: conditional Granger tests of every ordered pair, with false discovery control."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import cache, partial
from itertools import permutations

import numpy as np
import pandas as pd

from edm_widgets.data.option_types import DataLike, GroupsLike, IntOrSequence
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_tables
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.inference import messages
from edm_widgets.inference.compositions import find_compositional_pairs
from edm_widgets.inference.directed_pair import DirectedPair, NamePair
from edm_widgets.inference.granger import GrangerModel, GrangerResult
from edm_widgets.inference.indirect_links import find_indirect_explanation
from edm_widgets.inference.lags import RequestedLags, select_granger_lags, validate_requested_lags
from edm_widgets.inference.p_values import compute_q_values
from edm_widgets.inference.preprocessed_series import (
    PreprocessedSeries,
    preprocess_series,
    validate_period_and_trend,
)
from edm_widgets.inference.reasons import Reason, ReasonCode, UntestableError
from edm_widgets.inference.verdict import INCONCLUSIVE, SUPPORTED, UNSUPPORTED
from edm_widgets.models import calibration
from edm_widgets.results.base import Result
from edm_widgets.runtime.executors import map_on_executor, validate_executor
from edm_widgets.validation import check_resource_limits, validate_fraction

MAX_VARIABLES = 1000  # about a million links
SECONDS_PER_PAIR_AND_ROW = 5e-6  # approximate
MAX_LISTED_LINKS = 20  # in the printed summary
COLUMNS = [
    "cause",
    "effect",
    "verdict",
    "p_value",
    "q_value",
    "lag",
    "sign",
    "improvement",
    "detectable",
    "reason",
]

type LinkRow = tuple[str, str, str, float, float, int, int, float, float, str]  # the values of COLUMNS


class NetworkResult(Result):
    """The result of `network`: a verdict on every ordered pair of variables.

    Attributes
    ----------
    links : DataFrame
        One row for each `cause` and `effect`. The columns `verdict`, `p_value`, `lag`, `sign`, `improvement`,
        `detectable` and `reason` are as in `LinkResult`, for the Granger test alone. `q_value` is the lowest
        false discovery rate at which the link is significant; its improvement must also reach 0.01. A pair
        that could not be tested has NaN statistics, and a lag and sign of 0.
    supported : DataFrame
        The rows of `links` whose verdict is "supported".
    reason_codes : Series
        The `reason_code` of each row of `links`, as in `Verdict`.
    variables : tuple of str
        The names of the variables.
    rate : float
        The false discovery rate: the expected fraction of false links among the supported ones.

    References
    ----------
    Benjamini, Y. & Hochberg, Y. (1995). Controlling the false discovery rate: a practical and powerful
    approach to multiple testing. Journal of the Royal Statistical Society B 57: 289-300.
    """

    variables: tuple[str, ...]
    rate: float
    _rows: tuple[LinkRow, ...]
    _reason_codes: tuple[ReasonCode, ...]
    _footnote: str

    @property
    def links(self) -> pd.DataFrame:
        return pd.DataFrame(self._rows, columns=COLUMNS)

    @property
    def supported(self) -> pd.DataFrame:
        links = self.links
        return links[links.verdict == SUPPORTED]

    @property
    def reason_codes(self) -> pd.Series:
        return pd.Series([code.value for code in self._reason_codes], name="reason_code")

    def __repr__(self) -> str:
        links, supported = self.links, self.supported.sort_values("q_value", kind="stable")
        inconclusive_count = int(np.sum(links.verdict == INCONCLUSIVE))
        lines = [
            f"Of {len(links):,} possible links among {len(self.variables)} variables, {len(supported):,}"
            f" supported and {inconclusive_count:,} inconclusive, at a false discovery rate of"
            f" {self.rate:.3g}."
        ]
        lines += [
            f"  {messages.format_link_claim(link.cause, link.effect)} {'up' if link.sign > 0 else 'down'} at"
            f" lag {link.lag} ({messages.format_p_value(link.q_value, 'q')})"
            for link in supported[:MAX_LISTED_LINKS].sort_index().itertuples()
        ]
        if len(supported) > MAX_LISTED_LINKS:
            lines.append(f"  and {len(supported) - MAX_LISTED_LINKS:,} more")
        untested_reasons = links.reason[links.p_value.isna()].unique()[:MAX_LISTED_LINKS]
        return "\n".join([*lines, *untested_reasons, self._footnote]).strip()


def network(
    x: DataLike,
    *,
    rate: float = calibration.DEFAULT_FALSE_DISCOVERY_RATE,
    direct: bool = True,
    tp: IntOrSequence | None = None,
    period: float | None = None,
    trend: bool = True,
    groups: GroupsLike = None,
    executor: Executor | None = None,
) -> NetworkResult:
    """Test every ordered pair of columns for Granger causality, conditional on all the other columns.

    A link is supported if the cause's lags improve a nonlinear forecast of the effect that may already use
    every other variable. So a chain or a common driver creates no link, provided that the mediator or driver
    is among the columns and has little measurement error. Cross mapping cannot condition on other variables,
    and is not used. Links at lag 0 are inconclusive, as are links between columns with a constant sum, such
    as proportions. docs/verdicts.md gives the method.

    Parameters
    ----------
    x : DataFrame or array_like of shape (rows, variables)
        From 2 to 1,000 time series.
    rate : float, default 0.08
        The false discovery rate: the expected fraction of false links among the supported ones.
    direct : bool, default True
        Whether to condition on the other columns. If False, chains and common drivers create links too.
    tp : int or sequence of int, optional
        The lags of the cause to select from, negative in the past. The default is every past step up to
        8 times the effect's estimated delay.
    period : float, optional
        The length of a known cycle in rows, such as 12, or 0 for no seasonality. By default it is detected
        from the dates and the spectrum.
    trend : bool, default True
        Whether to detect and remove trends. If False, slow changes count as dynamics.
    groups : array_like or str, optional
        The replicate label of each row, or the name of the column that holds them.
    executor : concurrent.futures.Executor, optional
        Runs one job for each effect. It does not change the result.

    Returns
    -------
    NetworkResult
        The verdict and the statistics of every link.

    Notes
    -----
    With the m p-values in ascending order, ``q[i] = min(m * p[j] / j for j >= i)``. A link is a discovery if
    ``q <= rate`` and its partial R² is at least 0.01.

    References
    ----------
    Granger, C. W. J. (1969). Investigating causal relations by econometric models and cross-spectral methods.
    Econometrica 37: 424-438.

    Benjamini, Y. & Hochberg, Y. (1995). Controlling the false discovery rate: a practical and powerful
    approach to multiple testing. Journal of the Royal Statistical Society B 57: 289-300.

    Examples
    --------
    >>> edm.network(edm.systems.meadow())
    Of 20 possible links among 5 variables, 5 supported and 0 inconclusive, at a false discovery rate of 0.08.
      rain drives grass up at lag -1 (q < 0.001)
      rain drives snails up at lag -1 (q < 0.001)
      grass drives voles up at lag -2 (q < 0.001)
      voles drives owls up at lag -1 (q < 0.001)
      owls drives voles down at lag -1 (q < 0.001)
    """
    (table,) = build_tables(groups, x=x)
    rate = validate_fraction("rate", rate, calibration.DEFAULT_FALSE_DISCOVERY_RATE)
    validate_executor(executor)
    statistics = compute_network_statistics(table, direct, tp, period, trend, executor=executor)
    return decide_network_links(statistics, rate)


class NetworkStatistics(Result):
    """The Granger tests of every ordered pair, before a false discovery rate is applied."""

    variables: tuple[str, ...]
    is_conditional: bool
    requested_lags: RequestedLags
    tested_pairs: Mapping[NamePair, DirectedPair]
    untestable_variables: Mapping[str, Reason]
    compositional_pairs: Mapping[NamePair, Reason]
    sparse_variables: tuple[str, ...]  # those with too many gaps to be conditioned on throughout
    table_notes: tuple[str, ...]

    def get_untested_reason(self, pair: NamePair) -> Reason | None:
        cause, effect = pair
        variables = self.untestable_variables
        return variables.get(cause) or variables.get(effect) or self.compositional_pairs.get(pair)

    def format_untested_reason(self, pair: NamePair) -> str:
        """Return why `pair` could not be tested, or "" if there is no such reason."""
        reason = self.get_untested_reason(pair)
        return messages.format_reason(reason) if reason else ""

    def format_untested_reasons(self) -> list[str]:
        """Return each distinct explanation of why variables or pairs could not be tested."""
        reasons = [*self.untestable_variables.values(), *self.compositional_pairs.values()]
        return list(dict.fromkeys(map(messages.format_reason, reasons)))


def compute_network_statistics(
    table: Table,
    direct: bool,
    tp: IntOrSequence | None,
    period: float | None,
    trend: bool,
    keep_residuals: bool = False,
    executor: Executor | None = None,
) -> NetworkStatistics:
    """Run the Granger tests of `network`.

    `keep_residuals` retains the arrays of the added-variable plots, which take memory for each pair and row.
    """
    period, trend = validate_period_and_trend(period, trend)
    lags = validate_requested_lags(tp)
    names = table.names
    _check_network_size(table, keep_residuals, is_local=executor is None)
    variables = [preprocess_series(table.take_column(index), period, trend) for index in range(len(names))]
    untestable = {series.name: series.untestable_reason for series in variables if series.untestable_reason}
    compositional_pairs = {
        (names[i], names[j]): reason
        for (i, j), reason in find_compositional_pairs([series.table for series in variables]).items()
    }
    testable = [series for series in variables if not series.untestable_reason]
    given = [series for series in variables if series.untestable_reason and series.has_enough_coverage]

    effects = testable if len(testable) > 1 else []
    for series in effects:
        _ = series.basis, series.time_terms  # fill the caches, or every job that gets a copy recomputes them
    job = partial(_test_causes_of_effect, testable, given, direct, lags, keep_residuals)
    job_results = map_on_executor(executor, job, range(len(effects)), "Testing links")
    results_by_effect = {}
    for effect, job_result in zip(effects, job_results, strict=True):
        if isinstance(job_result, Reason):
            untestable[effect.name] = job_result
        else:
            results_by_effect[effect] = job_result
    tested_pairs = {
        (x.name, y.name): DirectedPair(x, y, results_by_effect[y][x.name], results_by_effect[x][y.name])
        for x, y in permutations(results_by_effect, 2)
        if (x.name, y.name) not in compositional_pairs
    }
    return NetworkStatistics(
        variables=names,
        is_conditional=direct,
        requested_lags=lags,
        tested_pairs=tested_pairs,
        untestable_variables=untestable,
        compositional_pairs=compositional_pairs,
        sparse_variables=_find_sparse_variables(table),
        table_notes=tuple(table.notes),
    )


def _check_network_size(table: Table, keep_residuals: bool, is_local: bool) -> None:
    """Raise if `table` has too few or too many variables, or exceeds the limits on time and memory."""
    variable_count = len(table.names)
    if not 2 <= variable_count <= MAX_VARIABLES:
        raise InvalidInputError(
            f"A network takes from 2 to {MAX_VARIABLES:,} variables, one in each column, but the data have"
            f" {variable_count}."
        )
    cell_count = variable_count**2 * len(table.timeline)
    advice = {"data": "use fewer variables or rows"}
    seconds = SECONDS_PER_PAIR_AND_ROW * cell_count if is_local else 0
    check_resource_limits("This network", advice | {"executor": "use an executor"}, seconds=seconds)
    check_resource_limits("This network", advice, cells=3 * cell_count if keep_residuals else 0)


def _test_causes_of_effect(
    variables: list[PreprocessedSeries],
    given: list[PreprocessedSeries],
    is_conditional: bool,
    requested_lags: RequestedLags,
    keep_residuals: bool,
    effect_index: int,
) -> dict[str, GrangerResult] | Reason:
    """Return the test of each other variable on `variables[effect_index]`, by name, or why there is none."""
    effect, causes = variables[effect_index], variables[:effect_index] + variables[effect_index + 1 :]
    lags = select_granger_lags(effect, None, requested_lags)
    try:
        if is_conditional:
            model = GrangerModel(effect, causes, lags, given)
            results = (model.test_cause(index) for index in range(len(causes)))
        else:
            results = (GrangerModel(effect, [cause], lags).test_cause(0) for cause in causes)
        return {
            cause.name: result if keep_residuals else result.drop_plot_residuals()
            for cause, result in zip(causes, results, strict=True)
        }
    except UntestableError as error:
        return error.reason


def _find_sparse_variables(table: Table) -> tuple[str, ...]:
    """Return the variables with under MIN_COVERAGE of the most complete one's number of observed values."""
    counts = np.sum(~np.isnan(table.values), axis=1)
    min_count = calibration.MIN_COVERAGE * counts.max()
    return tuple(name for name, count in zip(table.names, counts, strict=True) if count < min_count)


def decide_network_links(statistics: NetworkStatistics, rate: float) -> NetworkResult:
    """Apply the Benjamini-Hochberg procedure at the false discovery `rate`, and give each link a verdict."""
    tested = statistics.tested_pairs
    p_values = np.array([pair.forward.p_value for pair in tested.values()])
    q_values = dict(zip(tested, compute_q_values(p_values).tolist(), strict=True))
    p_threshold = rate * max(1, sum(q_value <= rate for q_value in q_values.values())) / max(1, len(tested))
    discoveries = {
        names: pair.forward
        for names, pair in tested.items()
        if q_values[names] <= rate and not pair.forward.is_negligible
    }
    caveat = messages.format_network_caveat(statistics.is_conditional, statistics.sparse_variables)
    notes = messages.format_network_notes(statistics.requested_lags, statistics.table_notes)
    format_shared_reason = cache(messages.format_reason)  # many untested links share one string
    rows: list[LinkRow] = []
    reason_codes = []
    for names in permutations(statistics.variables, 2):
        if reason := statistics.get_untested_reason(names):
            rows.append(
                (*names, INCONCLUSIVE, np.nan, np.nan, 0, 0, np.nan, np.nan, format_shared_reason(reason))
            )
        else:
            verdict, reason = _decide_link(statistics, names, discoveries)
            granger = tested[names].forward
            detectable_r2 = granger.compute_detectable_r2(p_threshold)
            text = messages.format_network_link_reason(tested[names], reason, detectable_r2, caveat, notes)
            numbers = granger.p_value, q_values[names], granger.lag, granger.sign, granger.partial_r2
            rows.append((*names, verdict, *numbers, detectable_r2, text))
        reason_codes.append(reason.code)
    footnote = f"{caveat} {notes}".strip()
    return NetworkResult(statistics.variables, rate, tuple(rows), tuple(reason_codes), footnote)


def _decide_link(
    statistics: NetworkStatistics, names: NamePair, discoveries: Mapping[NamePair, GrangerResult]
) -> tuple[str, Reason]:
    """Return the verdict on one tested pair, and its reason."""
    pair, is_discovery = statistics.tested_pairs[names], names in discoveries
    reason = pair.find_inconclusive_reason(is_discovery)
    if not reason and is_discovery and statistics.is_conditional:
        reason = find_indirect_explanation(names, discoveries, statistics.variables)
    if reason:
        return INCONCLUSIVE, reason
    if is_discovery:
        return SUPPORTED, Reason(ReasonCode.SIGNIFICANT)
    if pair.forward.p_value <= calibration.ALPHA and not pair.forward.is_negligible:
        return UNSUPPORTED, Reason(ReasonCode.NOT_SIGNIFICANT_AFTER_FDR)
    return UNSUPPORTED, pair.get_unsupported_reason()
