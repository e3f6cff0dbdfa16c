"""Forecast skill metrics: Pearson's rho, MAE and RMSE."""

import math

import numpy as np

from edm_widgets.array_types import FloatArray
from edm_widgets.kernels.compiler import kernel

RHO, MAE, RMSE, COUNT = range(4)  # the columns of the metrics


def compute_skill_metrics(predicted: FloatArray, observed: FloatArray) -> FloatArray:
    """Return the metrics of each row of `predicted`, shaped (rows, 4), over the pairs without a NaN.

    Both inputs are shaped (rows, times), and row i is compared with `observed[i % len(observed)]`.
    Rho is NaN if either side is constant.
    """
    out = np.empty((len(predicted), 4))
    _fill_skill_metrics(predicted, observed, out)
    return out


@kernel("its measures of skill")
def _fill_skill_metrics(predicted: FloatArray, observed: FloatArray, out: FloatArray) -> None:
    """Fill `out` by the corrected two-pass algorithm. `p` and `o` are the centred predicted and observed."""
    for i in range(len(predicted)):
        observed_row = i % len(observed)
        n = mean_p = mean_o = sum_pp = sum_oo = sum_po = absolute_error_sum = squared_error_sum = 0.0
        for j in range(observed.shape[1]):
            error = predicted[i, j] - observed[observed_row, j]
            if not math.isnan(error):
                n, mean_p, mean_o = n + 1, mean_p + predicted[i, j], mean_o + observed[observed_row, j]
                absolute_error_sum += abs(error)
                squared_error_sum += error * error
        mean_p, mean_o, sum_p, sum_o = mean_p / n, mean_o / n, 0.0, 0.0
        for j in range(observed.shape[1]):
            p, o = predicted[i, j] - mean_p, observed[observed_row, j] - mean_o
            if not math.isnan(p + o):
                sum_pp += p * p
                sum_oo += o * o
                sum_po += p * o
                sum_p += p
                sum_o += o
        sum_pp = sum_pp - sum_p * sum_p / n
        sum_oo = sum_oo - sum_o * sum_o / n
        sum_po = sum_po - sum_p * sum_o / n
        rho = sum_po / math.sqrt(sum_pp) / math.sqrt(sum_oo)
        has_variance = (
            sum_pp > 1e-29 * n * mean_p * mean_p + 1e-29 * sum_oo and sum_oo > 1e-29 * n * mean_o * mean_o
        )  # in excess of rounding error
        out[i, RHO] = (1.0 if rho > 1 else -1.0 if rho < -1 else rho) if has_variance else np.nan
        out[i, MAE], out[i, RMSE], out[i, COUNT] = absolute_error_sum / n, math.sqrt(squared_error_sum / n), n
