"""Cutting the time that a command takes to load, which is most of a small job."""

import atexit
import gc
from importlib import import_module

from linkwright.tables.startup import as_if_missing, keep_pandas_unloaded


def start_quickly() -> None:
    """Put off garbage collection and the imports of pandas and SciPy, for the whole process."""
    # Imports make many objects and no garbage. Collecting meanwhile, and at exit, took 0.3 s.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    keep_pandas_unloaded()
    # Numba would load SciPy's linear algebra to see whether it is there. No kernel uses it.
    with as_if_missing("scipy"):
        import_module("numba.np.arraymath")
