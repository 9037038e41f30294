"""Cutting the time that a command takes to load, which is most of a small job."""

import atexit
import gc
from functools import cache
from importlib import import_module
from typing import Any

from linkwright.core.memory import share_one_heap


@cache
def start_quickly() -> None:
    """Put off garbage collection, and the imports that a job may not need, for the whole process."""
    # Imports make many objects and no garbage. Collecting meanwhile, and at exit, took 0.3 s.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    share_one_heap()
    from linkwright.tables.startup import as_if_missing, keep_pandas_unloaded  # It imports Arrow.

    keep_pandas_unloaded()
    # Numba would load these to see whether they are there. No kernel uses them.
    with as_if_missing("scipy"), as_if_missing("cffi"):
        import_module("numba.np.arraymath")
    _load_kernels_without_compiler()


def _load_kernels_without_compiler() -> None:
    """Have numba set up its compiler only when a kernel is not in its cache.

    Before it looks in the cache, numba imports and registers all that it can compile, which takes 0.2 s.
    Machine code needs only the runtime that allocates arrays, and the compiler sets itself up when it starts.
    """
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

    load = FunctionCache.load_overload

    def load_overload(cache: Any, signature: Any, context: Any) -> Any:
        context.refresh = lambda: rtsys.initialize(context)  # Numba's lock keeps other threads out.
        try:
            return load(cache, signature, context)
        finally:
            del context.refresh

    FunctionCache.load_overload = load_overload  # type: ignore[method-assign]
