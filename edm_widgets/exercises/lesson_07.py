"""Checkers of the exercises in lesson 7, "The S-map"."""

from typing import TYPE_CHECKING

import numpy as np

from edm_widgets.data import datasets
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
    from edm_widgets import ThetaSlider

THETA_TOLERANCE = 1.5  # allowed excess over the theta at which rho falls below the linear model's


@register_exercise("7.1")
def check_smap_weights(function: object) -> str:
    """Require a function of (distances, theta) that returns exp(-theta * distances / their mean)."""
    distances = np.array([0.5, 1.0, 2.0, 4.0, 9.0])
    relative_distances = distances / distances.mean()
    for theta in 3.0, 0.5, 0.0:
        expected = np.exp(-theta * relative_distances)
        mistakes = {
            "Your weights grow with distance. Look at the sign.": 1 / expected,
            "Your weights depend on the units. Compare each distance with a typical one.": np.exp(
                -theta * distances
            ),
            "Dividing by the nearest distance is the rule of simplex. The S-map uses them all.": np.exp(
                -theta * distances / distances.min()
            ),
            "Divide by the mean distance, not the largest.": np.exp(-theta * distances / distances.max()),
            "Your weights ignore theta.": np.exp(-relative_distances),
            "The shape is right, but these weights need not add up to 1.": expected / expected.sum(),
        }
        default_message = "Return one weight for each distance. The formula is in the lesson's first Explain."
        require_close(call_learner_function(function, distances, theta), expected, mistakes, default_message)
    return f"At theta 3, a state at the mean distance has weight {np.exp(-3):.2f}. At theta 0, all have 1."


@register_exercise("7.2")
def check_overfitting_theta(widget: ThetaSlider) -> str:
    """Require a theta just past that at which rho falls below the linear rho."""
    settings = get_widget_result(widget, "ThetaSlider").settings
    if (settings["E"], settings["tau"]) != (3, 1):
        raise IncorrectAnswerError("Put E back to 3 and tau to 1, and move only theta.")
    if (theta := settings["theta"]) == 0:
        raise IncorrectAnswerError("Theta 0 is the linear model itself. Note its rho, and then raise theta.")
    thetas = [0, max(theta - THETA_TOLERANCE, 0), theta]
    linear_rho, earlier_rho, rho = scan(np.log10(datasets.lynx()), E=3, theta=thetas).rho
    if rho >= linear_rho:
        raise IncorrectAnswerError(
            f"Rho is {rho:.3f}, which still beats the linear model's {linear_rho:.3f}. Go further."
        )
    if earlier_rho < linear_rho:
        raise IncorrectAnswerError(
            f"Rho is {rho:.3f}. It fell below the linear model's {linear_rho:.3f} earlier. Come back down."
        )
    return (
        f"Rho is {rho:.3f}, against {linear_rho:.3f} at theta 0. Each fit now rests on so few states that it "
        "follows their noise."
    )


@register_exercise("7.3")
def check_nonlinearity_verdict_choice(answer: object) -> str:
    mistakes = {
        "a": "The bent rule was supported too, and it is not chaotic.",
        "c": "Many different rules get the same verdict. The test never fits a model of the mechanism.",
        "d": "The test compares local fits with a linear one. It does not count the variables at work.",
    }
    require_choice(answer, "b", mistakes)
    return "That is all the test shows. Report the gain and the p-value with it."
