"""The settings and view data of `InteractionExplorer`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike
from edm_widgets.data.timeline import Timeline
from edm_widgets.forecasting.smap import SmapForecast
from edm_widgets.widgets.core.settings import (
    declare_derived_field,
    declare_float_trait,
    declare_row_trait,
    declare_source_trait,
    declare_trait,
)
from edm_widgets.widgets.explorers.common.forecast_settings import ForecastSettings
from edm_widgets.widgets.explorers.common.local_fit import LocalFit


@dataclass(frozen=True, eq=False)
class InteractionSettings(ForecastSettings):
    """The traits of `InteractionExplorer`, and the fields derived from them."""

    theta: float = declare_float_trait(4.0)
    ridge: float = declare_float_trait(0.0)
    slope: str = declare_trait(reset_with_data=True)  # None or an index until resolved
    time: int = declare_row_trait()
    jacobian: DataLike | None = declare_source_trait()

    timeline: Timeline = declare_derived_field()
    true_slopes: Mapping[str, FloatArray] = field(default_factory=dict)  # by variable, one value for each row

    @property
    def slope_names(self) -> list[str]:
        """The name of each state coordinate, in the order of the S-map's slopes."""
        tau = max(self.tau, 1)  # the controls are also built after an invalid E or tau
        lags = range(0, max(self.E or 1, 1) * tau, tau)
        return [f"{name}, {lag} before" if lag else name for name in self.setup.table.names for lag in lags]

    @property
    def slope_index(self) -> int:
        return self.slope_names.index(self.slope)


class InteractionViewData(NamedTuple):
    """The S-map forecast with its slopes. The optional fields are None while they are being computed."""

    forecast: SmapForecast
    standard_errors: FloatArray | None  # shape (origins, coordinates)
    slope_ranges: FloatArray | None  # shape (2, coordinates), for the axis limits
    fit: LocalFit  # at the origin nearest to `time`
