"""Checkers of the exercises in lesson 11, "When CCM misleads"."""

from typing import TYPE_CHECKING

from edm_widgets.data import systems
from edm_widgets.exercises.grading import (
    IncorrectAnswerError,
    call_learner_function,
    get_widget_result,
    register_exercise,
    require_choice,
    require_close,
)

if TYPE_CHECKING:
    from edm_widgets import LagExplorer


@register_exercise("11.1")
def check_seasonal_anomalies(function: object) -> str:
    """Require a function that subtracts each calendar month's mean from a monthly series."""
    years = 10 + systems.seasonal_pair(60, seed=1).x.to_numpy().reshape(-1, 12)
    expected = years - years.mean(axis=0)
    mistakes = {
        "That removes one mean from all the values, so the cycle is still there.": years - years.mean(),
        "That removes each year's mean. Average over the years, for each month.": (
            years - years.mean(axis=1, keepdims=True)
        ),
        "That is the average cycle itself. Subtract it from the values.": years - expected,
        "The signs are reversed: a warm January should be positive.": -expected,
    }
    require_close(
        call_learner_function(function, years.ravel()),
        expected.ravel(),
        {hint: value.ravel() for hint, value in mistakes.items()}
        | {"The values are right, but they are still a table. Flatten it with .ravel().": expected},
        "Return one value for each month given: that value, less the mean for its calendar month.",
    )
    return "Seasonal surrogates keep the part that you removed, and scramble the part that is left."


@register_exercise("11.2")
def check_peak_lag(widget: LagExplorer) -> str:
    """Require the tp at which the cross-map skill of "x drives y" peaks."""
    scans = get_widget_result(widget, "LagExplorer")
    peak_lag, reverse_peak_lag = scans.x_drives_y.best, scans.y_drives_x.best
    if widget.tp > 0:
        raise IncorrectAnswerError("A positive tp reads the cause after its effect. Look in the past.")
    if widget.tp == 0:
        raise IncorrectAnswerError(
            "At tp 0 this link is all but invisible. Follow the curve for 'x drives y' to its top."
        )
    if widget.tp == reverse_peak_lag != peak_lag:
        raise IncorrectAnswerError("That is the peak of the other direction, 'y drives x'. Check the legend.")
    if widget.tp != peak_lag:
        raise IncorrectAnswerError("The curve for 'x drives y' is higher at another lag.")
    return (
        f"The effect takes {-peak_lag} steps to arrive: the usual one, and an extra delay of {-peak_lag - 1}."
    )


@register_exercise("11.3")
def check_seasonal_null_choice(answer: object) -> str:
    require_choice(
        answer,
        "c",
        {
            "a": "Shuffling destroys the season, so beating shuffles shows no more than a shared season.",
            "b": "Skill converged for the two unconnected seasonal series as well.",
            "d": "A flawed test is no evidence against a link. Rain may well matter.",
        },
    )
    return "The null must keep the season. Even then, a hidden driver would remain possible."
