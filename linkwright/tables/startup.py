"""Sparing a short-lived process the import of pandas."""

import sys

import pyarrow as pa


class _NoPandas:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_pandas_unloaded() -> None:
    """Stop Arrow from importing pandas, which takes longer than a small job does.

    Arrow looks for pandas once, when it first converts a Python value. If that look fails it carries on
    without, and `Table.from_pandas` or `to_pandas` still load pandas on demand. This changes the whole
    process, so it is for a program's entry point, before any thread starts.
    """
    if "pandas" in sys.modules:
        return
    sys.meta_path.insert(0, refusal := _NoPandas())
    try:
        pa.array([""]).to_numpy(zero_copy_only=False)
    finally:
        sys.meta_path.remove(refusal)
