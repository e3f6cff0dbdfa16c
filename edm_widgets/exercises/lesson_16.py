"""Checkers of the exercises in lesson 16, "Who drives whom?"."""

import numpy as np

from edm_widgets.exercises.grading import (
    call_learner_function,
    register_exercise,
    require_choice,
    require_close,
)


@register_exercise("16.1")
def check_benjamini_hochberg(function: object) -> str:
    """Require a function of (p_values, rate) that returns the number of Benjamini-Hochberg discoveries."""
    p_values = np.array([0.035, 0.09, 0.6, 0.3, 0.9, 0.5, 0.07, 0.025, 0.038, 0.001])
    mistakes = {
        "That compares each p-value with the rate itself. Use rate * place / number of tests.": 6,
        "That counts those that pass. Accept everything up to the last that passes.": 2,
        "That stops at the first that fails, or holds every test to the first threshold.": 1,
        "That is one too few. Places count from 1.": 3,
        "The p-values are not in order. Sort them first.": 10,
    }
    require_close(
        call_learner_function(function, p_values, 0.1),
        4,
        mistakes,
        "Return the place of the last sorted p-value that passes.",
    )
    return "The second and third fail their own thresholds, and are carried by the fourth."


@register_exercise("16.2")
def check_indirect_link_choice(answer: object) -> str:
    mistakes = {
        "a": "An indirect effect is still an effect. More nutrients would mean more plankton and fish.",
        "c": "The tie is real, and would show again in new data. It is only not direct.",
    }
    require_choice(answer, "b", mistakes)
    return "The pair asks whether it matters, and the network asks by which road."
