"""The linear autoregressive baseline, AR(p)."""

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.data.option_types import DataLike, GroupsLike, RowSelection
from edm_widgets.embedding.dimensions import find_usable_dimensions
from edm_widgets.embedding.problem import EmbeddingSetup, ForecastProblem
from edm_widgets.forecasting.forecast import Forecast
from edm_widgets.runtime.blas import limit_blas_threads
from edm_widgets.validation import MAX_DIMENSION, validate_integer


def autoregression(
    x: DataLike,
    order: int | None = None,
    tp: int = 1,
    *,
    library: RowSelection = None,
    predict: RowSelection = None,
    groups: GroupsLike = None,
) -> Forecast:
    """Forecast with a linear autoregressive model, fitted by least squares and iterated `tp` steps.

    Unless `library` is given the fit is in sample, so its skill is slightly optimistic.

    Parameters
    ----------
    x : list, ndarray or Series
        One time series.
    order : int, optional
        The number of lags, p. The default is the one that minimises AIC, up to 10.
    tp : int, default 1
        The forecast horizon, in steps. It is at least 1.
    library, predict : slice, list of slice or boolean mask, optional
        The training rows, and the rows to forecast from, numbered from 0. Each defaults to all rows.
    groups : array_like or str, optional
        Each row's replicate, or the name of a column that holds it. Replicates share a library, and no
        state spans two of them.

    Returns
    -------
    Forecast
        The prediction from each origin, with its skill. The order is in `settings`.

    Notes
    -----
    The model is x[t + 1] = c + a_1 x[t] + ... + a_p x[t - p + 1] + noise.

    References
    ----------
    .. [1] Akaike, H. (1974). A new look at the statistical model identification. IEEE Transactions on
       Automatic Control 19, 716-723.

    Examples
    --------
    >>> edm.autoregression(edm.datasets.sunspots(), order=2)
    In-sample autoregressive forecast of sunspots (order 2, tp 1): rho 0.9..., n 307
    """
    setup = EmbeddingSetup.from_input(x, None, groups, library=library, predict=predict)
    setup.table.require_univariate("autoregression")
    return compute_forecast(setup, order, tp)


@limit_blas_threads()
def compute_forecast(setup: EmbeddingSetup, order: int | None, tp: int) -> Forecast:
    """Fit the one-step model to the library, and raise its companion matrix to the power `tp`."""
    order = select_order(setup) if order is None else validate_integer("order", order, 1, MAX_DIMENSION)
    one_step_problem = setup.build_problem(order, 1, 1, 0)
    problem = setup.build_problem(order, 1, validate_integer("tp", tp, 1, len(setup.scaled_values)), 0)
    if len(one_step_problem.library_rows) <= order + 1:  # the fit excludes no rows, so this count suffices
        one_step_problem.require_states(order + 1)
    mean = float(np.nanmean(setup.scaled_values))
    design, response = _build_regression_arrays(one_step_problem, mean)
    companion = np.eye(order + 1, k=-1)  # advances (1, x[t], x[t - 1], ...) by one step
    companion[0, 0] = 1
    companion[1] = np.linalg.lstsq(design, response)[0]
    intercept, *slopes = np.linalg.matrix_power(companion, problem.tp)[1]
    scaled_predictions = mean + intercept + (problem.get_states(problem.origins) - mean) @ slopes
    return Forecast.from_predictions(
        "Autoregressive" if setup.library_mask is not None else "In-sample autoregressive",
        problem,
        scaled_predictions * setup.scale_factors[0],
        {"order": order, "tp": problem.tp},
    )


def _build_regression_arrays(problem: ForecastProblem, mean: float) -> tuple[FloatArray, FloatArray]:
    """Return the design matrix, with an intercept column, and the one-step response, centred on `mean`."""
    states = problem.get_states(problem.library_rows) - mean
    response = problem.setup.scaled_values[problem.library_rows + 1] - mean
    return np.column_stack([np.ones(len(states)), states]), response


@limit_blas_threads()
def select_order(setup: EmbeddingSetup) -> int:
    """Return the order that minimises AIC, with every order fitted to the same rows.

    The models are nested, so one QR factorisation gives every residual sum of squares.
    """
    problem = setup.build_problem(find_usable_dimensions(setup, 1, 1, 0)[-1], 1, 1, 0)
    design, response = _build_regression_arrays(problem, float(np.nanmean(setup.scaled_values)))
    sequential_squares = np.asarray(np.linalg.qr(np.column_stack([design, response]), mode="r"))[:, -1] ** 2
    min_residual = 1e-20 * sequential_squares.sum() + 1e-300  # keeps the log finite for an exact fit
    residual_squares = np.maximum(np.cumsum(sequential_squares[::-1])[::-1][2:], min_residual)
    aic = len(response) * np.log(residual_squares) + 2 * np.arange(len(residual_squares))
    return int(np.argmin(aic)) + 1 if len(aic) else 1
