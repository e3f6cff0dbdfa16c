"""The value of the Workbench's `data` trait: a table, a bundled data set, a path or an upload."""

import os
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from edm_widgets.data import datasets, systems
from edm_widgets.data.adapters import to_pandas
from edm_widgets.data.columns import deduplicate_names
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.io.loader import list_sheet_names, read_bytes

BUNDLED_DATA: dict[str, Callable[[], pd.Series | pd.DataFrame]] = {
    **{name: getattr(datasets, name) for name in datasets.__all__},
    **{name: getattr(systems, name) for name in ("ricker", "coupled_logistic", "food_chain")},
}


@dataclass(frozen=True, eq=False, repr=False)
class UploadedFile:
    """A file that has no path, compared by identity."""

    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class DataSource:
    """The normalised `data` trait. It is compared by identity, so that it can be a cache key."""

    data: pd.DataFrame | str | os.PathLike[str] | UploadedFile

    @classmethod
    def from_input(cls, data: object) -> DataSource:
        """Wrap `data`. A table is copied, so that later edits to it have no effect."""
        if isinstance(data, bytes | bytearray | memoryview):
            return cls(UploadedFile("your file", bytes(data)))
        if isinstance(data, str | os.PathLike | UploadedFile):
            return cls(data)
        data = to_pandas(data)
        frame = pd.DataFrame(data, copy=True)
        frame.attrs = deepcopy(getattr(data, "attrs", {}))
        if not isinstance(data, pd.DataFrame | dict) and getattr(data, "name", None) is None:
            column_count = frame.shape[1]
            frame.columns = ["x"] if column_count == 1 else [f"x{index + 1}" for index in range(column_count)]
        return cls(frame)

    @property
    def is_file(self) -> bool:
        return not isinstance(self.data, pd.DataFrame) and self.data not in BUNDLED_DATA

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The table of a source that is not a file, with unique strings as its column names."""
        frame = (
            self.data if isinstance(self.data, pd.DataFrame) else pd.DataFrame(BUNDLED_DATA[str(self.data)]())
        )
        return frame.set_axis(deduplicate_names(tuple(map(str, frame.columns))), axis=1)

    @cached_property
    def content(self) -> bytes:
        """The bytes of a source that is a file."""
        try:
            return read_bytes(self.data.content if isinstance(self.data, UploadedFile) else self.data)
        except OSError as error:
            raise InvalidInputError(
                f"Cannot open {str(self.data)!r}: {error.strerror}. Check the path, or upload the file."
            ) from error

    @cached_property
    def sheet_names(self) -> list[str]:
        """The sheets of a workbook. Any other source has none."""
        return list_sheet_names(self.content) if self.is_file else []

    @property
    def display_name(self) -> str:
        if isinstance(self.data, pd.DataFrame):
            return "your table"
        return self.data.name if isinstance(self.data, UploadedFile) else Path(self.data).name
