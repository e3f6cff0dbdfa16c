"""The settings and view data of `CCMAnimator`."""

from dataclasses import dataclass
from typing import NamedTuple

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.search import Neighbours
from edm_widgets.widgets.core.settings import declare_derived_field, declare_int_trait, declare_trait
from edm_widgets.widgets.explorers.common.convergence import ConvergenceCurves, ConvergenceSettings
from edm_widgets.widgets.explorers.common.variable_pair import DIRECTIONS, DirectionSetups


@dataclass(frozen=True, eq=False)
class CCMSettings(ConvergenceSettings):
    """The traits of `CCMAnimator`, and the fields derived from them. `problem` is that of `direction`."""

    tp: int = declare_int_trait(0)
    direction: str = declare_trait(DIRECTIONS[0])
    zoom: bool = declare_trait(False)

    setups: DirectionSetups = declare_derived_field()
    direction_index: int = 0  # of `direction` in DIRECTIONS


class CCMViewData(NamedTuple):
    """One random library of the displayed direction, and the convergence curves of both directions."""

    library_rows: IntArray
    neighbours: Neighbours  # of the selected state, within that library
    estimates: FloatArray  # of the cause, for each origin
    convergence: ConvergenceCurves
