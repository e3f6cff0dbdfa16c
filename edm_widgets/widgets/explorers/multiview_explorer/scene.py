"""The scene of `MultiviewExplorer`: the ranking, one view's states, and the skill of the ensemble."""

import numpy as np

from edm_widgets.array_types import IntArray
from edm_widgets.plotting.captions import format_caption_notes, format_hidden_coordinates_note
from edm_widgets.plotting.skill import build_agreement_panel
from edm_widgets.plotting.state_space import StateProjection, build_dimension
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.charts import build_vertical_span
from edm_widgets.scene.elements import Axis, Dots, Layer, Line, Markers, Panel, Scene
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.common.controls import build_nearest_x_handler
from edm_widgets.widgets.explorers.multiview_explorer.settings import MultiviewSettings, MultiviewViewData


def build_scene(settings: MultiviewSettings, view_data: MultiviewViewData) -> Scene:
    ranking = settings.ranking
    view_rho, ensemble_rho, forecast = view_data
    ranks = np.arange(1, settings.displayed_rank_count + 1)
    rank_axis = build_axis("rank of the view", ranks, padding=0.03, integer_ticks=True)
    panels = {
        "ranking": _build_ranking_panel(settings, view_data, ranks, rank_axis),
        "view": _build_view_panel(settings),
        "average": _build_ensemble_panel(
            settings, view_data, ranks, rank_axis._replace(label="views averaged")
        ),
        "agreement": build_agreement_panel(ranking.problem, forecast.predicted, "green"),
    }
    ensemble_text = (
        "the top view"
        if settings.views == 1
        else f"each of the best {settings.views} of {len(ranking):,} views"
    )
    rho, top_view_rho = format_fixed(forecast.rho), format_fixed(view_rho[0])
    is_pending = np.isnan(ensemble_rho).all() and not np.isnan(forecast.rho)
    coordinate_names = ", ".join(map(shorten_name, ranking.get_coordinate_names(settings.rank - 1)))
    caption = (
        f"On rows that took no part in the ranking, one neighbour from {ensemble_text} gives rho {rho}."
        f" Simplex, with {ranking.dimension + 1} neighbours in the top view, gives"
        f" {'…' if is_pending else top_view_rho}. View {settings.rank} is {coordinate_names}."
        f"{format_hidden_coordinates_note(ranking.dimension)}{format_caption_notes(ranking.problem)}"
    )
    summary = (
        f"{shorten_name(forecast.target, 12)}, {settings.views} of {len(ranking)} views: rho {rho}; top view"
        f" {top_view_rho}"
    )
    return Scene(panels, caption, summary)


def _build_ranking_panel(
    settings: MultiviewSettings, view_data: MultiviewViewData, ranks: IntArray, x_axis: Axis
) -> Panel:
    """Plot each view's rho within the library and on held-out rows. A click sets `rank`."""
    rank, view_rho, library_rho = settings.rank, view_data.view_rho, settings.ranking.rho[: len(ranks)]
    y_axis = build_axis("skill (rho)", library_rho, view_rho, view_data.ensemble_rho, padding=0.08)
    layers: dict[str, Layer] = {
        "ensemble": build_vertical_span(0.5, settings.views + 0.5, y_axis, "green", "the views averaged"),
        "ranking": Line(ranks, library_rho, "grey", "within the library", size=2.5, has_inline_label=True),
        "ranking selected": Markers(rank, library_rho[rank - 1], "grey", size=10),
        "held out": Dots(ranks, view_rho, "blue", "on held-out rows", size=6),
        "selected": Markers(
            rank,
            view_rho[rank - 1],
            "foreground",
            f"view {rank}",
            size=15,
            is_hollow=True,
            has_inline_label=True,
        ),
    }
    return Panel("The views in order", x_axis, y_axis, layers, build_nearest_x_handler("rank", ranks))


def _build_ensemble_panel(
    settings: MultiviewSettings, view_data: MultiviewViewData, ranks: IntArray, x_axis: Axis
) -> Panel:
    """Plot held-out rho against the number of views averaged. A click sets `views`."""
    view_rho, ensemble_rho, forecast = view_data
    top_view_label = f"top view, {settings.ranking.dimension + 1} neighbours"
    layers: dict[str, Layer] = {
        "best": Line(
            ranks[[0, -1]], view_rho[0], "blue", top_view_label, is_dashed=True, has_inline_label=True
        ),
        "ensemble": Line(
            ranks, ensemble_rho, "green", "one neighbour from each", size=2.5, has_inline_label=True
        ),
        "current": Markers(settings.views, forecast.rho, "green"),
    }
    y_axis = build_axis("skill (rho)", ensemble_rho, view_rho[0], forecast.rho, padding=0.15)
    return Panel(
        "Held-out skill of the average", x_axis, y_axis, layers, build_nearest_x_handler("views", ranks)
    )


def _build_view_panel(settings: MultiviewSettings) -> Panel:
    """Plot the library and the held-out states in the first three coordinates of the view at `rank`."""
    problem, table = settings.ranking.problem, settings.setup.table
    dimensions = []
    for coordinate_index in settings.ranking.coordinates[settings.rank - 1][:3]:
        column, lag_index = divmod(int(coordinate_index), problem.E)
        dimensions.append(build_dimension(table, column, lag_index * problem.tau))
    projection = StateProjection(table.timeline, dimensions, settings)
    layers: dict[str, Layer] = {
        "held out": projection.build_dots(problem.origins, "sky", "held-out rows"),
        "library": projection.build_dots(problem.library_rows, "navy", "library", size=5),
    }
    return projection.build_panel(f"View {settings.rank}", layers)
