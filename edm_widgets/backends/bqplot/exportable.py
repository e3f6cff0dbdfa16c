"""The base class of every top-level widget: export to files, notebook snapshots, repr and disposal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ipywidgets import HTML, VBox

from edm_widgets.backends.bqplot.browser_bridge import BrowserBridge
from edm_widgets.backends.bqplot.disposal import close_recursively, find_referenced_widgets
from edm_widgets.backends.bqplot.snapshot import Snapshot, install_snapshot_formatter
from edm_widgets.backends.bqplot.stylesheet import build_stylesheet
from edm_widgets.backends.bqplot.widget_updates import add_classes, set_visible
from edm_widgets.scene.layout import SceneLayout, validate_panel_names
from edm_widgets.validation import to_value_list

MAX_REPR_LENGTH = 108  # nbval compares the first 110 characters of a widget's text output
LARGE_ZOOM = 1.45  # scale of text and marks with `large=True`


class ExportableWidget(VBox):
    """A box that can export its scene with matplotlib, and that closes all its parts when it is closed.

    A subclass implements `wait`, `_get_scene_layout`, `_iter_frames` and `_format_summary`, includes
    `_stylesheet` and `_bridge` in its children, and calls `_notify_redrawn` after each redraw.
    """

    _zoom = 1.0

    def __init__(self, **traits: object) -> None:
        super().__init__(**traits)
        add_classes(self, "edm")
        install_snapshot_formatter()
        self._snapshot = Snapshot(self)
        self._bridge = BrowserBridge()
        self._redraw_listeners: list[Callable[[], None]] = []  # added by the widgets that contain this one
        self._stylesheet = HTML(build_stylesheet(self._snapshot.visibility_css))
        set_visible(self._stylesheet, False)

    def wait(self) -> None:
        """Block until all background jobs have finished and their results are drawn."""
        raise NotImplementedError

    def _get_scene_layout(self) -> SceneLayout:
        """Return what is on screen. If nothing is, raise InvalidInputError with the reason."""
        raise NotImplementedError

    def _iter_frames(self, trait: str, values: Sequence[object]) -> Iterator[str]:
        """Set `trait` to each value and yield the frame's heading. Restore all traits when closed."""
        raise NotImplementedError

    def _format_summary(self) -> str:
        """Return the one-line text inside the widget's repr."""
        raise NotImplementedError

    def _get_snapshot_layout(self) -> SceneLayout:
        """Return the layout to store in a saved notebook."""
        return self._get_scene_layout()

    def _get_snapshot_html(self) -> str:
        """Return HTML to store above the image in a saved notebook."""
        return ""

    def save(
        self,
        path: str | Path,
        *,
        panel: str | Sequence[str] | None = None,
        size: tuple[float, float] | None = None,
        type_size: float | None = None,
        caption: bool = True,
        dpi: int = 300,
    ) -> None:
        """Save the current view as a PDF, PNG or SVG file.

        The figure is rendered with matplotlib, so no browser is needed. Background jobs finish first.

        Parameters
        ----------
        path : str or pathlib.Path
            Output file, which is overwritten if it exists. Its extension sets the format: .pdf, .png or .svg.
        panel : str or sequence of str, optional
            Names of the panels to include. By default, all the visible panels.
        size : tuple of float, optional
            Width and height in inches. By default the width is 9, and the height fits the content.
        type_size : float, optional
            Font size in points, at least 3. Marks and lines scale with it. By default 9, or 13 for a widget
            with ``large=True``.
        caption : bool, default True
            Whether to include the caption.
        dpi : int, default 300
            Resolution in dots per inch, from 10 to 1200.

        Raises
        ------
        InvalidInputError
            If the extension or a panel name is unknown, the content does not fit in `size`, or the widget
            shows an error instead of a figure. An existing file is then left unchanged.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> widget = edm.ThetaSlider(edm.systems.ricker())
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     widget.save(pathlib.Path(directory, "fit.pdf"), panel="fit", size=(3.5, 3), caption=False)
        >>> widget.close()
        """
        from edm_widgets.backends.matplotlib.page_layout import PageOptions
        from edm_widgets.backends.matplotlib.renderer import save_figure

        options = PageOptions.from_user_options(size, type_size, self._zoom, dpi)
        save_figure(self._build_export_layout(panel, caption), path, options)

    def record(
        self,
        path: str | Path,
        trait: str,
        values: Iterable[object],
        *,
        fps: float = 8,
        panel: str | Sequence[str] | None = None,
        size: tuple[float, float] | None = None,
        type_size: float | None = None,
        caption: bool = True,
        dpi: int = 120,
    ) -> None:
        """Save an animation with one frame for each value of a trait, and then restore the widget's traits.

        Parameters
        ----------
        path : str or pathlib.Path
            Output file, which is overwritten if it exists. Its extension sets the format: .gif, .mp4 (which
            requires PyAV), or .html for a self-contained page with a frame slider that needs neither Python
            nor a network.
        trait : str
            Name of the trait to animate, such as "theta", or "stage" for the tour.
        values : iterable
            The trait's value in each frame.
        fps : float, default 8
            Frames per second, from 0.05 to 50.
        panel : str or sequence of str, optional
            Names of the panels to include. By default, all the visible panels.
        size : tuple of float, optional
            Width and height in inches. By default the width is 9, and the height fits the tallest frame.
        type_size : float, optional
            Font size in points, at least 3. Marks and lines scale with it. By default 9, or 13 for a widget
            with ``large=True``.
        caption : bool, default True
            Whether to include each frame's caption.
        dpi : int, default 120
            Resolution in dots per inch, from 10 to 1200.

        Raises
        ------
        InvalidInputError
            If an option is invalid, or the widget cannot be drawn at one of `values`. No file is written.
        FileNotFoundError
            If the directory of `path` does not exist.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> widget = edm.ThetaSlider(edm.systems.ricker(), theta=1)
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     widget.record(pathlib.Path(directory, "theta.gif"), "theta", [0, 4], fps=2, panel="fit")
        >>> widget.theta == 1
        True
        >>> widget.close()
        """
        from edm_widgets.backends.matplotlib.animation import save_animation
        from edm_widgets.backends.matplotlib.page_layout import PageOptions

        options = PageOptions.from_user_options(size, type_size, self._zoom, dpi)
        with closing(self._iter_frames(trait, to_value_list("values", values))) as headings:  # type: ignore[type-var]
            frames = (
                replace(self._build_export_layout(panel, caption).downsample(), heading=heading)
                for heading in headings
            )
            save_animation(frames, path, options, fps)

    def _build_export_layout(self, panel: str | Sequence[str] | None, include_caption: bool) -> SceneLayout:
        """Wait for background jobs, and return the current layout with only the requested panels."""
        self.wait()
        layout = self._get_scene_layout()
        if panel is not None:
            layout = layout.select_panels(validate_panel_names("panel", panel, list(layout.panels)))
        return layout if include_caption else replace(layout, caption="")

    def __repr__(self) -> str:
        text = f"{type(self).__name__}({self._format_summary() if self.comm is not None else 'closed'})"
        return text if len(text) <= MAX_REPR_LENGTH else f"{text[: MAX_REPR_LENGTH - 2]}…)"

    def _notify_redrawn(self) -> None:
        """Invalidate the notebook snapshot, and notify the widgets that contain this one."""
        self._snapshot.invalidate()
        for listener in self._redraw_listeners:
            listener()

    def close(self) -> None:
        """Stop all background jobs, and close this widget and all the widgets inside it."""
        if self.comm is not None:
            referenced = [*find_referenced_widgets(self), self._stylesheet, self._bridge]
            super().close()
            close_recursively(*referenced)
