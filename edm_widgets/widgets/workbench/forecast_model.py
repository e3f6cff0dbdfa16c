"""Select the method, variables and lags of the Workbench's forecast, and the change of its scenario."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edm_widgets.data.table import Table
from edm_widgets.embedding.coordinates import format_lag_label
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.forecasting.forecaster import Forecaster, get_method_options
from edm_widgets.inference.scenario import compute_scenario_effects
from edm_widgets.inference.scenario_model import fit_scenario_model
from edm_widgets.models.gaussian_process.model_selection import build_model_problem

CHANGE_FRACTIONS = (1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01)  # of the driver's standard deviation
MAX_OUTSIDE_FRACTION = 0.5  # of the changed states
REDUCED_ORIGIN_COUNT = 10  # of a backtest with several drivers, which fits each variable at each origin


@dataclass(frozen=True)
class ForecastModel:
    """The settings that `extrapolate` and `backtest` share, so that both use the same model.

    Attributes
    ----------
    variables : list of str
        The target, then its drivers.
    lags : dict or None
        None leaves them to the automatic forecast.
    forecaster : Forecaster or None
        None is the automatic forecast.
    """

    variables: list[str]
    lags: dict[str, list[int]] | None
    forecaster: Forecaster | None

    def get_forecast_options(self) -> dict[str, object]:
        return self._get_state_options() | (get_method_options(self.forecaster) if self.forecaster else {})

    def get_backtest_options(self) -> dict[str, object]:
        if self.forecaster is None:
            origin_options = {"last": REDUCED_ORIGIN_COUNT} if len(self.variables) > 2 else {}
            return self._get_state_options() | {"methods": "automatic"} | origin_options
        theta_options = {name: value for name, value in self.forecaster.options.items() if name == "theta"}
        return self._get_state_options() | {"methods": self.forecaster.function.__name__} | theta_options

    def _get_state_options(self) -> dict[str, object]:
        return {"target": self.variables[0], **({"lags": self.lags} if self.lags else {})}

    def format_inputs(self) -> str:
        """Return the state's coordinates as a phrase for the report."""
        if self.lags:
            return ", ".join(format_lag_label(name, -lag) for name, lags in self.lags.items() for lag in lags)
        return f"the past of {', '.join(self.variables)}"


def select_automatic_model(
    table: Table, target: str, driver_lags: Mapping[str, int], lag_count: int | None = None
) -> ForecastModel:
    """Return an automatic forecast whose state includes each driver's lag.

    `driver_lags` counts steps back from the origin. `lag_count` fixes the number of the target's lags.
    """
    variables = [target, *driver_lags]
    default_count = build_model_problem(_build_setup(table, variables), None, 1, 1).E
    if lag_count is None and max(driver_lags.values(), default=0) < default_count:
        return ForecastModel(variables, None, None)
    lags = {name: sorted({*range(default_count), lag}) for name, lag in driver_lags.items()}
    return ForecastModel(variables, {target: list(range(lag_count or default_count)), **lags}, None)


def select_direct_model(
    table: Table, target: str, driver_lags: Mapping[str, int], E: int, forecaster: Forecaster
) -> ForecastModel:
    """Return a forecast from E lags of `target`, and each driver at its lag.

    A driver that is missing from the last state is omitted, since the forecast would have to start earlier.
    """
    last_rows = table.timeline.last_rows
    lags = {target: list(range(E))}
    for name, lag in driver_lags.items():
        is_missing = np.isnan(
            table.timeline.shift_values(table.select_column(name).values[0], -lag)[last_rows]
        )
        if not is_missing.any():
            lags[name] = [lag]
    return ForecastModel(list(lags), lags, forecaster)


def select_scenario_change(table: Table, target: str, driver: str) -> float:
    """Return a round change in `driver`, up to one standard deviation, that keeps most states in the data.

    An increase is preferred. If no change qualifies, return the one that leaves the smallest fraction
    outside.
    """
    setup = _build_setup(table, [target, driver])
    model, _ = fit_scenario_model(setup, None, 1, 1, None)
    standard_deviation = np.nanstd(table.select_column(driver).values)
    outside_fractions = {}
    for fraction in CHANGE_FRACTIONS:
        for sign in 1, -1:
            change = float(f"{sign * fraction * standard_deviation:.1g}")
            outside_fractions[change] = compute_scenario_effects(model, 0, {1: change}, 0.9).outside.mean()
            if outside_fractions[change] <= MAX_OUTSIDE_FRACTION:
                return change
    return min(outside_fractions, key=outside_fractions.__getitem__)


def _build_setup(table: Table, names: list[str]) -> EmbeddingSetup:
    """Return the setup for the columns `names`, of which the first is the target."""
    values = table.values[[table.get_column_index(name) for name in names]]
    selected = Table(tuple(names), values, table.timeline, table.is_complete)
    return EmbeddingSetup.from_tables(selected, selected.take_column(0))
