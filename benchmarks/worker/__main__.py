"""Serve requests until stdin closes. An exception ends the worker, with its traceback on stderr."""

import os
import pkgutil
import sys
import warnings

from .protocol import receive_message, send_message


def serve_requests():
    with os.fdopen(os.dup(1), "wb") as responses:
        os.dup2(2, 1)  # the peers' own output goes to stderr, so that it cannot corrupt a response
        while sys.stdin.buffer.peek():
            function_name, arguments = receive_message(sys.stdin.buffer)
            send_message(responses, pkgutil.resolve_name(f"benchmarks.{function_name}")(*arguments))


if __name__ == "__main__":
    sys.modules["edm_widgets"] = None  # importing it from the working directory raises ImportError
    warnings.simplefilter("ignore")
    serve_requests()
