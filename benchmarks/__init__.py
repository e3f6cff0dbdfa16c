"""Benchmarks of speed and accuracy. docs/speed.md, validation.md and forecasts.md report the results."""
