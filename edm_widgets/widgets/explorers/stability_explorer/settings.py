"""The settings and view data of `StabilityExplorer`."""

from dataclasses import dataclass
from typing import NamedTuple

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.forecasting.stability import StabilityResult
from edm_widgets.inference.chaos import ChaosResult
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.widgets.core.settings import (
    declare_derived_field,
    declare_float_trait,
    declare_int_trait,
    declare_row_trait,
    declare_source_trait,
)
from edm_widgets.widgets.core.tour import ExplorerSettings


@dataclass(frozen=True, eq=False)
class StabilitySettings(ExplorerSettings):
    """The traits of `StabilityExplorer`, and the fields derived from them."""

    data: DataLike = declare_source_trait()
    time: int = declare_row_trait()
    steps: int = declare_int_trait(24)
    E: int | None = declare_int_trait()
    tau: int = declare_int_trait(reset_with_data=True)  # None until resolved
    period: float | None = declare_float_trait()

    setup: EmbeddingSetup = declare_derived_field()
    previous_time: int | None = None


class StabilityViewData(NamedTuple):
    """The fitted map, with its local stability, its chaos test and its simulated trajectories."""

    dynamics: DynamicsModel
    stability: StabilityResult
    test: ChaosResult | None  # None while it is being computed
    trajectories: FloatArray  # scaled states, shape (steps + 1, trajectories, coordinates); 0 is unperturbed
