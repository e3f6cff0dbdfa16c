"""Checkers of the exercises in lesson 14, "Forecasts worth making"."""

import numpy as np

from edm_widgets.exercises.grading import (
    call_learner_function,
    register_exercise,
    require_choice,
    require_close,
)


@register_exercise("14.1")
def check_interval_coverage(function: object) -> str:
    """Require a function of (lower, upper, observed) that returns the fraction inside the closed interval."""
    observed = np.array([0.5, 1.0, 2.0, 2.5, 1.5, 2.2, 1.2, 3.5, 4.0, 2.9])
    mistakes = {
        "That is a count. Give the share, from 0 to 1.": 7,
        "That is a percentage. Give the share, from 0 to 1.": 70,
        "A value on an edge counts as inside: use <=.": 0.6,
        "Only one edge is checked. A value must pass both.": 0.8,
        "The upper edge is not checked. A value must pass both.": 0.9,
        "That is the share outside.": 0.3,
    }
    actual = call_learner_function(function, np.full(10, 1.0), np.full(10, 3.0), observed)
    require_close(actual, 0.7, mistakes, "Return the share of values with lower <= observed <= upper.")
    return "A backtest's table has this as its coverage. It should be near the interval's own level."


@register_exercise("14.2")
def check_backtest_interpretation_choice(answer: object) -> str:
    mistakes = {
        "a": "A range that includes zero means that luck could have given that lead.",
        "c": "The range also includes real gains. No evidence of a difference is not evidence of none.",
        "d": "Choosing by the backtest makes it part of the fitting, and its error no longer honest.",
    }
    require_choice(answer, "b", mistakes)
    return "Give both forecasts, and keep score as new counts come in."
