"""Checkers of the exercises in lesson 0, "Start here"."""

import numpy as np
from numpy.typing import ArrayLike

from edm_widgets.data import systems
from edm_widgets.exercises.grading import (
    IncorrectAnswerError,
    is_close,
    register_exercise,
    require_choice,
    require_close,
)


@register_exercise("0.1")
def check_window_correlation(answer: ArrayLike) -> str:
    """Require the correlation of x and y over generations 140 to 169."""
    x, y = systems.coupled_logistic(n=1000).to_numpy().T

    def compute_correlation(start: int, stop: int) -> float:
        return float(np.corrcoef(x[start:stop], y[start:stop])[0, 1])

    if np.shape(answer) == (2, 2):
        raise IncorrectAnswerError(
            "That is the whole table of correlations. Pick the entry that pairs x with y."
        )
    expected = compute_correlation(140, 170)
    if not is_close(answer, round(expected, 2)):  # typed in, at the two decimals that the lesson prints
        require_close(
            answer,
            expected,
            {
                "That is the whole record. Take only the generations of your study.": compute_correlation(
                    0, len(x)
                ),
                "That window is 20 generations long, and yours is 30.": compute_correlation(140, 160),
                "That is one generation short. A slice leaves out its end.": compute_correlation(140, 169),
                "That is one generation too many. Count the values in your slice.": compute_correlation(
                    140, 171
                ),
                "That is a species' correlation with itself. Pair x with y.": 1,
            },
            "Give one number: the correlation of x with y, both sliced to the same 30 generations.",
            tolerance=6e-4,
        )
    return (
        f"You would report {expected:.2f}, where the whole record gives {compute_correlation(0, len(x)):.2f}."
    )


@register_exercise("0.2")
def check_correlation_sign_choice(answer: object) -> str:
    require_choice(
        answer,
        "d",
        {
            "a": "Our model's rule never changed. Did its correlation keep one sign?",
            "b": "Our two competitors did interact. Look at their sliding correlation in 'Build it'.",
            "c": "Look at 'Break it': what did the correlation do with the competition switched off?",
        },
    )
    return "The sign can flip with a fixed interaction, and with none at all."
