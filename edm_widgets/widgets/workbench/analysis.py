"""The engine calls of the Workbench.

Each call is recorded as code when it is made, so the exported script cannot differ from the analysis.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from edm_widgets.crossmap.matrix import ccm_matrix
from edm_widgets.embedding.dimensions import find_first_near_best, find_usable_dimensions
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.forecasting.autoregression import autoregression
from edm_widgets.forecasting.backtest import backtest
from edm_widgets.forecasting.backtest_result import BacktestResult
from edm_widgets.forecasting.extrapolate import extrapolate
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.forecaster import TUNING_ORIGIN_COUNT, Forecaster, get_method_options
from edm_widgets.forecasting.scan import ScanResult, scan
from edm_widgets.forecasting.simplex import SimplexForecaster
from edm_widgets.forecasting.smap import THETA_GRID, SmapForecast, smap
from edm_widgets.forecasting.stability import StabilityResult, stability
from edm_widgets.inference.causality import CausalityResult, causality_test
from edm_widgets.inference.chaos import ChaosResult, chaos_test
from edm_widgets.inference.describe import DataDescription, describe
from edm_widgets.inference.network import NetworkResult, network
from edm_widgets.inference.nonlinearity import NonlinearityResult, nonlinearity_test
from edm_widgets.inference.scenario import scenario
from edm_widgets.inference.verdict import SUPPORTED
from edm_widgets.preprocessing.replicates import has_distinct_replicate_means
from edm_widgets.widgets.workbench.code_export import format_call
from edm_widgets.widgets.workbench.forecast_model import (
    ForecastModel,
    select_automatic_model,
    select_direct_model,
    select_scenario_change,
)
from edm_widgets.widgets.workbench.proportions import reject_hidden_proportions
from edm_widgets.widgets.workbench.variables import SelectedVariables

MAX_FULL_TUNING_ROWS = 5000  # beyond which a scan of theta over all rows takes seconds
DEFAULT_FORECASTER = SimplexForecaster()
ALL_COLUMNS = None

type ColumnSelection = str | list[str] | None  # a Series, a DataFrame, or ALL_COLUMNS


class Analysis:
    """The analyses of one target. Each `run_*` method calls the engine once, and caches the result.

    `results` holds the results and `code_lines` their statements, by variable name in the exported script.
    `steps` is the forecast horizon. With `E` None, the embedding dimension is selected by skill.
    """

    def __init__(
        self,
        variables: SelectedVariables,
        target: str,
        E: int | None,
        steps: int,
        forecaster: Forecaster = DEFAULT_FORECASTER,
    ) -> None:
        self.variables, self.target, self.requested_E, self.steps = variables, target, E, steps
        self.forecaster = forecaster
        self.covariates = [name for name in variables.names if name != target]
        self.target_table = variables.table.select_column(target)
        self.has_distinct_replicate_means = has_distinct_replicate_means(self.target_table)
        self.results: dict[str, Any] = {}
        self.code_lines: dict[str, str] = {}
        self._scenario_changes: dict[str, float] = {}

    def _call_and_record[T](
        self,
        name: str,
        function: Callable[..., T],
        selections: Sequence[ColumnSelection],
        options: Mapping[str, object] | None = None,
        use_raw: bool = False,
    ) -> T:
        """Return `function(*selected_columns, **options, groups=groups)`, cached and recorded as `name`.

        With `use_raw`, the columns are the untransformed ones.
        """
        if name not in self.results:
            variables, options = self.variables, options or {}
            frame_name, frame = ("raw", variables.raw_frame) if use_raw else ("data", variables.frame)
            arguments = [frame if columns is ALL_COLUMNS else frame[columns] for columns in selections]
            result = function(*arguments, **options, groups=variables.groups)
            expressions = [
                frame_name if columns is ALL_COLUMNS else f"{frame_name}[{columns!r}]"
                for columns in selections
            ]
            call = format_call(f"edm.{function.__name__}", *expressions, **options)
            self.code_lines[name] = f"{name} = {call.removesuffix(')')}, groups=groups)"
            self.results[name] = result
        return self.results[name]

    def run_description(self) -> DataDescription:
        return self._call_and_record("description", describe, [ALL_COLUMNS])

    def run_dimension_scan(self) -> ScanResult:
        """Return the target's one-step skill at each usable E."""
        setup = EmbeddingSetup.from_tables(self.target_table, self.target_table)
        options = {"E": find_usable_dimensions(setup, 1, 1, None), **get_method_options(self.forecaster)}
        return self._call_and_record("skill", scan, [self.target], options)

    def select_dimension(self) -> int:
        """Return the requested E, or else the smallest whose skill is near the best."""
        if self.requested_E is not None:
            return self.requested_E
        result = self.run_dimension_scan()
        return int(result.values[find_first_near_best(self.adjust_for_replicate_means(result).rho)])

    def adjust_for_replicate_means[T: (Forecast, SmapForecast, ScanResult)](self, result: T) -> T:
        """Return `result` with its skill measured within replicates, if their means differ."""
        return result.within if self.has_distinct_replicate_means else result

    def run_one_step_forecast(self) -> Forecast:
        function = self.forecaster.function
        options = {"E": self.select_dimension(), **self.forecaster.options}
        return self._call_and_record(function.__name__, function, [self.target], options)

    def run_autoregression(self) -> Forecast:
        return self._call_and_record("linear", autoregression, [self.target])

    def run_nonlinearity_test(self) -> NonlinearityResult:
        return self._call_and_record("nonlinearity", nonlinearity_test, [self.target])

    @property
    def tuning_rows(self) -> slice | None:
        """The origins for selecting theta: the last complete rows of a long record, or None for all."""
        complete_rows = np.flatnonzero(~np.isnan(self.variables.table.values).any(axis=0))
        is_long = len(complete_rows) > MAX_FULL_TUNING_ROWS
        return slice(int(complete_rows[-TUNING_ORIGIN_COUNT]), None) if is_long else None

    def run_interaction_smap(self) -> SmapForecast:
        """Return the S-map of the target on all variables, at the theta with the lowest RMSE."""
        options = {"target": self.target, "E": 1 if self.covariates else self.select_dimension()}
        row_options = {} if self.tuning_rows is None else {"predict": self.tuning_rows}
        scan_options = {"theta": list(THETA_GRID), **options, **row_options}
        theta_scan = self._call_and_record("thetas", scan, [ALL_COLUMNS], scan_options)
        theta = THETA_GRID[int(np.argmin(theta_scan.rmse))]
        return self._call_and_record("interactions", smap, [ALL_COLUMNS], {"theta": theta, **options})

    def run_ccm_matrix(self) -> pd.DataFrame:
        return self._call_and_record("matrix", ccm_matrix, [ALL_COLUMNS])

    @property
    def is_network(self) -> bool:
        """Whether the links are tested as a network, and not as one pair."""
        return len(self.covariates) > 1

    def run_causality_test(self) -> CausalityResult:
        """Test the pair in which x is the only covariate and y is the target."""
        if "causality_1" not in self.results:
            reject_hidden_proportions(self.variables)
        return self._call_and_record("causality_1", causality_test, [self.covariates[0], self.target])

    def run_network_test(self) -> NetworkResult:
        if "network" not in self.results:
            reject_hidden_proportions(self.variables)
        return self._call_and_record("network", network, [ALL_COLUMNS])

    @cached_property
    def forecast_model(self) -> ForecastModel:
        """The model of the untransformed target, with its supported drivers."""
        table, target, E = self.variables.raw_table, self.target, self.requested_E
        if E is None:
            return select_automatic_model(table, target, self.driver_lags)
        if kind := self.variables.transforms.get(target):
            # Neighbours among the original values cannot follow the trend, season or scale that the transform
            # removes, and the automatic forecast can. E differences span E + 1 values.
            return select_automatic_model(table, target, self.driver_lags, E + kind.endswith("difference"))
        return select_direct_model(table, target, self.driver_lags, E, self.forecaster)

    def run_extrapolation(self) -> pd.DataFrame:
        model = self.forecast_model
        options = {"steps": self.steps, **model.get_forecast_options()}
        return self._call_and_record("forecast", extrapolate, [model.variables], options, use_raw=True)

    def run_backtest(self) -> BacktestResult:
        model = self.forecast_model
        options = model.get_backtest_options()
        return self._call_and_record("backtest", backtest, [model.variables], options, use_raw=True)

    def run_chaos_test(self) -> ChaosResult:
        return self._call_and_record("chaos", chaos_test, [self.target])

    def run_stability(self) -> StabilityResult:
        """Return the target's local stability, at the tau that the chaos test selected."""
        options = {"tau": self.run_chaos_test().settings.get("tau", 1)}
        return self._call_and_record("stability", stability, [self.target], options)

    @cached_property
    def driver_lags(self) -> dict[str, int]:
        """The lag of each supported driver of the target, in steps back from a forecast's origin."""
        lags = {}
        with suppress(InvalidInputError):  # the report's section on links states the error
            if self.is_network:
                links = self.run_network_test().supported
                links = links[links.effect == self.target]
                lags = dict(zip(links.cause, links.lag, strict=True))
            elif self.covariates and (link := self.run_causality_test().x_drives_y).verdict == SUPPORTED:
                lags = {self.covariates[0]: link.lag}
        return {name: max(0, -int(lags[name]) - 1) for name in self.covariates if name in lags}

    def get_scenario_change(self, driver: str) -> float:
        """Return the amount that a scenario adds to `driver`, in its original units."""
        if driver not in self._scenario_changes:
            self._scenario_changes[driver] = select_scenario_change(
                self.variables.raw_table, self.target, driver
            )
        return self._scenario_changes[driver]

    def run_scenario(self, driver: str) -> pd.DataFrame:
        """Return the effect on the target of changing `driver`, which must be in `driver_lags`."""
        name, lag = f"scenario_{self.covariates.index(driver) + 1}", self.driver_lags[driver]
        options: dict[str, object] = {
            "target": self.target,
            "change": {driver: self.get_scenario_change(driver)},
        }
        if lag:
            options["lags"] = {self.target: [0], driver: [lag]}
        return self._call_and_record(name, scenario, [[self.target, driver]], options, use_raw=True)
