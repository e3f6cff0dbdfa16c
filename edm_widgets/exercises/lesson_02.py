"""Checkers of the exercises in lesson 2, "Delay embedding"."""

from typing import TYPE_CHECKING

import numpy as np

from edm_widgets.data import systems
from edm_widgets.embedding.embed import embed
from edm_widgets.exercises.grading import (
    IncorrectAnswerError,
    call_learner_function,
    get_widget_result,
    register_exercise,
    require_choice,
    require_close,
)

if TYPE_CHECKING:
    from edm_widgets import AttractorViewer


@register_exercise("2.1")
def check_delay_vector(function: object) -> str:
    """Require a function of (x, t, E, tau) that returns the delay vector at row t."""
    x = systems.white_noise(60).to_numpy()
    for t, E, tau in (20, 3, 2), (31, 4, 3), (12, 2, 1):
        expected = embed(x, E=E, tau=tau)[t]
        lag_indices = np.arange(E)
        actual = call_learner_function(function, x, t, E, tau)
        if np.ndim(actual) != 1 or len(actual) != E:
            raise IncorrectAnswerError(
                f"With E = {E}, a state is a list of {E} values, counting the present one."
            )
        require_close(
            actual,
            expected,
            {
                "Those lags look forward, into the future. A state holds the past.": x[t + lag_indices * tau],
                "Those are the right values, oldest first. Begin with the present.": expected[::-1],
                "Those values are one step apart, whatever tau is.": x[t - lag_indices],
                "The present value is missing: the first lag is zero.": x[t - (lag_indices + 1) * tau],
            },
            f"With t = {t}, E = {E} and tau = {tau}, which positions of x does your function read?",
        )
    return "That is one row of edm.embed."


@register_exercise("2.2")
def check_embedding_span(viewer: AttractorViewer) -> str:
    """Require E = 4, and a span (E - 1) * tau of 12."""
    states = get_widget_result(viewer, "AttractorViewer")
    E, tau = viewer.E, viewer.tau
    if E != 4:
        raise IncorrectAnswerError(
            f"Each state now holds {E} value{'s' if E > 1 else ''}, counting the present. You need four."
        )
    if (span := (E - 1) * tau) != 12:
        hint = "Four values have how many gaps between them?" if E * tau == 12 else "Change their spacing."
        raise IncorrectAnswerError(f"The oldest value is {span} years before the newest. {hint}")
    complete_count = np.isfinite(states).all(axis=1).sum()
    return f"A state reaches back (E - 1) × tau steps, so {len(states)} years give {complete_count} states."


@register_exercise("2.3")
def check_unstructured_embedding_choice(answer: object) -> str:
    require_choice(
        answer,
        "b",
        {
            "a": "The Ricker series follows a rule. What does it look like with her settings?",
            "c": "The linear twin makes a cloud too, and it is not chaotic.",
            "d": "Both wings came back from x alone. What could she change without new fieldwork?",
        },
    )
    return "A long delay or too few lags can hide a rule. With yearly counts, she should start at tau = 1."
