"""Format function calls and data frames as Python source code."""

from pprint import pformat

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def format_call(function_name: str, /, *arguments: str, **keywords: object) -> str:
    """Return a call expression. `arguments` are code; `keywords` go through `repr`, which quotes any text."""
    items = [*arguments, *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"{function_name}({', '.join(items)})"


def format_frame_as_code(frame: pd.DataFrame) -> str:
    """Return an expression that rebuilds `frame` exactly."""
    columns = "".join(f"    {name!r}: {_format_list_literal(frame[name])},\n" for name in frame)
    index_code, index_name = _format_index_as_code(frame.index), frame.index.name and str(frame.index.name)
    return f"pd.DataFrame({{\n{columns}}}, index={index_code}).rename_axis({index_name!r})"


def _format_index_as_code(index: pd.Index) -> str:
    if getattr(index, "freqstr", None) == "B":
        return f"pd.bdate_range({str(index[0])!r}, periods={len(index)})"
    if isinstance(index, pd.RangeIndex):
        return f"pd.RangeIndex({index.start}, {index.stop}, {index.step})"
    if isinstance(index, pd.PeriodIndex):
        return f"pd.PeriodIndex.from_ordinals({_format_list_literal(index.asi8)}, freq={index.freqstr!r})"
    times = _format_list_literal(index)
    if getattr(index, "tz", None):
        return f"pd.to_datetime({times}, format='ISO8601', utc=True).tz_convert({str(index.tz)!r})"
    class_name = {"M": "DatetimeIndex", "m": "TimedeltaIndex"}.get(index.dtype.kind, "Index")
    return f"pd.{class_name}({times})"


def _format_list_literal(values: ArrayLike) -> str:
    """Return a wrapped list, with None for missing values and a string for anything but a number."""
    items = [
        None if pd.isna(value) else value if type(value) in (int, float, bool) else str(value)
        for value in np.asarray(values, object)
    ]
    return pformat(items, width=100, compact=True).replace("\n", "\n        ")
