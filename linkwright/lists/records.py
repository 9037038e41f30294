"""Stored records in memory, and the queries that find them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection, bindparam, select

from linkwright.core.keys import packed
from linkwright.errors import InputError
from linkwright.lists import packing, sql
from linkwright.lists.answers import Record, RecordName
from linkwright.lists.bulk import arrow_schema, as_arrow, batches_of, for_each
from linkwright.lists.errors import NotInList
from linkwright.lists.settings import Settings, Source
from linkwright.sources.fingerprints import hash_cells
from linkwright.sources.inputs import Inputs
from linkwright.tables.cells import TEXT, holds_any, text, value_text, whole
from linkwright.tables.ids import row_ids
from linkwright.tables.table import Table, name_key

MAX_NAME_LENGTH = 500  # Characters, of a source's name or an id. PostgreSQL can't index far longer ones.
SCHEMA = arrow_schema(sql.records)
_c = sql.records.c
_ALL = sql.records.select()
_BY_NUMBER = _ALL.where(sql.among(_c.number))
_BY_ENTITY = _ALL.where(sql.among(_c.entity))
_BY_ID = _ALL.where(_c.source == bindparam("source"), sql.among(_c.id))
_WITH_THEIR_ENTITIES = _ALL.where(_c.entity.in_(select(_c.entity).where(sql.among(_c.number))))


@dataclass(frozen=True)
class Records:
    table: pa.Table  # With the columns of `sql.records`.

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[object]]) -> "Records":
        return cls(as_arrow(rows, SCHEMA))

    @classmethod
    def of_table(cls, source: Source, table: Table, ids: pa.Array) -> "Records":
        """Return rows that are not yet stored, and so have no number, entity or standard form."""
        blank = pa.repeat(text(""), len(ids))
        cells = [table.cells[name] if name in table.columns else blank for name in source.columns]
        digests = content_hashes(source, table) + id_hashes(ids)
        numbers, sources = np.zeros(len(ids), np.int64), pa.repeat(text(source.name), len(ids))
        columns = numbers, digests.view(np.int64), sources, ids, blank, packing.pack(cells, len(ids)), blank
        return cls(pa.table(list(columns), schema=SCHEMA))

    def __len__(self) -> int:
        return self.table.num_rows

    def __getitem__(self, chosen: np.ndarray) -> "Records":
        return Records(self.table.filter(chosen) if chosen.dtype == bool else self.table.take(chosen))

    def __add__(self, other: "Records") -> "Records":
        return Records(pa.concat_tables([self.table, other.table]))

    def column(self, name: str) -> pa.Array:
        return whole(self.table[name])

    def having(self, **columns: pa.Array | np.ndarray) -> "Records":
        table = self.table
        for name, values in columns.items():
            table = table.set_column(SCHEMA.get_field_index(name), SCHEMA.field(name), [values])
        return Records(table)

    @cached_property
    def numbers(self) -> np.ndarray:
        return self.table["number"].to_numpy()

    @property
    def contents(self) -> np.ndarray:
        """A hash of each record's cells, whatever its id."""
        return self.table["digest"].to_numpy().view(np.uint64) - id_hashes(self.column("id"))

    @property
    def names(self) -> list[RecordName]:
        return list(zip(self.table["source"].to_pylist(), self.table["id"].to_pylist(), strict=True))

    @property
    def entity_ids(self) -> set[str]:
        return set(pc.unique(self.table["entity"]).to_pylist()) - {""}

    @property
    def entity_numbers(self) -> np.ndarray:
        """Each record's entity, numbered from 0 in the order of their first records."""
        return self.column("entity").dictionary_encode().indices.to_numpy()

    @property
    def by_source(self) -> dict[str, int]:
        return {each["values"]: each["counts"] for each in pc.value_counts(self.table["source"]).to_pylist()}

    def rows_of(self, numbers: np.ndarray) -> np.ndarray:
        """Return where the records with these numbers stand, or -1."""
        if not len(self):
            return np.full(len(numbers), -1)
        order = self.numbers.argsort()
        rows = order[np.minimum(self.numbers.searchsorted(numbers, sorter=order), len(order) - 1)]
        return np.where(self.numbers[rows] == numbers, rows, -1)

    def entity_ids_of(self, numbers: np.ndarray) -> pa.Array:
        """Return the entity ids of the records with these numbers, or null for one that is absent."""
        rows = self.rows_of(numbers)
        return self.column("entity").take(pa.array(rows, mask=rows < 0))

    def without(self, other: "Records") -> "Records":
        return self[~np.isin(self.numbers, other.numbers)]

    def in_order(self, settings: Settings) -> "Records":
        """Return each record once, source by source and then by number, as the rows of a job are."""
        if len(self) < 2:
            return self
        keys = packed(self.sources(settings), self.numbers)
        return self if (keys[1:] > keys[:-1]).all() else self[np.unique(keys, return_index=True)[1]]

    def sizes(self, settings: Settings) -> np.ndarray:
        return np.bincount(self.sources(settings), minlength=len(settings.sources))

    def tables(self, settings: Settings) -> list[Table]:
        """Return each source's rows, of records that are `in_order`."""
        tables, start, cells = [], 0, self.column("cells")
        for source, size in zip(settings.sources, self.sizes(settings).tolist(), strict=True):
            columns = packing.unpack(cells.slice(start, size), len(source.columns))
            tables.append(source.with_parts(Table(source.name, pa.table(columns, source.columns))))
            start += size
        return tables

    def inputs(self, settings: Settings) -> Inputs:
        return settings.inputs(self.tables(settings), self.column("id"))

    def shown(self, settings: Settings) -> list[Record]:
        found = []
        for row in self.table.to_pylist():
            at = settings.place(row["source"])
            cells = packing.unpack_one(row["cells"], settings.sources[at].columns)
            values = {
                column.label: " ".join(filter(None, map(cells.get, column.names_in(at))))
                for column in settings.spec.columns
            }
            found.append(Record(row["source"], row["id"], row["entity"], cells, values))
        return found

    def sources(self, settings: Settings) -> np.ndarray:
        """Return the number of each record's source."""
        return pc.index_in(self.column("source"), pa.array(settings.names, TEXT)).to_numpy()


NO_RECORDS = Records(SCHEMA.empty_table())


def content_hashes(source: Source, table: Table) -> np.ndarray:
    """Hash each row. Its id, its empty cells, outer spaces and the order of columns make no difference."""
    hashes = (
        hash_cells(table.cells[name], name_key(name)) for name in table.columns if name != source.id_column
    )
    return sum(hashes, np.zeros(len(table), np.uint64))


def id_hashes(ids: pa.Array) -> np.ndarray:
    return hash_cells(ids, "#id")


def storable(value: str) -> str:
    """Return a text without what a database can't hold: a NUL, or half of a surrogate pair."""
    return value.encode(errors="replace").decode().replace("\x00", "")


def checked_name(value: object, what: str) -> str:
    """Return a source's name or an id as it is stored, without outer spaces."""
    name = value_text(value).strip()
    if not name or len(name) > MAX_NAME_LENGTH or name != storable(name) or packing.SEPARATOR in name:
        raise InputError(f"{what} must be a text of 1 to {MAX_NAME_LENGTH} characters.")
    return name


def checked_ids(table: Table, column: str | None) -> pa.Array:
    ids = whole(pc.utf8_trim_whitespace(row_ids(table, column)))
    if len(ids) and (pc.max(pc.utf8_length(ids)).as_py() > MAX_NAME_LENGTH or holds_any(ids, b"\0\x1f")):
        raise InputError(
            f"{table.name}: column {column!r} has a value that is too long for an id, or is not text."
        )
    return ids


def record_name(name: Sequence[object]) -> RecordName:
    if isinstance(name, str) or len(name) != 2:
        raise InputError("Name a record by its source and its id, as in ('crm', 'C17').")
    return checked_name(name[0], "A source's name"), checked_name(name[1], "An id")


def numbered(connection: Connection, numbers: np.ndarray) -> Records:
    return Records.of_rows(for_each(connection, _BY_NUMBER, np.unique(numbers).tolist()))


def of_entities(connection: Connection, entity_ids: Iterable[str]) -> Records:
    return Records.of_rows(for_each(connection, _BY_ENTITY, entity_ids))


def with_their_entities(connection: Connection, numbers: np.ndarray) -> Records:
    """Return all the records of these records' entities. Some may come twice."""
    return Records.of_rows(for_each(connection, _WITH_THEIR_ENTITIES, np.unique(numbers).tolist()))


def named(connection: Connection, names: Iterable[RecordName]) -> Records:
    """Return those of the records that the list holds."""
    by_source = defaultdict(set)
    for source, own_id in names:
        by_source[source].add(own_id)
    found = [for_each(connection, _BY_ID, ids, source=source) for source, ids in by_source.items()]
    return Records.of_rows([row for rows in found for row in rows])


def required(connection: Connection, given: Iterable[Sequence[object]]) -> Records:
    """Return the records that a caller names, in that order, or refuse one that the list lacks."""
    names = [record_name(each) for each in given]
    found = named(connection, names)
    rows = {name: row for row, name in enumerate(found.names)}
    for source, own_id in names:
        if (source, own_id) not in rows:
            raise NotInList(f"This list has no record {own_id[:60]!r} in the source {source[:60]!r}.")
    return found[np.array([rows[name] for name in names], np.int64)]


def selected(connection: Connection, statement: object = _ALL) -> Records:
    """Return the records that a query of whole rows finds, however many. By default that is all."""
    return Records(pa.concat_tables(batches_of(connection, statement, SCHEMA)))
