"""The tour of `SurrogateExplorer`: from a series to the p-value of its statistic."""

import numpy as np

from edm_widgets.inference.surrogates import NORMAL_IAAFT, SURROGATE_KINDS
from edm_widgets.plotting.time_series import build_stacked_panel
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.elements import Scene
from edm_widgets.scene.text import format_count, shorten_name
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.surrogate_explorer.scene import compute_observed_rank
from edm_widgets.widgets.explorers.surrogate_explorer.settings import SurrogateSettings, SurrogateViewData

CAPTION_COLOURS = {"real": "blue", "surrogate": "orange"}
AUTOCORRELATION_VERBS = {  # what each kind of surrogate does to the autocorrelation
    "shuffle": "loses",
    "phase": "keeps",
    "iaaft": "nearly keeps",
    NORMAL_IAAFT: "roughly keeps",
    "seasonal": "keeps only the season of",
}
DISTRIBUTION_VERBS = {  # what it does to the marginal distribution
    "shuffle": "keeps",
    "phase": "makes a bell shape of",
    "iaaft": "keeps",
    NORMAL_IAAFT: "keeps",
    "seasonal": "roughly keeps",
}


def _build_statistic_stage(settings: SurrogateSettings, view_data: SurrogateViewData, scene: Scene) -> Scene:
    name = shorten_name(settings.tables[0].names[0])
    if settings.is_pair:
        effect = shorten_name(settings.tables[1].names[0])
        description = f"The states of {effect} recover the real {name} with a skill of"
    else:
        description = (
            f"For the real {name}, the gain (the share of a linear forecast's error that a nonlinear one"
            " removes) is"
        )
    statistic = format_fixed(view_data.full_test.statistic, 2) if view_data.full_test else "…"
    caption = f"{description} {statistic}, but could luck do as well?"
    return Scene({"real": scene.panels["real"]}, caption, caption_colours={"real": "blue"})


def _build_surrogate_stage(settings: SurrogateSettings, view_data: SurrogateViewData, scene: Scene) -> Scene:
    table, series_panel = settings.tables[0], scene.panels["real"]
    rows = series_panel.layers["series"].rows
    values = np.array([table.values[0], view_data.surrogates[settings.count - 1]])
    stacked = series_panel.y.normalise(values) - [[0.6], [1.6]]  # on one scale, unlike `stack_series`
    title, names = f"{series_panel.title}, and a surrogate", ["real", f"surrogate {settings.count}"]
    panel = build_stacked_panel(title, table.timeline, rows[rows >= 0], stacked, names, ["blue", "orange"])
    kind = SURROGATE_KINDS[settings.kind.lower()]
    caption = (
        f"A surrogate is a random look-alike: this kind keeps {kind.preserved_features}, and destroys"
        f" {kind.destroyed_features}."
    )
    return Scene({"real": panel}, caption, caption_colours={"surrogate": "orange"})


def _build_autocorrelation_stage(
    settings: SurrogateSettings, view_data: SurrogateViewData, scene: Scene
) -> Scene:
    caption = (
        "Autocorrelation is how far a value resembles earlier ones, and this kind of surrogate"
        f" {AUTOCORRELATION_VERBS[settings.kind.lower()]} the real one."
    )
    return Scene({"memory": scene.panels["memory"]}, caption, caption_colours=CAPTION_COLOURS)


def _build_distribution_stage(
    settings: SurrogateSettings, view_data: SurrogateViewData, scene: Scene
) -> Scene:
    verb = DISTRIBUTION_VERBS[settings.kind.lower()]
    caption = f"This kind of surrogate {verb} the real mix of small and large values."
    return Scene({"values": scene.panels["values"]}, caption, caption_colours=CAPTION_COLOURS)


def _build_p_value_stage(settings: SurrogateSettings, view_data: SurrogateViewData, scene: Scene) -> Scene:
    panels, test = {"null": scene.panels["null"]}, view_data.test
    if test is None:
        return Scene(panels, "The surrogates are being scored.")
    rank = compute_observed_rank(test, settings.count)
    count_text = format_count(settings.count, "surrogate")
    exceedance_text = f"{rank - 1 or 'none'} {'score' if rank > 2 else 'scores'}"
    caption = (
        f"Of {count_text}, {exceedance_text} as high as the real series, so with the real one counted p is"
        f" {rank} in {settings.count + 1}, or {test.p_value:.3f}."
    )
    return Scene(panels, caption, caption_colours={"real": "blue", count_text: "orange"})


TOUR: list[TourStage[SurrogateSettings, SurrogateViewData]] = [
    TourStage("Could it be luck?", [], _build_statistic_stage),
    TourStage("A look-alike", ["count", "kind"], _build_surrogate_stage),
    TourStage("Its memory", ["kind", "count"], _build_autocorrelation_stage),
    TourStage("Its values", ["kind"], _build_distribution_stage),
    TourStage("The p-value", ["count", "kind"], _build_p_value_stage),
]
