"""The lecture window, which displays the menu, one demo or the Workbench."""

import tempfile
from collections.abc import Iterable
from html import escape
from pathlib import Path

from ipywidgets import HTML, Button, HBox, ToggleButtons, VBox, Widget

from edm_widgets.backends.bqplot.browser_bridge import BrowserBridge
from edm_widgets.backends.bqplot.disposal import close_recursively
from edm_widgets.backends.bqplot.inputs import observe_input, set_options, suppress_input_events
from edm_widgets.backends.bqplot.stylesheet import build_stylesheet
from edm_widgets.backends.bqplot.widget_updates import add_classes, set_visible, toggle_class
from edm_widgets.demos.browser import BrowserLocation, slugify
from edm_widgets.demos.catalogue import DEMOS, Demo
from edm_widgets.demos.menu import WORKBENCH_TITLE, DemoMenu
from edm_widgets.demos.user_data import UserDataSelector
from edm_widgets.widgets.core.explorer import Explorer

MENU_TITLE = "Empirical Dynamic Modelling"
USER_DATA_SCENARIO = "Your data"
SLIDE_SIZE = (40 / 3, 7.5)  # inches
SLIDE_DPI = 144  # which gives 1920 by 1080 pixels


class LectureWindow(VBox):
    """The full-window application of `edm-widgets demo`, with the URL fragment demo/scenario/stage.

    With `path`, every demo has that file's data as an additional scenario.
    """

    def __init__(self, path: str | None = None) -> None:
        self.demo_title: str | None = None
        self.widget: Explorer | None = None  # of the displayed demo
        self.user_data = UserDataSelector(path, self._draw_content)
        self.scenario_buttons = ToggleButtons()
        self.menu_button, self.reset_button, self.save_button = (
            Button(description=label) for label in ("Menu", "Reset", "Save")
        )
        self.location = BrowserLocation(self._navigate_to_url)
        self._menu = DemoMenu(self.navigate_to)
        self._heading = HTML()
        self.menu_button.on_click(lambda button: self.navigate_to(None))
        self.reset_button.on_click(lambda button: self._draw_content())
        self.save_button.on_click(lambda button: self._download_slide())
        observe_input(self.scenario_buttons, lambda scenario: self._draw_content())
        css = (Path(__file__).parent / "style.css").read_text("utf-8") + self._menu.thumbnail_css
        stylesheet = HTML(build_stylesheet(css))
        set_visible(stylesheet, False)
        bridge = BrowserBridge("Start “edm-widgets demo” again, and open the address that it prints.")
        toolbar = HBox(
            [self.menu_button, self._heading, self.scenario_buttons, self.reset_button, self.save_button]
        )
        add_classes(toolbar, "edm-top")
        self._fixed_children = [stylesheet, bridge, self.location, toolbar, self.user_data]
        super().__init__()
        add_classes(self, "edm", "edm-lecture")
        self.navigate_to(None)

    def navigate_to(self, title: str | None, scenario: str | None = None, stage: int = 0) -> None:
        """Display a demo or the Workbench, or the menu if `title` is None. By default, the first scenario."""
        self.demo_title = title
        names = self._get_scenario_names(title)
        with suppress_input_events():
            set_options(
                self.scenario_buttons, {name: name for name in names}, scenario or next(iter(names), None)
            )
        self._heading.value = f"<h1>{escape(title or MENU_TITLE)}</h1>"
        set_visible(self.menu_button, title)
        for control in self.scenario_buttons, self.reset_button, self.save_button:
            set_visible(control, names)
        self._draw_content(stage)

    def _get_scenario_names(self, demo_title: str | None) -> list[str]:
        """Return the demo's scenarios, with USER_DATA_SCENARIO if data are loaded. Other pages have none."""
        if demo_title not in DEMOS:
            return []
        return [*DEMOS[demo_title].scenarios, *([USER_DATA_SCENARIO] if self.user_data.has_data else [])]

    def _draw_content(self, stage: int | None = None) -> None:
        """Replace the content. A demo gets a new widget, by default at the previous widget's stage."""
        old_widget, self.widget = self.widget, None
        if self.demo_title in DEMOS:
            stage = (old_widget.stage if old_widget else 0) if stage is None else stage
            self.widget = self._create_demo_widget(DEMOS[self.demo_title], stage)
        set_visible(self.user_data, self.scenario_buttons.value == USER_DATA_SCENARIO)
        content: Widget | None
        if self.demo_title == WORKBENCH_TITLE:
            content = self.user_data.get_workbench()
        else:
            content = self.widget if self.demo_title else self._menu
        self.children = [*self._fixed_children, *filter(None, [content])]
        self._update_url()
        if old_widget is not None:
            close_recursively(old_widget)

    def _create_demo_widget(self, demo: Demo, stage: int) -> Explorer | None:
        """Return the widget of the selected scenario, or None if the user's data do not suit the demo."""
        display_options = {
            "large": True,
            "tour": True,
            "stage": min(stage, len(demo.widget_class.view_spec.tour)),
            "controls": demo.controls.split(),
        }
        if self.scenario_buttons.value == USER_DATA_SCENARIO:
            widget = self.user_data.create_widget(demo, **display_options)
        else:
            widget = demo.scenarios[self.scenario_buttons.value](**display_options)
        if widget is not None:
            toggle_class(widget, "edm-side-column", demo.has_side_column)
            widget.observe(lambda change: self._update_url(), "stage")
        return widget

    def _update_url(self) -> None:
        stage_number = None if self.widget is None else str(self.widget.stage + 1)
        names = self.demo_title, self.scenario_buttons.value, stage_number
        self.location.segments = [slugify(name) for name in names if name]

    def _navigate_to_url(self, segments: list[str]) -> None:
        """Navigate to the fragment's demo, scenario and stage, with a default for any that is invalid."""
        demo_slug, scenario_slug, stage_text = [*segments, "", "", ""][:3]
        title = _find_by_slug([*DEMOS, WORKBENCH_TITLE], demo_slug)
        scenario = _find_by_slug(self._get_scenario_names(title), scenario_slug)
        stage_number = int(stage_text) if stage_text.isdecimal() and len(stage_text) < 3 else 1
        self.navigate_to(title, scenario, max(stage_number - 1, 0))

    def _download_slide(self) -> None:
        if self.widget is not None and self.widget.result is not None:
            with tempfile.TemporaryDirectory() as directory:
                path = Path(directory) / f"{'-'.join(self.location.segments)}.png"
                self.widget.save(path, size=SLIDE_SIZE, dpi=SLIDE_DPI)
                self.location.download_file(path.name, path.read_bytes())


def _find_by_slug(names: Iterable[str], slug: str) -> str | None:
    return next((name for name in names if slugify(name) == slug), None)
