"""A SIMD vector type for numba: eight float64 lanes, one for each of eight queries.

Arithmetic and comparisons are elementwise, and a scalar operand is broadcast. LLVM maps the type onto
the processor's vector registers, whatever their width. Each lane undergoes the same operations in the
same order on every machine.

An `@intrinsic` function receives numba types at compile time, and returns its signature and lowering.
A kernel calls it with values, and without `typing_context`.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from edm_widgets.array_types import FloatArray, IntArray
from edm_widgets.kernels.compiler import inline_kernel
from edm_widgets.kernels.numba_internals import (
    DataModelManager,
    Signature,
    TargetContext,
    TypingContext,
    get_data_pointer,
)

LANE_COUNT = 8
_LLVM_VECTOR = ir.VectorType(ir.DoubleType(), LANE_COUNT)
_LLVM_MASK = ir.VectorType(ir.IntType(1), LANE_COUNT)


type _Emitter = Callable[..., ir.Value]  # (builder, *operands) -> result
type _Lowering = Callable[[TargetContext, ir.IRBuilder, Signature, Sequence[ir.Value]], ir.Value | None]
type _Intrinsic = tuple[Signature, _Lowering]


class VectorMask(Protocol):
    """The static type of eight booleans: the result of comparing vectors."""

    def __and__(self, other: VectorMask) -> VectorMask: ...


class Vector(Protocol):
    """The static type of eight float64 lanes. Its values exist only in compiled code."""

    def __add__(self, other: Vector | float) -> Vector: ...
    def __sub__(self, other: Vector | float) -> Vector: ...
    def __mul__(self, other: Vector | float) -> Vector: ...
    def __truediv__(self, other: Vector | float) -> Vector: ...
    def __radd__(self, other: float) -> Vector: ...
    def __rsub__(self, other: float) -> Vector: ...
    def __rmul__(self, other: float) -> Vector: ...
    def __rtruediv__(self, other: float) -> Vector: ...
    def __lt__(self, other: Vector | float) -> VectorMask: ...
    def __le__(self, other: Vector | float) -> VectorMask: ...
    def __gt__(self, other: Vector | float) -> VectorMask: ...
    def __ge__(self, other: Vector | float) -> VectorMask: ...


class VectorPointer(Protocol):
    """The static type of a pointer to consecutive vectors. Indexing has no bounds check."""

    def __getitem__(self, index: int) -> Vector: ...
    def __setitem__(self, index: int, value: Vector) -> None: ...


class _SimdType(types.Type):
    """The numba type of a Vector or a VectorMask."""


_vector_type, _mask_type = _SimdType("edm_lanes"), _SimdType("edm_flags")


@register_model(_SimdType)
class _SimdModel(models.PrimitiveModel):
    """Represents a `_SimdType` as an LLVM vector."""

    def __init__(self, manager: DataModelManager, numba_type: _SimdType) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR if numba_type == _vector_type else _LLVM_MASK)


def _broadcast_if_scalar(
    context: TargetContext, builder: ir.IRBuilder, value: ir.Value, numba_type: types.Type
) -> ir.Value:
    if not isinstance(numba_type, types.Number):
        return value
    number = context.cast(builder, value, numba_type, types.float64)
    first_lane = builder.insert_element(_LLVM_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first_lane, first_lane, ir.VectorType(ir.IntType(32), LANE_COUNT)(None))


def _build_lowering(emit: _Emitter) -> _Lowering:
    """Return a numba lowering function that broadcasts scalar arguments and calls `emit`."""

    def lower(
        context: TargetContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
    ) -> ir.Value:
        return emit(
            builder,
            *(
                _broadcast_if_scalar(context, builder, *argument)
                for argument in zip(values, signature.args, strict=True)
            ),
        )

    return lower


def _register_operators(
    functions: Sequence[Callable[..., object]],
    operand_type: _SimdType,
    result_type: _SimdType,
    emit: _Emitter,
) -> None:
    """Register binary operators for two SIMD operands, or for one and a scalar."""
    for function in functions:
        type_callable(function)(lambda context: lambda a, b: result_type if operand_type in (a, b) else None)
        for signature in (_SimdType, _SimdType), (_SimdType, types.Number), (types.Number, _SimdType):
            lower_builtin(function, *signature)(_build_lowering(emit))


_register_operators([operator.add, operator.iadd], _vector_type, _vector_type, ir.IRBuilder.fadd)
_register_operators([operator.sub, operator.isub], _vector_type, _vector_type, ir.IRBuilder.fsub)
_register_operators([operator.mul, operator.imul], _vector_type, _vector_type, ir.IRBuilder.fmul)
_register_operators([operator.truediv], _vector_type, _vector_type, ir.IRBuilder.fdiv)
for _comparison, _predicate in (
    (operator.lt, "<"),
    (operator.le, "<="),
    (operator.gt, ">"),
    (operator.ge, ">="),
):
    _register_operators(
        [_comparison],
        _vector_type,
        _mask_type,
        lambda builder, a, b, predicate=_predicate: builder.fcmp_ordered(predicate, a, b),
    )
_register_operators([operator.and_], _mask_type, _mask_type, ir.IRBuilder.and_)


def _build_llvm_call(name: str) -> _Emitter:
    """Return an emitter that calls the unary LLVM intrinsic `llvm.<name>` on a vector."""

    def emit(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
        function_type = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR])
        return builder.call(
            builder.module.declare_intrinsic(f"llvm.{name}.v8f64", fnty=function_type), [value]
        )

    return emit


@intrinsic
def broadcast(typing_context: TypingContext, a: types.Type) -> _Intrinsic:
    """Return a vector with the scalar `a` in every lane."""
    return _vector_type(a), _build_lowering(lambda builder, a: a)


@intrinsic
def sqrt(typing_context: TypingContext, a: types.Type) -> _Intrinsic:
    return _vector_type(a), _build_lowering(_build_llvm_call("sqrt"))


@intrinsic
def absolute(typing_context: TypingContext, a: types.Type) -> _Intrinsic:
    return _vector_type(a), _build_lowering(_build_llvm_call("fabs"))


@intrinsic
def where(typing_context: TypingContext, mask: types.Type, a: types.Type, b: types.Type) -> _Intrinsic:
    """Select each lane from `a` where `mask` is true, and otherwise from `b`."""
    return _vector_type(mask, a, b), _build_lowering(ir.IRBuilder.select)


@intrinsic
def minimum(typing_context: TypingContext, a: types.Type, b: types.Type) -> _Intrinsic:
    return _vector_type(a, b), _build_lowering(
        lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b)
    )


@intrinsic
def maximum(typing_context: TypingContext, a: types.Type, b: types.Type) -> _Intrinsic:
    return _vector_type(a, b), _build_lowering(
        lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
    )


@intrinsic
def any_lane(typing_context: TypingContext, mask: types.Type) -> _Intrinsic:
    """Return whether `mask` is true in any lane."""
    byte = ir.IntType(LANE_COUNT)
    return types.boolean(mask), _build_lowering(
        lambda builder, bits: builder.icmp_unsigned("!=", builder.bitcast(bits, byte), byte(0))
    )


@intrinsic
def count_trailing_zeros(typing_context: TypingContext, bits: types.Type) -> _Intrinsic:
    """Return the index of the lowest set bit of a nonzero integer."""
    true = ir.IntType(1)(1)
    return types.int64(types.int64), lambda context, builder, signature, values: builder.cttz(values[0], true)


@intrinsic
def extract_lane(typing_context: TypingContext, a: types.Type, index: types.Type) -> _Intrinsic:
    return types.float64(a, types.intp), lambda context, builder, signature, values: builder.extract_element(
        *values
    )


@intrinsic
def insert_lane(
    typing_context: TypingContext, a: types.Type, value: types.Type, index: types.Type
) -> _Intrinsic:
    """Return a copy of `a` with lane `index` set to `value`."""
    return _vector_type(
        a, types.float64, types.intp
    ), lambda context, builder, signature, values: builder.insert_element(*values)


def _get_vector_address(
    context: TargetContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
) -> ir.Value:
    """Return a vector pointer to element `values[1]` of the array `values[0]`."""
    data = get_data_pointer(context, builder, signature.args[0], values[0])
    return builder.bitcast(builder.gep(data, [values[1]]), _LLVM_VECTOR.as_pointer())


@intrinsic
def load(typing_context: TypingContext, array: types.Type, index: types.Type) -> _Intrinsic:
    """Load eight consecutive values of a contiguous array, from the flat `index` on."""
    return _vector_type(array, types.intp), lambda context, builder, signature, values: builder.load(
        _get_vector_address(context, builder, signature, values), align=8
    )


@intrinsic
def store(typing_context: TypingContext, array: types.Type, index: types.Type, a: types.Type) -> _Intrinsic:
    """Store `a` in eight consecutive elements of a contiguous array, from the flat `index` on."""

    def lower(
        context: TargetContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
    ) -> None:
        builder.store(values[2], _get_vector_address(context, builder, signature, values), align=8)

    return types.void(array, types.intp, a), lower


@inline_kernel
def store_block(out: FloatArray, layer: int, row: int, block: int, values: Vector) -> None:
    """Store `values` as block `block` of `out[layer, row]`, truncated at the end of the row."""
    (_, row_count, length), start = out.shape, block * LANE_COUNT
    if start + LANE_COUNT <= length:
        store(out, (layer * row_count + row) * length + start, values)
    else:
        for i in range(length - start):
            out[layer, row, start + i] = extract_lane(values, i)


def allocate_scratch(count: int) -> FloatArray:
    """Allocate memory for `count` vectors, with padding for `get_aligned_pointer`."""
    return np.empty((count + 1) * LANE_COUNT)


@intrinsic
def get_aligned_pointer(typing_context: TypingContext, scratch: types.Type, start: types.Type) -> _Intrinsic:
    """Return a VectorPointer to vector `start` of `scratch`, aligned to 64 bytes."""

    def lower(
        context: TargetContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
    ) -> ir.Value:
        word, alignment = ir.IntType(types.intp.bitwidth), 8 * LANE_COUNT
        base = builder.ptrtoint(_get_vector_address(context, builder, signature, [values[0], word(0)]), word)
        aligned = builder.and_(builder.add(base, word(alignment - 1)), word(-alignment))
        return builder.gep(builder.inttoptr(aligned, _LLVM_VECTOR.as_pointer()), [values[1]])

    return types.CPointer(_vector_type)(scratch, types.intp), lower


_ROUNDING_OFFSET = 1.5 * 2.0**52 + 1023  # a sum with it holds a biased integer exponent in its low bits


@intrinsic
def _compute_power_of_two(typing_context: TypingContext, rounded: types.Type) -> _Intrinsic:
    """Return 2**n, given `rounded` = n + _ROUNDING_OFFSET, by shifting n into the exponent field."""
    words = ir.VectorType(ir.IntType(64), LANE_COUNT)
    return _vector_type(rounded), _build_lowering(
        lambda builder, a: builder.bitcast(builder.shl(builder.bitcast(a, words), words(52)), _LLVM_VECTOR)
    )


@inline_kernel
def exp_negative(x: Vector) -> Vector:
    """Return exp(-x) for x >= 0, by range reduction modulo ln 2 and a (6, 6) Padé approximant.

    The result is 0 for x >= 300, so that its square never underflows.
    """
    rounded = _ROUNDING_OFFSET - x * 1.4426950408889634
    exponent = _ROUNDING_OFFSET - rounded
    r = (x - exponent * 0.693145751953125) - exponent * 1.4286068203094173e-06
    r2 = r * r
    even = 665280.0 + r2 * (75600.0 + r2 * (840.0 + r2))
    odd = r * (332640.0 + r2 * (10080.0 + r2 * 42.0))
    return where(x < 300.0, (even - odd) / (even + odd) * _compute_power_of_two(rounded), 0.0)


@inline_kernel
def gather(values: FloatArray, offset: int | np.intp, rows: IntArray, first: int) -> Vector:
    """Return `values[offset + rows[first : first + 8]]`. Lanes past the end repeat the last row."""
    gathered = broadcast(0.0)
    last = len(rows) - 1
    for i in range(LANE_COUNT):
        gathered = insert_lane(gathered, values[offset + rows[first + i if first + i < last else last]], i)
    return gathered


def count_blocks(count: int) -> int:
    """Return the number of vectors that hold `count` values."""
    return -(-count // LANE_COUNT)
