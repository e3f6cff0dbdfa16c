"""The settings and view data of `NeighbourHighlighter`."""

from dataclasses import dataclass
from typing import NamedTuple

from edm_widgets.embedding.search import Neighbours
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.widgets.core.settings import declare_int_trait, declare_row_trait, declare_trait
from edm_widgets.widgets.explorers.common.forecast_settings import ForecastSettings


@dataclass(frozen=True, eq=False)
class NeighbourSettings(ForecastSettings):
    """The traits of `NeighbourHighlighter`."""

    selected: int = declare_row_trait()
    k: int | None = declare_int_trait()
    zoom: bool = declare_trait(True)


class NeighbourViewData(NamedTuple):
    """The simplex forecast, and its neighbours and prediction at the selected origin."""

    forecast: Forecast
    neighbours: Neighbours
    predicted: float
