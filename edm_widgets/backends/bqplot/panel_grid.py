"""Render a `SceneLayout` in the browser: rows of panels, the connectors between them, and the caption."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from html import escape

from ipywidgets import HTML, HBox, VBox

from edm_widgets.backends.bqplot.browser_bridge import BrowserBridge
from edm_widgets.backends.bqplot.disposal import close_recursively
from edm_widgets.backends.bqplot.panel_view import PanelView
from edm_widgets.backends.bqplot.widget_updates import add_classes, set_changed_traits, toggle_class
from edm_widgets.scene.descriptions import find_tooltip
from edm_widgets.scene.elements import Panel, PanelPoint, TextTable, TraitValues
from edm_widgets.scene.layout import ROW_HEIGHTS, SceneLayout
from edm_widgets.scene.palette import get_css_colour
from edm_widgets.scene.viewport import Viewport


class PanelGrid(VBox):
    """A box that keeps one view per panel key, and handles the browser's pointer and resize messages.

    `set_traits` receives the traits that a click sets, and `rotate` the changes of azimuth and elevation,
    in degrees, from a drag. `lock` serialises redraws. Messages identify a panel by its index in
    `panel_views`, and a point by its axis fractions.
    """

    def __init__(
        self,
        bridge: BrowserBridge,
        set_traits: Callable[[TraitValues], None],
        rotate: Callable[[int, int], None],
        lock: AbstractContextManager[object],
        zoom: float,
    ) -> None:
        self.bridge, self.set_traits, self.rotate, self.lock, self.zoom = (
            bridge,
            set_traits,
            rotate,
            lock,
            zoom,
        )
        self.panel_views: dict[str, PanelView | HTML] = {}
        self.rows: list[HBox] = []
        self.caption = add_classes(HTML(), "edm-caption")
        super().__init__()
        add_classes(self, "edm-panel-grid")
        bridge.on_message("resize", self._handle_resize)
        bridge.on_message("click", self._handle_click)
        bridge.on_message("hover", self._handle_hover)
        bridge.on_message("sync_batches", self._handle_batch_sync)

    def draw(self, layout: SceneLayout, is_tour_stage: bool) -> None:
        """Update the views to show `layout`. In a tour stage the caption is above the panels."""
        while len(self.rows) < len(layout.rows):
            self.rows.append(add_classes(HBox(), "edm-row"))
        with self.bridge.batch_updates():
            for row, (height, panels) in zip(self.rows, layout.rows, strict=False):
                views = tuple(self._draw_panel(key, panel, height) for key, panel in panels.items())
                set_changed_traits(row, children=views)
            set_changed_traits(self, children=(*self.rows[: len(layout.rows)], self.caption))
            toggle_class(self, "edm-tour-stage", is_tour_stage)
            set_changed_traits(self.caption, value=layout.format_caption_html(get_css_colour))
            connectors = [
                [self._serialise_point(start), self._serialise_point(end), get_css_colour(colour)]
                for start, end, colour in layout.iter_normalised_connectors()
            ]
            set_changed_traits(self.bridge, connectors=connectors)

    def _serialise_point(self, point: PanelPoint) -> list[float]:
        """Return [panel index, x, y] for the browser."""
        return [list(self.panel_views).index(point.panel), round(float(point.x), 4), round(float(point.y), 4)]

    def _draw_panel(self, key: str, panel: Panel | TextTable, height: str) -> PanelView | HTML:
        """Update the view for `key`, creating it on first use, and return it."""
        if key not in self.panel_views:
            view = HTML() if isinstance(panel, TextTable) else PanelView(self.rotate, self.zoom)
            self.panel_views[key] = add_classes(view, "edm-panel", f"edm-index-{len(self.panel_views)}")
        view = self.panel_views[key]
        for name in ROW_HEIGHTS:
            toggle_class(view, f"edm-{name}", name == height)
        if isinstance(panel, TextTable):
            set_changed_traits(view, value=_format_table_html(panel))
        else:
            view.draw(panel)
        return view

    def _get_panel_view(self, panel_index: int | str) -> PanelView:
        return list(self.panel_views.values())[int(panel_index)]

    def _handle_resize(self, sizes: dict[str, list[float]], zoom: float) -> None:
        with self.lock, self.bridge.batch_updates():
            self.zoom = zoom
            for panel_index, (width, height) in sizes.items():
                self._get_panel_view(panel_index).resize(Viewport(width, height, zoom))

    def _handle_batch_sync(self, batch_count: int) -> None:
        with self.lock:
            self.bridge.synchronise(batch_count)

    def _handle_click(self, panel_index: int, **pointer: float) -> None:
        view = self._get_panel_view(panel_index)
        if view.panel.on_click is not None:
            self.set_traits(view.panel.on_click(view.build_pointer_event(**pointer)))

    def _handle_hover(self, panel_index: int, **pointer: float) -> None:
        view = self._get_panel_view(panel_index)
        panel = replace(view.panel, x=view.fitted_panel.x, y=view.fitted_panel.y)
        if tooltip := find_tooltip(panel, view.build_pointer_event(**pointer)):
            self.bridge.send({"panel_index": panel_index, **tooltip._asdict()})

    def close(self) -> None:
        super().close()
        close_recursively(self.caption, *self.rows, *self.panel_views.values())


def _format_table_html(table: TextTable) -> str:
    def format_row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(format_row(cells, "td") for cells in table.rows)
    return f"<b>{escape(table.title)}</b><table>{format_row(table.header, 'th')}{body}</table>"
