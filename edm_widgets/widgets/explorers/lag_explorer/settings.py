"""The settings and view data of `LagExplorer`."""

from dataclasses import dataclass
from typing import NamedTuple

from edm_widgets.crossmap.lags import LagScanResult
from edm_widgets.data.option_types import IntOrSequence
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.widgets.core.settings import declare_derived_field, declare_int_trait, declare_trait
from edm_widgets.widgets.explorers.common.forecast_settings import ForecastSettings
from edm_widgets.widgets.explorers.common.variable_pair import DirectionSetups

DEFAULT_LAGS = range(-8, 9)


@dataclass(frozen=True, eq=False)
class LagSettings(ForecastSettings):
    """The traits of `LagExplorer`, and the fields derived from them."""

    tp: int = declare_int_trait(0)
    lags: IntOrSequence = declare_trait(DEFAULT_LAGS)

    setups: DirectionSetups = declare_derived_field()
    lag_bounds: tuple[int, int] = (DEFAULT_LAGS[0], DEFAULT_LAGS[-1])  # of the slider, inclusive


class LagViewData(NamedTuple):
    """The lag scan, and the cross-map estimates at the marked lag."""

    lag_scan: LagScanResult
    forecasts: list[Forecast]  # one for each direction
