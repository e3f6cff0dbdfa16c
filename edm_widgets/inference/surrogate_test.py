"""A plain surrogate test of one statistic, without the safeguards of the tests that give verdicts."""

from dataclasses import replace

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.table_builder import build_table_pair, build_tables
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.remarks import collect_remarks
from edm_widgets.embedding.search import NeighbourSearcher
from edm_widgets.inference import messages
from edm_widgets.inference.p_values import compute_rank_p_value
from edm_widgets.inference.smap_gain import SmapGainEvaluator
from edm_widgets.inference.surrogates import NORMAL_IAAFT, SURROGATE_KINDS, surrogates
from edm_widgets.results.base import Result, format_fixed


class SurrogateTestResult(Result):
    """The result of `surrogate_test`.

    Attributes
    ----------
    statistic_name : str
        A label for the statistic, such as "x drives y: rho".
    kind : str
        The kind of surrogate.
    statistic : float
        The statistic of the data.
    null_statistics : ndarray of shape (count,)
        The statistic of each surrogate.
    surrogates : ndarray of shape (count, rows)
        The surrogates of `x`.
    p_value : float
        The one-sided Monte Carlo p-value.
    theiler : int
        The Theiler window that was used.

    References
    ----------
    Schreiber, T. & Schmitz, A. (1996). Improved surrogate data for nonlinearity tests. Physical Review
    Letters 77: 635-638.
    """

    statistic_name: str
    kind: str
    statistic: float
    null_statistics: FloatArray
    surrogates: FloatArray
    _problem: ForecastProblem

    @property
    def theiler(self) -> int:
        return self._problem.theiler

    @property
    def p_value(self) -> float:
        return compute_rank_p_value(self.statistic, self.null_statistics)

    def take_first_surrogates(self, count: int) -> SurrogateTestResult:
        """Return the same test with only its first `count` surrogates."""
        return replace(self, null_statistics=self.null_statistics[:count], surrogates=self.surrogates[:count])

    def __repr__(self) -> str:
        summary = (
            f"{self.statistic_name} {format_fixed(self.statistic)} against {len(self.null_statistics)}"
            f" {SURROGATE_KINDS[self.kind].label} surrogates: p {self.p_value:.3f}"
        )
        return "\n".join([summary, *collect_remarks(self._problem)])


def surrogate_test(
    x: DataLike,
    y: DataLike | None = None,
    *,
    kind: str = NORMAL_IAAFT,
    count: int = 99,
    E: int = 2,
    tau: int = 1,
    tp: int | None = None,
    theiler: int | None = None,
    period: float | None = None,
    seed: int | None = 0,
    groups: GroupsLike = None,
) -> SurrogateTestResult:
    """Compare one statistic with its distribution on surrogates of `x`, and give a p-value but no verdict.

    For one series, the statistic is the S-map's gain: its relative reduction of the linear model's RMSE, at
    the best theta. For a pair, it is the cross-map skill for "x drives y". An unsuitable `kind` gives false
    positives, and this function exists to demonstrate that. To support a claim, use `nonlinearity_test` or
    `causality_test`.

    Parameters
    ----------
    x : array_like or Series
        The series that is replaced by surrogates. In a pair, it is the cause.
    y : array_like or Series, optional
        The effect, whose states estimate `x`.
    kind : str, default "normal_iaaft"
        The kind of surrogate, as in `surrogates`. The default holds its false positive rate on skewed linear
        noise.
    count : int, default 99
        The number of surrogates.
    E : int, default 2
        The embedding dimension.
    tau : int, default 1
        The embedding delay.
    tp : int, optional
        The forecast horizon, or the lag of the cause. The default is 1 for one series, and 0 for a pair.
    theiler : int, optional
        The Theiler window. By default it is estimated from the autocorrelation.
    period : float, optional
        The length of one cycle in rows, for "seasonal" surrogates. The default is the calendar's.
    seed : int or None, default 0
        The seed of the surrogates. None draws a new one.
    groups : array_like or str, optional
        The replicate label of each row, or the name of the column that holds them.

    Returns
    -------
    SurrogateTestResult
        The statistic, its null distribution and the p-value.

    Notes
    -----
    The p-value is ``(1 + sum(null_statistics >= statistic)) / (1 + count)``.

    References
    ----------
    Schreiber, T. & Schmitz, A. (1996). Improved surrogate data for nonlinearity tests. Physical Review
    Letters 77: 635-638.

    Examples
    --------
    >>> pair = edm.systems.seasonal_pair()
    >>> edm.surrogate_test(pair.x, pair.y, kind="shuffle").p_value
    0.01
    """
    table, *effects = (
        build_tables(groups, x=x) if y is None else build_table_pair(x, y, groups, "surrogate_test")
    )
    surrogate_values = surrogates(table, kind, count, seed=seed, period=period)
    series = np.vstack([table.values, surrogate_values])
    if effects:
        setup = EmbeddingSetup.from_tables(effects[0], table).adjust_for_replicate_means()
        problem = setup.build_problem(E, tau, tp or 0, theiler)
        targets = table.timeline.shift_values(series.T, problem.tp)
        statistics = NeighbourSearcher(problem, None, targets).compute_rho()
        statistic_name = f"{messages.format_link_claim(table.names[0], effects[0].names[0])}: rho"
    else:
        evaluator = SmapGainEvaluator(table, E, None, tau, 1 if tp is None else tp, theiler)
        problem = evaluator.problems[0]
        statistics = evaluator.compute_sampled_gains(series)
        statistic_name = f"S-map gain for {table.names[0]}"
    return SurrogateTestResult(
        statistic_name, kind.lower(), float(statistics[0]), statistics[1:], surrogate_values, problem
    )
