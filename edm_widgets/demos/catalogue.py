"""The catalogue of demos: one for each explorer, with several scenarios."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from edm_widgets.data import datasets, systems
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.explorers.attractor_viewer.widget import AttractorViewer
from edm_widgets.widgets.explorers.ccm_animator.widget import CCMAnimator
from edm_widgets.widgets.explorers.forecast_explorer.widget import ForecastExplorer
from edm_widgets.widgets.explorers.interaction_explorer.widget import InteractionExplorer
from edm_widgets.widgets.explorers.lag_explorer.widget import LagExplorer
from edm_widgets.widgets.explorers.library_animator.widget import LibraryAnimator
from edm_widgets.widgets.explorers.multiview_explorer.widget import MultiviewExplorer
from edm_widgets.widgets.explorers.neighbour_highlighter.widget import NeighbourHighlighter
from edm_widgets.widgets.explorers.network_explorer.widget import NetworkExplorer
from edm_widgets.widgets.explorers.skill_explorer.widget import SkillExplorer
from edm_widgets.widgets.explorers.stability_explorer.widget import StabilityExplorer
from edm_widgets.widgets.explorers.surrogate_explorer.widget import SurrogateExplorer
from edm_widgets.widgets.explorers.theta_slider.widget import ThetaSlider

type WidgetFactory = Callable[..., Explorer]
type Traits = Mapping[str, object]
type Example = tuple[Callable[[], object], Traits]  # a function that returns the data, and the traits

_NETWORK_TRAITS = {"panels": ["web", "evidence"]}  # two panels, so that the arrows are legible when projected


@dataclass(frozen=True)
class Demo:
    """One explorer, with its example data sets.

    Attributes
    ----------
    widget_class : type
        The explorer.
    input_kind : {"series", "pair", "table", "network"}
        What it takes from the user's data: the target, two variables, all with a target, or all.
    controls : str
        The traits whose controls the final stage shows, separated by spaces. They must fit on one line.
    examples : dict
        The data and traits of each scenario, by name.
    user_data_traits : mapping
        The traits for the user's data.
    has_side_column : bool
        Whether the second row of panels is a column beside the first, which lets square panels be larger.
    """

    widget_class: type[Explorer]
    input_kind: Literal["series", "pair", "table", "network"]
    controls: str
    examples: dict[str, Example]
    user_data_traits: Traits = field(default_factory=dict)
    has_side_column: bool = False

    @property
    def scenarios(self) -> dict[str, WidgetFactory]:
        """For each example, a factory of its widget, whose keywords override the example's traits."""
        return {
            name: partial(self._create_example_widget, example) for name, example in self.examples.items()
        }

    def create_widget(self, data: object, /, **options: Any) -> Explorer:
        return self.widget_class(data, **options)

    def _create_example_widget(self, example: Example, **options: object) -> Explorer:
        load_data, traits = example
        return self.create_widget(load_data(), **{**traits, **options})


def _build_univariate_examples(**traits: object) -> dict[str, Example]:
    return {
        "Chaos": (systems.ricker, traits),
        "Noise": (systems.linear_twin, traits),
        "Sunspots": (datasets.sunspots, traits),
    }


_TRUE_JACOBIAN = systems.five_species_jacobian(600)


def _build_interaction_example(slope: str, noise: float) -> Example:
    traits = {"target": "consumer 1", "slope": slope, "jacobian": _TRUE_JACOBIAN, "theta": 6}
    return partial(systems.five_species, 600, noise), traits


def _build_multiview_example(target: str, library_size: int, noise: float) -> Example:
    """Averaging views beats the best single view only on a short, noisy record."""
    traits = {"target": target, "library": slice(0, library_size)}
    return partial(systems.food_chain, library_size + 200, noise), traits


_simulate_one_way_coupling = partial(systems.coupled_logistic, y_on_x=0)
_simulate_lorenz = partial(systems.lorenz, 1200, dt=0.03)

DEMOS = {
    "Delay embedding": Demo(
        AttractorViewer,
        "series",
        "time E tau azimuth",
        {
            "Shadow": (lambda: _simulate_lorenz().x, {"tau": 4, "time": 150}),
            "True states": (_simulate_lorenz, {}),
            "Chaos": (systems.ricker, {"E": 2}),
            "Noise": (systems.linear_twin, {"E": 2}),
        },
    ),
    "Forecasting by analogy": Demo(
        NeighbourHighlighter, "series", "selected E tp zoom", _build_univariate_examples(E=2)
    ),
    "A denser library": Demo(
        LibraryAnimator, "series", "size selected E seed", _build_univariate_examples(E=2, size=10)
    ),
    "Chaos or noise?": Demo(
        SkillExplorer,
        "series",
        "E tp noise n seed",
        {
            "Chaos": (lambda: systems.ricker, {"vary": "tp"}),
            "Noise": (systems.linear_twin, {"vary": "tp"}),
            "The best E": (lambda: systems.ricker, {"vary": "E", "n": 100, "noise": 0.2}),
        },
        {"vary": "tp"},
    ),
    "The S-map": Demo(
        ThetaSlider,
        "series",
        "theta selected E azimuth",
        {
            "Chaos": (systems.ricker, {"E": 1, "theta": 4}),
            "Noise": (systems.linear_twin, {"E": 1, "theta": 4}),
            "Sunspots": (datasets.sunspots, {"E": 2, "theta": 4}),
        },
    ),
    "Interaction strengths": Demo(
        InteractionExplorer,
        "table",
        "slope theta ridge azimuth",
        {
            "Predation": _build_interaction_example("predator 1", 0),
            "Competition": _build_interaction_example("consumer 2", 0),
            "Noisy data": _build_interaction_example("predator 1", 0.1),
        },
    ),
    "Many views beat one": Demo(
        MultiviewExplorer,
        "table",
        "views rank azimuth",
        {
            "Short record": _build_multiview_example("resource", 25, 0.3),
            "The predator": _build_multiview_example("predator", 25, 0.3),
            "Very noisy": _build_multiview_example("resource", 50, 0.5),
        },
    ),
    "Cross mapping": Demo(
        CCMAnimator,
        "pair",
        "size selected direction E",
        {
            "One-way": (_simulate_one_way_coupling, {"E": 2, "size": 200}),
            "Two-way": (systems.coupled_logistic, {"E": 2, "size": 200}),
            "Lorenz": (lambda: _simulate_lorenz()[["x", "y"]], {"E": 3, "tau": 4, "size": 60}),
            "Shared season": (systems.seasonal_pair, {"E": 2, "size": 60}),
        },
        has_side_column=True,
    ),
    "Surrogates": Demo(
        SurrogateExplorer,
        "series",
        "count kind E period",
        {
            "Chaos": (systems.ricker, {"count": 1}),
            "Skewed noise": (lambda: np.exp(systems.autoregressive(phi=-0.7)), {"kind": "phase", "count": 1}),
            "One-way": (partial(_simulate_one_way_coupling, 300), {"count": 1}),
            "Shared season": (systems.seasonal_pair, {"kind": "shuffle", "period": 12, "count": 1}),
        },
        {"count": 1},
    ),
    "Causes come first": Demo(
        LagExplorer,
        "pair",
        "tp E tau theiler",
        {
            "Delay": (partial(systems.delayed_logistic, delay=4), {"E": 2, "tp": -5}),
            "Synchrony": (partial(systems.synchrony, noise=0.05), {"E": 2}),
            "El Niño and CO2": (datasets.nino_co2, {"E": 8, "theiler": 12, "lags": range(-18, 19)}),
        },
    ),
    "A fan of futures": Demo(
        ForecastExplorer,
        "series",
        "origin steps nudge",
        {
            "Chaos": (partial(systems.ricker, 150, 0.03), {}),
            "The laser contest": (partial(datasets.laser, 1100), {"origin": 999, "steps": 100}),
            "Lynx": (datasets.lynx, {}),
            "A season": (partial(datasets.nino, anomalies=False), {"steps": 24}),
            "A driver": (systems.pond, {"panels": ["fan", "effect"]}),
        },
    ),
    "The butterfly effect": Demo(
        StabilityExplorer,
        "series",
        "time steps E tau",
        {
            "Chaos": (systems.ricker, {}),
            "A cycle": (partial(systems.ricker, r=2.3, noise=0.03), {}),
            "Noise": (systems.linear_twin, {}),
            "Lorenz": (lambda: _simulate_lorenz(noise=0.02).x, {"steps": 30}),
        },
    ),
    "Who drives whom?": Demo(
        NetworkExplorer,
        "network",
        "link_shown direct",
        {
            "Meadow": (systems.meadow, _NETWORK_TRAITS),
            "Short record": (partial(systems.meadow, 40), _NETWORK_TRAITS),
            "Noisy counts": (partial(systems.meadow, noise=0.3), _NETWORK_TRAITS),
            "Shared season": (systems.seasonal_pair, _NETWORK_TRAITS),
        },
        _NETWORK_TRAITS,
    ),
}
