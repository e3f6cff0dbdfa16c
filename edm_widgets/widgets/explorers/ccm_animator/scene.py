"""The scene of `CCMAnimator`: the states of both variables, the estimates, and the convergence curves."""

from typing import Unpack

import numpy as np

from edm_widgets.array_types import IntArray
from edm_widgets.crossmap.ccm import format_direction_claims
from edm_widgets.embedding.coordinates import format_lag_label
from edm_widgets.embedding.libraries import average_over_samples
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.embedding.search import Neighbours
from edm_widgets.plotting.captions import format_caption_notes, format_hidden_coordinates_note
from edm_widgets.plotting.neighbourhood import build_connectors, build_neighbourhood_layers
from edm_widgets.plotting.skill import build_agreement_panel
from edm_widgets.plotting.state_space import (
    StateProjection,
    build_dimension,
    project_states,
    select_display_coordinates,
)
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.elements import Dots, LayerStyle, Panel, Scene
from edm_widgets.scene.shading import build_shading
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.ccm_animator.settings import CCMSettings, CCMViewData
from edm_widgets.widgets.explorers.common.convergence import build_convergence_panel
from edm_widgets.widgets.explorers.common.variable_pair import (
    DIRECTION_COLOURS,
    format_cause_and_effect,
    format_pair_claims,
)

ZOOM_STATE_FRACTION = 0.25  # of the states, which a zoomed panel includes


def build_scene(settings: CCMSettings, view_data: CCMViewData) -> Scene:
    problem = settings.problem
    claims = format_pair_claims(settings.setups)
    cause, effect = format_cause_and_effect(problem.setup)
    effect_projection, cause_projection = _project_effect_states(settings), _project_cause_states(settings)
    colour = DIRECTION_COLOURS[settings.direction_index]
    agreement_panel = build_agreement_panel(
        problem, view_data.estimates, colour, "estimated", settings.selected
    )
    agreement_panel.title += " in this draw"
    panels = {
        "effect": _build_effect_panel(settings, effect_projection, view_data),
        "cause": _build_cause_panel(settings, cause_projection, view_data.neighbours),
        "agreement": agreement_panel,
        "skill": build_convergence_panel(
            settings, view_data.convergence, DIRECTION_COLOURS, [f"{claim}?" for claim in claims]
        ),
    }
    mean_rho = [format_fixed(average_over_samples(rho)[-1], 2) for rho in view_data.convergence.rho_by_curve]
    caption = (
        f"If {cause} drives {effect}, times that are neighbours among the states of {effect} (E {problem.E})"
        f" are close in {cause} too. With a library of {settings.size:,}, the mean skill is {mean_rho[0]} for"
        f" “{claims[0]}” and {mean_rho[1]} for “{claims[1]}”.{format_hidden_coordinates_note(problem.E)}"
    ) + format_caption_notes(*(sampler.searcher.problem for sampler in settings.libraries))
    short_claims = format_direction_claims(
        *(shorten_name(setup.target.names[0], 12) for setup in settings.setups)
    )
    return Scene(
        panels,
        caption,
        f"size {settings.size}: {short_claims[0]} {mean_rho[0]}, {short_claims[1]} {mean_rho[1]}",
        connectors=build_connectors(view_data.neighbours, effect=effect_projection, cause=cause_projection),
        caption_colours=dict(zip((f"“{claim}”" for claim in claims), DIRECTION_COLOURS, strict=True)),
    )


def _project_effect_states(settings: CCMSettings) -> StateProjection:
    """Project the states of the effect. A zoom keeps enough of them to show a gradient of their colours."""
    problem, projection = settings.problem, project_states(settings.problem, settings)
    if not settings.zoom:
        return projection
    distances = np.linalg.norm(
        problem.get_states(problem.origins) - problem.get_states(settings.selected), axis=1
    )
    is_near = distances <= np.quantile(distances, ZOOM_STATE_FRACTION)
    return projection.zoom_to(problem.origins[is_near], extent_factor=1.2)


def _project_cause_states(settings: CCMSettings) -> StateProjection:
    """Project the state of the cause `tp` steps after each row, in at least two dimensions."""
    problem, cause = settings.problem, settings.problem.setup.target
    coordinates = select_display_coordinates(cause, max(problem.E, 2), problem.tau)
    dimensions = [build_dimension(cause, 0, lag - problem.tp) for _, lag in coordinates]
    return StateProjection(cause.timeline, dimensions, settings)


def _build_dots_shaded_by_cause(
    problem: ForecastProblem,
    projection: StateProjection,
    rows: IntArray,
    label: str = "",
    **style: Unpack[LayerStyle],
) -> Dots:
    """Return dots for those `rows` at which the cause is observed, coloured by its value."""
    rows = rows[~np.isnan(problem.targets[rows])]
    cause_values = problem.setup.target.values[0]
    shading = build_shading(problem.targets[rows], np.nanmin(cause_values), np.nanmax(cause_values), "value")
    return projection.build_dots(rows, "blue", label, shading=shading, **style)


def _build_effect_panel(settings: CCMSettings, projection: StateProjection, view_data: CCMViewData) -> Panel:
    problem = settings.problem
    cause, effect = format_cause_and_effect(problem.setup)
    cause_label = format_lag_label(cause, problem.tp)
    dot_size = float(np.interp(np.log10(settings.size), [1, 2.7], [9, 4.5]))  # larger for a small library
    layers = {
        "all": _build_dots_shaded_by_cause(
            problem, projection, problem.origins, cause_label, size=2.5, opacity=0.3
        ),
        "library": _build_dots_shaded_by_cause(problem, projection, view_data.library_rows, size=dot_size),
        **build_neighbourhood_layers(projection, view_data.neighbours, settings.selected, "neighbours"),
    }
    return projection.build_panel(
        f"States of {effect}, the supposed effect", layers, "selected", problem.origins
    )


def _build_cause_panel(settings: CCMSettings, projection: StateProjection, neighbours: Neighbours) -> Panel:
    problem = settings.problem
    cause, _ = format_cause_and_effect(problem.setup)
    layers = {
        "all": _build_dots_shaded_by_cause(problem, projection, problem.origins, size=3.5, opacity=0.7),
        **build_neighbourhood_layers(
            projection, neighbours, settings.selected, "the neighbours' times", "the selected time"
        ),
    }
    return projection.build_panel(
        f"States of {cause}, the supposed cause", layers, "selected", problem.origins
    )
