"""The sentences that follow a result's summary: automatic choices, masked codes and data warnings."""

from edm_widgets.embedding.problem import ForecastProblem

MAX_ARTEFACT_WARNINGS = 2  # `describe` lists all of them


def collect_remarks(*problems: ForecastProblem) -> list[str]:
    """Return the distinct automatic choices, missing-code notes and artefact warnings of `problems`."""
    warnings = dict.fromkeys(warning for problem in problems for warning in problem.setup.artefact_warnings)
    notes = dict.fromkeys(note for problem in problems for note in problem.setup.notes)
    return [*format_automatic_choices(*problems), *notes, *list(warnings)[:MAX_ARTEFACT_WARNINGS]]


def format_automatic_choices(*problems: ForecastProblem) -> list[str]:
    """Return sentences on automatic Theiler windows and within-replicate rho, without scanning the data."""
    sentences = []
    windows = sorted({problem.theiler for problem in problems if problem.is_theiler_automatic})
    if len(windows) == 1 and windows[0]:
        sentences.append(f"A Theiler window of {windows[0]} was chosen from the data.")
    elif len(windows) > 1:
        sentences.append(f"Theiler windows of {windows[0]} to {windows[-1]} were chosen from the data.")
    if any(problem.setup.is_scored_within_replicates for problem in problems):
        sentences.append("Rho is within replicates, so their different means earn nothing.")
    return sentences
