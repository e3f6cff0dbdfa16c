"""The interface through which scans, extrapolation, backtests and the widgets use any forecasting method."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.embedding.dimensions import MAX_DEFAULT_E, find_first_near_best, find_usable_dimensions
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.search import NeighbourSearcher
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.validation import MAX_DIMENSION

TUNING_ORIGIN_COUNT = 1000  # the latest origins, which suffice to select E or theta


class Forecaster(ABC):
    """A forecasting method with its options set.

    Each subclass is a frozen dataclass, so that it can be a cache key. Its fields are the method's own
    keywords for `function`, and all have defaults. List it in `registry.FORECASTERS`.
    """

    name: ClassVar[str]  # within a sentence, such as "simplex"
    title: ClassVar[str]  # at the start of a paragraph of a report, such as "Simplex projection"
    function: ClassVar[Callable[..., Forecast]]  # the equivalent public function, named as in the registry
    k: int | None = None  # the library states that a forecast needs; None for the dimension plus 1

    @property
    def options(self) -> dict[str, Any]:
        """The fields that are not None, which a result lists among its settings."""
        return {name: value for name, value in vars(self).items() if value is not None}

    @abstractmethod
    def compute_forecast(self, problem: ForecastProblem) -> Forecast:
        """Forecast from each of `problem.origins`."""

    @abstractmethod
    def estimate_runtime(self, problem: ForecastProblem) -> float:
        """Return the approximate single-core runtime of `compute_forecast`, in seconds."""

    def compute_skill_metrics(self, problem: ForecastProblem) -> FloatArray:
        """Return the forecast's rho, MAE, RMSE and n. Override it if they can be computed faster."""
        return np.array(self.compute_forecast(problem).skill)

    @classmethod
    def select_dimension(cls, setup: EmbeddingSetup, tp: int) -> int:
        """Return the E for a backtest: by default the smallest whose simplex skill is near the best."""
        max_E = min(MAX_DEFAULT_E, MAX_DIMENSION // len(setup.table.names))
        dimensions = find_usable_dimensions(setup, 1, tp, None, max_E)
        setup = setup.adjust_for_replicate_means()
        rho = [NeighbourSearcher(build_tuning_problem(setup, E, tp)).compute_rho()[0] for E in dimensions]
        return dimensions[find_first_near_best(np.array(rho))]

    @classmethod
    def from_training_data(
        cls, setup: EmbeddingSetup, E: int | None, tp: int, theta: float | None
    ) -> Forecaster:
        """Return the forecaster for a backtest, with its options tuned on `setup`: by default, untuned.

        A `theta` other than None is fixed by the caller, for a method that has one.
        """
        return cls()


def build_tuning_problem(setup: EmbeddingSetup, E: int | None, tp: int) -> ForecastProblem:
    """Return the problem with the full library, and its last TUNING_ORIGIN_COUNT rows as the origins."""
    problem = setup.build_problem(E, 1, tp, None)
    return replace(problem, origins=problem.library_rows[-TUNING_ORIGIN_COUNT:])


def get_method_options(forecaster: Forecaster) -> dict[str, Any]:
    """Return the keyword arguments that select `forecaster` in `scan` and `extrapolate`."""
    return {"method": forecaster.function.__name__, **forecaster.options}
