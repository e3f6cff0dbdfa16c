"""The intermediate results of loading a data source, from which the menus take their entries."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from edm_widgets.io.loader import Sheet, TextSheet
from edm_widgets.io.parser import ParsedTable
from edm_widgets.preprocessing.resample import STEP_FREQUENCIES
from edm_widgets.widgets.workbench.data_source import DataSource


@dataclass(frozen=True)
class LoadState:
    """The output of each loading stage that has succeeded, so that the menus work after a later one fails."""

    source: DataSource | None = None
    sheet_names: list[str] = field(default_factory=list)
    sheet: Sheet | None = None
    parsed: ParsedTable | None = None
    indexed_frame: pd.DataFrame | None = None  # indexed by time, before any resampling
    frame: pd.DataFrame | None = None  # as it is analysed
    exclusion_reasons: dict[str, str] = field(default_factory=dict)  # by column; "" for a measurement
    numeric_columns: list[str] = field(default_factory=list)  # those that can be selected as variables
    group_columns: list[str] = field(default_factory=list)
    suggested_options: frozenset[str] = frozenset()  # those that the current error suggests
    has_codes: bool = False  # whether missing-value codes were read as missing

    @property
    def columns(self) -> list[str]:
        """The names of all columns, including those of the time and of a frame's index."""
        if self.parsed is not None:
            return list(self.parsed.frame)
        if self.source is None or self.source.is_file:
            return []
        frame = self.source.frame
        return [*(str(name) for name in frame.index.names if name is not None), *frame]

    @property
    def is_file(self) -> bool:
        return self.source is not None and self.source.is_file

    @property
    def label_columns(self) -> list[str]:
        """The columns that could label replicates: all but the time, once that is detected."""
        return self.columns if self.indexed_frame is None else list(self.indexed_frame)

    @property
    def poolable_columns(self) -> list[str]:
        """The columns that resampling could average over."""
        return [name for name in self.label_columns if name not in self.group_columns]

    @property
    def time_name(self) -> str:
        """The name of the time index, or "" until it is detected."""
        return "" if self.indexed_frame is None else str(self.indexed_frame.index.name or "row order")

    @property
    def resampling_steps(self) -> list[str | float]:
        """Calendar units for dates. For numeric times, the 1-2-5 sequence from the median spacing up."""
        if self.indexed_frame is None or self.indexed_frame.index.dtype.kind == "m":
            return []
        if self.indexed_frame.index.dtype.kind not in "if":
            return list(STEP_FREQUENCIES)
        spacings = np.diff(np.unique(self.indexed_frame.index))
        median_spacing = float(np.median(spacings)) if len(spacings) else 1.0
        exponent = math.floor(math.log10(median_spacing))
        steps = [float(f"{digit}e{exponent + decade}") for decade in range(3) for digit in (1, 2, 5)]
        return [int(step) if step >= 1 else step for step in steps if step >= median_spacing]

    def get_menu_relevance(self) -> dict[str, bool]:
        """Return, for each loading option whose menu can be hidden, whether it applies to these data."""
        dtype_kind = "" if self.indexed_frame is None else self.indexed_frame.index.dtype.kind
        is_text_file = self.is_file and not self.sheet_names
        is_ascii = isinstance(self.sheet, TextSheet) and self.sheet.content.isascii()
        relevance = dict.fromkeys(("header", "decimal", "missing", "labels"), self.is_file) | {
            "sheet": len(self.sheet_names) > 1,
            "encoding": is_text_file and not is_ascii,
            "dayfirst": dtype_kind == "M" or "yearfirst" in self.suggested_options,
            "ago": dtype_kind in ("i", "f") and self.time_name not in ("row", "row order"),
            "pivot": self.indexed_frame is not None and not self.indexed_frame.index.is_unique,
            "resample": bool(self.resampling_steps),
            "average_over": False,
            "keep_codes": self.has_codes,
        }
        return relevance | dict.fromkeys(self.suggested_options & relevance.keys(), True)
