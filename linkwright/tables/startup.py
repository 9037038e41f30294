"""Sparing a short-lived process imports that it may not need."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa


class _Refusal:
    def __init__(self, package: str) -> None:
        self._package = package

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == self._package:
            raise ModuleNotFoundError(name)


@contextmanager
def as_if_missing(package: str) -> Iterator[None]:
    """Make a package that is not yet loaded look uninstalled for a while."""
    sys.meta_path.insert(0, refusal := _Refusal(package))
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)


def keep_pandas_unloaded() -> None:
    """Stop Arrow from importing pandas, which takes longer than a small job does.

    Arrow looks for pandas once, when it first converts a Python value. If that look fails it carries on
    without, and `Table.from_pandas` or `to_pandas` still load pandas on demand. This changes the whole
    process, so it is for a program's entry point, before any thread starts.
    """
    with as_if_missing("pandas"):
        pa.array([""]).to_numpy(zero_copy_only=False)
