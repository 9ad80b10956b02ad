"""Two things that processors do and that Numba has no words for. LLVM lowers them for any machine."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from corrigo.kernels import Array

LANES = 16


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the element of a contiguous array at a flat place, which are the first two arguments."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [context.cast(builder, arguments[1], signature.args[1], types.intp)])


def _prefetch(_: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        for_reading, every_cache, data = map(cgutils.int32_t, (0, 3, 1))
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(function, [address, for_reading, every_cache, data])

    return types.void(array, place), generate


def _equal_bits(_: Any, array: Any, place: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(arguments[2].type, LANES)
        address = builder.bitcast(_address(context, builder, signature, arguments), vector.as_pointer())
        first = builder.insert_element(vector(None), arguments[2], cgutils.int32_t(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))
        equal = builder.icmp_unsigned("==", builder.load(address, align=1), repeated)
        return builder.zext(builder.bitcast(equal, ir.IntType(LANES)), ir.IntType(64))

    return types.uint64(array, place, array.dtype), generate


# Start fetching an element into the cache. A place outside the array does no harm.
prefetch = cast(Callable[[Array, Any], None], intrinsic(_prefetch))
# A bit for each of the LANES elements from this place on, set where it equals the value.
equal_bits = cast(Callable[[Array, Any, Any], Any], intrinsic(_equal_bits))
