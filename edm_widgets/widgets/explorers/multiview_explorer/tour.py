"""The tour of `MultiviewExplorer`: from one view to the average of many."""

from dataclasses import replace

from edm_widgets.scene.elements import Scene
from edm_widgets.scene.text import format_count, shorten_name
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.multiview_explorer.settings import MultiviewSettings, MultiviewViewData


def _build_view_stage(settings: MultiviewSettings, view_data: MultiviewViewData, scene: Scene) -> Scene:
    ranking = settings.ranking
    caption = (
        f"To forecast {shorten_name(view_data.forecast.target)}, a state can be any {ranking.dimension}"
        " present or past values of the variables, and each of those"
        f" {format_count(len(ranking), 'choice')} is a view."
    )
    return Scene({"view": scene.panels["view"]}, caption)


def _build_ranking_stage(settings: MultiviewSettings, view_data: MultiviewViewData, scene: Scene) -> Scene:
    caption = (
        "Rank the views by how well each forecasts within the library, the part of the record that we"
        " learn from."
    )
    panel = scene.panels["ranking"].select_layers("ranking")
    panel.layers["ranking selected"] = replace(
        panel.layers["ranking selected"], label=f"view {settings.rank}", has_inline_label=True
    )
    return Scene({"ranking": panel}, caption, caption_colours={"within the library": "grey"})


def _build_held_out_stage(settings: MultiviewSettings, view_data: MultiviewViewData, scene: Scene) -> Scene:
    caption = "Then try each view on held-out rows, where the top one need not be the best."
    panel = scene.panels["ranking"].drop_layers("ensemble")
    return Scene({"ranking": panel}, caption, caption_colours={"held-out rows": "blue"})


def _build_ensemble_stage(settings: MultiviewSettings, view_data: MultiviewViewData, scene: Scene) -> Scene:
    caption = (
        "So take just one neighbour from each of the best few views and average their outcomes, whose"
        " errors partly cancel."
    )
    return Scene({"average": scene.panels["average"]}, caption, caption_colours={"average": "green"})


TOUR: list[TourStage[MultiviewSettings, MultiviewViewData]] = [
    TourStage("One view", ["rank", "azimuth"], _build_view_stage),
    TourStage("The views in order", ["rank"], _build_ranking_stage),
    TourStage("On new data", ["rank"], _build_held_out_stage),
    TourStage("Ask several", ["views"], _build_ensemble_stage),
]
