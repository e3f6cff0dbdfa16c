"""The Workbench widget, which displays the page that its traits select."""

from collections.abc import Mapping, Sequence
from os import PathLike

from ipywidgets import HTML, VBox

from edm_widgets.backends.bqplot.disposal import close_recursively
from edm_widgets.backends.bqplot.widget_updates import add_classes
from edm_widgets.data.option_types import DataLike
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.scene.layout import SceneLayout
from edm_widgets.widgets.core.context import ComputeContext, WaitPolicy
from edm_widgets.widgets.core.reactive import ReactiveWidget
from edm_widgets.widgets.core.specs import ComputeSpec
from edm_widgets.widgets.workbench import pages
from edm_widgets.widgets.workbench.form import WorkbenchForm
from edm_widgets.widgets.workbench.invalidation import invalidate_downstream
from edm_widgets.widgets.workbench.menus import format_menu_message
from edm_widgets.widgets.workbench.report import WorkbenchReport, build_report
from edm_widgets.widgets.workbench.resolvers import RESOLVERS, read_source
from edm_widgets.widgets.workbench.settings import WorkbenchSettings

WELCOME_HTML = "<p>Upload a text file (such as CSV) or a spreadsheet, or try a bundled data set.</p>"


def _compute_report(settings: WorkbenchSettings, context: ComputeContext) -> WorkbenchReport:
    return context.compute_required(build_report, settings.analysis)


class Workbench(ReactiveWidget[WorkbenchSettings, WorkbenchReport]):
    """A guided analysis of a data file, which ends in a summary, a table of results and a script.

    Every parameter is a trait with a control. One left at None is selected from the data, and again after
    an upstream trait changes. Assigning `data` resets all but `step` and `steps`. Slow steps run in the
    background, and errors in the data are displayed in the widget.

    Parameters
    ----------
    data : DataFrame, Series, array_like, path, bytes or str, optional
        A table, a file's path or content, or the name of a bundled data set. By default the widget starts
        with an upload button.
    step : str, default "Data"
        The page to show: "Data", "Embedding", "Skill", "Nonlinearity", "Chaos", "Interactions",
        "Causality", "Forecast", "What if" or "Report".
    variables : str or sequence of str, optional
        Up to 12 columns to analyse. By default the first 6 that look like measurements.
    transforms : mapping of str to str, optional
        For each variable, a `kind` of `transform`, such as "log". By default none.
    target : str, optional
        The variable to forecast and test. By default the first of `variables`.
    other : str, optional
        The second variable of the steps "Causality" and "What if". By default the first variable that is
        not `target`.
    E : int, optional
        The embedding dimension. By default the smallest whose simplex skill is near the best, and the
        forecast past the end is automatic.
    steps : int, default 5
        The forecast horizon, in time steps.
    groups : str, sequence of str or False, optional
        Up to 4 columns that label replicates, or False for none. By default inferred from the column names.
    resample : str or float, optional
        The `step` of `resample`, such as "month". By default the data are not resampled.
    average_over : str or sequence of str, optional
        Label columns whose rows resampling may average together.
    time : str, sequence of str or False, optional
        The columns that hold the time, or False for row order. By default detected, as in `read_table`.
    dayfirst : bool, optional
        Whether 03/04/2020 is 3 April.
    yearfirst : bool, optional
        Whether 21-01-02 is in 2021.
    ago : bool, optional
        Whether the time counts back from the present.
    pivot : str, optional
        For a long table, the column whose labels each become a column.
    labels : str or sequence of str, optional
        Columns to keep as text.
    keep_codes : bool, optional
        Whether a missing-value code such as -999 is kept as a measurement. By default it is not, unless a
        DataFrame's `attrs["keep_codes"]` is set.
    sheet : str or int, optional
        The sheet of a workbook. This and the following options apply to files only.
    encoding : str, optional
        The text encoding, such as "cp1251".
    header : int or False, optional
        The line that holds the column names, counted from 1, or False if there is none.
    decimal : {".", ","}, optional
        The decimal mark.
    missing : str, float or sequence, optional
        Additional cell values to read as missing.
    **kwargs
        Keywords of `ipywidgets.VBox`, such as `layout`.

    Attributes
    ----------
    result : WorkbenchReport or None
        The complete analysis, or None while `data` is None. Reading it waits for every step.

    References
    ----------
    Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
    measurement error in time series. Nature 344, 734-741.

    Sugihara, G. (1994). Nonlinear forecasting for the classification of natural time series.
    Philosophical Transactions of the Royal Society A 348, 477-495.

    Sugihara, G., May, R., Ye, H., Hsieh, C., Deyle, E., Fogarty, M. & Munch, S. (2012). Detecting causality
    in complex ecosystems. Science 338, 496-500.

    Examples
    --------
    >>> bench = edm.Workbench("lynx", transforms={"lynx": "log"})
    >>> print(bench.result.summary)
    We analysed lynx (log-transformed) over 114 evenly spaced times from 1821 to 1934, ...
    """

    compute_spec = ComputeSpec(WorkbenchSettings, read_source, RESOLVERS, _compute_report)

    step: str
    variables: list[str]
    transforms: Mapping[str, str]
    target: str
    other: str | None
    E: int | None
    steps: int

    def __init__(
        self,
        data: DataLike | str | PathLike[str] | bytes | None = None,
        *,
        step: str = "Data",
        variables: str | Sequence[str] | None = None,
        transforms: Mapping[str, str] | None = None,
        target: str | None = None,
        other: str | None = None,
        E: int | None = None,
        steps: int = 5,
        groups: str | Sequence[str] | bool | None = None,
        resample: str | float | None = None,
        average_over: str | Sequence[str] | None = None,
        time: str | Sequence[str] | bool | None = None,
        dayfirst: bool | None = None,
        yearfirst: bool | None = None,
        ago: bool | None = None,
        pivot: str | None = None,
        labels: str | Sequence[str] | None = None,
        keep_codes: bool | None = None,
        sheet: str | int | None = None,
        encoding: str | None = None,
        header: int | bool | None = None,
        decimal: str | None = None,
        missing: str | float | Sequence[str | float] | None = None,
        **kwargs: object,
    ) -> None:
        super().__init__(data, False, **self._passed_keywords)
        self._set_error_formatter(self._format_menu_message)
        self._form = WorkbenchForm(self._handle_input)
        self._page_html = add_classes(HTML(), "edm-prose")
        self._figure_box = add_classes(VBox(), "edm-figures")
        self._page: pages.Page | None = None
        self.children = [
            self._stylesheet,
            self._bridge,
            self._form,
            self._message_html,
            self._busy_bar,
            self._form.preview,
            self._page_html,
            self._figure_box,
        ]
        self._start_rendering(strict=False)

    @property
    def result(self) -> WorkbenchReport | None:
        """The complete analysis, or None without data. Raises InvalidInputError if they cannot be loaded."""
        return None if self.data is None else self.run_computation(_compute_report)

    def wait(self) -> None:
        """Block until the page and its figures have been computed and drawn."""
        super().wait()
        for figure in self._figure_box.children:
            figure.wait()

    def _apply_traits(self, traits: Mapping[str, object], wait_policy: WaitPolicy) -> None:
        self._validate_trait_names(traits)
        with self._lock:
            if "data" not in traits:
                self._settings, traits = invalidate_downstream(self._settings, traits)
            super()._apply_traits(traits, wait_policy)

    def _format_menu_message(self, error: InvalidInputError) -> str:
        return format_menu_message(error, self._settings.load_state)

    def _render_view(self, context: ComputeContext) -> None:
        page = None
        try:
            if self.data is not None:
                settings = self._resolve_settings(context)
                page = context.compute_slow(
                    pages.build_page, settings.step, settings.analysis, settings.other
                )
        except InvalidInputError as error:
            options = frozenset(suggestion.option for suggestion in error.suggestions)
            self._settings = self._settings.with_load_state(suggested_options=options)
            raise
        finally:  # after an error or a timeout too, the page of other settings must not stay
            self._display_page(page)

    def _display_page(self, page: pages.Page | None) -> None:
        """Display `page`, creating its figures unless it is already displayed."""
        self._page_html.value = WELCOME_HTML if self.data is None else page.html if page else ""
        if page is not self._page:
            old_figures, self._page = self._figure_box.children, page
            factories = page.figure_factories if page else []
            self._figure_box.children = [create_figure(background=True) for create_figure in factories]
            close_recursively(*old_figures)
            for figure in self._figure_box.children:
                figure._redraw_listeners.append(self._notify_redrawn)
                figure._set_error_formatter(self._format_menu_message)

    def _render_controls(self) -> None:
        self._form.draw(self._settings, self._format_status() if self._settings.load_state.source else "")

    def _format_status(self) -> str:
        """Return the name of the source, with its numbers of rows and columns once it is loaded."""
        source, frame = self._settings.load_state.source, self._settings.load_state.frame
        if source is None or frame is None:
            return "no data" if source is None else source.display_name
        selection = f"{len(self.variables or [])} of {frame.shape[1]} columns chosen"
        return f"{source.display_name}: {len(frame):,} rows, {selection}"

    def _format_summary(self) -> str:
        return self._error_message or f"{self._format_status()}; {self.step}"

    def _get_snapshot_html(self) -> str:
        return self._page.text_html if self._page else ""

    def _get_scene_layout(self) -> SceneLayout:
        """Return the page's figures, stacked in one layout."""
        layouts = [figure._get_scene_layout() for figure in self._figure_box.children]
        if not layouts:
            cause = self._error_message or "Choose data, and a step with a picture."
            raise InvalidInputError(f"There is no picture to save. {cause}")
        if len(layouts) == 1:
            return layouts[0]
        rows = [
            row
            for number, layout in enumerate(layouts, 1)
            for row in layout.with_key_prefix(str(number)).rows
        ]
        return SceneLayout(rows, "\n".join(layout.caption for layout in layouts))
