"""The `NetworkExplorer` widget."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from edm_widgets.data.option_types import DataLike, GroupsLike, IntOrSequence
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_tables
from edm_widgets.exceptions import InsufficientDataError, InvalidInputError
from edm_widgets.inference.network import (
    NetworkResult,
    NetworkStatistics,
    compute_network_statistics,
    decide_network_links,
)
from edm_widgets.models.calibration import DEFAULT_FALSE_DISCOVERY_RATE
from edm_widgets.scene.controls import Control, DiscreteSlider, Menu, Switch
from edm_widgets.validation import is_sequence, to_value_list, validate_fraction
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.specs import ComputeSpec, ViewSpec
from edm_widgets.widgets.explorers.network_explorer.scene import build_scene, format_link
from edm_widgets.widgets.explorers.network_explorer.settings import NetworkSettings, NetworkViewData
from edm_widgets.widgets.explorers.network_explorer.tour import TOUR

MAX_DISPLAYED_VARIABLES = 24  # the labels of more do not fit around the diagram
RATE_VALUES = (0.001, 0.01, 0.02, 0.05, DEFAULT_FALSE_DISCOVERY_RATE, 0.1, 0.2, 0.3, 0.5)


def _read_data(settings: NetworkSettings) -> NetworkSettings:
    (table,) = build_tables(settings.groups, x=settings.data)
    if not 2 <= len(table.names) <= MAX_DISPLAYED_VARIABLES:
        raise InvalidInputError(
            f"NetworkExplorer requires 2 to {MAX_DISPLAYED_VARIABLES} variables, but the number of columns is"
            f" {len(table.names)}. Select that many columns, or use edm.network for more."
        )
    return replace(settings, table=table, timeline=table.timeline)


# These are two functions because a new call of a function cancels its running call, and a tour stage needs
# both results at once.
def _run_pairwise_tests(
    table: Table, lags: tuple[int, ...] | None, period: float | None, trend: bool
) -> NetworkStatistics:
    return compute_network_statistics(table, False, lags, period, trend, keep_residuals=True)


def _run_conditional_tests(
    table: Table, lags: tuple[int, ...] | None, period: float | None, trend: bool
) -> NetworkStatistics:
    return compute_network_statistics(table, True, lags, period, trend, keep_residuals=True)


def _compute_statistics(settings: NetworkSettings, context: ComputeContext) -> NetworkStatistics:
    """Run the Granger test of every ordered pair. The statistics do not depend on `rate`."""
    lags = None if settings.tp is None else tuple(to_value_list("tp", settings.tp))
    run_tests = _run_conditional_tests if settings.direct else _run_pairwise_tests
    return context.compute_required(run_tests, settings.table, lags, settings.period, settings.trend)


def _compute_result(settings: NetworkSettings, context: ComputeContext) -> NetworkResult:
    statistics = _compute_statistics(settings, context)
    rate = validate_fraction("rate", settings.rate, DEFAULT_FALSE_DISCOVERY_RATE)
    return context.compute_inline(decide_network_links, statistics, rate)


def _resolve_link(settings: NetworkSettings, context: ComputeContext) -> NetworkSettings:
    """Validate `link_shown`. The default has the smallest p-value, with lagged links preferred."""
    statistics = _compute_statistics(settings, context)
    pairs = statistics.tested_pairs
    if not pairs:
        raise InsufficientDataError(f"No link can be tested. {statistics.format_untested_reasons()[0]}")
    default_link = min(pairs, key=lambda link: (pairs[link].is_contemporaneous, pairs[link].forward.p_value))
    if is_sequence(settings.link_shown):
        settings = settings.with_values(link_shown=tuple(map(str, settings.link_shown)))
    link = settings.link_shown
    message = f"link_shown must name a cause and an effect, such as {default_link!r}, not {link!r:.80}."
    if isinstance(link, tuple) and (reason := statistics.format_untested_reason(link)):
        message = f"That link cannot be tested. {reason}"
    settings = replace(settings, tested_pairs=tuple(pairs))
    return settings.constrain_trait(
        "link_shown", settings.tested_pairs, default_link, InvalidInputError(message)
    )


def _compute_tested_links(settings: NetworkSettings, context: ComputeContext) -> pd.DataFrame:
    """Return the rows of the result's `links` that have a p-value, indexed by cause and effect."""
    return _compute_result(settings, context).links.dropna(subset="p_value").set_index(["cause", "effect"])


def _compute_view_data(settings: NetworkSettings, context: ComputeContext) -> NetworkViewData:
    statistics = _compute_statistics(settings, context)
    links = result_links = _compute_tested_links(settings, context)
    if settings.show_pairwise_links:
        links = _compute_tested_links(replace(settings, direct=False), context)
    selected_pair = statistics.tested_pairs[settings.link_shown]
    return NetworkViewData(links, result_links, selected_pair, statistics.format_untested_reasons())


def _build_controls(settings: NetworkSettings) -> list[Control]:
    controls: list[Control] = []
    if settings.link_shown in settings.tested_pairs:
        options = {pair: format_link(pair) for pair in settings.tested_pairs}
        controls.append(Menu("link_shown", "link", options, is_primary=True))
    return [
        *controls,
        DiscreteSlider("rate", "false discovery rate", RATE_VALUES),
        Switch("direct", "direct only"),
    ]


class NetworkExplorer(Explorer[NetworkSettings, NetworkResult, NetworkViewData]):
    """The causal network among the columns of a table, with the evidence for one link.

    Each link is a nonlinear Granger causality test, and the Benjamini-Hochberg procedure controls the false
    discovery rate. A thick arrow removes over a quarter of the forecast's squared error. Click an arrow or
    a p-value to select its link.

    Every keyword parameter except `controls`, `large` and `background` is also a trait, which can be set
    later, observed and linked.

    Parameters
    ----------
    x : DataFrame or 2-D array
        From 2 to 24 variables, one in each column. Sets the trait `data`.
    link_shown : (str, str), optional
        The names of the cause and the effect of the selected link. By default the lagged link with the
        smallest p-value.
    rate : float, default 0.08
        False discovery rate.
    direct : bool, default True
        Whether each test is conditional on all other variables. If false, chains and shared drivers also
        produce links.
    tp : int or sequence of int, optional
        The candidate lags, where negative is the past. By default as in `network`.
    period : float, optional
        Seasonal period in rows, or 0 for none. By default it is detected from the dates and the spectrum.
    trend : bool, default True
        Whether to allow for a trend. If false, slow changes count as dynamics.
    groups : array-like, str or list of str, optional
        The replicate label of each row, or the names of the columns that hold the labels.
    tour : bool, default False
        Whether to build the figure up in stages.
    stage : int, optional
        Zero-based index into `stages`. By default 0 if `tour` is true, and otherwise the complete widget.
    panels : str or sequence of str, optional
        The panels to show, from "web", "evidence", "tests" and "lags". By default all.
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
    result : NetworkResult or None
        The `network` result. None while an error is displayed.
    caption : str
        The caption of the figure, or the displayed error message.
    stages : tuple of str
        The titles of the tour's stages.

    References
    ----------
    .. [1] Granger, C. W. J. (1969). Investigating causal relations by econometric models and cross-spectral
       methods. Econometrica 37: 424-438.
    .. [2] Benjamini, Y. & Hochberg, Y. (1995). Controlling the false discovery rate: a practical and
       powerful approach to multiple testing. Journal of the Royal Statistical Society B 57: 289-300.

    Examples
    --------
    >>> edm.NetworkExplorer(edm.systems.meadow(), link_shown=("grass", "voles"))
    NetworkExplorer(5 of 20 links; grass → voles supported, q < 0.001)
    """

    compute_spec = ComputeSpec(NetworkSettings, _read_data, [_resolve_link], _compute_result)
    view_spec = ViewSpec(
        [("tall", ["web", "evidence"]), ("small", ["tests", "lags"])],
        _build_controls,
        _compute_view_data,
        build_scene,
        TOUR,
    )

    def __init__(
        self,
        x: DataLike | None = None,
        *,
        link_shown: Sequence[str] | None = None,
        rate: float = 0.08,
        direct: bool = True,
        tp: IntOrSequence | None = None,
        period: float | None = None,
        trend: bool = True,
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
