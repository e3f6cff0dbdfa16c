"""What backends/bqplot/ipywidgets_internals.py and browser_bridge.py assume of ipywidgets."""

from contextlib import closing

import pytest
from ipywidgets import IntSlider

from edm_widgets.backends.bqplot.browser_bridge import BrowserBridge
from edm_widgets.backends.bqplot.ipywidgets_internals import is_applying_browser_state, redirect_messages


@pytest.fixture
def slider():
    with closing(IntSlider()) as widget:
        yield widget


def test_an_update_is_redirected_inside_the_block_and_sent_after_it(slider, monkeypatch):
    redirected, sent = [], []
    monkeypatch.setattr(slider.comm, "send", lambda data, buffers: sent.append(data["state"]))
    with redirect_messages(slider, lambda *arguments: redirected.append(arguments)):
        slider.value = 1
    slider.value = 2
    assert redirected == [(slider, {"method": "update", "state": {"value": 1}, "buffer_paths": []}, [])]
    assert sent == [{"value": 2}]


def test_observer_distinguishes_browser_changes_from_kernel_changes(slider):
    from_browser = []
    slider.observe(lambda _: from_browser.append(is_applying_browser_state(slider)), "value")
    slider.set_state({"value": 1})
    slider.value = 2
    assert from_browser == [True, False]


def test_the_constructor_accepts_a_model_id():
    with closing(BrowserBridge()) as bridge:
        assert bridge.model_id == bridge.own_id
