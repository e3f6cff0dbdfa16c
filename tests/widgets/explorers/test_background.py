"""How the explorers render while computations run in the background."""

import threading
import time
from typing import NamedTuple

import ipywidgets
import pytest

import edm_widgets as edm
from edm_widgets.forecasting import smap
from edm_widgets.runtime.parallel import map_parallel
from edm_widgets.widgets.explorers.forecast_explorer import widget as forecast_explorer
from edm_widgets.widgets.explorers.multiview_explorer import widget as multiview_explorer
from edm_widgets.widgets.explorers.stability_explorer import widget as stability_explorer
from tests.widgets.explorers.helpers import RICKER
from tests.widgets.inspect import find_widgets, get_mark_coordinates

TIMEOUT = 30  # seconds


class BlockedCall(NamedTuple):
    released: threading.Event  # set by the test to let the call proceed
    finished: threading.Event


@pytest.fixture
def blocked_smap(monkeypatch):
    """Block the S-map at theta 1 until it is released. It then passes a cancellation point."""
    call, compute_forecast = BlockedCall(threading.Event(), threading.Event()), smap.compute_forecast

    def compute_after_release(problem, theta, ridge):
        if theta != 1:
            return compute_forecast(problem, theta, ridge)
        try:
            call.released.wait(TIMEOUT)
            map_parallel(abs, [0], 0, "")
            return compute_forecast(problem, theta, ridge)
        finally:
            call.finished.set()

    monkeypatch.setattr(smap, "compute_forecast", compute_after_release)
    yield call
    call.released.set()


def block_function(monkeypatch, module, name):
    """Make the function `name` of `module` block until the returned event is set."""
    released, function = threading.Event(), getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: released.wait(TIMEOUT) and function(*args))
    return released


def wait_until(predicate):
    deadline = time.monotonic() + 20
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_stale_result_does_not_replace_newer_result(blocked_smap):
    widget = edm.ThetaSlider(RICKER, theta=1, background=True)
    assert "working" in repr(widget)
    widget.theta = 5
    widget.wait()
    expected_coordinates = get_mark_coordinates(widget)
    blocked_smap.released.set()
    assert blocked_smap.finished.wait(TIMEOUT)
    assert get_mark_coordinates(widget) == expected_coordinates
    assert widget.result.settings["theta"] == 5


def test_finished_computation_triggers_redraw(blocked_smap):
    widget, redrawn = edm.ThetaSlider(RICKER, theta=1, background=True), threading.Event()
    for html in find_widgets(widget, ipywidgets.HTML):
        html.observe(lambda change: "Rho is" in change.new and redrawn.set(), "value")
    blocked_smap.released.set()
    assert redrawn.wait(TIMEOUT)


def test_cancel_button_stops_computation_and_widget_stays_usable(blocked_smap):
    widget = edm.ThetaSlider(RICKER, theta=1, background=True)
    buttons = find_widgets(widget, ipywidgets.Button)
    next(button for button in buttons if button.description == "Cancel").click()
    assert "Stopped" in widget.caption
    widget.theta = 2
    assert widget.result.rho == edm.smap(RICKER, theta=2).rho


def test_history_is_drawn_before_slow_forecast_finishes(monkeypatch):
    lynx = edm.datasets.lynx()
    widget = edm.ForecastExplorer(lynx, origin=99, steps=5)
    panel_names = list(widget._displayed_picture.panels)
    released = block_function(monkeypatch, forecast_explorer, "fit_automatic_model")
    widget._handle_input({"origin": 80})
    assert "known by 1901" in widget.caption
    assert list(widget._displayed_picture.panels) == panel_names
    assert "forecast" not in widget._displayed_picture.panels["fan"].layers
    released.set()
    widget.wait()
    assert "for 1902" in widget.caption
    assert repr(widget.result) == repr(edm.extrapolate(lynx[:81], 5))


@pytest.mark.parametrize(
    ("name", "module", "function_name", "pending_text"),
    [
        ("StabilityExplorer", stability_explorer, "run_chaos_test", "Testing for chaos…"),
        ("MultiviewExplorer", multiview_explorer, "_compute_held_out_curves", "gives …"),
    ],
)
def test_slow_computation_defers_tour_stage_but_not_complete_widget(
    monkeypatch, name, module, function_name, pending_text
):
    data = edm.systems.coupled_logistic(100, 0.05)
    widget, expected = getattr(edm, name)(data), getattr(edm, name)(data)
    expected.E = 2
    released = block_function(monkeypatch, module, function_name)
    widget._handle_input({"E": 2})
    wait_until(lambda: pending_text in widget.caption)  # the required computations may be pending too
    widget._handle_input({"stage": 3})
    assert pending_text in widget.caption
    released.set()
    widget.stage = len(widget.stages) - 1
    widget.wait()
    assert widget.caption == expected.caption


def test_scenario_jobs_do_not_cancel_each_other():
    widget = edm.ForecastExplorer(edm.systems.pond(300), steps=48, background=True)
    wait_until(lambda: "The nudge is" in widget.caption)
    assert "scenario" in widget._displayed_picture.panels["fan"].layers
