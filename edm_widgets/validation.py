"""Validators of single options, and the resource limits. `name` is always the option's name in errors."""

import math
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Any, SupportsInt

from edm_widgets.exceptions import InvalidInputError, InvalidTypeError, SuggestedOption

MAX_ROWS = 2_000_000
MAX_DIMENSION = 100
MAX_VALUES = 1_000  # values of one option in a scan
MAX_CELLS = 50_000_000  # array elements allocated at once, such as surrogates times rows
MAX_SECONDS = 3_600  # single-core runtime, as estimated from the input sizes


def _require_real(name: str, value: object) -> float | Real:
    """Return `value` unconverted, or raise InvalidTypeError unless it is a real scalar other than a bool."""
    # The built-in types come first, because the check against the abstract class is slow.
    if isinstance(value, bool) or not isinstance(value, (int, float, Real)):
        hint = " To try several values, use scan()." if is_sequence(value) else ""
        raise InvalidTypeError(f"{name} must be one number, not {value!r:.60}.{hint}")
    return value


def validate_float(name: str, value: object, minimum: float = 0) -> float:
    """Return `value` as a float, which must be finite and at least `minimum`."""
    number = float(_require_real(name, value))
    if not math.isfinite(number) or number < minimum:
        bound = f" of at least {minimum:g}" if math.isfinite(minimum) else ""
        raise InvalidInputError(f"{name} must be a finite number{bound}, not {value}.")
    return number


def validate_fraction(name: str, value: object, example: float = 0.9) -> float:
    """Return `value` as a float in the open interval (0, 1). The error message suggests `example`."""
    fraction = validate_float(name, value)
    if not 0 < fraction < 1:
        raise InvalidInputError(f"{name} must be a fraction between 0 and 1, such as {example}, not {value}.")
    return fraction


def validate_integer(name: str, value: object, minimum: float = 1, maximum: float = math.inf) -> int:
    """Return `value` as an int in [minimum, maximum]. An integral float, such as 3.0, is accepted."""
    if type(value) is int and minimum <= value <= maximum:
        return value
    number = validate_float(name, value, minimum)
    if not number.is_integer():
        raise InvalidInputError(f"{name} must be an integer, not {value}.")
    if number > maximum:
        raise InvalidInputError(
            f"{name} is {value:,}, and the limit is {maximum:,}. Choose a smaller {name}."
        )
    return int(value if isinstance(value, SupportsInt) else number)  # a float would round beyond 2**53


def is_sequence(value: object) -> bool:
    """Return whether `value` is an iterable other than a string or a zero-dimensional array."""
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def to_value_list(name: str, values: object) -> list[Any]:
    """Return a scalar, or an iterable of 1 to MAX_VALUES items, as a list. The caller validates the items."""
    if not (isinstance(values, Iterable) and is_sequence(values)):
        return [values]
    items = list(islice(values, MAX_VALUES + 1))  # the iterable may be infinite
    if not 0 < len(items) <= MAX_VALUES:
        raise InvalidInputError(f"{name} must hold from 1 to {MAX_VALUES:,} values.")
    return items


def validate_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return the member of `choices` that equals `value`, ignoring case."""
    for choice in choices:
        if isinstance(value, str) and value.lower() == choice.lower():
            return choice
    raise InvalidInputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_resource_limits(
    operation: str, instructions: Mapping[str, str], *, seconds: float = 0, cells: float = 0
) -> None:
    """Raise InvalidInputError if the estimated `cells` exceed MAX_CELLS, or `seconds` exceed MAX_SECONDS.

    `operation` is the subject of the message, such as "This search". `instructions` maps each option
    that lowers the cost to its instruction for a Python caller.
    """
    if cells > MAX_CELLS:
        cause = f"{operation} would hold {cells:,.0f} numbers, and the limit is {MAX_CELLS:,}."
    elif seconds > MAX_SECONDS:
        cause = f"{operation} would take about {seconds / 3600:,.1f} hours, and the limit is one."
    else:
        return
    suggestions = (SuggestedOption(option, python_instruction=text) for option, text in instructions.items())
    raise InvalidInputError(cause, *suggestions, code="size_limit")
