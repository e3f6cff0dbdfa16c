"""The settings and view data of `MultiviewExplorer`."""

from dataclasses import dataclass
from typing import NamedTuple

from edm_widgets.array_types import FloatArray
from edm_widgets.forecasting.multiview import MultiviewForecast, ViewRanking
from edm_widgets.widgets.core.settings import declare_derived_field, declare_int_trait
from edm_widgets.widgets.explorers.common.forecast_settings import ForecastSettings

DEFAULT_DISPLAYED_RANKS = 100


@dataclass(frozen=True, eq=False)
class MultiviewSettings(ForecastSettings):
    """The traits of `MultiviewExplorer`, and the fields derived from them."""

    E: int = declare_int_trait(3)
    dimension: int | None = declare_int_trait()
    views: int = declare_int_trait(reset_with_data=True)  # None until resolved
    rank: int = declare_int_trait(reset_with_data=True)  # from 1; None until resolved

    ranking: ViewRanking = declare_derived_field()

    @property
    def displayed_rank_count(self) -> int:
        """The number of ranks on the axes and sliders, which always include `views` and `rank`."""
        if self.ranking is None:
            return 1
        return min(len(self.ranking), max(DEFAULT_DISPLAYED_RANKS, self.views or 1, self.rank or 1))


class MultiviewViewData(NamedTuple):
    """The forecast, and held-out rho for each displayed rank, which is NaN while it is being computed."""

    view_rho: FloatArray  # of the view at that rank
    ensemble_rho: FloatArray  # of the average of the views up to that rank
    forecast: MultiviewForecast
