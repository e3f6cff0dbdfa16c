"""Collect the comm messages of one redraw, so that they can be sent as a single message.

A redraw updates dozens of marks. If each is sent separately, the browser paints several incomplete frames,
and the redraw takes nearly twice as long.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from ipywidgets import Widget

from edm_widgets.backends.bqplot.ipywidgets_internals import redirect_messages

_active_batch: ContextVar[MessageBatch | None] = ContextVar("active_batch", default=None)


class MessageBatch:
    """ipywidgets messages and their binary buffers, which scripts/batches.js delivers in the browser."""

    def __init__(self) -> None:
        self.widgets: list[Widget] = []
        self.messages: list[dict[str, object]] = []
        self.buffers: list[memoryview] = []

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Within the block, `redirect_to_active_batch` adds this thread's messages to this batch."""
        token = _active_batch.set(self)
        try:
            yield
        finally:
            _active_batch.reset(token)

    def add_message(self, widget: Widget, message: dict[str, object], buffers: list[memoryview]) -> None:
        self.widgets.append(widget)
        self.messages.append({"id": widget.model_id, "data": message, "buffer_count": len(buffers)})
        self.buffers += buffers


def redirect_to_active_batch(widget: Widget) -> AbstractContextManager[None]:
    """Return a context in which the messages of `widget` go to the active batch, if there is one."""
    batch = _active_batch.get()
    return (
        nullcontext()
        if batch is None or widget.comm is None
        else redirect_messages(widget, batch.add_message)
    )
