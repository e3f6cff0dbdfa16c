"""Checkers of the exercises in lesson 15, "Is it chaotic?"."""

import numpy as np

from edm_widgets.exercises.grading import call_learner_function, register_exercise, require_close


@register_exercise("15.1")
def check_lyapunov_exponent(function: object) -> str:
    """Require a function of slopes that returns mean(log(abs(slopes)))."""
    slopes = np.array([3.0, -0.5, 2.0, -1.8, 0.1, 4.0])
    log_slopes = np.log(np.abs(slopes))
    mistakes = {
        "A negative slope has no log. Take the sizes first, with np.abs.": np.nan,
        "That is the log of the mean slope. Slopes multiply, so take logs before the mean.": np.log(
            np.abs(slopes).mean()
        ),
        "That is the growth over the whole path. Divide by its steps.": log_slopes.sum(),
        "Use the natural log, np.log.": log_slopes.mean() / np.log(10),
    }
    with np.errstate(invalid="ignore"):
        actual = call_learner_function(function, slopes)
    require_close(
        actual, log_slopes.mean(), mistakes, "Return one number: the mean of the logs of the slopes' sizes."
    )
    return "One nearly flat step undoes several steep ones, which the plain mean slope would hide."


@register_exercise("15.2")
def check_predictability_horizon(answer: object) -> str:
    """Require the time in which an error grows 25-fold, with a Lyapunov exponent of 0.25."""
    mistakes = {
        "That is the time for the error to grow 2.7-fold. It must grow 25-fold.": 4,
        "The error is multiplied each year, not added to. Take the log of 25.": 100,
        "Divide by the exponent: a smaller one gives more time.": np.log(25) * 0.25,
        "Use the natural log, np.log.": np.log10(25) / 0.25,
    }
    require_close(
        answer, np.log(25) / 0.25, mistakes, "Solve 0.02 * exp(0.25 * years) = 0.5.", tolerance=0.15
    )
    return "Halving the error of the count would add under three years."
