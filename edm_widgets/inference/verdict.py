"""The result type that the hypothesis tests share."""

from collections.abc import Mapping

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.inference import messages
from edm_widgets.inference.reasons import Reason, ReasonCode
from edm_widgets.results.base import Result

SUPPORTED, UNSUPPORTED, INCONCLUSIVE = "supported", "unsupported", "inconclusive"


class Verdict(Result):
    """The outcome of a hypothesis test that may combine several kinds of evidence.

    Attributes
    ----------
    claim : str
        The alternative hypothesis, such as "x drives y".
    verdict : {"supported", "unsupported", "inconclusive"}
        Whether the null hypothesis is rejected, is not rejected, or cannot be decided from these data.
    p_value : float
        The weighted Bonferroni combination of the evidence that counts. NaN if no test could be run.
    p_values : mapping of str to float
        The p-value of each kind of evidence, whether or not it counts.
    evidence : tuple of str
        The keys of `p_values` on which a "supported" rests. It is empty for the other verdicts.
    reason : str
        An explanation of the verdict, for people. Its wording may change.
    reason_code : str
        The condition that decided the verdict, for programs: a member of the string enumeration
        `edm_widgets.inference.reasons.ReasonCode`, such as "significant", "not_significant" or "too_short".
    null : str
        The null hypothesis.
    statistic : float
        The data's value of the statistic that is compared with surrogates.
    null_statistics : ndarray of shape (count,)
        Its value for each surrogate.
    settings : mapping
        The options that were used, whether given or selected from the data.

    References
    ----------
    Schreiber, T. & Schmitz, A. (1996). Improved surrogate data for nonlinearity tests. Physical Review
    Letters 77: 635-638.
    """

    claim: str
    verdict: str
    p_value: float
    p_values: Mapping[str, float]
    evidence: tuple[str, ...]
    reason: str
    reason_code: ReasonCode
    null: str
    statistic: float
    null_statistics: FloatArray
    settings: Mapping[str, object]

    @property
    def statistics_suffix(self) -> str:
        """The p-value in parentheses, with a leading space, or "" if no test was run."""
        return "" if np.isnan(self.p_value) else f" ({messages.format_p_value(self.p_value)})"

    def __repr__(self) -> str:
        return f"{self.claim}: {self.verdict}{self.statistics_suffix}. {self.reason}"


def build_untested_verdict[V: Verdict](
    verdict_class: type[V], claim: str, null: str, reason: Reason, series_count: int, **fields: FloatArray
) -> V:
    """Return an inconclusive result for data that allow no test. `fields` are those of the subclass."""
    return verdict_class(
        claim=claim,
        verdict=INCONCLUSIVE,
        p_value=np.nan,
        p_values={},
        evidence=(),
        reason=messages.format_untested_reason(reason, series_count),
        reason_code=reason.code,
        null=null,
        statistic=np.nan,
        null_statistics=np.empty(0),
        settings={},
        **fields,
    )
