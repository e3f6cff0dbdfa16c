"""The variables that the Workbench analyses, before and after their transforms."""

import pandas as pd

from edm_widgets.data.columns import deduplicate_names
from edm_widgets.data.missing_codes import KEEP_CODES
from edm_widgets.data.table_builder import build_tables
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.preprocessing.transform import TRANSFORM_KINDS, transform
from edm_widgets.validation import validate_choice
from edm_widgets.widgets.workbench.code_export import format_frame_as_code
from edm_widgets.widgets.workbench.loading import LoadedTable

MAX_VARIABLES = 12
DISPLAY_NAME_FORMATS = {
    "none": "{}",
    "log": "log {}",
    "difference": "change in {}",
    "log difference": "change in log {}",
    "anomaly": "{} anomaly",
    "standardise": "standardised {}",
}


class SelectedVariables:
    """The columns `names` of a loaded table, each with the transform that `kinds` gives it.

    `raw_frame` and `raw_table` are in the original units, and `frame` and `table` are transformed.
    `transforms` omits the kind "none". `groups` holds the replicate labels, or is None.
    """

    def __init__(
        self,
        loaded: LoadedTable,
        names: tuple[str, ...],
        kinds: tuple[str, ...],
        group_columns: tuple[str, ...],
    ) -> None:
        if not 0 < len(names) <= MAX_VARIABLES:
            raise InvalidInputError(f"Choose from 1 to {MAX_VARIABLES} variables; {len(names)} are chosen.")
        columns = [*names, *group_columns]
        if unknown_names := [name for name in columns if name not in loaded.frame]:
            raise InvalidInputError(
                f"There is no column {unknown_names[0]!r}."
                f" The columns are {', '.join(map(repr, loaded.frame))}."
            )
        self.loaded, self.names, self.group_columns = loaded, names, group_columns
        self._group_key = group_columns[0] if len(group_columns) == 1 else list(group_columns)
        kinds = tuple(validate_choice("transforms", kind, TRANSFORM_KINDS) for kind in kinds)
        formatted = (DISPLAY_NAME_FORMATS[kind].format(name) for name, kind in zip(names, kinds, strict=True))
        self.display_names = dict(zip(names, deduplicate_names(tuple(formatted)), strict=True))
        self.transforms = {name: kind for name, kind in zip(names, kinds, strict=True) if kind != "none"}
        self.raw_frame = loaded.frame[columns]
        self.groups = self.raw_frame[self._group_key] if group_columns else None
        self.frame: pd.DataFrame = transform(self.raw_frame[list(names)], self.transforms, groups=self.groups)
        (self.table,) = build_tables(self.groups, x=self.frame)
        (self.raw_table,) = build_tables(self.groups, x=self.raw_frame[list(names)], allow_time_columns=True)

    def get_display_frame(self, names: str | list[str]) -> pd.Series | pd.DataFrame:
        """Return transformed columns under names that state their transforms, such as "log algae"."""
        if isinstance(names, str):
            return self.frame[names].rename(self.display_names[names])
        return self.frame[names].rename(columns=self.display_names)

    def get_display_claims(self) -> dict[str, str]:
        """Map each claim that a test can make to the same claim under the display names."""
        names = self.display_names
        causal_claims = {f"{x} drives {y}": f"{names[x]} drives {names[y]}" for x in names for y in names}
        return causal_claims | {
            f"{x} is {adjective}": f"{names[x]} is {adjective}"
            for x in names
            for adjective in ("nonlinear", "chaotic")
        }

    def format_code_lines(self) -> list[str]:
        """Return the statements of the exported script that define `raw`, `groups` and `data`."""
        lines = [f"raw = {self.loaded.code or format_frame_as_code(self.raw_frame)}"]
        if self.raw_frame.attrs.get(KEEP_CODES):
            lines.append(f"raw.attrs[{KEEP_CODES!r}] = True")
        lines.append(f"groups = raw[{self._group_key!r}]" if self.group_columns else "groups = None")
        if self.transforms:
            lines.append(
                "# Results of `raw` are in the original units, and results of `data` are transformed."
            )
        return [
            *lines,
            f"data = edm.transform(raw[{list(self.names)!r}], {self.transforms!r}, groups=groups)",
        ]
