"""ThetaSlider draws the local regression that the S-map fits."""

import numpy as np
from numpy.testing import assert_allclose

import edm_widgets as edm
from tests.widgets.explorers.helpers import RICKER
from tests.widgets.inspect import get_layer


def test_fit_line_has_smap_coefficients():
    widget = edm.ThetaSlider(RICKER, E=1, theta=5, selected=20)
    line = get_layer(widget, "fit", "fit")
    assert_allclose(np.polyfit(line.x, line.y, 1)[::-1], widget.result.coefficients.loc[20])


def test_residual_lines_are_vertical_and_vanish_for_linear_system():
    damped_sine = np.sin(0.7 * np.arange(200)) * 0.99 ** np.arange(200)  # an exact AR(2) process
    # Each residual line takes three points: its two ends and a NaN separator.
    residuals = get_layer(edm.ThetaSlider(damped_sine, E=2, theta=3), "fit", "fit residuals")
    assert_allclose(residuals.y[::3], residuals.y[1::3], atol=1e-6)
    residuals = get_layer(edm.ThetaSlider(RICKER, E=2, theta=3), "fit", "fit residuals")
    assert_allclose(residuals.x[::3], residuals.x[1::3])
    assert np.abs(residuals.y[::3] - residuals.y[1::3]).max() > 0.01


def test_projection_onto_gradient_preserves_fitted_values():
    widget = edm.ThetaSlider(RICKER, E=4, theta=3, selected=100)
    dots, line = get_layer(widget, "fit", "library"), get_layer(widget, "fit", "fit")
    intercept, *slopes = widget.result.coefficients.loc[100]
    fitted = intercept + edm.embed(RICKER, E=4)[dots.rows] @ slopes
    assert_allclose(np.polyval(np.polyfit(line.x, line.y, 1), dots.x), fitted, atol=1e-9)
    assert len(np.unique(dots.shading.fractions)) == len(dots.x)
