"""Each widget's signature names its traits, and only the keywords that are passed take effect."""

import inspect
from dataclasses import dataclass

import ipywidgets
import pytest

import edm_widgets as edm
from devtools.examples import EXAMPLES
from edm_widgets.widgets.core.explorer import Explorer
from edm_widgets.widgets.core.settings import create_traits, declare_float_trait
from edm_widgets.widgets.core.specs import ComputeSpec

SERIES = edm.systems.ricker(120)
OMISSIBLE_TRAITS = {"data", "target", "azimuth", "elevation"}  # `x`, or inherited by widgets that ignore them
THETA_SPEC = edm.ThetaSlider.compute_spec


def get_keyword_defaults(widget_class):
    parameters = inspect.signature(widget_class).parameters.values()
    return {
        parameter.name: parameter.default
        for parameter in parameters
        if parameter.kind is parameter.KEYWORD_ONLY
    }


@pytest.mark.parametrize("name", [*EXAMPLES, "Workbench"])
def test_signature_names_every_trait_with_its_default(name):
    widget_class = getattr(edm, name)
    traits = create_traits(widget_class.compute_spec.settings_class)
    expected = {trait_name: trait.default_value for trait_name, trait in traits.items()}
    if issubclass(widget_class, Explorer):
        expected |= get_keyword_defaults(Explorer)
    actual = get_keyword_defaults(widget_class)
    assert expected.keys() - actual.keys() <= OMISSIBLE_TRAITS
    assert actual.items() <= expected.items()
    assert inspect.get_annotations(widget_class).keys() <= traits.keys()


def test_only_passed_keywords_count_as_assigned():
    assigned_traits = []

    def read_data(settings):
        assigned_traits.append(settings.assigned_traits)
        return THETA_SPEC.read_data(settings)

    class RecordingSlider(edm.ThetaSlider):
        compute_spec = ComputeSpec(
            THETA_SPEC.settings_class, read_data, THETA_SPEC.resolvers, THETA_SPEC.compute_result
        )

    RecordingSlider(x=SERIES, tau=1, theta=3, large=True)
    assert assigned_traits == [{"tau", "theta"}]


def test_data_and_ipywidgets_keywords_are_accepted():
    widget = edm.ThetaSlider(data=SERIES, layout=ipywidgets.Layout(width="50%"))
    assert (widget.result.rho, widget.layout.width) == (edm.smap(SERIES).rho, "50%")
    assert edm.Workbench(data="lynx").variables == ["lynx"]


@pytest.mark.parametrize("name", ["ThetaSlider", "Workbench"])
def test_misspelt_keyword_error_lists_traits(name):
    with pytest.raises(TypeError, match=f"{name} has no option 'e'. It has E, "):
        getattr(edm, name)(SERIES, e=3)


@pytest.mark.parametrize("base_class", [Explorer, edm.ThetaSlider])
def test_subclass_without_constructor_uses_its_own_traits_and_defaults(base_class):
    @dataclass(frozen=True, eq=False)
    class CustomSettings(THETA_SPEC.settings_class):
        theta: float = declare_float_trait(7.0)
        gain: float = declare_float_trait(1.0)

    class CustomSlider(base_class):
        compute_spec = ComputeSpec(
            CustomSettings, THETA_SPEC.read_data, THETA_SPEC.resolvers, THETA_SPEC.compute_result
        )
        view_spec = edm.ThetaSlider.view_spec

    widget = CustomSlider(SERIES, gain=2)
    assert (widget.theta, widget.gain) == (7, 2)
