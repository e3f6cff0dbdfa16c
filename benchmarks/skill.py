"""Forecast skill, computed in the same way for edm-widgets and for the peers."""

import numpy as np


def compute_correlation(predicted, x):
    """Return Pearson's rho. `predicted` has one forecast per complete state, the last beyond `x`."""
    predicted = np.ravel(predicted)[:-1]
    return np.corrcoef(predicted, x[-len(predicted) :])[0, 1]
