"""Compare the automatic forecast with statsforecast's models.

Usage: python -m benchmarks.forecasts [populations] [maps] [speed]

The evaluation is rolling-origin, one step ahead. edm-widgets repeats its model selection at every origin.
The peers are given the season length, fitted once before the first origin, and updated with each new value.

Needs the peers' environment (benchmarks.peer_environment).
"""

import sys
import warnings

import numpy as np

import edm_widgets as edm
from devtools.simulations.dynamics import CHAOTIC_MAPS

from .field_data import iter_populations
from .peer_client import call_in_worker, describe_environments
from .timing import print_header, print_row, time_call

THETA_GRID = (0, 0.5, 1, 2, 3, 4, 6, 8, 12)


def compute_rmse(predicted, observed):
    return np.sqrt(np.nanmean((np.asarray(predicted) - np.asarray(observed)) ** 2))


def compute_geometric_mean(ratios):
    return np.exp(np.log(ratios).mean(axis=0))


def forecast_automatically(x, origin_count):
    """Return the point forecasts, lower bounds and upper bounds of the last `origin_count` values."""
    origins = range(len(x) - origin_count, len(x))
    return np.array([edm.extrapolate(x[:origin], 1).to_numpy()[0, :3] for origin in origins]).T


def forecast_with_peer(model_name, x, origin_count, season_length=1):
    return call_in_worker("worker.forecasts:forecast_last_values", model_name, x, origin_count, season_length)


def benchmark_populations(origin_count=8):
    """Print the RMSE relative to persistence, and the interval coverage, on the populations without gaps."""
    peer_models = "AutoTheta", "AutoETS", "AutoARIMA"
    rmse_ratios, is_covered = [], []
    for x, metadata in iter_populations():
        if x.notna().all():
            values = x.to_numpy()
            predicted, lower, upper = forecast_automatically(x, origin_count)
            forecasts = [
                predicted,
                *(forecast_with_peer(name, values, origin_count, metadata.per_year) for name in peer_models),
            ]
            observed = values[-origin_count:]
            persistence_rmse = compute_rmse(values[-origin_count - 1 : -1], observed)
            rmse_ratios.append(
                [compute_rmse(forecast, observed) / persistence_rmse for forecast in forecasts]
            )
            is_covered += list((lower <= observed) & (observed <= upper))
    print(f"RMSE relative to persistence, as the geometric mean over {len(rmse_ratios)} populations:")
    print_header("Automatic", *peer_models)
    print_row(*(f"{ratio:.3f}" for ratio in compute_geometric_mean(rmse_ratios)))
    print(f"\nThe 90% prediction intervals cover {np.mean(is_covered):.1%}.")


def compute_grid_rmses(x, origin_count):
    """Return the RMSE of simplex and of the S-map at each point of a grid of E and theta."""
    methods = [(edm.simplex, {}), *((edm.smap, {"theta": theta}) for theta in THETA_GRID)]
    forecasts = [
        [
            method(x[:origin], E=E, predict=slice(origin - 1, origin), **options).predicted[0]
            for origin in range(len(x) - origin_count, len(x))
        ]
        for E in range(1, 5)
        for method, options in methods
    ]
    return [compute_rmse(forecast, x[-origin_count:]) for forecast in forecasts]


def benchmark_maps(series_count=8, origin_count=20):
    """Print the automatic forecast's RMSE relative to each baseline's, on noisy chaotic maps.

    Simplex and the S-map are tuned twice: on the past alone, and in hindsight over all series of a map.
    """
    print_header(
        "Map",
        "AutoARIMA",
        "The better of simplex and S-map, tuned on the past",
        "The same, tuned in hindsight",
    )
    rows = []
    for map_name, family in CHAOTIC_MAPS.items():
        rmse_ratios = []
        for seed in range(series_count):
            x = family(100, np.random.default_rng(seed), 0.05)
            backtest = edm.backtest(x, origin_count, methods=["automatic", "simplex", "smap"])
            automatic_rmse, *tuned_rmses = backtest.table.rmse[:3]
            arima_rmse = compute_rmse(forecast_with_peer("AutoARIMA", x, origin_count), x[-origin_count:])
            baseline_rmses = [arima_rmse, *tuned_rmses, *compute_grid_rmses(x, origin_count)]
            rmse_ratios.append(automatic_rmse / np.array(baseline_rmses))
        arima_ratio, simplex_ratio, smap_ratio, *grid_ratios = compute_geometric_mean(rmse_ratios)
        rows.append([arima_ratio, max(simplex_ratio, smap_ratio), max(grid_ratios)])
        print_row(map_name, *(f"{ratio:.2f}" for ratio in rows[-1]))
    print_row("all", *(f"{ratio:.2f}" for ratio in compute_geometric_mean(rows)))


def benchmark_speed():
    """Time a 12-step forecast against AutoARIMA's fit, on 200 values of each monthly population."""
    monthly_series = [
        x[:200] for x, metadata in iter_populations() if metadata.per_year == 12 and x[:200].count() >= 190
    ]
    durations = []
    for x in [monthly_series[0], *monthly_series]:
        seconds, _ = time_call(lambda x=x: edm.extrapolate(x, 12))
        interpolated = x.interpolate(limit_direction="both").to_numpy()
        durations.append([seconds, call_in_worker("worker.forecasts:time_arima_fit", interpolated, 12)])
    automatic_seconds, arima_seconds = np.array(durations[1:]).T  # the first iteration is a warm-up
    speedups = arima_seconds / automatic_seconds
    print(
        f"Medians over {len(monthly_series)} monthly series:"
        f" extrapolate {np.median(automatic_seconds) * 1000:.0f} ms for 12 steps,"
        f" AutoARIMA's fit {np.median(arima_seconds) * 1000:.0f} ms."
        f" Speedup: median {np.median(speedups):.1f}, minimum {speedups.min():.1f}."
    )


BENCHMARKS = {"populations": benchmark_populations, "maps": benchmark_maps, "speed": benchmark_speed}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(describe_environments(["statsforecast"]))
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name]()
