"""Cutting the time that a command takes to load, which is most of a small job."""

import atexit
import gc
from functools import cache

from linkwright.core.memory import share_one_heap


@cache
def start_quickly() -> None:
    """Put off garbage collection, and the import of pandas, for the whole process."""
    # Imports make many objects and no garbage. Collecting meanwhile, and at exit, took 0.3 s.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    share_one_heap()
    from linkwright.tables.startup import keep_pandas_unloaded  # It imports Arrow.

    keep_pandas_unloaded()
