"""What kernels/numba_internals.py assumes of numba."""

import numpy as np
from numba import config, njit, types
from numba.core import event
from numba.extending import intrinsic

from edm_widgets.kernels.numba_internals import NO_PYTHON_WRAPPER, NO_RUNTIME, enable_cache, get_data_pointer


def get_first(values):
    return values[0]


def get_llvm(dispatcher):
    (text,) = dispatcher.inspect_llvm().values()
    return text


def test_options_omit_reference_counting_and_wrappers():
    default, reduced = njit(get_first), njit(**NO_RUNTIME, **NO_PYTHON_WRAPPER)(get_first)
    for dispatcher in default, reduced:
        dispatcher.compile((types.float64[::1],))
    for symbol in "NRT_", "cfunc.", "cpython":
        assert symbol in get_llvm(default)
        assert symbol not in get_llvm(reduced)


def test_a_second_dispatcher_loads_from_the_cache_without_a_compile_event(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    compiled = []
    for _ in range(2):
        dispatcher = njit(**NO_RUNTIME)(get_first)
        enable_cache(dispatcher)
        with event.install_recorder("numba:compile") as recorder:
            assert dispatcher(np.array([3.0])) == 3
        compiled.append(
            any(compile_event.data["dispatcher"] is dispatcher for _, compile_event in recorder.buffer)
        )
    assert compiled == [True, False]


def test_the_data_pointer_addresses_the_first_element():
    @intrinsic
    def load_first(typing_context, array):
        def lower(context, builder, signature, values):
            return builder.load(get_data_pointer(context, builder, signature.args[0], values[0]))

        return types.float64(array), lower

    assert njit(lambda values: load_first(values))(np.arange(5.0)[2:]) == 2
