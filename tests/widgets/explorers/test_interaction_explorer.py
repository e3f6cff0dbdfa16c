"""InteractionExplorer draws the S-map's coefficients."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from tests.widgets.inspect import get_layer


def test_jacobian_is_aligned_by_index_and_column_name():
    food_web, jacobian = edm.systems.five_species(150), edm.systems.five_species_jacobian(150)
    widget = edm.InteractionExplorer(
        food_web, target="consumer 1", slope="resource", jacobian=jacobian.iloc[::-1, ::-1]
    )
    assert_allclose(get_layer(widget, "slopes", "truth").y, jacobian.resource)
    assert_allclose(get_layer(widget, "slopes", "slopes").y, widget.result.coefficients.iloc[:, -1])


def test_partial_residual_plot_has_smap_slope():
    food_web = edm.systems.five_species(200)
    widget = edm.InteractionExplorer(food_web, target="consumer 1", slope="predator 1", time=70, stage=0)
    line, dots = get_layer(widget, "fit", "fit"), get_layer(widget, "fit", "library")
    assert np.polyfit(line.x, line.y, 1)[0] == pytest.approx(widget.result.coefficients.iloc[70, 1])
    assert_allclose(dots.x, food_web["predator 1"][dots.rows], atol=1e-12)
