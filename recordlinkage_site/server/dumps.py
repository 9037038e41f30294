"""The database as JSON lines, and bringing the lines of an earlier release up to date.

A dump can be loaded only into the tables that it came from. So an old one is loaded into a scratch database
that has been migrated just that far, which is then migrated the rest of the way and dumped again.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import django
from django.core.management import call_command
from django.core.serializers import jsonl
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from linkwright.errors import InputError

# The last migration of each app, as (app, name).
MigrationState = list[tuple[str, str]]

# Migrating makes the first two. The rest is work in progress, which a restore starts afresh.
LEFT_OUT = [
    "contenttypes",
    "auth.permission",
    "sessions",
    "core.task",
    "core.partition",
    "core.pendingdeletion",
    "worker",
    "accounts.signinattempt",
    "accounts.submission",
]


def current_state() -> MigrationState:
    return MigrationLoader(None).graph.leaf_nodes()


def is_known(state: MigrationState) -> bool:
    """Whether this release has all of these migrations. It lacks those of a later one."""
    return set(state) <= MigrationLoader(None).disk_migrations.keys()


@contextmanager
def snapshot() -> Iterator[None]:
    """Queries within the block see the database as it was at one moment, while others go on writing."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield
        return
    # On SQLite, the site's own transactions begin by taking the write lock.
    connection.cursor().execute("BEGIN DEFERRED")
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")


def write(path: Path) -> None:
    with path.open("w", encoding="utf-8") as lines:
        call_command("dumpdata", exclude=LEFT_OUT, format="jsonl", natural_foreign=True, stdout=lines)


def upgrade(path: Path, state: MigrationState) -> None:
    """Rewrite a dump that was made at `state` as today's models would have written it."""
    if set(state) == set(current_state()):
        return
    with tempfile.TemporaryDirectory() as scratch:
        # In a process of its own, the scratch database is the default one, which data migrations query.
        upgrading = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(path), json.dumps(state)],
            env=os.environ | {"DATABASE_URL": f"sqlite:///{scratch}/upgrade.sqlite3"},
            capture_output=True,
            text=True,
        )
    if upgrading.returncode:
        cause = upgrading.stderr.strip().rpartition("\n")[2]
        raise InputError(f"The backup could not be brought up to this release. {cause}")


class _HistoricalDeserializer(jsonl.Deserializer):
    """Reads lines into the models as they were at an earlier migration."""

    def __init__(self, lines: IO[str], models: Any) -> None:
        super().__init__(lines)
        self._models = models
        # A dump names an account by its username. Migrations record a model's fields, but not this setting.
        models.get_model("auth.user").USERNAME_FIELD = "username"

    def _get_model_from_node(self, label: str) -> Any:
        return self._models.get_model(label)


def _upgrade_in_empty_database(path: Path, state: MigrationState) -> None:
    models_then = MigrationExecutor(connection).migrate(state).apps
    with transaction.atomic(), path.open(encoding="utf-8") as lines:
        for record in _HistoricalDeserializer(lines, models_then):
            record.save()
    call_command("migrate", verbosity=0, skip_checks=True)
    write(path)


def parse_state(text: str | bytes) -> MigrationState:
    return [(app, name) for app, name in json.loads(text)]


if __name__ == "__main__":
    django.setup()
    _upgrade_in_empty_database(Path(sys.argv[1]), parse_state(sys.argv[2]))
