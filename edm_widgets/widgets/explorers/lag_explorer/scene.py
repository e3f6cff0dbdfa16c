"""The scene of `LagExplorer`: cross-map skill against lag, and the estimates at the marked lag."""

from collections.abc import Sequence

import numpy as np

from edm_widgets.crossmap.lags import interpret_lag_scan
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.scan import ScanResult
from edm_widgets.plotting.captions import format_caption_notes
from edm_widgets.plotting.skill import build_agreement_panel, build_skill_axis
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_curve_layers, build_vertical_span
from edm_widgets.scene.elements import Layer, Markers, Panel, Scene, Text
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.common.controls import build_nearest_x_handler
from edm_widgets.widgets.explorers.common.variable_pair import DIRECTION_COLOURS, format_pair_claims
from edm_widgets.widgets.explorers.lag_explorer.settings import LagSettings, LagViewData

DIRECTION_PANELS = ("forward", "backward")


def build_scene(settings: LagSettings, view_data: LagViewData) -> Scene:
    lag_scan, forecasts = view_data
    claims = format_pair_claims(settings.setups)
    scans = lag_scan.x_drives_y, lag_scan.y_drives_x
    panels = {"skill": _build_skill_panel(settings, scans, forecasts)}
    for name, forecast, claim, colour in zip(
        DIRECTION_PANELS, forecasts, claims, DIRECTION_COLOURS, strict=True
    ):
        panel = build_agreement_panel(forecast._problem, forecast.predicted, colour, "estimated")
        panels[name] = panel.with_title(f"{claim}? At tp {settings.tp}, rho {format_fixed(forecast.rho, 2)}")
    scan_claims = list(zip(scans, claims, strict=True))
    caption = " ".join(f"“{claim}” {interpret_lag_scan(scan)}" for scan, claim in scan_claims)
    caption += format_caption_notes(*(forecast._problem for forecast in forecasts))
    summary = ", ".join(f"{shorten_name(claim, 34)} {_format_peak(scan)}" for scan, claim in scan_claims)
    colours = {f"“{claim}”": colour for claim, colour in zip(claims, DIRECTION_COLOURS, strict=True)}
    return Scene(panels, caption, summary, caption_colours=colours)


def _format_peak(scan: ScanResult) -> str:
    """Return the highest rho and its lag, such as "0.95 at -5"."""
    if np.isnan(scan.rho).all():
        return "undefined"
    return f"{format_fixed(np.nanmax(scan.rho), 2)} at {scan.best}"


def _build_skill_panel(
    settings: LagSettings, scans: Sequence[ScanResult], forecasts: Sequence[Forecast]
) -> Panel:
    """Plot rho against lag for both directions, with the positive lags shaded. A click sets `tp`."""
    lags = scans[0].values
    x_label = "tp: when the supposed cause is read, in steps from the effect's state"
    x_axis = build_axis(x_label, lags, -1, 1, settings.tp, padding=0.03, integer_ticks=True, tick_count=10)
    y_axis = build_skill_axis(1.12, *(scan.rho for scan in scans))  # the labels lie above rho 1
    y_axis = y_axis._replace(ticks={rho: text for rho, text in y_axis.ticks.items() if rho <= 1})
    layers: dict[str, Layer] = {
        "future": build_vertical_span(0.5, x_axis.high, y_axis, "grey", opacity=0.13),
        "future labels": Text(
            [(x_axis.low - 0.5) / 2, (x_axis.high + 0.5) / 2],
            1.09,
            "grey",
            texts=["past: a cause can lie here", "future: it cannot"],
        ),
    }
    claims = format_pair_claims(settings.setups)
    for key, scan, forecast, claim, colour in zip(
        DIRECTION_PANELS, scans, forecasts, claims, DIRECTION_COLOURS, strict=True
    ):
        layers |= build_curve_layers(key, lags, scan.rho, colour, f"{claim}? (E {scan.settings['E']})")
        layers[f"{key} marked"] = Markers(settings.tp, forecast.rho, "foreground", size=16, is_hollow=True)
    return Panel("Skill against lag", x_axis, y_axis, layers, build_nearest_x_handler("tp", lags))
