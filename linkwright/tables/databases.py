"""Reading a table or query from PostgreSQL or SQLite, and writing the crosswalk back."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.cells import as_text, from_values
from linkwright.tables.database_urls import DatabaseTable, without_passwords
from linkwright.tables.header import column_names
from linkwright.tables.reader import Block, OpenTable, Reading

CROSSWALK = ("source", "id", "entity_id")
MAX_WAIT_SECONDS = 30  # For a lock that another program holds.
MAX_CONNECT_SECONDS = 10
_BLOCK_ROWS = 8_192
_MAX_TABLES_NAMED = 30


@contextmanager
def transaction(place: DatabaseTable, *, writing: bool = False) -> Iterator[sa.Connection]:
    """Open a transaction that the database keeps read-only unless `writing`. Failures are `InputError`s."""
    engine = _sqlite_engine(place, writing) if place.is_sqlite else _postgresql_engine(place)
    failure = None
    try:
        with engine.begin() as connection:
            if place.is_sqlite:  # Python's driver would leave CREATE TABLE outside the transaction.
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
            else:
                if not writing:
                    connection.exec_driver_sql("SET TRANSACTION READ ONLY")
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{MAX_WAIT_SECONDS}s'")
            if place.check:
                place.check(connection)
            yield connection
    except sa.exc.SQLAlchemyError as error:
        failure = _cause(error, place)
    finally:
        engine.dispose()
    if failure:  # Raised out here, so that no traceback holds the driver's own message.
        raise InputError(f"{place.database} can't be {'written to' if writing else 'read'}: {failure}")


def _sqlite_engine(place: DatabaseTable, writing: bool) -> sa.Engine:
    path = Path(place.url.database or "").expanduser().absolute()
    if not writing and not path.is_file():
        raise InputError(f"There is no file {path}.")

    def connect() -> sqlite3.Connection:
        uri = f"{path.as_uri()}?mode={'rwc' if writing else 'ro'}"
        connection = sqlite3.connect(uri, MAX_WAIT_SECONDS, isolation_level=None, uri=True)
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO open other files.
        return connection

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool)


def _postgresql_engine(place: DatabaseTable) -> sa.Engine:
    defaults = {"connect_timeout": str(MAX_CONNECT_SECONDS), "client_encoding": "utf8"}
    url = place.url.set(query=defaults | dict(place.url.query))
    return sa.create_engine(url, poolclass=sa.NullPool)


def _cause(error: sa.exc.SQLAlchemyError, place: DatabaseTable) -> str:
    """The first line of the database's own message. Later ones quote the statement and its values."""
    line = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
    for secret in (place.url.password, *place.url.normalized_query.get("password", ())):
        line = line.replace(secret, "***") if secret else line
    return f"{' '.join(without_passwords(line).split()).rstrip('.') or type(error).__name__}."


def table_names(connection: sa.Connection) -> list[str]:
    """The tables and views of the default schema."""
    inspector = sa.inspect(connection)
    return sorted([*inspector.get_table_names(), *inspector.get_view_names()])


@contextmanager
def open_database(place: DatabaseTable) -> Iterator[OpenTable]:
    """Open a table or query as it is at one moment. Its rows are fetched a block at a time."""
    with transaction(place) as connection:
        statement = _query(place) if place.is_query else _whole_table(connection, place)
        options = {"no_parameters": True, "stream_results": True, "max_row_buffer": _BLOCK_ROWS}
        with closing(connection.exec_driver_sql(statement, execution_options=options)) as result:
            if not result.returns_rows:
                raise InputError("That query gives no rows. Write one SELECT.")
            written = list(result.keys())
            limits.check_columns(place.name, len(written))
            names, notes = column_names(written)
            reading = Reading(
                "SQLite" if place.is_sqlite else "PostgreSQL", columns=names, notes=tuple(notes)
            )
            yield OpenTable(reading, _blocks(result, place.name))


def _query(place: DatabaseTable) -> str:
    query = place.selection.rstrip("; \t\r\n")
    # PostgreSQL's driver runs every statement that it is given, and a COMMIT would end the read-only one.
    if ";" in query and not place.is_sqlite:
        raise InputError("A query is one SELECT, with no semicolon inside it. In a text, write chr(59).")
    return query


def key_column(place: DatabaseTable) -> str | None:
    """A table's primary key, if that is one column. A query has none."""
    if place.is_query:
        return None
    with transaction(place) as connection:
        _, key = _table_and_key(connection, place)
    return key[0] if len(key) == 1 else None


def _whole_table(connection: sa.Connection, place: DatabaseTable) -> str:
    """Return a query of all rows in the order of the primary key, so that they keep their numbers."""
    table, key = _table_and_key(connection, place)
    order = f" ORDER BY {', '.join(map(_quoted, key))}" if key else ""
    return f"SELECT * FROM {_full_name(table)}{order}"


def _table_and_key(connection: sa.Connection, place: DatabaseTable) -> tuple[sa.TableClause, list[str]]:
    names = table_names(connection)
    table = _existing(connection, place.selection or (names[0] if len(names) == 1 else ""))
    if table is None:
        problem = f"has no table {place.selection!r}" if place.selection else "needs a table named after a #"
        known = ", ".join(names[:_MAX_TABLES_NAMED]) + ", …" * (len(names) > _MAX_TABLES_NAMED)
        raise InputError(f"{place.database} {problem}. Its tables are: {known or 'none'}.")
    return table, sa.inspect(connection).get_pk_constraint(table.name, table.schema)["constrained_columns"]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _full_name(table: sa.TableClause) -> str:
    return ".".join(_quoted(part) for part in (table.schema, table.name) if part)


def _existing(connection: sa.Connection, name: str) -> sa.TableClause | None:
    """The table as it is spelt, or else in lower case, as PostgreSQL takes a name without quotes."""
    if connection.dialect.name == "sqlite":  # It knows a name in any case.
        name = next((each for each in table_names(connection) if each.lower() == name.lower()), name)
    inspector = sa.inspect(connection)
    for spelling in (name, name.lower()) if name else ():
        schema, table = _schema_and_table(connection, spelling)
        if inspector.has_table(table, schema):
            return sa.table(table, schema=schema)
    return None


def _schema_and_table(connection: sa.Connection, name: str) -> tuple[str | None, str]:
    schema, dot, table = name.partition(".")
    return (schema, table) if dot and connection.dialect.name != "sqlite" else (None, name)


def _blocks(result: sa.CursorResult[Any], name: str) -> Iterator[Block]:
    size = 0
    for rows in result.partitions(_BLOCK_ROWS):
        columns = [_cells(values) for values in zip(*rows, strict=True)]
        size += sum(column.nbytes for column in columns)
        if size > limits.MAX_FILE_BYTES:
            limit = limits.MAX_FILE_BYTES // 10**9
            raise InputError(f"{name} is larger than the limit of {limit} GB. Select fewer rows or columns.")
        yield Block(columns, 0)


def _cells(values: tuple[Any, ...]) -> pa.Array:
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {int}):  # Most columns, which need no Python for each cell.
        return as_text(pa.array(values))
    return from_values(bytes(value) if isinstance(value, memoryview) else value for value in values)


def write_crosswalk(entities: pa.Table, place: DatabaseTable) -> None:
    """Make the table hold just the `CROSSWALK` of these rows, in one transaction. It is created if need be.

    A table with other columns is somebody's data, and is refused. One with the same columns is emptied and
    filled, so that its indexes, views and grants stay.
    """
    check_writable(place)
    rows = pa.table({column: as_text(entities[column]) for column in CROSSWALK})
    with transaction(place, writing=True) as connection:
        existing = _existing(connection, place.selection)
        schema, name = (
            (existing.schema, existing.name)
            if existing is not None
            else _schema_and_table(connection, place.selection)
        )
        columns = [sa.Column(column, sa.Text) for column in rows.column_names]
        table = sa.Table(name, sa.MetaData(), *columns, schema=schema)
        if existing is None:
            table.create(connection)
        else:
            _empty(connection, table)
        for batch in rows.to_batches(_BLOCK_ROWS):
            if len(batch):
                connection.execute(table.insert(), batch.to_pylist())


def check_writable(place: DatabaseTable) -> None:
    if place.is_query or not place.selection:
        raise InputError("Name the table to write to. In a URL, it comes after a #, as in …#crosswalk.")


def _empty(connection: sa.Connection, table: sa.Table) -> None:
    found = [column["name"] for column in sa.inspect(connection).get_columns(table.name, table.schema)]
    if set(found) != set(table.columns.keys()):
        raise InputError(
            f"The table {table.name} has other columns than {', '.join(table.columns.keys())}, so it was "
            "left alone. Name a new table."
        )
    if connection.dialect.name == "postgresql":  # Or two writers' rows would both stay. Readers don't wait.
        lock = f"LOCK TABLE {_full_name(table)} IN EXCLUSIVE MODE"
        connection.exec_driver_sql(lock, execution_options={"no_parameters": True})
    connection.execute(table.delete())
