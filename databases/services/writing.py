"""Keeping a list's crosswalk in a database table: after each operation, each night, and when asked."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from core import queue
from core.models import Role, Task, audit
from core.services.subjects import tidy_name
from databases.models import Connection, WriteBack
from databases.services import connections, guard, schedule
from linkwright.errors import InputError
from lists.models import List, Operation
from lists.services import stores


def of(kept: List) -> WriteBack | None:
    return WriteBack.objects.filter(list=kept).select_related("connection").first()


def set_up(user: User, kept: List, connection: Connection, table: str) -> WriteBack:
    """Have the crosswalk written to this table from now on, in place of any other."""
    from linkwright.tables.databases import check_writable

    List.get_for(user, kept.pk, Role.EDITOR)
    _require_writing(connections.get_for(user, connection.pk))
    check_writable(guard.place_in(connection, table.strip()))
    table = tidy_name(table)
    with transaction.atomic():
        kept.lock(user, Role.EDITOR)
        if connection.write_backs.filter(name__iexact=table).exclude(list=kept).exists():
            raise InputError(f"Another list writes to {table}. Name a table of this list’s own.")
        target = WriteBack.objects.select_for_update().filter(list=kept).first() or WriteBack(list=kept)
        target.owner, target.connection, target.name, target.written = user, connection, table, None
        target.next_night = schedule.next_night()
        target.save()
        audit(user, "write back", kept, f"to {table} in {connection.name}")
        ask(target)
    return target


def _require_writing(connection: Connection) -> None:
    if not connection.allows_writing:
        raise InputError(f"{connection.name} is for reading only. An admin can allow writing to it.")


@transaction.atomic
def write_now(user: User, kept: List) -> None:
    kept.lock(user, Role.EDITOR)
    if (target := of(kept)) is None:
        raise InputError("Choose a table for the crosswalk first.")
    audit(user, "write back", kept, f"to {target.name} in {target.connection.name}")
    ask(target)


@transaction.atomic
def stop(user: User, kept: List) -> None:
    """The table stays as it was last written."""
    kept.lock(user, Role.EDITOR)
    if target := of(kept):
        target.delete()
        audit(user, "stop writing back", kept)


@transaction.atomic
def ask(target: WriteBack) -> None:
    """Have a worker write it. One that is writing now does so again afterwards. It checks no role."""
    asking = {"asked": F("asked") + 1, "status": WriteBack.Status.WRITING, "error": ""}
    if WriteBack.objects.filter(pk=target.pk).update(**asking):
        target.refresh_from_db()
        if not Task.objects.filter(subject=target.pk).exists():
            queue.enqueue(target, Task.Step.WRITE_BACK, small=False)


def after_operation(operation: Operation, **signal: Any) -> None:
    if target := of(operation.list):
        ask(target)


def write_due() -> None:
    """Queue the nightly writes, and those whose task a restore from a backup has left out."""
    schedule.start_due(WriteBack.objects.all(), ask)
    writing = WriteBack.objects.filter(status=WriteBack.Status.WRITING)
    for target in writing.exclude(pk__in=Task.objects.values("subject")):
        ask(target)


def write(target: WriteBack) -> None:
    """Write the crosswalk as it is now, in a worker."""
    from linkwright.tables.databases import write_crosswalk

    connections.require_use(target.owner, target.connection)
    _require_writing(target.connection)
    if not target.list.allows(target.owner, Role.EDITOR):
        raise InputError(f"{target.owner} may no longer edit this list. Choose the table again.")
    with stores.open_store(target.list_id) as store:
        entities = store.table("entities")
    write_crosswalk(entities, guard.place_in(target.connection, target.name))
