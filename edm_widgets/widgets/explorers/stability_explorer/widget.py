"""The `StabilityExplorer` widget."""

from collections.abc import Sequence
from dataclasses import replace

from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.forecasting.stability import (
    StabilityResult,
    compute_stability,
    fit_jacobian_model,
    has_wide_range,
)
from edm_widgets.inference.chaos import ChaosResult, run_chaos_test, select_chaos_delay
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.models.gaussian_process.model_selection import fit_state_map
from edm_widgets.models.gaussian_process.simulation import simulate_perturbed_trajectories
from edm_widgets.plotting.controls import build_embedding_controls, find_nearest_origin
from edm_widgets.scene.controls import Control, Slider
from edm_widgets.validation import MAX_VALUES, validate_integer
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.common.controls import build_optional_dimension_control
from edm_widgets.widgets.explorers.stability_explorer.scene import build_scene
from edm_widgets.widgets.explorers.stability_explorer.settings import StabilitySettings, StabilityViewData
from edm_widgets.widgets.explorers.stability_explorer.tour import TOUR

PERTURBED_TRAJECTORY_COUNT = 10
PERTURBATION_SIZE = 0.01  # of the initial state, in standard deviations


def _read_data(settings: StabilitySettings) -> StabilitySettings:
    setup = EmbeddingSetup.from_input(settings.data, None, settings.groups)
    return replace(settings, setup=setup, timeline=setup.table.timeline)


def _resolve_delay(settings: StabilitySettings, context: ComputeContext) -> StabilitySettings:
    return (
        replace(settings, tau=select_chaos_delay(settings.setup.table)) if settings.tau is None else settings
    )


def _fit_map_and_stability(
    setup: EmbeddingSetup, E: int | None, tau: int, period: float | None
) -> tuple[DynamicsModel, StabilityResult]:
    """Return the map that `chaos_test` fits, and the result of `stability`.

    The two use different models only if a variable has a wide dynamic range.
    """
    dynamics = jacobian_model = fit_state_map(setup, E, tau, period)
    if any(map(has_wide_range, setup.table.values)):
        jacobian_model = fit_jacobian_model(setup, E, tau, period)
    return dynamics, compute_stability(jacobian_model)


def _compute_map_and_stability(
    settings: StabilitySettings, context: ComputeContext
) -> tuple[DynamicsModel, StabilityResult]:
    return context.compute_required(
        _fit_map_and_stability, settings.setup, settings.E, settings.tau, settings.period
    )


def _compute_result(settings: StabilitySettings, context: ComputeContext) -> StabilityResult:
    _, stability = _compute_map_and_stability(settings, context)
    return stability


def _resolve_time(settings: StabilitySettings, context: ComputeContext) -> StabilitySettings:
    """Snap `time` to the nearest row that has a Jacobian, or choose one if it is None."""
    origins = _compute_result(settings, context).origin
    default_row = int(origins[min(len(origins) // 2, 60 * settings.tau)])
    requested_row = default_row if settings.time is None else settings.time
    time = find_nearest_origin(origins, requested_row, settings.row_count, settings.previous_time)
    return replace(settings, time=time, previous_time=time)


def _compute_chaos_test(settings: StabilitySettings, context: ComputeContext) -> ChaosResult:
    dynamics, _ = _compute_map_and_stability(settings, context)
    return context.compute_required(run_chaos_test, dynamics)


def _compute_view_data(settings: StabilitySettings, context: ComputeContext) -> StabilityViewData:
    dynamics, stability = _compute_map_and_stability(settings, context)
    steps = validate_integer("steps", settings.steps, 1, MAX_VALUES)
    trajectories = context.compute_required(
        simulate_perturbed_trajectories,
        dynamics,
        settings.time,
        steps,
        PERTURBED_TRAJECTORY_COUNT,
        PERTURBATION_SIZE,
    )
    test = context.compute_preferred(run_chaos_test, dynamics)
    return StabilityViewData(dynamics, stability, test, trajectories)


def _build_controls(settings: StabilitySettings) -> list[Control]:
    return [
        Slider("time", "time", 0, settings.row_count - 1, has_play_button=True, is_primary=True),
        Slider("steps", "steps", 2, 60),
        build_optional_dimension_control(),
        *build_embedding_controls("tau"),
    ]


class StabilityExplorer(Explorer[StabilitySettings, StabilityResult, StabilityViewData]):
    """Divergence of nearby trajectories, the Lyapunov exponent, and local stability through time.

    Trajectories of a fitted Gaussian-process map start from the state at `time` and from small
    perturbations of it. The system is locally unstable where the dominant eigenvalue of the Jacobian has a
    modulus above 1.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The time series. Sets the trait `data`.
    time : int, optional
        Row at which the trajectories start; it snaps to the nearest valid origin. By default a row in the
        first half of the series.
    steps : int, default 24
        Number of iterations of the map, each of `tau` time steps.
    E : int, optional
        Embedding dimension. By default up to four lags of one variable, or one value of each of several.
    tau : int, optional
        Delay between lags, and from each state to the next, in time steps. By default above 1 for a smooth
        series.
    period : float, optional
        Period of seasonal forcing in rows, or 0 for none. By default the calendar's.
    groups : array-like, str or list of str, optional
        The replicate label of each row, or the names of the columns that hold the labels.
    tour : bool, default False
        Whether to build the figure up in stages.
    stage : int, optional
        Zero-based index into `stages`. By default 0 if `tour` is true, and otherwise the complete widget.
    panels : str or sequence of str, optional
        The panels to show, from "futures", "gap" and "eigenvalue". By default all.
    controls : sequence of str, optional
        Names of the traits whose controls are shown. By default all.
    large : bool, default False
        Whether to enlarge text and marks, for a lecture.
    background : bool, default False
        If true, neither the constructor nor setting a trait blocks on slow computations.
    **kwargs
        `data`, as an alternative to `x`, and keywords of `ipywidgets.VBox` such as `layout`.

    Attributes
    ----------
    result : StabilityResult or None
        The `stability` result at the widget's `E` and `tau`. None while an error is displayed.
    test : ChaosResult
        The `chaos_test` result at the widget's `E` and `tau`.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Munch, S. B., Poynor, V. & Arriaza, J. L. (2017). Circumventing structural uncertainty: a
       Bayesian perspective on nonlinear forecasting for ecology. Ecological Complexity 32: 134-143.
    .. [2] Rogers, T. L., Johnson, B. J. & Munch, S. B. (2022). Chaos is not rare in natural ecosystems.
       Nature Ecology & Evolution 6: 1105-1111.

    Examples
    --------
    >>> edm.StabilityExplorer(edm.systems.ricker(100)).test.verdict
    'supported'
    """

    compute_spec = ComputeSpec(
        StabilitySettings, _read_data, [_resolve_delay, _resolve_time], _compute_result
    )
    view_spec = ViewSpec(
        [("medium", ["futures", "gap"]), ("strip", ["eigenvalue"])],
        _build_controls,
        _compute_view_data,
        build_scene,
        TOUR,
    )

    def __init__(
        self,
        x: DataLike | None = None,
        *,
        time: int | None = None,
        steps: int = 24,
        E: int | None = None,
        tau: int | None = None,
        period: float | None = None,
        groups: GroupsLike = None,
        tour: bool = False,
        stage: int | None = None,
        panels: str | Sequence[str] | None = None,
        controls: Sequence[str] | None = None,
        large: bool = False,
        background: bool = False,
        **kwargs: object,
    ) -> None:
        super().__init__(x, **self._passed_keywords)

    @property
    def test(self) -> ChaosResult:
        """The result of `chaos_test` at the widget's E and tau."""
        return self.run_computation(_compute_chaos_test)
