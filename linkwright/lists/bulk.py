"""Moving many rows between Arrow and a list's database."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.csv
from sqlalchemy import Connection, Row, Table

from linkwright.lists.database import quoted

_ROWS_AT_ONCE = 50_000


def insert_rows(connection: Connection, table: Table, rows: pa.Table) -> None:
    """Insert by the driver's own bulk route, which is several times as quick as SQLAlchemy's."""
    names = ", ".join(map(connection.dialect.identifier_preparer.quote, rows.column_names))
    target = f"{quoted(connection, table)} ({names})"
    for batch in rows.to_batches(_ROWS_AT_ONCE):
        if not len(batch):
            continue
        if connection.dialect.name == "sqlite":
            marks = ", ".join("?" * batch.num_columns)
            values = zip(*(column.to_numpy(False).tolist() for column in batch.columns), strict=True)
            connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", list(values))
            continue
        columns = [_as_hex(each) if pa.types.is_large_binary(each.type) else each for each in batch.columns]
        lines = io.BytesIO()
        options = pyarrow.csv.WriteOptions(include_header=False)
        pyarrow.csv.write_csv(pa.table(columns, rows.column_names), lines, options)
        lines.seek(0)
        connection.connection.cursor().copy_expert(f"COPY {target} FROM STDIN WITH (FORMAT csv)", lines)


def _as_hex(values: pa.Array) -> pa.Array:
    return pa.array([rf"\x{value.hex()}" for value in values.to_pylist()], pa.large_string())


def rewrite(connection: Connection, table: Table, rows: pa.Table | Iterable[pa.RecordBatch]) -> None:
    """Replace all of a table's rows. Readers go on seeing the old ones."""
    # Building an index at the end is far quicker. In PostgreSQL, dropping it would make readers wait.
    indexes = table.indexes if connection.dialect.name == "sqlite" else ()
    for index in indexes:
        index.drop(connection)
    connection.execute(table.delete())
    for part in [rows] if isinstance(rows, pa.Table) else map(pa.table, rows):
        insert_rows(connection, table, part)
    for index in indexes:
        index.create(connection)
    if not indexes and connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"ANALYZE {quoted(connection, table)}")


def for_each(connection: Connection, statement: Any, values: Iterable[Any], **others: Any) -> list[Row]:
    """Run a statement whose parameter `values` is a list of any length, and return any rows."""
    listed, rows = list(values), list[Row]()
    for start in range(0, len(listed), _ROWS_AT_ONCE):
        result = connection.execute(statement, {"values": listed[start : start + _ROWS_AT_ONCE], **others})
        if result.returns_rows:
            rows += result.all()
    return rows


def as_arrow(rows: Sequence[Sequence[Any]], schema: pa.Schema) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    arrays = [pa.array(column, kind) for column, kind in zip(columns, schema.types, strict=True)]
    return pa.Table.from_arrays(arrays, schema=schema)


def batches_of(connection: Connection, statement: Any, schema: pa.Schema) -> Iterator[pa.Table]:
    """Yield the rows of a query that may be long, in at least one batch."""
    yield schema.empty_table()
    for rows in connection.execute(statement.execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
        yield as_arrow(rows, schema)


def arrow_schema(table: Table) -> pa.Schema:
    kinds = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.large_string()}
    types = {column.name: kinds.get(column.type.python_type, pa.large_binary()) for column in table.columns}
    return pa.schema(types)
