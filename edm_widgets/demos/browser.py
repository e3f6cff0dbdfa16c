"""Access to the browser's URL fragment and downloads. See browser.js."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

import traitlets
from anywidget import AnyWidget


def slugify(name: str) -> str:
    """Return `name` as lower-case ASCII words joined by hyphens, for a URL or a file name."""
    ascii_name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"\w+", ascii_name.lower()))


class BrowserLocation(AnyWidget):
    """An invisible widget that writes `segments` to the URL fragment, separated by slashes.

    `on_navigate` receives the fragment's segments when the page loads, and when the user changes them.
    """

    _esm = (Path(__file__).parent / "browser.js").read_text(encoding="utf-8")
    segments = traitlets.List().tag(sync=True)

    def __init__(self, on_navigate: Callable[[list[str]], None]) -> None:
        super().__init__()
        self.on_msg(lambda widget, segments, buffers: on_navigate(segments))

    def download_file(self, file_name: str, content: bytes) -> None:
        self.send(file_name, [content])
