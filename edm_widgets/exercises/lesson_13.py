"""Checkers of the exercises in lesson 13, "Many short series"."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.reproducible_math import Random
from edm_widgets.exercises.grading import call_learner_function, register_exercise, require_close


def _compute_rho(first: FloatArray, second: FloatArray) -> float:
    return float(np.corrcoef(first.ravel(), second.ravel())[0, 1])


@register_exercise("13.1")
def check_within_replicate_correlation(function: object) -> str:
    """Require a function of (predicted, observed) that correlates them after removing each row's mean."""
    signal, noise = Random(0).normal(2, 5, 9)
    levels = 3 * np.arange(5)[:, None]
    predicted, observed = levels + signal, levels + 0.5 * signal + noise
    centred_predicted, centred_observed = (
        values - values.mean(axis=1, keepdims=True) for values in (predicted, observed)
    )
    centred_by_year = (values - values.mean(axis=0) for values in (predicted, observed))
    one_sided_hint = "Only one of the two has lost its plots' means. Take them off both."
    mistakes = {
        "That is the pooled correlation, which still rewards knowing the plot.": _compute_rho(
            predicted, observed
        ),
        "That takes off each year's mean. The plots are the rows, so average along axis 1.": _compute_rho(
            *centred_by_year
        ),
        one_sided_hint: _compute_rho(centred_predicted, observed),
        f"{one_sided_hint} The forecasts still have theirs.": _compute_rho(predicted, centred_observed),
    }
    default_message = (
        "Return one number: the correlation of the two arrays, flattened, once each row's mean is off."
    )
    require_close(
        call_learner_function(function, predicted, observed),
        _compute_rho(centred_predicted, centred_observed),
        mistakes,
        default_message,
    )
    return "A forecast's `within.rho` does the same."


@register_exercise("13.2")
def check_library_size(answer: object) -> str:
    """Require the number of library states in 30 plots of 8 years, with E = 3."""
    mistakes = {
        "That is every count. The first two years of each plot have no complete state.": 240,
        "The last year of each plot has a state, but no outcome.": 180,
        "That joins the plots end to end. Each one loses its own edges.": 237,
        "That is for one plot. There are 30.": 5,
    }
    require_close(
        answer, 150, mistakes, "Count the years of one plot that have two before them and one after."
    )
    return "Three of every eight counts are lost at the edges, so longer records beat more plots."
