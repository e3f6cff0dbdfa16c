"""Decorators that compile kernels without the GIL and cache them on disk, with a notice while compiling."""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import llvmlite
from numba import njit
from numba.core import event

from edm_widgets.kernels.numba_internals import NO_PYTHON_WRAPPER, NO_RUNTIME, enable_cache
from edm_widgets.runtime.progress import show_notice

# Without fast-math, no processor reorders or fuses the arithmetic: results agree to the last bit everywhere.
JIT_OPTIONS = {"nogil": True, "error_model": "numpy", **NO_RUNTIME}
_kernel_descriptions: dict[object, str] = {}  # by dispatcher


def _hash_sources() -> str:
    """Hash every file that a kernel can take code or constants from, and llvmlite's version."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(b"".join([*sources, llvmlite.__version__.encode()])).hexdigest()[:12]


SOURCE_HASH = _hash_sources()


def kernel[**P, R](description: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Compile a function for Python to call. The notice says "compiling `description`"."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        # numba invalidates its cache only when the function's own file changes, but keys it by this name.
        function.__qualname__ += f"_{SOURCE_HASH}"
        dispatcher = njit(**JIT_OPTIONS)(function)
        with suppress(RuntimeError):  # neither the package nor the user's cache directory is writable
            enable_cache(dispatcher)
        _kernel_descriptions[dispatcher] = description
        return dispatcher

    return decorate


def inline_kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels call, and inline it into them."""
    return njit(forceinline=True, **NO_PYTHON_WRAPPER, **JIT_OPTIONS)(function)


class _CompilationListener(event.Listener):
    """Shows a notice while a kernel compiles. numba emits the event only on a cache miss."""

    def __init__(self) -> None:
        self.notice_stack = ExitStack()

    def on_start(self, compile_event: event.Event) -> None:
        if description := _kernel_descriptions.get(compile_event.data["dispatcher"]):
            text = (
                f"edm-widgets is compiling {description} for this computer (a few seconds, first use only)."
            )
            self.notice_stack.enter_context(show_notice(text))

    def on_end(self, compile_event: event.Event) -> None:
        if compile_event.data["dispatcher"] in _kernel_descriptions:
            self.notice_stack.close()


event.register("numba:compile", _CompilationListener())
