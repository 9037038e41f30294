"""Temporary files. They hold personal data and can be large, so they lie under the home folder."""

import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from core.storage import SPARE_BYTES

ABANDONED_LEASES = 5


class Scratch:
    """This process's folder for them. Call `tend` every second or so."""

    def __init__(self) -> None:
        (settings.HOME / "scratch").mkdir(exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(dir=settings.HOME / "scratch"))
        tempfile.tempdir = str(self.folder)

    def tend(self) -> None:
        """Each process keeps touching its folder, so an untouched one was left by a killed server."""
        self.folder.mkdir(parents=True, exist_ok=True)
        os.utime(self.folder)
        for folder in self.folder.parent.iterdir():
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > ABANDONED_LEASES * settings.LEASE_SECONDS:
                    shutil.rmtree(folder)
        _keep_ballast()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _keep_ballast() -> None:
    """A file to drop when something else fills the disk, so that SQLite can still record a deletion."""
    ballast, free = settings.HOME / "ballast", shutil.disk_usage(settings.HOME).free
    if free < SPARE_BYTES // 8:
        ballast.unlink(missing_ok=True)
    elif free > 2 * SPARE_BYTES and not ballast.exists():
        ballast.write_bytes(os.urandom(SPARE_BYTES // 2))  # Zeros could be compressed away.
