"""Backend-independent descriptions of controls. Each control sets one trait of its widget."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

from edm_widgets.exceptions import InvalidInputError

AUTO = "auto"  # represents None, which an ipywidgets selection cannot hold

TOUR_GLOSSES = {  # appended to labels during a tour, where the term may be new to the reader
    "E": "values in a state",
    "tau": "steps between them",
    "tp": "steps ahead",
    "theiler": "nearby times left out",
    "theta": "how local",
    "ridge": "shrinks the slopes",
}


@dataclass
class Control:
    """The base class of controls. A primary control is emphasised, and a secondary one is de-emphasised.

    List any control that can be hidden last, so that the others do not move when it appears.
    """

    trait: str
    label: str
    _: KW_ONLY
    is_visible: bool = True
    is_primary: bool = False
    is_secondary: bool = False

    def for_tour(self, is_primary: bool) -> Self:
        """Return a copy for a tour stage, with the trait's gloss appended to the label."""
        label = f"{self.label} ({TOUR_GLOSSES[self.trait]})" if self.trait in TOUR_GLOSSES else self.label
        return replace(
            self, label=label, is_primary=is_primary, is_secondary=self.is_secondary and not is_primary
        )

    def format_heading(self, value: object) -> str:
        """Return the heading of an animation frame in which the trait equals `value`."""
        return f"{self.label} = {format_trait_value(value)}"


@dataclass
class Slider(Control):
    """An integer slider from `low` to `high`. Its range widens to include a value set from code."""

    low: int
    high: int
    has_play_button: bool = False

    def parse_value(self, text: str) -> int:
        """Parse typed text, and clip and round it to the slider's range."""
        return round(min(max(_parse_number(text), self.low), self.high))


@dataclass
class DiscreteSlider(Control):
    """A slider over the listed `values`, in which None is shown as "auto".

    An unlisted value that is typed or set from code is inserted as an extra stop.
    """

    values: Sequence[float | None]
    play_interval_ms: int = 0  # 0 for no play button

    def parse_value(self, text: str) -> float | None:
        """Parse typed text, and clip it to the range of `values`. The result need not be listed."""
        if None in self.values and text.strip().lower() == AUTO:
            return None
        numbers = [value for value in self.values if value is not None]
        clipped = min(max(_parse_number(text), min(numbers)), max(numbers))
        return round(clipped) if all(isinstance(value, int) for value in numbers) else clipped


@dataclass
class Menu(Control):
    """A dropdown. `options` maps each value to its label."""

    options: Mapping[Any, str]  # `Mapping` is invariant in its key type

    def format_heading(self, value: object) -> str:
        return f"{self.label} {self.options.get(value, value)}"


@dataclass
class Switch(Control):
    """A checkbox for a boolean trait."""


@dataclass
class IncrementButton(Control):
    """A button that adds 1 to an integer trait."""


def format_trait_value(value: object) -> str:
    """Format a trait's value for a heading, in at most 60 characters."""
    return AUTO if value is None else f"{value:zg}" if isinstance(value, float) else f"{value!s:.60}"


def build_value_grid(high: float, step: float) -> list[float]:
    """Return the multiples of `step` from 0 to `high` inclusive, rounded to remove floating-point error."""
    return [round(i * step, 10) for i in range(round(high / step) + 1)]


def _parse_number(text: str) -> float:
    """Parse a number that may have thousands separators ("1,000") or a decimal comma ("0,5").

    Raises ValueError for any other text, including "nan".
    """
    text = "".join(text.split()).replace("−", "-")
    has_thousands_separator = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", text)
    number = float(text.replace(",", "" if has_thousands_separator else "."))
    if math.isnan(number):
        raise InvalidInputError(f"{text!r} is not a number.")
    return number
