"""The nonlinearity test: a polynomial F test and an S-map surrogate test, combined by weighted Bonferroni."""

import numpy as np

from edm_widgets.data.option_types import DataLike, FloatOrSequence, GroupsLike, IntOrSequence
from edm_widgets.data.reproducible_math import resolve_seed
from edm_widgets.data.table_builder import build_tables
from edm_widgets.embedding.coordinates import validate_embedding
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.inference import messages
from edm_widgets.inference.p_values import build_evidence_weights, combine_p_values, extrapolate_tail_p_value
from edm_widgets.inference.polynomial_test import run_polynomial_f_test
from edm_widgets.inference.preprocessed_series import preprocess_series, validate_period_and_trend
from edm_widgets.inference.reasons import REGRESSION_EVIDENCE, SMAP_EVIDENCE, Reason, ReasonCode
from edm_widgets.inference.smap_gain import SmapGainEvaluator
from edm_widgets.inference.surrogates import NORMAL_IAAFT, generate_surrogates
from edm_widgets.inference.verdict import (
    INCONCLUSIVE,
    SUPPORTED,
    UNSUPPORTED,
    Verdict,
    build_untested_verdict,
)
from edm_widgets.models import calibration
from edm_widgets.preprocessing.series_statistics import estimate_delay
from edm_widgets.validation import validate_integer

MIN_SURROGATE_COUNT = 19


class NonlinearityResult(Verdict):
    """The `Verdict` of `nonlinearity_test`.

    The keys of `p_values` are "forecast improvement", for the polynomial F test, and "the S-map".

    Attributes
    ----------
    gain : float
        The S-map's relative reduction of the linear model's RMSE. It equals `statistic`, except that a long
        series is compared with its surrogates on a random sample of its states.

    References
    ----------
    Sugihara, G. (1994). Nonlinear forecasting for the classification of natural time series. Philosophical
    Transactions of the Royal Society A 348: 477-495.
    """

    gain: float = np.nan


def nonlinearity_test(
    x: DataLike,
    *,
    E: IntOrSequence | None = None,
    theta: FloatOrSequence | None = None,
    tau: int | None = None,
    tp: int | None = None,
    theiler: int | None = None,
    period: float | None = None,
    trend: bool = True,
    count: int = 199,
    seed: int | None = 0,
    groups: GroupsLike = None,
) -> NonlinearityResult:
    """Test whether the next value of a series is a nonlinear function of its state.

    The null hypothesis is a monotone transform of a linear process, with optional seasonality and trend. Two
    tests are combined at a significance level of 5%, and either can support nonlinearity. One is an F test of
    polynomial terms in a linear autoregression ("forecast improvement"). The other compares the S-map's gain
    over a linear model with its gain on normal-score IAAFT surrogates. docs/verdicts.md gives the method.

    Parameters
    ----------
    x : array_like or Series
        One time series.
    E : int or sequence of int, optional
        The embedding dimensions that the S-map selects from. The default is 1, 2, 3 and 5.
    theta : float or sequence of float, optional
        The values of theta that it selects from. The default is 0.5, 1.5, 4 and 8.
    tau : int, optional
        The embedding delay. The default is estimated from the autocorrelation.
    tp : int, optional
        The forecast horizon. The default is `tau` for the S-map, and 1 for the polynomial test.
    theiler : int, optional
        The Theiler window. The default is that of `simplex`.
    period : float, optional
        The length of a known cycle in rows, such as 12, or 0 for no seasonality. By default it is detected
        from the dates and the spectrum.
    trend : bool, default True
        Whether to detect and remove a trend. If False, slow changes count as dynamics.
    count : int, default 199
        The number of surrogates, at least 19.
    seed : int or None, default 0
        The seed of the surrogates. None draws a new one.
    groups : array_like or str, optional
        The replicate label of each row, or the name of the column that holds them.

    Returns
    -------
    NonlinearityResult
        The verdict, its p-values and the S-map's gain.

    Notes
    -----
    The gain is ``1 - min(RMSE(E, theta > 0)) / min(RMSE(E, theta = 0))``. The combined p-value is
    ``min(1, p_polynomial / 0.9, p_smap / 0.1)``, or ``p_polynomial`` if the series has a unit root or a
    strong trend. A significant test counts as evidence only if it reduces the RMSE by at least 4%.

    References
    ----------
    Sugihara, G. (1994). Nonlinear forecasting for the classification of natural time series. Philosophical
    Transactions of the Royal Society A 348: 477-495.

    Schreiber, T. & Schmitz, A. (1996). Improved surrogate data for nonlinearity tests. Physical Review
    Letters 77: 635-638.

    Examples
    --------
    >>> edm.nonlinearity_test(edm.systems.ricker(100)).verdict
    'supported'
    >>> edm.nonlinearity_test(edm.systems.linear_twin(edm.systems.ricker(100))).verdict
    'unsupported'
    """
    (table,) = build_tables(groups, x=x)
    name = table.require_univariate("nonlinearity_test").names[0]
    count = validate_integer("count", count, MIN_SURROGATE_COUNT)
    seed = resolve_seed(seed)
    series = preprocess_series(table, *validate_period_and_trend(period, trend))
    anomalies = series.anomalies
    claim, null = messages.format_nonlinearity_claim(name), messages.format_nonlinearity_null(name)
    tau = validate_embedding(table, 1, estimate_delay(anomalies, table.timeline) if tau is None else tau)[1]
    tp = None if tp is None else validate_integer("tp", tp)
    if series.untestable_reason:
        return build_untested_verdict(
            NonlinearityResult, claim, null, series.untestable_reason, series_count=1
        )
    try:
        evaluator = SmapGainEvaluator(table, E, theta, tau, tp or tau, theiler)
        polynomial = run_polynomial_f_test(series, tau, tp or 1)
    except InsufficientDataError:
        reason = Reason(ReasonCode.TOO_FEW_STATES)
        return build_untested_verdict(NonlinearityResult, claim, null, reason, series_count=1)

    surrogates = generate_surrogates(anomalies, table.timeline, NORMAL_IAAFT, count, seed)
    sampled_gains = evaluator.compute_sampled_gains([anomalies, *surrogates])
    statistic, null_statistics = float(sampled_gains[0]), sampled_gains[1:]
    gain, settings = evaluator.compute_full_library_gain(anomalies)
    smap_p_value = extrapolate_tail_p_value(statistic, null_statistics)
    p_values = {REGRESSION_EVIDENCE: polynomial.p_value, SMAP_EVIDENCE: smap_p_value}
    weights = build_evidence_weights(SMAP_EVIDENCE) if series.is_recurrent else {REGRESSION_EVIDENCE: 1.0}
    p_value, significant_tests = combine_p_values(p_values, weights)
    gains = {REGRESSION_EVIDENCE: polynomial.gain, SMAP_EVIDENCE: gain}
    evidence = tuple(test for test in significant_tests if gains[test] >= calibration.MIN_NONLINEAR_GAIN)

    if evidence and series.suspected_artefact:
        verdict, reason, evidence = INCONCLUSIVE, series.suspected_artefact, ()
    elif evidence:
        verdict, reason = SUPPORTED, Reason(ReasonCode.SIGNIFICANT)
    elif significant_tests:
        verdict, reason = UNSUPPORTED, Reason(ReasonCode.EFFECT_TOO_SMALL)
    else:
        verdict, reason = UNSUPPORTED, Reason(ReasonCode.NOT_SIGNIFICANT)
    return NonlinearityResult(
        claim=claim,
        verdict=verdict,
        p_value=p_value,
        p_values=p_values,
        evidence=evidence,
        reason=messages.format_nonlinearity_reason(
            series,
            reason,
            evidence=evidence,
            polynomial=polynomial,
            smap_gain=gain,
            smap_p_value=smap_p_value,
            smap_settings=settings,
        ),
        reason_code=reason.code,
        null=null,
        statistic=statistic,
        null_statistics=null_statistics,
        settings={**settings, "count": count},
        gain=gain,
    )
