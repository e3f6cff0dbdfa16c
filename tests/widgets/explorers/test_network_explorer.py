"""NetworkExplorer draws the links of `network`, and the evidence for the selected one."""

import numpy as np
import pytest

import edm_widgets as edm
from edm_widgets.scene.network_diagram import PATH_POINT_COUNT
from tests.widgets.inspect import click_panel, get_layer, get_mark_coordinates

MEADOW = edm.systems.meadow()


def get_arrow_paths(widget, *layer_keys):
    """Return the points of each arrow in these layers, as complex numbers x + iy."""
    lines = [get_layer(widget, "web", key) for key in layer_keys]
    return [path[:-1] for line in lines for path in (line.x + 1j * line.y).reshape(-1, PATH_POINT_COUNT)]


def find_endpoint_names(widget, path):
    """Return the names of the variables nearest to the start and the end of an arrow's path."""
    nodes = get_layer(widget, "web", "variables")
    return tuple(MEADOW.columns[np.abs(nodes.x + 1j * nodes.y - point).argmin()] for point in path[[0, -1]])


@pytest.mark.parametrize("direct", [True, False])
@pytest.mark.parametrize(("style", "sign"), [("positive", 1), ("negative", -1)])
def test_every_supported_link_has_one_arrow_styled_by_sign(direct, style, sign):
    widget = edm.NetworkExplorer(MEADOW, direct=direct)
    links = widget.result.supported.query("sign == @sign")
    endpoints = [
        find_endpoint_names(widget, path) for path in get_arrow_paths(widget, style, f"{style} strong")
    ]
    assert sorted(endpoints) == sorted(zip(links.cause, links.effect, strict=True))


def test_click_on_arrow_displays_its_added_variable_plot():
    widget = edm.NetworkExplorer(MEADOW)
    links = widget.result.links.set_index(["cause", "effect"])
    paths = get_arrow_paths(widget, "positive", "positive strong", "negative", "negative strong")
    assert len(paths) == 5
    for path in paths:
        click_panel(widget, "web", path[10].real, path[10].imag)
        link, residuals = links.loc[widget.link_shown], get_layer(widget, "evidence", "residuals")
        assert widget.link_shown == find_endpoint_names(widget, path)
        assert link.reason in widget.caption
        rho = np.corrcoef(residuals.x, residuals.y)[0, 1]
        assert np.sign(rho) == link.sign
        assert rho**2 == pytest.approx(link.improvement, abs=0.04)


def test_invalid_link_displays_error_until_corrected():
    widget = edm.NetworkExplorer(MEADOW, link_shown=["owls", "voles"])
    initial_coordinates = get_mark_coordinates(widget)
    for invalid_link in ("owls", "foxes"), "owls", 3:
        widget.link_shown = invalid_link
        assert "a cause and an effect, such as" in widget.caption
    widget.link_shown = "owls", "voles"
    assert get_mark_coordinates(widget) == initial_coordinates


def test_caption_names_untestable_variable():
    widget = edm.NetworkExplorer(MEADOW.assign(newts=MEADOW.snails[:20]))
    assert "5 of the 20" in widget.caption
    assert "newts is too short" in widget.caption
