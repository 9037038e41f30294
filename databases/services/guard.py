"""Keeping a connection away from Linkwright's own database and files, which hold everyone's private data.

A host has many spellings and a file many paths, so the checks ask what was reached, and not how it is named.
They are made each time that a connection is used.
"""

import os
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import connection as own_database

from core.models import AuditEvent
from databases.models import Connection
from databases.services import passwords
from linkwright.errors import InputError
from linkwright.tables.database_urls import DatabaseTable

if TYPE_CHECKING:
    import sqlalchemy as sa

MAX_QUERY_SECONDS = 1800  # Well below the time after which a silent worker is ended.
OWN = "That is Linkwright’s own data, which a connection may not reach."

# A name or an IP address. libpq takes a path or an @ for a local socket, and a comma for a list.
_HOST = re.compile(r"[A-Za-z0-9_.-]+|[0-9A-Fa-f:.]+")
_POWERS = """
    SELECT count(*) FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER') AND (
        rolsuper OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')
    )"""
# Only a role that may read another session's statements is shown when that session began.
_WATCHES = """
    SELECT count(*) FROM pg_catalog.pg_stat_activity
    WHERE pid = %(pid)s AND datname = %(name)s AND backend_start IS NOT NULL"""


def place_in(connection: Connection, selection: str = "") -> DatabaseTable:
    """Return a table or query of this connection, which is refused if it leads to Linkwright's own data."""
    from sqlalchemy import URL

    if connection.kind == Connection.Kind.SQLITE:
        url = URL.create("sqlite", database=str(_outside_file(connection.database)))
        return DatabaseTable(url, selection, _check_sqlite)
    if not _HOST.fullmatch(connection.host):
        raise InputError("Give the host as one name or IP address, such as db.example.org.")
    # Without a password of its own, libpq would try the server's, from its environment or ~/.pgpass.
    password = passwords.decrypt(connection.encrypted_password)
    if not password:
        raise InputError(f"The password of {connection.name} must be entered again by an admin.")
    options = {"sslmode": connection.encryption, "application_name": "Linkwright"}
    if connection.encryption == Connection.Encryption.VERIFY:
        options["sslrootcert"] = os.environ.get("PGSSLROOTCERT", "system")
    where = connection.host, connection.port, connection.database
    url = URL.create("postgresql+psycopg2", connection.username, password, *where, query=options)
    return DatabaseTable(url, selection, _check_postgresql)


def _outside_file(written: str) -> Path:
    """Return the file with its links followed. It isn't opened: closing it would drop SQLite's locks."""
    if not os.path.isabs(written):
        raise InputError("Give the file’s whole path on the server, such as /srv/crm/crm.db.")
    path = Path(os.path.realpath(written))
    own: list[Path | str] = [settings.HOME, settings.HOME / "lists", settings.MEDIA_ROOT]
    if own_database.vendor == "sqlite":
        own += [f"{own_database.settings_dict['NAME']}{ending}" for ending in ("", "-wal", "-shm")]
    for reached in filter(os.path.exists, (path, *path.parents)):
        if any(os.path.exists(each) and os.path.samefile(reached, each) for each in own):
            raise InputError(OWN)
    if not os.path.isfile(path):
        raise InputError("There is no such file on the server, or Linkwright may not open its folder.")
    if path.stat().st_nlink > 1:
        raise InputError(
            "That file has several hard links, so it may be one of Linkwright’s own. Use a copy."
        )
    return path


def _check_sqlite(opened: "sa.Connection") -> None:
    # The path may have been made to lead elsewhere since it was checked.
    _outside_file(opened.exec_driver_sql("PRAGMA database_list").all()[0][2])
    if opened.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE name = ?", (_own_table(),)).first():
        raise InputError(OWN)
    deadline = time.monotonic() + MAX_QUERY_SECONDS
    driver: Any = opened.connection.driver_connection
    driver.set_progress_handler(lambda: time.monotonic() > deadline, 1_000_000)


def _check_postgresql(opened: "sa.Connection") -> None:
    """Linkwright's tables give its database away under any name, and its replicas and copies too."""
    tables = "SELECT count(*) FROM pg_catalog.pg_class WHERE relname = %(name)s"
    if opened.exec_driver_sql(tables, {"name": _own_table()}).scalar():
        raise InputError(OWN)
    if opened.exec_driver_sql(_POWERS).scalar():
        raise InputError(
            "That account is a superuser, or may use its server’s files, which could be Linkwright’s. "
            "Use one that may only use the tables that it needs."
        )
    if own_database.vendor == "postgresql":
        with own_database.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid(), current_database()")
            session = dict(zip(("pid", "name"), cursor.fetchone(), strict=True))
        if opened.exec_driver_sql(_WATCHES, session).scalar():
            raise InputError("That account can watch Linkwright’s own queries. Use another one.")
    opened.exec_driver_sql(f"SET LOCAL statement_timeout = '{MAX_QUERY_SECONDS}s'")


def _own_table() -> str:
    return AuditEvent._meta.db_table
