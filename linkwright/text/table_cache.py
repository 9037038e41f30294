"""Keeping tables on disk that every process would otherwise derive anew, such as a trained parser's.

They hold nothing of a user's. They lie beside the compiled kernels, and are derived again when this package
or Faker changes.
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
    faker = find_spec("faker")  # Its first file holds its version.
    paths = [*sorted(Path(__file__).parent.glob("*.py")), Path(str(faker and faker.origin))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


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
