"""A list's source that is a table or query. It is loaded as a file is, so an unusual change is held."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from core.models import Role, audit
from databases.models import Connection, DatabaseSource
from databases.services import connections, guard, schedule
from linkwright.errors import InputError
from linkwright.tables.read import read_table
from linkwright.tables.table import Table
from linkwright.text.redaction import Redactor
from lists.models import List, Operation
from lists.services import commands, lifecycle

READER = "database"
MAX_QUERY_LENGTH = 10_000


def connect(
    user: User,
    kept: List,
    source: str,
    connection: Connection,
    selection: str,
    *,
    id_column: str = "",
    append: bool = False,
    nightly: bool = False,
    consent: str = Operation.Consent.USUAL,
) -> Operation:
    """Make a table or query the source's rows, and load it. A table's id is by default its primary key."""
    from linkwright.tables.databases import key_column

    List.get_for(user, kept.pk, Role.EDITOR)
    connections.get_for(user, connection.pk)
    selection, source = selection.strip(), commands.source_name(source)
    if not 0 < len(selection) <= MAX_QUERY_LENGTH:
        raise InputError(f"Name a table, or write a query of up to {MAX_QUERY_LENGTH:,} characters.")
    key = key_column(guard.place_in(connection, selection))
    with transaction.atomic():
        kept.lock(user, Role.EDITOR)
        if earlier := kept.database_sources.filter(source__iexact=source).first():
            _remove(earlier)
        made = kept.database_sources.create(
            source=source,
            connection=connection,
            selection=selection,
            id_column=id_column.strip() or key or "",
            append=append,
            user=user,
            nightly=nightly,
        )
        audit(user, "connect", kept, f"{source}, to {connection.name}{', nightly' if nightly else ''}")
        operation = commands.load_from(user, kept, source, consent=consent, **_reading(made))
        made.source = operation.source  # As the list already spells it.
        made.save()
    return operation


def _reading(source: DatabaseSource) -> dict[str, Any]:
    """The fields of an `Operation` that loads it."""
    return {
        "reader": READER,
        "origin": {"source": source.pk},
        "origin_name": source.connection.name,
        "options": {"id": source.id_column or None, "append": source.append},
    }


def loads_of(source: DatabaseSource) -> QuerySet[Operation]:
    """Newest first."""
    return source.list.operations.filter(reader=READER, origin__source=source.pk)


@transaction.atomic
def refresh(user: User, source: DatabaseSource) -> Operation:
    """Load it again now, unless that is under way."""
    source.list.lock(user, Role.EDITOR)
    active = loads_of(source).filter(status__in=Operation.ACTIVE).first()
    return active or commands.load_from(user, source.list, source.source, **_reading(source))


@transaction.atomic
def set_nightly(user: User, source: DatabaseSource, nightly: bool) -> None:
    source.list.lock(user, Role.EDITOR)
    if source.nightly != nightly:
        source.nightly, source.next_night = nightly, schedule.next_night()
        source.save(update_fields=["nightly", "next_night"])
        audit(user, "schedule", source.list, f"{source.source}, {'nightly' if nightly else 'never'}")


@transaction.atomic
def disconnect(user: User, source: DatabaseSource) -> None:
    """The list keeps the source's rows."""
    source.list.lock(user, Role.EDITOR)
    _remove(source)
    audit(user, "disconnect", source.list, source.source)


def _remove(source: DatabaseSource) -> None:
    for operation in loads_of(source).filter(status__in=Operation.WAITING):
        lifecycle.end(operation, Operation.Status.CANCELLED)
    source.delete()


def refresh_due() -> None:
    """Queue the nightly loads. Rights are checked as they are read, so that a refusal shows on the list."""

    def start(source: DatabaseSource) -> None:
        kept, user = source.list, source.user
        if not loads_of(source).filter(status__in=Operation.ACTIVE).exists():
            lifecycle.add(kept, user, Operation.Kind.LOAD, source=source.source, **_reading(source))
            audit(user, "load", kept, f"{source.source}, from {source.connection.name}, nightly")

    schedule.start_due(DatabaseSource.objects.filter(nightly=True, refreshed__isnull=False), start)


def read(operation: Operation) -> Table:
    """Return the rows for one of `loads_of`, in a worker."""
    source = DatabaseSource.objects.filter(pk=operation.origin["source"], list=operation.list_id).first()
    if source is None:
        raise InputError(f"{operation.source} is no longer connected to {operation.origin_name}.")
    connections.require_use(source.user, source.connection)
    if not source.list.allows(source.user, Role.EDITOR):
        raise InputError(f"{source.user} may no longer edit this list. Connect the source again.")
    return read_table(guard.place_in(source.connection, source.selection))


def note_load(operation: Operation, **signal: Any) -> None:
    if operation.kind == Operation.Kind.LOAD and operation.reader == READER:
        source = DatabaseSource.objects.filter(pk=operation.origin["source"])
        source.filter(refreshed=None).update(next_night=schedule.next_night())
        source.update(refreshed=timezone.now())


def redact(subjects: list[Any], redactor: Redactor, **signal: Any) -> None:
    """A query can quote a person who is being erased."""
    for source in DatabaseSource.objects.filter(list__in=subjects):
        if (selection := redactor.quotations(source.selection)) != source.selection:
            DatabaseSource.objects.filter(pk=source.pk).update(selection=selection)
