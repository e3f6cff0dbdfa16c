"""The tour of `NetworkExplorer`: from one Granger test to a network of direct links."""

from dataclasses import replace

from edm_widgets.plotting.time_series import build_stacked_panel, get_visible_rows, stack_series
from edm_widgets.scene.elements import Panel, Scene
from edm_widgets.scene.text import format_count, shorten_name
from edm_widgets.widgets.core.tour import TourStage
from edm_widgets.widgets.explorers.network_explorer.scene import count_supported_links
from edm_widgets.widgets.explorers.network_explorer.settings import NetworkSettings, NetworkViewData


def _format_link_count(view_data: NetworkViewData) -> str:
    return format_count(count_supported_links(view_data.links), "link")


def _remove_selection(panel: Panel) -> Panel:
    """Return `panel` without the highlight of the selected link and without its click handler."""
    return replace(panel.drop_layers("selected"), on_click=None)


def _build_series_stage(settings: NetworkSettings, view_data: NetworkViewData, scene: Scene) -> Scene:
    table = settings.table
    cause, effect = map(shorten_name, settings.link_shown)
    stacked = stack_series(table.values[[table.names.index(name) for name in settings.link_shown]])
    rows = get_visible_rows(0, settings.row_count, 80)
    panel = build_stacked_panel(
        "Two of the variables", table.timeline, rows, stacked, [cause, effect], ["orange", "blue"]
    )
    caption = f"If {cause} drives {effect}, then knowing its past should improve our forecasts."
    return Scene({"series": panel}, caption, caption_colours={cause: "orange", effect: "blue"})


def _build_residuals_stage(settings: NetworkSettings, view_data: NetworkViewData, scene: Scene) -> Scene:
    cause, effect = map(shorten_name, settings.link_shown)
    caption = (
        f"We forecast {effect} without {cause}, and if the errors then slope with the surprises in {cause},"
        " it knew something that the forecast did not."
    )
    colours = {"the errors": "blue", "slope": "orange"}
    return Scene({"evidence": scene.panels["evidence"]}, caption, caption_colours=colours)


def _build_lag_stage(settings: NetworkSettings, view_data: NetworkViewData, scene: Scene) -> Scene:
    granger = view_data.selected_pair.forward
    lag_text = f"from {format_count(-granger.lag, 'step')} before" if granger.lag else "in the same step"
    partial_r2 = f"{granger.partial_r2:.0%}"
    caption = (
        f"An effect may take time, so we try each lag: {shorten_name(settings.link_shown[0])} {lag_text}"
        f" removes {partial_r2} of the squared error."
    )
    return Scene({"lags": scene.panels["lags"]}, caption, caption_colours={partial_r2: "orange"})


def _build_pairwise_stage(settings: NetworkSettings, view_data: NetworkViewData, scene: Scene) -> Scene:
    caption = (
        f"Testing each pair on its own gives {_format_link_count(view_data)}, but a chain or a shared driver"
        " can make an arrow too."
    )
    return Scene({"web": scene.panels["web"]}, caption)


def _build_conditional_stage(settings: NetworkSettings, view_data: NetworkViewData, scene: Scene) -> Scene:
    link_count = _format_link_count(view_data)
    caption = (
        "When each forecast may first use all the other variables, only a direct cause can add to it, which"
        f" leaves {link_count}."
        if settings.direct
        else f"Without the other variables in each forecast, there are {link_count}."
    )
    return Scene({"web": _remove_selection(scene.panels["web"])}, caption)


def _build_multiple_testing_stage(
    settings: NetworkSettings, view_data: NetworkViewData, scene: Scene
) -> Scene:
    caption = (
        f"Among {len(view_data.links)} tests some will look good by chance, so a link must reach the dashed"
        f" line, which is set so that at most about {100 * settings.rate:g}% of those found are false."
    )
    return Scene({"tests": _remove_selection(scene.panels["tests"])}, caption)


TOUR: list[TourStage[NetworkSettings, NetworkViewData]] = [
    TourStage("A question", ["link_shown"], _build_series_stage),
    TourStage("What the forecast missed", ["link_shown"], _build_residuals_stage),
    TourStage("The lag", ["link_shown"], _build_lag_stage),
    TourStage(
        "Pair by pair",
        ["link_shown"],
        _build_pairwise_stage,
        get_overrides=lambda _: {"show_pairwise_links": True},
    ),
    TourStage("Direct links", ["direct"], _build_conditional_stage),
    TourStage("Many tests", ["rate"], _build_multiple_testing_stage),
]
