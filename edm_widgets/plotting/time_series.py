"""Lines and panels that plot variables against time."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.table import Table
from edm_widgets.data.timeline import Timeline
from edm_widgets.plotting.time_axis import build_time_axis
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.elements import Annotations, Axis, Layer, Line, LineStyle, Panel
from edm_widgets.scene.text import shorten_name

VISIBLE_ROW_COUNT = 120  # the number of time steps that one panel can resolve


def get_visible_rows(current_row: int, row_count: int, width: int = VISIBLE_ROW_COUNT) -> IntArray:
    """Return a window of `width` rows that contains `current_row`. It scrolls in jumps of half its width."""
    stride = width // 2
    first_row = max(0, min((current_row - width // 3) // stride * stride, row_count - width))
    return np.arange(first_row, min(first_row + width, row_count))


def insert_breaks(timeline: Timeline, rows: IntArray) -> IntArray:
    """Insert -1 into `rows` wherever they skip a time step or cross into another replicate."""
    return np.insert(rows, np.flatnonzero(np.diff(timeline.step_indices[rows]) != 1) + 1, -1)


def build_series_line(
    timeline: Timeline,
    rows: IntArray,
    values: FloatArray,
    colour: str,
    label: str = "",
    **style: Unpack[LineStyle],
) -> Line:
    """Return a line of `values[rows]` against `rows`, broken at time gaps and between replicates."""
    rows = insert_breaks(timeline, rows)
    x, y = (np.where(rows < 0, np.nan, coordinate) for coordinate in (rows, values[rows]))
    return Line(x, y, colour, label, rows=rows, **style)


def build_series_panel(title: str, table: Table, rows: IntArray | None = None, colour: str = "grey") -> Panel:
    """Plot the table's first variable against time, over `rows` or by default all rows."""
    values, timeline = table.values[0], table.timeline
    rows = np.arange(len(values)) if rows is None else rows
    line = build_series_line(timeline, rows, values, colour, size=1 if len(rows) > VISIBLE_ROW_COUNT else 1.5)
    x_axis = build_time_axis(timeline, rows[0], rows[-1])
    y_axis = build_axis(shorten_name(table.names[0]), values, tick_count=4)
    return Panel(title, x_axis, y_axis, {"series": line}, timeline=timeline)


def stack_series(values: FloatArray) -> FloatArray:
    """Min-max scale each variable of a (variables, rows) array, and offset variable i to around y = -i."""
    low, high = np.nanmin(values, axis=1, keepdims=True), np.nanmax(values, axis=1, keepdims=True)
    scaled = (values - low) / np.where(high > low, high - low, 1)
    return 0.7 * (scaled - 0.6) - np.arange(len(values))[:, None]


def build_stacked_panel(
    title: str,
    timeline: Timeline,
    rows: IntArray,
    stacked: FloatArray,
    names: Sequence[str],
    colours: Sequence[str],
) -> Panel:
    """Plot `stacked`, the result of `stack_series`, with each variable's name above its line."""
    layers: dict[str, Layer] = {
        f"series {i}": build_series_line(timeline, rows, values, colours[i], size=1.5)
        for i, values in enumerate(stacked)
    }
    texts = [shorten_name(name) for name in names]
    layers["series names"] = Annotations(
        rows[0], 0.4 - np.arange(len(names)), texts=texts, colours=colours[: len(names)], gap=0
    )
    y_axis = Axis("", 0.5 - len(names), 0.5, {})
    return Panel(title, build_time_axis(timeline, rows[0], rows[-1]), y_axis, layers, timeline=timeline)
