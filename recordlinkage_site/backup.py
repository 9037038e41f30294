"""One file that holds a server's database and stored files, whatever kind of database and storage it has."""

import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, transaction

from datasets import storage, store
from datasets.models import Dataset
from jobs import running
from jobs.models import Job
from linkwright.errors import InputError

DATABASE, FILES = "database.jsonl", "files/"
# Migrating makes the first two. The rest is work in progress, which a restore starts afresh.
LEFT_OUT = [
    "contenttypes",
    "auth.permission",
    "sessions",
    "datasets.task",
    "datasets.litter",
    "worker",
    "accounts.signinattempt",
]


def back_up(path: Path) -> None:
    """Safe while the server runs. The file appears at `path` only once it is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        dump, draft = Path(scratch, DATABASE), Path(scratch, "backup.tar")
        with transaction.atomic(), dump.open("w", encoding="utf-8") as text:
            if connection.vendor == "postgresql":
                connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            call_command("dumpdata", exclude=LEFT_OUT, format="jsonl", natural_foreign=True, stdout=text)
            names = list(_stored_files())
        with tarfile.open(draft, "w") as archive:
            archive.add(dump, DATABASE)
            for name in names:
                try:
                    with storage.local_file(name) as local:
                        archive.add(local, FILES + name)
                except FileNotFoundError:
                    raise InputError(f"{name} is gone. If it was deleted just now, back up again.") from None
        draft.replace(path)


def _stored_files() -> Iterator[str]:
    """Results first, because they are replaced most often."""
    for job in Job.objects.all():
        yield from job.files
    for dataset in Dataset.objects.all():
        yield from dataset.files


def restore(path: Path) -> None:
    """Into a migrated database that has no accounts yet. Work that was under way is queued again."""
    if User.objects.exists():
        raise InputError("This database is in use. Restore into a new LINKWRIGHT_HOME or an empty database.")
    try:
        with tarfile.open(path) as archive, tempfile.TemporaryDirectory() as scratch:
            dump = Path(scratch, DATABASE)
            archive.getmember(DATABASE)
            for member in archive:
                if content := archive.extractfile(member):
                    if member.name == DATABASE:
                        with dump.open("wb") as copy:
                            shutil.copyfileobj(content, copy)
                    else:
                        _put_back(member.name.removeprefix(FILES), File(content), member.size)
            _load(dump)
    except (tarfile.TarError, KeyError):
        raise InputError(f"{path.name} is not a whole backup made by `linkwright backup`.") from None


def _put_back(name: str, file: File, size: int) -> None:
    """A stored file never changes. It is there already when only the database is being moved."""
    if default_storage.exists(name):
        if default_storage.size(name) == size:
            return
        default_storage.delete(name)
    file.size = size
    storage.save(name, file)


@transaction.atomic
def _load(dump: Path) -> None:
    call_command("loaddata", dump, verbosity=0)
    for dataset in Dataset.objects.filter(status=Dataset.Status.READING):
        store.start_reading(dataset)
    for job in Job.objects.all():
        if job.is_active:
            running.start(job)
        else:
            running.catch_up(job)
