"""Forecasting methods, one in each module, and the analyses that take any forecaster in `registry`."""
