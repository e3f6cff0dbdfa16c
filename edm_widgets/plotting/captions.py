"""Sentences that several widgets append to their captions. Each begins with a space."""

from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.embedding.remarks import collect_remarks


def format_caption_notes(*problems: ForecastProblem) -> str:
    """Return the notes on the settings that were chosen automatically, and on misleading data."""
    return "".join(f" {sentence}" for sentence in collect_remarks(*problems))


def format_hidden_coordinates_note(dimension_count: int) -> str:
    """Return a note if the states have more dimensions than the three that are drawn, and otherwise ""."""
    return f" Three of the {dimension_count} coordinates are drawn." if dimension_count > 3 else ""
