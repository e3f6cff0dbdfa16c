"""The tour of `InteractionExplorer`: from the slope at one time to the slopes at all times."""

from dataclasses import replace

import numpy as np

from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.elements import Scene
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.common.local_fit import build_line_fit_panel
from edm_widgets.widgets.explorers.interaction_explorer.settings import (
    InteractionSettings,
    InteractionViewData,
)

ZOOM_STATE_COUNT = 30  # nearest states, to which the first stage fits its axes


def _build_slope_stage(settings: InteractionSettings, view_data: InteractionViewData, scene: Scene) -> Scene:
    """Show a partial residual plot: the targets, less the fitted contribution of every other coordinate."""
    fit, problem, index = view_data.fit, settings.problem, settings.slope_index
    cause, target = shorten_name(settings.slope), shorten_name(problem.setup.target.names[0])
    scale_factor = problem.setup.scale_factors[index // problem.E]
    is_displayed = np.arange(len(problem.offsets)) == index
    x = (
        fit.project_offsets(is_displayed.astype(float)) + problem.get_states(fit.origin)[index]
    ) * scale_factor
    y = problem.targets - fit.project_offsets(fit.slopes * ~is_displayed)
    slope = fit.slopes[index] / scale_factor
    panel = build_line_fit_panel(fit, cause, x, y, slope).drop_layers("selected")
    nearest_rows = np.r_[fit.origin, problem.library_rows[np.argsort(fit.distances)[:ZOOM_STATE_COUNT]]]
    panel = replace(
        panel,
        title=f"The fit at {settings.timeline.format_row_time(fit.origin)}",
        x=build_axis(cause, x[nearest_rows], padding=0.15),
        y=build_axis(f"{panel.y.label}, adjusted for the rest", y[nearest_rows], fit.predicted, padding=0.3),
        on_click=None,
    )
    caption = (
        f"Among states like the present one, each unit more of {cause} changes {target} by {slope:z.2g}:"
        " that is the slope."
    )
    colours = {"states like the present one": "blue", "the slope": "red"}
    return Scene({"fit": panel}, caption, caption_colours=colours)


def _build_time_series_stage(
    settings: InteractionSettings, view_data: InteractionViewData, scene: Scene
) -> Scene:
    caption = "There is a fit for every time, so the slope can be followed as it changes."
    panel = scene.panels["slopes"].drop_layers("interval", "truth")
    return Scene({"slopes": panel}, caption, caption_colours={"slope": "blue"})


def _build_standard_error_stage(
    settings: InteractionSettings, view_data: InteractionViewData, scene: Scene
) -> Scene:
    has_truth = settings.slope in settings.true_slopes
    truth_text = ", so the true slope (the thin line) can lie outside it" if has_truth else ""
    caption = (
        "The band shows how far noise could move the slope, but not the error of fitting a line to a"
        f" curve{truth_text}."
    )
    return Scene({"slopes": scene.panels["slopes"]}, caption, caption_colours={"band": "blue"})


def _build_states_stage(settings: InteractionSettings, view_data: InteractionViewData, scene: Scene) -> Scene:
    caption = (
        "Colour each state by its estimated slope, to see in which conditions it is strongly negative,"
        " weak or positive."
    )
    colours = {"negative": "blue", "positive": "red"}
    return Scene({"states": scene.panels["states"]}, caption, caption_colours=colours)


TOUR: list[TourStage[InteractionSettings, InteractionViewData]] = [
    TourStage("One slope", ["time", "slope"], _build_slope_stage),
    TourStage("The slope through time", ["time", "theta"], _build_time_series_stage),
    TourStage("How sure is it?", ["theta", "ridge"], _build_standard_error_stage),
    TourStage("Where it is strong", ["slope", "azimuth"], _build_states_stage),
]
