"""The processor's instructions that numba lacks, for compiled loops."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

_AHEAD = 8
_instruction: Any = intrinsic  # Callers leave out the first argument, which numba's types don't know.
# For a kernel that allocates nothing. Counting references to every slice would take most of its time.
inner = njit(cache=True, nogil=True, _nrt=False)  # type: ignore[call-overload]


@_instruction
def ones(typing: Any, word: Any) -> Any:
    """Return how many bits of a uint64 are set."""
    return types.int64(types.uint64), lambda context, builder, signature, values: builder.ctpop(values[0])


@_instruction
def lowest(typing: Any, word: Any) -> Any:
    """Return the place of a uint64's lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), emit


@_instruction
def prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Start bringing an item of a contiguous array into the cache. A place outside the array is harmless."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        for_reading, into_every_cache, of_data = map(cgutils.int32_t, (0, 3, 1))
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(function, [address, for_reading, into_every_cache, of_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), emit


@inner
def fetch_ahead(items: np.ndarray, starts: np.ndarray, chosen: np.ndarray, place: int) -> None:
    """Prefetch for a loop that reads `items[starts[chosen[place]]:]` for each place in turn.

    The values of a list of millions don't fit in the cache, and waiting for them is slow.
    """
    if place + 2 * _AHEAD < len(chosen):
        prefetch(starts, chosen[place + 2 * _AHEAD])
        prefetch(items, starts[chosen[place + _AHEAD]])
