"""The folder that holds everything Linkwright stores, readable by its owner alone."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

import linkwright


def home_folder() -> Path:
    chosen = os.environ.get("LINKWRIGHT_HOME") or platformdirs.user_data_dir("linkwright", appauthor=False)
    home = Path(chosen).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def place_compiled_code() -> None:
    """Numba keeps it beside the engine, or else in the user's cache folder, which a service may not have."""
    if os.environ.get("LINKWRIGHT_HOME") and not os.access(linkwright.__path__[0], os.W_OK):
        with suppress(OSError):  # The commands that need the home folder say what is wrong with it.
            os.environ.setdefault("NUMBA_CACHE_DIR", str(home_folder() / "compiled"))


def kept_secret(path: Path) -> str:
    """The secret in this file, made on first use. Processes that start together all get the same one."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
