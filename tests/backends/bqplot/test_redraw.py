"""Batching of a redraw's messages, and reuse of unchanged marks."""

import ipywidgets
import pytest

import edm_widgets as edm
from edm_widgets.backends.bqplot import panel_view
from tests.widgets.inspect import send_browser_event


@pytest.fixture
def sent_messages(monkeypatch):
    """Collect a (widget, data) pair for each message that would be sent to the browser."""
    messages = []
    monkeypatch.setattr(
        ipywidgets.Widget, "_send", lambda widget, data, buffers=None: messages.append((widget, data))
    )
    return messages


def test_batch_contains_the_messages_of_an_unbatched_redraw(sent_messages):
    unbatched, batched = (edm.NeighbourHighlighter(edm.systems.ricker(), selected=50) for _ in range(2))
    send_browser_event(batched, "sync_batches", batch_count=0)
    sent_messages.clear()
    unbatched.selected = 90
    unbatched_states = [
        sorted(data["state"].items()) for widget, data in sent_messages if widget is not unbatched
    ]
    sent_messages.clear()
    batched.selected = 90
    (batch,) = (data["content"]["batch"] for _, data in sent_messages if data["method"] == "custom")
    assert len(sent_messages) < 5 < 30 < len(batch)
    assert all(sorted(message["data"]["state"].items()) in unbatched_states for message in batch[:-1])


def test_state_is_resent_only_after_a_missed_batch(sent_messages):
    widget = edm.ThetaSlider(edm.systems.ricker())
    send_browser_event(widget, "sync_batches", batch_count=0)
    widget.theta = 5
    sent_messages.clear()
    send_browser_event(widget, "sync_batches", batch_count=widget._bridge.batch_count)
    assert sent_messages == []
    send_browser_event(widget, "sync_batches", batch_count=0)
    caption = widget._panel_grid.caption
    assert (caption, caption.value) in [
        (sender, data["state"].get("value")) for sender, data in sent_messages
    ]


def test_mark_traits_are_rebuilt_only_for_changed_layers(monkeypatch):
    widget, rebuilt_layers = edm.AttractorViewer(edm.systems.lorenz(200)), []
    build_mark_traits = panel_view.build_mark_traits

    def record_call(layer, *arguments):
        rebuilt_layers.append(layer)
        return build_mark_traits(layer, *arguments)

    monkeypatch.setattr(panel_view, "build_mark_traits", record_call)
    widget.azimuth += 5
    rotated_layers = widget._panel_grid.panel_views["states"].fitted_panel.layers.values()
    assert rebuilt_layers
    assert all(any(rebuilt is rotated for rotated in rotated_layers) for rebuilt in rebuilt_layers)
    rebuilt_layers.clear()
    widget.update()
    assert rebuilt_layers == []
