"""Every use of ipywidgets' private Python interfaces. tests/contracts/test_ipywidgets.py checks each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ipywidgets import Widget


@contextmanager
def redirect_messages(
    widget: Widget, receive: Callable[[Widget, dict[str, object], list[memoryview]], None]
) -> Iterator[None]:
    """Within the block, call `receive(widget, message, buffers)` instead of sending to the browser."""
    widget._send = lambda message, buffers=None: receive(widget, message, buffers or [])
    try:
        yield
    finally:
        vars(widget).pop("_send", None)


def is_applying_browser_state(widget: Widget) -> bool:
    """Return whether the trait change that is being observed on `widget` came from the browser."""
    return bool(widget._property_lock)
