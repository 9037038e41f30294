"""The Linkwright engine: record linkage over files or DataFrames, with no web server needed."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from linkwright.errors import InputError

if TYPE_CHECKING:
    from linkwright.api import (
        Linkage,
        encode_table,
        from_splink,
        geocode,
        link,
        load,
        pool,
        profile,
        register,
        register_column_type,
        register_method,
        register_metric,
    )
    from linkwright.lists import open_list

__all__ = [
    "InputError",
    "Linkage",
    "encode_table",
    "from_splink",
    "geocode",
    "link",
    "load",
    "open_list",
    "pool",
    "profile",
    "register",
    "register_column_type",
    "register_method",
    "register_metric",
]

_OUR_LOCATORS = ",".join(
    f"linkwright.kernel_cache.{name}" for name in ("InChosenFolder", "BesideSource", "InUserFolder")
)
_NUMBAS_LOCATORS = (
    "UserProvidedCacheLocator,InTreeCacheLocator,UserWideCacheLocator,IPythonCacheLocator,ZipCacheLocator"
)


def _name_cache_locators() -> None:
    """Have numba consult `linkwright.kernel_cache`. Its variable does that without importing numba here."""
    others = os.environ.get("NUMBA_CACHE_LOCATOR_CLASSES") or _NUMBAS_LOCATORS
    if _OUR_LOCATORS not in others:
        os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = f"{_OUR_LOCATORS},{others}"
    if config := sys.modules.get("numba.core.config"):
        config.reload_config()


_name_cache_locators()


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that importing one module of the engine doesn't load them all.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'lists' if name == 'open_list' else 'api'}"), name)
