"""Keeping tables on disk that every process would otherwise derive anew, such as a trained parser's.

They hold nothing of a user's. They lie beside the compiled kernels, and are derived again when this package
changes, or a library that they take names or spellings from.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numba.core.caching import FunctionCache

from linkwright.core.artifacts import Arrays


def _sources_digest() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    # When a library was installed is much quicker to find out than its version.
    libraries = map(find_spec, ("faker", "nicknames", "anyascii"))
    installed = [int(os.path.getmtime(str(each and each.origin))) for each in libraries]
    return hashlib.sha256(b"".join(sources) + str(installed).encode()).hexdigest()


_DIGEST = _sources_digest()  # Taken at import, since an upgrade may replace the files under a server.


def cached_arrays(name: str, derive: Callable[[], Arrays]) -> Arrays:
    """Return what `derive` returns, from the file of this name if that is whole and up to date."""
    path = _folder() / f"{name}.npz"
    with suppress(OSError, EOFError, KeyError, ValueError, BadZipFile), path.open("rb") as file:
        stored = dict(np.load(file))
        if stored.pop("digest") == _DIGEST:
            return stored
    arrays = derive()
    with suppress(OSError), tempfile.TemporaryDirectory(dir=path.parent) as drafts:
        np.savez(draft := Path(drafts, path.name), allow_pickle=False, digest=_DIGEST, **arrays)
        os.replace(draft, path)
    return arrays


def _folder() -> Path:
    return Path(FunctionCache(cached_arrays).cache_path)
