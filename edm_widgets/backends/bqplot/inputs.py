"""Observe and update ipywidgets inputs, distinguishing user input from changes made by a redraw."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ipywidgets import SelectionSlider, Widget
from traitlets import Bunch

from edm_widgets.scene.controls import AUTO

type Options = tuple[tuple[str, Hashable], ...]  # (label, value) pairs

# Per thread, because user input can arrive while another thread redraws.
_is_suppressed = ContextVar("is_suppressed", default=False)


@contextmanager
def suppress_input_events() -> Iterator[None]:
    """Within the block, changes made by this thread do not trigger the callbacks of `observe_input`."""
    token = _is_suppressed.set(True)
    try:
        yield
    finally:
        _is_suppressed.reset(token)


def observe_input(widget: Widget, callback: Callable[[Any], None]) -> None:
    """Call `callback` with each value that the user enters in `widget`, and with None for "auto"."""

    def handle_change(change: Bunch) -> None:
        if not _is_suppressed.get():
            callback(None if change.new is AUTO else change.new)

    widget.observe(handle_change, "value")


def set_options[T: Hashable](widget: Widget, labels: Mapping[T, str], value: object) -> None:
    """Set the options of a dropdown or selection slider from `labels`, and select `value` if it is a key."""
    options: Options = tuple((label, option) for option, label in labels.items())
    values: list[object] = list(labels)
    index = values.index(value) if value in labels else None
    if isinstance(widget, SelectionSlider) and len(options) != len(widget.options):
        # If one message changes both the index and the number of options, the browser keeps the track's old
        # length, clamps the handle, and reports that as input. So the number changes in a separate message.
        length = max(len(options), len(widget.options))
        _send_selection(widget, _pad_options(widget.options, length), widget.index)
        _send_selection(widget, _pad_options(options, length), index)
    _send_selection(widget, options, index)


def _pad_options(options: Options, length: int) -> Options:
    """Repeat the last option until there are `length`."""
    return options + options[-1:] * (length - len(options))


def _send_selection(widget: Widget, options: Options, index: int | None) -> None:
    """Set the options and the selected index in one message."""
    with widget.hold_sync():
        if widget.options != options:
            widget.options = options
        widget.index = index
