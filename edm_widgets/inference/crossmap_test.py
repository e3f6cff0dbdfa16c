"""A surrogate test of convergent cross mapping (CCM), over a grid of embedding dimensions and lags.

rho(E, lag) is the full-library skill of the effect's states at estimating the cause's anomalies at that lag.
The statistic is its maximum over the requested E and the requested lags <= 0. The null distribution is that
of the same maximum for normal-score IAAFT surrogates of the cause.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import BoolArray, FloatArray, IntArray
from edm_widgets.data.option_types import IntOrSequence
from edm_widgets.data.reproducible_math import Random
from edm_widgets.embedding.dimensions import find_usable_dimensions
from edm_widgets.embedding.libraries import RandomLibraries, average_over_samples
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.search import NeighbourSearcher, estimate_search_seconds
from edm_widgets.inference.lags import RequestedLags
from edm_widgets.inference.p_values import extrapolate_tail_p_value
from edm_widgets.inference.preprocessed_series import PreprocessedSeries
from edm_widgets.inference.surrogates import NORMAL_IAAFT, generate_surrogates
from edm_widgets.models import calibration
from edm_widgets.preprocessing.series_statistics import estimate_delay
from edm_widgets.runtime.parallel import map_nested
from edm_widgets.validation import check_resource_limits, to_value_list, validate_integer

UNDEFINED_RHO = -1.0  # marks a grid point that has too few states, or whose rho is NaN


class GridPoint(NamedTuple):
    """One embedding dimension and one lag of the cause."""

    E: int
    lag: int


class CrossMapTest:
    """The test of one direction against `count` surrogates, which the constructor runs.

    The grid holds the default E and lags as well as the requested ones, and all of it is used to locate the
    peak. Raises `InsufficientDataError` if even the smallest requested E and lag leave too few states.

    Attributes
    ----------
    rho : array of shape (dimensions, lags)
        The skill for the cause itself.
    is_requested, is_tested : boolean arrays of shape (dimensions, lags)
        The requested grid points, and those of them with lag <= 0.
    max_time_shift_rho : float
        The largest value of the statistic among the time-shift surrogates.
    p_value : float
        From `extrapolate_tail_p_value`, or 1 if the statistic is not positive.
    """

    def __init__(
        self,
        cause: PreprocessedSeries,
        effect: PreprocessedSeries,
        E: IntOrSequence | None,
        tau: int | None,
        tp: RequestedLags,
        theiler: int | None,
        count: int,
        seed: int,
    ) -> None:
        timeline = cause.table.timeline
        target = cause.table.with_values(cause.anomalies)
        self.setup = EmbeddingSetup.from_tables(effect.table, target).adjust_for_replicate_means()
        self.tau = estimate_delay(effect.anomalies, timeline) if tau is None else tau
        self.theiler, self.seed = theiler, seed
        is_complete = ~np.isnan(cause.anomalies + effect.anomalies)
        self.is_sampled_origin = (
            Random(0).uniform(len(is_complete)) * is_complete.sum() <= calibration.CROSSMAP_MAX_ORIGIN_COUNT
        )
        default_dimensions = find_usable_dimensions(
            self.setup, self.tau, 0, theiler, calibration.CROSSMAP_MAX_E
        )
        default_lags = _select_default_lags(self.tau, timeline.max_replicate_length)
        dimensions = (
            default_dimensions
            if E is None
            else [validate_integer("E", value) for value in to_value_list("E", E)]
        )
        lags = default_lags if tp is None else list(tp)
        self.dimensions: IntArray = np.union1d(default_dimensions, dimensions)
        self.lags: IntArray = np.union1d(default_lags, lags)
        self.is_requested = np.outer(np.isin(self.dimensions, dimensions), np.isin(self.lags, lags))
        self.is_tested = self.is_requested & (self.lags <= 0)
        smallest = GridPoint(min(dimensions), max(lag for lag in lags if lag <= 0))
        self.build_problem(smallest).require_states(_get_min_state_count(smallest.E))

        rho = self._compute_rho_grid(cause.anomalies, count)
        self.rho = rho[:, :, 0]
        maxima = rho[self.is_tested].max(axis=0)
        self.statistic, self.null_statistics = float(maxima[0]), maxima[1 : 1 + count]
        self.max_time_shift_rho = float(maxima[1 + count :].max(initial=UNDEFINED_RHO))
        self.p_value = (
            extrapolate_tail_p_value(self.statistic, self.null_statistics) if self.statistic > 0 else 1.0
        )

    def build_problem(self, point: GridPoint) -> ForecastProblem:
        return self.setup.build_problem(point.E, self.tau, point.lag, self.theiler)

    def _subsample_origins(self, problem: ForecastProblem) -> ForecastProblem:
        return replace(problem, origins=problem.origins[self.is_sampled_origin[problem.origins]])

    def _compute_rho_grid(self, cause: FloatArray, count: int) -> FloatArray:
        """Return rho, shaped (dimensions, lags, targets). All targets share each neighbour search.

        The targets are `cause`, its `count` IAAFT surrogates, and its time-shift surrogates. The surrogates
        are evaluated only at the tested grid points.
        """
        timeline = self.setup.table.timeline
        costliest = self._subsample_origins(self.build_problem(GridPoint(self.dimensions[-1], 0)))
        seconds = self.is_tested.size * estimate_search_seconds(costliest, None, count) / 2
        check_resource_limits(
            "This test", {"count": "use fewer surrogates", "E": "give E and tp"}, seconds=seconds
        )
        surrogates = generate_surrogates(cause, timeline, NORMAL_IAAFT, count, self.seed)
        targets = np.column_stack([cause, surrogates.T, self._build_time_shift_surrogates(cause)])

        def compute_rho_at_lag(lag_index: int) -> FloatArray:
            lag, is_tested = int(self.lags[lag_index]), self.is_tested[:, lag_index]
            lagged_targets = timeline.shift_values(targets, lag) if is_tested.any() else None
            rho = np.full((len(self.dimensions), targets.shape[1]), UNDEFINED_RHO)
            for index, E in enumerate(self.dimensions):
                problem = self.build_problem(GridPoint(E, lag))
                if problem.has_enough_states(_get_min_state_count(E)):
                    target_rho = NeighbourSearcher(
                        self._subsample_origins(problem), None, lagged_targets if is_tested[index] else None
                    ).compute_rho()
                    rho[index, : len(target_rho)] = np.nan_to_num(target_rho, nan=UNDEFINED_RHO)
            return rho

        return np.stack(
            map_nested(compute_rho_at_lag, range(len(self.lags)), seconds, "Testing surrogates"), axis=1
        )

    def _build_time_shift_surrogates(self, cause: FloatArray) -> FloatArray:
        """Return circular shifts of `cause` far beyond the grid's lags, shaped (rows, shifts).

        Unlike IAAFT surrogates, they preserve its nonlinear dynamics.
        """
        rows = np.argsort(self.setup.table.timeline.step_indices)
        min_shift = 2 * int(np.abs(self.lags).max()) + int(self.dimensions[-1]) * self.tau
        shifts = np.arange(min_shift, len(rows) - min_shift)
        shifts = shifts[
            Random(self.seed, 4).permutation(len(shifts))[: calibration.TIME_SHIFT_SURROGATE_COUNT]
        ]
        shifted = np.empty((len(rows), len(shifts)))
        shifted[rows] = np.nan_to_num(cause[rows[(np.arange(len(rows))[:, None] + shifts) % len(rows)]])
        return np.where(np.isnan(cause)[:, None], np.nan, shifted)

    def _find_peak(self, mask: BoolArray | bool) -> GridPoint:
        """Return the smallest E in `mask` with PEAK_RHO_FRACTION of the maximum rho, and its best lag."""
        rho = np.where(mask, self.rho, UNDEFINED_RHO - 1)
        index = int(np.argmax(rho.max(axis=1) >= min(rho.max(), calibration.PEAK_RHO_FRACTION * rho.max())))
        return GridPoint(int(self.dimensions[index]), int(self.lags[rho[index].argmax()]))

    def find_requested_peak(self, lag: int | None = None) -> GridPoint:
        """Return the peak among the requested grid points, restricted to `lag` if rho is defined there."""
        mask = self.is_requested & (self.lags == lag) & (self.rho > UNDEFINED_RHO)
        return self._find_peak(mask if mask.any() else self.is_requested)

    def get_best_rho_by_lag(self) -> dict[int, float]:
        """Return the maximum of rho over the requested E, for each lag at which it is defined."""
        maxima = np.where(self.is_requested, self.rho, UNDEFINED_RHO).max(axis=0)
        return {
            int(lag): float(rho) for lag, rho in zip(self.lags, maxima, strict=True) if rho > UNDEFINED_RHO
        }

    @property
    def peak_lag(self) -> int:
        """The lag of the peak over the whole grid. For a true cause it is not positive."""
        return self._find_peak(True).lag

    def has_convergence(self) -> bool:
        """Return whether rho at the requested peak increases enough with the library size."""
        problem = self.build_problem(self.find_requested_peak())
        small_library_rho, full_library_rho = compute_rho_at_extreme_sizes(problem, self.seed)
        return bool(
            full_library_rho - np.nan_to_num(small_library_rho) > calibration.MIN_CONVERGENCE_RHO_INCREASE
        )


def _get_min_state_count(E: int) -> int:
    return max(calibration.MIN_STATE_COUNT, E + 2)


def _select_default_lags(tau: int, series_length: int) -> list[int]:
    """Return lags that are symmetric about 0: every step at first, and then multiples of `tau`."""
    max_multiple = series_length // (calibration.ROWS_PER_CROSSMAP_LAG * tau)
    max_lag = tau * max(1, min(calibration.MAX_LAG_IN_TAU, max_multiple))
    return [
        lag
        for lag in range(-max_lag, max_lag + 1)
        if abs(lag) <= calibration.CROSSMAP_DENSE_LAG_LIMIT or lag % tau == 0
    ]


def compute_rho_at_extreme_sizes(problem: ForecastProblem, seed: int) -> FloatArray:
    """Return the mean rho of random libraries of the minimum size, and that of the maximum size."""
    libraries = RandomLibraries(problem, seed)
    sizes = np.array([libraries.min_size, libraries.max_size])
    return average_over_samples(libraries.compute_rho(sizes, calibration.CONVERGENCE_SAMPLE_COUNT))
