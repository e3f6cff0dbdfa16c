"""The scene of `SkillExplorer`: skill curves with baselines, and the forecasts at the marked point."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.forecasting.scan import ScanResult
from edm_widgets.plotting.captions import format_caption_notes
from edm_widgets.plotting.skill import build_agreement_panel, build_skill_axis
from edm_widgets.results.base import format_fixed, format_settings
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_curve_layers
from edm_widgets.scene.elements import Layer, Line, Markers, Panel, PointerEvent, Scene, TraitValues
from edm_widgets.scene.geometry import join_polylines
from edm_widgets.scene.palette import SERIES_COLOURS
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.skill_explorer.settings import (
    SkillSettings,
    SkillViewData,
    get_longest_scan_values,
)

AXIS_LABELS = {
    "E": "E (values in a state)",
    "tau": "tau (steps between lags)",
    "tp": "tp (steps ahead)",
    "theiler": "Theiler window",
}


def build_scene(settings: SkillSettings, view_data: SkillViewData) -> Scene:
    scans, forecast, _, _ = view_data
    vary = settings.scan_spec.vary
    marked_value = forecast.settings[vary]
    panels = {
        "skill": _build_skill_panel(settings, view_data, vary, marked_value),
        "agreement": build_agreement_panel(
            forecast._problem, forecast.predicted, SERIES_COLOURS[settings.series]
        ),
    }
    scan, name = scans[settings.series], settings.series_names[settings.series]
    caption = f"For {name}, {scan.format_summary()}"
    summary = f"{shorten_name(name, 12)}: "
    if vary != "theiler" and not np.isnan(scan.rho).all():
        peak = f"{format_fixed(np.nanmax(scan.rho))} at {vary} {scan.best}"
        caption = f"For {name} the highest skill is {peak}"
        summary += f"best {peak}; "
    caption += f". At {format_settings(forecast.settings)} it is {format_fixed(forecast.rho)}"
    summary += f"{format_fixed(forecast.rho)} at {vary} {marked_value}"
    if (baseline_rho := _get_marked_baseline_rho(settings, view_data, vary)) is not None:
        linear_rho, persistence_rho = map(format_fixed, baseline_rho)
        sample_note = " (in sample)" if settings.library is None else ""
        caption += (
            f", against {linear_rho} for the linear model{sample_note} and {persistence_rho} for persistence"
        )
        summary += f", linear {linear_rho}"
    return Scene(panels, f"{caption}.{format_caption_notes(forecast._problem)}", summary)


def _get_marked_baseline_rho(
    settings: SkillSettings, view_data: SkillViewData, vary: str
) -> FloatArray | None:
    """Return rho of autoregression and of persistence at the horizon `tp`, or None if it is unavailable."""
    horizons = get_longest_scan_values(view_data.scans).tolist() if vary == "tp" else [settings.tp]
    if view_data.baseline_rho is None or settings.tp <= 0 or settings.tp not in horizons:
        return None
    return view_data.baseline_rho[settings.series, :, horizons.index(settings.tp)]


def _build_skill_panel(
    settings: SkillSettings, view_data: SkillViewData, vary: str, marked_value: int
) -> Panel:
    """Plot rho against `vary` for each series and its baselines. A click sets that trait and `series`."""
    scans, forecast, baseline_rho, previous_scans = view_data
    if baseline_rho is None:
        baseline_rho = np.full((len(scans), 2, 1), np.nan)
    values = get_longest_scan_values(scans)
    order = np.argsort(values)
    is_single_series = len(scans) == 1
    layers = _build_previous_layers([realisation[settings.series] for realisation in previous_scans])
    for index, scan in enumerate(scans):
        colour = SERIES_COLOURS[index]
        label = settings.forecaster.name if is_single_series else settings.series_names[index]
        layers |= build_curve_layers(f"skill {index}", scan.values, scan.rho, colour, label)
        linear_label = "linear model" if is_single_series else "linear models"
        layers[f"linear {index}"] = Line(
            values[order],
            np.broadcast_to(baseline_rho[index, 0], len(values))[order],
            "red" if is_single_series else colour,
            linear_label if index == len(scans) - 1 else "",
            size=1.5,
            is_dashed=True,
            has_inline_label=is_single_series,
        )
    persistence_rho = np.broadcast_to(baseline_rho[settings.series, 1], len(values))[order]
    y_axis = build_skill_axis(
        *(scan.rho for scan in scans), baseline_rho[:, 0], persistence_rho if vary == "tp" else []
    )
    if vary == "E" and np.nanmin([*(layer.y.min(initial=1) for layer in layers.values()), 1]) > 0.5:
        y_axis = build_skill_axis(floor=0.5)
    persistence_label = (
        "persistence (off the scale)" if (persistence_rho < y_axis.low).all() else "persistence"
    )
    layers["persistence"] = Line(
        values[order], persistence_rho, "grey", persistence_label, size=1.5, has_inline_label=True
    )
    if vary != "theiler":  # the window with the highest skill is the one with the most leakage
        layers["best"] = Markers(
            *_find_peaks(scans), "orange", "best", size=11, shape="diamond", has_inline_label=is_single_series
        )
    layers["marked"] = Markers(
        marked_value,
        forecast.rho,
        "foreground",
        f"{vary} {marked_value}",
        size=18,
        is_hollow=True,
        has_inline_label=True,
    )
    points = np.concatenate(
        [
            np.column_stack([scan.values, scan.rho, [index] * len(scan.rho)])
            for index, scan in enumerate(scans)
        ]
    )

    def select_point(event: PointerEvent) -> TraitValues:
        value, _, series_index = points[event.find_nearest(points[:, 0], points[:, 1])]
        return {vary: int(value), "series": int(series_index)}

    x_axis = build_axis(AXIS_LABELS[vary], values, marked_value, integer_ticks=True, tick_count=10)
    return Panel(f"Skill against {vary}", x_axis, y_axis, layers, select_point)


def _build_previous_layers(scans: list[ScanResult]) -> dict[str, Layer]:
    """Return muted curves and peaks for the scans of earlier realisations, if there are any."""
    if not scans:
        return {}
    curves = join_polylines([scan.values for scan in scans], [scan.rho for scan in scans])
    return {
        "previous": Line(*curves, "muted", "earlier draws"),
        "previous best": Markers(*_find_peaks(scans), "grey", size=9, shape="diamond"),
    }


def _find_peaks(scans: list[ScanResult]) -> tuple[list[float], list[float]]:
    """Return the best value and the highest rho of each scan that has a finite rho."""
    scored_scans = [scan for scan in scans if not np.isnan(scan.rho).all()]
    return [scan.best for scan in scored_scans], [np.nanmax(scan.rho) for scan in scored_scans]
