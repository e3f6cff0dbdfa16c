"""The result that every forecaster returns."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.coordinates import format_lag_label
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.embedding.remarks import collect_remarks
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.forecasting.skill import Skill, compute_persistence_skill, compute_skill
from edm_widgets.kernels.skill import RHO
from edm_widgets.preprocessing.replicates import compute_replicate_means, has_distinct_replicate_means
from edm_widgets.preprocessing.series_statistics import find_outliers
from edm_widgets.results.base import Result, format_fixed, format_settings


class Forecast(Result):
    """One prediction for each forecast origin, with its skill.

    Attributes
    ----------
    method : str
        The name of the forecasting method, such as "Simplex".
    target : str
        The name of the variable that is forecast.
    settings : mapping
        The options that were used, including those selected from the data.
    origin : ndarray of int
        The row from which each forecast is made.
    predicted, observed : ndarray of float
        The forecast from each origin, and the target's value `tp` steps later (NaN if not observed).
    rho, mae, rmse : float
        Pearson's correlation, the mean absolute error and the root mean square error.
    n : int
        The number of origins that have both values, over which the skill is computed.
    skill : Skill
        Those four numbers as a named tuple.
    persistence, mean : Skill
        The skill of two baselines: the target's value at the origin, and the mean of its replicate's library
        targets.
    within : Forecast
        The same forecasts, with every rho computed after subtracting each replicate's means.
    rank_rho : float
        Spearman's rank correlation, which is robust to outliers.

    References
    ----------
    .. [1] Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
       measurement error in time series. Nature 344, 734-741.
    """

    method: str
    settings: Mapping[str, Any]
    origin: IntArray
    predicted: FloatArray
    observed: FloatArray
    _problem: ForecastProblem

    @classmethod
    def from_predictions(
        cls,
        method: str,
        problem: ForecastProblem,
        predicted: FloatArray,
        settings: Mapping[str, object],
        *subclass_fields: object,
    ) -> Self:
        """Build the result from one prediction for each of `problem.origins`."""
        observed = problem.targets[problem.origins]
        return cls(method, settings, problem.origins, predicted, observed, problem, *subclass_fields)

    @property
    def _setup(self) -> EmbeddingSetup:
        return self._problem.setup

    @cached_property
    def skill(self) -> Skill:
        return compute_skill(self._problem, self.predicted)

    @property
    def rho(self) -> float:
        return self.skill.rho

    @property
    def mae(self) -> float:
        return self.skill.mae

    @property
    def rmse(self) -> float:
        return self.skill.rmse

    @property
    def n(self) -> int:
        return self.skill.n

    @property
    def target(self) -> str:
        return self._setup.target.names[0]

    @property
    def persistence(self) -> Skill:
        return compute_persistence_skill(self._problem)

    @property
    def mean(self) -> Skill:
        return compute_skill(self._problem, self._predict_library_means())

    def _predict_library_means(self) -> FloatArray:
        """Return for each origin the mean library target of its replicate, or else of all replicates."""
        rows, targets = self._problem.library_rows, self._problem.targets
        library_targets = np.full(len(targets), np.nan)
        library_targets[rows] = targets[rows]
        replicate_indices = self._setup.table.timeline.replicate_indices
        means = compute_replicate_means(library_targets, replicate_indices)[self.origin]
        return np.where(np.isnan(means), targets[rows].mean(), means)

    @property
    def within(self) -> Self:
        return replace(self, _problem=self._problem.with_within_replicate_skill())

    @property
    def rank_rho(self) -> float:
        pairs = pd.DataFrame({"predicted": self.predicted, "observed": self.observed})
        ranks = pairs.where(pairs.notna().all(axis=1), axis=0).rank().to_numpy().T
        return float(self._setup.compute_skill(np.array(ranks[:1]), np.array(ranks[1:]), self.origin)[0, RHO])

    def by_group(self) -> pd.DataFrame:
        """Compute the skill in each replicate.

        Returns
        -------
        DataFrame
            One row for each replicate, with `rho`, `mae`, `rmse` and `n`, and the baselines' errors
            `mean_rmse` and `persistence_rmse`.
        """
        labels = self._setup.table.timeline.groups
        if labels is None:
            raise InvalidInputError("by_group needs replicates, but groups is None. Label them with groups=.")
        predictions = self.predicted, self._predict_library_means(), self._setup.target.values[0, self.origin]
        indices_by_label = pd.Series(self.origin).groupby(labels[self.origin], sort=False).indices
        records = {}
        for label, indices in indices_by_label.items():
            model, mean, persistence = (
                Skill.from_arrays(predicted[indices], self.observed[indices]) for predicted in predictions
            )
            records[label] = model._asdict() | {"mean_rmse": mean.rmse, "persistence_rmse": persistence.rmse}
        return pd.DataFrame.from_dict(records, orient="index").rename_axis("group")

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the forecasts.

        Returns
        -------
        DataFrame
            The columns `origin`, `observed` and `predicted`, indexed by the time that is forecast.
        """
        columns = {"origin": self.origin, "observed": self.observed, "predicted": self.predicted}
        return self._setup.table.timeline.build_frame(columns, self.origin, self.settings["tp"])

    def _build_slope_frame(self, slopes: FloatArray) -> pd.DataFrame:
        """Convert scaled `slopes`, shaped (dimension, origins), to labelled columns in the data's units."""
        problem = self._problem
        target_label = format_lag_label(self.target, problem.tp)
        labels = [f"effect of {label} on {target_label}" for label in problem.coordinate_labels]
        unscaled = slopes.T / self._setup.scale_factors[problem.coordinate_columns]
        return pd.DataFrame(unscaled, self._setup.table.timeline.get_times(self.origin), labels)

    def _build_coefficient_frame(self, slopes: FloatArray) -> pd.DataFrame:
        """Return `_build_slope_frame`, preceded by the intercepts that reproduce `predicted`."""
        coefficients = self._build_slope_frame(slopes)
        intercepts = self.predicted - (slopes * self._problem.get_states(self.origin).T).sum(axis=0)
        coefficients.insert(0, "intercept", intercepts)
        return coefficients

    def __repr__(self) -> str:
        title = f"{self.method} forecast of {self.target} ({format_settings(self.settings)})"
        if self.n == 0:
            return f"{title}: {len(self.origin)} forecasts, none with an observed value to score"
        means_differ = has_distinct_replicate_means(self._setup.target)
        rho = f"{format_fixed(self.within.rho)} within replicates" if means_differ else format_fixed(self.rho)
        lines = [f"{title}: rho {rho}, MAE {self.mae:.3g}, RMSE {self.rmse:.3g}, n {self.n}"]
        if means_differ:
            pooled_rho = Skill.from_arrays(self.predicted, self.observed).rho
            lines.append(
                f"Pooled, rho is {format_fixed(pooled_rho)}, but that rewards telling the replicates apart."
                f" Each one's own mean has RMSE {self.mean.rmse:.3g}."
            )
        return "\n".join([*lines, *collect_remarks(self._problem), *self._generate_warnings()])

    def _generate_warnings(self) -> Iterator[str]:
        """Yield a sentence for each of: an undefined rho, a better persistence baseline, an outlier."""
        if np.isnan(self.rho):
            yield "The forecasts or the observed values do not vary, so they have no correlation."
            return
        if self._problem.tp > 0 and (persistence := self.persistence).rmse < self.rmse:
            yield f"Persistence, the forecast of no change, does better: RMSE {persistence.rmse:.3g}."
        if len(outlier_indices := find_outliers(self.observed)):
            index = outlier_indices[0]
            time_label = self._setup.table.timeline.format_row_time(self.origin[index], self.settings["tp"])
            yield (
                f"The outlier {self.observed[index]:.4g} at {time_label} weighs heavily on rho. "
                f"The rank correlation is {format_fixed(self.rank_rho)}."
            )
