"""The chaos test: a confidence interval for the largest Lyapunov exponent of a Gaussian process model."""

from collections.abc import Mapping

import numpy as np

from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.table import Table
from edm_widgets.embedding.coordinates import validate_embedding
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.exceptions import InsufficientDataError
from edm_widgets.inference import messages
from edm_widgets.inference.preprocessed_series import PreprocessedSeries, preprocess_series
from edm_widgets.inference.reasons import Reason, ReasonCode
from edm_widgets.inference.verdict import INCONCLUSIVE, SUPPORTED, UNSUPPORTED
from edm_widgets.models import calibration
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.models.gaussian_process.lyapunov import estimate_lyapunov_exponent
from edm_widgets.models.gaussian_process.model_selection import fit_state_map
from edm_widgets.models.gaussian_process.model_summary import compute_error_ratio_to_linear
from edm_widgets.preprocessing.series_statistics import estimate_delay
from edm_widgets.results.base import Result

CONFIDENCE_LEVEL = 1 - 2 * calibration.ALPHA  # so that each end of the interval is a one-sided test at ALPHA


class ChaosResult(Result):
    """The result of `chaos_test`.

    Attributes
    ----------
    claim : str
        The hypothesis, such as "x is chaotic".
    verdict : {"supported", "unsupported", "inconclusive"}
        Whether the data show chaos, count against it, or cannot decide.
    reason : str
        An explanation of the verdict, for people. Its wording may change.
    reason_code : str
        The condition that decided the verdict, for programs: a member of the string enumeration
        `edm_widgets.inference.reasons.ReasonCode`, such as "positive_exponent" or "linear_dynamics".
    exponent : float
        The largest Lyapunov exponent, in natural log units per step. NaN if no test could be run.
    interval : tuple of float
        Its 90% confidence interval.
    horizon : float
        The Lyapunov time, in which a small error grows by a factor of e. It is infinite unless the exponent
        is positive and the model outperforms a linear one.
    unit : str
        The unit of `horizon`, from the data's time index.
    settings : mapping
        The options that were used, whether given or selected from the data.

    References
    ----------
    Rogers, T. L., Johnson, B. J. & Munch, S. B. (2022). Chaos is not rare in natural ecosystems. Nature
    Ecology & Evolution 6: 1105-1111.
    """

    claim: str
    verdict: str
    reason: str
    reason_code: ReasonCode
    exponent: float
    interval: tuple[float, float]
    horizon: float
    unit: str
    settings: Mapping[str, int]

    @property
    def statistics_suffix(self) -> str:
        """The exponent and its interval in parentheses, with a leading space, or "" if no test was run."""
        if np.isnan(self.exponent):
            return ""
        return f" ({messages.format_exponent(self.exponent, self.interval, CONFIDENCE_LEVEL)})"

    @property
    def full_reason(self) -> str:
        """`reason`, followed by the Lyapunov time if chaos is supported."""
        if self.verdict != SUPPORTED:
            return self.reason
        return f"{self.reason} {messages.format_lyapunov_time(self.horizon, self.unit)}"

    def __repr__(self) -> str:
        return f"{self.claim}: {self.verdict}{self.statistics_suffix}. {self.full_reason}"


def chaos_test(
    x: DataLike,
    *,
    E: int | None = None,
    tau: int | None = None,
    groups: GroupsLike = None,
    period: float | None = None,
) -> ChaosResult:
    """Test whether the largest Lyapunov exponent is positive, so that nearby states diverge exponentially.

    A Gaussian process is fitted to the map from each state to the next. The exponent is the growth rate of
    the product of its Jacobians along the record.

    Parameters
    ----------
    x : array_like, Series or DataFrame
        One time series, or several columns that form one system.
    E : int, optional
        The number of lags of each variable. The default is up to 4 for one variable, and 1 for several.
    tau : int, optional
        The steps between lags, and from each state to the next. The default exceeds 1 for smooth series.
    groups : array_like or str, optional
        The replicate label of each row, or the name of the column that holds them.
    period : float, optional
        The length in rows of a season that forces the system, or 0 for none. The default is the calendar's.

    Returns
    -------
    ChaosResult
        The verdict, the exponent with its interval, and the Lyapunov time.

    Notes
    -----
    Chaos is supported if the 90% interval lies above 0 and, for some variable, the model's squared error is
    below 0.8 times a linear model's. It is unsupported if the interval lies below 0 or the second condition
    fails, and otherwise inconclusive.

    References
    ----------
    Rogers, T. L., Johnson, B. J. & Munch, S. B. (2022). Chaos is not rare in natural ecosystems. Nature
    Ecology & Evolution 6: 1105-1111.

    Munch, S. B., Poynor, V. & Arriaza, J. L. (2017). Circumventing structural uncertainty: a Bayesian
    perspective on nonlinear forecasting for ecology. Ecological Complexity 32: 134-143.

    Examples
    --------
    >>> edm.chaos_test(edm.systems.ricker(100)).verdict
    'supported'
    >>> edm.chaos_test(edm.systems.linear_twin()).verdict
    'unsupported'
    """
    setup = EmbeddingSetup.from_input(x, None, groups)
    tau = validate_embedding(setup.table, E, select_chaos_delay(setup.table) if tau is None else tau)[1]
    try:
        return run_chaos_test(fit_state_map(setup, E, tau, period))
    except InsufficientDataError:
        return _build_untested_result(setup.table, INCONCLUSIVE, Reason(ReasonCode.TOO_FEW_STATES))


def select_chaos_delay(table: Table) -> int:
    """Return the default tau: the smallest estimated delay of any variable, limited by the record's length.

    It exceeds 1 for a smooth series, which changes by less than its noise in one step.
    """
    delay = min(estimate_delay(values, table.timeline) for values in table.values)
    return max(1, min(delay, table.timeline.max_replicate_length // calibration.MIN_JACOBIAN_COUNT))


def _build_untested_result(table: Table, verdict: str, reason: Reason) -> ChaosResult:
    return ChaosResult(
        claim=messages.format_chaos_claim(table.names),
        verdict=verdict,
        reason=messages.format_reason(reason),
        reason_code=reason.code,
        exponent=np.nan,
        interval=(np.nan, np.nan),
        horizon=np.nan,
        unit=table.timeline.get_duration(1)[1],
        settings={},
    )


def run_chaos_test(dynamics: DynamicsModel) -> ChaosResult:
    """Run `chaos_test` on a model that is already fitted."""
    problem, table = dynamics.state_space.problem, dynamics.state_space.table
    variables = [preprocess_series(table.take_column(index)) for index in range(len(table.names))]
    if all(series.is_exact_cycle for series in variables):
        return _build_untested_result(table, UNSUPPORTED, Reason(ReasonCode.PERIODIC))
    for series in variables:
        if series.untestable_reason and not series.is_exact_cycle:
            return _build_untested_result(table, INCONCLUSIVE, series.untestable_reason)
    exponent = estimate_lyapunov_exponent(dynamics)
    lower, upper = exponent.compute_interval(CONFIDENCE_LEVEL)
    theiler = problem.setup.build_problem(problem.E, problem.tau, problem.tp, None).theiler
    is_nonlinear = any(
        compute_error_ratio_to_linear(dynamics, column, theiler) < calibration.MAX_CHAOTIC_ERROR_RATIO
        for column in dynamics.transitions
    )
    lyapunov_steps = 1 / exponent.value if is_nonlinear and exponent.value > 0 else np.inf
    horizon, unit = table.timeline.get_duration(lyapunov_steps)
    verdict, reason = _decide_chaos(lower, upper, is_nonlinear, variables)
    return ChaosResult(
        claim=messages.format_chaos_claim(table.names),
        verdict=verdict,
        reason=messages.format_chaos_reason(reason, table.notes),
        reason_code=reason.code,
        exponent=exponent.value,
        interval=(lower, upper),
        horizon=horizon,
        unit=unit,
        settings={"E": problem.E, "tau": problem.tau, "theiler": theiler},
    )


def _decide_chaos(
    lower: float, upper: float, is_nonlinear: bool, variables: list[PreprocessedSeries]
) -> tuple[str, Reason]:
    """Return the verdict and its reason, given the bounds of the exponent's interval."""
    if upper < 0:
        return UNSUPPORTED, Reason(ReasonCode.NEGATIVE_EXPONENT)
    if not is_nonlinear:
        return UNSUPPORTED, Reason(ReasonCode.LINEAR_DYNAMICS)
    if lower <= 0:
        return INCONCLUSIVE, Reason(ReasonCode.INTERVAL_INCLUDES_ZERO)
    for series in variables:
        if series.suspected_artefact:
            return INCONCLUSIVE, series.suspected_artefact
    return SUPPORTED, Reason(ReasonCode.POSITIVE_EXPONENT)
