"""Cutting the time that a command takes to load, which is most of a small job."""

import atexit
import gc
import sys
from importlib import import_module

from linkwright.tables.startup import keep_pandas_unloaded


def start_quickly(*, compiled: bool) -> None:
    """Changes the whole process. `compiled` says that the command runs numba's loops."""
    # Imports make many objects and no garbage. Collecting meanwhile, and at exit, took 0.3 s.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    keep_pandas_unloaded()
    if compiled and "scipy.linalg" not in sys.modules:
        # Numba loads BLAS (0.15 s) to see whether `np.convolve` may use it, and can do without.
        sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules["scipy.linalg"]
