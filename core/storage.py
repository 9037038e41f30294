"""Files in Django's storage, which is a folder or an S3 bucket. Processes share no other files."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction

from core import write_ahead_log
from core.models import PendingDeletion
from core.models.task import one_lease_from_now
from linkwright.progress import SILENT, Progress

DISK_FULL = "The server's disk is full. Delete datasets or jobs that you no longer need, then try again."
SPARE_BYTES = 16 * 2**20  # Left free, because the database may be on the same disk.


def _in_folder() -> bool:
    return isinstance(default_storage, FileSystemStorage)


def is_usable() -> bool:
    """Whether files can be reached. A full disk counts as usable, because people can delete from it."""
    if _in_folder():
        with suppress(OSError):
            Path(settings.MEDIA_ROOT).mkdir(mode=0o700, parents=True, exist_ok=True)
        return os.path.isdir(settings.MEDIA_ROOT) and os.access(settings.MEDIA_ROOT, os.R_OK | os.W_OK)
    from core import bucket

    return bucket.answers()


def has_room(path: str | Path, size: int) -> bool:
    """Whether the disk that holds `path` can take `size` more bytes, and still have some to spare."""
    return shutil.disk_usage(path).free >= size + SPARE_BYTES


def require_room(path: str | Path, size: int) -> None:
    if not has_room(path, size):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def open_file(name: str) -> IO[bytes]:
    """A seekable file that fetches only the parts that are read, so a page can slice a large table."""
    if _in_folder():
        return open(default_storage.path(name), "rb")
    from core.bucket_file import BucketFile

    bucket: Any = default_storage
    return cast(IO[bytes], BucketFile(bucket.connection.meta.client, bucket.bucket_name, name))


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
        require_room(stored.name, 0)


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
    """Remove a folder or a single file. Raises `OSError` if any of it is left."""
    if _in_folder():
        path = Path(default_storage.path(folder))
        with suppress(FileNotFoundError):
            if path.is_file():
                path.unlink()
            else:
                shutil.rmtree(path)
        return
    from core import bucket

    bucket.remove(folder)


def purge(folder: str) -> None:
    """Leave nothing of a deleted dataset or job once the transaction commits: no file, and no old row.

    Its folder is removed again later, in case that fails or a worker was still writing.
    """

    def remove_at_once() -> None:
        with suppress(OSError):
            remove(folder)

    transaction.on_commit(remove_at_once)
    write_ahead_log.empty_on_commit()
    discard(folder)


def discard(*folders: str) -> None:
    """Have the reconciler remove these folders if the transaction commits.

    It waits for one lease, in which a page can finish reading and a cancelled worker stops writing.
    """
    due = one_lease_from_now()
    PendingDeletion.objects.bulk_create(PendingDeletion(folder=each, due=due) for each in folders if each)


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
