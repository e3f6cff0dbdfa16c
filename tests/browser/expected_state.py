"""Compute the state that each widget should display. `PageChecker` loads this module in the kernel."""

import json

import ipywidgets
import numpy as np

import edm_widgets as edm
from edm_widgets.backends.bqplot.panel_view import PanelView
from edm_widgets.backends.bqplot.snapshot import Snapshot
from edm_widgets.scene.controls import IncrementButton, Menu, Switch
from edm_widgets.scene.elements import TextTable
from edm_widgets.scene.text import format_with_common_precision
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.workbench.evidence import EvidenceFigure
from edm_widgets.widgets.workbench.figures import StaticFigure

tick_history = set()  # the label of every tick that any scene has had


def record_tick_labels():
    """Patch `PanelView.draw` to add the tick labels of each panel to `tick_history`."""
    original_draw = PanelView.draw

    def draw_and_record(view, panel):
        original_draw(view, panel)
        tick_history.update([*view.fitted_panel.x.ticks.values(), *view.fitted_panel.y.ticks.values()])

    PanelView.draw = draw_and_record


def disable_snapshot_refresh():
    """Skip the matplotlib rendering that follows each change. test_saved.py covers it."""
    Snapshot.refresh = lambda snapshot: None


def get_caption_values(widget):
    """Return the formatted values from `widget.result` that the widget's caption must contain."""
    result = widget.result
    if result is None or isinstance(widget, StaticFigure) or widget.stage < len(widget.stages) - 1:
        return []
    if isinstance(widget, edm.AttractorViewer):
        return [f"{np.isfinite(result).all(axis=1).sum():,} states"]
    if isinstance(widget, edm.CCMAnimator):
        return [f"{result.sizes[-1]:,}", *(f"{rho:z.2f}" for rho in result.to_frame().iloc[-1])]
    if isinstance(widget, edm.LagExplorer):
        peaks = np.nanmax(result.x_drives_y.rho), np.nanmax(result.y_drives_x.rho)
        return [f"{rho:z.2f}" for rho in peaks if rho >= 0.2]
    if isinstance(widget, edm.SurrogateExplorer):
        return [f"{result.statistic:z.3f}", f"p is {result.p_value:.3f}"]
    if isinstance(widget, edm.SkillExplorer):
        scan = list(result.values())[widget.series] if isinstance(result, dict) else result
        index = np.nanargmax(scan.rho) if widget.vary != "theiler" else 0
        return [
            f"{scan.rho[index]:z.3f} at {widget.vary} {scan.values[index]}",
            f"{widget.forecast.rho:z.3f}",
        ]
    if isinstance(widget, edm.ForecastExplorer):
        first_step = result.iloc[0]
        return format_with_common_precision(
            [first_step.predicted, first_step.lower, first_step.upper], first_step.upper - first_step.lower, 2
        )
    if isinstance(widget, edm.StabilityExplorer):
        return [widget.test.verdict, f"{result.modulus[result.origin == widget.time][0]:.2f}"]
    if isinstance(widget, edm.NetworkExplorer):
        link = result.links.set_index(["cause", "effect"]).loc[widget.link_shown]
        return [f"{len(result.supported)} of", link.verdict, link.reason]
    if isinstance(widget, EvidenceFigure):
        return [f"{result.rho:z.2f}"]
    return [f"{result.rho:z.3f}"]


def _describe_panel(panel, view):
    """Return a table's cells, or each axis's label and [axis fraction, text] ticks, with the title."""
    if isinstance(panel, TextTable):
        return {"title": panel.title, "cells": [list(panel.header), *map(list, panel.rows)]}
    axes = [
        {
            "label": axis.label,
            "ticks": sorted([axis.normalise(position), text] for position, text in axis.ticks.items()),
        }
        for axis in (view.fitted_panel.x, view.fitted_panel.y)
    ]
    return {"title": panel.title, "axes": axes if panel.has_axes else []}


def _get_control_value(widget, control):
    value = getattr(widget, control.trait)
    if isinstance(control, Menu):
        return control.options[value]
    if isinstance(control, Switch):
        return bool(value)
    return "auto" if value is None else value


def _describe_explorer(widget):
    """Wait for pending computations, and return the expected counterpart of `pageState.readExplorer`."""
    widget.wait()
    caption_values, layout = get_caption_values(widget), widget._displayed_picture
    panels = layout.panels if layout else {}
    return {
        "panels": [
            _describe_panel(panel, widget._panel_grid.panel_views[key]) for key, panel in panels.items()
        ],
        "controls": {
            control.label: _get_control_value(widget, control)
            for control in widget._get_visible_controls()
            if not isinstance(control, IncrementButton)
        },
        "caption": layout.downsample().caption if layout else "",
        "error": widget._error_message,
        "caption_values": caption_values,
    }


def print_expected_state():
    """Print the tick history and each open explorer's state as JSON.

    Explorers are keyed by a unique CSS class, which this function adds to them.
    """
    explorers = {}
    for widget in list(ipywidgets.widgets.widget._instances.values()):
        if isinstance(widget, Explorer):
            widget.add_class(css_class := f"explorer-id-{widget.model_id}")
            explorers[css_class] = _describe_explorer(widget)
    print(json.dumps({"explorers": explorers, "tick_history": sorted(tick_history)}))
