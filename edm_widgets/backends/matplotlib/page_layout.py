"""Position titles, panels, legends and the caption on a page, in CSS pixels from its top left corner."""

from dataclasses import dataclass
from typing import NamedTuple

from edm_widgets.exceptions import InvalidInputError, InvalidTypeError
from edm_widgets.scene.elements import Layer, Panel, TextTable
from edm_widgets.scene.layout import PanelRow, SceneLayout
from edm_widgets.scene.text import FONT_SIZE, estimate_text_width, wrap_text
from edm_widgets.scene.viewport import FittedPanel, Viewport, fit_panel
from edm_widgets.validation import is_sequence, validate_float, validate_integer

PIXELS_PER_INCH = 96
PIXELS_PER_POINT = PIXELS_PER_INCH / 72
DEFAULT_WIDTH = 9 * PIXELS_PER_INCH
VIEWPORT_HEIGHTS = {"strip": 135, "small": 190, "medium": 265, "tall": 330, "full": 420}  # at a zoom of 1
PAGE_MARGIN, PANEL_GAP = 10, 14
LINE_HEIGHT = 1.4 * FONT_SIZE
TABLE_ROW_SPACING = 1.15  # line heights
BOLD_WIDTH_FACTOR = 1.14
SWATCH_WIDTH, COLOUR_BAR_WIDTH = 24, 60  # in a legend
MIN_PANEL_LINES = 5  # the smallest legible height of a panel, in line heights
MAX_PIXELS = 100_000_000
PAGE_TOO_SMALL_MESSAGE = (
    "The figure does not fit the page. Use a larger size, a smaller type_size, one panel, or caption=False."
)


@dataclass(frozen=True)
class PageOptions:
    """The size, text scale and resolution of an exported figure."""

    width: float = DEFAULT_WIDTH
    height: float | None = None  # None fits the content
    zoom: float = 1.0
    dpi: int = 95
    min_caption_lines: int = 0  # reserved so that all frames of an animation have the same layout

    @classmethod
    def from_user_options(
        cls, size: tuple[float, float] | None, type_size: float | None, zoom: float, dpi: int
    ) -> PageOptions:
        """Validate the options of `save` and `record`: `size` in inches, and `type_size` in points."""
        dpi = validate_integer("dpi", dpi, 10, 1200)
        if type_size is not None:
            zoom = validate_float("type_size", type_size, 3) * PIXELS_PER_POINT / FONT_SIZE
        if size is None:
            return cls(zoom=zoom, dpi=dpi)
        if not is_sequence(size) or len(size) != 2:
            raise InvalidTypeError(
                f"size must be a width and a height in inches, such as (6, 4), not {size!r:.60}."
            )
        width, height = (validate_float("size", length, 1) for length in size)
        if width * height * dpi**2 > MAX_PIXELS:
            raise InvalidInputError(
                f"size is in inches, and ({width:g}, {height:g}) at dpi={dpi} exceeds the limit of"
                f" {MAX_PIXELS:,} pixels. Reduce size or dpi."
            )
        return cls(width * PIXELS_PER_INCH, height * PIXELS_PER_INCH, zoom, dpi)

    @property
    def line_height(self) -> float:
        return LINE_HEIGHT * self.zoom

    def wrap_caption(self, caption: str) -> list[str]:
        """Wrap `caption` to the width of the page."""
        return wrap_text(caption, self.width - 2 * PAGE_MARGIN, FONT_SIZE * self.zoom * 1.02)


class Cell(NamedTuple):
    """A positioned panel. Its viewport starts at (`left`, `top`), with the title above and legend below."""

    key: str
    title_lines: list[str]
    left: float
    top: float
    viewport: Viewport
    content: FittedPanel | TextTable
    legend_lines: list[list[Layer]]


class Page(NamedTuple):
    """The positions of everything on a page."""

    cells: list[Cell]
    caption_top: float
    height: float


def estimate_legend_entry_width(layer: Layer, zoom: float) -> float:
    """Return the width of the layer's label with its swatch or colour bar, including the gap after it."""
    if shading := layer.shading:
        text = f"{layer.label}: {shading.low_label}{shading.high_label}"
        return estimate_text_width(text, FONT_SIZE * zoom) + (COLOUR_BAR_WIDTH + 20) * zoom
    return estimate_text_width(layer.label, FONT_SIZE * zoom) + (SWATCH_WIDTH + 10) * zoom


def lay_out_page(layout: SceneLayout, options: PageOptions) -> Page:
    """Lay out the page. If `options.height` is set, the rows are scaled to fill it."""
    heights = [_compute_natural_height(row, options) for row in layout.rows]
    page = _stack_rows(layout, options, heights)
    if options.height is None:
        return page
    for _ in range(3):  # rescaling can move labels into or out of the legends, which changes the height again
        if abs(options.height - page.height) < 1:
            break
        scale = 1 + (options.height - page.height) / sum(heights)
        heights = [height * scale for height in heights]
        if min(heights) < MIN_PANEL_LINES * options.line_height:
            raise InvalidInputError(PAGE_TOO_SMALL_MESSAGE)
        page = _stack_rows(layout, options, heights)
    return page._replace(height=options.height)


def _compute_natural_height(row: PanelRow, options: PageOptions) -> float:
    """Return the row's preset height, limited by any square panel's width and extended to fit any table."""
    table_lines = max(
        (len(panel.rows) + 1 for panel in row.panels.values() if isinstance(panel, TextTable)), default=0
    )
    height = VIEWPORT_HEIGHTS[row.height] * (1 + options.zoom) / 2
    if any(isinstance(panel, Panel) and panel.is_square for panel in row.panels.values()):
        height = min(height, _compute_cell_width(row, options))
    return max(height, TABLE_ROW_SPACING * options.line_height * table_lines)


def _compute_cell_width(row: PanelRow, options: PageOptions) -> float:
    return (options.width - 2 * PAGE_MARGIN + PANEL_GAP) / len(row.panels) - PANEL_GAP


def _stack_rows(layout: SceneLayout, options: PageOptions, heights: list[float]) -> Page:
    """Position the rows from the top down, given the viewport height of each."""
    cells = []
    line_height, zoom = options.line_height, options.zoom
    top = PAGE_MARGIN + (1.6 * line_height if layout.heading else 0)
    for row, height in zip(layout.rows, heights, strict=True):
        width = _compute_cell_width(row, options)
        if width < 1.5 * MIN_PANEL_LINES * line_height:
            raise InvalidInputError(PAGE_TOO_SMALL_MESSAGE)
        viewport = Viewport(width, height, zoom)
        titles = {
            key: wrap_text(panel.title, width, FONT_SIZE * zoom * BOLD_WIDTH_FACTOR)
            for key, panel in row.panels.items()
        }
        top += line_height * max(map(len, titles.values()))
        row_cells = []
        for column, (key, panel) in enumerate(row.panels.items()):
            content = fit_panel(panel, viewport) if isinstance(panel, Panel) else panel
            legend = _wrap_legend(content.legend, width, zoom) if isinstance(content, FittedPanel) else []
            left = PAGE_MARGIN + column * (width + PANEL_GAP)
            row_cells.append(Cell(key, titles[key], left, top, viewport, content, legend))
        cells += row_cells
        top += height + line_height * max(1, *(len(cell.legend_lines) for cell in row_cells)) + PANEL_GAP / 2
    caption_lines = max(len(options.wrap_caption(layout.caption)), options.min_caption_lines)
    return Page(cells, top, top + caption_lines * line_height + PAGE_MARGIN / 2)


def _wrap_legend(entries: list[Layer], max_width: float, zoom: float) -> list[list[Layer]]:
    """Break the legend's entries into lines of at most `max_width` pixels."""
    lines: list[list[Layer]] = []
    line_width = max_width
    for layer in entries:
        entry_width = estimate_legend_entry_width(layer, zoom)
        if line_width + entry_width > max_width:
            lines.append([])
            line_width = 0
        lines[-1].append(layer)
        line_width += entry_width
    return lines
