"""Checkers of the exercises in lesson 3, "Simplex projection"."""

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
    from edm_widgets import NeighbourHighlighter


@register_exercise("3.1")
def check_nearest_neighbour_forecast(function: object) -> str:
    """Require a function of (x, t) that returns the leave-one-out nearest-neighbour forecast."""
    x = white_noise(60).to_numpy(copy=True)
    origins = np.arange(0, 59, 4)
    x[-1] = 100  # an outlier is no state's neighbour, so the last row is tested separately
    differences = x[:-1] - x[origins, None]
    differences[np.arange(len(origins)), origins] = np.inf
    nearest = np.abs(differences).argmin(axis=1)
    require_close(
        [call_learner_function(function, x, t) for t in origins.tolist()],
        x[nearest + 1],
        {
            "Your function forecasts pure noise perfectly, so it has seen the answer. The point is still in "
            "its own library: which row is closest to row t?": x[origins + 1],
            "You return x[t] itself. The point is still in its own library, and a forecast needs what came "
            "after the neighbour.": x[origins],
            "That is the neighbour's own value. What happened one step after it?": x[nearest],
            "You found the right neighbour, but looked one step back from it.": x[nearest - 1],
            "That is a row number. Return a value of the series.": nearest + 1,
            "That is the neighbour's row number. Return the value that followed it.": nearest,
            "You pick the lowest value, not the closest. Can a distance be negative?": x[
                differences.argmin(axis=1) + 1
            ],
        },
        "Return one number: the value that followed the closest other value. If you deleted row t from the "
        "array, remember that every later row has moved up by one.",
    )
    x[-1] = x[0]
    last_row_hint = (
        "When the closest value is the last one, nothing follows it. Keep the last row out of the library."
    )
    try:
        require_close(call_learner_function(function, x, 0), x[nearest[0] + 1], {}, last_row_hint)
    except IndexError:
        raise IncorrectAnswerError(last_row_hint) from None
    return "The origin stays out of its own library, and so does the row with no outcome."


@register_exercise("3.2")
def check_dominant_neighbour(widget: NeighbourHighlighter) -> str:
    """Require an origin at which one neighbour has a weight over 0.9, with E = 2."""
    if get_widget_result(widget, "NeighbourHighlighter").settings["E"] != 2:
        raise IncorrectAnswerError("Put E back to 2, so that three neighbours share the weight.")
    weight = widget.neighbours.weights.max()
    if weight <= 0.9:
        raise IncorrectAnswerError(
            f"At row {widget.selected} the largest weight is {weight:.3f}. Look for a row whose nearest "
            "neighbour is much closer than the other two."
        )
    return f"One neighbour has {weight:.2f} of the weight, so the forecast inherits its measurement error."


@register_exercise("3.3")
def check_extrapolation_choice(answer: object) -> str:
    require_choice(
        answer,
        "b",
        {
            "a": "Simplex does not extend a trend. Can an average be larger than all the values in it?",
            "c": "Some states are always the nearest, however far away they are. What is done with them?",
        },
    )
    return "The forecast is an average of outcomes in the library, however poor the analogies are."
