"""The immutable base class of the results, and the number formats of their summaries."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import dataclass_transform

import numpy as np


@dataclass_transform(frozen_default=True)
class Result:
    """A frozen dataclass whose arrays and mappings are read-only too. Subclasses implement `__repr__`."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)

    def __post_init__(self) -> None:
        fields = vars(self)
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                # Freeze a view: numba would compile a second signature if the original became read-only.
                fields[name] = read_only_view = value.view()
                read_only_view.setflags(write=False)
            elif isinstance(value, dict):
                fields[name] = MappingProxyType(value)

    def __getstate__(self) -> dict[str, object]:
        """Convert each mapping proxy, which cannot be pickled, to a dict."""
        return {
            name: dict(value) if isinstance(value, MappingProxyType) else value
            for name, value in vars(self).items()
        }

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self.__post_init__()


def format_settings(settings: Mapping[str, object]) -> str:
    """Format `settings` as "E 3, theta 2", omitting tau 1, theiler 0 and ridge 0."""
    neutral_values = {"tau": 1, "theiler": 0, "ridge": 0}
    return ", ".join(
        f"{name} {value}" if isinstance(value, dict | str) else f"{name} {value:g}"
        for name, value in settings.items()
        if neutral_values.get(name) != value
    )


def format_fixed(value: float, digits: int = 3) -> str:
    """Format `value` with `digits` decimals and no negative zero. NaN becomes "undefined"."""
    return "undefined" if np.isnan(value) else f"{value:z.{digits}f}"


def format_significant(value: float, digits: int = 3) -> str:
    """Format `value` to `digits` significant digits, as "1150" rather than "1.15e+03"."""
    return f"{float(f'{value:.{digits}g}'):zg}"
