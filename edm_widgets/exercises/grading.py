"""Grading of the exercises. A checker returns the feedback for a correct answer, or raises an error.

The feedback is for learners, so it is written in plain language.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

type Checker = Callable[[Any], str]  # its parameter has the type of a correct answer, and is unchecked
CHECKERS: dict[str, Checker] = {}  # by exercise name


class IncorrectAnswerError(Exception):
    """The answer is incorrect. The message is the hint that the learner sees."""


@dataclass(frozen=True, repr=False)
class Feedback:
    """The grade of one answer: the exercise's `name`, whether it `passed`, and a `message`."""

    name: str
    passed: bool
    message: str

    def __repr__(self) -> str:
        return f"Exercise {self.name}: {self.message}"

    def _repr_html_(self) -> str:
        """Render as a paragraph, because JupyterLab wraps plain text in the middle of a word."""
        return f'<p class="tex2jax_ignore mathjax_ignore" style="margin: 0">{escape(repr(self))}</p>'


def register_exercise(name: str) -> Callable[[Checker], Checker]:
    """Return a decorator that registers a checker as the exercise `name`, such as "2.1"."""
    return lambda checker: CHECKERS.setdefault(name, checker)


def grade_answer(name: str, answer: object) -> Feedback:
    """Run the checker of exercise `name`, and convert any exception into failing feedback."""
    try:
        if answer is None or answer is Ellipsis:
            return Feedback(name, False, "not tried yet. Fill in your answer, and run this cell again.")
        return Feedback(name, True, f"correct. {CHECKERS[name](answer)}")
    except IncorrectAnswerError as error:
        return Feedback(name, False, f"not yet. {error}")
    except Exception as error:  # from the learner's own function, or an answer of an unexpected type
        return Feedback(name, False, f"not yet. Trying your answer gave {type(error).__name__}: {error}")


def call_learner_function(function: object, *arguments: object) -> Any:
    """Call `function` on copies of any arrays, and require it to return a value."""
    if not callable(function):
        raise IncorrectAnswerError("Pass the function itself: its name, without brackets.")
    answer = function(*(argument.copy() if hasattr(argument, "copy") else argument for argument in arguments))
    if answer is None or answer is Ellipsis:
        raise IncorrectAnswerError(
            "The function returns nothing so far. Fill it in, and run this cell again."
        )
    return answer


def is_close(answer: object, expected: object, tolerance: float = 1e-6) -> bool:
    """Return whether two scalars or equally shaped arrays agree to an absolute tolerance. NaN equals NaN."""
    try:
        actual_array, expected_array = np.asarray(answer, float), np.asarray(expected, float)
    except TypeError, ValueError:
        return False
    return actual_array.shape == expected_array.shape and np.allclose(
        actual_array, expected_array, rtol=0, atol=tolerance, equal_nan=True
    )


def require_close(
    answer: object,
    expected: object,
    mistakes: Mapping[str, object],
    default_message: str,
    tolerance: float = 1e-6,
) -> None:
    """Raise IncorrectAnswerError unless `answer` is close to `expected`.

    `mistakes` maps each hint to the value that its mistake produces. Any other value gets `default_message`.
    """
    if not is_close(answer, expected, tolerance):
        raise IncorrectAnswerError(
            next(
                (message for message, value in mistakes.items() if is_close(answer, value, tolerance)),
                default_message,
            )
        )


def require_choice(answer: object, expected: str, mistakes: Mapping[str, str]) -> None:
    """Raise IncorrectAnswerError unless `answer` is the choice `expected`, ignoring case.

    `mistakes` maps each other choice to its hint.
    """
    choice = str(answer).strip().strip("().").lower()
    if choice != expected.lower():
        options = ", ".join(map(repr, sorted([expected, *mistakes])))
        raise IncorrectAnswerError(
            {key.lower(): message for key, message in mistakes.items()}.get(
                choice, f"Answer with one of {options}."
            )
        )


def get_widget_result(widget: Any, class_name: str) -> Any:
    """Return `widget.result`, requiring that `widget` is a `class_name` and has a result."""
    if type(widget).__name__ != class_name:
        raise IncorrectAnswerError(f"Pass the {class_name} itself, by the name that the lesson gave it.")
    if (result := widget.result) is None:
        raise IncorrectAnswerError(f"The widget has no picture at this setting. {widget.caption}")
    return result
