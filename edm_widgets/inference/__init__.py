"""Hypothesis tests for causality, nonlinearity and chaos, and the surrogate series that they use.

The tests compute statistics and `reasons.Reason` codes, and `messages` formats them as text. Their tuned
constants are in `edm_widgets.models.calibration`.
"""
