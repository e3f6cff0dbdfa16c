"""Every use of numba's private interfaces. tests/contracts/test_numba.py checks each."""

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext as TargetContext
from numba.core.caching import FunctionCache
from numba.core.compiler import CompileResult
from numba.core.datamodel import DataModelManager
from numba.core.dispatcher import Dispatcher
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature

__all__ = [
    "NO_PYTHON_WRAPPER",
    "NO_RUNTIME",
    "DataModelManager",
    "Signature",
    "TargetContext",
    "TypingContext",
    "enable_cache",
    "get_data_pointer",
]

# Options of `njit`. Kernels allocate nothing, so they need no reference counting (numba's runtime, NRT).
NO_RUNTIME = {"_nrt": False, "no_cfunc_wrapper": True}
NO_PYTHON_WRAPPER = {"no_cpython_wrapper": True}


class _FastLoadingCache(FunctionCache):
    """numba's disk cache, without the refresh of the target context that precedes each load.

    The refresh imports all of numba's implementations, which takes longer than the rest of a first
    widget. The kernels call none of them.
    """

    def load_overload(
        self, signature: tuple[types.Type, ...], context: TargetContext
    ) -> CompileResult | None:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def enable_cache(dispatcher: Dispatcher) -> None:
    """Cache the machine code of `dispatcher` on disk. Raises RuntimeError if no directory is writable."""
    dispatcher._cache = _FastLoadingCache(dispatcher.py_func)


def get_data_pointer(
    context: TargetContext, builder: ir.IRBuilder, array_type: types.Array, array: ir.Value
) -> ir.Value:
    """Return the LLVM pointer to the first element of `array`, inside a lowering function."""
    return context.make_array(array_type)(context, builder, array).data
