"""Sparing a short-lived process the import of pandas."""

import sys

import pyarrow as pa


class _WithoutPandas:
    """An import hook under which pandas looks uninstalled."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_pandas_unloaded() -> None:
    """Stop Arrow from importing pandas, which takes an eighth of a small job's time.

    Arrow looks for pandas once, when it first converts a Python value. If that look fails it carries on
    without, and `Table.from_pandas` or `to_pandas` still load pandas on demand. This changes the whole
    process, so it is for a program's entry point, before any thread starts.
    """
    sys.meta_path.insert(0, hook := _WithoutPandas())
    try:
        pa.array([""]).to_numpy(zero_copy_only=False)
    finally:
        sys.meta_path.remove(hook)
