"""The pairwise causality test: Granger causality and cross mapping, combined by weighted Bonferroni."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike, GroupsLike, IntOrSequence
from edm_widgets.data.reproducible_math import resolve_seed
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_pair_with_covariates
from edm_widgets.embedding.coordinates import validate_embedding
from edm_widgets.embedding.search import NeighbourSearcher
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.inference import messages
from edm_widgets.inference.classic_ccm_test import run_classic_ccm_test
from edm_widgets.inference.compositions import find_compositional_pairs
from edm_widgets.inference.crossmap_test import CrossMapTest
from edm_widgets.inference.directed_pair import DirectedPair
from edm_widgets.inference.granger import GrangerModel
from edm_widgets.inference.lags import RequestedLags, select_granger_lags, validate_requested_lags
from edm_widgets.inference.p_values import build_evidence_weights, combine_p_values
from edm_widgets.inference.preprocessed_series import (
    PreprocessedSeries,
    preprocess_series,
    validate_period_and_trend,
)
from edm_widgets.inference.reasons import (
    CROSSMAP_EVIDENCE,
    REGRESSION_EVIDENCE,
    CrossMapExclusion,
    Reason,
    ReasonCode,
    UntestableError,
)
from edm_widgets.inference.verdict import (
    INCONCLUSIVE,
    SUPPORTED,
    UNSUPPORTED,
    Verdict,
    build_untested_verdict,
)
from edm_widgets.models import calibration
from edm_widgets.results.base import Result
from edm_widgets.validation import is_sequence, validate_integer

MIN_SURROGATE_COUNT = 39


class LinkResult(Verdict):
    """The `Verdict` on one direction of a causal link.

    The keys of `p_values` are "forecast improvement", for the Granger test, and "cross mapping". `statistic`
    is the maximum cross-map skill over the requested E and the requested lags that are not in the future.

    Attributes
    ----------
    tested : ndarray of shape (rows,)
        The cause as it was cross mapped: its normal scores, without trend or deterministic cycles, at each
        row of the time grid.
    rho : float
        The cross-map skill for `tested` at `lag`.
    lag : int
        Negative in the past. It is the Granger test's best lag if that test is evidence, and otherwise the
        lag at which cross-map skill peaks.
    sign : int
        1 if a larger cause is followed by a larger effect on average, -1 if not, and 0 if no test was run.
    improvement : float
        The cause's partial R², adjusted for chance: the fraction of the forecast's squared error that it
        removes. Under 0.01 it does not count as evidence.
    detectable : float
        The smallest `improvement` that these data would reveal with 80% power, at the first lag.
    classic : Verdict or None
        The cross-mapping test as it is usually published, if `classic=True`.
    best_rho_by_lag : mapping of int to float
        The maximum cross-map skill over E, for each lag that was searched.

    References
    ----------
    Granger, C. W. J. (1969). Investigating causal relations by econometric models and cross-spectral methods.
    Econometrica 37: 424-438.

    Sugihara, G. et al. (2012). Detecting causality in complex ecosystems. Science 338: 496-500.
    """

    tested: FloatArray
    rho: float = np.nan
    lag: int = 0
    sign: int = 0
    improvement: float = np.nan
    detectable: float = np.nan
    classic: Verdict | None = None
    best_rho_by_lag: Mapping[int, float] = field(default_factory=dict)

    def __repr__(self) -> str:
        return super().__repr__() + ("" if self.classic is None else f"\n{self.classic!r}")


class CausalityResult(Result):
    """The result of `causality_test`.

    Attributes
    ----------
    x_drives_y, y_drives_x : LinkResult
        The verdict on each direction.

    References
    ----------
    Granger, C. W. J. (1969). Investigating causal relations by econometric models and cross-spectral methods.
    Econometrica 37: 424-438.

    Sugihara, G. et al. (2012). Detecting causality in complex ecosystems. Science 338: 496-500.
    """

    x_drives_y: LinkResult
    y_drives_x: LinkResult

    def __repr__(self) -> str:
        return f"{self.x_drives_y!r}\n{self.y_drives_x!r}"


def causality_test(
    x: DataLike,
    y: DataLike,
    *,
    given: DataLike | None = None,
    E: IntOrSequence | None = None,
    tau: int | None = None,
    tp: IntOrSequence | None = None,
    theiler: int | None = None,
    period: float | None = None,
    trend: bool = True,
    classic: bool = False,
    count: int = 199,
    seed: int | None = 0,
    groups: GroupsLike = None,
) -> CausalityResult:
    """Test whether x drives y, and whether y drives x.

    Two tests are combined at a significance level of 5%, and either can support a link. A nonlinear
    conditional Granger test ("forecast improvement") asks whether the cause's lags improve a forecast of the
    effect from its own lags, seasonal and trend terms, and `given`. A test of convergent cross mapping asks
    whether the effect's states estimate the cause better than they estimate surrogates of it.
    docs/verdicts.md gives the method and its limitations.

    Parameters
    ----------
    x, y : array_like or Series
        The two time series.
    given : array_like, Series or DataFrame, optional
        Measured drivers to condition on, such as the weather. Cross mapping cannot condition, so it is then
        reported but not counted. Times at which one is missing are omitted. If x and y are proportions, pass
        the other parts here: variables with a constant sum are then detected, and their links are
        inconclusive.
    E : int or sequence of int, optional
        The embedding dimensions that cross mapping selects from. The default is 1 to 6.
    tau : int, optional
        The embedding delay. The default is estimated from the effect's autocorrelation.
    tp : int or sequence of int, optional
        The lags of the cause to select from, negative in the past. The default is every past step up to
        8 tau. Positive lags are cross mapped but are not evidence, and are an error if there is no other.
        Dependence at lag 0 has no direction, so a link that is found there is inconclusive. The exception is
        `tp=0` alone, which assumes that x precedes y within a step, so that x may drive y.
    theiler : int, optional
        The Theiler window of cross mapping. The default is that of `ccm`.
    period : float, optional
        The length of a known cycle in rows, such as 12, or 0 for no seasonality. By default it is detected
        from the dates and the spectrum.
    trend : bool, default True
        Whether to detect and remove a trend. If False, slow changes count as dynamics.
    classic : bool, default False
        Whether to run the usual published cross-mapping test too, as each link's `classic`.
    count : int, default 199
        The number of surrogates, at least 39.
    seed : int or None, default 0
        The seed of the surrogates and random libraries. None draws a new one.
    groups : array_like or str, optional
        The replicate label of each row, or the name of a column of `given` that holds them.

    Returns
    -------
    CausalityResult
        A `LinkResult` for each direction.

    Notes
    -----
    The combined p-value is ``min(1, p_granger / 0.9, p_crossmap / 0.1)``. If the data rule out cross mapping
    (`given`, a unit root or strong trend, or under 100 values), it is ``p_granger``. If a significant cross
    map has another explanation, such as a peak at a positive lag, it is ``min(1, p_granger / 0.9)``.

    References
    ----------
    Granger, C. W. J. (1969). Investigating causal relations by econometric models and cross-spectral methods.
    Econometrica 37: 424-438.

    Sugihara, G. et al. (2012). Detecting causality in complex ecosystems. Science 338: 496-500.

    Ye, H., Deyle, E. R., Gilarranz, L. J. & Sugihara, G. (2015). Distinguishing time-delayed causal
    interactions using convergent cross mapping. Scientific Reports 5: 14750.

    Examples
    --------
    >>> pair = edm.systems.coupled_logistic(n=300, y_on_x=0)
    >>> result = edm.causality_test(pair.x, pair.y)
    >>> result.x_drives_y.verdict, result.y_drives_x.verdict
    ('supported', 'unsupported')
    >>> result.x_drives_y.evidence
    ('forecast improvement', 'cross mapping')
    >>> print(result.y_drives_x.reason_code)
    not_significant
    """
    period, trend = validate_period_and_trend(period, trend)
    tables = build_pair_with_covariates(x, y, given, groups, "causality_test")
    if tau is not None:
        tau = validate_embedding(tables[0], 1, tau)[1]
    lags = validate_requested_lags(tp)
    count = validate_integer("count", count, MIN_SURROGATE_COUNT)
    options = CausalityOptions(E, tau, lags, theiler, count, resolve_seed(seed), period, classic)
    test = PairwiseCausalityTest(tables, trend, options)
    return CausalityResult(test.test_direction(0), test.test_direction(1))


@dataclass(frozen=True)
class CausalityOptions:
    """The options of `causality_test`, after validation."""

    E: IntOrSequence | None = None
    tau: int | None = None
    tp: RequestedLags = None
    theiler: int | None = None
    count: int = 199
    seed: int = 0
    period: float | None = None
    classic: bool = False


class PairwiseCausalityTest:
    """The preprocessing and the Granger tests, which both directions share.

    `tables` holds the pair, and then the conditioning variables.
    """

    def __init__(self, tables: list[Table], trend: bool, options: CausalityOptions) -> None:
        self.options = options
        x, y, *self.given = (preprocess_series(table, options.period, trend) for table in tables)
        self.series = [  # a cycle that is strong in one series may be too weak to detect alone in the other
            preprocess_series(series.table, options.period, trend, other.periods)
            if set(other.periods) - set(series.periods)
            else series
            for series, other in ((x, y), (y, x))
        ]
        self.untestable_reason = (
            x.untestable_reason or y.untestable_reason or find_compositional_pairs(tables).get((0, 1))
        )
        self.directed_pairs: list[DirectedPair] = []
        if not self.untestable_reason:
            try:
                self.directed_pairs = self._run_granger_tests()
            except UntestableError as error:
                self.untestable_reason = error.reason

    def _run_granger_tests(self) -> list[DirectedPair]:
        """Return the directions x to y and y to x."""
        (x, y), options = self.series, self.options
        forward, reverse = (
            GrangerModel(
                effect, [cause], select_granger_lags(effect, options.tau, options.tp), self.given
            ).test_cause(0)
            for cause, effect in ((x, y), (y, x))
        )
        return [
            DirectedPair(x, y, forward, reverse, is_direction_assumed=options.tp == (0,)),
            DirectedPair(y, x, reverse, forward),
        ]

    def test_direction(self, cause_index: int) -> LinkResult:
        """Run the cross-map test, and decide whether series `cause_index` (0 or 1) drives the other."""
        cause, effect, options = self.series[cause_index], self.series[1 - cause_index], self.options
        claim = messages.format_link_claim(cause.name, effect.name)
        null = messages.format_link_null(cause.name, effect.name, (series.name for series in self.given))

        def build_untested_link(reason: Reason) -> LinkResult:
            return build_untested_verdict(
                LinkResult, claim, null, reason, series_count=2, tested=cause.anomalies
            )

        if self.untestable_reason:
            return build_untested_link(self.untestable_reason)
        try:
            crossmap = CrossMapTest(
                cause,
                effect,
                options.E,
                options.tau,
                options.tp,
                options.theiler,
                options.count,
                options.seed,
            )
        except InsufficientDataError:
            return build_untested_link(Reason(ReasonCode.TOO_FEW_STATES))

        pair = self.directed_pairs[cause_index]
        granger = pair.forward
        p_values = {REGRESSION_EVIDENCE: granger.p_value, CROSSMAP_EVIDENCE: crossmap.p_value}
        weights = build_evidence_weights(CROSSMAP_EVIDENCE)
        if exclusion := self.find_crossmap_exclusion():
            weights = {REGRESSION_EVIDENCE: 1.0}
        elif exclusion := _find_alternative_explanation(pair, crossmap):
            del weights[
                CROSSMAP_EVIDENCE
            ]  # excluded after seeing its result, so its weight is not reassigned
        p_value, evidence = combine_p_values(p_values, weights)
        if granger.is_negligible:
            evidence = tuple(name for name in evidence if name != REGRESSION_EVIDENCE)
        verdict, reason = _decide_link(pair, has_evidence=bool(evidence))
        detectable_r2 = granger.compute_detectable_r2(calibration.ALPHA * weights[REGRESSION_EVIDENCE])

        peak = crossmap.find_requested_peak(granger.lag if REGRESSION_EVIDENCE in evidence else None)
        problem = crossmap.build_problem(peak)
        rho = float(NeighbourSearcher(problem).compute_rho()[0])
        return LinkResult(
            claim=claim,
            verdict=verdict,
            p_value=p_value,
            p_values=p_values,
            evidence=evidence if verdict == SUPPORTED else (),
            reason=messages.format_link_reason(
                pair,
                reason,
                evidence=evidence,
                detectable_r2=detectable_r2,
                crossmap_summary=messages.format_crossmap_summary(pair, crossmap, problem, rho, exclusion),
                requested_lags=options.tp,
                given=self.given,
            ),
            reason_code=reason.code,
            null=null,
            statistic=crossmap.statistic,
            null_statistics=crossmap.null_statistics,
            settings={**problem.settings, "count": options.count},
            tested=cause.anomalies,
            rho=rho,
            lag=problem.tp,
            sign=granger.sign,
            improvement=granger.partial_r2,
            detectable=detectable_r2,
            classic=self._run_classic_test(cause, effect) if options.classic else None,
            best_rho_by_lag=crossmap.get_best_rho_by_lag(),
        )

    def find_crossmap_exclusion(self) -> CrossMapExclusion | None:
        """Return why the data rule out cross mapping as evidence, whatever its result, or None."""
        if self.given:
            return CrossMapExclusion.CONDITIONING_VARIABLES
        if not all(series.is_recurrent for series in self.series):
            return CrossMapExclusion.NON_RECURRENT
        observed_count = min(np.count_nonzero(~np.isnan(series.anomalies)) for series in self.series)
        return (
            CrossMapExclusion.SHORT_SERIES if observed_count < calibration.RECOMMENDED_SERIES_LENGTH else None
        )

    def _run_classic_test(self, cause: PreprocessedSeries, effect: PreprocessedSeries) -> Verdict:
        options = self.options
        period = cause.table.timeline.calendar_period if options.period is None else options.period
        E = None if options.E is None or is_sequence(options.E) else validate_integer("E", options.E)
        return run_classic_ccm_test(
            cause.table,
            effect.table,
            E,
            options.tau or 1,
            options.theiler,
            period,
            options.count,
            options.seed,
        )


def _decide_link(pair: DirectedPair, has_evidence: bool) -> tuple[str, Reason]:
    """Return the verdict and its reason."""
    if reason := pair.find_inconclusive_reason(has_evidence):
        return INCONCLUSIVE, reason
    if not has_evidence:
        return UNSUPPORTED, pair.get_unsupported_reason()
    if pair.is_direction_assumed:
        return SUPPORTED, Reason(
            ReasonCode.ASSUMED_DIRECTION, {"cause": pair.cause.name, "effect": pair.effect.name}
        )
    return SUPPORTED, Reason(ReasonCode.SIGNIFICANT)


def _find_alternative_explanation(pair: DirectedPair, crossmap: CrossMapTest) -> CrossMapExclusion | None:
    """Return why a significant cross map may not indicate this link, or None."""
    if crossmap.p_value > calibration.ALPHA:
        return None
    if crossmap.peak_lag > 0:
        return CrossMapExclusion.PEAK_IN_FUTURE
    if crossmap.max_time_shift_rho >= crossmap.statistic:
        return CrossMapExclusion.TIME_SHIFT_MATCHES
    if pair.reverse.p_value <= calibration.ALPHA:
        return CrossMapExclusion.REVERSE_LINK
    return None if crossmap.has_convergence() else CrossMapExclusion.NO_CONVERGENCE
