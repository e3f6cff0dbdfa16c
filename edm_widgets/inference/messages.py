"""The text of the hypothesis tests' results, formatted from their statistics and reason codes.

The Workbench shows this text too, so it must contain no Python syntax.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from edm_widgets.inference.reasons import CrossMapExclusion, Reason, ReasonCode
from edm_widgets.models import calibration
from edm_widgets.preprocessing.cycles import format_periods
from edm_widgets.results.base import format_fixed, format_settings, format_significant

if TYPE_CHECKING:
    from edm_widgets.embedding.problem import ForecastProblem
    from edm_widgets.inference.crossmap_test import CrossMapTest
    from edm_widgets.inference.directed_pair import DirectedPair
    from edm_widgets.inference.lags import RequestedLags
    from edm_widgets.inference.polynomial_test import PolynomialTestResult
    from edm_widgets.inference.preprocessed_series import PreprocessedSeries, RemovedComponents

MAX_LISTED_PARTS = 6  # of a composition

# Templates for `Reason.values`. The codes that are absent are worded by each test's own function below.
REASON_TEMPLATES = {
    ReasonCode.TOO_SHORT: (
        "{name} is too short: it has {count} values, and a test needs at least"
        f" {calibration.MIN_SERIES_LENGTH}, better {calibration.RECOMMENDED_SERIES_LENGTH}. Collect more, or"
        " pool replicates."
    ),
    ReasonCode.DUPLICATED_REPLICATES: (
        "The replicates repeat the same values of {name}, so it has only {count}, however many replicates"
        f" there are. A test needs at least {calibration.MIN_SERIES_LENGTH}: collect more times."
    ),
    ReasonCode.NEARLY_CONSTANT: (
        "{name} differs from its commonest value in only {count} of {row_count:,} rows. A test needs"
        f" {calibration.MIN_NON_MODAL_COUNT}: use a longer record or, for counts, sum over larger areas."
    ),
    ReasonCode.EXACT_CYCLE: (
        "{name} repeats a cycle almost exactly, which linear and nonlinear causes alike can do."
    ),
    ReasonCode.EXACT_TREND: (
        "{name} follows a smooth trend almost exactly, which linear and nonlinear causes alike can do."
    ),
    ReasonCode.CONSTANT_SUM: (
        "{parts} have a constant sum, as proportions of a total do. When one rises the others must fall, so"
        " they forecast each other whether or not they interact. Test the absolute amounts instead, or"
        " multiply each proportion by a measured total."
    ),
    ReasonCode.TOO_FEW_ROWS: (
        "Only {count} values of {name} follow a time at which all that is needed was measured, and a test"
        f" needs {calibration.MIN_STATE_COUNT}. Leave out a variable with many gaps, or resample to longer"
        " steps."
    ),
    ReasonCode.TOO_FEW_STATES: (
        "Too few complete states remain for the dimension, the lags and the Theiler window. Lower those, use"
        " a longer record, or resample to steps that leave fewer gaps."
    ),
    ReasonCode.ARTEFACT: "Some of {name} seems not to be measured. {description} {advice}",
    ReasonCode.LAG_ZERO: (
        "The two are tied at lag 0, which cannot tell whether {cause} drives {effect}, {effect} drives"
        " {cause}, or both follow a shared driver. That takes knowledge of the system, or more frequent"
        " samples."
    ),
    ReasonCode.CONTEMPORANEOUS_CORRELATION: (
        "The two mostly move together within one step. A shared driver or a fast effect in either direction"
        " would look so. Allow for measured drivers, or sample more often."
    ),
    ReasonCode.STRONGER_REVERSE_LINK: (
        "The reverse link is stronger, and {cause} may help only by echoing what the record of {effect}"
        " leaves out."
    ),
    ReasonCode.COLLINEAR_CAUSE: (
        "{cause} and {collinear} are so alike that each hides what the other adds. Keep only one."
    ),
    ReasonCode.TOO_FEW_DEGREES_OF_FREEDOM: (
        "The record holds too few independent changes of {cause} and {effect} to show even a strong link."
    ),
    ReasonCode.POSSIBLE_CHAIN: (
        "At just this lag, the chain through {third} could give as much, if {third} is measured with error."
    ),
    ReasonCode.POSSIBLE_COMMON_DRIVER: (
        "At just this lag, their shared driver, {third}, could give as much, if {third} is measured with"
        " error."
    ),
    ReasonCode.ASSUMED_DIRECTION: (
        "The direction is assumed, not tested: asking for lag 0 alone takes {cause}, the first variable, to"
        " come before {effect} within a step. The reverse link or a shared driver would look the same."
    ),
    ReasonCode.POSITIVE_EXPONENT: "Small differences grow.",
    ReasonCode.NEGATIVE_EXPONENT: "Small differences die away. Heavy noise can hide chaos in this way.",
    ReasonCode.LINEAR_DYNAMICS: (
        "A linear model forecasts about as well, and linear dynamics cannot be chaotic."
    ),
    ReasonCode.PERIODIC: "The data repeat a cycle almost exactly, and chaos never repeats.",
    ReasonCode.INTERVAL_INCLUDES_ZERO: (
        "The exponent cannot be told from 0, which is that of a cycle. A longer record may settle it."
    ),
}
EXCLUSION_TEMPLATES = {
    CrossMapExclusion.CONDITIONING_VARIABLES: "cross mapping cannot allow for other variables",
    CrossMapExclusion.NON_RECURRENT: "states that never recur make that no fair test",
    CrossMapExclusion.SHORT_SERIES: (
        f"with under {calibration.RECOMMENDED_SERIES_LENGTH} values that cannot tell the direction"
    ),
    CrossMapExclusion.PEAK_IN_FUTURE: "the peak lies in the future, as happens when {effect} drives {cause}",
    CrossMapExclusion.TIME_SHIFT_MATCHES: (
        "{cause} from quite other times is recovered as well, as with a shared rhythm"
    ),
    CrossMapExclusion.REVERSE_LINK: "the effect of {effect} on {cause} could also explain that",
    CrossMapExclusion.NO_CONVERGENCE: "the skill does not grow with the library",
}
UNSUPPORTED_LINK_PREFIXES = {
    ReasonCode.NOT_SIGNIFICANT: "",
    ReasonCode.NOT_SIGNIFICANT_AFTER_FDR: "Among so many tests, that may be chance. ",
    ReasonCode.EFFECT_TOO_SMALL: "The forecasts gain too little to tell a link from measurement error. ",
}


# --- Shared by the tests ---


def format_p_value(value: float, symbol: str = "p") -> str:
    """Return "p 0.042", or "p < 0.001"."""
    return f"{symbol} < 0.001" if value < 0.001 else f"{symbol} {value:.3f}"


def format_reason(reason: Reason) -> str:
    """Fill in the entry of REASON_TEMPLATES for `reason`. A tuple of names becomes "a, b and c"."""
    values = {
        key: _format_names(value) if isinstance(value, tuple) else value
        for key, value in reason.values.items()
    }
    return REASON_TEMPLATES[reason.code].format_map(values)


def format_untested_reason(reason: Reason, series_count: int) -> str:
    """Explain why a test of one series, or of a pair, was not run."""
    if reason.code not in (ReasonCode.TOO_FEW_ROWS, ReasonCode.TOO_FEW_STATES):
        return format_reason(reason)
    return (
        f"The series {'is' if series_count == 1 else 'are'} too short or too broken. {format_reason(reason)}"
    )


def _join_sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _format_names(names: Sequence[str]) -> str:
    if len(names) > MAX_LISTED_PARTS:
        names = [*names[: MAX_LISTED_PARTS - 1], f"{len(names) - MAX_LISTED_PARTS + 1} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _format_evidence(evidence: Iterable[str]) -> str:
    return f"The verdict rests on {' and on '.join(evidence)}."


def _format_removed_components(removed: RemovedComponents) -> str:
    phrases = [
        (removed.periods, f"its cycle of {format_periods(removed.periods)} steps"),
        (removed.has_trend, "its slow trend"),
        (removed.has_shared_component, "the course that its replicates share"),
        (removed.has_replicate_means, "each replicate's own mean"),
    ]
    return " and ".join(phrase for is_removed, phrase in phrases if is_removed)


# --- Links, in `causality_test` and `network` ---


def format_link_claim(cause: str, effect: str) -> str:
    return f"{cause} drives {effect}"


def format_link_null(cause: str, effect: str, given: Iterable[str]) -> str:
    """State the null hypothesis of a link."""
    conditions = "".join(f", {name}" for name in given)
    return f"Given its own past{conditions} and the time, {effect} is independent of {cause}."


def format_link_reason(
    pair: DirectedPair,
    reason: Reason,
    *,
    evidence: tuple[str, ...],
    detectable_r2: float,
    crossmap_summary: str,
    requested_lags: RequestedLags,
    given: Sequence[PreprocessedSeries],
) -> str:
    """Return the `reason` text of a link that `causality_test` tested."""
    if reason.code is ReasonCode.SIGNIFICANT:
        conclusion = _format_evidence(evidence)
    elif reason.code is ReasonCode.ASSUMED_DIRECTION:
        conclusion = f"{_format_evidence(evidence)} {format_reason(reason)}"
    else:
        conclusion = _format_link_without_support(pair, reason, detectable_r2)
    return _join_sentences(
        _format_granger_result(pair),
        crossmap_summary,
        conclusion,
        _format_adjustments(pair),
        _format_future_lags(requested_lags),
        f"The forecasts allowed for {' and '.join(series.name for series in given)}." if given else "",
        *dict.fromkeys(note for series in (pair.cause, pair.effect, *given) for note in series.table.notes),
    )


def format_crossmap_summary(
    pair: DirectedPair,
    test: CrossMapTest,
    problem: ForecastProblem,
    rho: float,
    exclusion: CrossMapExclusion | None,
) -> str:
    """Report `test`, the skill `rho` at the settings of `problem`, and why a significant test is excluded."""
    cause, effect = pair.cause.name, pair.effect.name
    is_significant = test.p_value <= calibration.ALPHA
    settings = format_settings({"E": problem.E, "tau": problem.tau, "theiler": problem.theiler})
    comparison = "beats surrogates" if is_significant else "is matched by surrogates"
    if exclusion and is_significant:
        objection = ", but " + EXCLUSION_TEMPLATES[exclusion].format(cause=cause, effect=effect)
    else:
        objection = ""
    return (
        f"The states of {effect} ({settings}) recover {cause} with rho {format_fixed(rho, 2)} at lag"
        f" {problem.tp}. Their best skill for its past or present, {format_fixed(test.statistic, 2)},"
        f" {comparison} ({format_p_value(test.p_value)}){objection}."
    )


def format_network_link_reason(
    pair: DirectedPair, reason: Reason, detectable_r2: float, caveat: str, notes: str
) -> str:
    """Return the `reason` text of a link that `network` tested."""
    if reason.code is ReasonCode.SIGNIFICANT:
        conclusion = caveat or "No other variable accounts for that."
    else:
        conclusion = _format_link_without_support(pair, reason, detectable_r2)
    return _join_sentences(_format_granger_result(pair), conclusion, _format_adjustments(pair), notes)


def format_network_caveat(is_conditional: bool, sparse_variables: Sequence[str]) -> str:
    """State what a network's links were not conditioned on, or return "" if nothing."""
    if not is_conditional:
        return "Each pair was tested on its own."
    if not sparse_variables:
        return ""
    return (
        f"Where {' or '.join(sparse_variables)} is missing, it could not be allowed for, and may hide a chain"
        " or a shared driver."
    )


def format_network_notes(requested_lags: RequestedLags, table_notes: Iterable[str]) -> str:
    """Report the lags that were not counted and the missing-value codes that were masked."""
    return _join_sentences(_format_future_lags(requested_lags), *table_notes)


def _format_granger_result(pair: DirectedPair) -> str:
    result, effect = pair.forward, pair.effect.name
    predictor = f"the change in {pair.cause.name}" if pair.cause.may_have_unit_root else pair.cause.name
    p_value = format_p_value(result.p_value)
    if result.is_negligible and result.p_value > calibration.ALPHA:
        return f"Knowing {predictor} helps forecasts of {effect} no more than chance would ({p_value})."
    qualifier = ", but by no straight slope" if result.is_nonlinear else ""
    if result.p_value <= calibration.ALPHA and len(result.lags) > 1 and result.lag == result.lags[-1]:
        qualifier += "; no earlier lag was tried"
    fraction = (
        f"under {calibration.MIN_PARTIAL_R2:.0%}" if result.is_negligible else f"{result.partial_r2:.0%}"
    )
    return (
        f"Knowing {predictor} at lag {result.lag} removes {fraction} of the squared error in forecasts"
        f" of {effect} ({p_value}){qualifier}."
    )


def _format_link_without_support(pair: DirectedPair, reason: Reason, detectable_r2: float) -> str:
    """Explain an inconclusive link, or state the effect sizes and lags that an unsupported one could have."""
    if reason.code not in UNSUPPORTED_LINK_PREFIXES:
        return format_reason(reason)
    lags = pair.forward.lags
    is_contiguous = -lags[-1] <= np.count_nonzero(lags)
    untested_lags = f"before lag {lags[-1]}" if is_contiguous else "at a lag that was not tried"
    return (
        f"{UNSUPPORTED_LINK_PREFIXES[reason.code]}A link could well be missed if it removes less than"
        f" {detectable_r2:.0%} of the squared error, or lies {untested_lags}."
    )


def _format_adjustments(pair: DirectedPair) -> str:
    """Report the test's treatment of unit roots, cycles and trends, or return "" if there was none."""
    sentences = []
    if integrated := [series.name for series in (pair.cause, pair.effect) if series.may_have_unit_root]:
        sentences.append(
            f"As there is a trend or a random walk in {' and '.join(integrated)}, the test is of changes from"
            " step to step."
        )
    for series in pair.cause, pair.effect:
        if series.removed_components and not series.may_have_unit_root:
            components = _format_removed_components(series.removed_components)
            sentences.append(f"For {series.name}, the test allowed for {components}.")
    return _join_sentences(*sentences)


def _format_future_lags(requested_lags: RequestedLags) -> str:
    if requested_lags and requested_lags[-1] > 0:
        return "Lags above 0 put the cause after its effect, and were not counted as evidence."
    return ""


# --- The classic CCM test ---


def format_classic_claim(cause: str, effect: str) -> str:
    return f"By the classic cross-mapping test, {format_link_claim(cause, effect)}"


def format_classic_null(cause: str, effect: str, kind: str) -> str:
    """State the null hypothesis, for surrogates of this `kind`."""
    return f"{effect} recovers {cause} no better than {kind} surrogates of it."


def format_classic_reason(
    E: int, small_library_rho: float, full_library_rho: float, count: int, kind: str
) -> str:
    return (
        f"With E {E}, rho goes from {format_fixed(small_library_rho, 2)} to"
        f" {format_fixed(full_library_rho, 2)} as the library grows. It was compared with {count} {kind}"
        " surrogates."
    )


# --- Nonlinearity ---


def format_nonlinearity_claim(name: str) -> str:
    return f"{name} is nonlinear"


def format_nonlinearity_null(name: str) -> str:
    """State the null hypothesis of `nonlinearity_test`."""
    return f"{name} is linear noise, perhaps with fixed cycles and a slow trend, seen on a distorted scale."


def format_nonlinearity_reason(
    series: PreprocessedSeries,
    reason: Reason,
    *,
    evidence: tuple[str, ...],
    polynomial: PolynomialTestResult,
    smap_gain: float,
    smap_p_value: float,
    smap_settings: Mapping[str, object],
) -> str:
    """Return the `reason` text of a series that `nonlinearity_test` tested."""
    match reason.code:
        case ReasonCode.SIGNIFICANT:
            conclusion = _format_evidence(evidence)
        case ReasonCode.EFFECT_TOO_SMALL:
            conclusion = "That is more than chance, but too little to tell from measurement."
        case ReasonCode.NOT_SIGNIFICANT:
            detectable_gain = max(polynomial.detectable_gain, calibration.MIN_NONLINEAR_GAIN)
            conclusion = (
                f"Chance could give that. A gain of less than {detectable_gain:.0%} could well be missed."
            )
        case _:
            conclusion = format_reason(reason)
    polynomial_effect = f"by {polynomial.gain:.1%}" if polynomial.gain > 0 else "no more than chance would"
    smap_effect = f"cuts it by {smap_gain:.1%}" if smap_gain > 0 else "does not cut it"
    sentences = [
        f"Curved terms cut the error of a linear forecast {polynomial_effect}"
        f" ({format_p_value(polynomial.p_value)}).",
        f"The S-map ({format_settings(smap_settings)}) {smap_effect} ({format_p_value(smap_p_value)}).",
        conclusion,
    ]
    if not series.is_recurrent:
        sentences.append(
            f"As {series.name} trends or wanders, the S-map was not counted: surrogates are no fair match."
        )
    if series.removed_components:
        sentences.append(f"The test allowed for {_format_removed_components(series.removed_components)}.")
    return _join_sentences(*sentences, *series.table.notes)


# --- Chaos ---


def format_chaos_claim(names: Sequence[str]) -> str:
    return f"{names[0]} is chaotic" if len(names) == 1 else "the system is chaotic"


def format_chaos_reason(reason: Reason, table_notes: Iterable[str]) -> str:
    """Return the `reason` text for data whose Lyapunov exponent was estimated."""
    preface = "Small differences grow in the model." if reason.code is ReasonCode.ARTEFACT else ""
    return _join_sentences(preface, format_reason(reason), *table_notes)


def format_exponent(exponent: float, interval: tuple[float, float], confidence_level: float) -> str:
    digits = 2 if abs(exponent) >= 0.1 else 3
    estimate, lower, upper = (format_fixed(value, digits) for value in (exponent, *interval))
    return f"exponent {estimate} a step, {confidence_level:.0%} interval {lower} to {upper}"


def format_lyapunov_time(time: float, unit: str) -> str:
    return f"An error grows 2.7-fold in about {format_significant(time, 2)} {unit}."
