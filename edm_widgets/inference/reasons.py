"""Machine-readable reasons for verdicts. `messages` formats them as text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

# The kinds of evidence: the keys of `Verdict.p_values`, and the members of `Verdict.evidence`.
REGRESSION_EVIDENCE = "forecast improvement"  # the Granger test, or the polynomial test of nonlinearity
CROSSMAP_EVIDENCE = "cross mapping"
SMAP_EVIDENCE = "the S-map"


class ReasonCode(StrEnum):
    """The condition that decided a verdict. Each member equals its name in lower case."""

    # Supported.
    SIGNIFICANT = auto()  # the null hypothesis is rejected, and the effect size reaches its threshold
    ASSUMED_DIRECTION = auto()  # the same at lag 0, where the caller's `tp=0` supplies the direction
    POSITIVE_EXPONENT = auto()  # the Lyapunov exponent's interval lies above 0

    # Unsupported.
    NOT_SIGNIFICANT = auto()
    NOT_SIGNIFICANT_AFTER_FDR = auto()  # p <= ALPHA, but the q-value exceeds the false discovery rate
    EFFECT_TOO_SMALL = auto()  # significant, but below MIN_PARTIAL_R2 or MIN_NONLINEAR_GAIN
    NO_CONVERGENCE = auto()  # classic CCM test: significant, but rho does not increase with the library size
    NEGATIVE_EXPONENT = auto()  # the Lyapunov exponent's interval lies below 0
    LINEAR_DYNAMICS = auto()  # a linear model forecasts about as well, which excludes chaos
    PERIODIC = auto()  # every variable is an exact cycle, which excludes chaos

    # Inconclusive, and no test was run.
    TOO_SHORT = auto()  # fewer than MIN_SERIES_LENGTH observed values
    DUPLICATED_REPLICATES = auto()  # the same, once values that the replicates repeat are counted once
    NEARLY_CONSTANT = auto()  # fewer than MIN_NON_MODAL_COUNT values differ from the mode
    EXACT_CYCLE = auto()  # no variance remains once the cycles are removed
    EXACT_TREND = auto()  # no variance remains once the trend is removed
    CONSTANT_SUM = auto()  # both variables are parts of one composition
    TOO_FEW_ROWS = auto()  # fewer than MIN_STATE_COUNT complete rows for the Granger regression
    TOO_FEW_STATES = auto()  # too few complete states for E, the lags and the Theiler window
    # Missing-value codes or filled gaps. If they are only suspected, the test runs but cannot be "supported".
    ARTEFACT = auto()

    # Inconclusive after testing.
    LAG_ZERO = auto()  # significant at lag 0, which identifies no direction
    CONTEMPORANEOUS_CORRELATION = (
        auto()
    )  # the two models' residuals share more variance than the link explains
    STRONGER_REVERSE_LINK = auto()  # the cause may be only a proxy for the effect's unobserved state
    COLLINEAR_CAUSE = auto()  # not significant, but a nearly identical variable is in the model
    TOO_FEW_DEGREES_OF_FREEDOM = auto()  # fewer than MIN_DEGREES_OF_FREEDOM effective ones
    POSSIBLE_CHAIN = auto()  # a mediator that is measured with error could explain the link
    POSSIBLE_COMMON_DRIVER = auto()  # so could a confounder that is measured with error
    INTERVAL_INCLUDES_ZERO = auto()  # the sign of the Lyapunov exponent is undetermined


class CrossMapExclusion(StrEnum):
    """Why cross mapping does not count as evidence for a link."""

    # Determined by the data, before any cross mapping.
    CONDITIONING_VARIABLES = auto()  # it cannot condition on `given`
    NON_RECURRENT = auto()  # a series has a unit root or a strong trend
    SHORT_SERIES = auto()  # fewer than RECOMMENDED_SERIES_LENGTH observed values

    # Alternative explanations of a significant result.
    PEAK_IN_FUTURE = auto()  # rho peaks at a positive lag
    TIME_SHIFT_MATCHES = auto()  # a time-shift surrogate of the cause is estimated at least as well
    REVERSE_LINK = auto()  # the Granger test is significant in the opposite direction
    NO_CONVERGENCE = auto()  # rho does not increase with the library size


@dataclass(frozen=True, eq=False)
class Reason:
    """A `ReasonCode`, with the names and numbers that its message quotes."""

    code: ReasonCode
    values: Mapping[str, str | int | tuple[str, ...]] = field(default_factory=dict)


class UntestableError(Exception):
    """The data allow no test. Callers turn `reason` into an inconclusive verdict, so users never see it."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason
