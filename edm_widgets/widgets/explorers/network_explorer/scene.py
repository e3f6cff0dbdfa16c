"""The scene of `NetworkExplorer`: the network diagram, all p-values, and the evidence for one link."""

import numpy as np
import pandas as pd

from edm_widgets.data.timeline import Timeline
from edm_widgets.inference.directed_pair import DirectedPair, NamePair
from edm_widgets.inference.messages import format_link_claim, format_p_value
from edm_widgets.inference.verdict import INCONCLUSIVE, SUPPORTED
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_curve_layers
from edm_widgets.scene.elements import Axis, Dots, Layer, Line, Markers, Panel, Scene
from edm_widgets.scene.network_diagram import ARROW_STYLES, Arrow, build_network_panel
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.network_explorer.settings import NetworkSettings, NetworkViewData

STRONG_PARTIAL_R2 = 0.25  # above which an arrow is thick
MIN_DISPLAYED_P_VALUE = 1e-6  # smaller p-values are clipped to it
P_VALUE_TICKS = {0.0: "1", 2.0: "0.01", 4.0: "0.0001", 6.0: "≤ 1e-6"}  # by -log10(p)


def build_scene(settings: NetworkSettings, view_data: NetworkViewData) -> Scene:
    links, result_links, pair, untested_reasons = view_data
    panels = {
        "web": _build_diagram_panel(settings, links),
        "evidence": _build_added_variable_panel(pair, settings.table.timeline),
        "lags": _build_lags_panel(pair),
        "tests": _build_p_value_panel(settings, links),
    }
    link, result_link = links.loc[settings.link_shown], result_links.loc[settings.link_shown]
    claim = f"“{format_link_claim(pair.cause.name, pair.effect.name)}”"
    caption = (
        f"The data support {count_supported_links(links)} of the {len(links)} links tested. {claim} is"
        f" {link.verdict} ({format_p_value(link.q_value, 'q')}). {link.reason}"
    )
    summary = (
        f"{count_supported_links(result_links)} of {len(result_links)} links;"
        f" {format_link(settings.link_shown, 12)} {result_link.verdict},"
        f" {format_p_value(result_link.q_value, 'q')}"
    )
    return Scene(panels, " ".join([caption, *untested_reasons]), summary, caption_colours={claim: "orange"})


def count_supported_links(links: pd.DataFrame) -> int:
    return int(np.sum(links.verdict == SUPPORTED))


def format_link(pair: NamePair, max_name_length: int = 20) -> str:
    """Return "cause → effect"."""
    return " → ".join(shorten_name(name, max_name_length) for name in pair)


def _get_arrow_style(verdict: str, sign: float) -> str | None:
    """Return the key in ARROW_STYLES for a link, or None if the link has no arrow."""
    if verdict == SUPPORTED:
        return "positive" if sign > 0 else "negative"
    return "inconclusive" if verdict == INCONCLUSIVE else None


def _build_diagram_panel(settings: NetworkSettings, links: pd.DataFrame) -> Panel:
    """Draw an arrow for each supported or inconclusive link. A click sets `link_shown`."""
    names = settings.table.names
    arrows = []
    for link in links.itertuples():
        if style := _get_arrow_style(link.verdict, link.sign):
            cause, effect = map(names.index, link.Index)
            is_supported = link.verdict == SUPPORTED
            is_strong = is_supported and link.improvement > STRONG_PARTIAL_R2
            arrows.append(Arrow(cause, effect, style, is_strong, link.lag if is_supported else 0))
    selected_cause, selected_effect = map(names.index, settings.link_shown)
    is_direct = settings.direct and not settings.show_pairwise_links
    return build_network_panel(
        "Direct links" if is_direct else "Links, pair by pair",
        names,
        arrows,
        (selected_cause, selected_effect),
        lambda cause, effect: {"link_shown": (names[cause], names[effect])},
    )


def _build_added_variable_panel(pair: DirectedPair, timeline: Timeline) -> Panel:
    """Plot the standardised residuals of the effect against those of the cause, with the regression line."""
    granger, cause, effect = pair.forward, shorten_name(pair.cause.name), shorten_name(pair.effect.name)
    x, y = (
        residuals / (residuals.std() or 1)
        for residuals in (granger.cause_residuals, granger.effect_residuals)
    )
    x_limits = np.array([x.min(), x.max()])
    layers: dict[str, Layer] = {
        "zero": Line(x_limits, 0, "grey", size=1, is_dashed=True),
        "residuals": Dots(x, y, "blue", opacity=0.6, rows=granger.residual_rows),
        "regression": Line(x_limits, x_limits * np.mean(x * y), "orange", size=3),
    }
    regressor = f"a curve of {cause}" if granger.is_nonlinear else f"surprise in {cause}"
    x_axis = build_axis(f"{regressor} at lag {granger.lag} (sd)", x)
    y_axis = build_axis(f"error in {effect} (sd)", y)
    return Panel(f"Errors of a forecast without {cause}", x_axis, y_axis, layers, timeline=timeline)


def _build_lags_panel(pair: DirectedPair) -> Panel:
    """Plot the partial R² of the cause, in percent, against its lag."""
    granger = pair.forward
    layers = build_curve_layers("partial_r2", granger.lags, 100 * granger.partial_r2_by_lag, "blue")
    layers["selected"] = Markers(
        granger.lag,
        100 * granger.partial_r2,
        "orange",
        "reported",
        size=15,
        is_hollow=True,
        has_inline_label=True,
    )
    x_axis = build_axis(
        f"lag of {shorten_name(pair.cause.name)}", granger.lags, 0, integer_ticks=True, tick_count=8
    )
    y_axis = build_axis("%", 0, 10, 110 * granger.partial_r2_by_lag, tick_count=4)
    return Panel("Squared error removed", x_axis, y_axis, layers)


def _build_p_value_panel(settings: NetworkSettings, links: pd.DataFrame) -> Panel:
    """Plot -log10(p) against rank, with the Benjamini-Hochberg threshold. A click sets `link_shown`."""
    links = links.sort_values("p_value", kind="stable")
    ranks = np.arange(1, len(links) + 1)
    y = -np.log10(np.maximum(links.p_value.to_numpy(), MIN_DISPLAYED_P_VALUE))
    threshold = -np.log10(np.maximum(settings.rate * ranks / len(ranks), MIN_DISPLAYED_P_VALUE))
    styles = map(_get_arrow_style, links.verdict, links.sign, strict=True)
    colours = np.array([ARROW_STYLES[style][0] if style else "muted" for style in styles])
    layers: dict[str, Layer] = {
        "threshold": Line(
            ranks, threshold, "foreground", "needed", size=1.2, is_dashed=True, has_inline_label=True
        )
    }
    for colour in "muted", *(colour for colour, _ in ARROW_STYLES.values()):
        layers[f"links {colour}"] = Dots(ranks[colours == colour], y[colours == colour], colour, size=7)
    selected_index = links.index.get_loc(settings.link_shown)
    layers["selected"] = Markers(ranks[selected_index], y[selected_index], "orange", size=15, is_hollow=True)
    return Panel(
        "Every test",
        build_axis("links, clearest first", ranks, integer_ticks=True),
        Axis(
            "p-value", -0.5, 6.6, P_VALUE_TICKS, lambda value: format_p_value(10**-value).removeprefix("p ")
        ),
        layers,
        lambda event: {"link_shown": links.index[event.find_nearest(ranks, y)]},
    )
