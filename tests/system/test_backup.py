"""Backing up a server that is in use, and restoring under another release."""

import lzma
import shutil
import sqlite3
import tarfile
from contextlib import closing
from unittest import mock

from django.conf import settings
from django.core.serializers import jsonl

from recordlinkage_site.server import backup, serving
from tests import inside
from tests.paths import ROOT
from tests.stack import Stack

LATER_MIGRATION = """
from django.db import migrations

def shout(apps, editor):
    for token in apps.get_model("accounts", "Token").objects.all():
        token.name = token.name.upper()
        token.save()

class Migration(migrations.Migration):
    dependencies = [("accounts", {last!r})]
    operations = [migrations.RenameField("token", "digest", "hashed"), migrations.RunPython(shout)]
"""


def back_up_while_another_writes(path):
    """Renames the account, with no patience for a lock, as each record is dumped."""
    serving.migrate()
    inside.token()
    end_object = jsonl.Serializer.end_object

    def write_meanwhile(serializer, record):
        with closing(sqlite3.connect(settings.DATABASES["default"]["NAME"], timeout=0)) as other, other:
            other.execute("UPDATE auth_user SET username = 'renamed'")
        end_object(serializer, record)

    with mock.patch.object(jsonl.Serializer, "end_object", write_meanwhile):
        backup.back_up(path)


def test_others_write_to_sqlite_during_a_backup_which_holds_one_moment(tmp_path):
    with Stack(tmp_path) as stack:
        stack.call(back_up_while_another_writes, tmp_path / "backup.tar")
    with tarfile.open(tmp_path / "backup.tar") as archive:
        dump = archive.extractfile("database.jsonl").read()
    assert b'"owner"' in dump
    assert b"renamed" not in dump


def test_a_backup_is_restored_by_a_release_that_has_renamed_a_field_and_changed_its_data(tmp_path):
    later = tmp_path / "later"
    for package in (
        "recordlinkage_site",
        "core",
        "datasets",
        "jobs",
        "lists",
        "privacy",
        "databases",
        "worker",
    ):
        shutil.copytree(ROOT / package, later / package)
    accounts = later / "recordlinkage_site/accounts"
    last = max(path.stem for path in accounts.glob("migrations/0*.py"))
    (accounts / "migrations/9999_later.py").write_text(LATER_MIGRATION.format(last=last))
    models = (accounts / "models.py").read_text()
    (accounts / "models.py").write_text(models.replace("    digest = models.", "    hashed = models.", 1))
    (tmp_path / "old.tar").write_bytes(
        lzma.decompress((ROOT / "tests/system/releases/0.1.0/backup.tar.xz").read_bytes())
    )

    stack = Stack(tmp_path, PYTHONPATH=str(later))
    restored = stack.run("restore", "old.tar")
    assert restored.returncode == 0, restored.stderr
    assert list((stack.home / "scratch").iterdir()) == []  # The unpacked records lay there, not in /tmp.
    with closing(sqlite3.connect(stack.home / "linkwright.sqlite3")) as database:
        tokens = database.execute("SELECT name, length(hashed) FROM accounts_token").fetchall()
    assert tokens == [("MADE ON THE COMMAND LINE", 64)] * 3

    assert stack.run("backup", "new.tar").returncode == 0
    today = Stack(tmp_path / "today")
    assert "made by a later release" in today.run("restore", tmp_path / "new.tar").stderr
    assert not (today.home / "files").exists()

    earlier = Stack(tmp_path / "earlier", LINKWRIGHT_HOME=str(stack.home))
    assert "migrated by a later release" in earlier.run("serve", "--port", "0").stderr
