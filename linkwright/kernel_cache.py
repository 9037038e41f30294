"""Tells numba when a kernel's cached machine code is out of date.

Numba compiles the constants and kernels that a kernel uses into it, but itself looks only at whether the
kernel's own file has changed. These locators add a digest of everything of ours that the kernel refers to, in
whichever file. `linkwright/__init__.py` names them to numba.
"""

import hashlib
import inspect
from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import caching

_CONSTANTS = (type(None), int, float, complex, str, bytes, np.generic, np.dtype)


def _is_ours(module_name: str) -> bool:
    return module_name.partition(".")[0] == "linkwright"


def _names_in(code: CodeType) -> list[str]:
    """The globals and attributes that the code names, also in the functions that are nested in it."""
    nested = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for inner in nested for name in _names_in(inner))]


def _describe(value: Any, seen: set[object]) -> Iterator[object]:
    """Plain values that change whenever the machine code for `value` would.

    They come from the objects in memory, because the files may have been replaced since they were imported.
    """
    if isinstance(value, _CONSTANTS):
        yield value
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, tuple | list):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _describe(value.co_consts, seen)
    else:
        yield getattr(value, "__name__", None)
        if callable(value) and _is_ours(getattr(value, "__module__", None) or "") and value not in seen:
            seen.add(value)
            yield from _describe_definition(value, seen)


def _describe_definition(definition: Any, seen: set[object]) -> Iterator[object]:
    """For a kernel, an intrinsic or a function of ours, or the class of a named tuple or an enumeration."""
    yield sorted(getattr(definition, "targetoptions", {}).items())
    yield getattr(definition, "_fields", None), getattr(definition, "__members__", None)
    # A kernel that takes a named tuple has the positions of its fields compiled in.
    yield from _describe(list(getattr(definition, "__annotations__", {}).values()), seen)
    function = inspect.unwrap(definition)
    if not isinstance(function, FunctionType):
        return
    yield from _describe((function.__code__, function.__defaults__), seen)
    names = _names_in(function.__code__)
    for value in [function.__globals__[name] for name in names if name in function.__globals__]:
        if isinstance(value, ModuleType) and _is_ours(value.__name__):
            yield from _describe([vars(value)[name] for name in names if name in vars(value)], seen)
        else:
            yield from _describe(value, seen)


class _Stamp:
    """Compares and pickles as the kernel's digest.

    Numba asks for a stamp when the kernel is defined, before the rest of its module is. So the digest is
    worked out when numba first uses the stamp, at the kernel's first call.
    """

    def __init__(self, function: FunctionType, file_stamp: object) -> None:
        self._function, self._file_stamp = function, file_stamp

    @cached_property
    def _digest(self) -> str:
        kernel = self._function.__globals__.get(self._function.__name__)  # With its compiler options.
        description = [self._file_stamp, *_describe((kernel, self._function), set())]
        return hashlib.sha256(repr(description).encode()).hexdigest()

    def __eq__(self, other: object) -> bool:
        return self._digest == other

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (self._digest,)


class _FollowsDependencies:
    """Mixed into each of numba's locators. Other packages' functions are left to numba's own."""

    def __init__(self, function: FunctionType, file: str) -> None:
        super().__init__(function, file)  # type: ignore[call-arg]
        self._function = function

    @classmethod
    def from_function(cls, function: FunctionType, file: str) -> Any:
        if not _is_ours(function.__module__ or ""):
            return None
        return super().from_function(function, file)  # type: ignore[misc]

    def get_source_stamp(self) -> _Stamp:
        return _Stamp(self._function, super().get_source_stamp())  # type: ignore[misc]


class InChosenFolder(_FollowsDependencies, caching.UserProvidedCacheLocator):
    """In `NUMBA_CACHE_DIR`."""


class BesideSource(_FollowsDependencies, caching.InTreeCacheLocator):
    """In `__pycache__`."""


class InUserFolder(_FollowsDependencies, caching.UserWideCacheLocator):
    """In the user's cache folder."""
