"""Measure, truncate, wrap, colour and format the text of a figure.

Widths are estimated from character classes, because the browser's font is unknown in Python.
"""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

FONT_SIZE = 12  # pixels, at a zoom of 1
MAX_NAME_LENGTH = 80
SUFFIX_LENGTH = 6  # trailing characters that truncation keeps, because "(t-1)" or a unit distinguishes names


def shorten_name(name: str, max_length: int = MAX_NAME_LENGTH) -> str:
    """Collapse whitespace, and replace the middle of a name longer than `max_length` with an ellipsis."""
    name = " ".join(name.split())
    if len(name) <= max_length:
        return name
    suffix_length = min(SUFFIX_LENGTH, max_length // 2 - 1)
    return f"{name[: max_length - suffix_length - 1]}…{name[len(name) - suffix_length :]}"


def _estimate_em_width(character: str) -> float:
    if character in " .,:;'!|()[]-ijlfrt":
        return 0.36
    if character in "mwMW%…=+−" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.72 if character.isupper() else 0.63


@lru_cache(4096)
def estimate_text_width(text: str, font_size: float) -> float:
    """Return the width in pixels in a wide typeface, which slightly overestimates it in most others."""
    return font_size * sum(map(_estimate_em_width, text))


def truncate_to_width(text: str, max_width: float, font_size: float) -> str:
    """Shorten `text` in the middle until it fits in `max_width` pixels, or has four characters."""
    length = len(text)
    while length > 4 and estimate_text_width(shorten_name(text, length), font_size) > max_width:
        length -= 1
    return shorten_name(text, length)


def wrap_text(text: str, max_width: float, font_size: float) -> list[str]:
    """Wrap `text` to `max_width` pixels, at spaces unless a word is wider than a line.

    `textwrap` counts characters, so it would overflow on wide ones such as Chinese.
    """
    lines = []
    for remainder in text.splitlines():
        while remainder:
            end, width = 1, font_size * _estimate_em_width(remainder[0])
            while end < len(remainder):
                width += font_size * _estimate_em_width(remainder[end])
                if width > max_width:
                    break
                end += 1
            if end < len(remainder) and (last_space := remainder.rfind(" ", 1, end + 1)) > 0:
                end = last_space
            lines.append(remainder[:end])
            remainder = remainder[end:].lstrip()
    return lines


def split_coloured_runs(
    text: str, phrase_colours: Mapping[str, str], start: int = 0, stop: int | None = None
) -> list[tuple[str, str]]:
    """Split `text[start:stop]` into (substring, colour) runs, with "" for uncoloured text.

    Only the first occurrence of each phrase in the complete `text` is coloured.
    """
    colours = [""] * len(text)
    for phrase, colour in phrase_colours.items():
        if (offset := text.find(phrase)) >= 0:
            colours[offset : offset + len(phrase)] = [colour] * len(phrase)
    characters = list(zip(text, colours, strict=True))[start:stop]
    return [("".join(map(itemgetter(0), run)), colour) for colour, run in groupby(characters, itemgetter(1))]


def format_count(count: int, noun: str) -> str:
    """Format a count with its noun in the singular or plural, such as "1 step" or "1,200 steps"."""
    return f"{count:,} {noun}{'' if abs(count) == 1 else 's'}"


def format_with_common_precision(values: Sequence[float], magnitude: float, digits: int) -> list[str]:
    """Format all `values` with the decimal places that give `magnitude` `digits` significant digits.

    An extreme `magnitude` gives general notation with `digits + 1` significant digits.
    """
    exponent = math.floor(math.log10(magnitude)) if 0 < magnitude < math.inf else 0
    if -4 < exponent < 7:
        return [f"{value:z.{max(digits - 1 - exponent, 0)}f}" for value in values]
    return [f"{value:z.{digits + 1}g}" for value in values]
