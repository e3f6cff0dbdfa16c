"""Fit a panel to its viewport: compute the margins, truncate axis text and lay out the labels."""

from dataclasses import replace
from typing import NamedTuple

from edm_widgets.scene.elements import Axis, Layer, Panel
from edm_widgets.scene.label_layout import lay_out_labels
from edm_widgets.scene.text import FONT_SIZE, estimate_text_width, truncate_to_width

TICK_FONT_SIZE = 11  # pixels
MIN_MARGIN = 6  # pixels above a plot, and on every side of one that has no axes


class Viewport(NamedTuple):
    """The size in pixels of a plot including its axes. `zoom` scales the text and the marks."""

    width: float
    height: float
    zoom: float = 1.0


class Margins(NamedTuple):
    """Pixels between the plot area and the edges of the viewport."""

    left: int
    right: int
    top: int
    bottom: int


class FittedPanel(NamedTuple):
    """A panel that has been laid out for one viewport."""

    panel: Panel  # its last layer holds the inline labels and annotations
    margins: Margins
    width: float  # of the plot area; a square panel does not fill its viewport
    height: float
    legend: list[Layer]


def fit_panel(panel: Panel, viewport: Viewport) -> FittedPanel:
    """Lay `panel` out in `viewport`. Both backends call this, so that their layouts agree."""
    zoom = viewport.zoom
    y_axis = _truncate_ticks(panel.y, 0.3 * viewport.width, zoom)
    margins = _compute_margins(y_axis, zoom) if panel.has_axes else Margins(*[MIN_MARGIN] * 4)
    width = max(viewport.width - margins.left - margins.right, 1)
    height = max(viewport.height - margins.top - margins.bottom, 1)
    if panel.is_square:
        width = height = min(width, height)
    if panel.is_diagram:
        units_per_pixel = max((panel.x.high - panel.x.low) / width, (panel.y.high - panel.y.low) / height)
        y_axis = _resize_axis(panel.y, units_per_pixel * height)
        panel = replace(panel, x=_resize_axis(panel.x, units_per_pixel * width), y=y_axis)

    # An axis label is centred on its axis, and may extend into the margins.
    font_size = FONT_SIZE * zoom
    x_axis = _truncate_ticks(panel.x, width / max(len(panel.x.ticks), 1) - 6, zoom)
    x_axis = x_axis._replace(label=truncate_to_width(x_axis.label, width + 2 * margins.right, font_size))
    y_axis = y_axis._replace(label=truncate_to_width(y_axis.label, height + 2 * margins.top, font_size))
    layers, legend = lay_out_labels(panel, width, height, zoom)
    return FittedPanel(replace(panel, x=x_axis, y=y_axis, layers=layers), margins, width, height, legend)


def _compute_margins(y_axis: Axis, zoom: float) -> Margins:
    """Return margins that hold the tick labels and the axis labels."""
    tick_width = max(
        (estimate_text_width(text, TICK_FONT_SIZE * zoom) for text in y_axis.ticks.values()), default=0
    )
    left = max(54 * zoom, 14 + 18 * zoom + tick_width) if y_axis.label or y_axis.ticks else 12
    return Margins(round(left), 12, MIN_MARGIN, round(16 + 22 * zoom))


def _resize_axis(axis: Axis, span: float) -> Axis:
    """Return `axis` with limits `span` data units apart, around the same centre."""
    centre = (axis.low + axis.high) / 2
    return axis._replace(low=centre - span / 2, high=centre + span / 2)


def _truncate_ticks(axis: Axis, max_width: float, zoom: float) -> Axis:
    """Truncate the tick labels of a categorical axis to `max_width` pixels."""
    if not axis.is_categorical:
        return axis
    font_size = TICK_FONT_SIZE * zoom
    ticks = {position: truncate_to_width(text, max_width, font_size) for position, text in axis.ticks.items()}
    return axis._replace(ticks=ticks)
