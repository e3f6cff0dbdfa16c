"""The settings and view data of `SkillExplorer`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.adapters import to_pandas
from edm_widgets.data.option_types import DataLike, GroupsLike, IntOrSequence
from edm_widgets.data.table import Table
from edm_widgets.data.table_builder import build_tables
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.forecaster import Forecaster
from edm_widgets.forecasting.registry import create_forecaster
from edm_widgets.forecasting.scan import ScanResult
from edm_widgets.scene.palette import SERIES_COLOURS
from edm_widgets.scene.text import shorten_name
from edm_widgets.validation import to_value_list, validate_choice
from edm_widgets.widgets.core.settings import declare_float_trait, declare_int_trait, declare_trait
from edm_widgets.widgets.explorers.common.forecast_settings import ForecastSettings
from edm_widgets.widgets.explorers.common.skill_curves import (
    DEFAULT_SCAN_VALUES,
    ScanSpec,
    compute_skill_curves,
)


@dataclass(frozen=True, eq=False)
class SkillSettings(ForecastSettings):
    """The traits of `SkillExplorer`, and the derived fields. `setup` is that of the selected series."""

    vary: str = declare_trait("E")
    values: IntOrSequence | None = declare_trait()
    series: int = declare_int_trait(reset_with_data=True)  # None until resolved
    method: str | None = declare_trait()
    theta: float | None = declare_float_trait()
    ridge: float = declare_float_trait(0.0)
    k: int | None = declare_int_trait()
    n: int = declare_int_trait(300)
    noise: float = declare_float_trait(0.1)
    seed: int = declare_int_trait(0)

    setups: tuple[EmbeddingSetup, ...] = ()  # one for each series
    simulator: SeriesSimulator | None = None  # if `data` is a function
    scanned_values: Sequence[int] = ()  # of `vary`, for the selected series

    @property
    def series_names(self) -> list[str]:
        return [shorten_name(setup.target.names[0]) for setup in self.setups]

    @property
    def forecaster(self) -> Forecaster:
        """The forecaster that `method` names. Without one, it is the S-map if theta is set, or simplex."""
        if self.method is not None:
            return create_forecaster(method=self.method, theta=self.theta, ridge=self.ridge, k=self.k)
        if self.theta is None:
            return create_forecaster(k=self.k)
        return create_forecaster(theta=self.theta, ridge=self.ridge)

    @property
    def scan_spec(self) -> ScanSpec:
        """The scan's cache key. It omits the marked value of `vary`, so moving the marker reruns no scan."""
        vary = validate_choice("vary", self.vary, DEFAULT_SCAN_VALUES)
        options = tuple((name, None if name == vary else getattr(self, name)) for name in DEFAULT_SCAN_VALUES)
        values = None if self.values is None else tuple(to_value_list("values", self.values))
        return ScanSpec(vary, values, options, self.forecaster)

    def build_setups(self, data: DataLike) -> tuple[EmbeddingSetup, ...]:
        """Return one setup for each series in `data`, or one multivariate setup if `target` is set."""
        if self.target is not None:
            setups = [EmbeddingSetup.from_input(data, self.target, self.groups, **self.setup_options)]
        else:
            setups = [
                EmbeddingSetup.from_input(table, **self.setup_options)
                for table in _split_series(data, self.groups)
            ]
        return tuple(setup.adjust_for_replicate_means() for setup in setups)


def _split_series(data: DataLike, groups: GroupsLike) -> list[Table]:
    """Return a one-column table for each column of `data`, or for each entry if it is a mapping."""
    converted = to_pandas(data)
    if isinstance(converted, Mapping):
        series_by_name: Mapping[str, Any] = converted
        entries = (
            pd.Series(to_pandas(entry)).rename(name) if np.ndim(entry) == 1 else entry
            for name, entry in series_by_name.items()
        )
        tables = [build_tables(groups, x=entry)[0].require_univariate("Each entry") for entry in entries]
    else:
        (table,) = build_tables(groups, x=converted)
        tables = [table.take_column(column) for column in range(len(table.names))]
    if not 0 < len(tables) <= len(SERIES_COLOURS):
        raise InvalidInputError(
            f"SkillExplorer overlays 1 to {len(SERIES_COLOURS)} series, but the data have {len(tables)}."
            " Select that many columns."
        )
    return tables


@dataclass(frozen=True, eq=False)
class SeriesSimulator:
    """Generates realisations of the model system that was passed as `data`. It is hashed by identity."""

    system: Callable[..., DataLike]
    settings: SkillSettings  # as they were when the data were read

    @property
    def has_noise_parameter(self) -> bool:
        return "noise" in signature(self.system).parameters

    def simulate_setups(self, n: int, noise: float, seed: int) -> tuple[EmbeddingSetup, ...]:
        """Simulate one realisation of length `n`, and return a setup for each of its series."""
        noise_option = {"noise": noise} if self.has_noise_parameter else {}
        return self.settings.build_setups(self.system(n=n, seed=seed, **noise_option))

    def scan_realisations(self, n: int, noise: float, seeds: range, spec: ScanSpec) -> list[list[ScanResult]]:
        """Return the scans of one realisation for each seed, indexed by seed and then by series."""
        return [compute_skill_curves(self.simulate_setups(n, noise, seed), spec) for seed in seeds]


class SkillViewData(NamedTuple):
    """The skill curves, the baselines, and the forecast at the marked point."""

    scans: list[ScanResult]  # one for each series
    forecast: Forecast
    baseline_rho: FloatArray | None  # shape (series, 2, horizons); None while it is being computed
    previous_scans: list[list[ScanResult]]  # `scans` for each preceding seed of a simulated system


def get_longest_scan_values(scans: Sequence[ScanResult]) -> IntArray:
    """Return the values of the scan with the most points. Shorter series may support fewer."""
    return max((scan.values for scan in scans), key=len)
