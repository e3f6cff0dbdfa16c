"""Checkers of the exercises in lesson 8, "Interaction strengths"."""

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
from edm_widgets.forecasting.smap import smap

if TYPE_CHECKING:
    from edm_widgets import InteractionExplorer

RIDGES = (0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
RHO_TOLERANCE = 0.001  # the caption shows rho to three decimals


@register_exercise("8.1")
def check_standardised_slopes(function: object) -> str:
    """Require a function of (slopes, cause, target) that returns slopes * sd(cause) / sd(target)."""
    climate = datasets.nino_co2().dropna()
    cause, target = climate.to_numpy().T
    slopes = np.linspace(0.1, 0.4, len(cause))
    ratio = cause.std() / target.std()
    mistakes = {
        "The ratio is upside down. A cause that varies more should get a larger effect.": slopes / ratio,
        "That is still in the target's own units. Use its standard deviation too.": slopes * cause.std(),
        "That is still for one unit of the cause. Use its standard deviation too.": slopes / target.std(),
        "Use standard deviations, not variances.": slopes * ratio**2,
    }
    default_message = (
        "Return one value for each slope, rescaled by the spreads of the cause and of the target."
    )
    require_close(
        call_learner_function(function, slopes, cause, target), slopes * ratio, mistakes, default_message
    )
    return "These slopes have no units, so you can compare one cause with another."


@register_exercise("8.2")
def check_best_ridge(widget: InteractionExplorer) -> str:
    """Require a ridge whose rho is within RHO_TOLERANCE of the best in RIDGES, at theta 8."""
    result = get_widget_result(widget, "InteractionExplorer")
    if result.settings["theta"] != 8:
        raise IncorrectAnswerError("Put theta back to 8, and move only ridge.")
    survey = systems.five_species(200, noise=0.2)
    rho_by_ridge = {ridge: smap(survey, target="consumer 1", theta=8, ridge=ridge).rho for ridge in RIDGES}
    best_ridge = max(rho_by_ridge, key=lambda ridge: rho_by_ridge[ridge])
    if result.rho < rho_by_ridge[best_ridge] - RHO_TOLERANCE:
        hint = (
            "The slopes are still chasing noise: try more ridge."
            if result.settings["ridge"] < best_ridge
            else "The slopes are now too flat to help the forecast: try less ridge."
        )
        raise IncorrectAnswerError(f"Rho is {result.rho:.3f}, and can be higher. {hint}")
    estimated_slope = result.coefficients.iloc[:, 1].mean()
    true_slope = systems.five_species_jacobian(len(survey))["predator 1"].mean()
    return (
        f"Rho rises from {rho_by_ridge[0]:.3f} to {result.rho:.3f}. But the predator's mean slope is now "
        f"{estimated_slope:.2f}, and the truth is {true_slope:.2f}. "
        "The best forecasts need not have the right slopes."
    )


@register_exercise("8.3")
def check_slope_interpretation_choice(answer: object) -> str:
    mistakes = {
        "a": "Without predator 1 the skill stayed high, and a competitor looked like a helper.",
        "b": "Ridge pulls slopes towards zero. It cannot stand in for a species that nobody counted.",
    }
    require_choice(answer, "c", mistakes)
    return "The slope describes the forecast. To call it an interaction, you need the other players too."
