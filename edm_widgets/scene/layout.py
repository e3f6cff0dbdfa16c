"""The visible panels of a scene, arranged in rows."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import NamedTuple

from edm_widgets.exceptions import InvalidInputError
from edm_widgets.scene.downsampling import DOWNSAMPLING_NOTE, downsample_layer
from edm_widgets.scene.elements import Connector, Panel, PanelPoint, Scene, TextTable
from edm_widgets.scene.palette import get_text_colour
from edm_widgets.scene.text import split_coloured_runs
from edm_widgets.validation import to_value_list

ROW_HEIGHTS = ("strip", "small", "medium", "tall", "full")

type LayoutSpec = Sequence[tuple[str, Sequence[str]]]  # (height, panel keys) for each row


class PanelRow(NamedTuple):
    """Panels that are drawn side by side, by key."""

    height: str  # one of `ROW_HEIGHTS`
    panels: dict[str, Panel | TextTable]


@dataclass(frozen=True)
class SceneLayout:
    """Rows of panels with their caption and connectors: the input of both backends."""

    rows: Sequence[PanelRow]
    caption: str
    connectors: Sequence[Connector] = ()
    caption_colours: Mapping[str, str] = field(default_factory=dict)
    heading: str = ""  # drawn above an animation frame

    @classmethod
    def from_scene(cls, scene: Scene, spec: LayoutSpec) -> SceneLayout:
        """Arrange the scene's panels as `spec` lists them, skipping absent panels and empty rows."""
        rows = [
            PanelRow(height, {key: scene.panels[key] for key in keys if key in scene.panels})
            for height, keys in spec
        ]
        caption = f"{scene.caption} {DOWNSAMPLING_NOTE}" if scene.is_downsampled else scene.caption
        return cls([row for row in rows if row.panels], caption, scene.connectors, scene.caption_colours)

    @property
    def panels(self) -> dict[str, Panel | TextTable]:
        return {key: panel for row in self.rows for key, panel in row.panels.items()}

    def format_caption_html(self, format_colour: Callable[[str], str]) -> str:
        """Return the escaped caption, with coloured phrases in bold. `format_colour` gives CSS colours."""
        return "".join(
            f'<strong style="color:{format_colour(get_text_colour(colour))}">{escape(text)}</strong>'
            if colour
            else escape(text)
            for text, colour in split_coloured_runs(self.caption, self.caption_colours)
        )

    def select_panels(self, keys: Collection[str]) -> SceneLayout:
        """Return a copy with only the panels in `keys`. If one of several remains, it gets full height."""
        rows = [
            PanelRow(height, {key: panels[key] for key in panels if key in keys})
            for height, panels in self.rows
        ]
        rows = [row for row in rows if row.panels]
        if len(rows) == 1 and len(rows[0].panels) == 1 < len(self.panels):
            rows = [PanelRow("full", rows[0].panels)]
        return replace(self, rows=rows)

    def with_key_prefix(self, prefix: str) -> SceneLayout:
        """Return a copy with `prefix` before each panel key, so that it can be merged with another layout."""

        def add_prefix(point: PanelPoint) -> PanelPoint:
            return point._replace(panel=f"{prefix} {point.panel}")

        rows = [
            PanelRow(height, {f"{prefix} {key}": panels[key] for key in panels})
            for height, panels in self.rows
        ]
        connectors = [
            Connector(add_prefix(start), add_prefix(end), colour) for start, end, colour in self.connectors
        ]
        return replace(self, rows=rows, connectors=connectors)

    def downsample(self) -> SceneLayout:
        """Return a copy with oversized layers downsampled, and a note in the caption if there were any."""
        rows = [
            PanelRow(height, {key: _downsample_panel(panels[key]) for key in panels})
            for height, panels in self.rows
        ]
        originals = self.panels
        is_unchanged = all(panel is originals[key] for row in rows for key, panel in row.panels.items())
        if is_unchanged or DOWNSAMPLING_NOTE in self.caption:
            return replace(self, rows=rows)
        return replace(self, rows=rows, caption=f"{self.caption} {DOWNSAMPLING_NOTE}")

    def iter_normalised_connectors(self) -> Iterator[Connector]:
        """Yield the connectors whose ends are both visible, with coordinates as axis fractions."""
        panels = {key: panel for key, panel in self.panels.items() if isinstance(panel, Panel)}
        for start, end, colour in self.connectors:
            if start.panel in panels and end.panel in panels:
                start, end = (
                    PanelPoint(key, panels[key].x.normalise(x), panels[key].y.normalise(y))
                    for key, x, y in (start, end)
                )
                if all(0 <= fraction <= 1 for fraction in (start.x, start.y, end.x, end.y)):
                    yield Connector(start, end, colour)


def validate_panel_names(parameter: str, value: str | Sequence[str], available: Sequence[str]) -> list[str]:
    """Return `value`, one panel name or several, as a list. Raise if a name is not in `available`."""
    names = to_value_list(parameter, value)
    if unknown := [name for name in names if name not in available]:
        raise InvalidInputError(
            f"There is no panel {unknown[0]!r}. For {parameter},"
            f" choose from {', '.join(map(repr, available))}."
        )
    return names


def _downsample_panel(panel: Panel | TextTable) -> Panel | TextTable:
    """Return `panel` itself if no layer is oversized, and otherwise a downsampled copy."""
    if not isinstance(panel, Panel):
        return panel
    layers = {key: downsample_layer(layer) for key, layer in panel.layers.items()}
    return panel if all(layers[key] is panel.layers[key] for key in layers) else replace(panel, layers=layers)
