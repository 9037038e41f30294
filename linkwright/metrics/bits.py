"""The processor's bit instructions, for compiled loops."""

from typing import Any

from numba import types
from numba.extending import intrinsic

_instruction: Any = intrinsic  # Callers leave out the first argument, which numba's types don't know.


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
