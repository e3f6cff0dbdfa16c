"""The Workbench's traits, and the state that its resolvers derive from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from edm_widgets.validation import is_sequence, to_value_list
from edm_widgets.widgets.core.settings import (
    Settings,
    declare_derived_field,
    declare_int_trait,
    declare_trait,
)
from edm_widgets.widgets.workbench.analysis import Analysis
from edm_widgets.widgets.workbench.data_source import DataSource
from edm_widgets.widgets.workbench.load_state import LoadState
from edm_widgets.widgets.workbench.loading import ColumnNames, LoadedTable, MissingCodes, ReadOptions

LARGE_FILE_BYTES = 1_000_000  # from which few parses of a file are cached


@dataclass(frozen=True, eq=False)
class WorkbenchSettings(Settings):
    """The traits, as `Workbench` documents them. New data reset all but `step` and `steps`."""

    step: str = declare_trait("Data")
    steps: int = declare_int_trait(5)
    E: int | None = declare_int_trait(reset_with_data=True)
    time: ColumnNames | bool | None = declare_trait(reset_with_data=True)
    groups: ColumnNames | bool | None = declare_trait(reset_with_data=True)
    variables: list[str] = declare_trait(reset_with_data=True)  # None until resolved
    transforms: Mapping[str, str] = declare_trait(reset_with_data=True)  # None until resolved
    target: str = declare_trait(reset_with_data=True)  # None until resolved
    other: str | None = declare_trait(reset_with_data=True)
    sheet: str | int | None = declare_trait(reset_with_data=True)
    encoding: str | None = declare_trait(reset_with_data=True)
    header: int | bool | None = declare_trait(reset_with_data=True)
    decimal: str | None = declare_trait(reset_with_data=True)
    missing: MissingCodes | None = declare_trait(reset_with_data=True)
    labels: ColumnNames | None = declare_trait(reset_with_data=True)
    dayfirst: bool | None = declare_trait(reset_with_data=True)
    yearfirst: bool | None = declare_trait(reset_with_data=True)
    ago: bool | None = declare_trait(reset_with_data=True)
    pivot: str | None = declare_trait(reset_with_data=True)
    resample: str | float | None = declare_trait(reset_with_data=True)
    average_over: ColumnNames | None = declare_trait(reset_with_data=True)
    keep_codes: bool | None = declare_trait(reset_with_data=True)

    automatic_traits: frozenset[str] = frozenset()  # whose values a resolver selected
    inherited_traits: frozenset[str] = frozenset()  # that the user set before an upstream trait changed
    load_state: LoadState = field(default_factory=LoadState)
    source: DataSource = declare_derived_field()
    loaded: LoadedTable = declare_derived_field()
    analysis: Analysis = declare_derived_field()

    @property
    def is_large(self) -> bool:
        return self.source.is_file and len(self.source.content) >= LARGE_FILE_BYTES

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions._make(map(self.get_hashable_value, ReadOptions._fields))

    def get_hashable_value(self, trait: str) -> Any:
        """Return the value of `trait`, with a sequence as a tuple, so that it can be in a cache key."""
        value = getattr(self, trait)
        return tuple(value) if is_sequence(value) else value

    def with_load_state(self, **changes: Any) -> WorkbenchSettings:
        """Return a copy with these fields of `load_state` replaced."""
        return replace(self, load_state=replace(self.load_state, **changes))

    def with_automatic_value(self, trait: str, value: object) -> WorkbenchSettings:
        """Return a copy with `trait` set to `value`, and marked as automatic."""
        return self.with_values(automatic_traits=self.automatic_traits | {trait}, **{trait: value})

    def reset_if_stale(self, trait: str, columns: Iterable[str]) -> WorkbenchSettings:
        """Return a copy with `trait` as None if it is inherited and names anything but `columns`."""
        value = getattr(self, trait)
        if trait not in self.inherited_traits or value is None or value is False:
            return self
        names = {str(name).lower() for name in to_value_list(trait, value)}
        return self if names <= {name.lower() for name in columns} else self.with_values(**{trait: None})
