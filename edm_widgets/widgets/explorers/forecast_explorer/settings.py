"""The settings and view data of `ForecastExplorer`."""

from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.data.option_types import DataLike, TargetLike
from edm_widgets.data.timeline import Timeline
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.results.annotated_frame import AnnotatedFrame
from edm_widgets.scene.axes import build_axis
from edm_widgets.widgets.core.settings import (
    declare_derived_field,
    declare_float_trait,
    declare_int_trait,
    declare_row_trait,
    declare_source_trait,
    declare_trait,
)
from edm_widgets.widgets.core.tour import ExplorerSettings

STEP_BLOCK_SIZE = 16  # paths are simulated in blocks of steps, so that small changes of `steps` hit the cache


@dataclass(frozen=True, eq=False)
class FanChartSettings(ExplorerSettings):
    """The traits of `ForecastExplorer`, and the fields derived from them."""

    data: DataLike = declare_source_trait()
    origin: int = declare_row_trait()
    steps: int = declare_int_trait(12)
    E: int | None = declare_int_trait()
    tau: int = declare_int_trait(1)
    period: float | None = declare_float_trait()
    level: float = declare_float_trait(0.9)
    driver: str = declare_trait(reset_with_data=True)  # None if the target is the only column
    nudge: float = declare_trait(reset_with_data=True)  # None until a driver is resolved
    target: TargetLike = declare_source_trait()

    timeline: Timeline = declare_derived_field()
    setup: EmbeddingSetup = declare_derived_field()
    target_column: int = 0
    valid_origins: IntArray = declare_derived_field()
    previous_origin: int | None = None
    previous_driver: str | None = None

    @property
    def simulated_steps(self) -> int:
        """`steps`, rounded up to a multiple of STEP_BLOCK_SIZE. A longer path extends the shorter one."""
        return -(-self.steps // STEP_BLOCK_SIZE) * STEP_BLOCK_SIZE

    @property
    def driver_names(self) -> list[str]:
        """The names of the columns other than the target."""
        return [name for column, name in enumerate(self.setup.table.names) if column != self.target_column]

    @property
    def nudge_values(self) -> list[float]:
        """The slider's values: round numbers within about two standard deviations of the driver."""
        sd = self.setup.column_sds[self.setup.table.get_column_index(self.driver)]
        return [float(f"{tick:.3g}") for tick in build_axis("", -2 * sd, 2 * sd, tick_count=20).ticks]


class OriginModel(NamedTuple):
    """The model fitted to the rows up to one origin."""

    setup: EmbeddingSetup  # the truncated data
    dynamics: DynamicsModel
    origin: int  # as a row of the truncated data


class DriverModels(NamedTuple):
    """The models that a nudge perturbs, fitted to the rows up to one origin."""

    structural: DynamicsModel  # is iterated for the nudged forecast
    adjusted: DynamicsModel  # that of `scenario`, for the one-step effects
    origin: int  # as a row of the truncated data


class FanForecast(NamedTuple):
    """The forecast from one origin, with its simulated paths and the baselines' forecasts."""

    frame: pd.DataFrame  # as `extrapolate` returns it
    paths: FloatArray  # shape (steps, paths)
    baselines: dict[str, FloatArray]  # each of shape (steps,)

    def take_first_steps(self, steps: int) -> FanForecast:
        frame = AnnotatedFrame(self.frame.iloc[:steps], copy=True)
        frame.attrs = deepcopy(self.frame.attrs)
        baselines = {name: predicted[:steps] for name, predicted in self.baselines.items()}
        return FanForecast(frame, self.paths[:steps], baselines)


class ScenarioForecast(NamedTuple):
    """The response of the target when `nudge` is added to the driver."""

    models: DriverModels
    predicted: FloatArray  # the forecast from the origin, shape (steps,)
    effects: pd.DataFrame  # the one-step effect at each past origin, as `scenario` returns it


class FanChartViewData(NamedTuple):
    """The forecasts. Each is None while it is being computed."""

    fan: FanForecast | None = None
    scenario: ScenarioForecast | None = None  # also None without a driver
