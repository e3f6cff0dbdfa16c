"""The navigation bar of a tour."""

from collections.abc import Callable, Sequence
from html import escape

from ipywidgets import HTML, Button, HBox

from edm_widgets.backends.bqplot.widget_updates import add_classes, toggle_class


class TourBar(HBox):
    """Back and Next buttons, which call `step_tour` with -1 or 1, and the current stage's title."""

    def __init__(self, step_tour: Callable[[int], None]) -> None:
        self.back_button = Button(description="Back", tooltip="The stage before (Page Up)")
        self.next_button = add_classes(
            Button(description="Next", tooltip="The next stage (Page Down)"), "edm-next"
        )
        self.back_button.on_click(lambda _: step_tour(-1))
        self.next_button.on_click(lambda _: step_tour(1))
        self.status = HTML()
        super().__init__([self.back_button, self.next_button, self.status])
        add_classes(self, "edm-tour")

    def draw(self, titles: Sequence[str], stage: int) -> None:
        """Show the number and title of `stage`, an index into `titles`."""
        # The buttons are only styled as disabled, because a disabled button loses the keyboard focus.
        toggle_class(self.back_button, "edm-disabled", stage == 0)
        toggle_class(self.next_button, "edm-disabled", stage == len(titles) - 1)
        self.status.value = (
            f'<div role="status"><i>{stage + 1} of {len(titles)}</i> <b>{escape(titles[stage])}</b></div>'
        )
