"""Render `Control` descriptions as ipywidgets inputs, and forward user input to the owner's traits."""

from collections.abc import Callable, Sequence

import ipywidgets

from edm_widgets.backends.bqplot.disposal import close_recursively
from edm_widgets.backends.bqplot.inputs import observe_input, set_options, suppress_input_events
from edm_widgets.backends.bqplot.ipywidgets_internals import is_applying_browser_state
from edm_widgets.backends.bqplot.widget_updates import add_classes, set_changed_traits, toggle_class
from edm_widgets.scene.controls import AUTO, Control, DiscreteSlider, IncrementButton, Menu, Slider, Switch
from edm_widgets.scene.elements import TraitValues

TOOLTIPS = {
    "E": "Embedding dimension: how many values of a series make one state",
    "tau": "Steps between the lags",
    "tp": "Steps ahead; negative is the past",
    "theiler": "Library states within this many steps are excluded",
    "theta": "How local the fit is; 0 is one linear model for all states",
    "ridge": "Shrinks the slopes towards zero",
}
PLAY_INTERVAL_MS = 30  # for a `Slider`; a `DiscreteSlider` sets its own
MAX_READOUT_DIGITS = 7  # the widest that style.css defines

type TraitSetter = Callable[[TraitValues, bool], None]  # (traits, whether the input came from the browser)


class ControlBar(ipywidgets.HBox):
    """A widget's controls. It keeps one `ControlBox` per trait, including traits that are not shown."""

    def __init__(self, set_traits: TraitSetter) -> None:
        super().__init__()
        add_classes(self, "edm-controls")
        self.set_traits = set_traits
        self.boxes: dict[str, ControlBox] = {}

    def draw(self, controls: Sequence[Control], owner: ipywidgets.Widget) -> None:
        """Show `controls`, set to the current values of the traits of `owner`."""
        with suppress_input_events():
            for control in controls:
                if control.trait not in self.boxes:
                    self.boxes[control.trait] = ControlBox(control, self.set_traits)
                self.boxes[control.trait].draw(control, getattr(owner, control.trait))
        self.children = [self.boxes[control.trait] for control in controls]

    def handle_typed_value(self, trait: str, text: str) -> None:
        """Set `trait` from text typed into its slider's readout.

        Text that is not a number is ignored, because the browser has already restored the previous value.
        """
        control = self.boxes[trait].control
        if isinstance(control, Slider | DiscreteSlider):
            try:
                value = control.parse_value(text)
            except ValueError:
                return
            self.set_traits({trait: value}, True)

    def close(self) -> None:
        super().close()
        close_recursively(*self.boxes.values())


class ControlBox(ipywidgets.HBox):
    """The input widget for one control, and its play button if it has one."""

    def __init__(self, control: Control, set_traits: TraitSetter) -> None:
        super().__init__()
        self.control, self.set_traits = control, set_traits
        self.value: float | None = 0
        self.stops: list[float | None] = []  # of a discrete slider
        self.unlisted_stops: list[float | None] = []  # the last value that was not in its `values`, if any
        self.input = _create_input(control)
        self.readout_class = ""  # the CSS class that sets the width of a slider's readout
        self.play_button = _create_play_button(control)
        if isinstance(control, IncrementButton):
            self.input.on_click(lambda _: self._set_value((self.value or 0) + 1, self.input))
        else:
            observe_input(self.input, lambda value: self._set_value(value, self.input))
        if self.play_button:
            observe_input(self.play_button, self._handle_play_step)
        add_classes(self, "edm-control", f"edm-trait-{control.trait}")

    def _set_value(self, value: object, source: ipywidgets.Widget) -> None:
        self.set_traits({self.control.trait: value}, is_applying_browser_state(source))

    def _handle_play_step(self, step: int) -> None:
        self._set_value(self.stops[step] if self.stops else step, self.play_button)

    def draw(self, control: Control, value: float | None) -> None:
        """Update the input from `control` and the trait's `value`, which a menu also accepts as any key."""
        self.control, self.value = control, value
        self.children = [self.input, *filter(None, [self.play_button])] if control.is_visible else []
        self.input.description = control.label
        has_long_option = (
            isinstance(control, Menu) and max(map(len, control.options.values()), default=0) > 12
        )
        toggle_class(self, "edm-primary", control.is_primary)
        toggle_class(self, "edm-secondary", control.is_secondary)
        toggle_class(self, "edm-wide", self.play_button or has_long_option or len(control.label) > 10)
        if isinstance(control, Slider):
            self._draw_slider(control, control.low if value is None else round(value))
        elif isinstance(control, DiscreteSlider):
            self._draw_discrete_slider(control, value)
        elif isinstance(control, Menu):
            set_options(self.input, control.options, value)
        elif isinstance(control, Switch):
            self.input.value = bool(value)

    def _draw_slider(self, slider: Slider, value: int) -> None:
        low, high = min(slider.low, value), max(slider.high, value)
        for widget in filter(None, [self.play_button, self.input]):
            set_changed_traits(widget, min=low, max=high, value=value)
        self._reserve_readout_width(str(low), str(high))

    def _draw_discrete_slider(self, slider: DiscreteSlider, value: float | None) -> None:
        # An unlisted stop is kept after the value leaves it; otherwise the indices would shift during a drag.
        if value not in slider.values:
            self.unlisted_stops = [value]
        elif self.stops and not {*slider.values} <= {*self.stops}:
            self.unlisted_stops = []
        self.stops = sorted({*slider.values, *self.unlisted_stops}, key=lambda stop: (stop is not None, stop))
        labels = {
            AUTO if stop is None else stop: AUTO if stop is None else f"{stop:g}" for stop in self.stops
        }
        set_options(self.input, labels, AUTO if value is None else value)
        if self.play_button:
            set_changed_traits(self.play_button, max=len(self.stops) - 1, value=self.stops.index(value))
        self._reserve_readout_width(*labels.values())

    def _reserve_readout_width(self, *texts: str) -> None:
        """Size the readout for the longest of `texts`, so that the track's length stays constant."""
        readout_class = f"edm-digits-{min(max(map(len, texts)), MAX_READOUT_DIGITS)}"
        if readout_class != self.readout_class:
            with self.input.hold_sync():
                self.input.remove_class(self.readout_class).add_class(readout_class)
            self.readout_class = readout_class

    def close(self) -> None:
        if self.play_button and self.play_button.comm is not None:
            self.play_button.playing = False  # its timer runs in the browser, and would outlive the widget
        super().close()
        close_recursively(self.input, *filter(None, [self.play_button]))


def _create_input(control: Control) -> ipywidgets.DOMWidget:
    labels = {"description": control.label, "tooltip": TOOLTIPS.get(control.trait, control.label)}
    if isinstance(control, Slider):
        return ipywidgets.IntSlider(**labels)
    if isinstance(control, DiscreteSlider):
        return ipywidgets.SelectionSlider(options=[("", 0)], **labels)
    if isinstance(control, Menu):
        return ipywidgets.Dropdown(**labels)
    if isinstance(control, Switch):
        return ipywidgets.Checkbox(indent=False, **labels)
    return ipywidgets.Button(**labels)


def _create_play_button(control: Control) -> ipywidgets.Play | None:
    """Return a play button, if the control has one. It stops at the last value, and restarts at the first."""
    if isinstance(control, Slider) and control.has_play_button:
        return ipywidgets.Play(interval=PLAY_INTERVAL_MS, show_repeat=False)
    if isinstance(control, DiscreteSlider) and control.play_interval_ms:
        return ipywidgets.Play(interval=control.play_interval_ms, show_repeat=False)
    return None
