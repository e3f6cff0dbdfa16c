"""The declarative definition of a widget, as pure functions that cannot access the widget itself.

Throughout, S is the settings class, R the type of the widget's `result`, and V that of its view data.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from edm_widgets.scene.controls import Control
from edm_widgets.scene.elements import Scene
from edm_widgets.scene.layout import LayoutSpec
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.settings import Settings
from edm_widgets.widgets.core.tour import ExplorerSettings, TourStage

type Resolver[S] = Callable[[S, ComputeContext], S]


@dataclass(frozen=True)
class ComputeSpec[S: Settings, R]:
    """How a widget derives the engine's result from its traits.

    Attributes
    ----------
    settings_class : type
        The subclass of Settings that declares the traits.
    read_data : callable
        Validates the data, and returns the settings with the fields derived from them. It runs again only
        when a source trait is assigned.
    resolvers : sequence of callable
        Run in order. Each returns the settings with defaults or derived fields filled in. If one raises, the
        widget keeps the settings from those before it, so that its controls can still correct the error.
    compute_result : callable
        Returns the widget's `result` for the resolved settings.
    """

    settings_class: type[S]
    read_data: Callable[[S], S]
    resolvers: Sequence[Resolver[S]]
    compute_result: Callable[[S, ComputeContext], R]


@dataclass(frozen=True)
class ViewSpec[S: ExplorerSettings, V]:
    """How an explorer derives its scene and controls from the resolved settings.

    Attributes
    ----------
    rows : sequence of (str, sequence of str)
        For each row, its height ("strip", "small", "medium" or "tall") and the names of its panels.
    build_controls : callable
        Returns the controls. After an error, it receives settings that are read but not fully resolved.
    compute_view_data : callable
        Returns everything that the scene needs from the engine.
    build_scene : callable
        Returns the scene for the settings and the view data.
    tour : sequence of TourStage
        The stages before the final one, which shows the complete widget.
    """

    rows: LayoutSpec
    build_controls: Callable[[S], list[Control]]
    compute_view_data: Callable[[S, ComputeContext], V]
    build_scene: Callable[[S, V], Scene]
    tour: Sequence[TourStage[S, V]] = ()

    @property
    def panel_names(self) -> list[str]:
        return [name for _, names in self.rows for name in names]
