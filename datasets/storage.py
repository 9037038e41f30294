"""Files in Django's storage, which is a folder or an S3 bucket. Processes share no other files."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db.models.functions import Now

from datasets.models import Litter
from linkwright.progress import SILENT, Progress

SPARE_BYTES = 16 * 2**20  # Left free, because the database may be on the same disk.


def _in_folder() -> bool:
    return isinstance(default_storage, FileSystemStorage)


def open_file(name: str) -> IO[bytes]:
    """A seekable file that fetches only the parts that are read, so a page can slice a large table."""
    if _in_folder():
        return open(default_storage.path(name), "rb")
    import smart_open

    bucket: Any = default_storage
    address = f"s3://{bucket.bucket_name}/{name}"
    client = bucket.connection.meta.client
    try:
        return smart_open.open(address, "rb", compression="disable", transport_params={"client": client})
    except OSError:
        if default_storage.exists(name):
            raise
        raise FileNotFoundError(name) from None


@contextmanager
def local_file(name: str) -> Iterator[Path]:
    """The file at a path on this machine, to read only."""
    if _in_folder():
        yield Path(default_storage.path(name))
        return
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, name.rpartition("/")[2])
        with open_file(name) as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy, 2**20)
        yield path


class _Movable(File):
    """Django moves a file that has this method, where it would copy any other."""

    def temporary_file_path(self) -> str:
        return str(self.name)


def save(name: str, file: File) -> None:
    """Store a new file. It is on the disk before the database can speak of it, should the power fail."""
    default_storage.save(name, file)
    if _in_folder():
        with open(default_storage.path(name), "rb+") as stored:
            os.fsync(stored.fileno())
        if shutil.disk_usage(stored.name).free < SPARE_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def move_in(local: Path, folder: str, progress: Progress = SILENT) -> list[str]:
    """Move a scratch folder's files into storage, and return their names."""
    sizes = {path: path.stat().st_size for path in sorted(local.iterdir())}
    moved = 0
    for path, size in sizes.items():
        progress.advance(moved / max(sum(sizes.values()), 1), "Saving")
        with path.open("rb") as file:
            save(f"{folder}/{path.name}", _Movable(file))
        moved += size
    return [path.name for path in sizes]


def remove(folder: str) -> None:
    if _in_folder():
        with suppress(FileNotFoundError):
            shutil.rmtree(default_storage.path(folder))
        return
    folders, files = default_storage.listdir(folder)
    for name in files:
        default_storage.delete(f"{folder}/{name}")
    for name in folders:
        remove(f"{folder}/{name}")


def discard(*folders: str) -> None:
    """Have the reconciler remove these folders if the transaction commits.

    It waits for one lease, in which a page can finish reading and a cancelled worker stops writing.
    """
    due = Now() + timedelta(seconds=settings.LEASE_SECONDS)
    Litter.objects.bulk_create(Litter(folder=folder, due=due) for folder in folders if folder)
