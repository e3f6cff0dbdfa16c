"""The scene of `SurrogateExplorer`: the series compared with one surrogate, and the null distribution."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.timeline import Timeline
from edm_widgets.inference.surrogate_test import SurrogateTestResult
from edm_widgets.inference.surrogates import SURROGATE_KINDS
from edm_widgets.plotting.captions import format_caption_notes
from edm_widgets.plotting.time_series import VISIBLE_ROW_COUNT, build_series_panel
from edm_widgets.preprocessing.series_statistics import compute_autocorrelation
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_histogram
from edm_widgets.scene.elements import Axis, Layer, Line, Markers, Panel, Scene
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.surrogate_explorer.settings import SurrogateSettings, SurrogateViewData


def build_scene(settings: SurrogateSettings, view_data: SurrogateViewData) -> Scene:
    table, count, test = settings.tables[0], settings.count, view_data.test
    observed, surrogate = table.values[0], view_data.surrogates[count - 1]
    name = shorten_name(table.names[0])
    first_row = min(int(np.argmax(~np.isnan(observed))), max(len(observed) - VISIBLE_ROW_COUNT, 0))
    rows = first_row + np.arange(min(VISIBLE_ROW_COUNT, len(observed)))
    value_axis = build_axis(name, observed, view_data.surrogates[:20], tick_count=4)
    panels = {
        "real": build_series_panel(f"The real {name}", table, rows, "blue"),
        "surrogate": build_series_panel(f"Surrogate {count}", table.with_values(surrogate), rows, "orange"),
        "memory": _build_autocorrelation_panel(table.timeline, observed, surrogate),
        "values": _build_distribution_panel(observed, surrogate, value_axis),
        "null": _build_null_panel(settings, view_data),
    }
    panels["real"].y = panels["surrogate"].y = value_axis
    kind_name = settings.kind.lower()
    kind = SURROGATE_KINDS[kind_name]
    caption = (
        f"{kind.label[0].upper()}{kind.label[1:]} surrogates keep {kind.preserved_features}, and destroy"
        f" {kind.destroyed_features}."
    )
    if test is None:
        return Scene(panels, caption)
    statistic_name = "S-map gain"
    if settings.is_pair:
        statistic_name = f"skill for “{name} drives {shorten_name(settings.tables[1].names[0])}”"
    statistic, rank = format_fixed(test.statistic), compute_observed_rank(test, count)
    caption += (
        f" The real {statistic_name} is {statistic}. Surrogates that match it: {rank - 1} of {count}. With"
        f" the real series that is {rank} in {count + 1}, so p is {test.p_value:.3f}."
        f"{format_caption_notes(test._problem)}"
    )
    summary = f"{shorten_name(name, 18)}: {statistic} against {count} {kind_name}, p {test.p_value:.3f}"
    return Scene(panels, caption, summary)


def compute_observed_rank(test: SurrogateTestResult, surrogate_count: int) -> int:
    """Return 1 plus the number of surrogates whose statistic is at least the observed one."""
    return round(test.p_value * (surrogate_count + 1))


def _build_autocorrelation_panel(timeline: Timeline, observed: FloatArray, surrogate: FloatArray) -> Panel:
    max_lag = min(24, timeline.max_replicate_length // 2)
    lags = np.arange(max_lag + 1)
    observed_acf, surrogate_acf = (
        compute_autocorrelation(values, timeline, max_lag) for values in (observed, surrogate)
    )
    layers: dict[str, Layer] = {
        "observed": Line(lags, observed_acf, "blue", "real", size=3, has_inline_label=True),
        "surrogate": Line(lags, surrogate_acf, "orange", "surrogate", has_inline_label=True),
    }
    x_axis = build_axis("lag", lags, integer_ticks=True, tick_count=4)
    return Panel("Autocorrelation", x_axis, build_axis("correlation", -1, 1, tick_count=4), layers)


def _build_distribution_panel(observed: FloatArray, surrogate: FloatArray, x_axis: Axis) -> Panel:
    """Plot a filled histogram of the observed values, and the outline of the surrogate's."""
    edges = np.linspace(x_axis.low, x_axis.high, 21)
    histogram = build_histogram(observed, edges, "blue", "real", 0.45)
    outline = build_histogram(surrogate, edges, "orange", "")
    layers = {"observed": histogram, "surrogate": Line(outline.x, outline.y, "orange", "surrogate")}
    y_axis = build_axis("count", 0, 1.15 * histogram.y.max(), padding=0.02, integer_ticks=True, tick_count=4)
    return Panel("Values", x_axis, y_axis, layers)


def _build_null_panel(settings: SurrogateSettings, view_data: SurrogateViewData) -> Panel:
    """Plot the null distribution of the first `count` surrogates. It is empty while the test is pending.

    The axes span every generated surrogate, so they stay fixed as `count` grows.
    """
    _, full_test, test = view_data
    placeholder = np.array([np.nan])
    all_statistics = full_test.null_statistics if full_test else placeholder
    null_statistics, observed = (test.null_statistics, test.statistic) if test else (placeholder, np.nan)
    x_label = "skill (rho)" if settings.is_pair else "gain of the S-map"
    x_axis = build_axis(x_label, all_statistics, observed, padding=0.08, tick_count=4)
    edges = np.linspace(x_axis.low, x_axis.high, 31)
    final_counts = build_histogram(all_statistics, edges, "", "").y
    y_axis = build_axis("surrogates", 1, 1.1 * final_counts, padding=0.03, integer_ticks=True, tick_count=4)
    layers = {
        "null": build_histogram(null_statistics, edges, "orange", "surrogates"),
        "observed": Line(observed, [0, y_axis.high], "blue", "real", size=3, has_inline_label=True),
        "latest": Markers(
            null_statistics[-1], 0.04 * y_axis.high, "foreground", f"surrogate {settings.count}", size=9
        ),
    }
    return Panel(f"The null: p {test.p_value:.3f}" if test else "The null", x_axis, y_axis, layers)
