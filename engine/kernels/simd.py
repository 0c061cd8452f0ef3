"""Short vectors as values inside kernels.

`load` gives a vector of consecutive array elements. Arithmetic, bit and comparison operators work lane by
lane, and a scalar operand is repeated in every lane. All of it becomes LLVM's portable vector code, which
LLVM maps onto whatever the CPU has (AVX-512, AVX2, NEON or plain registers). LatestOnlyWorker counts are fixed in the
source, so sums are taken in the same order on every CPU.
"""

import operator
from collections.abc import Callable
from math import prod
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

Lanes: TypeAlias = Any  # a vector, or a scalar where a step serves both
CACHE_LINE = 64


def padded(count: int, lanes: int) -> int:
    """Round a count up to a multiple of `lanes`."""
    return -(-count // lanes) * lanes


def aligned_zeros(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Make zeros that start on a cache line, so that no vector load straddles two."""
    size = (shape if isinstance(shape, int) else prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.__array_interface__["data"][0] % CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


class Vector(types.Type):
    """This is Numba's type for so many `lanes` of one `dtype`, which LLVM keeps in vector registers."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype = dtype
        self.lanes = lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _shuffle(builder: Any, value: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    scalar = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(context.get_value_type(wanted)(ir.Undefined), scalar, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * wanted.lanes)


def _common(*operands: Any) -> Any:
    """The one vector type among the operands, or None."""
    vectors = {operand for operand in operands if isinstance(operand, Vector)}
    return vectors.pop() if len(vectors) == 1 else None


def _compare(builder: Any, dtype: Any, symbol: str, a: Any, b: Any) -> Any:
    if isinstance(dtype, types.Float):
        return builder.fcmp_ordered(symbol, a, b)
    return (builder.icmp_signed if dtype.signed else builder.icmp_unsigned)(symbol, a, b)


def _combine(builder: Any, dtype: Any, name: str, a: Any, b: Any) -> Any:
    if name in _COMPARISONS:
        return _compare(builder, dtype, _COMPARISONS[name], a, b)
    if name in ("min", "max"):
        return builder.select(_compare(builder, dtype, "<" if name == "min" else ">", a, b), a, b)
    if isinstance(dtype, types.Float):
        return getattr(builder, "f" + name.removeprefix("true"))(a, b, flags=["contract"])
    if name == "rshift":
        return (builder.ashr if dtype.signed else builder.lshr)(a, b)
    return getattr(builder, "shl" if name == "lshift" else name)(a, b)


def _define_operator(function: Callable[..., Any], name: str) -> None:
    @type_callable(function)
    def _type(_: Any) -> Any:
        def result(a: Any, b: Any) -> Any:
            vector = _common(a, b)
            return Vector(types.boolean, vector.lanes) if vector and name in _COMPARISONS else vector

        return result

    def _lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _common(*signature.args)
        a, b = (_as_vector(context, builder, *pair, vector) for pair in zip(arguments, signature.args, strict=True))
        return _combine(builder, vector.dtype, name, a, b)

    for operands in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(function, *operands)(_lower)


_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}
for _name in ("add", "sub", "mul", "truediv", "and_", "or_", "xor", "lshift", "rshift"):
    _define_operator(getattr(operator, _name), _name)
    _define_operator(getattr(operator, "i" + _name.rstrip("_")), _name)
for _name in _COMPARISONS:
    _define_operator(getattr(operator, _name), _name)
_define_operator(min, "min")
_define_operator(max, "max")


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, vector: Vector) -> Any:
    (array_type, index_type) = signature.args[:2]
    (array, index) = arguments[:2]
    if isinstance(index_type, types.BaseTuple):
        pairs = list(zip(cgutils.unpack_tuple(builder, index), index_type, strict=True))
    else:
        pairs = [(index, index_type)]
    indices = [context.cast(builder, value, given, types.intp) for value, given in pairs]
    view = context.make_array(array_type)(context, builder, array)
    element = cgutils.get_item_pointer(context, builder, array_type, view, indices)
    return builder.bitcast(element, context.get_value_type(vector).as_pointer())


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Read `lanes` elements of a C-ordered array, from `index` (a number or a tuple) on. Nothing is checked."""
    vector = Vector(array.dtype, lanes.literal_value)

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments, vector), align=1)

    return vector(array, index, lanes), code


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector's lanes into an array of the same type, from `index` on. No bounds are checked."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments, vector), align=1)

    return (types.void(array, index, vector), code) if array.dtype == vector.dtype else None


@intrinsic(prefer_literal=True)
def repeat(_: Any, scalar: Any, lanes: Any) -> Any:
    """Make a vector with the scalar in every lane. `lanes` must be a constant."""
    vector = Vector(types.unliteral(scalar), lanes.literal_value)

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], scalar, vector)

    return vector(scalar, lanes), code


@intrinsic
def where(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    """Choose without a branch: lane by lane, or between two scalars of the first one's type."""
    result = _common(yes, no) or (Vector(yes, condition.lanes) if isinstance(condition, Vector) else yes)

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        widen = _as_vector if isinstance(result, Vector) else type(context).cast
        a, b = (widen(context, builder, arguments[i], signature.args[i], result) for i in (1, 2))
        choice = builder.select(arguments[0], a, b)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return result(condition, yes, no), code


def _reduction(name: str) -> Any:
    @intrinsic
    def reduce(_: Any, vector: Any) -> Any:
        def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            value, half = arguments[0], vector.lanes // 2
            while half:
                low, high = (_shuffle(builder, value, [*range(i, i + half)]) for i in (0, half))
                value, half = _combine(builder, vector.dtype, name, low, high), half // 2
            return builder.extract_element(value, ir.IntType(32)(0))

        return vector.dtype(vector), code

    return reduce


total, smallest, largest = _reduction("add"), _reduction("min"), _reduction("max")


def _with_dtype(value: Any, dtype: Any) -> Any:
    return Vector(dtype, value.lanes) if isinstance(value, Vector) else dtype


@intrinsic
def convert(_: Any, value: Any, dtype: Any) -> Any:
    """Give the same numbers in another type: signed integers to and from floats, or to wider integers."""
    result = _with_dtype(value, dtype.dtype)
    from_float, to_float = (isinstance(t, types.Float) for t in (getattr(value, "dtype", value), dtype.dtype))

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cast = builder.fptosi if from_float else builder.sitofp if to_float else builder.sext
        return cast(arguments[0], context.get_value_type(result))

    return result(value, dtype), code


@intrinsic
def reinterpret(_: Any, value: Any, dtype: Any) -> Any:
    """Read the same bits as another type of the same width."""
    result = _with_dtype(value, dtype.dtype)

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(result))

    return result(value, dtype), code


@intrinsic
def to_bits(_: Any, condition: Any) -> Any:
    """Pack a comparison's lanes as the low bits of an int64."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(condition.lanes)), ir.IntType(64))

    return types.int64(condition), code


@intrinsic
def popcount(_: Any, value: Any) -> Any:
    """Count the set bits in a 64-bit word, or in each lane."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"llvm.ctpop.v{value.lanes}i64" if isinstance(value, Vector) else "llvm.ctpop.i64"
        word = arguments[0].type
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(word, [word]), name)
        return builder.call(function, arguments)

    return value(value), code
