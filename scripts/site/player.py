"""Render recorded tracks to PNG files, and to the HTML that `static/player.js` makes interactive."""

import hashlib
import io
import json
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from edm_widgets.backends.matplotlib.page_layout import PIXELS_PER_INCH, PageOptions
from edm_widgets.backends.matplotlib.renderer import quantise_png, render_figure
from edm_widgets.scene.layout import PanelRow, SceneLayout
from edm_widgets.scene.palette import get_hex_colour

from .recording import TOUR, Frame, Track

IMAGE_DIRECTORY_NAME = "films"  # also identifies a previously built site, which a new build may replace
WIDE_PAGE, NARROW_PAGE = PageOptions(dpi=132), PageOptions(width=360, dpi=168)
NARROW_MEDIA_QUERY = "(max-width: 640px)"


class StoredImage(NamedTuple):
    """An image's URL relative to a lesson's page, and its size in CSS pixels."""

    src: str
    width: int
    height: int


def store_image(png: bytes, build_directory: Path, dpi: int = PIXELS_PER_INCH) -> StoredImage:
    """Write `png` under its content hash, so that identical images are stored once."""
    relative_path = f"{IMAGE_DIRECTORY_NAME}/{hashlib.sha256(png).hexdigest()[:16]}.png"
    (build_directory / IMAGE_DIRECTORY_NAME).mkdir(exist_ok=True)
    (build_directory / relative_path).write_bytes(png)
    width, height = (round(pixels * PIXELS_PER_INCH / dpi) for pixels in Image.open(io.BytesIO(png)).size)
    return StoredImage(f"../{relative_path}", width, height)


def build_figure_html(image: StoredImage, alt_text: str) -> str:
    """Return a static figure that links to its full-size image."""
    return f'<a class="figure" href="{image.src}">{_build_image_tag(image, alt_text)}</a>'


def build_player_html(tracks: list[Track], build_directory: Path) -> str:
    """Store every frame's images, and return the player. Without JavaScript it shows one static frame."""
    # Tracks have their initial layout in common, so render each layout object once.
    layouts = {id(frame.layout): frame.layout for track in tracks for frame in track.frames}
    rendered_layouts = {key: _render_layout(layout, build_directory) for key, layout in layouts.items()}

    def serialise_frame(frame: Frame) -> dict[str, Any]:
        return {"label": frame.label, "message": frame.message_html} | rendered_layouts[id(frame.layout)]

    serialised_tracks = [
        {
            "kind": track.kind,
            "label": track.label,
            "frames": [serialise_frame(frame) for frame in track.frames],
            "initialIndex": track.initial_index,
        }
        for track in tracks
    ]
    tracks_json = json.dumps(serialised_tracks, ensure_ascii=False).replace("<", "\\u003c")
    poster = serialise_frame(tracks[0].frames[-1 if tracks[0].kind == TOUR else tracks[0].initial_index])
    wide_image, narrow_image = poster["wide"], poster["narrow"]
    return (
        f'<figure class="player"><div class="controls"></div><div class="message">{poster["message"]}</div>'
        f'<picture><source media="{NARROW_MEDIA_QUERY}" srcset="{narrow_image.src}"'
        f' width="{narrow_image.width}" height="{narrow_image.height}">'
        f"{_build_image_tag(wide_image, poster['alt'])}</picture>"
        f"<figcaption>{poster['caption']}</figcaption>"
        f'<script type="application/json">{tracks_json}</script></figure>'
    )


def _build_image_tag(image: StoredImage, alt_text: str) -> str:
    size_attributes = f'width="{image.width}" height="{image.height}"'
    return f'<img src="{image.src}" {size_attributes} alt="{escape(alt_text)}" loading="lazy">'


def _render_layout(layout: SceneLayout | None, build_directory: Path) -> dict[str, object]:
    """Store a wide image, and a narrow one with the panels stacked. The caption is returned as HTML."""
    if layout is None:
        return {"caption": ""}

    def render_image(page_layout: SceneLayout, options: PageOptions) -> StoredImage:
        png = quantise_png(render_figure(page_layout, "png", options))
        return store_image(png, build_directory, options.dpi)

    wide_layout = replace(layout, caption="")
    stacked_rows = [
        PanelRow("medium" if row.height in ("tall", "full") else row.height, {key: panel})
        for row in layout.rows
        for key, panel in row.panels.items()
    ]
    return {
        "wide": render_image(wide_layout, WIDE_PAGE),
        "narrow": render_image(replace(wide_layout, rows=stacked_rows), NARROW_PAGE),
        "caption": layout.format_caption_html(get_hex_colour),
        "alt": "Panels: " + "; ".join(panel.title for panel in layout.panels.values()),
    }
