"""Sparing a short-lived process the import of pandas."""

import sys

import pyarrow as pa


def keep_pandas_unloaded() -> None:
    """Stop Arrow from importing pandas, which takes longer than a small job does.

    Arrow looks for pandas once, when it first converts a Python value. If that look fails it carries on
    without, and `Table.from_pandas` or `to_pandas` still load pandas on demand. This changes the whole
    process, so it is for a program's entry point, before any thread starts.
    """
    if "pandas" in sys.modules:
        return
    sys.modules["pandas"] = None  # type: ignore[assignment]
    try:
        pa.array([""]).to_numpy(zero_copy_only=False)
    finally:
        del sys.modules["pandas"]
