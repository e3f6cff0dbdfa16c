"""The base class of the explorers: reactive widgets that draw a scene, with controls and a tour."""

from collections.abc import Sequence

from edm_widgets.backends.bqplot.control_bar import ControlBar
from edm_widgets.backends.bqplot.exportable import LARGE_ZOOM
from edm_widgets.backends.bqplot.panel_grid import PanelGrid
from edm_widgets.backends.bqplot.tour_bar import TourBar
from edm_widgets.backends.bqplot.widget_updates import set_visible, toggle_class
from edm_widgets.data.option_types import GroupsLike
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.scene.controls import Control
from edm_widgets.scene.layout import SceneLayout
from edm_widgets.validation import to_value_list
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.reactive import ReactiveWidget
from edm_widgets.widgets.core.specs import Resolver, ViewSpec
from edm_widgets.widgets.core.tour import (
    FINAL_STAGE_TITLE,
    ExplorerSettings,
    TourStage,
    resolve_panels,
    resolve_stage,
)


class Explorer[S: ExplorerSettings, R, V](ReactiveWidget[S, R]):
    """A widget that draws one method of the engine, with a control for each of its main traits.

    A subclass defines `compute_spec` and `view_spec`, and needs no constructor. S is its settings class, R
    the type of its `result`, and V that of its view data.

    Parameters
    ----------
    x : array_like, Series or DataFrame, optional
        The initial value of the trait `data`.
    controls : sequence of str, optional
        The traits whose controls are shown outside a tour stage. By default all.
    large : bool, default False
        Whether to enlarge type and marks for projection.
    background : bool, default False
        Whether the constructor and trait assignments return without waiting for slow computations.
    **traits
        Initial values of the traits, including those of `ipywidgets.VBox`, such as `layout`.
    """

    view_spec: ViewSpec[S, V]
    groups: GroupsLike
    tour: bool
    stage: int
    panels: str | Sequence[str] | None

    def __init__(
        self,
        x: object = None,
        *,
        controls: Sequence[str] | None = None,
        large: bool = False,
        background: bool = False,
        **traits: object,
    ) -> None:
        self._displayed_picture: SceneLayout | None = None
        self._complete_picture: SceneLayout | None = None  # that of the final stage, also during a tour
        self._scene_summary = self._scene_caption = ""
        self._enabled_controls = controls
        super().__init__(traits.pop("data", x), background, **traits)
        self._zoom = LARGE_ZOOM if large else 1.0
        self._tour_bar = TourBar(self._step_tour)
        self._control_bar = ControlBar(self._handle_input)
        self._panel_grid = PanelGrid(
            self._bridge, self._handle_input, self._rotate_view, self._lock, self._zoom
        )
        self._bridge.on_message("type_value", self._control_bar.handle_typed_value)
        self._bridge.on_message("step_tour", self._step_tour)
        self.children = [
            self._stylesheet,
            self._bridge,
            self._tour_bar,
            self._control_bar,
            self._message_html,
            self._panel_grid,
            self._busy_bar,
        ]
        toggle_class(self, "edm-large", large)
        self._start_rendering(strict=not background)

    @property
    def caption(self) -> str:
        """The caption of the picture, or the error message that is displayed in its place."""
        return self._error_message or self._scene_caption

    @property
    def stages(self) -> tuple[str, ...]:
        """The titles of the tour's stages. The last stage is the complete widget."""
        return (*(stage.title for stage in self.view_spec.tour), FINAL_STAGE_TITLE)

    def close(self) -> None:
        """Cancel any computation, remove this widget's links, and release it with all its child widgets."""
        super().close()
        self._displayed_picture = self._complete_picture = None

    def _step_tour(self, offset: int) -> None:
        stage = (self.stage or 0) + offset
        self._handle_input({"stage": min(max(stage, 0), len(self.view_spec.tour))})

    def _rotate_view(self, azimuth_change: int, elevation_change: int) -> None:
        """Rotate by integer degrees, which is the resolution of the sliders."""
        azimuth = (self.azimuth + azimuth_change + 180) % 360 - 180
        elevation = min(90, max(-90, self.elevation + elevation_change))
        self._handle_input({"azimuth": azimuth, "elevation": elevation})

    @property
    def _current_stage(self) -> TourStage[S, V] | None:
        """None at the final stage."""
        stages = self.view_spec.tour
        return stages[self.stage] if self.stage in range(len(stages)) else None

    def _get_resolvers(self) -> list[Resolver[S]]:
        return [
            lambda settings, context: resolve_stage(settings, len(self.view_spec.tour)),
            lambda settings, context: resolve_panels(settings, self.view_spec.panel_names),
            *self.compute_spec.resolvers,
        ]

    def _render_view(self, context: ComputeContext) -> None:
        settings = self._resolve_settings(context)
        stage = self._current_stage
        context.is_tour_stage = stage is not None
        if stage and stage.get_overrides:
            settings = settings.with_values(**stage.get_overrides(settings))
            for resolver in self.compute_spec.resolvers:
                settings = resolver(settings, context)
        view_data = self.view_spec.compute_view_data(settings, context)
        scene = self.view_spec.build_scene(settings, view_data)
        panel_names = to_value_list("panels", settings.panels)
        picture = SceneLayout.from_scene(scene, self.view_spec.rows).select_panels(panel_names)
        self._complete_picture, self._scene_summary = picture, scene.summary
        if stage:
            scene = stage.build_scene(settings, view_data, scene)
            picture = SceneLayout.from_scene(scene, [("full", list(scene.panels))])
        elif not picture.rows:
            raise InvalidInputError(
                f"These data have no panel {settings.panels!r}. Set panels to another, or to None for all."
            )
        self._displayed_picture, self._scene_caption = picture, scene.caption
        self._panel_grid.draw(picture.downsample(), is_tour_stage=stage is not None)

    def _get_visible_controls(self) -> list[Control]:
        """Return the current stage's controls, or at the final stage those that `controls` enables."""
        controls = self.view_spec.build_controls(self._settings)
        if self._current_stage and self._displayed_picture:
            controls_by_trait = {control.trait: control for control in controls}
            traits = self._current_stage.get_control_traits(self._settings)
            selected = [controls_by_trait[trait] for trait in traits if trait in controls_by_trait]
            return [control.for_tour(is_primary=index == 0) for index, control in enumerate(selected)]
        enabled = self._enabled_controls
        return [control for control in controls if enabled is None or control.trait in enabled]

    def _render_controls(self) -> None:
        set_visible(self._tour_bar, self.tour)
        if self.tour and self.stage in range(len(self.stages)):
            self._tour_bar.draw(self.stages, self.stage)
        if self._settings.is_data_read:
            self._control_bar.draw(self._get_visible_controls(), self)

    def _get_scene_layout(self) -> SceneLayout:
        if self._error_message or self._displayed_picture is None:
            cause = self._error_message or "The widget is closed."
            raise InvalidInputError(f"There is no picture to save. {cause}")
        return self._displayed_picture

    def _get_snapshot_layout(self) -> SceneLayout:
        """Return the displayed picture, but for a tour at stage 0 the more informative complete one."""
        displayed, complete = self._get_scene_layout(), self._complete_picture
        return complete if self.stage == 0 and complete and complete.rows else displayed

    def _format_frame_heading(self, trait: str) -> str:
        if trait == "stage":
            return f"{self.stage + 1} of {len(self.stages)}: {self.stages[self.stage]}"
        for control in self.view_spec.build_controls(self._settings):
            if control.trait == trait:
                return control.format_heading(getattr(self, trait))
        return super()._format_frame_heading(trait)

    def _format_summary(self) -> str:
        is_computing = self._runner.jobs or not self._displayed_picture
        return self._error_message or ("working" if is_computing else self._scene_summary)
