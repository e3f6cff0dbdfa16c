"""The statistical models that the forecasts and the hypothesis tests fit."""
