"""Forecasts past the end of the data, with prediction intervals."""

from collections.abc import Sequence
from typing import TypeIs

import pandas as pd

from edm_widgets.data.option_types import DataLike, GroupsLike, LagSpec, TargetLike
from edm_widgets.embedding.problem import EmbeddingSetup
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.forecasting.direct import extrapolate_direct
from edm_widgets.forecasting.registry import create_forecaster
from edm_widgets.results.annotated_frame import annotate_frame
from edm_widgets.validation import MAX_VALUES, validate_fraction, validate_integer


def extrapolate(
    x: DataLike,
    steps: int = 10,
    *,
    E: int | None = None,
    tau: int = 1,
    theta: float | None = None,
    method: str | None = None,
    target: TargetLike | Sequence[str] = None,
    theiler: int | None = None,
    groups: GroupsLike = None,
    scale: bool = True,
    ridge: float = 0.0,
    level: float = 0.9,
    lags: LagSpec = None,
    period: float | None = None,
    future_drivers: DataLike | None = None,
) -> pd.DataFrame:
    """Forecast the next `steps` times, assuming that the dynamics do not change.

    With no `E`, `theta` or `method`, the forecast is automatic. A Gaussian process on a few lags, with a
    level, trend and seasons, competes with Gaussian processes on long delay embeddings, by their errors
    several steps ahead on the past. The winner is simulated recursively along Monte Carlo paths. Otherwise
    each horizon is forecast directly from the last complete state.

    Parameters
    ----------
    x : list, ndarray, Series or DataFrame
        The time series, with one variable in each column. The index, if there is one, is time.
    steps : int, default 10
        The number of times to forecast.
    E : int, optional
        The embedding dimension of a direct forecast. Given alone, it selects simplex.
    tau : int, default 1
        The embedding delay, in steps. It is positive, and lags look back in time.
    theta : float, optional
        The S-map's localisation parameter. It selects the S-map.
    method : {"simplex", "smap", "gaussian_process"}, optional
        The method of a direct forecast. "smap" without `theta` uses a theta of 2.
    target : array_like, str or list of str, optional
        The series to forecast, or the names of one or more columns. The default is the first column.
    theiler : int, optional
        The Theiler window of the cross-validation behind a direct forecast's intervals. It does not apply
        to the forecast itself. The default is the series' decorrelation time.
    groups : array_like or str, optional
        Each row's replicate, or the name of a column that holds it. Replicates share a library, and no
        state spans two of them.
    scale : bool, default True
        Whether a direct forecast divides each column by its standard deviation before computing distances.
    ridge : float, default 0.0
        The S-map's ridge penalty on the standardised slopes. Values from 0.001 to 0.1 are typical.
    level : float, default 0.9
        The nominal coverage of the prediction intervals.
    lags : mapping of str to int or list of int, optional
        Each variable's lags, such as ``{"fish": [0, 1], "temperature": [3]}``. Replaces `E` and `tau`.
    period : float, optional
        The automatic forecast's seasonal period, in rows, or 0 for none. By default periods are detected
        from the dates and the spectrum.
    future_drivers : DataFrame, Series or mapping, optional
        Known future values of columns other than the target, such as a planned harvest, for the automatic
        forecast. Values with a time index are aligned by time, a list starts at the first step, and a number
        holds at every step. Missing steps are forecast. A value affects the target from the next step on.

    Returns
    -------
    DataFrame
        `predicted`, `lower` and `upper`, indexed by the future times, for each replicate. For a list of
        targets the columns are (quantity, variable). The automatic forecast's `predicted` is the mean, on the
        data's own scale, and it adds a column ``["median"]``. It prints the selected model, and holds it in
        ``attrs["chosen"]``.

    Notes
    -----
    The automatic forecast's interval is from the quantiles of its paths. A direct forecast's is from the
    quantiles of the cross-validation errors, at the same horizon, of the past predictions nearest to it in
    value. A variable that was never negative gets no negative forecast or bound, and a percentage none
    above 100.

    References
    ----------
    .. [1] Munch, S. B., Poynor, V. & Arriaza, J. L. (2017). Circumventing structural uncertainty: a
       Bayesian perspective on nonlinear forecasting for ecology. Ecological Complexity 32, 134-143.
    .. [2] Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
       measurement error in time series. Nature 344, 734-741.
    .. [3] Sugihara, G. (1994). Nonlinear forecasting for the classification of natural time series.
       Philosophical Transactions of the Royal Society A 348, 477-495.

    Examples
    --------
    >>> edm.extrapolate([0, 1, 3, 2] * 20, steps=4, E=2).predicted.tolist()
    [0.0, 1.0, 3.0, 2.0]
    >>> edm.extrapolate(edm.systems.ricker()).attrs["remarks"]
    ['Chosen for ricker: a Gaussian process on a log scale; strongly nonlinear, mainly in ...']
    """
    steps = validate_integer("steps", steps, 1, MAX_VALUES)
    level = validate_fraction("level", level)
    forecaster = create_forecaster(method=method, theta=theta, ridge=ridge)
    is_automatic = E is None and theta is None and method is None
    for name, value in {"period": period, "future_drivers": future_drivers}.items():
        if value is not None and not is_automatic:
            raise InvalidInputError(
                f"{name} applies only to the automatic forecast. Omit {name}, or omit E, theta and method."
            )
    targets: Sequence[TargetLike] = target if _is_name_list(target) else [target]
    setups = [EmbeddingSetup.from_input(x, series, groups, scale=scale, lags=lags) for series in targets]
    if is_automatic:
        from edm_widgets.forecasting.automatic import extrapolate_automatic  # imports scipy

        frames = extrapolate_automatic(setups, steps, tau, period, level, future_drivers)
    else:
        frames = [extrapolate_direct(setup, forecaster, steps, E, tau, theiler, level) for setup in setups]
    if not _is_name_list(target):
        return frames[0]
    remarks = dict.fromkeys(remark for frame in frames for remark in frame.attrs["remarks"])
    combined = pd.concat(frames, keys=list(target), axis=1).swaplevel(axis=1)
    return annotate_frame(combined, list(remarks), frames[0].attrs["theiler"])


def _is_name_list(target: object) -> TypeIs[Sequence[str]]:
    """Return whether `target` is a non-empty list or tuple of column names."""
    return isinstance(target, list | tuple) and bool(target) and all(isinstance(name, str) for name in target)
