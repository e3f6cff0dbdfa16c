"""The settings and view data of `LibraryAnimator`."""

from dataclasses import dataclass
from typing import NamedTuple

from edm_widgets.array_types import IntArray
from edm_widgets.embedding.search import Neighbours
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.widgets.explorers.common.convergence import ConvergenceCurves, ConvergenceSettings


@dataclass(frozen=True, eq=False)
class LibrarySettings(ConvergenceSettings):
    """The traits of `LibraryAnimator`. `libraries` has one element."""


class LibraryViewData(NamedTuple):
    """One random library with its forecast, and the convergence curve."""

    forecast: Forecast
    library_rows: IntArray
    neighbours: Neighbours  # of the selected state, within that library
    convergence: ConvergenceCurves
