"""Spline interpolation."""

import numpy as np
from numpy.testing import assert_allclose

from edm_widgets.scene.geometry import interpolate_catmull_rom


def test_catmull_rom_spline_approximates_a_sine():
    expected = np.sin(np.arange(121) / 8)
    assert_allclose(interpolate_catmull_rom(expected[::4], 4)[4:-4], expected[4:-4], atol=0.005)


def test_catmull_rom_spline_is_nan_only_next_to_a_missing_value():
    samples = interpolate_catmull_rom(np.array([1, 2, np.nan, 4, 5]), 2)
    assert np.isnan(samples).tolist() == [0, 0, 0, 1, 1, 1, 0, 0, 0]
