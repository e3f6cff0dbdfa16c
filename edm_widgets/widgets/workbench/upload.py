"""Upload a file in chunks, so that the server's limit on message size does not apply. See upload.js."""

from collections.abc import Callable
from pathlib import Path
from typing import TypedDict

import traitlets
from anywidget import AnyWidget
from ipywidgets import FileUpload

from edm_widgets.backends.bqplot.widget_updates import add_classes
from edm_widgets.io.loader import MAX_BYTES
from edm_widgets.widgets.workbench.data_source import UploadedFile

ACCEPTED_EXTENSIONS = ".csv,.tsv,.txt,.dat,.data,.tab,.xlsx,.xls,.ods"


class ChunkHeader(TypedDict):
    """The message that accompanies each chunk."""

    id: float  # of the upload
    name: str
    size: int  # of the file, in bytes
    offset: int  # of the chunk, in bytes


class Uploader(AnyWidget):
    """The status line of an upload. It must be a sibling of its `button`, whose clicks it intercepts.

    `on_upload` receives each complete file.
    """

    _esm = (Path(__file__).parent / "upload.js").read_text(encoding="utf-8")
    accept = traitlets.Unicode(ACCEPTED_EXTENSIONS).tag(sync=True)

    def __init__(self, on_upload: Callable[[UploadedFile], None]) -> None:
        super().__init__()
        add_classes(self, "edm-upload")
        self._on_upload = on_upload
        self.button = FileUpload(description="Upload a file", accept=ACCEPTED_EXTENSIONS)
        self.button.observe(self._handle_button_upload, "value")
        self._partial_content: dict[float, bytearray] = {}  # by upload id; only the latest is kept
        self.on_msg(self._handle_chunk)

    def _handle_chunk(self, widget: Uploader, header: ChunkHeader, buffers: list[memoryview]) -> None:
        """Append a chunk and acknowledge it, or reject a file beyond MAX_BYTES."""
        upload_id, size = header["id"], header["size"]
        if header["offset"] == 0:
            self._partial_content = {upload_id: bytearray()}
        if size > MAX_BYTES:
            cause = f"It has {size / 1e6:,.1f} MB, and the limit is {MAX_BYTES // 10**6} MB."
            self.send({"id": upload_id, "error": f"{cause} Resample or split it."})
        elif upload_id in self._partial_content:
            content = self._partial_content[upload_id]
            content += buffers[0] if buffers else b""
            self.send({"id": upload_id, "received": len(content)})
            if len(content) >= size:
                self._on_upload(UploadedFile(header["name"], bytes(self._partial_content.pop(upload_id))))

    def _handle_button_upload(self, change: traitlets.Bunch) -> None:
        """Accept a file that the button sent in one message, as it does until upload.js has loaded."""
        if change.new:
            self.button.value = ()  # so that selecting the same file again is a change
            self._on_upload(UploadedFile(change.new[0]["name"], bytes(change.new[0]["content"])))

    def clear_status(self) -> None:
        """Remove any message about a failed upload."""
        self.send({})
