"""Summary statistics of forecast accuracy."""

from typing import NamedTuple

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.embedding.problem import ForecastProblem
from edm_widgets.kernels.skill import compute_skill_metrics


class Skill(NamedTuple):
    """The accuracy of a set of forecasts, over the pairs in which neither value is missing.

    Parameters
    ----------
    rho, mae, rmse : float
        See Attributes.
    n : int
        See Attributes.

    Attributes
    ----------
    rho : float
        Pearson's correlation of the predicted and observed values. NaN if either is constant.
    mae, rmse : float
        The mean absolute error and the root mean square error, in the target's units.
    n : int
        The number of pairs.

    References
    ----------
    .. [1] Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
       measurement error in time series. Nature 344, 734-741.

    Examples
    --------
    >>> edm.simplex(edm.datasets.sunspots(), E=3).persistence
    Skill(rho=0.8..., mae=..., rmse=..., n=306)
    """

    rho: float
    mae: float
    rmse: float
    n: int

    @classmethod
    def from_arrays(cls, predicted: FloatArray, observed: FloatArray) -> Skill:
        """Score two one-dimensional arrays of equal length."""
        metrics = compute_skill_metrics(np.array(predicted, ndmin=2), np.array(observed, ndmin=2))
        rho, mae, rmse, n = metrics[0].tolist()
        return cls(rho, mae, rmse, int(n))


def compute_skill(problem: ForecastProblem, predicted: FloatArray) -> Skill:
    """Score one prediction for each of `problem.origins`, within replicates if its setup says so."""
    rho, mae, rmse, n = problem.compute_skill(predicted[None].copy())[0].tolist()
    return Skill(rho, mae, rmse, int(n))


def compute_persistence_skill(problem: ForecastProblem) -> Skill:
    """Score the persistence (naive) forecast, which is the target's value at each origin."""
    return compute_skill(problem, problem.setup.target.values[0, problem.origins])
