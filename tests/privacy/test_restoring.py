"""Restoring a backup that was made before an erasure."""

import errno
import shutil

import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command

from core import storage
from datasets.models import Dataset
from datasets.services import preview
from linkwright.errors import InputError
from linkwright.lists import WasErased
from lists.models import List
from lists.services import stores
from privacy.models import PersonRequest
from privacy.services import erasure_log, requests
from recordlinkage_site.server import backup
from tests.privacy import traces
from tests.privacy.people import COLUMNS, ROWS, VALUES, as_csv, people
from tests.stack import eventually

pytestmark = [pytest.mark.full, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def backed_up(tmp_path_factory):
    def made():
        path = tmp_path_factory.mktemp("backups") / "backup.tar"
        backup.back_up(path)
        return path

    return made


@pytest.fixture
def new_home(settings, tmp_path_factory):
    """A function that leaves an empty database and a new home folder, and returns the old folder of files."""

    def moved():
        call_command("flush", interactive=False, verbosity=0)
        stores._warm.clear()
        old, settings.HOME = settings.MEDIA_ROOT, tmp_path_factory.mktemp("home")
        settings.MEDIA_ROOT = settings.HOME / "files"
        return old

    return moved


def rows_of(name, words="zebedee"):
    return preview.find(Dataset.objects.get(name=name), words)


def test_a_restore_erases_them_again_from_datasets_jobs_and_lists(
    user, kept, dataset_of, erase, backed_up, new_home, work, left, settings
):
    deleted_since = dataset_of(as_csv(people(ROWS[:1], 5)).decode(), "copy.csv")
    stores.store_of(kept).put("crm", "N1", {"id": "N1", "given_name": "Ivo", "surname": "Garrick"})
    ids = [stores.store_of(kept).entity_id_of("crm", each) for each in ("N1", "ZQ-4471")]
    stores.store_of(kept).join(*ids)
    path = backed_up()
    stores.store_of(kept).split([("crm", "N1")])
    Dataset.objects.filter(pk=deleted_since.pk).delete()
    storage.remove(deleted_since.folder)
    number = erase().pk
    assert left() == {}
    new_home()

    assert backup.restore(path) == 1

    restored = stores.store_of(List.objects.get())
    assert rows_of("members.csv") == rows_of("copy.csv") == restored.search("zebedee") == []
    assert restored.info().records == 151
    with pytest.raises(WasErased):
        restored.put("crm", "N2", dict(zip(COLUMNS[1:4], ROWS[0][1:4], strict=True)))

    def is_finished():
        work()
        return PersonRequest.objects.get(pk=number).status == "erased"

    eventually(is_finished)
    assert left() == traces.in_folder(settings.HOME, VALUES) == {}


def test_a_restore_spares_what_the_erasure_did(
    user, colleague, members, dataset_of, search, work, backed_up, new_home
):
    content = as_csv(people(ROWS[:1], 5)).decode()
    unticked, theirs = dataset_of(content, "unticked.csv"), dataset_of(content + "\n", "theirs.csv")
    Dataset.objects.filter(pk=theirs.pk).update(owner=colleague)
    path, request = backed_up(), search()
    requests.erase(
        user, request, [each.number for each in requests.found(user, request) if each.subject != unticked]
    )
    work()
    new_home()
    backup.restore(path)
    assert [len(rows_of(name)) for name in ("members.csv", "unticked.csv", "theirs.csv")] == [0, 1, 1]


def test_on_a_new_machine_a_later_backup_or_the_old_folder_tells_of_the_erasure(
    members, erase, backed_up, new_home, tmp_path_factory
):
    earlier = backed_up()
    erase()
    later, copied = backed_up(), tmp_path_factory.mktemp("old-home")
    shutil.move(new_home(), copied / "files")
    with pytest.raises(InputError, match="holds no erasure log"):
        backup.restore(earlier, [earlier.parent])
    for path, logs, erased, rows in [
        (earlier, [], 0, 2),
        (earlier, [later], 1, 0),
        (earlier, [copied], 1, 0),
        (earlier, [copied / "files/erasures"], 1, 0),
        (later, [], 0, 0),
    ]:
        assert (backup.restore(path, logs), len(rows_of("members.csv", "quillfeather"))) == (erased, rows)
        new_home()


def test_a_file_uploaded_after_the_erasure_keeps_its_rows(members, dataset_of, erase, backed_up, new_home):
    erase()
    PersonRequest.objects.all().delete()  # As after a restore in which the erasure found nobody.
    dataset_of(as_csv(people(ROWS[:1], 5)).decode(), "signed up again.csv")
    path = backed_up()
    new_home()
    assert (backup.restore(path), len(rows_of("signed up again.csv"))) == (0, 1)


def test_an_entry_that_was_cut_short_never_stays_in_the_log(user, members, search, work, monkeypatch):
    request, save = search(), storage.save

    def fill_the_disk(name, file):
        if not name.startswith(erasure_log.FOLDER):
            return save(name, file)
        save(name, ContentFile(file.read(10)))
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(storage, "save", fill_the_disk)
        requests.erase(user, request, range(2))
        work()
    assert (len(rows_of("members.csv")), list(erasure_log.entries())) == (3, [])

    save(f"{erasure_log.FOLDER}/{request.pk}.json", ContentFile(b"{"))  # As a power cut leaves it.
    requests.try_again(user, request)
    work()
    assert [entry.request for entry in erasure_log.entries()] == [request.pk]
