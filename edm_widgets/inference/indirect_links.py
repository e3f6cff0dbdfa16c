"""Detection of links that a chain or a common driver could explain.

Conditioning on a variable that is measured with error is incomplete. Its cause, or one of its faster effects,
is then a proxy for its true value, and slightly improves forecasts of whatever it drives. Such a spurious
link has the sum (chain) or the difference (common driver) of the lags of the two true links. In a linear
system whose measurement error is well below its process noise, its partial R² is less than the product of
theirs.
"""

from collections.abc import Mapping, Sequence

from edm_widgets.inference.directed_pair import NamePair
from edm_widgets.inference.granger import GrangerResult
from edm_widgets.inference.reasons import Reason, ReasonCode


def find_indirect_explanation(
    pair: NamePair, discoveries: Mapping[NamePair, GrangerResult], variables: Sequence[str]
) -> Reason | None:
    """Return the first chain or common driver among `discoveries` that could explain `pair`, or None."""
    (cause, effect), link = pair, discoveries[pair]
    for third in variables:
        if (to_effect := discoveries.get((third, effect))) is None:
            continue
        for code, other, lag_sign in (
            (ReasonCode.POSSIBLE_CHAIN, discoveries.get((cause, third)), 1),
            (ReasonCode.POSSIBLE_COMMON_DRIVER, discoveries.get((third, cause)), -1),
        ):
            if (
                other is not None
                and link.lag == to_effect.lag + lag_sign * other.lag
                and link.partial_r2 < to_effect.partial_r2 * other.partial_r2
            ):
                return Reason(code, {"third": third})
    return None
