"""Widgets keep their settings, computation and drawing separate."""

import dataclasses

import pytest

import edm_widgets as edm
from devtools.examples import EXAMPLES
from edm_widgets.scene.controls import DiscreteSlider
from tests.widgets.inspect import get_mark_coordinates

SERIES = edm.systems.ricker(120)


@pytest.mark.parametrize("name", EXAMPLES)
def test_widget_has_at_most_three_bases_and_scene_depends_only_on_settings(name):
    widget_class, namespace = getattr(edm, name), {"edm": edm, "n": 120}
    assert len([base for base in widget_class.__mro__[1:] if base.__module__.startswith("edm_widgets")]) <= 3
    *statements, expression = EXAMPLES[name].split("; ")
    exec("\n".join([*statements, f"widget = {expression}"]), namespace)
    widget = namespace["widget"]
    coordinates, caption = get_mark_coordinates(widget), widget.caption
    settings, view_data = widget.run_computation(
        lambda settings, context: (settings, widget_class.view_spec.compute_view_data(settings, context))
    )
    assert coordinates == get_mark_coordinates(widget)
    widget.close()
    assert widget_class.view_spec.build_scene(settings, view_data).caption == caption
    with pytest.raises(dataclasses.FrozenInstanceError):
        settings.E = 5


def test_invalid_size_leaves_slider_with_valid_values():
    widget = edm.LibraryAnimator(SERIES, size=5000)
    assert "not possible" in widget.caption
    slider = widget.view_spec.build_controls(widget._settings)[0]
    assert isinstance(slider, DiscreteSlider)
    widget.size = max(slider.values)
    assert widget.result.n > 100


def test_set_trait_and_held_notifications_redraw():
    widget = edm.ThetaSlider(SERIES)
    widget.set_trait("theta", 2)
    assert "theta 2" in widget.caption
    with widget.hold_trait_notifications():
        widget.data = SERIES[:60]
        widget.selected = 30
    assert widget.selected == 30
    assert widget.result.rho == edm.smap(SERIES[:60], theta=2).rho
