"""The data classes of a scene: layers, axes, panels and the connectors between panels.

Sizes are in CSS pixels, and colours are keys of `palette.COLOURS`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, NamedTuple, Protocol, Self, TypedDict, overload

import numpy as np
from numpy.typing import ArrayLike

from edm_widgets.array_types import BoolArray, FloatArray, IntArray

FRAME_KEY = "frame"  # first word of the keys of the layers that replace a 3-D panel's axes

type PointIndex = IntArray | BoolArray | slice
type TraitValues = dict[str, object]


class Shading(NamedTuple):
    """Per-point colours from a colour ramp, and the legend's labels for the two ends of the ramp."""

    fractions: FloatArray  # each point's position on the ramp, in [0, 1]
    ramp: str  # a key of `palette.RAMPS`
    low_label: str = ""
    high_label: str = ""


@dataclass
class Layer:
    """Points in data units, drawn in one style. NaN breaks a line.

    `x` and `y` accept any array-likes that broadcast together, and are stored as 1-D float copies.
    `label` goes into the legend or, with `has_inline_label`, beside the mark if it fits there.
    `rows` holds each point's row in the data, or -1, so that a tooltip can show the point's time.
    """

    x: Any
    y: Any
    colour: str = "blue"
    label: str = ""
    _: KW_ONLY
    size: float = 2
    opacity: float = 1
    has_inline_label: bool = False
    rows: Any = None
    shading: Shading | None = None  # only for `Line` and `Dots`

    def __post_init__(self) -> None:
        x, y = np.array(self.x, float), np.array(self.y, float)
        if x.shape != y.shape:
            x, y = (array.copy() for array in np.broadcast_arrays(x, y))
        self.x, self.y = x.ravel(), y.ravel()

    def take(self, index: PointIndex) -> Self:
        """Return a copy that holds only the points at `index`."""
        shading = self.shading and self.shading._replace(fractions=self.shading.fractions[index])
        return replace(self, x=self.x[index], y=self.y[index], rows=self._take_rows(index), shading=shading)

    def _take_rows(self, index: PointIndex) -> IntArray | None:
        return None if self.rows is None else np.ravel(self.rows)[index]


@dataclass
class Line(Layer):
    """A polyline whose stroke is `size` pixels wide."""

    is_dashed: bool = field(default=False, kw_only=True)


@dataclass
class Dots(Layer):
    """A scatter of many points, all `size` pixels in diameter."""

    size: float = field(default=4, kw_only=True)


@dataclass
class Markers(Layer):
    """A few highlighted points, each with its own area and colour.

    `weights`, in [0, 1], scale the areas, and `colours` overrides `colour`. Both are broadcast to arrays
    with one entry per point.
    """

    _: KW_ONLY
    size: float = 12
    shape: str = "circle"  # or "diamond", "square"
    is_hollow: bool = False
    weights: Any = 1.0
    colours: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.weights = np.broadcast_to(self.weights, self.x.shape)
        self.colours = np.broadcast_to(self.colour if self.colours is None else self.colours, self.x.shape)

    @property
    def relative_areas(self) -> FloatArray:
        """Each marker's area as a fraction of the full area. A weight of 0 is still visible."""
        return 0.15 + 0.85 * self.weights

    def take(self, index: PointIndex) -> Self:
        return replace(
            self,
            x=self.x[index],
            y=self.y[index],
            rows=self._take_rows(index),
            weights=self.weights[index],
            colours=self.colours[index],
        )


@dataclass
class Area(Layer):
    """A filled polygon, or several polygons separated by NaN."""

    opacity: float = field(default=0.2, kw_only=True)


@dataclass
class Text(Layer):
    """Strings centred on their points, outlined in the background colour to stay legible over marks."""

    _: KW_ONLY
    texts: Sequence[str] = ()
    colours: Sequence[str] = ()  # one per string; if empty, all use `colour`
    size: float = 12


@dataclass
class Annotations(Text):
    """Strings offset `gap` pixels from their points, on the side where they overlap least."""

    gap: float = field(default=8, kw_only=True)
    faces_outward: bool = field(default=False, kw_only=True)  # only try sides away from the panel's centre


class LayerStyle(TypedDict, total=False):
    """The keywords that set the appearance of any `Layer`."""

    size: float
    opacity: float
    has_inline_label: bool


class LineStyle(LayerStyle, total=False):
    """The keywords that set the appearance of a `Line`."""

    is_dashed: bool


class MarkerStyle(LayerStyle, total=False):
    """The keywords that set the appearance of `Markers`."""

    shape: str
    is_hollow: bool
    weights: ArrayLike
    colours: ArrayLike


class Axis(NamedTuple):
    """A linear axis from `low` to `high`, with tick labels by position."""

    label: str
    low: float
    high: float
    ticks: dict[float, str]
    formatter: Callable[[float], str] | None = "{:.4g}".format  # for tooltips; None omits the coordinate
    is_categorical: bool = False  # the tick labels are user-supplied names, which may be truncated to fit

    @overload
    def normalise(self, values: FloatArray) -> FloatArray: ...
    @overload
    def normalise(self, values: float) -> float: ...
    def normalise(self, values: FloatArray | float) -> FloatArray | float:
        """Map data units to axis fractions: 0 at `low` and 1 at `high`."""
        return (values - self.low) / (self.high - self.low)

    def denormalise[T: (float, FloatArray)](self, fractions: T) -> T:
        """Map axis fractions to data units."""
        return self.low + fractions * (self.high - self.low)


class PointerEvent(NamedTuple):
    """A click or hover at (`x`, `y`) in data units. The scales are in pixels per data unit."""

    x: float
    y: float
    x_scale: float
    y_scale: float

    def compute_distances(self, x: ArrayLike, y: ArrayLike | None = None) -> FloatArray:
        """Return each point's distance from the pointer in pixels: inf for NaN, horizontal without `y`."""
        dy = 0 if y is None else (np.asarray(y) - self.y) * self.y_scale
        return np.nan_to_num(np.hypot((np.asarray(x) - self.x) * self.x_scale, dy), nan=np.inf)

    def find_nearest(self, x: ArrayLike, y: ArrayLike | None = None) -> int:
        """Return the index of the point that is nearest to the pointer on screen."""
        return int(self.compute_distances(x, y).argmin())


class TimeFormatter(Protocol):
    """The part of `data.timeline.Timeline` that tooltips need."""

    def format_row_time(self, row: int, /) -> str:
        """Return the time of `row` as text."""


@dataclass
class Panel:
    """One plot, whose layers are drawn in order.

    A layer keeps its key from one scene to the next, so that the backend can reuse its mark.
    """

    title: str
    x: Axis
    y: Axis
    layers: dict[str, Layer]
    on_click: Callable[[PointerEvent], TraitValues] | None = None  # returns the traits to set
    is_3d: bool = False  # drawn without axes; dragging rotates it
    is_square: bool = False  # both axes have the same length in pixels
    timeline: TimeFormatter | None = None  # formats the layers' `rows`
    is_diagram: bool = False  # drawn without axes, with the limits widened to equal scales in x and y

    @property
    def has_axes(self) -> bool:
        return not (self.is_3d or self.is_diagram)

    def get_visual_state(self) -> tuple[object, ...]:
        """Return everything that affects the rendering, without callables, to detect changes."""
        axes = [axis._replace(formatter=None) for axis in (self.x, self.y)]
        flags = self.on_click is not None, self.is_3d, self.is_square, self.is_diagram
        return self.title, flags, axes, list(self.layers.items())

    def select_layers(self, *prefixes: str) -> Self:
        """Return a copy with the 3-D frame, and the layers whose key's first word is in `prefixes`."""
        layers = {
            key: layer for key, layer in self.layers.items() if key.split()[0] in (*prefixes, FRAME_KEY)
        }
        return replace(self, layers=layers)

    def drop_layers(self, *prefixes: str) -> Self:
        """Return a copy without the layers whose key's first word is in `prefixes`."""
        return self.select_layers(*{key.split()[0] for key in self.layers}.difference(prefixes))

    def with_title(self, title: str) -> Self:
        return replace(self, title=title)


@dataclass
class TextTable:
    """A small table of strings that takes a panel's position in the layout."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class PanelPoint(NamedTuple):
    """A point in the data units of the panel with key `panel`."""

    panel: str
    x: float
    y: float


class Connector(NamedTuple):
    """A line between points of two panels. It is drawn only when both panels are visible."""

    start: PanelPoint
    end: PanelPoint
    colour: str


@dataclass
class Scene:
    """Everything that a widget draws for one state of its traits."""

    panels: Mapping[str, Any]  # `Panel` or `TextTable`: the key determines which, and callers rely on that
    caption: str  # one or two sentences that describe the panels
    summary: str = ""  # the key statistics for the widget's repr, in at most about 85 characters
    is_downsampled: bool = False  # by the widget itself; `SceneLayout.downsample` handles oversized layers
    connectors: Sequence[Connector] = ()
    caption_colours: Mapping[str, str] = field(default_factory=dict)  # by phrase, to match the marks
