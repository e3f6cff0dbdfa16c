"""Run Voila for the lecture demos. tests/contracts/test_voila.py checks what this assumes of it."""

import signal
import sys
import threading
import webbrowser

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado.ioloop import IOLoop
from tornado.web import RequestHandler
from traitlets.config import Config
from voila.app import Voila

# Voila would load every extension of JupyterLab's that is installed, and some of them fail there.
DEMO_EXTENSIONS = [
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
    "anywidget",
    "bqplot",
    "bqscales",
]


class ImmediateShutdownKernelManager(AsyncMappingKernelManager):
    """Kills its kernels at exit: they hold nothing to save, and a graceful stop can print a traceback."""

    async def shutdown_all(self, now: bool = False) -> None:  # type: ignore[override]
        await super().shutdown_all(now=True)


def serve_demos(options: list[str]) -> None:
    """Run Voila with the command-line `options` until SIGINT or SIGTERM."""
    settings = {
        "prelaunch_hook": _set_xsrf_cookie,
        "extension_allowlist": DEMO_EXTENSIONS,
        "multi_kernel_manager_class": ImmediateShutdownKernelManager,
    }
    app = Voila.instance(config=Config({"VoilaConfiguration": settings}))
    app.initialize(options)
    # The event loop runs these callbacks once the server is listening, when its port is known.
    IOLoop.current().add_callback(signal.signal, signal.SIGINT, _handle_interrupt)
    if app.open_browser:
        app.open_browser = False  # Voila would open a URL without the token
        IOLoop.current().add_callback(_open_browser, app)
    app.start()


def _open_browser(app: Voila) -> None:
    """Open the URL with its token, on a thread, since `webbrowser.open` can block."""
    threading.Thread(target=webbrowser.open, args=[app.display_url]).start()


def _handle_interrupt(*signal_info: object) -> None:
    """Turn SIGINT into SIGTERM, on which Voila stops its event loop and raises no KeyboardInterrupt."""
    print("Stopping.", file=sys.stderr)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl+C does not wait
    signal.raise_signal(signal.SIGTERM)


def _set_xsrf_cookie(handler: RequestHandler, **hook_arguments: object) -> None:
    """Set the cookie that a closing page needs to shut down its kernel. Reading the token sets it."""
    _ = handler.xsrf_token
