"""An axis whose coordinates are row indices, and whose ticks are labelled with times."""

import numpy as np
import pandas as pd

from edm_widgets.data.time_index import format_time
from edm_widgets.data.timeline import Timeline
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.elements import Axis

PADDING = 0.015  # fraction of the range, at each end


def build_time_axis(timeline: Timeline, first_row: int, last_row: int, tick_count: int = 5) -> Axis:
    """Return an axis over rows `first_row` to `last_row`. Data with replicates get row numbers as labels.

    The axis has no formatter, because tooltips take a point's time from its layer's `rows`.
    """
    if timeline.groups is not None or first_row == last_row:
        label = "row (replicates end to end)" if timeline.groups is not None else timeline.name
        axis = build_axis(
            label, first_row, last_row, padding=PADDING, integer_ticks=True, tick_count=tick_count
        )
        return axis._replace(formatter=None)
    row_span = last_row - first_row
    limits = timeline.get_times([first_row, first_row], np.array([0, row_span]))
    if isinstance(limits, pd.DatetimeIndex) and (limits[1] - limits[0]).days > 3 * 366:
        limits = pd.Index(limits.year + (limits.day_of_year - 1) / 365.25)  # decimal years
    if limits.dtype.kind in "iuf":
        axis = build_axis(
            "", *limits, padding=0, integer_ticks=limits[1] - limits[0] > 3, tick_count=tick_count
        )
        ticks = {first_row + axis.normalise(time) * row_span: text for time, text in axis.ticks.items()}
    else:
        ticks = _build_calendar_ticks(timeline, first_row, last_row)
    margin = PADDING * max(row_span, 1)
    return Axis(timeline.name, first_row - margin, last_row + margin, ticks, formatter=None)


def _build_calendar_ticks(timeline: Timeline, first_row: int, last_row: int) -> dict[float, str]:
    """Return up to three ticks for dates, periods or durations, in a format that suits the span."""
    offsets = np.unique(np.rint((last_row - first_row) * np.array([0.15, 0.5, 0.85]))).astype(int)
    times = timeline.get_times(np.full(len(offsets), first_row), offsets)
    positions = (first_row + offsets).astype(float)
    texts = [format_time(time) for time in times]
    if isinstance(times, pd.DatetimeIndex) and not times.is_normalized and len(times) > 1:
        span = times[-1] - times[0]
        if span.days >= 5:  # label dates only, and move each tick back to its midnight
            local_times = times.tz_localize(None)
            positions -= ((local_times - local_times.normalize()) / span).to_numpy() * (
                offsets[-1] - offsets[0]
            )
            date_format = "%Y-%m-%d"
        else:
            date_format = "%d %b %H:%M" if span.total_seconds() > 3600 else "%H:%M:%S"
        texts = list(times.strftime(date_format))
    return dict(zip(positions.tolist(), texts, strict=True))
