"""The Linkwright engine: record linkage over files or DataFrames, with no web server needed."""

from typing import TYPE_CHECKING, Any

from linkwright.errors import InputError

if TYPE_CHECKING:
    from linkwright.api import Linkage, link

__all__ = ["InputError", "Linkage", "link"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that importing one module of the engine doesn't load them all.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from linkwright import api

    return getattr(api, name)
