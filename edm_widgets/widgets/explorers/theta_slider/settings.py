"""The settings and view data of `ThetaSlider`."""

from dataclasses import dataclass
from typing import NamedTuple

from edm_widgets.forecasting import smap
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.scan import ScanResult
from edm_widgets.widgets.core.settings import declare_float_trait, declare_row_trait
from edm_widgets.widgets.explorers.common.forecast_settings import ForecastSettings
from edm_widgets.widgets.explorers.common.local_fit import LocalFit


@dataclass(frozen=True, eq=False)
class ThetaSettings(ForecastSettings):
    """The traits of `ThetaSlider`."""

    theta: float = declare_float_trait(smap.DEFAULT_THETA)
    ridge: float = declare_float_trait(0.0)
    selected: int = declare_row_trait()


class ThetaViewData(NamedTuple):
    """The S-map's results. The optional fields are None while they are being computed."""

    fit: LocalFit  # at the selected origin
    forecast: Forecast | None
    theta_scan: ScanResult | None
