"""The methods of a backtest. Each selects its model at its first call, and refits it at every later one."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.forecasting.automatic import fit_automatic_model, summarise_paths
from edm_widgets.forecasting.baselines import Baseline
from edm_widgets.forecasting.direct import predict_direct
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.forecasting.forecaster import Forecaster
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel
from edm_widgets.models.gaussian_process.simulation import simulate_paths
from edm_widgets.preprocessing.transform import Scaler

# (training data, each replicate's last row) -> forecast, lower and upper bound, shaped (replicates, 3)
type Predictor = Callable[[EmbeddingSetup, IntArray], FloatArray]


@dataclass
class BaselinePredictor:
    """A baseline, whose bounds are NaN."""

    baseline: Baseline
    steps: int

    def __call__(self, setup: EmbeddingSetup, last_rows: IntArray) -> FloatArray:
        predicted = self.baseline(setup.target, last_rows, np.array([self.steps]))
        return np.column_stack([predicted, np.full((len(last_rows), 2), np.nan)])


@dataclass
class DirectPredictor:
    """A direct forecast. It keeps its E, its options and the errors behind its intervals."""

    forecaster_class: type[Forecaster]
    steps: int
    theta: float | None
    level: float
    _selection: tuple[int | None, Forecaster] | None = None
    _cross_validations: dict[int, Forecast] = field(default_factory=dict)

    def __call__(self, setup: EmbeddingSetup, last_rows: IntArray) -> FloatArray:
        if self._selection is None:
            E = None if setup.lags else self.forecaster_class.select_dimension(setup, self.steps)
            self._selection = E, self.forecaster_class.from_training_data(setup, E, self.steps, self.theta)
        E, forecaster = self._selection
        problem, lead_times = setup.build_problem(E, 1, 1, None), np.array([self.steps])
        return predict_direct(
            problem, forecaster, last_rows, lead_times, self.level, self._cross_validations
        )[:, 0]


@dataclass
class AutomaticPredictor:
    """The automatic forecast. It keeps its model, unless a new value lies outside a transform's domain."""

    steps: int
    period: float | None
    level: float
    _dynamics: DynamicsModel | None = None

    def __call__(self, setup: EmbeddingSetup, last_rows: IntArray) -> FloatArray:
        setup, column = setup.include_variable(setup.target)
        dynamics = self._dynamics
        if dynamics and all(
            map(Scaler.can_transform, dynamics.state_space.scales, setup.table.values, strict=True)
        ):
            dynamics = dynamics.condition_on(setup)
        else:
            dynamics = fit_automatic_model(setup, 1, self.period)
        self._dynamics = dynamics
        paths = np.array([simulate_paths(dynamics, row, self.steps)[column, -1] for row in last_rows])
        return summarise_paths(paths, dynamics, column, self.level)[:3].T
