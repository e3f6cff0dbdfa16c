"""statsforecast's side of benchmarks.forecasts."""

from statsforecast import models

from benchmarks.timing import time_call


def forecast_last_values(model_name, x, origin_count, season_length=1):
    """Fit once, then forecast each of the last `origin_count` values one step ahead."""
    model = getattr(models, model_name)(season_length=season_length).fit(x[:-origin_count])
    return [model.forward(y=x[:i], h=1)["mean"][0] for i in range(len(x) - origin_count, len(x))]


def time_arima_fit(x, season_length):
    return time_call(lambda: models.AutoARIMA(season_length=season_length).fit(x))[0]
