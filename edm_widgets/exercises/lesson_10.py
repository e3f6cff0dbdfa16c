"""Checkers of the exercises in lesson 10, "Convergent cross mapping"."""

from typing import TYPE_CHECKING

from edm_widgets.array_types import FloatArray
from edm_widgets.data.systems import coupled_logistic
from edm_widgets.exercises.grading import (
    IncorrectAnswerError,
    call_learner_function,
    get_widget_result,
    is_close,
    register_exercise,
    require_choice,
    require_close,
)
from edm_widgets.forecasting.simplex import simplex

if TYPE_CHECKING:
    from edm_widgets import CCMAnimator

TARGET_RHO, RHO_TOLERANCE = 0.5, 0.05


@register_exercise("10.1")
def check_cross_map_direction(function: object) -> str:
    """Require a function of (cause, effect) that returns the cross-map rho from the effect's states."""
    grazer, algae = coupled_logistic(500, y_on_x=0).to_numpy().T
    answer = call_learner_function(function, grazer, algae)
    if hasattr(answer, "rho"):
        raise IncorrectAnswerError("That is the whole forecast. Return only its rho.")

    def compute_rho(states: FloatArray, target: FloatArray, tp: int = 0) -> float:
        return simplex(states, target=target, E=2, tp=tp).rho

    reversed_hint = (
        "That is CCM read backwards: it tests whether the algae drive the grazer. Which one carries the mark?"
    )
    horizon_hint = "Cross mapping recovers the value at the same time as the state, so look at tp."
    self_map_hint = "That recovers a species from its own states. Name the other one with target=."
    expected, reversed_rho = compute_rho(algae, grazer), compute_rho(grazer, algae)
    if any(is_close(answer, compute_rho(series, series, tp)) for series in (grazer, algae) for tp in (0, 1)):
        raise IncorrectAnswerError(self_map_hint)
    mistakes = {
        reversed_hint: reversed_rho,
        f"{reversed_hint} {horizon_hint}": compute_rho(grazer, algae, 1),
        f"The direction is right, but that forecasts a step ahead. {horizon_hint}": compute_rho(
            algae, grazer, 1
        ),
    }
    require_close(
        answer, expected, mistakes, "That is not the cross-map rho. Use E=2 and every row, and do not round."
    )
    return (
        f"In the model that tried your function, only the grazer drives. Your way gives rho {expected:.2f}, "
        f"and the other way round gives {reversed_rho:.2f}."
    )


@register_exercise("10.2")
def check_weak_link_library_size(widget: CCMAnimator) -> str:
    """Require a library size at which the weak link has a mean rho near TARGET_RHO."""
    result = get_widget_result(widget, "CCMAnimator")
    if widget.direction != "y_drives_x":
        raise IncorrectAnswerError(
            "“x drives y” uses the states of y to recover x. Look at “show”, and at the panel titles."
        )
    if widget.tp != 0:
        raise IncorrectAnswerError("Put tp back to 0, and move “library” instead.")
    # Rounded as in the caption.
    strong_rho, weak_rho = (round(float(rho), 2) for rho in result.to_frame().iloc[-1])

    def is_near_target(rho: float) -> bool:
        return round(abs(rho - TARGET_RHO), 2) <= RHO_TOLERANCE

    if not is_near_target(weak_rho):
        if is_near_target(strong_rho):
            raise IncorrectAnswerError(
                f"It is “x drives y” that has a skill of {strong_rho:.2f} here. Follow the other curve."
            )
        direction = "larger" if weak_rho < TARGET_RHO else "smaller"
        raise IncorrectAnswerError(
            f"With {widget.size} states, “y drives x” has a mean skill of {weak_rho:.2f}. "
            f"Try a {direction} library."
        )
    curve = result.to_frame().iloc[:, 0]
    return (
        f"The weak link needs about {widget.size} states for this skill. The strong link reached it "
        f"with about {(curve - weak_rho).abs().idxmin()}."
    )


@register_exercise("10.3")
def check_ccm_interpretation_choice(answer: object) -> str:
    mistakes = {
        "a": "That is CCM read backwards. Whose states did the recovering? That species carries the mark.",
        "b": "The direction is right, but can poor skill rule a link out? Recall what noise did to one.",
        "d": "That would need skill that converges in both directions, and here only one does.",
    }
    require_choice(answer, "c", mistakes)
    return "The effect recovers the cause, and a flat curve leaves the other direction open."
