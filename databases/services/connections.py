"""Defining connections, which only an admin may do, and who may use them."""

from collections.abc import Iterable
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from core.errors import NotFound
from core.models import Team, audit
from core.services.sharing import require_admin
from core.services.subjects import tidy_name
from databases.models import Connection
from databases.services import guard, passwords
from linkwright.errors import InputError

# If one of these changes, the stored password would be sent somewhere new, or less safely.
_DESTINATION = ("kind", "host", "port", "username", "encryption")


def usable_by(user: User) -> QuerySet[Connection]:
    if not user.is_active:
        return Connection.objects.none()
    if user.is_superuser:
        return Connection.objects.all()
    return Connection.objects.filter(teams__members=user).distinct()


def get_for(user: User, pk: UUID) -> Connection:
    connection = usable_by(user).filter(pk=pk).first()
    if connection is None:
        raise NotFound("There is no such connection, or you may not use it.")
    return connection


def require_use(user: User, connection: Connection) -> None:
    """For work that goes on in a user's name, after they have set it up."""
    if not usable_by(user).filter(pk=connection.pk).exists():
        raise InputError(
            f"{user} may no longer use {connection.name}. Someone who may must set this up again."
        )


def tables_of(connection: Connection) -> list[str]:
    """Return its tables and views, which also shows that it works."""
    from linkwright.tables.databases import table_names, transaction

    with transaction(guard.place_in(connection)) as opened:
        return table_names(opened)


def save(user: User, connection: Connection, password: str, teams: Iterable[Team]) -> None:
    """Store a new or changed connection, once it is seen to work. An empty password keeps the stored one."""
    require_admin(user, "define a connection")
    connection.name, connection.host = tidy_name(connection.name), connection.host.strip().strip("[]")
    if Connection.objects.filter(name__iexact=connection.name).exclude(pk=connection.pk).exists():
        raise InputError(f"There is a connection called {connection.name} already.")
    if any("://" in text for text in (connection.name, connection.host, connection.database)):
        raise InputError(
            "Don’t paste a URL. Give the host, the database and the password each in its own field."
        )
    if not connection.database.strip():
        raise InputError("Name the database.")
    if connection.kind == Connection.Kind.SQLITE:
        connection.host = connection.username = connection.encrypted_password = ""
    else:
        _take_password(connection, password)
    tables_of(connection)
    with transaction.atomic():
        action = "make connection" if connection._state.adding else "change connection"
        connection.save()
        connection.teams.set(teams)
        users = ", ".join(["admins", *map(str, connection.teams.all())])
        rights = "reading and writing" if connection.allows_writing else "reading"
        audit(user, action, detail=f"{connection.name}, for {rights} by {users}")


def _take_password(connection: Connection, password: str) -> None:
    if not connection.username:
        raise InputError("Give the user name of an account in that database.")
    if password:
        connection.encrypted_password = passwords.encrypt(password)
        return
    unchanged = {name: getattr(connection, name) for name in _DESTINATION}
    if not Connection.objects.filter(pk=connection.pk, **unchanged).exists():
        raise InputError("Enter the password. A new host, port, user name or encryption needs it again.")


@transaction.atomic
def delete(user: User, connection: Connection) -> None:
    """Lists keep the rows that they have read from it, and stop refreshing and writing back."""
    require_admin(user, "define a connection")
    audit(user, "delete connection", detail=connection.name)
    connection.delete()
