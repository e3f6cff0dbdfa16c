"""One direction of a pair of variables, and the alternative explanations of its Granger test."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edm_widgets.forecasting.skill import Skill
from edm_widgets.inference.granger import GrangerResult
from edm_widgets.inference.preprocessed_series import PreprocessedSeries
from edm_widgets.inference.reasons import Reason, ReasonCode
from edm_widgets.models import calibration

type NamePair = tuple[str, str]  # cause and effect


@dataclass(frozen=True, eq=False)
class DirectedPair:
    """The Granger tests of `cause` on `effect` (`forward`) and of `effect` on `cause` (`reverse`).

    A series that does not drive the effect can still improve its forecast, as a proxy for the effect's
    unobserved state. That improvement is a by-product of a stronger dependence, which is either
    contemporaneous or in the reverse direction.
    """

    cause: PreprocessedSeries
    effect: PreprocessedSeries
    forward: GrangerResult
    reverse: GrangerResult
    is_direction_assumed: bool = False  # whether the caller asserts that dependence at lag 0 runs forward

    @cached_property
    def contemporaneous_r2(self) -> float:
        """The squared correlation between the residuals of the two variables' full models."""
        rho = Skill.from_arrays(self.forward.full_model_residuals, self.reverse.full_model_residuals).rho
        return float(np.nan_to_num(rho) ** 2)

    @property
    def is_contemporaneous(self) -> bool:
        """Whether `contemporaneous_r2` is significant and exceeds the forward partial R²."""
        critical_r2 = calibration.CONTEMPORANEOUS_Z_THRESHOLD**2 / max(self.forward.degrees_of_freedom, 1)
        return self.contemporaneous_r2 > max(self.forward.partial_r2, critical_r2)

    def find_inconclusive_reason(self, is_significant: bool) -> Reason | None:
        """Return why the link is inconclusive, or None. `is_significant` is whether the null was rejected."""
        forward, names = self.forward, {"cause": self.cause.name, "effect": self.effect.name}
        artefact = self.cause.suspected_artefact or self.effect.suspected_artefact
        if is_significant and forward.lag == 0:
            return artefact if self.is_direction_assumed else Reason(ReasonCode.LAG_ZERO, names)
        if self.is_contemporaneous or (is_significant and self.contemporaneous_r2 > forward.partial_r2):
            return Reason(ReasonCode.CONTEMPORANEOUS_CORRELATION)
        if is_significant and forward.partial_r2 < self.reverse.partial_r2 * forward.own_lags_partial_r2:
            return Reason(ReasonCode.STRONGER_REVERSE_LINK, names)
        if is_significant:
            return artefact
        if forward.collinear_variable:
            return Reason(ReasonCode.COLLINEAR_CAUSE, names | {"collinear": forward.collinear_variable})
        if forward.degrees_of_freedom < calibration.MIN_DEGREES_OF_FREEDOM:
            return Reason(ReasonCode.TOO_FEW_DEGREES_OF_FREEDOM, names)
        return None

    def get_unsupported_reason(self) -> Reason:
        """Return the reason for a link that is neither supported nor inconclusive."""
        if self.forward.is_negligible and self.forward.p_value <= calibration.ALPHA:
            return Reason(ReasonCode.EFFECT_TOO_SMALL)
        return Reason(ReasonCode.NOT_SIGNIFICANT)
