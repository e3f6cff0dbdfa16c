"""The `SurrogateExplorer` widget."""

from collections.abc import Sequence
from dataclasses import replace

from edm_widgets.data.option_types import DataLike, GroupsLike
from edm_widgets.data.table_builder import build_tables
from edm_widgets.inference.surrogate_test import SurrogateTestResult, surrogate_test
from edm_widgets.inference.surrogates import SURROGATE_KINDS, surrogates
from edm_widgets.plotting.controls import build_embedding_controls
from edm_widgets.preprocessing.seasonality import detect_seasonality
from edm_widgets.scene.controls import Control, DiscreteSlider, Menu, Slider
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.common.variable_pair import pack_pair_data, read_table_pair
from edm_widgets.widgets.explorers.surrogate_explorer.scene import build_scene
from edm_widgets.widgets.explorers.surrogate_explorer.settings import (
    DEFAULT_SURROGATE_COUNT,
    SurrogateSettings,
    SurrogateViewData,
)
from edm_widgets.widgets.explorers.surrogate_explorer.tour import TOUR

FALLBACK_PERIOD = 12  # of seasonal surrogates, if neither the calendar nor the data give one


def _read_data(settings: SurrogateSettings) -> SurrogateSettings:
    is_tuple_pair = isinstance(settings.data, tuple) and len(settings.data) == 2
    tables = () if is_tuple_pair else tuple(build_tables(settings.groups, x=settings.data))
    if is_tuple_pair or len(tables[0].names) > 1:
        tables = read_table_pair(settings.data, settings.groups, "SurrogateExplorer")
    return replace(settings, tables=tables, timeline=tables[0].timeline)


def _resolve_defaults(settings: SurrogateSettings, context: ComputeContext) -> SurrogateSettings:
    """Fill in the default of `tp`, and that of `period` for seasonal surrogates."""
    if settings.kind == "seasonal" and settings.period is None:
        table = settings.tables[0]
        detected_periods = detect_seasonality(table.values[0], table.timeline).periods
        period = table.timeline.calendar_period or next(iter(detected_periods), FALLBACK_PERIOD)
        settings = replace(settings, period=period)
    return settings.with_defaults(tp=0 if settings.is_pair else 1)


def _compute_result(settings: SurrogateSettings, context: ComputeContext) -> SurrogateTestResult:
    full_test = context.compute_required(surrogate_test, *settings.tables, **settings.test_options)
    return full_test.take_first_surrogates(settings.count)


def _compute_view_data(settings: SurrogateSettings, context: ComputeContext) -> SurrogateViewData:
    surrogate_values = context.compute_required(
        surrogates,
        settings.tables[0],
        settings.kind,
        settings.generated_count,
        seed=settings.seed,
        period=settings.period,
    )
    full_test = context.compute_optional(surrogate_test, *settings.tables, **settings.test_options)
    test = None if full_test is None else full_test.take_first_surrogates(settings.count)
    return SurrogateViewData(surrogate_values, full_test, test)


def _build_controls(settings: SurrogateSettings) -> list[Control]:
    return [
        Slider("count", "surrogates", 1, DEFAULT_SURROGATE_COUNT, has_play_button=True, is_primary=True),
        Menu("kind", "kind", {kind: kind for kind in SURROGATE_KINDS}),
        *build_embedding_controls("E"),
        *([Slider("tp", "tp", -12, 12)] if settings.is_pair else []),
        DiscreteSlider("period", "period", range(2, 61), is_visible=settings.kind == "seasonal"),
    ]


class SurrogateExplorer(Explorer[SurrogateSettings, SurrogateTestResult, SurrogateViewData]):
    """A surrogate data test: the series, one surrogate, and the null distribution of the statistic.

    For one series the statistic is the fraction of the linear model's error that the S-map removes. For two
    it is the cross-map skill for "x drives y", and the surrogates are of `x`.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : array-like, Series or DataFrame
        The series to test, or a table with two columns. Sets the trait `data`.
    y : array-like or Series, optional
        The second variable. If given, the trait `data` is the tuple ``(x, y)``.
    kind : {"normal_iaaft", "iaaft", "phase", "shuffle", "seasonal"}, default "normal_iaaft"
        The null model, as in `surrogates`.
    count : int, default 99
        Number of surrogates in the null distribution. The last of them is displayed.
    period : float, optional
        Seasonal period in rows, for ``kind="seasonal"``. By default the calendar's, or else a cycle
        detected in the data, or else 12.
    seed : int, default 0
        Seed of the surrogates.
    E : int, default 2
        Embedding dimension.
    tau : int, default 1
        Delay between lags, in time steps.
    tp : int, optional
        Forecast horizon or cross-map lag, in time steps. By default 1 for one series and 0 for two.
    theiler : int, optional
        Theiler window: library rows within this many steps of an origin are excluded. By default it is
        estimated from the data.
    groups : array-like, str or list of str, optional
        The replicate label of each row, or the names of the columns that hold the labels.
    tour : bool, default False
        Whether to build the figure up in stages.
    stage : int, optional
        Zero-based index into `stages`. By default 0 if `tour` is true, and otherwise the complete widget.
    panels : str or sequence of str, optional
        The panels to show, from "real", "surrogate", "memory", "values" and "null". By default all.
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
    result : SurrogateTestResult or None
        The `surrogate_test` result. None while an error is displayed.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Schreiber, T. & Schmitz, A. (1996). Improved surrogate data for nonlinearity tests. Physical
       Review Letters 77: 635-638.

    Examples
    --------
    >>> edm.SurrogateExplorer(edm.systems.ricker(), kind="phase").result.p_value
    0.01
    """

    compute_spec = ComputeSpec(SurrogateSettings, _read_data, [_resolve_defaults], _compute_result)
    view_spec = ViewSpec(
        [("strip", ["real", "surrogate"]), ("small", ["memory", "values", "null"])],
        _build_controls,
        _compute_view_data,
        build_scene,
        TOUR,
    )

    def __init__(
        self,
        x: DataLike | None = None,
        y: DataLike | None = None,
        *,
        kind: str = "normal_iaaft",
        count: int = 99,
        period: float | None = None,
        seed: int = 0,
        E: int = 2,
        tau: int = 1,
        tp: int | None = None,
        theiler: int | None = None,
        groups: GroupsLike = None,
        tour: bool = False,
        stage: int | None = None,
        panels: str | Sequence[str] | None = None,
        controls: Sequence[str] | None = None,
        large: bool = False,
        background: bool = False,
        **kwargs: object,
    ) -> None:
        super().__init__(pack_pair_data(x, y), **self._passed_keywords)
