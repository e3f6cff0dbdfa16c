"""A kernel websocket connection for Jupyter's servers that sets TCP_NODELAY.

Under Nagle's algorithm the last messages of a redraw wait up to 40 ms for the browser to acknowledge
the first, which limits any widget to under 20 frames a second.
"""

from asyncio import Future
from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class NoDelayConnection(ZMQChannelsWebsocketConnection):
    """Jupyter Server's default kernel connection, with Nagle's algorithm disabled."""

    def connect(self) -> Future[None] | None:
        handler: Any = self.websocket_handler  # declared as a trait, which hides Tornado's interface
        if handler.ws_connection is not None:
            handler.set_nodelay(True)
        return super().connect()
