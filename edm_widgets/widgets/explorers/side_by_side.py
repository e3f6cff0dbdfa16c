"""The `SideBySide` container of two linked explorers."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from ipywidgets import HBox, Layout

from edm_widgets.backends.bqplot.exportable import ExportableWidget
from edm_widgets.backends.bqplot.widget_updates import add_classes
from edm_widgets.exceptions import InvalidTypeError
from edm_widgets.scene.elements import Panel
from edm_widgets.scene.layout import PanelRow, SceneLayout
from edm_widgets.widgets.core.explorer import Explorer


class SideBySide[L, R](ExportableWidget):
    """Two explorers next to each other, with linked traits.

    Parameters
    ----------
    left : explorer
        The widget on the left, such as an `AttractorViewer`.
    right : explorer
        The widget on the right.
    *names : str
        The traits to link. By default the highlighted row, matched by time, and the viewing angles.
    layout : ipywidgets.Layout or dict, optional
        The CSS layout of the container.
    **kwargs
        Other keywords of `ipywidgets.VBox`.

    Attributes
    ----------
    left, right : explorer
        The two widgets. In `save` and `record`, their panel names have the prefix "left " or "right ".
    result : tuple
        The `result` of `left` and of `right`.

    Examples
    --------
    >>> lorenz = edm.systems.lorenz()
    >>> viewers = edm.SideBySide(edm.AttractorViewer(lorenz), edm.AttractorViewer(lorenz.x, tau=2))
    >>> viewers.left.time = 200
    >>> viewers.right.time
    200
    """

    def __init__(
        self,
        left: Explorer[Any, L, Any],
        right: Explorer[Any, R, Any],
        *names: str,
        layout: Layout | dict[str, str] | None = None,
        **kwargs: object,
    ) -> None:
        for parameter, widget in ("left", left), ("right", right):
            if not isinstance(widget, Explorer):
                raise InvalidTypeError(
                    f"SideBySide takes two widgets, such as AttractorViewer(x), but {parameter} has type"
                    f" {type(widget).__name__}."
                )
        left.link(right, *names)
        super().__init__(**kwargs, **({} if layout is None else {"layout": layout}))
        self.left, self.right = left, right
        self._zoom = left._zoom
        for widget in left, right:
            widget._redraw_listeners.append(self._notify_redrawn)
        self.children = [self._stylesheet, self._bridge, add_classes(HBox([left, right]), "edm-side-by-side")]

    @property
    def result(self) -> tuple[L | None, R | None]:
        """The results of `left` and `right`."""
        return self.left.result, self.right.result

    def wait(self) -> None:
        """Block until both widgets have drawn the results of their background computations."""
        self.left.wait()
        self.right.wait()

    def _get_scene_layout(self) -> SceneLayout:
        """Return a layout whose nth row holds the nth panel of each widget."""
        left = self.left._get_scene_layout().with_key_prefix("left")
        right = self.right._get_scene_layout().with_key_prefix("right")
        rows = []
        for items in zip_longest(left.panels.items(), right.panels.items()):
            panels = dict(filter(None, items))
            has_square_panel = any(isinstance(panel, Panel) and panel.is_square for panel in panels.values())
            rows.append(PanelRow("medium" if has_square_panel else "small", panels))
        caption = f"Left: {left.caption}\nRight: {right.caption}"
        return SceneLayout(rows, caption, [*left.connectors, *right.connectors])

    def _iter_frames(self, trait: str, values: Sequence[object]) -> Iterator[str]:
        """Animate the first widget that has `trait`. The other follows if the trait is linked."""
        return (self.left if self.left.has_trait(trait) else self.right)._iter_frames(trait, values)

    def _format_summary(self) -> str:
        return f"{self.left._format_summary()} | {self.right._format_summary()}"
