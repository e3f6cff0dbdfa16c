"""Encode a sequence of scene layouts as a GIF, an MP4, or a self-contained HTML player."""

import base64
import io
import json
import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

from PIL import Image

from edm_widgets.backends.matplotlib.page_layout import PIXELS_PER_INCH, PageOptions, lay_out_page
from edm_widgets.backends.matplotlib.renderer import quantise_png, render_figure
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.scene.layout import SceneLayout
from edm_widgets.validation import validate_float

MAX_TOTAL_PIXELS = 1_000_000_000  # summed over all frames
MAX_FPS = 50  # the highest rate at which a GIF plays
GIF_LOOP_PAUSE_MS = 1000  # added to the duration of the last frame


def save_animation(
    layouts: Iterable[SceneLayout], path: str | Path, options: PageOptions, fps: float
) -> None:
    """Write one frame per layout. The arguments are validated before `layouts` is consumed.

    The file is written last, so an error leaves an existing file unchanged.
    """
    path = Path(path).expanduser()
    extension = path.suffix.lower()
    if extension not in (".gif", ".mp4", ".html"):
        raise InvalidInputError(
            f"Cannot record {path.name!r}: the extension of path must be .gif, .mp4 or .html."
        )
    if validate_float("fps", fps, 0.05) > MAX_FPS:
        raise InvalidInputError(
            f"fps must be at most {MAX_FPS}, not {fps:g}. Pass fewer values for a faster animation."
        )
    if extension == ".mp4" and find_spec("av") is None:
        raise InvalidInputError(
            "MP4 output requires PyAV. Record a .gif, or install it with:\n"
            f"    {sys.executable} -m pip install av"
        )
    if not path.parent.is_dir():
        raise FileNotFoundError(
            f"Cannot record {path.name!r}: the directory {str(path.parent)!r} does not exist."
        )
    layouts = list(layouts)
    options = _resolve_frame_size(layouts, options)
    frames = [render_figure(layout, "png", options) for layout in layouts]
    if extension == ".html":
        path.write_text(_build_html_player(layouts, frames, fps), encoding="utf-8")
    else:
        path.write_bytes(_encode_gif(frames, fps) if extension == ".gif" else _encode_mp4(frames, fps))


def _resolve_frame_size(layouts: Sequence[SceneLayout], options: PageOptions) -> PageOptions:
    """Return options with one page height and caption height, so that plots do not move between frames."""
    caption_lines = max(len(options.wrap_caption(layout.caption)) for layout in layouts)
    options = replace(options, min_caption_lines=caption_lines)
    height = options.height or math.ceil(max(lay_out_page(layout, options).height for layout in layouts))
    if len(layouts) * options.width * height * (options.dpi / PIXELS_PER_INCH) ** 2 > MAX_TOTAL_PIXELS:
        raise InvalidInputError(
            f"{len(layouts):,} frames at dpi={options.dpi} exceed the limit of {MAX_TOTAL_PIXELS:,} pixels."
            " Pass fewer values, or a lower dpi."
        )
    return replace(options, height=height)


def _encode_gif(frames: Sequence[bytes], fps: float) -> bytes:
    """Encode PNG frames as a looping GIF."""
    first, *rest = (Image.open(io.BytesIO(quantise_png(frame))) for frame in frames)
    durations = [round(1000 / fps)] * len(frames)
    durations[-1] += GIF_LOOP_PAUSE_MS
    buffer = io.BytesIO()
    first.save(
        buffer, "gif", save_all=True, append_images=rest, duration=durations if rest else durations[0], loop=0
    )
    return buffer.getvalue()


def _encode_mp4(frames: Sequence[bytes], fps: float) -> bytes:
    """Encode PNG frames as H.264 in yuv420p, which browsers and slide programs play. It needs even sizes."""
    import av

    buffer = io.BytesIO()
    width, height = (length // 2 * 2 for length in Image.open(io.BytesIO(frames[0])).size)
    with av.open(buffer, "w", format="mp4") as video:
        stream = video.add_stream("h264", Fraction(fps).limit_denominator(100), {"crf": "18"})
        stream.cctx.width, stream.cctx.height = width, height
        stream.cctx.pix_fmt = "yuv420p"
        for frame in frames:
            image = Image.open(io.BytesIO(frame)).convert("RGB").crop((0, 0, width, height))
            video.mux(stream.encode(av.VideoFrame.from_image(image)))
        video.mux(stream.encode())
    return buffer.getvalue()


def _build_html_player(layouts: Sequence[SceneLayout], frames: Sequence[bytes], fps: float) -> str:
    """Embed the PNG frames, with their headings and captions, in player.html."""
    records = [
        {
            "heading": layout.heading,
            "caption": layout.caption,
            "png": base64.b64encode(quantise_png(frame)).decode(),
        }
        for layout, frame in zip(layouts, frames, strict=True)
    ]
    # Escaping "<" keeps a user-supplied name from closing the script element.
    data = json.dumps({"fps": float(fps), "frames": records}).replace("<", "\\u003c")
    return (Path(__file__).parent / "player.html").read_text(encoding="utf-8").replace("ANIMATION_JSON", data)
