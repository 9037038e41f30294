"""A list's tables. They are the same in a SQLite file and in a PostgreSQL schema."""

import json
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Dialect,
    Float,
    FunctionElement,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    bindparam,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.types import NullType

FORMAT = 2  # Of all that a list stores. Format 1 has the same tables, and a model that must be renewed.
metadata = MetaData()


def _number(name: str) -> Column[int]:
    # Only a key of the type INTEGER is SQLite's own row number.
    return Column(name, BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False)


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def _record_columns() -> list[Column]:
    """`cells` and `standard` are packed rows: as the source wrote them, and as the model compares them."""
    texts = _texts("source", "id", "entity", "cells", "standard")
    return [_number("number"), Column("digest", BigInteger, nullable=False), *texts]


# Its one row is also the writers' lock. `settings` and `counters` are JSON.
state = Table(
    "state", metadata, _number("number"), Column("format", Integer), *_texts("settings", "counters")
)
models = Table("models", metadata, Column("fit", Text, primary_key=True), Column("data", LargeBinary))
records = Table(
    "records",
    metadata,
    *_record_columns(),
    Index("records_by_id", "source", "id", unique=True),
    Index("records_by_entity", "entity"),
)
# The records that the last load changed or deleted, as they were, to undo it with.
replaced = Table("replaced", metadata, *_record_columns())
buckets = Table("buckets", metadata, _number("number"), Column("entries", LargeBinary, nullable=False))
doubts = Table(
    "doubts",
    metadata,
    Column("one", BigInteger, nullable=False, index=True),
    Column("other", BigInteger, nullable=False, index=True),
    Column("probability", Float, nullable=False),
)
decisions = Table(
    "decisions",
    metadata,
    _number("number"),
    *_texts("one_source", "one_id", "other_source", "other_id", "verdict", "by", "at", "reason", "note"),
    Index("decisions_by_one", "one_id"),
    Index("decisions_by_other", "other_id"),
)
edits = Table(
    "edits",
    metadata,
    Column("entity", Text, primary_key=True),
    Column("column", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    *_texts("value", "by", "at"),
)
retired = Table(
    "retired",
    metadata,
    Column("entity", Text, primary_key=True),
    Column("successor", Text, index=True),  # It may have been retired in its turn.
    *_texts("reason", "at"),
)
revisions = Table(
    "revisions",
    metadata,
    _number("number"),
    *_texts("kind", "source", "by", "at", "counts"),
    Column("refitted", Boolean, nullable=False),
)
changes = Table(
    "changes",
    metadata,
    _number("cursor"),
    Column("revision", Integer, nullable=False),
    *_texts("kind", "source", "id"),
    Column("entity", Text, index=True),
    Column("previous", Text, index=True),
)
tombstones = Table("tombstones", metadata, Column("mark", Text, primary_key=True))


class _Values(TypeDecorator[list[Any]]):
    """A list as one parameter. With one for each value, a statement takes longer to build than to run."""

    impl, cache_ok = NullType, True

    def process_bind_param(self, value: list[Any] | None, dialect: Dialect) -> Any:
        return json.dumps(value) if dialect.name == "sqlite" else value


class _Among(FunctionElement[Any]):
    inherit_cache = True


@compiles(_Among)
def _among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    return f"{column} = ANY({values})"


def among(column: ColumnElement) -> ColumnElement[bool]:
    """Return the condition that `bulk.for_each` fills in."""
    return _Among(column, bindparam("values", type_=_Values()))
