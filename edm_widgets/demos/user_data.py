"""Demos on the lecturer's own data, which the window's Workbench loads and transforms."""

from collections.abc import Callable
from functools import partial

from ipywidgets import HTML, Dropdown, HBox

from edm_widgets.backends.bqplot.inputs import observe_input, set_options, suppress_input_events
from edm_widgets.backends.bqplot.widget_updates import add_classes, set_visible
from edm_widgets.demos.catalogue import Demo
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.reactive import format_error_html
from edm_widgets.widgets.workbench.menus import build_entries
from edm_widgets.widgets.workbench.widget import Workbench

UNREADABLE_MESSAGE = (
    "These data cannot be used yet. Open the Workbench from the menu: it says what they need."
)
ONE_VARIABLE_MESSAGE = (
    "This demo needs two variables, and your data have one. You can choose more in the Workbench."
)


class UserDataSelector(HBox):
    """Menus for the Workbench's `target` and `other`. `on_change` is called after each selection."""

    def __init__(self, path: str | None, on_change: Callable[[], None]) -> None:
        self._workbench = None if path is None else Workbench(path)
        self._on_change = on_change
        self.menus = {
            "target": Dropdown(description="variable"),
            "other": Dropdown(description="other variable"),
        }
        for trait, menu in self.menus.items():
            observe_input(menu, partial(self._handle_selection, trait))
        self._message_html = HTML()
        super().__init__([*self.menus.values(), self._message_html])
        add_classes(self, "edm-fields")

    @property
    def has_data(self) -> bool:
        return self._workbench is not None and self._workbench.data is not None

    def get_workbench(self) -> Workbench:
        """Return the Workbench, creating it on first use."""
        self._workbench = self._workbench or Workbench()
        return self._workbench

    def _handle_selection(self, trait: str, name: str) -> None:
        self.get_workbench().update(**{trait: name})
        self._on_change()

    def create_widget(self, demo: Demo, **display_options: object) -> Explorer | None:
        """Return the demo's widget on the user's data, or display an error and return None."""
        workbench = self.get_workbench()
        try:
            variables = workbench.run_computation(lambda settings, context: settings.analysis.variables)
        except InvalidInputError:
            self._display_error(UNREADABLE_MESSAGE)
            return None
        target, other, names = workbench.target, workbench.other, list(variables.names)
        if demo.input_kind in ("pair", "network") and other is None:
            self._display_error(ONE_VARIABLE_MESSAGE)
            return None
        self._message_html.value = ""
        with suppress_input_events():
            set_options(self.menus["target"], build_entries(names), target)
            set_options(self.menus["other"], build_entries(name for name in names if name != target), other)
        set_visible(self.menus["target"], demo.input_kind != "network")
        set_visible(self.menus["other"], demo.input_kind == "pair")
        if demo.input_kind == "pair" and other is not None:
            names = [other, target]
        data = variables.get_display_frame(target if demo.input_kind == "series" else names)
        traits = {"target": variables.display_names[target]} if demo.input_kind == "table" else {}
        return demo.create_widget(
            data,
            groups=variables.groups,
            background=True,
            **demo.user_data_traits,
            **traits,
            **display_options,
        )

    def _display_error(self, message: str) -> None:
        """Display `message` in place of the menus."""
        self._message_html.value = format_error_html(message)
        for menu in self.menus.values():
            set_visible(menu, False)
