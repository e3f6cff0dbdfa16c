"""The course's exercises. `check` grades an answer, and `mystery` generates the capstone project."""

from importlib import import_module

from edm_widgets.exceptions import InvalidInputError
from edm_widgets.exercises.capstone import mystery
from edm_widgets.exercises.grading import CHECKERS, Feedback, grade_answer

__all__ = ["check", "mystery"]


def check(name: str, answer: object) -> Feedback:
    """Grade the answer to a course exercise. An incorrect answer gets a hint, and never raises.

    Parameters
    ----------
    name : str
        The lesson and exercise numbers, such as "2.1".
    answer : object
        What the exercise asks for: a number, a choice, a function or a widget. None or `...` means
        that it has not been attempted.

    Returns
    -------
    Feedback
        Has the exercise's `name`, the boolean `passed`, and the `message` that it prints.

    Raises
    ------
    InvalidInputError
        If no exercise has that name.

    Examples
    --------
    >>> edm.exercises.check("2.1", None)
    Exercise 2.1: not tried yet. ...
    """
    lesson = str(name).partition(".")[0]
    if lesson.isdigit() and int(lesson) <= 16:
        import_module(f".lesson_{int(lesson):02d}", __name__)
    if name not in CHECKERS:
        raise InvalidInputError(
            f"There is no exercise {name!r}. Names look like '2.1': the lesson, then the exercise."
        )
    return grade_answer(name, answer)
