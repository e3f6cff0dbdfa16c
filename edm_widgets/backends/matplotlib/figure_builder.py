"""Build a matplotlib figure from a page that has been laid out."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text

from edm_widgets.backends.matplotlib.layers import draw_layer
from edm_widgets.backends.matplotlib.page_layout import (
    COLOUR_BAR_WIDTH,
    PAGE_MARGIN,
    PIXELS_PER_INCH,
    PIXELS_PER_POINT,
    SWATCH_WIDTH,
    TABLE_ROW_SPACING,
    Cell,
    Page,
    PageOptions,
    estimate_legend_entry_width,
)
from edm_widgets.scene.elements import Area, Axis, Layer, Line, Markers, PanelPoint, TextTable
from edm_widgets.scene.layout import SceneLayout
from edm_widgets.scene.palette import get_hex_colour, get_text_colour
from edm_widgets.scene.text import FONT_SIZE, estimate_text_width, split_coloured_runs, truncate_to_width
from edm_widgets.scene.viewport import TICK_FONT_SIZE, FittedPanel


class FigureBuilder:
    """Draws one page. Each plot gets its own axes, and all else goes on `page_axes`, in page pixels."""

    def __init__(self, page: Page, options: PageOptions) -> None:
        self.page, self.options = page, options
        self.figure = Figure(figsize=(options.width / PIXELS_PER_INCH, page.height / PIXELS_PER_INCH))
        self.page_axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, options.width), ylim=(page.height, 0))
        self.page_axes.set_axis_off()
        self.plot_areas: dict[str, tuple[float, float, float, float]] = {}  # left, bottom, width, height

    def build_figure(self, layout: SceneLayout) -> Figure:
        """Draw the heading, cells, connectors and caption, and return the figure."""
        self._draw_text(PAGE_MARGIN, PAGE_MARGIN, layout.heading).set(weight="bold", size="large")
        for cell in self.page.cells:
            for lines_above, line in enumerate(reversed(cell.title_lines), 1):
                self._draw_text(cell.left, cell.top - lines_above * self.options.line_height, line).set(
                    weight="bold"
                )
            if isinstance(cell.content, FittedPanel):
                self._draw_plot(cell, cell.content)
                self._draw_legend(cell)
            else:
                self._draw_table(cell, cell.content)
        for start, end, colour in layout.iter_normalised_connectors():
            x, y = np.transpose([self._to_page_pixels(start), self._to_page_pixels(end)])
            draw_layer(self.page_axes, Line(x, y, colour, size=1.5, opacity=0.75), self.options.zoom)
        self._draw_caption(layout)
        return self.figure

    def _draw_text(self, left: float, top: float, text: str) -> Text:
        """Draw one line of text, whose line box starts at `top`."""
        return self.page_axes.text(left, top + 0.75 * self.options.line_height, text)

    def _to_page_pixels(self, point: PanelPoint) -> tuple[float, float]:
        """Convert a point from its panel's axis fractions."""
        left, bottom, width, height = self.plot_areas[point.panel]
        return left + point.x * width, bottom - point.y * height

    def _draw_plot(self, cell: Cell, fitted: FittedPanel) -> None:
        panel, margins, width, height, _ = fitted
        zoom = self.options.zoom
        unused_width = cell.viewport.width - margins.left - width - margins.right
        left, bottom = cell.left + unused_width / 2 + margins.left, cell.top + margins.top + height
        self.plot_areas[cell.key] = left, bottom, width, height
        page_width, page_height = self.options.width, self.page.height
        axes = self.figure.add_axes(
            (left / page_width, 1 - bottom / page_height, width / page_width, height / page_height)
        )
        if not panel.has_axes:
            axes.set_axis_off()
        else:
            x_ticks = _drop_overlapping_ticks(panel.x, width, zoom, is_horizontal=True)
            y_ticks = _drop_overlapping_ticks(panel.y, height, zoom, is_horizontal=False)
            axes.set_xticks(list(x_ticks), list(x_ticks.values()))
            axes.set_yticks(list(y_ticks), list(y_ticks.values()))
            axes.tick_params(
                color=get_hex_colour("muted"),
                labelcolor=get_hex_colour("grey"),
                labelsize=TICK_FONT_SIZE * zoom / PIXELS_PER_POINT,
            )
            self.page_axes.text(
                left + width / 2, bottom + margins.bottom - 4 * zoom, panel.x.label, ha="center"
            )
            self.page_axes.text(
                left - margins.left, bottom - height / 2, panel.y.label, rotation=90, va="center"
            )
        axes.set(xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
        for index, layer in enumerate(panel.layers.values()):
            draw_layer(axes, layer, zoom, 3 + index / 100)

    def _draw_legend(self, cell: Cell) -> None:
        for line_index, entries in enumerate(cell.legend_lines):
            left, top = cell.left, cell.top + cell.viewport.height + line_index * self.options.line_height
            for layer in entries:
                self._draw_legend_entry(layer, left, top, cell.viewport.width)
                left += estimate_legend_entry_width(layer, self.options.zoom)

    def _draw_legend_entry(self, layer: Layer, left: float, top: float, max_width: float) -> None:
        """Draw the layer's label, with a colour bar if it is shaded and otherwise a swatch."""
        zoom = self.options.zoom
        font_size, centre_y = FONT_SIZE * zoom, top + self.options.line_height / 2
        if shading := layer.shading:
            label_width = (
                max_width
                - (COLOUR_BAR_WIDTH + 10) * zoom
                - estimate_text_width(shading.high_label, font_size)
            )
            label = truncate_to_width(f"{layer.label}: {shading.low_label}", label_width, font_size)
            bar_left = left + estimate_text_width(label, font_size) + 7 * zoom
            fractions = np.linspace(0, 1, 49)
            bar_x = bar_left + (COLOUR_BAR_WIDTH - 8) * zoom * fractions
            self._draw_text(left, top, label)
            draw_layer(
                self.page_axes,
                Line(bar_x, centre_y, size=7, shading=shading._replace(fractions=fractions)),
                zoom,
            )
            self._draw_text(bar_left + COLOUR_BAR_WIDTH * zoom, top, shading.high_label)
        else:
            draw_layer(self.page_axes, _build_swatch(layer, left, centre_y, zoom), zoom)
            label = truncate_to_width(layer.label, max_width - SWATCH_WIDTH * zoom, font_size)
            self._draw_text(left + SWATCH_WIDTH * zoom, top, label)

    def _draw_table(self, cell: Cell, table: TextTable) -> None:
        """Draw the table, scaled down if necessary to fit its viewport."""
        zoom, viewport = self.options.zoom, cell.viewport
        rows = [table.header, *table.rows]
        column_widths = np.max(
            [[estimate_text_width(text, FONT_SIZE * zoom) + 10 * zoom for text in row] for row in rows],
            axis=0,
        )
        natural_row_height = TABLE_ROW_SPACING * self.options.line_height
        scale = min(
            1, viewport.width / column_widths.sum(), viewport.height / (natural_row_height * len(rows))
        )
        right_edges = cell.left + column_widths.cumsum() * viewport.width / column_widths.sum()
        row_height, font_size = natural_row_height * scale, FONT_SIZE * zoom * scale / PIXELS_PER_POINT
        for row_number, row in enumerate(rows, 1):
            bottom = cell.top + row_number * row_height
            baseline = bottom - 0.3 * row_height
            self.page_axes.text(cell.left, baseline, row[0], size=font_size)
            for right, text in zip(right_edges[1:], row[1:], strict=True):
                self.page_axes.text(right, baseline, text, size=font_size, ha="right")
            draw_layer(self.page_axes, Line([cell.left, right_edges[-1]], bottom, "muted", size=0.8), 1)

    def _draw_caption(self, layout: SceneLayout) -> None:
        """Draw each line as coloured runs, each anchored to the right edge of the previous run."""
        start = 0
        for line_index, line in enumerate(self.options.wrap_caption(layout.caption)):
            start = layout.caption.index(line, start)
            stop = start + len(line)
            previous = self._draw_text(
                PAGE_MARGIN, self.page.caption_top + line_index * self.options.line_height, ""
            )
            baseline = previous.get_position()[1]
            for text, colour in split_coloured_runs(layout.caption, layout.caption_colours, start, stop):
                hex_colour = get_hex_colour(get_text_colour(colour or "foreground"))
                previous = self.page_axes.annotate(
                    text, (1, baseline), xycoords=(previous, "data"), color=hex_colour, annotation_clip=False
                )
            start = stop


def _drop_overlapping_ticks(axis: Axis, length: float, zoom: float, is_horizontal: bool) -> dict[float, str]:
    """Return every nth tick, for the smallest n at which the labels fit along `length` pixels."""
    ticks = sorted(axis.ticks.items())
    if len(ticks) < 2:
        return dict(ticks)
    font_size = TICK_FONT_SIZE * zoom
    label_extent = (
        max(estimate_text_width(text, font_size) for _, text in ticks) + 4 if is_horizontal else font_size
    )
    min_spacing = length * np.diff(axis.normalise(np.array([position for position, _ in ticks]))).min()
    return dict(ticks[:: int(np.ceil(label_extent / min_spacing))])


def _build_swatch(layer: Layer, left: float, centre_y: float, zoom: float) -> Layer:
    """Return a small layer in the style of `layer`, in page pixels, for its legend entry."""
    x = left + zoom * np.array([1, SWATCH_WIDTH - 6])
    if isinstance(layer, Line):
        return replace(layer, x=x, y=centre_y, size=min(max(layer.size, 1.5), 4), opacity=1)
    if isinstance(layer, Area):
        y = centre_y + 5 * zoom * np.array([-1, 1, 1, -1])
        return replace(layer, x=x.repeat(2), y=y, opacity=min(1, layer.opacity + 0.15))
    if isinstance(layer, Markers):
        return Markers(x.mean(), centre_y, layer.colour, size=9, shape=layer.shape, is_hollow=layer.is_hollow)
    return Markers(x.mean(), centre_y, layer.colour, size=9)
