"""The forecasters that `method=` and `methods=` can name, in `scan`, `extrapolate` and `backtest`."""

from collections.abc import Callable

import numpy as np

from edm_widgets.exceptions import InvalidInputError
from edm_widgets.forecasting.forecaster import Forecaster
from edm_widgets.forecasting.simplex import SimplexForecaster
from edm_widgets.forecasting.smap import SmapForecaster
from edm_widgets.validation import validate_choice


def _import_gaussian_process_forecaster() -> type[Forecaster]:
    from edm_widgets.forecasting.gaussian_process import GaussianProcessForecaster  # imports scipy

    return GaussianProcessForecaster


# Each value returns the class, so that a slow import can wait until its method is used.
FORECASTERS: dict[str, Callable[[], type[Forecaster]]] = {
    "simplex": lambda: SimplexForecaster,
    "smap": lambda: SmapForecaster,
    "gaussian_process": _import_gaussian_process_forecaster,
}


def create_forecaster(
    *, method: str | None = None, theta: float | None = None, ridge: float = 0.0, k: int | None = None
) -> Forecaster:
    """Return the forecaster that `method` names: by default the S-map if `theta` is given, else simplex.

    Raises InvalidInputError for an option that the method does not take.
    """
    default_method = "simplex" if theta is None else "smap"
    method = validate_choice("method", default_method if method is None else method, FORECASTERS)
    forecaster_class = FORECASTERS[method]()
    options = {"k": k, "theta": theta, "ridge": None if np.array_equal(ridge, 0) else ridge}
    options = {name: value for name, value in options.items() if value is not None}
    field_names = getattr(forecaster_class, "__dataclass_fields__", ())
    for name, value in options.items():
        if name not in field_names:
            raise InvalidInputError(
                f"{name} is {value}, but the method is {forecaster_class.name}, which has no such option: k"
                f" applies to simplex, and theta and ridge to the S-map. Omit {name}, or change the method."
            )
    return forecaster_class(**options)
