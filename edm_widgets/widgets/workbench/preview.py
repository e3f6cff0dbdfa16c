"""The HTML preview of a file: its first lines beside the table that was read from them."""

from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd

from edm_widgets.data.time_index import format_time
from edm_widgets.io.loader import Sheet
from edm_widgets.scene.text import shorten_name
from edm_widgets.widgets.workbench.load_state import LoadState

PREVIEW_ROW_COUNT = 5
PREVIEW_COLUMN_COUNT = 12
MAX_LINE_LENGTH = 160
MAX_CELL_LENGTH = 26


def format_preview(state: LoadState, variables: Sequence[str]) -> str:
    """Return the preview, the reader's notes, and the reason for each column that is not in `variables`.

    A source that is not a file has only the notes.
    """
    if not state.is_file:
        return _format_notes([] if state.frame is None else state.frame.attrs.get("account", []))
    panes, notes = [], []
    if state.sheet is not None:
        first_line = state.parsed.first_line if state.parsed else 1
        panes.append(_format_pane("The file", _format_file_lines(state.sheet, first_line)))
    frame = state.indexed_frame if state.frame is None else state.frame
    if frame is not None:
        panes.append(_format_pane("What was read", _format_table_head(frame)))
        notes += frame.attrs.get("account", [])
    notes += [
        f"{name!r} is left out: {reason or 'it is not chosen in the menus above'}."
        for name, reason in state.exclusion_reasons.items()
        if name not in (*variables, *state.group_columns)
    ]
    return f'<div class="edm-two-columns">{"".join(panes)}</div>{_format_notes(notes)}'


def _format_notes(notes: list[str]) -> str:
    items = "".join(f"<li>{escape(note)}</li>" for note in notes)
    return items and f"<ul>{items}</ul>"


def _format_pane(title: str, content: str) -> str:
    return f'<div><b>{title}</b><div class="edm-scroll">{content}</div></div>'


def _format_file_lines(sheet: Sheet, first_line: int) -> str:
    """Return the opening lines and those around `first_line`, where the table begins, eliding the rest."""
    line_indices = {
        *range(PREVIEW_ROW_COUNT + 1 if first_line < 4 else 3),
        *range(max(0, first_line - 2), first_line + PREVIEW_ROW_COUNT),
    }
    lines = []
    for index in sorted(index for index in line_indices if index < len(sheet)):
        if index and index - 1 not in line_indices:
            lines.append("   ⋮")
        lines.append(f"<i>{index + 1:4}</i>  {escape(sheet.get_line(index)[:MAX_LINE_LENGTH])}")
    return "<pre>" + "\n".join(lines) + "</pre>"


def _format_table_head(frame: pd.DataFrame) -> str:
    head = frame.iloc[:PREVIEW_ROW_COUNT, :PREVIEW_COLUMN_COUNT]
    header = _format_table_row("th", [frame.index.name or "row", *head])
    body = "".join(_format_table_row("td", cells) for cells in head.itertuples())
    return f"<table>{header}{body}</table>"


def _format_table_row(tag: str, cells: Iterable[object]) -> str:
    texts = ("" if pd.isna(cell) else shorten_name(format_time(cell), MAX_CELL_LENGTH) for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"
