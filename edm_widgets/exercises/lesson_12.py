"""Checkers of the exercises in lesson 12, "Your own data"."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from edm_widgets.data import systems
from edm_widgets.exercises.grading import (
    IncorrectAnswerError,
    call_learner_function,
    is_close,
    register_exercise,
    require_close,
)
from edm_widgets.preprocessing.transform import transform

if TYPE_CHECKING:
    from edm_widgets import Workbench

SERIES_LENGTH = 200
PROCESS_BY_COLUMN = {"A": "season", "B": "walk", "C": "chaos", "D": "linear"}
HINTS = {
    "season": "Does it have a fixed cycle? Read the season line of edm.describe.",
    "walk": "Does it keep returning to one level? Read the trend line of edm.describe.",
    "chaos": "Does the S-map beat the linear model? Read the verdict of edm.nonlinearity_test.",
    "linear": "Spikes are not evidence of chaos. Read the verdict of edm.nonlinearity_test.",
}


def build_unlabelled_series() -> pd.DataFrame:
    """Return the series of exercise 12.3, each scaled to mean 50 and standard deviation 10."""
    series_by_process = {
        "season": systems.seasonal_pair(SERIES_LENGTH, noise=1.0, seed=1).x,
        "walk": systems.random_walk(SERIES_LENGTH, seed=1),
        "chaos": systems.tent(SERIES_LENGTH, noise=0.3, seed=1),
        "linear": (4 + systems.autoregressive(SERIES_LENGTH, 0.6, seed=1))
        ** 3,  # linear noise on a skewed scale
    }
    table = pd.DataFrame(
        {column: series_by_process[process] for column, process in PROCESS_BY_COLUMN.items()}
    )
    return (50 + 10 * (table - table.mean()) / table.std()).round(2)


@register_exercise("12.1")
def check_log_growth_rates(function: object) -> str:
    """Require a function that returns the log differences of counts, with NaN first and around a gap."""
    counts = np.array([20, 40, 30, np.nan, 90, 45, 60, 15])
    is_observed = ~np.isnan(counts)
    expected = transform(counts, "log difference")
    rates_across_gap = np.full(len(counts), np.nan)
    rates_across_gap[is_observed] = transform(counts[is_observed], "log difference")
    dropped_gap_hint = (
        "The missing count has been dropped, so one rate spans the gap. Leave the NaN where it is."
    )
    mistakes = {
        "There is one value too few. The first month has no rate, so begin with np.nan.": expected[1:],
        "These are changes in the counts. Take logs first.": transform(counts, "difference"),
        "Each rate sits one month early. It belongs to the later of its two months.": np.roll(expected, -1),
        "The signs are reversed. Subtract the earlier month from the later one.": -expected,
        "Use the natural log, np.log.": expected / np.log(10),
        dropped_gap_hint: rates_across_gap[is_observed],
        "One rate spans the gap. The month after a missing count has no rate.": rates_across_gap,
    }
    default_message = "Each value should be the log of this month's count, less the log of last month's."
    rates = call_learner_function(function, counts)
    if (
        np.shape(rates) == expected.shape
        and is_close(rates[1:], expected[1:])
        and not is_close(rates, expected)
    ):
        raise IncorrectAnswerError(
            "Only the first value is wrong. That month has none before it, so its rate is np.nan."
        )
    require_close(rates, expected, mistakes, default_message)
    return 'One missing count costs two rates. This is edm.transform(counts, "log difference").'


@register_exercise("12.2")
def check_pond_preprocessing(workbench: Workbench) -> str:
    """Require the missing-value code handled, nitrate detrended, hydra dropped and no other change."""
    if type(workbench).__name__ != "Workbench":
        raise IncorrectAnswerError("Pass the Workbench itself, by the name that the lesson gave it.")
    transforms = {name: (workbench.transforms or {}).get(name, "none") for name in workbench.variables or []}
    if not {"bosmina", "daphnia", "nitrate"} <= set(transforms):
        raise IncorrectAnswerError(
            "Keep bosmina, daphnia and nitrate from the pond's file: each of them can be used."
        )
    declared_codes = {str(code).strip() for code in np.atleast_1d(workbench.missing)}
    if workbench.keep_codes and not {"-999", "-999.0"} & declared_codes:
        raise IncorrectAnswerError(
            "The lost samples still count as animals. Look at the outliers of daphnia."
        )
    if transforms["nitrate"] in ("none", "log"):
        raise IncorrectAnswerError(
            "Nitrate still climbs, so its states do not recur. See what the table advises."
        )
    if "hydra" in transforms:
        raise IncorrectAnswerError("One variable is mostly zeros, and no transform can mend that.")
    if any(transforms[name] != "none" for name in ("bosmina", "daphnia")):
        raise IncorrectAnswerError(
            "Bosmina and daphnia need no transform. Change only what you have a reason to change."
        )
    return "Each change has a reason that you could give before seeing any verdict."


@register_exercise("12.3")
def check_series_classification(answer: object) -> str:
    """Require a mapping equal to PROCESS_BY_COLUMN."""
    if not isinstance(answer, Mapping) or set(answer) != set(PROCESS_BY_COLUMN):
        raise IncorrectAnswerError("Answer with a dictionary whose keys are 'A', 'B', 'C' and 'D'.")
    classification = {column: str(answer[column]).strip().lower() for column in PROCESS_BY_COLUMN}
    if not set(classification.values()) <= set(HINTS):
        raise IncorrectAnswerError(f"Give each series one of {', '.join(map(repr, sorted(HINTS)))}.")
    if incorrect_columns := [
        column for column, process in PROCESS_BY_COLUMN.items() if classification[column] != process
    ]:
        raise IncorrectAnswerError(
            " ".join(
                f"Look again at {column}. {HINTS[PROCESS_BY_COLUMN[column]]}" for column in incorrect_columns
            )
        )
    return "Now compare their simplex skill: the one that is easiest to forecast is not the chaotic one."
