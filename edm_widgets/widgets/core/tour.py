"""Tours, which build an explorer's picture up in stages, and the settings that all explorers have."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from edm_widgets.data.option_types import GroupsLike
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.scene.elements import Scene
from edm_widgets.scene.layout import validate_panel_names
from edm_widgets.widgets.core.settings import Settings, declare_int_trait, declare_source_trait, declare_trait

FINAL_STAGE_TITLE = "All together"  # the final stage shows the complete widget


@dataclass(frozen=True, eq=False)
class ExplorerSettings(Settings):
    """The traits of every explorer."""

    groups: GroupsLike = declare_source_trait()
    tour: bool = declare_trait(False)
    stage: int = declare_int_trait()  # None until resolved
    panels: str | Sequence[str] = declare_trait()  # None until resolved


@dataclass(frozen=True)
class TourStage[S: ExplorerSettings, V]:
    """One stage of a tour: one large view, one sentence and at most two controls.

    Attributes
    ----------
    title : str
        The entry in the widget's `stages`.
    controls : sequence of str, or callable
        The traits whose controls are shown, the primary one first; or a function of the settings that
        returns them.
    build_scene : callable
        Takes the settings, the view data and the complete scene. Returns a scene of one panel, or of two
        that connectors join, with the sentence as its caption.
    get_overrides : callable, optional
        Takes the settings. Returns trait values that replace the widget's own while this stage is drawn.
        They must not affect the widget's `result`.
    """

    title: str
    controls: Sequence[str] | Callable[[S], Sequence[str]]
    build_scene: Callable[[S, V, Scene], Scene]
    get_overrides: Callable[[S], Mapping[str, object]] | None = None

    def get_control_traits(self, settings: S) -> Sequence[str]:
        return self.controls(settings) if callable(self.controls) else self.controls


def resolve_stage[S: ExplorerSettings](settings: S, final_stage: int) -> S:
    """Make `stage` and `tour` consistent: setting `tour` starts at 0, and an earlier `stage` sets `tour`."""
    assigned = settings.assigned_traits
    if settings.stage is None or ("tour" in assigned and "stage" not in assigned):
        stage = 0 if settings.tour else final_stage
        settings = replace(settings, stage=stage, assigned_traits=assigned - {"tour"})
    if not 0 <= settings.stage <= final_stage:
        raise InvalidInputError(f"stage must be from 0 to {final_stage}, not {settings.stage}.")
    return settings if settings.tour or settings.stage == final_stage else replace(settings, tour=True)


def resolve_panels[S: ExplorerSettings](settings: S, panel_names: list[str]) -> S:
    """Default `panels` to all of `panel_names`, and raise if it holds another name."""
    settings = settings.with_defaults(panels=panel_names)
    validate_panel_names("panels", settings.panels, panel_names)
    return settings
