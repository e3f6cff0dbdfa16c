"""Turn a data source into a time-indexed frame, with the code that reproduces it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from edm_widgets.data import datasets
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.io.code_masking import CODE_NOTES, MissingCodeMasker
from edm_widgets.io.dates import TimeOptions
from edm_widgets.io.loader import Sheet, open_sheet
from edm_widgets.io.parser import ParsedTable, resolve_column_names
from edm_widgets.io.reader import build_time_indexed_frame
from edm_widgets.io.reshape import pivot_long_table
from edm_widgets.io.time_column import assign_time_roles, find_time_candidates, select_time_index
from edm_widgets.preprocessing.resample import resample
from edm_widgets.widgets.workbench.code_export import format_call
from edm_widgets.widgets.workbench.data_source import DataSource, UploadedFile

MAX_COLUMNS = 200

type ColumnNames = str | Sequence[str]
type MissingCodes = str | float | Sequence[str | float]


class ReadOptions(NamedTuple):
    """The options of `read_table`, in the order of the exported call. Sequences are tuples, for hashing."""

    time: ColumnNames | bool | None
    dayfirst: bool | None
    yearfirst: bool | None
    ago: bool | None
    pivot: str | None
    sheet: str | int | None
    encoding: str | None
    keep_codes: bool | None
    header: int | bool | None
    decimal: str | None
    missing: MissingCodes | None
    labels: ColumnNames | None

    def to_keywords(self) -> dict[str, object]:
        """Return the options that are not None, with lists in place of tuples."""
        return {name: _convert_tuple(value) for name, value in self._asdict().items() if value is not None}


@dataclass(frozen=True, eq=False)
class LoadedTable:
    """A time-indexed frame with its provenance, compared by identity."""

    frame: pd.DataFrame
    code: str | None  # an expression for `frame`, or None if its values must be written out
    notes: tuple[str, ...] = ()  # changes to the values, which the report must state
    has_codes: bool = False  # whether missing-value codes were read as missing


def open_source_sheet(source: DataSource, sheet: str | int | None, encoding: str | None) -> Sheet:
    """Call `open_sheet`, with `source` as the cache key in place of its bytes."""
    return open_sheet(source.content, sheet, encoding)


def load_table(source: DataSource, parsed: ParsedTable | None, options: ReadOptions) -> LoadedTable:
    """Index the data by time, mask missing-value codes and pivot. `parsed` is None unless it is a file."""
    time_options = TimeOptions(options.dayfirst, options.yearfirst, options.ago)
    keywords = options.to_keywords()
    code = None
    if parsed is not None:
        frame = build_time_indexed_frame(
            parsed, options.time, time_options, options.pivot, bool(options.keep_codes)
        )
        if not isinstance(source.data, UploadedFile):
            code = format_call("edm.read_table", repr(str(source.data)), **keywords)
    else:
        frame = _load_frame(source.frame, options, time_options)
        if isinstance(source.data, str) and not keywords:
            module_name = "datasets" if source.data in datasets.__all__ else "systems"
            code = f"pd.DataFrame(edm.{module_name}.{source.data}())"
    if frame.shape[1] > MAX_COLUMNS:
        raise InvalidInputError(
            f"There are {frame.shape[1]} columns, and the limit is {MAX_COLUMNS}. Time must run down the"
            " rows."
        )
    code_notes = tuple(frame.attrs.get(CODE_NOTES, ()))
    return LoadedTable(frame, code, code_notes, bool(code_notes))


def resample_table(
    loaded: LoadedTable, step: str | float, groups: tuple[str, ...], average_over: ColumnNames | None
) -> LoadedTable:
    """Apply `resample`, and add it to the code and the notes."""
    options = {"groups": groups, "average_over": average_over}
    keywords = {name: _convert_tuple(value) for name, value in options.items() if value}
    code = loaded.code and format_call("edm.resample", loaded.code, repr(step), **keywords)
    frame = resample(loaded.frame, step, groups=list(groups) or None, average_over=average_over or None)
    return replace(loaded, frame=frame, code=code, notes=(*loaded.notes, frame.attrs["account"][-1]))


def _convert_tuple(value: object) -> object:
    """Return a tuple as a list, and any other value unchanged."""
    return list(value) if isinstance(value, tuple) else value


def _load_frame(frame: pd.DataFrame, options: ReadOptions, time_options: TimeOptions) -> pd.DataFrame:
    """Apply to an in-memory table the steps that `build_time_indexed_frame` applies to a file."""
    masker = MissingCodeMasker(bool(options.keep_codes), list(frame.attrs.get("account", [])))
    frame = masker.mask_columns(_set_time_index(frame, options.time, time_options))
    if options.pivot is not None:
        label_columns = resolve_column_names("labels", options.labels, list(frame))
        pivot_column = resolve_column_names("pivot", options.pivot, list(frame))[0]
        frame = masker.mask_columns(pivot_long_table(frame, pivot_column, label_columns)[0])
    frame = frame.copy(deep=False)
    frame.attrs = masker.get_attrs()
    return frame


def _set_time_index(
    frame: pd.DataFrame, time: ColumnNames | bool | None, options: TimeOptions
) -> pd.DataFrame:
    """Index `frame` by the columns `time`. False selects row order, and None detects the time columns."""
    if isinstance(frame.index, pd.MultiIndex) or frame.index.inferred_type == "string":
        frame = frame.reset_index()
    if time is False:
        return frame.reset_index(drop=frame.index.name is None)
    has_time_index = frame.index.name is not None or frame.index.dtype.kind != "i"
    if (time is None and has_time_index) or (time is not None and time == frame.index.name):
        return frame
    time_names = resolve_column_names("time", time, list(frame))
    temporal_names = [
        name
        for name, column in frame.items()
        if column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype)
    ]
    if index_name := next(
        (name for name in time_names[:1] or temporal_names if name in temporal_names), None
    ):
        return frame.set_index(index_name)
    # Time detection expects the parser's format: numeric or text columns, indexed by line number from 1.
    parsed_frame = pd.DataFrame(
        {
            name: column if column.dtype.kind in "if" else column.map(str, "ignore").astype(object)
            for name, column in frame.items()
        }
    ).set_axis(range(1, len(frame) + 1))
    candidates = (
        [assign_time_roles(parsed_frame, time_names)] if time_names else find_time_candidates(parsed_frame)
    )
    if not candidates:
        return frame
    selected = select_time_index(parsed_frame, candidates, options, is_explicit=bool(time_names))
    return frame.drop(columns=selected.columns).set_axis(selected.times)
