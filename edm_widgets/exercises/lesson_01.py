"""Checkers of the exercises in lesson 1, "States and attractors"."""

from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from edm_widgets.data import systems
from edm_widgets.exercises.grading import (
    IncorrectAnswerError,
    call_learner_function,
    get_widget_result,
    register_exercise,
    require_close,
)

if TYPE_CHECKING:
    from edm_widgets import AttractorViewer


@register_exercise("1.1")
def check_false_neighbour_time(viewer: AttractorViewer) -> str:
    """Require a `time` at which x is within 1 of its value at time 34, and is falling."""
    states = get_widget_result(viewer, "AttractorViewer")
    if (viewer.E, states.shape[1]) != (1, 3):
        raise IncorrectAnswerError("Put E back to 1, so that a state is x, y and z at one time.")
    x, time, reference_time = states[:, 0], viewer.time, 34
    if time == reference_time:
        raise IncorrectAnswerError(
            f"The widget is still at time {reference_time}. Move the time slider, and run this cell again."
        )
    if abs(x[time] - x[reference_time]) > 1:
        direction = "high" if x[time] > x[reference_time] else "low"
        raise IncorrectAnswerError(
            f"At time {time}, x is too {direction}: {x[time]:.2f}, "
            f"against {x[reference_time]:.2f} at time {reference_time}."
        )
    if time + 1 == len(x) or x[time + 1] >= x[time]:
        raise IncorrectAnswerError(
            "The value of x is close enough, but it is not lower one step later. Look after a peak."
        )
    return (
        f"The values of x differ by only {abs(x[time] - x[reference_time]):.2f}, "
        f"but the states are {np.linalg.norm(states[time] - states[reference_time]):.2f} apart."
    )


@register_exercise("1.2")
def check_euclidean_distance(function: object) -> str:
    """Require a function of two states that returns their Euclidean distance."""
    for a, b in np.array([[1.0, 7, 3], [4, 2, 9]]), np.array([[2.0, -1, 0, 5, 3], [6, 1, -3, 4, 8]]):
        differences = a - b
        try:
            answer = call_learner_function(function, a, b)
        except TypeError as error:
            if "bitwise_xor" not in str(error):
                raise
            raise IncorrectAnswerError("In Python, ^ is not a power. Write ** 2 to square.") from error
        require_close(
            answer,
            np.linalg.norm(differences),
            {
                "That is the squared distance. One step remains.": (differences**2).sum(),
                "That adds the sizes of the differences. Take the root after adding.": abs(differences).sum(),
                "Differences of opposite sign are cancelling. Square each before adding.": abs(
                    differences.sum()
                ),
                "That is a number for each coordinate. Add up the squares first.": abs(differences),
                "That uses only the first coordinate, the shadow. Use them all.": abs(differences[0]),
                "That works for three coordinates, but a state may have more.": np.linalg.norm(
                    differences[:3]
                ),
            },
            "Try it on np.array([0, 0]) and np.array([3, 4]), which are 5 apart.",
        )
    return "This is the Euclidean distance, and it works for any number of coordinates."


@register_exercise("1.3")
def check_divergence_time(answer: object) -> str:
    """Require the step, to within 100, at which Lorenz trajectories 1e-12 apart diverge."""
    if not isinstance(answer, Real) or not float(answer) > 0:
        raise IncorrectAnswerError("Give one positive number: a time, in steps from the start.")
    states = systems.lorenz(n=1000).to_numpy()

    def find_divergence_time(error: float) -> int:
        perturbed = systems.lorenz(n=1000, start=np.add(states[0], [error, 0, 0]).tolist()).to_numpy()
        return int(np.argmax(np.linalg.norm(perturbed - states, axis=1) > 5))

    estimate = float(answer)
    baseline_time = find_divergence_time(1e-9)
    expected = find_divergence_time(1e-12)
    if estimate <= baseline_time:
        raise IncorrectAnswerError(
            f"The larger error already lasted until time {baseline_time}. Count from the start of the run."
        )
    if estimate > 10 * expected:
        raise IncorrectAnswerError("Did a thousand times the accuracy last a thousand times as long before?")
    if abs(estimate - expected) > 100:
        direction = "late" if estimate > expected else "early"
        raise IncorrectAnswerError(
            f"That is too {direction}. Look at the differences between the three times, not their ratios."
        )
    extra_steps = expected - baseline_time
    return f"They part at time {expected}: a thousand times the accuracy buys {extra_steps} more steps."
