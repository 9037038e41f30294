"""One file that holds a server's database and stored files, whatever kind of database and storage it has."""

import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import transaction

from core import storage
from datasets.models import Dataset
from datasets.services import store
from jobs.models import Job
from jobs.services import lifecycle
from linkwright.errors import InputError
from lists.models import List
from lists.services import lifecycle as list_lifecycle
from lists.services import stores
from privacy.services import erasure_log, restoring
from recordlinkage_site.server import dumps

DATABASE, MIGRATIONS, FILES, LISTS = "database.jsonl", "migrations.json", "files/", "lists/"
ORIGIN = "origin.txt"  # The server's folder of files, where a restore looks for later erasures.
# Backups made by 0.1.0 don't name their migrations.
FIRST_RELEASE_STATE = [
    ("accounts", "0001_initial"),
    ("auth", "0012_alter_user_first_name_max_length"),
    ("contenttypes", "0002_remove_content_type_name"),
    ("datasets", "0001_initial"),
    ("jobs", "0001_initial"),
    ("sessions", "0001_initial"),
    ("worker", "0001_initial"),
]


def back_up(path: Path) -> None:
    """Safe while the server runs. The file appears at `path` only once it is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        dump, state, draft = Path(scratch, DATABASE), Path(scratch, MIGRATIONS), Path(scratch, "backup.tar")
        state.write_text(json.dumps(dumps.current_state()))
        Path(scratch, ORIGIN).write_bytes(os.fsencode(Path(settings.MEDIA_ROOT).absolute()))
        with dumps.snapshot():
            dumps.write(dump)
            names = list(_stored_files())
            lists = list(List.objects.filter(is_ready=True).values_list("pk", flat=True))
        with tarfile.open(draft, "w") as archive:
            archive.add(state, MIGRATIONS)
            archive.add(Path(scratch, ORIGIN), ORIGIN)
            archive.add(dump, DATABASE)
            for name in names:
                try:
                    with storage.local_file(name) as local:
                        archive.add(local, FILES + name)
                except FileNotFoundError:
                    raise InputError(f"{name} is gone. If it was deleted just now, back up again.") from None
            for pk in lists:
                archive.add(_dumped_list(pk, Path(scratch, "list.zip")), f"{LISTS}{pk}")
        draft.replace(path)


def _dumped_list(pk: UUID, path: Path) -> Path:
    """A list's store is dumped after the database, so it holds every load that the database calls done."""
    with stores.open_store(pk) as kept, path.open("wb") as file:
        kept.dump(file)
    return path


def _stored_files() -> Iterator[str]:
    """Results first, because they are replaced most often."""
    for job in Job.objects.all():
        yield from job.files
    for dataset in Dataset.objects.all():
        yield from dataset.files
    for kept in List.objects.all():
        yield from kept.files
    yield from erasure_log.file_names()


def restore(path: Path, later: Iterable[Path] = ()) -> int:
    """Load a backup into a migrated database that has no accounts yet, and queue again what was under way.

    It then applies the later erasures that it finds, in this server's storage, in that of the backup's own
    server, and in the `later` backups and folders. It returns how many of them found anyone.
    """
    if User.objects.exists():
        raise InputError("This database is in use. Restore into a new LINKWRIGHT_HOME or an empty database.")
    erasures = [entry for each in later for entry in _erasures_in(each)]
    with tempfile.TemporaryDirectory() as scratch:
        dump = Path(scratch, DATABASE)
        try:
            with tarfile.open(path) as archive:
                state = _state_of(archive)
                if not dumps.is_known(state):
                    raise InputError(f"{path.name} was made by a later release. Upgrade Linkwright first.")
                _unpack(archive, dump)
                if ORIGIN in archive.getnames() and (origin := archive.extractfile(ORIGIN)):
                    erasures += _erasures_under(Path(os.fsdecode(origin.read())))
        except (tarfile.TarError, KeyError):
            raise _not_a_backup(path) from None
        dumps.upgrade(dump, state)  # After the files are back, because a migration may read them.
        for entry in erasures:
            erasure_log.write(entry)
        with transaction.atomic():  # So that nobody is served the rows before they are erased again.
            _load(dump)
            return len(restoring.erase_again())


def _erasures_in(path: Path) -> list[erasure_log.Entry]:
    """Read the erasure log in a backup, a home folder, a folder of files, or a copy of the log's own."""
    if path.is_dir():
        found = [entry for files in (path / "files", path) for entry in _erasures_under(files)]
        if not found and path.name == erasure_log.FOLDER:
            found = _erasures_under(path.parent)
        if not found:
            raise InputError(f"{path} holds no erasure log. Nothing was restored.")
        return found
    try:
        with tarfile.open(path) as archive:
            archive.getmember(DATABASE)
            names = [name for name in archive.getnames() if name.startswith(f"{FILES}{erasure_log.FOLDER}/")]
            return [
                erasure_log.parse(file.read(), name) for name in names if (file := archive.extractfile(name))
            ]
    except (tarfile.TarError, KeyError):
        raise _not_a_backup(path) from None


def _erasures_under(files: Path) -> list[erasure_log.Entry]:
    try:
        paths = list(files.glob(f"{erasure_log.FOLDER}/*.json"))
        return [erasure_log.parse(path.read_bytes(), str(path)) for path in paths]
    except OSError as error:
        raise InputError(f"The erasure log in {files} can't be read: {error.strerror}.") from None


def _not_a_backup(path: Path) -> InputError:
    return InputError(f"{path.name} is not a whole backup made by `linkwright backup`.")


def _state_of(archive: tarfile.TarFile) -> dumps.MigrationState:
    if MIGRATIONS in archive.getnames() and (content := archive.extractfile(MIGRATIONS)):
        return dumps.parse_state(content.read())
    return FIRST_RELEASE_STATE


def _unpack(archive: tarfile.TarFile, dump: Path) -> None:
    """Copy the database's lines to `dump` and the rest to its place. Without them, raise `KeyError`."""
    archive.getmember(DATABASE)
    for member in archive:
        content = archive.extractfile(member)
        if content and member.name == DATABASE:
            with dump.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        elif content and member.name.startswith(FILES):
            _put_back(member.name.removeprefix(FILES), File(content), member.size)
        elif content and member.name.startswith(LISTS):
            with stores.open_store(UUID(member.name.removeprefix(LISTS)), create=True) as kept:
                kept.restore(content)


def _put_back(name: str, file: File, size: int) -> None:
    """A stored file never changes. It is there already when only the database is being moved."""
    if default_storage.exists(name):
        if default_storage.size(name) == size:
            return
        default_storage.delete(name)
    file.size = size
    storage.save(name, file)


def _load(dump: Path) -> None:
    call_command("loaddata", dump, verbosity=0)
    for dataset in Dataset.objects.filter(status=Dataset.Status.READING):
        store.start_reading(dataset)
    for job in Job.objects.all():
        if job.is_active:
            lifecycle.start(job)
        else:
            lifecycle.catch_up(job)
    for kept in List.objects.all():
        list_lifecycle.queue_next(kept)
