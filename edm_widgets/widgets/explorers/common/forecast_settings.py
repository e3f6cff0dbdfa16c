"""The settings and resolvers of the explorers that build a forecast problem."""

from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from edm_widgets.array_types import IntArray
from edm_widgets.data.option_types import DataLike, RowSelection, TargetLike
from edm_widgets.embedding.coordinates import get_default_dimension
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.plotting.controls import find_nearest_origin
from edm_widgets.widgets.core.context import ComputeContext
from edm_widgets.widgets.core.settings import (
    declare_angle_trait,
    declare_derived_field,
    declare_int_trait,
    declare_source_trait,
)
from edm_widgets.widgets.core.tour import ExplorerSettings

CANDIDATE_ORIGIN_COUNT = 60


class SetupOptions(TypedDict):
    """The keywords of `EmbeddingSetup.from_input` that select rows and scale columns."""

    library: RowSelection
    predict: RowSelection
    where: RowSelection
    scale: bool


@dataclass(frozen=True, eq=False)
class ForecastSettings(ExplorerSettings):
    """The options of `simplex`. A widget that offers `k` or `selected` redeclares it as a trait."""

    data: DataLike = declare_source_trait()  # some subclasses also accept a pair or a function
    E: int = declare_int_trait()  # None until resolved; the cross-mapping widgets keep None for automatic
    tau: int = declare_int_trait(1)
    tp: int = declare_int_trait(1)
    theiler: int | None = declare_int_trait()
    target: TargetLike = declare_source_trait()
    library: RowSelection = declare_source_trait()
    predict: RowSelection = declare_source_trait()
    where: RowSelection = declare_source_trait()
    scale: bool = declare_source_trait(True)
    azimuth: float = declare_angle_trait(35.0)
    elevation: float = declare_angle_trait(20.0)

    k: int | None = None
    selected: int = declare_derived_field()
    previous_selected: int | None = None
    setup: EmbeddingSetup = declare_derived_field()
    problem: ForecastProblem = declare_derived_field()

    @property
    def setup_options(self) -> SetupOptions:
        return {"library": self.library, "predict": self.predict, "where": self.where, "scale": self.scale}

    @property
    def coordinate_count(self) -> int:
        """The number of coordinates of a state."""
        return (self.E or 1) * len(self.setup.table.names)


def read_setup[S: ForecastSettings](settings: S) -> S:
    """Validate the data, and set `setup` and `timeline`."""
    setup = EmbeddingSetup.from_input(
        settings.data, settings.target, settings.groups, **settings.setup_options
    )
    return replace(settings, setup=setup.adjust_for_replicate_means(), timeline=setup.table.timeline)


def resolve_dimension[S: ForecastSettings](settings: S, context: ComputeContext) -> S:
    """Set E to the engine's default if it is None."""
    return settings.with_defaults(E=get_default_dimension(settings.setup.table))


def resolve_problem[S: ForecastSettings](settings: S, context: ComputeContext) -> S:
    """Set `problem`. It is cached, so its identity can be part of other computations' cache keys."""
    problem = context.compute_inline(
        EmbeddingSetup.build_problem,
        settings.setup,
        settings.E,
        settings.tau,
        settings.tp,
        settings.theiler,
        settings.k,
    )
    return replace(settings, problem=problem)


def resolve_origin[S: ForecastSettings](settings: S, context: ComputeContext) -> S:
    """Snap `selected` to the nearest forecast origin, or choose one if it is None."""
    problem = settings.problem
    problem.require_states(1)
    requested_row = _choose_default_origin(problem) if settings.selected is None else settings.selected
    origin = find_nearest_origin(
        problem.origins, requested_row, settings.row_count, settings.previous_selected
    )
    return replace(settings, selected=origin, previous_selected=origin)


def select_candidate_origins(problem: ForecastProblem) -> IntArray:
    """Return evenly spaced origins from 30% to 90% of the series, as candidates for the initial selection."""
    origins = problem.origins
    indices = np.linspace(0.3 * len(origins), 0.9 * len(origins), CANDIDATE_ORIGIN_COUNT).astype(int)
    return np.unique(origins[indices])


def _choose_default_origin(problem: ForecastProblem) -> int:
    """Return the origin in the middle fifth of the series whose value is at the 2/3 quantile there."""
    block_count = min(5, len(problem.origins))
    middle_block = np.array_split(problem.origins, block_count)[block_count // 2]
    sorted_by_value = middle_block[problem.setup.table.values[0, middle_block].argsort(kind="stable")]
    return int(sorted_by_value[len(middle_block) * 2 // 3])
