"""The `SkillExplorer` widget."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from edm_widgets.data.option_types import DataLike, GroupsLike, IntOrSequence, RowSelection, TargetLike
from edm_widgets.embedding.coordinates import get_default_dimension
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.forecaster import Forecaster
from edm_widgets.forecasting.scan import ScanResult
from edm_widgets.scene.controls import (
    Control,
    DiscreteSlider,
    IncrementButton,
    Menu,
    Slider,
    build_value_grid,
)
from edm_widgets.validation import is_sequence, to_value_list
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.common.forecast_settings import resolve_problem
from edm_widgets.widgets.explorers.common.skill_curves import (
    DEFAULT_SCAN_VALUES,
    compute_baseline_rho,
    compute_skill_curves,
)
from edm_widgets.widgets.explorers.skill_explorer.scene import build_scene
from edm_widgets.widgets.explorers.skill_explorer.settings import (
    SeriesSimulator,
    SkillSettings,
    SkillViewData,
    get_longest_scan_values,
)
from edm_widgets.widgets.explorers.skill_explorer.tour import TOUR

PREVIOUS_REALISATION_COUNT = 5  # whose curves stay on screen when the seed increases


def _read_data(settings: SkillSettings) -> SkillSettings:
    if callable(settings.data):
        return replace(settings, simulator=SeriesSimulator(settings.data, settings))
    setups = settings.build_setups(settings.data)
    return replace(settings, setups=setups, timeline=max((setup.table.timeline for setup in setups), key=len))


def _resolve_setups(settings: SkillSettings, context: ComputeContext) -> SkillSettings:
    """Simulate the series if `data` is a function, and fill in the defaults of E and `series`."""
    if settings.simulator:
        setups = context.compute_inline(
            SeriesSimulator.simulate_setups, settings.simulator, settings.n, settings.noise, settings.seed
        )
        settings = replace(settings, setups=setups)
    return settings.with_defaults(E=get_default_dimension(settings.setups[0].table), series=0)


def _compute_scans(settings: SkillSettings, context: ComputeContext) -> list[ScanResult]:
    return context.compute_required(compute_skill_curves, settings.setups, settings.scan_spec)


def _resolve_selected_series(settings: SkillSettings, context: ComputeContext) -> SkillSettings:
    """Validate `series`, and set `setup` and `scanned_values` to those of that series."""
    if not 0 <= settings.series < len(settings.setups):
        raise InvalidInputError(
            f"series must be from 0 to {len(settings.setups) - 1}, not {settings.series}."
        )
    scanned_values = _compute_scans(settings, context)[settings.series].values.tolist()
    return replace(settings, setup=settings.setups[settings.series], scanned_values=scanned_values)


def _compute_result(settings: SkillSettings, context: ComputeContext) -> ScanResult | dict[str, ScanResult]:
    scans = _compute_scans(settings, context)
    if len(scans) == 1:
        return scans[0]
    return {setup.target.names[0]: scan for setup, scan in zip(settings.setups, scans, strict=True)}


def _run_forecaster(forecaster: Forecaster, problem: ForecastProblem) -> Forecast:
    # The cache and the cancellation of superseded jobs are per function, so no bound method can serve.
    return forecaster.compute_forecast(problem)


def _compute_marked_forecast(settings: SkillSettings, context: ComputeContext) -> Forecast:
    return context.compute_required(_run_forecaster, settings.forecaster, settings.problem)


def _compute_view_data(settings: SkillSettings, context: ComputeContext) -> SkillViewData:
    scans = _compute_scans(settings, context)
    forecast = _compute_marked_forecast(settings, context)
    horizons = tuple(get_longest_scan_values(scans).tolist()) if settings.vary == "tp" else (settings.tp,)
    baseline_rho = context.compute_optional(compute_baseline_rho, settings.setups, horizons)
    previous_seeds = range(max(0, settings.seed - PREVIOUS_REALISATION_COUNT), settings.seed)
    if not (settings.simulator and previous_seeds):
        return SkillViewData(scans, forecast, baseline_rho, [])
    previous_scans = context.compute_optional(
        SeriesSimulator.scan_realisations,
        settings.simulator,
        settings.n,
        settings.noise,
        previous_seeds,
        settings.scan_spec,
    )
    # While those are pending, the current scans stand in for them, so the set of layers does not change.
    return SkillViewData(scans, forecast, baseline_rho, previous_scans or [scans])


def _get_slider_bounds(settings: SkillSettings, trait: str) -> tuple[int, int]:
    """Return the inclusive bounds of a slider. Those of the scanned parameter match its curve."""
    is_scanned = trait == settings.vary and settings.scanned_values
    values = settings.scanned_values if is_scanned else DEFAULT_SCAN_VALUES[trait]
    return min(values), max(values)


def _build_controls(settings: SkillSettings) -> list[Control]:
    min_theiler, max_theiler = _get_slider_bounds(settings, "theiler")
    controls: list[Control] = [
        Menu("vary", "vary", {trait: trait for trait in DEFAULT_SCAN_VALUES}, is_primary=True),
        *(Slider(trait, trait, *_get_slider_bounds(settings, trait)) for trait in ("E", "tau", "tp")),
        DiscreteSlider("theiler", "theiler", [None, *range(min_theiler, max_theiler + 1)]),
    ]
    if len(settings.setups) > 1:
        controls.append(Menu("series", "series", dict(enumerate(settings.series_names))))
    if settings.simulator:
        if settings.simulator.has_noise_parameter:
            controls.append(DiscreteSlider("noise", "noise", build_value_grid(0.5, 0.01)))
        controls += [
            DiscreteSlider("n", "length", range(30, 1001, 10)),
            IncrementButton("seed", "Draw again"),
        ]
    return controls


class SkillExplorer(Explorer[SkillSettings, ScanResult | dict[str, ScanResult], SkillViewData]):
    """Forecast skill against E, tau, tp or the Theiler window, with baselines.

    Click a point of a curve to see its forecasts. As in `scan`, a sequence passed to the constructor as
    `E`, `tau`, `tp` or `theiler` sets `vary` and `values`.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series, DataFrame, dict or callable
        One series; a DataFrame or dict of up to six series, which are overlaid; or a function from
        `edm.systems`, which is called with `n`, `noise` and `seed`. Sets the trait `data`.
    vary : {"E", "tau", "tp", "theiler"}, default "E"
        The parameter to scan.
    values : sequence of int, optional
        The values of `vary` to scan. By default a standard range, as far as the data support it.
    series : int, optional
        Zero-based index of the selected series. By default 0.
    E : int or sequence of int, optional
        Embedding dimension: lags of each column in a state. By default 2 for one column and 1 for several.
    tau : int or sequence of int, default 1
        Delay between lags, in time steps.
    tp : int or sequence of int, default 1
        Forecast horizon, in time steps.
    theiler : int or sequence of int, optional
        Theiler window: library rows within this many steps of an origin are excluded. By default it is
        estimated from the data.
    method : {"simplex", "smap", "gaussian_process"}, optional
        The forecaster. By default the S-map if `theta` is given, and otherwise simplex.
    theta : float, optional
        Localisation parameter of the S-map.
    ridge : float, default 0.0
        L2 penalty on the slopes of the S-map.
    k : int, optional
        Number of neighbours in simplex. By default the number of state coordinates plus 1.
    n : int, default 300
        Length of the simulated series, if `x` is a function.
    noise : float, default 0.1
        Noise level of the simulated series, if `x` is a function with that parameter.
    seed : int, default 0
        Seed of the simulated series, if `x` is a function.
    target : str or array-like, optional
        The variable to forecast. If given, the columns of `x` form one multivariate state and are not
        overlaid.
    library : slice, list of slices or boolean mask, optional
        Training rows. By default all rows.
    predict : slice, list of slices or boolean mask, optional
        Test rows. By default all rows.
    where : boolean mask, optional
        The library origins to keep. By default all.
    groups : array-like, str or list of str, optional
        The replicate label of each row, or the names of the columns that hold the labels.
    scale : bool, default True
        Whether to divide each column by its standard deviation over the library rows.
    tour : bool, default False
        Whether to build the figure up in stages.
    stage : int, optional
        Zero-based index into `stages`. By default 0 if `tour` is true, and otherwise the complete widget.
    panels : str or sequence of str, optional
        The panels to show, from "skill" and "agreement". By default all.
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
    result : ScanResult or dict of str to ScanResult or None
        The `scan` result, or for several series one result for each name. None while an error is displayed.
    forecast : Forecast
        The forecast at the marked point.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
       measurement error in time series. Nature 344: 734-741.
    .. [2] Theiler, J. (1986). Spurious dimension from correlation algorithms applied to limited time-series
       data. Physical Review A 34: 2427-2432.

    Examples
    --------
    >>> edm.SkillExplorer(edm.systems.ricker, vary="tp", E=2).result.best
    1
    """

    compute_spec = ComputeSpec(
        SkillSettings,
        _read_data,
        [_resolve_setups, _resolve_selected_series, resolve_problem],
        _compute_result,
    )
    view_spec = ViewSpec(
        [("tall", ["skill", "agreement"])], _build_controls, _compute_view_data, build_scene, TOUR
    )

    def __init__(
        self,
        x: DataLike | Callable[..., DataLike] | None = None,
        *,
        vary: str = "E",
        values: IntOrSequence | None = None,
        series: int | None = None,
        E: IntOrSequence | None = None,
        tau: IntOrSequence = 1,
        tp: IntOrSequence = 1,
        theiler: IntOrSequence | None = None,
        method: str | None = None,
        theta: float | None = None,
        ridge: float = 0.0,
        k: int | None = None,
        n: int = 300,
        noise: float = 0.1,
        seed: int = 0,
        target: TargetLike = None,
        library: RowSelection = None,
        predict: RowSelection = None,
        where: RowSelection = None,
        groups: GroupsLike = None,
        scale: bool = True,
        tour: bool = False,
        stage: int | None = None,
        panels: str | Sequence[str] | None = None,
        controls: Sequence[str] | None = None,
        large: bool = False,
        background: bool = False,
        **kwargs: object,
    ) -> None:
        keywords = self._passed_keywords
        for trait in DEFAULT_SCAN_VALUES:
            if is_sequence(keywords.get(trait)):
                keywords.update(vary=trait, values=to_value_list(trait, keywords.pop(trait)))
        super().__init__(x, **keywords)

    @property
    def forecast(self) -> Forecast:
        """The forecast at the marked point of the selected series."""
        return self.run_computation(_compute_marked_forecast)
