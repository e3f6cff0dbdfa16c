"""The Python side of the JavaScript in scripts/, whose entry point is main.js."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakSet

import traitlets
from anywidget import AnyWidget
from ipywidgets import Widget

from edm_widgets.backends.bqplot.message_batch import MessageBatch
from edm_widgets.backends.bqplot.widget_updates import add_classes, set_changed_traits

SCRIPT_PATHS = sorted((Path(__file__).parent / "scripts").glob("*.js"))


class BrowserBridge(AnyWidget):
    """An invisible child of a box, which exchanges messages for the controls and panels in that box.

    If the kernel disconnects, it shows an alert that ends with `recovery_hint`.
    """

    _esm = "\n".join(path.read_text(encoding="utf-8") for path in SCRIPT_PATHS)  # one module, so one scope
    own_id = traitlets.Unicode().tag(sync=True)  # `model_id`, which anywidget hides from JavaScript
    recovery_hint = traitlets.Unicode().tag(sync=True)
    connectors = traitlets.List().tag(sync=True)  # [start, end, CSS colour]; a point is [panel index, x, y]
    batch_count = traitlets.Int().tag(sync=True)  # batches sent so far

    def __init__(self, recovery_hint: str = "Run the notebook again, from the top.") -> None:
        own_id = uuid.uuid4().hex
        super().__init__(model_id=own_id, own_id=own_id, recovery_hint=recovery_hint)
        add_classes(self, "edm-bridge")
        self._supports_batches = False
        self._batched_widgets: WeakSet[Widget] = WeakSet()

    def on_message(self, kind: str, callback: Callable[..., object]) -> None:
        """Call `callback(**details)` for each message of this `kind` from the browser."""
        self.on_msg(lambda _, message, buffers: message["kind"] == kind and callback(**message["details"]))

    @contextmanager
    def batch_updates(self) -> Iterator[None]:
        """Send all the `set_changed_traits` updates in the block as one message.

        Updates are sent individually until a browser has called `synchronise`.
        """
        if not self._supports_batches:
            yield
            return
        batch = MessageBatch()
        try:
            with batch.activate():
                yield
        finally:
            if batch.messages:
                with batch.activate():
                    set_changed_traits(self, batch_count=self.batch_count + 1)
                self._batched_widgets.update(batch.widgets)
                self.send({"batch": batch.messages, "sequence_number": self.batch_count}, batch.buffers)

    def synchronise(self, applied_batch_count: int) -> None:
        """Enable batching, and resend all state if the browser missed a batch, as it can while loading."""
        self._supports_batches = True
        if applied_batch_count != self.batch_count:
            for widget in list(self._batched_widgets):
                widget.send_state()
