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
    """Have numba keep it in the home folder, if its usual place can't be written to.

    Numba would turn to the user's cache folder, which a service or a container's user may not have.
    """
    usual = os.environ.get("NUMBA_CACHE_DIR") or linkwright.__path__[0]
    with suppress(OSError):
        os.makedirs(usual, exist_ok=True)
    if os.environ.get("LINKWRIGHT_HOME") and not os.access(usual, os.W_OK):
        with suppress(OSError):  # The commands that need the home folder say what is wrong with it.
            os.environ["NUMBA_CACHE_DIR"] = str(home_folder() / "compiled")


def kept_secret(path: Path) -> str:
    """The secret in this file, made on first use. Processes that start together all get the same one."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
