"""A control that selects a list of columns."""

from collections.abc import Callable
from functools import partial

from ipywidgets import Dropdown, HBox

from edm_widgets.backends.bqplot.inputs import observe_input, set_options
from edm_widgets.backends.bqplot.widget_updates import add_classes, set_visible
from edm_widgets.widgets.workbench.menus import MenuEntries, build_entries

NO_COLUMN = ""


class ColumnListSelector(HBox):
    """A row of up to `max_count` dropdowns, in which each selection reveals the next.

    `on_change` receives the first dropdown's value, or a list if several columns are selected.
    """

    def __init__(self, label: str, max_count: int, on_change: Callable[[object], None]) -> None:
        self.dropdowns = [Dropdown(description="and" if index else label) for index in range(max_count)]
        super().__init__(self.dropdowns)
        add_classes(self, "edm-fields", "edm-column-list")
        self._on_change = on_change
        self._selected_names: list[str] = []
        for index, dropdown in enumerate(self.dropdowns):
            observe_input(dropdown, partial(self._handle_selection, index))

    def _handle_selection(self, index: int, value: object) -> None:
        if not isinstance(value, str):  # a special entry
            self._on_change(value)
            return
        names = [*self._selected_names[:index], value, *self._selected_names[index + 1 :]]
        names = [name for name in dict.fromkeys(names) if name != NO_COLUMN]
        self._on_change(names if len(names) > 1 else names[0])

    def draw(self, special_entries: MenuEntries, column_entries: MenuEntries, value: object) -> None:
        """Display `value`. Only the first dropdown lists `special_entries`, of which the first means None."""
        items = value if isinstance(value, list | tuple) else [value]
        names = self._selected_names = [item for item in items if isinstance(item, str)]
        # An unknown name is listed too. Otherwise the dropdown would show an entry that cannot be selected.
        column_entries = column_entries | build_entries(names)
        first_value = names[0] if names else False if value is False else next(iter(special_entries))
        set_options(self.dropdowns[0], special_entries | column_entries, first_value)
        for index, dropdown in enumerate(self.dropdowns[1:], 1):
            selected_name = names[index] if index < len(names) else NO_COLUMN
            set_options(dropdown, {NO_COLUMN: "no other", **column_entries}, selected_name)
            set_visible(dropdown, index <= len(names) < len(column_entries) or index < len(names))
