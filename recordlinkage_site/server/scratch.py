"""Temporary files. They hold personal data and can be large, so they lie under the home folder."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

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

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def for_a_command() -> Iterator[None]:
    """Give a command that has no supervisor a `Scratch`, which the next server removes if it is killed."""
    scratch, ended = Scratch(), threading.Event()

    def keep_tending() -> None:
        while not ended.wait(min(1, settings.LEASE_SECONDS)):
            with suppress(OSError):
                scratch.tend()

    tending = threading.Thread(target=keep_tending)
    tending.start()
    try:
        yield
    finally:
        ended.set()
        tending.join()
        scratch.remove()
