"""Connections to other databases, and a list's sources and crosswalk in them."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.http import Http404
from ninja import Router, Schema
from pydantic import Field, SecretStr

from core.http import UserRequest
from core.models import Role, Team
from core.services.sharing import require_admin
from databases.models import Connection, DatabaseSource, WriteBack
from databases.services import connections, sources, writing
from linkwright.errors import InputError
from lists.models import List, Operation
from recordlinkage_site.api.access import find
from recordlinkage_site.api.bodies import Body, Json, Text
from recordlinkage_site.api.lists.operations import OperationDetail, wait_for_success
from recordlinkage_site.api.waiting import WAIT, Wait, wait_while

router = Router(tags=["Databases"])

_SOURCE = "/lists/{uuid:id}/sources/{source}/database"
_ADDRESS = ("host", "port", "database", "username", "encryption")


class ConnectionFields(Body):
    name: Text
    kind: Literal["postgresql", "sqlite"] = "postgresql"
    host: Text = ""
    port: int = Field(default=5432, ge=1, le=65_535)
    database: str = Field(max_length=1000, description="Its name, or an SQLite file's path on the server.")
    username: Text = ""
    password: SecretStr = Field(default=SecretStr(""), max_length=1000, description="Never given back.")
    encryption: Literal["prefer", "require", "verify-full"] = "prefer"
    allows_writing: bool = False
    teams: list[Text] = Field(default=[], description="The names of those that may use it, besides admins.")


class ConnectionDetail(Schema):
    id: UUID
    name: str
    kind: str
    allows_writing: bool
    teams: list[str]
    address: dict[str, Any] | None = Field(description="Only admins are told where it leads.")


class SourceFields(Body):
    connection: UUID
    table: str = Field(max_length=sources.MAX_QUERY_LENGTH, description="A table's name, or one SELECT.")
    id: Text = Field(default="", description="The id column. By default the table's primary key.")
    append: bool = Field(default=False, description="Add and change rows, but delete none.")
    nightly: bool = False
    preview: bool = Field(default=False, description="Only count what would change, and wait for `confirm`.")


class Schedule(Body):
    nightly: bool


class SourceDetail(Schema):
    source: str
    connection: str
    table: str | None = Field(description="Only editors are told.")
    nightly: bool
    refreshed: datetime | None = Field(description="When a load from it was last stored.")
    next_refresh: datetime | None
    last_load: OperationDetail | None = Field(description="Its status shows a failed or held refresh.")


class WriteBackFields(Body):
    connection: UUID
    table: Text


class WriteBackDetail(Schema):
    connection: str = Field(validation_alias="connection.name")
    table: str = Field(validation_alias="name")
    status: str = Field(description="writing, written or failed.")
    written: datetime | None
    error: str


class ListDatabases(Schema):
    sources: list[SourceDetail]
    write_back: WriteBackDetail | None


def _described(request: UserRequest, connection: Connection) -> Json:
    address = {name: getattr(connection, name) for name in _ADDRESS}
    return {name: getattr(connection, name) for name in ("id", "name", "kind", "allows_writing")} | {
        "teams": [team.name for team in connection.teams.all()],
        "address": address if request.user.is_superuser else None,
    }


def _save(request: UserRequest, connection: Connection, fields: ConnectionFields) -> Json:
    admin = require_admin(request.user, "define a connection")
    teams = [Team.objects.filter(name__iexact=name).first() for name in fields.teams]
    if None in teams:
        raise InputError(f"There is no team called {fields.teams[teams.index(None)]}.")
    for name, value in fields.model_dump(exclude={"password", "teams"}).items():
        setattr(connection, name, value)
    connections.save(admin, connection, fields.password.get_secret_value(), filter(None, teams))
    return _described(request, connection)


@router.get("/connections", response=list[ConnectionDetail])
def list_connections(request: UserRequest) -> list[Json]:
    """Those that you may use."""
    return [_described(request, each) for each in connections.usable_by(request.user)]


@router.post("/connections", response=ConnectionDetail)
def create_connection(request: UserRequest, fields: ConnectionFields) -> Json:
    """For admins. It is tried first, and stored only if it works."""
    return _save(request, Connection(), fields)


@router.put("/connections/{uuid:id}", response=ConnectionDetail)
def replace_connection(request: UserRequest, id: UUID, fields: ConnectionFields) -> Json:
    """For admins. Without a password, the stored one is kept if it would go to the same place."""
    return _save(request, connections.get_for(request.user, id), fields)


@router.delete("/connections/{uuid:id}", response={204: None})
def delete_connection(request: UserRequest, id: UUID) -> None:
    """For admins. Lists keep the rows that they have read from it."""
    connections.delete(request.user, connections.get_for(request.user, id))


def _source_detail(source: DatabaseSource, may_edit: bool = True) -> Json:
    return {name: getattr(source, name) for name in ("source", "nightly", "refreshed")} | {
        "connection": source.connection.name,
        "table": source.selection if may_edit else None,
        "next_refresh": source.next_night if source.nightly and source.refreshed else None,
        "last_load": sources.loads_of(source).first(),
    }


def _source(request: UserRequest, id: UUID, name: str) -> DatabaseSource:
    source = find(request, List, id, Role.EDITOR).database_sources.filter(source__iexact=name).first()
    if source is None:
        raise Http404(f"This list has no source {name} that is connected to a database.")
    return source


@router.get("/lists/{uuid:id}/databases", response=ListDatabases)
def get_list_databases(request: UserRequest, id: UUID) -> Json:
    """The sources that come from databases, with their last loads, and where the crosswalk is written."""
    kept = find(request, List, id)
    may_edit = kept.allows(request.user, Role.EDITOR)
    details = [_source_detail(each, may_edit) for each in kept.database_sources.all()]
    return {"sources": details, "write_back": writing.of(kept)}


@router.put(_SOURCE, response=OperationDetail)
def connect_source(
    request: UserRequest, id: UUID, source: Text, fields: SourceFields, wait: Wait = WAIT
) -> Operation:
    """Loads the source from a table or query. An unusual change is held, and answered with 409."""
    operation = sources.connect(
        request.user,
        find(request, List, id, Role.EDITOR),
        source,
        connections.get_for(request.user, fields.connection),
        fields.table,
        id_column=fields.id,
        append=fields.append,
        nightly=fields.nightly,
        consent=Operation.Consent.NONE if fields.preview else Operation.Consent.USUAL,
    )
    return wait_for_success(operation, wait, is_preview=fields.preview)


@router.patch(_SOURCE, response=SourceDetail)
def schedule_source(request: UserRequest, id: UUID, source: Text, schedule: Schedule) -> Json:
    found = _source(request, id, source)
    sources.set_nightly(request.user, found, schedule.nightly)
    return _source_detail(found)


@router.delete(_SOURCE, response={204: None})
def disconnect_source(request: UserRequest, id: UUID, source: Text) -> None:
    """The list keeps the source's rows."""
    sources.disconnect(request.user, _source(request, id, source))


@router.post(f"{_SOURCE}/refresh", response=OperationDetail)
def refresh_source(request: UserRequest, id: UUID, source: Text, wait: Wait = WAIT) -> Operation:
    return wait_for_success(sources.refresh(request.user, _source(request, id, source)), wait)


@router.put("/lists/{uuid:id}/write-back", response=WriteBackDetail)
def write_back(request: UserRequest, id: UUID, fields: WriteBackFields, wait: Wait = WAIT) -> WriteBack:
    """Writes source, id and entity_id to the table now, after each load, and every night."""
    kept = find(request, List, id, Role.EDITOR)
    connection = connections.get_for(request.user, fields.connection)
    target = writing.set_up(request.user, kept, connection, fields.table)
    if wait_while(target, lambda each: each.status == WriteBack.Status.WRITING, wait).error:
        raise InputError(target.error)
    return target


@router.delete("/lists/{uuid:id}/write-back", response={204: None})
def stop_writing_back(request: UserRequest, id: UUID) -> None:
    """The table stays as it was last written."""
    writing.stop(request.user, find(request, List, id, Role.EDITOR))
