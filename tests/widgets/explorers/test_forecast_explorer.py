"""ForecastExplorer's nudge agrees with `scenario`, and is relative to the forecast."""

from numpy.testing import assert_allclose

import edm_widgets as edm
from tests.widgets.inspect import get_layer


def test_effect_panel_shows_the_effects_of_scenario():
    pond = edm.systems.pond(60)
    widget = edm.ForecastExplorer(pond, origin=49, nudge=1.0)
    expected = edm.scenario(pond[:50], change={"temperature": 1.0})
    assert_allclose(get_layer(widget, "effect", "effect").y, expected.effect[~expected.outside], rtol=1e-5)


def test_zero_nudge_coincides_with_the_forecast_of_an_attractor_model():
    widget = edm.ForecastExplorer(edm.systems.lorenz(500)[["x", "z"]], nudge=0.0)
    assert widget.result.attrs["chosen"]["model"] == "attractor"
    assert_allclose(get_layer(widget, "fan", "scenario").y, get_layer(widget, "fan", "forecast").y)
