"""The result of a backtest: each method's errors, and Diebold-Mariano intervals on their differences."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.results.base import Result
from edm_widgets.validation import validate_choice


class BacktestResult(Result):
    """The out-of-sample errors of forecasting methods and baselines, all scored on the same targets.

    Attributes
    ----------
    table : DataFrame
        One row for each method and baseline: `rmse`, `mae`, `relative` (its RMSE divided by that of
        persistence), `difference` (its RMSE minus that of persistence) with the confidence limits `lower`
        and `upper`, the `coverage` of its own prediction intervals, and `n`.
    target : str
        The name of the variable that is forecast.
    steps : int
        The forecast horizon.
    level : float
        The nominal coverage of every interval.
    methods : tuple of str
        The rows of `table` that are not baselines.
    left_out : mapping of str to str
        For each method or baseline that has no row, the reason.

    Notes
    -----
    The confidence limits are from the Diebold-Mariano test of the squared errors, with the small-sample
    correction of Harvey et al., and with replicates clustered by time.

    References
    ----------
    .. [1] Diebold, F. X. & Mariano, R. S. (1995). Comparing predictive accuracy. Journal of Business and
       Economic Statistics 13(3).
    .. [2] Harvey, D., Leybourne, S. & Newbold, P. (1997). Testing the equality of prediction mean squared
       errors. International Journal of Forecasting 13, 281-291.
    """

    target: str
    steps: int
    level: float
    methods: tuple[str, ...]
    left_out: Mapping[str, str]
    _setup: EmbeddingSetup
    _origins: IntArray
    _forecasts: Mapping[str, FloatArray]  # (origins, 3): the forecast, and its lower and upper bound

    @property
    def _observed(self) -> FloatArray:
        return self._setup.target.values[0, self._origins + self.steps]

    def to_frame(self) -> pd.DataFrame:
        """Tabulate every forecast.

        Returns
        -------
        DataFrame
            `observed`, and a column for each method and baseline, indexed by the time that is forecast.
        """
        predicted = {name: forecasts[:, 0] for name, forecasts in self._forecasts.items()}
        columns = {"observed": self._observed} | predicted
        return self._setup.table.timeline.build_frame(columns, self._origins, self.steps)

    @property
    def table(self) -> pd.DataFrame:
        return self.against("persistence")

    def against(self, reference: str) -> pd.DataFrame:
        """Compare every method and baseline with `reference`.

        Parameters
        ----------
        reference : str
            The name of a row of `table`.

        Returns
        -------
        DataFrame
            As `table`, with `reference` instead of persistence.
        """
        observed, times = self._observed, self._setup.table.timeline.shared_steps[self._origins]
        reference = validate_choice("reference", reference, self._forecasts)
        reference_squared_errors = (self._forecasts[reference][:, 0] - observed) ** 2
        reference_rmse = np.sqrt(reference_squared_errors.mean())
        records = {}
        for name, forecasts in self._forecasts.items():
            predicted, lower, upper = forecasts.T
            squared_errors = (predicted - observed) ** 2
            rmse = np.sqrt(squared_errors.mean())
            differentials = squared_errors - reference_squared_errors
            mse_half_width = compute_diebold_mariano_half_width(differentials, times, self.steps, self.level)
            half_width = mse_half_width / ((rmse + reference_rmse) or 1)  # a - b = (a^2 - b^2) / (a + b)
            coverage = np.mean((lower <= observed) & (observed <= upper))
            records[name] = {
                "rmse": rmse,
                "mae": np.sqrt(squared_errors).mean(),
                "relative": rmse / (reference_rmse or np.nan),
                "difference": rmse - reference_rmse,
                "lower": rmse - reference_rmse - half_width,
                "upper": rmse - reference_rmse + half_width,
                "coverage": np.nan if np.isnan(lower).any() else coverage,
                "n": len(observed),
            }
        return pd.DataFrame.from_dict(records, orient="index").rename_axis("method")

    def format_summary(self) -> str:
        """Compare the first method with the baseline of lowest RMSE.

        Returns
        -------
        str
            One sentence, with both RMSEs and whether they differ significantly.
        """
        rmse = self.table.rmse
        method, best_baseline = self.methods[0], rmse.drop(list(self.methods)).idxmin()
        comparison = self.against(best_baseline).loc[method]
        if np.isnan(comparison.upper):
            verdict = "there are too few separate forecasts to compare them"
        elif comparison.lower <= 0 <= comparison.upper:
            verdict = "not clearly different"
        else:
            verdict = "clearly better" if comparison.upper < 0 else "clearly worse"
        return (
            f"The {method} forecast has an RMSE of {comparison.rmse:.4g}, against {rmse[best_baseline]:.4g}"
            f" for the best baseline ({best_baseline}): {verdict}."
        )

    def __repr__(self) -> str:
        horizon = "1 step" if self.steps == 1 else f"{self.steps} steps"
        lines = [
            f"Backtest of {self.target}, {horizon} ahead, with {self.level:.0%} intervals",
            self.table.to_string(float_format="{:z.4g}".format, na_rep=""),
            self.format_summary(),
            *(f"{name} is left out. {reason}" for name, reason in self.left_out.items()),
            *self._setup.notes,
            *self._setup.artefact_warnings[:2],
        ]
        return "\n".join(lines)


def compute_diebold_mariano_half_width(
    loss_differentials: FloatArray, times: FloatArray, steps: int, level: float
) -> float:
    """Return the half-width of the confidence interval of the mean loss differential.

    Differentials at the same time are summed, and autocovariances up to lag `steps` - 1 allow for
    overlapping forecasts. Uses the Harvey-Leybourne-Newbold correction. NaN for under 2 * `steps` times.
    """
    time_indices = (times - times.min()).astype(int)
    n = len(np.unique(time_indices))
    if n < 2 * steps:
        return np.nan
    sums = np.bincount(time_indices, loss_differentials - loss_differentials.mean())
    lagged_products = sum(sums[lag:] @ sums[:-lag] for lag in range(1, steps))
    corrected_n = n + 1 - 2 * steps + steps * (steps - 1) / n
    total_variance = (sums @ sums + 2 * max(lagged_products, 0)) * n / corrected_n
    return float(stdtrit(n / steps - 1, (1 + level) / 2) * np.sqrt(total_variance) / len(loss_differentials))
