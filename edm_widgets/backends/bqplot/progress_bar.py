"""The progress bar that a widget shows while it has background jobs."""

import time
from collections.abc import Callable
from html import escape

from ipywidgets import HTML, Button, FloatProgress, HBox

from edm_widgets.backends.bqplot.widget_updates import add_classes, set_visible

MIN_REPORT_INTERVAL = 0.15  # seconds between updates to the browser


class ProgressBar(HBox):
    """A progress bar, a status text, and a Cancel button that calls `cancel`."""

    def __init__(self, cancel: Callable[[], None]) -> None:
        self.bar = FloatProgress(max=1)
        self.status = HTML()
        self.cancel_button = Button(description="Cancel")
        super().__init__([self.bar, self.status, self.cancel_button])
        set_visible(add_classes(self, "edm-busy"), False)
        self.cancel_button.on_click(lambda _: cancel())
        self.is_busy = False
        self._last_report_time = 0.0

    def draw(self, is_busy: bool, is_first_run: bool = False) -> None:
        """Show or hide the bar. `is_first_run` adds a note that the kernels are being compiled."""
        if is_busy and not self.is_busy:
            note = " (the first use on a computer also compiles the engine)" if is_first_run else ""
            self.bar.value = 0
            self.status.value = f"Working…{note}"
        self.is_busy = is_busy
        set_visible(self, is_busy)

    def report_progress(self, label: str, fraction: float) -> None:
        """Show the current task and its completed fraction, throttled to `MIN_REPORT_INTERVAL`."""
        if self.is_busy and time.monotonic() > self._last_report_time + MIN_REPORT_INTERVAL:
            self._last_report_time = time.monotonic()
            self.bar.value = fraction
            self.status.value = escape(f"{label}…")
