"""Record a widget's scenes: its tour, its primary control, and each control that the lesson names."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

import numpy as np

from edm_widgets import SideBySide, Workbench
from edm_widgets.backends.bqplot.exportable import ExportableWidget
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.scene.controls import (
    Control,
    DiscreteSlider,
    IncrementButton,
    Menu,
    Slider,
    Switch,
    format_trait_value,
)
from edm_widgets.scene.layout import SceneLayout
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.workbench.pages import PAGE_BUILDERS

MAX_BUTTON_PRESSES = 5  # of a button such as "Draw again"
TOUR, SLIDER, MENU = "tour", "slider", "menu"  # the keys of controlFactories in static/player.js
RecordableWidget = Explorer | SideBySide | Workbench


class Frame(NamedTuple):
    """A widget's scene at one value of a control."""

    label: str
    layout: SceneLayout | None
    message_html: str = ""  # shown above the image


class Track(NamedTuple):
    """The frames of one control, with all other controls at the lesson's values."""

    kind: str
    label: str
    frames: list[Frame]
    initial_index: int


def record_tracks(widget: RecordableWidget, instructions: str, frame_count: int) -> list[Track]:
    """Record about `frame_count` frames for each slider. `instructions` is Markdown with controls in bold.

    The widget's state is restored afterwards, because later cells may use it.
    """
    if isinstance(widget, Workbench):
        frames = [_record_workbench_step(widget, step) for step in PAGE_BUILDERS]
        return [Track(MENU, "step", frames, list(PAGE_BUILDERS).index(widget.step))]
    if isinstance(widget, SideBySide):  # drive the right widget: the left one is linked to it
        return _record_controls(widget, widget.right, _capture_layout(widget), instructions, frame_count)
    *titles, last_title = widget.stages
    stage_frames = [
        _record_frame(widget, widget, "stage", stage, title) for stage, title in enumerate(titles)
    ]
    initial_stage = widget.stage
    with _override_trait(widget, "stage", len(stage_frames)):
        full_layout = _capture_layout(widget)
        tour = Track(TOUR, "tour", [*stage_frames, Frame(last_title, full_layout)], initial_stage)
        return [tour, *_record_controls(widget, widget, full_layout, instructions, frame_count)]


def _record_controls(
    displayed_widget: ExportableWidget,
    controlled_widget: Explorer,
    initial_layout: SceneLayout,
    instructions: str,
    frame_count: int,
) -> list[Track]:
    """Vary each selected control of `controlled_widget`, and capture `displayed_widget`."""
    tracks = []
    for control in controlled_widget._get_visible_controls():
        if not control.is_visible or not (control.is_primary or f"**{control.label}**" in instructions):
            continue
        initial_value = getattr(controlled_widget, control.trait)
        mentioned_numbers = find_mentioned_numbers(control.label, instructions)
        frames = {}
        for value, label in _select_values(control, initial_value, mentioned_numbers, frame_count):
            if value == initial_value:
                frames[value] = Frame(label, initial_layout)
                continue
            with suppress(InvalidInputError):  # skip a value that is invalid for these data
                frames[value] = _record_frame(
                    displayed_widget, controlled_widget, control.trait, value, label
                )
        kind = MENU if isinstance(control, Menu | Switch) else SLIDER
        if len(frames) > 1:
            tracks.append(
                Track(kind, control.label, list(frames.values()), list(frames).index(initial_value))
            )
    return tracks


def find_mentioned_numbers(label: str, instructions: str) -> list[str]:
    """Return the numbers between each bold `label` and the next bold text or line break."""
    spans = re.findall(rf"\*\*{re.escape(label)}\*\*(.*?)(?=\*\*|\n|$)", instructions)
    return re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?", " ".join(spans).replace("−", "-"))


def _select_values(
    control: Control, initial_value: float | None, mentioned_numbers: list[str], frame_count: int
) -> list[tuple[object, str]]:
    """Return the (value, label) pairs to record.

    A slider gets `initial_value`, the `mentioned_numbers`, and `frame_count` evenly spaced positions.
    """
    if isinstance(control, Menu):
        return list(control.options.items())
    if isinstance(control, Switch):
        return [(True, "on"), (False, "off")]
    if isinstance(control, IncrementButton):
        assert initial_value is not None
        press_counts = range(min(MAX_BUTTON_PRESSES + 1, frame_count))
        return [(initial_value + press_count, f"× {press_count}") for press_count in press_counts]
    assert isinstance(control, Slider | DiscreteSlider)
    grid = range(control.low, control.high + 1) if isinstance(control, Slider) else control.values
    spaced_values = [grid[round(index)] for index in np.linspace(0, len(grid) - 1, frame_count)]
    values = {initial_value, *spaced_values, *map(control.parse_value, mentioned_numbers)}
    return [
        (value, format_trait_value(value))
        for value in sorted(values, key=lambda value: (value is not None, value))
    ]


@contextmanager
def _override_trait(widget: ExportableWidget, trait: str, value: object) -> Iterator[None]:
    """Set `trait` within the block. Closing the generator restores it."""
    with closing(widget._iter_frames(trait, [value])) as frames:
        next(frames)
        yield


def _capture_layout(widget: ExportableWidget) -> SceneLayout:
    widget.wait()
    return widget._get_scene_layout().downsample()


def _record_frame(
    displayed_widget: ExportableWidget, controlled_widget: Explorer, trait: str, value: object, label: str
) -> Frame:
    with _override_trait(controlled_widget, trait, value):
        return Frame(label, _capture_layout(displayed_widget))


def _record_workbench_step(workbench: Workbench, step: str) -> Frame:
    """The frame has no layout if the step shows only text or an error message."""
    initial_step = workbench.step
    workbench.step = step
    try:
        layout = _capture_layout(workbench)
    except InvalidInputError:
        layout = None
    frame = Frame(step, layout, workbench._message_html.value + workbench._get_snapshot_html())
    workbench.step = initial_step
    return frame
