"""Checkers of the exercises in lesson 5, "Chaos or noise"."""

from typing import TYPE_CHECKING

import numpy as np

from edm_widgets.data.systems import linear_twin, ricker
from edm_widgets.exercises.grading import (
    IncorrectAnswerError,
    call_learner_function,
    get_widget_result,
    register_exercise,
    require_choice,
    require_close,
)
from edm_widgets.forecasting.autoregression import autoregression
from edm_widgets.forecasting.simplex import simplex

if TYPE_CHECKING:
    from edm_widgets import SkillExplorer


@register_exercise("5.1")
def check_gain_over_linear(function: object) -> str:
    """Require a function of (x, E, tp) that returns the rho of simplex minus that of autoregression."""
    cases = [(ricker(), 3, 2), (linear_twin(), 2, 3)]
    simplex_rho, simplex_one_step, two_lags, linear_rho, linear_one_step, order_E = np.transpose(
        [
            [
                simplex(x, E=E, tp=tp).rho,
                simplex(x, E=E).rho,
                simplex(x, E=2, tp=tp).rho,
                autoregression(x, tp=tp).rho,
                autoregression(x).rho,
                autoregression(x, order=E, tp=tp).rho,
            ]
            for x, E, tp in cases
        ]
    )
    require_close(
        [call_learner_function(function, *case) for case in cases],
        simplex_rho - linear_rho,
        {
            "The sign is backwards. A gain is positive when simplex wins.": linear_rho - simplex_rho,
            "That is simplex's skill alone. What should it be compared with?": simplex_rho,
            "Your linear model looks only one step ahead. Both need the same horizon.": simplex_rho
            - linear_one_step,
            "Your simplex looks only one step ahead. Both need the same horizon.": simplex_one_step
            - linear_rho,
            "Neither method is using tp.": simplex_one_step - linear_one_step,
            "Your simplex is not using the E that it was given.": two_lags - linear_rho,
            "E belongs to simplex. Let the linear model choose its own order.": simplex_rho - order_E,
        },
        "Return one number, without rounding: the difference between two values of rho at horizon tp.",
    )
    return "It is positive for the Ricker and negative for its twin."


@register_exercise("5.2")
def check_longest_useful_horizon(widget: SkillExplorer) -> str:
    """Require the largest tp with rho over 0.5, at E = 2 and noise 0.2."""
    curve = get_widget_result(widget, "SkillExplorer")
    if curve.vary != "tp" or widget.E != 2:
        raise IncorrectAnswerError("Set vary back to tp, and E to 2.")
    if round(widget.noise, 6) != 0.2:
        raise IncorrectAnswerError(f"The noise is {widget.noise:.2f}. Set it to 0.2 first.")
    useful_horizons, rho = curve.values[curve.rho > 0.5], widget.forecast.rho
    if not len(useful_horizons):
        raise IncorrectAnswerError(
            "No horizon has a rho above 0.5 here. Run the widget's cell again, to start afresh."
        )
    if widget.tp not in useful_horizons:
        raise IncorrectAnswerError(f"At tp {widget.tp}, rho is {rho:.2f}. That is too far ahead.")
    if widget.tp < useful_horizons.max():
        raise IncorrectAnswerError(f"At tp {widget.tp}, rho is {rho:.2f}. You can see further than that.")
    return f"Rho is {rho:.2f} at tp {widget.tp}. Larger errors need fewer doublings to ruin a forecast."


@register_exercise("5.3")
def check_skill_decay_choice(answer: object) -> str:
    require_choice(
        answer,
        "c",
        {
            "a": "The linear twin's skill decayed too. What did the Ricker have that the twin lacked?",
            "b": "Look at the cycle's curve again. Did its skill fall with the horizon?",
            "d": "That is too strong. Did every chaotic replicate beat the linear model?",
        },
    )
    return "Without a gap, decay shows only that the series forgets its past."
