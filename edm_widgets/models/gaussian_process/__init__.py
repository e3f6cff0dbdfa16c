"""The Gaussian process regression behind automatic forecasts, scenarios, stability and the chaos test."""
