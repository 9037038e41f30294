"""Transactions on a list's database, which is a SQLite file or a PostgreSQL schema.

Both have one writer at a time, and readers that see one committed state and never wait. In `creating`, the
tables can be made while no other process makes them. `scrub` overwrites what was deleted, as far as the
database allows, and returns where it may remain.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.schema import CreateSchema, DropSchema

from linkwright.errors import InputError
from linkwright.lists import sql
from linkwright.lists.errors import ListBusy

FILE_NAME = "list.sqlite3"
_PRAGMAS = (
    "synchronous = FULL",
    "secure_delete = ON",
    "cache_size = -131072",  # KiB.
    "journal_size_limit = 67108864",
)
_NOT_SCRUBBED = "Unused space in the list's files, which were busy or had no room. Erase again to clear it."
_LOCK_NOT_AVAILABLE = "55P03"


class SqliteFile:
    def __init__(self, folder: Path, wait: float) -> None:
        self.path = folder.absolute() / FILE_NAME
        self._wait, self._process = wait, os.getpid()
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": wait, "isolation_level": None},
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _set_pragmas)

    def _connect(self) -> Connection:
        if self._process != os.getpid():  # A forked process must leave its parent's connections alone.
            self._engine.dispose(close=False)
            self._process = os.getpid()
        return self._engine.connect()

    def exists(self) -> bool:
        if not self.path.is_file():
            return False
        try:
            with self.reading() as connection:
                return inspect(connection).has_table(sql.state.name)
        except DatabaseError as error:
            if isinstance(error, OperationalError):
                raise InputError(f"{self.path} can't be opened: {error.orig}.") from None
            raise InputError(f"{self.path} is not a list, or is damaged.") from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._connect() as connection:
            try:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            except OperationalError as error:
                raise ListBusy() if _is_locked(error) else error from None
            yield connection
            connection.commit()

    @contextmanager
    def creating(self) -> Iterator[Connection]:
        if any(path.exists() and not path.is_dir() for path in self.path.parents):
            raise InputError(f"{self.path.parent} is not a folder.")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():  # Closing any handle of a file would free this process's locks on it.
            self.path.touch(mode=0o600)
        deadline = time.monotonic() + self._wait
        while True:  # SQLite doesn't wait for the lock that this needs.
            try:
                with self._connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                break
            except OperationalError as error:
                if not _is_locked(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
        with self.writing() as connection:
            yield connection

    def scrub(self) -> list[str]:
        # `secure_delete` misses the copies that were left behind when rows moved between pages.
        with self._connect() as connection:
            try:
                connection.exec_driver_sql("VACUUM")
                is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
            except OperationalError:
                is_busy = True
        return [_NOT_SCRUBBED] if is_busy else []

    def drop(self) -> None:
        self.close()
        for ending in ("", "-wal", "-shm"):
            self.path.with_name(FILE_NAME + ending).unlink(missing_ok=True)

    def close(self) -> None:
        self._engine.dispose()


def _set_pragmas(connection: sqlite3.Connection, record: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _is_locked(error: BaseException) -> bool:
    return isinstance(error, OperationalError) and "locked" in str(error.orig)


class PostgresSchema:
    def __init__(self, url: URL, schema: str, wait: float) -> None:
        self._url, self._schema, self._wait = url.set(drivername="postgresql+psycopg2"), schema, wait

    def _connect(self) -> Connection:
        connection = _pool(self._url, os.getpid()).connect()
        return connection.execution_options(schema_translate_map={None: self._schema})

    def exists(self) -> bool:
        with self.reading() as connection:
            return inspect(connection).has_table(sql.state.name, self._schema)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connect() as connection:
            yield connection.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._connect() as connection, connection.begin():
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = {max(round(1000 * self._wait), 1)}")
            try:
                connection.execute(sql.state.select().with_for_update())
            except OperationalError as error:
                is_locked = getattr(error.orig, "pgcode", "") == _LOCK_NOT_AVAILABLE
                raise ListBusy() if is_locked else error from None
            yield connection

    @contextmanager
    def creating(self) -> Iterator[Connection]:
        with self._connect() as connection, connection.begin():
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext(:name))"), {"name": self._schema})
            connection.execute(CreateSchema(self._schema, if_not_exists=True))
            yield connection

    def scrub(self) -> list[str]:
        with self._connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            names = ", ".join(quoted(connection, table) for table in sql.metadata.sorted_tables)
            connection.exec_driver_sql(f"VACUUM {names}")
        return ["PostgreSQL's write-ahead log, its replicas, and freed space that it has not yet used again."]

    def drop(self) -> None:
        with self._connect() as connection, connection.begin():
            connection.execute(DropSchema(self._schema, cascade=True, if_exists=True))

    def close(self) -> None:
        """Its connections are shared with the server's other lists, and stay open."""


Database = SqliteFile | PostgresSchema


@cache
def _pool(url: URL, process: int) -> Engine:
    """Return the connections that all of one process's lists on a server share."""
    return create_engine(url, pool_pre_ping=True, pool_size=2, max_overflow=-1, hide_parameters=True)


def quoted(connection: Connection, table: Table) -> str:
    quote, schema = connection.dialect.identifier_preparer.quote, connection.schema_for_object(table)
    return f"{quote(schema)}.{quote(table.name)}" if schema else quote(table.name)
