"""The S-map's gain over a linear model, as a statistic of nonlinearity (Sugihara 1994).

    gain = 1 - min(RMSE(E, theta) for theta > 0) / min(RMSE(E, theta=0)),

where each minimum is also over E, and RMSE is that of leave-one-out forecasts outside the Theiler window.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import FloatOrSequence, IntOrSequence
from edm_widgets.data.reproducible_math import Random
from edm_widgets.data.table import Table
from edm_widgets.embedding.dimensions import find_usable_dimensions
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.forecasting import smap
from edm_widgets.inference.surrogates import SIZE_ADVICE
from edm_widgets.models import calibration
from edm_widgets.runtime.parallel import map_parallel
from edm_widgets.validation import check_resource_limits, to_value_list


class SmapGainEvaluator:
    """Computes the gain of any series with the gaps of `table`, selecting E and theta anew for each.

    Attributes
    ----------
    thetas : list of float
        0, and then the values to select from.
    problems : list of ForecastProblem
        One for each E. All have the library, origins and Theiler window of the largest E.
    sampled_problems : list of ForecastProblem
        The same with a random library of at most SMAP_MAX_LIBRARY_SIZE states, to make surrogates cheaper.
    """

    def __init__(
        self,
        table: Table,
        E: IntOrSequence | None,
        theta: FloatOrSequence | None,
        tau: int,
        tp: int,
        theiler: int | None,
    ) -> None:
        setup, defaults = EmbeddingSetup.from_tables(table, table), calibration.SMAP_DIMENSIONS
        usable = find_usable_dimensions(setup, tau, tp, theiler, max(defaults)) if E is None else []
        dimensions = [dimension for dimension in defaults if dimension in usable] or to_value_list("E", E)
        self.thetas = [0.0, *(calibration.SMAP_THETAS if theta is None else to_value_list("theta", theta))]
        problems = [setup.build_problem(dimension, tau, tp, theiler) for dimension in dimensions]
        largest = max(problems, key=lambda problem: problem.E)
        rows = largest.library_rows
        origins = rows[:: math.ceil(len(rows) / calibration.SMAP_MAX_ORIGIN_COUNT) or 1]
        self.problems = [
            replace(problem, library_rows=rows, origins=origins, theiler=largest.theiler)
            for problem in problems
        ]
        for problem in self.problems:
            min_count = calibration.SMAP_STATES_PER_COEFFICIENT * (problem.E + 1)
            problem.require_states(max(min_count, calibration.MIN_STATE_COUNT))
        self.table = table
        sample_size = calibration.SMAP_MAX_LIBRARY_SIZE
        sampled_rows = rows[np.sort(Random(0).permutation(len(rows))[:sample_size])]
        sampled = [replace(problem, library_rows=sampled_rows) for problem in self.problems]
        is_sample_usable = sampled[0].has_enough_states(
            sample_size // calibration.SMAP_SAMPLE_SHRINKAGE_LIMIT
        )
        self.sampled_problems = sampled if is_sample_usable else self.problems

    def _compute_rmse(self, values: FloatArray, problems: list[ForecastProblem]) -> FloatArray:
        """Return the RMSE of the S-map forecasts of `values`, shaped (problems, thetas)."""
        table = self.table.with_values(values)
        setup = EmbeddingSetup.from_tables(table, table)
        targets = table.timeline.shift_values(values, self.problems[0].tp)
        rmse = []
        for problem in problems:
            fits = smap.fit_local_models(replace(problem, setup=setup, targets=targets), self.thetas)
            rmse.append(np.sqrt(np.mean((fits[:, 0] - targets[problem.origins]) ** 2, axis=1)))
        return np.array(rmse)

    def compute_full_library_gain(self, values: FloatArray) -> tuple[float, dict[str, object]]:
        """Return the gain of `values` without sampling, and the settings of the best S-map with theta > 0."""
        rmse = self._compute_rmse(values, self.problems)
        problem_index, theta_index = np.unravel_index(rmse[:, 1:].argmin(), rmse[:, 1:].shape)
        settings = {**self.problems[problem_index].settings, "theta": float(self.thetas[1 + theta_index])}
        return _compute_gain(rmse, values), settings

    def compute_sampled_gains(self, series: Sequence[FloatArray] | FloatArray) -> FloatArray:
        """Return the gain of each of `series` on the sampled library, computed in parallel."""
        seconds = len(series) * sum(
            smap.estimate_runtime(problem, len(self.thetas)) for problem in self.sampled_problems
        )
        check_resource_limits("This test", SIZE_ADVICE, seconds=seconds)

        def compute_sampled_gain(values: FloatArray) -> float:
            return _compute_gain(self._compute_rmse(values, self.sampled_problems), values)

        return np.array(map_parallel(compute_sampled_gain, list(series), seconds, "Testing surrogates"))


def _compute_gain(rmse: FloatArray, values: FloatArray) -> float:
    """Return the gain from `rmse`, shaped (E, theta), or 0 if the linear model fits `values` exactly."""
    linear_rmse = rmse[:, 0].min()
    return float(1 - rmse[:, 1:].min() / linear_rmse) if linear_rmse > 1e-9 * np.nanstd(values) else 0.0
