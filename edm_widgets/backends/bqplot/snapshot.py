"""Store a static image of each displayed widget in the notebook, to be shown when there is no kernel.

A widget's output is only a reference into a running kernel. A second output follows it, which holds a PNG
and is hidden while the widget is on the page. The PNG is rendered between cells, debounced, and rendered
again after each change.
"""

import base64
import os
import time
from collections.abc import Iterator
from functools import cache
from html import escape
from typing import Protocol

from IPython import InteractiveShell, get_ipython
from IPython.display import display, update_display
from ipywidgets import Box, Widget

from edm_widgets.exceptions import InvalidInputError
from edm_widgets.scene.layout import SceneLayout

DELAY_AFTER_CELL = 0.2  # seconds, in case another cell follows
DELAY_AFTER_CHANGE = 1.0  # seconds, in case more input follows
# The first rule hides the "model not found" text that JupyterLab shows for a widget with no kernel.
# The second delays the placeholder, in case the widget is still loading.
SNAPSHOT_CSS = """<style>
.jp-OutputArea-child:has(+ * > * > .edm-snapshot) > .lm-Panel:not(:has(> *)) { display: none; }
.edm-snapshot > i:only-child { animation: edm-wait 3s step-end; } @keyframes edm-wait { from { opacity: 0; } }
</style>"""
PLACEHOLDER_HTML = "<i>Run the notebook to see the widget.</i>"


class SnapshotSource(Protocol):
    """The members of `ExportableWidget` that a snapshot uses."""

    comm: object
    model_id: str

    def wait(self) -> None: ...
    def _get_snapshot_layout(self) -> SceneLayout: ...
    def _get_snapshot_html(self) -> str: ...


class Snapshot:
    """The notebook output that holds the image of one widget."""

    def __init__(self, widget: SnapshotSource) -> None:
        self.widget, self.display_id = widget, f"edm-snapshot-{widget.model_id}"  # also its CSS class
        self.is_displayed = False

    @property
    def visibility_css(self) -> str:
        """A rule for the widget's stylesheet, which hides the snapshot while the widget is rendered."""
        return f".{self.display_id}, .jp-OutputArea-child:has(> * > .{self.display_id}) {{ display: none; }}"

    def display(self) -> None:
        """Add the output to the current cell. In an interactive session the image is filled in later."""
        if _is_interactive_session():
            display(self._build_mime_bundle(PLACEHOLDER_HTML), raw=True, display_id=self.display_id)
            self.is_displayed = True
            _get_refresh_queue().schedule(self, 0)
        else:  # a batch runner may save the notebook as soon as this cell ends
            self.widget.wait()
            if image := self._render_image():
                png, caption = image
                display({"image/png": png}, metadata={"image/png": {"alt": caption}}, raw=True)

    def invalidate(self) -> None:
        """Schedule a refresh, if the snapshot has been displayed."""
        if self.is_displayed:
            _get_refresh_queue().schedule(self, DELAY_AFTER_CHANGE)

    def refresh(self) -> None:
        """Render the widget and update the output. A closed widget keeps its last image."""
        if self.widget.comm is None:
            return
        html = self.widget._get_snapshot_html()
        if image := self._render_image():
            png, caption = image
            html += f'<img src="data:image/png;base64,{png}" alt="{escape(caption)}">'
            html += "<br><i>A stored picture. Run the notebook for the live widget.</i>"
            bundle = self._build_mime_bundle(html) | {"image/png": png}
        else:
            bundle = self._build_mime_bundle(html + PLACEHOLDER_HTML)
        update_display(bundle, raw=True, display_id=self.display_id)

    def _build_mime_bundle(self, html: str) -> dict[str, str]:
        css_classes = f"edm-snapshot {self.display_id} mathjax_ignore"
        return {"text/html": f'{SNAPSHOT_CSS}<div class="{css_classes}">{html}</div>'}

    def _render_image(self) -> tuple[str, str] | None:
        """Return the base64-encoded PNG and its caption, or None if the widget shows no figure."""
        from edm_widgets.backends.matplotlib.page_layout import PageOptions
        from edm_widgets.backends.matplotlib.renderer import quantise_png, render_figure

        try:
            layout = self.widget._get_snapshot_layout().downsample()
        except InvalidInputError:
            return None
        png = quantise_png(render_figure(layout, "png", PageOptions()))
        return base64.b64encode(png).decode(), layout.caption


class _RefreshQueue:
    """Refreshes snapshots on the kernel's main thread, because user code shares matplotlib's `rcParams`."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.loop = shell.kernel.io_loop
        self.pending: dict[Snapshot, None] = {}  # an ordered set
        self.deadline, self.is_running = 0.0, False
        shell.events.register("post_run_cell", lambda _: self._postpone(DELAY_AFTER_CELL))

    def schedule(self, snapshot: Snapshot, delay: float) -> None:
        """Refresh `snapshot` after at least `delay` seconds. Safe to call from any thread."""
        self._postpone(delay)
        self.loop.add_callback(self._enqueue, snapshot)

    def _postpone(self, delay: float) -> None:
        self.deadline = max(self.deadline, time.monotonic() + delay)

    def _enqueue(self, snapshot: Snapshot) -> None:
        self.pending[snapshot] = None
        if not self.is_running:
            self._process_next()

    def _process_next(self) -> None:
        """Refresh at most one snapshot, and yield to the event loop so that a queued cell can run."""
        self.is_running = bool(self.pending)
        if self.pending:
            self.loop.call_later(max(self.deadline - time.monotonic(), 0.01), self._process_next)
            if time.monotonic() >= self.deadline:
                snapshot = next(iter(self.pending))
                del self.pending[snapshot]
                snapshot.refresh()


@cache
def _get_refresh_queue() -> _RefreshQueue:
    return _RefreshQueue(get_ipython())


def _is_interactive_session() -> bool:
    """Return whether the client allows stdin, as front ends do and nbconvert and nbval do not."""
    return bool(get_ipython().kernel.get_parent().get("content", {}).get("allow_stdin", True))


@cache
def install_snapshot_formatter() -> None:
    """Make IPython display a snapshot after each exportable widget, including one nested in a user's box."""
    shell = get_ipython()
    is_voila = os.environ.get("SERVER_SOFTWARE", "").startswith("voila")  # Voila saves no notebook
    if hasattr(getattr(shell, "kernel", None), "io_loop") and not is_voila:
        shell.display_formatter.ipython_display_formatter.for_type(Box, _display_with_snapshots)


def _display_with_snapshots(box: Box) -> None:
    snapshots = list(_iter_snapshots(box))
    if not snapshots:
        if not hasattr(box, "_ipython_display_"):
            raise NotImplementedError  # makes IPython fall back to its default formatters
        box._ipython_display_()
        return
    display(box._repr_mimebundle_(), raw=True)
    for snapshot in snapshots:
        snapshot.display()


def _iter_snapshots(widget: Widget) -> Iterator[Snapshot]:
    """Yield the snapshots of the outermost open exportable widgets in a widget tree."""
    if widget.comm is None:
        return
    if isinstance(getattr(widget, "_snapshot", None), Snapshot):
        yield widget._snapshot
    else:
        for child in getattr(widget, "children", ()):
            yield from _iter_snapshots(child)
