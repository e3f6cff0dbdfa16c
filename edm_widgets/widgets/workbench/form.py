"""The Workbench's controls, which display its traits and report each input to it."""

from collections.abc import Callable, Mapping
from functools import partial
from html import escape

from ipywidgets import HTML, Dropdown, HBox, Text, ToggleButtons, VBox, Widget

from edm_widgets.backends.bqplot.disposal import close_recursively
from edm_widgets.backends.bqplot.inputs import observe_input, set_options, suppress_input_events
from edm_widgets.backends.bqplot.widget_updates import add_classes, set_visible
from edm_widgets.embedding.dimensions import DEFAULT_DIMENSIONS
from edm_widgets.preprocessing.transform import TRANSFORM_KINDS
from edm_widgets.scene.controls import AUTO
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.workbench.column_selector import ColumnListSelector
from edm_widgets.widgets.workbench.data_source import BUNDLED_DATA, DataSource
from edm_widgets.widgets.workbench.menus import (
    CONTROL_LABELS,
    MAX_COLUMN_COUNTS,
    STATIC_ENTRIES,
    TEXT_BOX_PLACEHOLDERS,
    YEAR_FIRST,
    build_entries,
    format_text_box,
    get_data_entries,
    get_entries,
    get_special_entries,
    parse_text_box,
)
from edm_widgets.widgets.workbench.pages import PAGE_BUILDERS, get_relevant_traits
from edm_widgets.widgets.workbench.preview import format_preview
from edm_widgets.widgets.workbench.settings import WorkbenchSettings
from edm_widgets.widgets.workbench.upload import Uploader

EXCLUDED = "leave out"  # the entry of a variable's menu that deselects it
PARSING_TRAITS = ("sheet", "encoding", "header", "decimal", "missing", "labels", "keep_codes")
INDEXING_TRAITS = ("time", "dayfirst", "ago", "pivot", "groups", "resample", "average_over")
ANALYSIS_TRAITS = ("target", "other", "E", "steps")


def _create_row(*children: Widget) -> HBox:
    return add_classes(HBox(children), "edm-fields")


class WorkbenchForm(VBox):
    """The upload button, the step buttons and a control for each trait.

    `on_input` receives the traits to assign. `preview` is not a child, so that the owner can position it.
    """

    def __init__(self, on_input: Callable[[Mapping[str, object]], None]) -> None:
        self._on_input = on_input
        self._source: DataSource | None = None
        self.uploader = Uploader(lambda file: on_input({"data": file, "step": "Data"}))
        self.preview = add_classes(HTML(), "edm-preview")
        self._status_html = HTML()
        self._controls = {
            trait: self._create_control(trait, label) for trait, label in CONTROL_LABELS.items()
        }
        self._transform_menus: dict[str, Dropdown] = {}  # by column
        self._step_buttons = ToggleButtons(options=list(PAGE_BUILDERS))
        observe_input(self._step_buttons, partial(self._handle_input, "step"))
        self._parsing_row, self._indexing_row, self._analysis_row = (
            _create_row(*(self._controls[trait] for trait in traits))
            for traits in (PARSING_TRAITS, INDEXING_TRAITS, ANALYSIS_TRAITS)
        )
        self._variable_row = add_classes(_create_row(), "edm-variables")
        super().__init__(
            [
                _create_row(self.uploader.button, self._controls["data"], self._status_html, self.uploader),
                self._step_buttons,
                self._parsing_row,
                self._indexing_row,
                self._variable_row,
                self._analysis_row,
            ]
        )

    def _create_control(self, trait: str, label: str) -> ColumnListSelector | Text | Dropdown:
        if trait in MAX_COLUMN_COUNTS:
            return ColumnListSelector(label, MAX_COLUMN_COUNTS[trait], partial(self._handle_input, trait))
        if trait in TEXT_BOX_PLACEHOLDERS:
            control = Text(
                description=label, placeholder=TEXT_BOX_PLACEHOLDERS[trait], continuous_update=False
            )
            observe_input(control, lambda text: self._handle_input(trait, parse_text_box(trait, text or "")))
        else:
            control = Dropdown(description=label)
            observe_input(control, partial(self._handle_input, trait))
        return control

    def _handle_input(self, trait: str, value: object) -> None:
        """Report the input. The `dayfirst` menu also sets `yearfirst`."""
        if trait != "dayfirst":
            self._on_input({trait: value})
        elif value == YEAR_FIRST:
            self._on_input({"dayfirst": None, "yearfirst": True})
        else:
            self._on_input({"dayfirst": value, "yearfirst": None})

    def _handle_transform_input(self, column: str, selected_kind: str) -> None:
        """Report `variables` and `transforms` as the menus of all columns display them."""
        kinds = {name: menu.value for name, menu in self._transform_menus.items()} | {column: selected_kind}
        transforms = {name: kind for name, kind in kinds.items() if kind != EXCLUDED}
        self._on_input({"variables": list(transforms), "transforms": transforms})

    def draw(self, settings: WorkbenchSettings, status: str) -> None:
        """Display `settings`, which are only partly resolved after an error."""
        state = settings.load_state
        if state.source is not self._source:
            self._source = state.source
            self.uploader.clear_status()
        self._status_html.value = escape(status)
        with suppress_input_events():
            self._draw_controls(settings)
            self._draw_transform_menus(settings)
        has_preview = settings.step == "Data" and settings.data is not None
        self.preview.value = format_preview(state, settings.variables or []) if has_preview else ""
        self._update_visibility(settings)

    def _update_visibility(self, settings: WorkbenchSettings) -> None:
        """Show the controls that affect the current step, and those that an error message may name."""
        state, has_data, is_data_step = (
            settings.load_state,
            settings.data is not None,
            settings.step == "Data",
        )
        shows_loading = has_data and (is_data_step or bool(state.suggested_options))
        relevant_traits = (
            get_relevant_traits(settings.step, len(settings.variables or [])) if has_data else set()
        )
        visibility = {trait: trait in relevant_traits for trait in ANALYSIS_TRAITS} | {
            trait: is_relevant or getattr(settings, trait) is not None  # so that any choice can be undone
            for trait, is_relevant in state.get_menu_relevance().items()
        }
        set_visible(self._step_buttons, has_data)
        set_visible(self._parsing_row, shows_loading and any(visibility[trait] for trait in PARSING_TRAITS))
        set_visible(self._indexing_row, shows_loading)
        set_visible(self._variable_row, is_data_step)
        set_visible(self._analysis_row, relevant_traits)
        for trait, is_visible in visibility.items():
            set_visible(self._controls[trait], is_visible)

    def _draw_controls(self, settings: WorkbenchSettings) -> None:
        state, variables = settings.load_state, settings.variables or []
        menus = {
            trait: get_entries(trait, state) for trait in (*STATIC_ENTRIES, "sheet", "pivot", "resample")
        }
        menus["data"] = {
            AUTO: "a bundled data set",
            **{name: name.replace("_", " ") for name in BUNDLED_DATA},
        }
        menus["target"] = build_entries(variables)
        menus["other"] = build_entries(name for name in variables if name != settings.target)
        menus["E"] = {AUTO: AUTO, **build_entries(sorted({*DEFAULT_DIMENSIONS, settings.E or 1}))}
        menus["steps"] = build_entries(sorted({1, 3, 5, 10, 12, 24, settings.steps}))
        for trait, entries in menus.items():
            value = YEAR_FIRST if trait == "dayfirst" and settings.yearfirst else getattr(settings, trait)
            is_scalar = isinstance(value, str | int | float)
            if is_scalar and trait != "data" and value not in entries:  # it was set from code
                entries = {value: str(value)} | entries
            is_listed = is_scalar and value in entries
            set_options(self._controls[trait], entries, value if is_listed else next(iter(entries), None))
        for trait in MAX_COLUMN_COUNTS:
            self._controls[trait].draw(
                get_special_entries(trait, state), get_data_entries(trait, state), getattr(settings, trait)
            )
        self._step_buttons.value = settings.step if settings.step in PAGE_BUILDERS else None
        for trait in TEXT_BOX_PLACEHOLDERS:
            self._controls[trait].value = format_text_box(getattr(settings, trait))

    def _draw_transform_menus(self, settings: WorkbenchSettings) -> None:
        """Display each numeric column's transform, or EXCLUDED if it is not among the variables."""
        if settings.load_state.numeric_columns != list(self._transform_menus):
            self._create_transform_menus(settings.load_state.numeric_columns)
        for name, menu in self._transform_menus.items():
            is_selected = name in (settings.variables or [])
            kind = (settings.transforms or {}).get(name, "none") if is_selected else EXCLUDED
            menu.value = kind if kind in TRANSFORM_KINDS else EXCLUDED

    def _create_transform_menus(self, columns: list[str]) -> None:
        old_children = self._variable_row.children
        options = [
            (EXCLUDED, EXCLUDED),
            ("as it is", "none"),
            *((kind, kind) for kind in TRANSFORM_KINDS[1:]),
        ]
        self._transform_menus = {name: Dropdown(options=options) for name in columns}
        # The labels are HTML, because a dropdown's description would be typeset as LaTeX.
        self._variable_row.children = [
            add_classes(HBox([HTML(f"<b>{escape(shorten_name(name))}</b>"), menu]), "edm-variable")
            for name, menu in self._transform_menus.items()
        ]
        close_recursively(*old_children)
        for name, menu in self._transform_menus.items():
            observe_input(menu, partial(self._handle_transform_input, name))
