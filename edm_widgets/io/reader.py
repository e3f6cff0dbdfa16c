"""`read_table`, and its final stage, which indexes a parsed table by time."""

import warnings
from collections.abc import Sequence

import pandas as pd

from edm_widgets.data.time_index import format_time
from edm_widgets.io.code_masking import MissingCodeMasker
from edm_widgets.io.dates import TimeOptions
from edm_widgets.io.formatting import format_line_numbers, format_list
from edm_widgets.io.loader import FileSource, open_sheet, read_bytes
from edm_widgets.io.parser import ParsedTable, parse_sheet, resolve_column_names
from edm_widgets.io.reshape import find_total_rows, pivot_long_table
from edm_widgets.io.time_column import ParsedTime, assign_time_roles, find_time_candidates, select_time_index
from edm_widgets.io.time_order import TimeOrder
from edm_widgets.io.time_spacing import describe_spacing, find_time_grid, has_constant_step
from edm_widgets.io.wide import stack_months, transpose_table

NO_TIME_NOTE = "No time column found; using row order."


def read_table(
    path: FileSource,
    *,
    time: str | Sequence[str] | bool | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool | None = None,
    ago: bool | None = None,
    decimal: str | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    keep_codes: bool = False,
    labels: str | Sequence[str] | None = None,
    pivot: str | None = None,
    header: int | bool | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a text file or a spreadsheet (xlsx, xls, ods) as a DataFrame that is indexed and sorted by time.

    The separator, header, decimal mark and time columns are detected. Titles, empty rows, notes and totals
    are skipped. A table in which time runs across the columns is reshaped to one row per time.

    Parameters
    ----------
    path : str, path-like, bytes or file object
        The file's path or content, of at most 100 MB.
    time : str, sequence of str or False, optional
        The column that holds the time, or the columns of a year and its components. By default, a column of
        dates, one with a name such as "year" or "time", or a year and its components. False numbers the rows
        in file order, which is also the fallback, with a warning, if no time is detected.
    dayfirst : bool, optional
        Whether 03/04/2020 is 3 April. By default it is inferred from the validity and order of the dates.
    yearfirst : bool, optional
        Whether 21-01-02 is in 2021. By default it is inferred in the same way.
    ago : bool, optional
        Whether the time counts backwards from the present. The index is then its negative, so that it
        increases. By default it is inferred from the column's name.
    decimal : {".", ","}, optional
        The decimal mark. By default it is inferred from the numbers.
    missing : str, float or sequence of these, optional
        Additional missing-value markers, such as -1 or "<0.1". Blank cells, "NA" and similar markers are
        always missing, as is a conventional code such as -999 that lies far outside its variable's range.
    keep_codes : bool, default False
        Whether to keep conventional codes as measured values, here and in every analysis of the result.
    labels : str or sequence of str, optional
        Columns to keep as text.
    pivot : str, optional
        For a table in long format, the column, such as "species", whose labels each become a column.
    header : int or False, optional
        The one-based number of the line that holds the column names, or False if there is none. By default
        it is detected.
    sheet : str or int, optional
        The name or zero-based index of the worksheet. Required if several worksheets hold numbers.
    encoding : str, optional
        The text encoding, such as "cp1251". Required unless it is Unicode or Western European.

    Returns
    -------
    pandas.DataFrame
        The variables as numbers, and any label columns as text, for use with `groups`. `attrs["account"]`
        lists every change that was made to the file's content, and `describe` displays it.

    Raises
    ------
    InvalidInputError
        If the file is invalid or ambiguous. The message and `suggestions` name the option that resolves it.

    Examples
    --------
    >>> edm.read_table(b"Winter counts\\nyear;hare\\n2002;30,25\\n2001;12,5\\n")
           hare
    year
    2001  12.50
    2002  30.25
    """
    parsed = parse_sheet(open_sheet(read_bytes(path), sheet, encoding), header, decimal, missing, labels)
    frame = build_time_indexed_frame(parsed, time, TimeOptions(dayfirst, yearfirst, ago), pivot, keep_codes)
    if NO_TIME_NOTE in frame.attrs["account"]:
        warnings.warn(
            f"{NO_TIME_NOTE} Name one with time=, or pass time=False if that is right.", stacklevel=2
        )
    return frame


def build_time_indexed_frame(
    parsed: ParsedTable,
    time: str | Sequence[str] | bool | None,
    options: TimeOptions,
    pivot: str | None,
    keep_codes: bool = False,
) -> pd.DataFrame:
    """Reshape `parsed`, index and sort it by time, and mask its codes. The options are `read_table`'s."""
    frame, row_number_column = parsed.frame, parsed.row_number_column
    account = list(parsed.account)
    masker = MissingCodeMasker(keep_codes, account)
    if is_transposed := time is None and bool(parsed.time_names):
        frame, note = transpose_table(frame, parsed.time_names, parsed.first_line)
        account.append(note)
    if time is None and (stacked := stack_months(frame, masker)):
        (frame, note), row_number_column = stacked, None
        account.append(note)
    elif is_transposed:
        time = frame.columns[0]
    time_names = resolve_column_names("time", time or None, list(frame))
    candidates = [assign_time_roles(frame, time_names)] if time_names else find_time_candidates(frame)
    if len(total_lines := find_total_rows(frame, list(candidates[0].values()) if candidates else [])):
        frame = frame.drop(total_lines)
        account.append(f"Left out: {format_line_numbers(total_lines)} (a total).")

    if has_time := bool(candidates) and time is not False:
        parsed_time = select_time_index(frame, candidates, options, bool(time_names), is_transposed)
        frame = _index_by_time(frame, parsed_time, row_number_column, account)
    else:
        frame = _index_by_row_number(frame, row_number_column, keep_gaps=time is None)
        account.append(NO_TIME_NOTE if time is None else "The rows are taken in the order of the file.")
    frame = masker.mask_columns(frame)
    if pivot is not None:
        pivot_name = resolve_column_names("pivot", pivot, list(frame))[0]
        frame, note = pivot_long_table(frame, pivot_name, parsed.label_names)
        account.append(note)
        frame = masker.mask_columns(frame)
    if has_time:
        account.append(describe_spacing(frame))
    frame.attrs = masker.get_attrs()
    return frame


def _index_by_row_number(frame: pd.DataFrame, row_number_column: str | None, keep_gaps: bool) -> pd.DataFrame:
    """Number the rows from 0. With `keep_gaps`, gaps in the file's own row numbers are preserved."""
    if row_number_column is None:
        return frame.reset_index(drop=True)
    row_numbers = frame[row_number_column]
    index = pd.Index(
        row_numbers.to_numpy() - row_numbers.min() if keep_gaps else range(len(frame)), name="row"
    )
    return frame.drop(columns=row_number_column).set_axis(index).sort_index(kind="stable")


def _has_regular_grid(frame: pd.DataFrame) -> bool:
    return find_time_grid(frame.index, TimeOrder(frame)) is not None


def _index_by_time(
    frame: pd.DataFrame, time: ParsedTime, row_number_column: str | None, account: list[str]
) -> pd.DataFrame:
    """Replace the time columns with a sorted index, and drop logger events. Appends to `account`."""
    line_numbers, times = frame.index, time.times
    frame = frame.drop(columns=list({*time.columns, row_number_column} - {None})).set_axis(times)
    # A data logger also records its own events, at irregular times and without measurements.
    if (
        not has_constant_step(times)
        and (is_event := frame.select_dtypes("number").isna().all(axis=1).to_numpy()).any()
    ):
        measurements = frame[~is_event]
        has_shared_times = measurements.index.is_unique and times[is_event].isin(measurements.index).any()
        if (
            len(measurements) > 2
            and (not _has_regular_grid(frame) or has_shared_times)
            and _has_regular_grid(measurements)
        ):
            frame, times = measurements, times[~is_event]
            event_lines = format_line_numbers(line_numbers[is_event])
            account.append(f"Left out: {event_lines} (no reading, and off the grid of times).")
    note = (
        f"The time is {format_list(map(repr, time.columns))}, from {format_time(times.min())} to"
        f" {format_time(times.max())}."
    )
    if time.is_negated:
        note += " The file counts back from the present, so its sign was changed."
    if not times.is_monotonic_increasing:
        if times.is_monotonic_decreasing:
            note += " The file has the newest row first, and was turned round."
        else:
            note += " The rows were sorted."
        frame = frame.sort_index(kind="stable")
    account.append(note)
    return frame
