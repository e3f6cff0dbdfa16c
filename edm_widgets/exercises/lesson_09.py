"""Checkers of the exercises in lesson 9, "Multiview"."""

import math
from typing import TYPE_CHECKING

import numpy as np

from edm_widgets.data.systems import white_noise
from edm_widgets.exercises.grading import (
    IncorrectAnswerError,
    call_learner_function,
    get_widget_result,
    register_exercise,
    require_choice,
    require_close,
)

if TYPE_CHECKING:
    from edm_widgets import MultiviewExplorer


@register_exercise("9.1")
def check_multiview_average(function: object) -> str:
    """Require a function of (forecasts, skill, count) that averages the `count` most skilful views."""
    forecasts = white_noise(9 * 14).to_numpy().reshape(9, 14)
    skill = np.tanh(white_noise(9, seed=1).to_numpy())
    order = np.argsort(-skill)
    for count in 3, 5:
        answer = call_learner_function(function, forecasts, skill, count)
        best_forecasts = forecasts[order[:count]]
        if np.shape(answer) != forecasts[0].shape:
            raise IncorrectAnswerError(
                f"With {len(forecasts)} views and {forecasts.shape[1]} times, your answer has shape "
                f"{np.shape(answer)}. It needs one value for each time: check which axis you average over."
            )
        mistakes = {
            "Those are the worst views. Which end of the order do you want?": forecasts[order[-count:]],
            "The views are not in order, so use skill to pick them.": forecasts[:count],
            "That is the average of every view. Keep only the best count of them.": forecasts,
            "That is the top view alone. Average the best count of them.": best_forecasts[:1],
        }
        require_close(
            answer,
            best_forecasts.mean(axis=0),
            {hint: rows.mean(axis=0) for hint, rows in mistakes.items()}
            | {"That is the sum of the forecasts, not their average.": best_forecasts.sum(axis=0)},
            f"With count {count}, that is not the plain average of the {count} rows with the highest skill.",
        )
    return "The ranking decides who sits on the committee, and then each view has an equal vote."


@register_exercise("9.2")
def check_best_held_out_view(widget: MultiviewExplorer) -> str:
    """Require the averaged view with the highest held-out rho."""
    forecast = get_widget_result(widget, "MultiviewExplorer")
    ranking = forecast.ranking
    default_view_count = round(math.sqrt(len(ranking)))
    if forecast.settings["views"] != default_view_count:
        raise IncorrectAnswerError(
            f"Put “views averaged” back to {default_view_count}, and move “view drawn” instead."
        )
    if widget.rank > default_view_count:
        raise IncorrectAnswerError(
            f"View {widget.rank} is not among those averaged. Stay inside the green band."
        )
    skill = ranking["held_out_rho"]
    if widget.rank != skill.idxmax():
        if widget.rank == 1:
            raise IncorrectAnswerError(
                "View 1 is the best in the ranking, the grey line. Look at the blue dots instead."
            )
        raise IncorrectAnswerError(
            f"View {widget.rank} scores {skill[widget.rank]:.2f} held out. Another in the band is higher."
        )
    return (
        f"View {widget.rank} scores {skill.max():.2f}, and the top view {skill[1]:.2f}. But you needed the "
        f"held-out rows to find it, so report the skill of the average: {forecast.rho:.2f}."
    )


@register_exercise("9.3")
def check_reported_skill_choice(answer: object) -> str:
    mistakes = {
        "a": "That score is what made it the top view. Recall how far it fell for measles.",
        "b": "That uses the held-out rows to choose a view, like the cheat on white noise.",
        "d": "The peak uses the held-out rows to choose the number of views, so it flatters.",
    }
    require_choice(answer, "c", mistakes)
    return "Those rows chose nothing, so they can stand in for new data."
