"""Checkers of the exercises in lesson 6, "Honest skill"."""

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
from edm_widgets.forecasting.simplex import simplex

if TYPE_CHECKING:
    from edm_widgets import NeighbourHighlighter


@register_exercise("6.1")
def check_persistence_skill(function: object) -> str:
    """Require a function of (x, tp) that returns the rho of the persistence forecast."""
    x = datasets.nino().to_numpy()

    def compute_rho(tp: int) -> float:
        return float(np.corrcoef(x[:-tp], x[tp:])[0, 1])

    for tp in 6, 3, 1:
        answer = call_learner_function(function, x, tp)
        if np.ndim(answer):
            raise IncorrectAnswerError(
                "Return one number. np.corrcoef gives a table: pick the entry at [0, 1]."
            )
        mistakes = {
            "You compared each value with itself. The outcome comes tp steps after the forecast.": 1.0,
            "That is the skill one step ahead, whatever tp is. Use tp in both slices.": compute_rho(1),
            "np.roll wraps the end of the series round to its start. Use slices.": np.corrcoef(
                x, np.roll(x, tp)
            )[0, 1],
        }
        require_close(
            answer, compute_rho(tp), mistakes, "Correlate each value with the one that comes tp steps later."
        )
    return (
        "On the Niño series, "
        f"persistence scores {compute_rho(1):.2f} one month ahead and {compute_rho(6):.2f} six months "
        "ahead. Each horizon has its own baseline."
    )


@register_exercise("6.2")
def check_theiler_window(widget: NeighbourHighlighter) -> str:
    """Require the smallest Theiler window that prevents overlap: (E - 1) * tau + tp."""
    result = get_widget_result(widget, "NeighbourHighlighter")
    E, tau, tp, theiler = (result.settings[name] for name in ("E", "tau", "tp", "theiler"))
    if (E, tau, tp) != (8, 2, 6):
        raise IncorrectAnswerError("Put E back to 8, tau to 2 and tp to 6, and move only theiler.")
    if widget.theiler is None:
        raise IncorrectAnswerError(f"That is the automatic window, of {theiler}. Set theiler yourself.")
    span = (E - 1) * tau
    mistakes = {
        "There is no window yet, so the months either side can be neighbours. Move theiler.": 0,
        "That covers the lags, but the stretch runs on to the outcome.": span,
        "That covers the steps to the outcome, but the stretch also reaches back over the lags.": tp,
        "The lags are tau steps apart, so they reach further back than that.": E - 1 + tp,
        "Nearly. The first of the E values is the present, so count the gaps between them.": E * tau + tp,
    }
    default_message = (
        "Stretches can still overlap. Count the steps from the oldest lag to the outcome."
        if theiler < span + tp
        else "That is safe, but a smaller window also prevents any overlap."
    )
    require_close(theiler, span + tp, mistakes, default_message)
    without_window = simplex(datasets.nino(), E=E, tau=tau, tp=tp, theiler=0)
    return (
        f"Rho falls from {without_window.rho:.2f} to {result.rho:.2f}, and persistence scores "
        f"{result.persistence.rho:.2f}. Without the window, simplex seemed to win."
    )


@register_exercise("6.3")
def check_autocorrelated_skill_choice(answer: object) -> str:
    mistakes = {
        "a": "A wider search gives luck more chances, and does not say where the present skill comes from.",
        "b": "Smoothing makes each day more like the next. Remember what it did to white noise.",
    }
    require_choice(answer, "c", mistakes)
    return "Daily biomass changes slowly, so neighbours in time, or persistence alone, could give that rho."
