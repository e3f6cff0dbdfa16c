"""Checkers of the exercises in lesson 4, "Choosing E"."""

from typing import TYPE_CHECKING

import numpy as np

from edm_widgets.data import datasets, systems
from edm_widgets.exercises.grading import (
    IncorrectAnswerError,
    call_learner_function,
    get_widget_result,
    register_exercise,
    require_choice,
    require_close,
)
from edm_widgets.forecasting.scan import scan

if TYPE_CHECKING:
    from edm_widgets import SkillExplorer


@register_exercise("4.1")
def check_smallest_adequate_dimension(function: object) -> str:
    """Require a function of (x, margin) that returns the smallest E with rho within `margin` of the best."""
    sunspots = datasets.sunspots()
    cases = [(sunspots, 0.01), (sunspots, 0.05), (sunspots, 0.002), (systems.ricker(), 0.02)]
    curves = [(scan(x, E=range(1, 11)), margin) for x, margin in cases]
    plateaus = [curve.values[curve.rho >= curve.rho.max() - margin] for curve, margin in curves]
    smallest = np.array([plateau.min() for plateau in plateaus])
    require_close(
        [call_learner_function(function, x, margin) for x, margin in cases],
        smallest,
        {
            "That is the peak itself. Is there a smaller E that does nearly as well?": [
                curve.best for curve, _ in curves
            ],
            "That is the far end of the plateau. We want the fewest lags.": [
                plateau.max() for plateau in plateaus
            ],
            "You are one short. Positions in an array count from 0, and E counts from 1.": smallest - 1,
            "You always return 1. Check which way round your comparison is.": [1] * len(cases),
        },
        "Return one value of E. Keep those whose rho is at least the best rho less `margin`, then choose.",
    )
    return f"For the sunspots, a margin of 0.01 gives E = {smallest[0]}; the peak is at {curves[0][0].best}."


@register_exercise("4.2")
def check_noise_inflated_dimension(widget: SkillExplorer) -> str:
    """Require a best E of at least 4, with noise of at most 0.2."""
    curve = get_widget_result(widget, "SkillExplorer")
    if curve.vary != "E":
        raise IncorrectAnswerError("Set vary back to E, so that the curve is skill against E.")
    if (widget.tau, widget.tp, widget.theiler or 0) != (1, 1, 0):
        raise IncorrectAnswerError("Put tau and tp back to 1, and theiler to auto.")
    if round(widget.noise, 6) > 0.2:
        raise IncorrectAnswerError("That is more error than you need. Keep noise at 0.2 or less.")
    if curve.best < 4:
        hint = "Try another draw." if widget.noise >= 0.1 else "What pushed the peak up in the lesson?"
        raise IncorrectAnswerError(f"The best E is {curve.best}. {hint}")
    return f"The best E is {curve.best}, for a population that one number describes completely."


@register_exercise("4.3")
def check_dimension_comparison_choice(answer: object) -> str:
    require_choice(
        answer,
        "d",
        {
            "a": "The Ricker model has one species. How many different best values of E did it give?",
            "b": "The linear twin has no attractor. Did that stop it having a best E?",
            "c": "That is possible, but draws with the same error also disagreed. Look at the bar charts.",
        },
    )
    return "Luck alone can make that difference. Ask to see both curves."
