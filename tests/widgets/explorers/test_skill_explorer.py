"""SkillExplorer runs the same scans as `scan`."""

import pytest
from numpy.testing import assert_allclose

import edm_widgets as edm
from tests.widgets.explorers.helpers import RICKER
from tests.widgets.inspect import click_panel


def test_click_on_curve_selects_series_and_value():
    widget = edm.SkillExplorer({"chaos": RICKER, "linear": edm.systems.linear_twin(n=200)})
    click_panel(widget, "skill", 4, widget.result["linear"].rho[3])
    assert (widget.E, widget.series) == (4, 1)
    assert widget.forecast.rho == pytest.approx(widget.result["linear"].rho[3])


def test_parameter_passed_as_sequence_is_scanned():
    widget = edm.SkillExplorer(RICKER, E=3, tp=range(1, 5))
    assert_allclose(widget.result.rho, edm.scan(RICKER, E=3, tp=range(1, 5)).rho)
