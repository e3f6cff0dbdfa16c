"""The scene of `LibraryAnimator`: one random library, its forecasts, and skill against library size."""

from edm_widgets.embedding.libraries import average_over_samples
from edm_widgets.plotting.captions import format_caption_notes, format_hidden_coordinates_note
from edm_widgets.plotting.neighbourhood import build_neighbourhood_layers
from edm_widgets.plotting.skill import build_agreement_panel
from edm_widgets.plotting.state_space import project_states
from edm_widgets.results.base import format_fixed
from edm_widgets.scene.elements import Layer, Scene
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.explorers.common.convergence import build_convergence_panel
from edm_widgets.widgets.explorers.library_animator.settings import LibrarySettings, LibraryViewData


def build_scene(settings: LibrarySettings, view_data: LibraryViewData) -> Scene:
    forecast, library_rows, neighbours, convergence = view_data
    problem = settings.problem
    projection = project_states(problem, settings)
    layers: dict[str, Layer] = {
        "all": projection.build_dots(problem.origins, "muted", "other states", size=3),
        "library": projection.build_dots(library_rows, "blue", "library", size=5.5),
        **build_neighbourhood_layers(projection, neighbours, settings.selected),
    }
    panels = {
        "states": projection.build_panel("The library", layers, "selected", problem.origins),
        "agreement": build_agreement_panel(problem, forecast.predicted),
        "skill": build_convergence_panel(settings, convergence, ["blue"], ["mean"]),
    }
    rho = format_fixed(forecast.rho)
    mean_rho = format_fixed(average_over_samples(convergence.rho_by_curve[0])[-1])
    neighbour_text = " has too few neighbours outside its Theiler window"
    if len(neighbours.rows):
        neighbour_text = f"'s nearest neighbour is {neighbours.distances[0]:.2f} standard deviations away"
    caption = (
        f"With {settings.size:,} of the {settings.libraries[0].max_size:,} states in the library, the"
        f" selected state{neighbour_text}, and rho is {rho}. Over {settings.samples} random libraries it is"
        f" {mean_rho}.{format_hidden_coordinates_note(len(problem.offsets))}{format_caption_notes(problem)}"
    )
    name = shorten_name(forecast.target, 12)
    return Scene(panels, caption, f"{name}, E {problem.E}, size {settings.size}: rho {rho}, mean {mean_rho}")
