"""Conversion of layers to bqplot mark traits."""

import itertools

import numpy as np
import pytest

from edm_widgets.backends.bqplot.marks import SCALE_MAX, build_mark_traits
from edm_widgets.scene.axes import build_axis
from edm_widgets.scene.elements import Dots, Line, Panel, Shading
from edm_widgets.scene.palette import get_css_colour, get_ramp_colours

UNIT_AXIS = build_axis("", 0, 1, padding=0)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("layer_class", [Line, Dots])
def test_shaded_mark_draws_exactly_the_expected_segments_in_each_colour(seed, layer_class):
    """A segment is (colour, start index, end index), and a dot is a segment of zero length."""
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 400)
    x, y = np.arange(count) / 400, np.where(rng.random(count) < 0.1, np.nan, 0.5)
    fractions = np.sin(rng.normal(0, 0.2, count).cumsum()) ** 2
    layer = layer_class(x, y, shading=Shading(fractions, "depth"))
    traits = build_mark_traits(layer, Panel("", UNIT_AXIS, UNIT_AXIS, {}), 1)

    colours = [get_css_colour(get_ramp_colours("depth")[round(fraction * 9)]) for fraction in fractions]
    length = int(layer_class is Line)
    expected = {
        (colours[i], i, i + length) for i in range(count - length) if not np.isnan(y[i] + y[i + length])
    }
    actual = set()
    for colour, curve_x, curve_y in zip(traits["colors"], traits["x"], traits["y"], strict=False):
        indices = np.where(np.isnan(curve_y), -1, np.rint(curve_x * 400 / SCALE_MAX)).astype(int)
        actual |= {(colour, i, j) for i, j in itertools.pairwise(indices) if min(i, j) >= 0 and i != j}
        if layer_class is Dots:
            actual |= {(colour, i, i) for i in indices if i >= 0}
    assert actual == expected
