"""The tour of `LagExplorer`: from one lag to the lag scans of both directions."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from edm_widgets.array_types import FloatArray
from edm_widgets.crossmap.lags import interpret_lag_scan
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.elements import Layer, Line, Markers, Scene
from edm_widgets.scene.text import format_count
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.common.variable_pair import (
    DIRECTION_COLOURS,
    build_pair_panel,
    format_cause_and_effect,
    format_pair_claims,
)
from edm_widgets.widgets.explorers.lag_explorer.settings import LagSettings, LagViewData


def _format_lag(tp: int) -> str:
    return f"{format_count(abs(tp), 'step')} {'earlier' if tp < 0 else 'later'}" if tp else "at the same time"


def _interpolate_series_line(line: Layer, rows: ArrayLike) -> FloatArray:
    """Return the y coordinates of a series' line at `rows`, interpolating across its breaks."""
    is_point = np.asarray(line.rows) >= 0
    return np.interp(np.asarray(rows), line.x[is_point], line.y[is_point])


def _build_lag_stage(settings: LagSettings, view_data: LagViewData, scene: Scene) -> Scene:
    """Mark one state of the effect, and the value of the cause that it estimates."""
    problem = view_data.forecasts[0]._problem
    cause, effect = format_cause_and_effect(settings.setups[0])
    origin = int(
        problem.library_rows[np.abs(problem.library_rows - min(settings.row_count // 2, 30)).argmin()]
    )
    state_rows, cause_row = origin - problem.tau * np.arange(problem.E), origin + settings.tp
    half_width = max(abs(settings.tp), *map(abs, settings.lag_bounds), origin - state_rows[-1]) + 4
    panel = build_pair_panel(problem.setup, origin, half_width)
    cause_y = _interpolate_series_line(panel.layers["series 0"], cause_row)
    state_y = _interpolate_series_line(panel.layers["series 1"], state_rows)
    colour = DIRECTION_COLOURS[0]
    panel.layers |= {
        "link": Line([origin, cause_row], [state_y[0], cause_y], "foreground", size=1.5),
        "state": Markers(state_rows, state_y, "orange", "the state", rows=state_rows, has_inline_label=True),
        "target": Markers(
            cause_row, cause_y, colour, "recovered", size=14, shape="diamond", has_inline_label=True
        ),
    }
    caption = (
        f"If {cause} acts on {effect} after a delay, a state of {effect} holds a record of it, so we try to"
        f" recover {cause} {_format_lag(settings.tp)}."
    )
    colours = {"a state": "orange", "recover": colour}
    return Scene({"series": replace(panel, on_click=None)}, caption, caption_colours=colours)


def _build_estimates_stage(settings: LagSettings, view_data: LagViewData, scene: Scene) -> Scene:
    cause, _ = format_cause_and_effect(settings.setups[0])
    rho = format_fixed(view_data.forecasts[0].rho, 2)
    caption = f"Done for every state, that recovers {cause} {_format_lag(settings.tp)} with a skill of {rho}."
    return Scene({"forward": scene.panels["forward"]}, caption)


def _build_curve_stage(settings: LagSettings, view_data: LagViewData, scene: Scene) -> Scene:
    cause, effect = format_cause_and_effect(settings.setups[0])
    caption = f"The skill at each lag shows which moment of {cause} is best recorded in {effect}."
    panel = scene.panels["skill"].select_layers("forward")
    return Scene({"skill": panel}, caption, caption_colours={"skill at each lag": DIRECTION_COLOURS[0]})


def _build_precedence_stage(settings: LagSettings, view_data: LagViewData, scene: Scene) -> Scene:
    caption = "A cause comes before its effect, so a true link should peak in the past."
    return Scene({"skill": scene.panels["skill"].select_layers("future", "forward")}, caption)


def _build_reverse_stage(settings: LagSettings, view_data: LagViewData, scene: Scene) -> Scene:
    claim = f"“{format_pair_claims(settings.setups)[1]}”"
    first_sentence = interpret_lag_scan(view_data.lag_scan.y_drives_x).partition(". ")[0].rstrip(".")
    caption = f"The same test for {claim} {first_sentence}."
    return Scene({"skill": scene.panels["skill"]}, caption, caption_colours={claim: DIRECTION_COLOURS[1]})


TOUR: list[TourStage[LagSettings, LagViewData]] = [
    TourStage("A lag", ["tp"], _build_lag_stage),
    TourStage("Skill at one lag", ["tp"], _build_estimates_stage),
    TourStage("Skill at every lag", ["tp"], _build_curve_stage),
    TourStage("Causes come first", ["tp"], _build_precedence_stage),
    TourStage("The other direction", ["tp"], _build_reverse_stage),
]
