"""Render one panel as a bqplot figure, whose marks are created once and then updated."""

from collections.abc import Callable
from html import escape

import bqplot
import numpy as np
from bqplot.interacts import PanZoom
from ipywidgets import HTML, VBox
from traitlets import Bunch

from edm_widgets.backends.bqplot.disposal import close_recursively
from edm_widgets.backends.bqplot.marks import (
    SCALE_MAX,
    build_mark_traits,
    format_legend_entry,
    get_mark_class,
)
from edm_widgets.backends.bqplot.widget_updates import (
    add_classes,
    is_deeply_equal,
    set_changed_traits,
    toggle_class,
)
from edm_widgets.scene.descriptions import format_alt_text
from edm_widgets.scene.elements import Axis, Layer, Markers, Panel, PointerEvent
from edm_widgets.scene.viewport import Viewport, fit_panel

DEGREES_PER_PANEL_WIDTH = 240  # rotation from a drag across the entire panel


class LabelledAxis(bqplot.Axis):
    """An axis that never shows a tick's position on the fixed scale instead of its label.

    bqplot prints the position of a tick that has no label, and renders a moved tick one frame later with
    the labels that it had at the time. So the labels are sent first, including the previous ones, and each
    update shifts the ticks by an invisible half unit, which keeps the old and new positions distinct.
    """

    _ticks: dict[int, str] | None = None
    _previous_labels: dict[str, str] = {}
    _tick_offset = 0.5

    def set_ticks(self, ticks: dict[int, str]) -> None:
        """Set the tick labels, by position on the fixed scale."""
        if ticks != self._ticks:
            self._ticks, self._tick_offset = ticks, 0.5 - self._tick_offset
            ticks = ticks or {0: ""}  # with none, bqplot would generate its own
            labels = {f"{position + self._tick_offset:g}": text for position, text in ticks.items()}
            set_changed_traits(self, tick_labels=self._previous_labels | labels)
            set_changed_traits(self, tick_values=np.array(list(labels), float))
            self._previous_labels = labels


class PanelView(VBox):
    """A panel's title, figure and legend. A drag calls `rotate` with azimuth and elevation changes."""

    panel: Panel  # as it was passed to `draw`
    fitted_panel: Panel  # after `fit_panel`

    def __init__(self, rotate: Callable[[int, int], None], zoom: float) -> None:
        self.rotate = rotate
        self.viewport = Viewport(350 * zoom, 325 * zoom, zoom)  # until the browser reports the real size
        self.marks: dict[tuple[str, type[Layer]], bqplot.Mark] = {}
        self._last_inputs: object = None  # of `draw`, which is skipped if they are unchanged
        self._last_mark_inputs: dict[bqplot.Mark, object] = {}
        self.scales = {name: bqplot.LinearScale(min=0, max=SCALE_MAX, allow_padding=False) for name in "xy"}
        self.scales["size"] = bqplot.LinearScale(min=0, max=1, allow_padding=False)
        axes = [
            LabelledAxis(scale=self.scales[name], side=side, grid_lines="none")
            for name, side in (("x", "bottom"), ("y", "left"))
        ]
        # The toolbar is hidden, because its pan and zoom would change the fixed scales.
        self.figure = bqplot.Figure(
            axes=axes, padding_y=0, display_toolbar=False, scale_x=self.scales["x"], scale_y=self.scales["y"]
        )
        self.title, self.legend = add_classes(HTML(), "edm-title"), add_classes(HTML(), "edm-legend")
        self.pan_zoom: PanZoom | None = None
        super().__init__([self.title, self.figure, self.legend])

    def resize(self, viewport: Viewport) -> None:
        """Redraw the current panel if `viewport` has changed."""
        if viewport != self.viewport and self.comm is not None:
            self.viewport = viewport
            self.draw(self.panel)

    def draw(self, panel: Panel) -> None:
        """Update the figure to show `panel`, sending only the traits that changed."""
        self.panel = panel
        inputs = self.viewport, panel.get_visual_state()
        if is_deeply_equal(self._last_inputs, inputs):
            return
        self._last_inputs = inputs
        self.fitted_panel, margins, width, height, legend = fit_panel(panel, self.viewport)
        aspect_ratio = (width + margins.left + margins.right) / (height + margins.top + margins.bottom)
        set_changed_traits(
            self.figure,
            marks=[self._draw_layer(key, layer) for key, layer in self.fitted_panel.layers.items()],
            fig_margin=margins._asdict(),
            interaction=self._get_drag_interaction() if panel.is_3d else None,
            min_aspect_ratio=aspect_ratio if panel.is_square else 0.01,
            max_aspect_ratio=aspect_ratio if panel.is_square else 100,
        )
        self._draw_axis(self.figure.axes[0], self.fitted_panel.x, margins.bottom - 7)
        self._draw_axis(self.figure.axes[1], self.fitted_panel.y, margins.left - 13 * self.viewport.zoom)
        set_changed_traits(self.title, value=_format_title_html(panel))
        set_changed_traits(self.legend, value="".join(map(format_legend_entry, legend)))
        toggle_class(self, "edm-rotatable", panel.is_3d)
        toggle_class(self, "edm-clickable", panel.on_click)
        toggle_class(self, "edm-square", panel.is_square)

    def _draw_layer(self, key: str, layer: Layer) -> bqplot.Mark:
        """Update the mark for `key`, creating it on first use, and return it."""
        mark, panel = self.marks.get((key, type(layer))), self.fitted_panel
        inputs = layer, panel.x.low, panel.x.high, panel.y.low, panel.y.high, self.viewport.zoom
        if is_deeply_equal(self._last_mark_inputs.get(mark), inputs):
            return mark
        traits = build_mark_traits(layer, panel, self.viewport.zoom)
        if mark is None:
            scales = {
                name: self.scales[name] for name in (self.scales if isinstance(layer, Markers) else "xy")
            }
            mark_class = get_mark_class(layer)
            mark = self.marks[key, type(layer)] = mark_class(
                scales=scales,
                preserve_domain=dict.fromkeys(scales, True),
                enable_hover=False,
                apply_clip=mark_class is bqplot.Lines,
                **traits,
            )
        set_changed_traits(mark, **traits)
        self._last_mark_inputs[mark] = inputs
        return mark

    def _draw_axis(self, widget: LabelledAxis, axis: Axis, label_offset: float) -> None:
        set_changed_traits(
            widget, label=axis.label, label_offset=f"{label_offset:.0f}px", visible=self.panel.has_axes
        )
        widget.set_ticks(
            {round(SCALE_MAX * axis.normalise(value)): text for value, text in axis.ticks.items()}
        )

    def _get_drag_interaction(self) -> PanZoom:
        """Return a `PanZoom` on two dummy scales: trait changes are throttled, whereas mouse events queue."""
        if self.pan_zoom is None:
            x_scale, y_scale = bqplot.LinearScale(min=0, max=1), bqplot.LinearScale(min=0, max=1)
            x_scale.observe(lambda change: self.rotate(_convert_pan_to_degrees(change), 0), "min")
            y_scale.observe(lambda change: self.rotate(0, _convert_pan_to_degrees(change)), "min")
            self.pan_zoom = PanZoom(scales={"x": [x_scale], "y": [y_scale]}, allow_zoom=False)
        return self.pan_zoom

    def build_pointer_event(self, x: float, y: float, width: float, height: float) -> PointerEvent:
        """Convert axis fractions, in a plot area of `width` by `height` pixels, to data units."""
        x_axis, y_axis = self.fitted_panel.x, self.fitted_panel.y
        x_scale, y_scale = width / (x_axis.high - x_axis.low), height / (y_axis.high - y_axis.low)
        return PointerEvent(x_axis.denormalise(x), y_axis.denormalise(y), x_scale, y_scale)

    def close(self) -> None:
        super().close()
        close_recursively(*self.marks.values(), *self.scales.values(), *filter(None, [self.pan_zoom]))


def _convert_pan_to_degrees(change: Bunch) -> int:
    """Return the rotation for a change in a dummy scale. Rounding each end keeps errors from accumulating."""
    return round(DEGREES_PER_PANEL_WIDTH * change.new) - round(DEGREES_PER_PANEL_WIDTH * change.old)


def _format_title_html(panel: Panel) -> str:
    """Return the title, an interaction hint, and the hidden alt text that accessibility.js reads."""
    hint = "drag to turn" if panel.is_3d else "click to choose" if panel.on_click else ""
    return f"<b>{escape(panel.title)}</b> <i>{hint}</i><span hidden>{escape(format_alt_text(panel))}</span>"
