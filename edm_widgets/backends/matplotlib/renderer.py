"""Render a scene layout to PDF, PNG or SVG, for `save`, `record` and notebook snapshots."""

import io
import logging
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from PIL import Image

from edm_widgets.backends.matplotlib.figure_builder import FigureBuilder
from edm_widgets.backends.matplotlib.fonts import find_font_families
from edm_widgets.backends.matplotlib.page_layout import PIXELS_PER_POINT, PageOptions, lay_out_page
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.scene.elements import Text, TextTable
from edm_widgets.scene.layout import SceneLayout
from edm_widgets.scene.palette import get_hex_colour
from edm_widgets.scene.text import FONT_SIZE

FILE_FORMATS = ("pdf", "png", "svg")
RC_PARAMS: Any = {
    "text.parse_math": False,  # user-supplied names are not parsed as mathtext
    "text.color": get_hex_colour("foreground"),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": get_hex_colour("muted"),
    "axes.facecolor": "none",
    "svg.hashsalt": "edm-widgets",
    "agg.path.chunksize": 10_000,
}


def save_figure(layout: SceneLayout, path: str | Path, options: PageOptions) -> None:
    """Write `layout` in the format that the extension of `path` names."""
    path = Path(path).expanduser()
    if (file_format := path.suffix[1:].lower()) not in FILE_FORMATS:
        raise InvalidInputError(
            f"Cannot save {path.name!r}: the extension of path must be .pdf, .png or .svg."
        )
    path.write_bytes(render_figure(layout, file_format, options))


def render_figure(layout: SceneLayout, file_format: str, options: PageOptions) -> bytes:
    """Return the encoded image. The user's `rcParams` are neither used nor changed."""
    page = lay_out_page(layout, options)
    families = find_font_families(_collect_text(layout))
    font_params = {
        "font.size": FONT_SIZE * options.zoom / PIXELS_PER_POINT,
        "font.family": families,
        # Journals require TrueType (42) in a PDF, but many Chinese fonts can only be embedded as Type 3.
        "pdf.fonttype": 3 if families[1:] else 42,
    }
    font_logger = logging.getLogger("matplotlib.font_manager")
    previous_level, buffer = font_logger.level, io.BytesIO()
    font_logger.setLevel(logging.ERROR)  # it warns about each font that has no bold face
    try:
        with matplotlib.style.context(["default", RC_PARAMS, font_params]):
            figure = FigureBuilder(page, options).build_figure(layout)
            figure.savefig(buffer, format=file_format, dpi=options.dpi)
    finally:
        font_logger.setLevel(previous_level)
    return buffer.getvalue()


def quantise_png(png: bytes) -> bytes:
    """Re-encode a PNG with a 256-colour palette, which looks the same at about a third of the size."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image = image.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) > 250] = 255  # quantisation turns the white background slightly grey
    image.putpalette(palette.astype(np.uint8).tobytes())
    buffer = io.BytesIO()
    image.save(buffer, "png")
    return buffer.getvalue()


def _collect_text(layout: SceneLayout) -> str:
    """Concatenate the strings in `layout`, to find the fonts that they need."""
    texts = [layout.caption, layout.heading]
    for panel in layout.panels.values():
        texts.append(panel.title)
        if isinstance(panel, TextTable):
            texts += [cell for row in panel.rows for cell in row]
            continue
        for axis in panel.x, panel.y:
            texts += [axis.label, *axis.ticks.values()]
        for layer in panel.layers.values():
            texts += [layer.label, *(layer.texts if isinstance(layer, Text) else ())]
    return "".join(texts)
