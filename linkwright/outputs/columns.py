"""Which columns of one table hold names, addresses and other details, whether or not a job compared them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.threads import stop_if_cancelled
from linkwright.schema import COLUMN_TYPES, name_order
from linkwright.schema.column_type import NULL_MARKS, ColumnType
from linkwright.schema.infer import TypedTable
from linkwright.schema.meanings import ADDRESS_PARTS, Meaning
from linkwright.schema.sample import Sample, header_words
from linkwright.sources.sources import Sources, joined
from linkwright.spec import SourceColumn, Spec, VocabularyEntry
from linkwright.tables.cells import blanks, whole
from linkwright.tables.table import Table
from linkwright.text.patterns import is_among
from linkwright.text.vocabulary import ColumnVocabulary

PERSON_NAMES = (Meaning.GIVEN_NAME, Meaning.SURNAME, Meaning.FULL_NAME)
_FORMER_NAME = re.compile(r"maiden|prev|former|alias|\baka\b|known as|birth|\bnee\b|\bold\b")


@dataclass(frozen=True)
class TypedColumn:
    table: Table
    place: SourceColumn
    type: ColumnType
    entries: tuple[VocabularyEntry, ...] = ()  # The job's vocabulary.

    @property
    def header(self) -> str:
        return self.place.names[0]

    @property
    def is_former_name(self) -> bool:
        return bool(_FORMER_NAME.search(header_words(self.header)))

    @property
    def vocabulary(self) -> ColumnVocabulary:
        return ColumnVocabulary.of(self.entries, self.place.names)

    def written(self) -> pa.Array:
        """Return the cells, with the vocabulary's stand-ins made empty."""
        cells = whole(joined(self.table, self.place.names))
        return pc.if_else(self.vocabulary.stand_ins(cells), "", cells) if self.entries else cells

    def standard(self) -> pa.Array:
        return standard_forms(self.written(), self.type, self.place)


def standard_forms(cells: pa.Array, kind: ColumnType, place: SourceColumn | None = None) -> pa.Array:
    """Return each cell's standard form, or "" for a placeholder. Each distinct cell is read once."""
    stop_if_cancelled()
    encoded = cells.dictionary_encode()
    is_null = is_among(encoded.dictionary, NULL_MARKS)
    forms = kind.standard_forms(pc.if_else(is_null, "", encoded.dictionary), place)
    return pc.if_else(kind.is_placeholder(forms), "", forms).take(encoded.indices)


@dataclass(frozen=True)
class TypedColumns:
    """A table's columns with their types. Those that a job compared come first."""

    table: Table
    columns: tuple[TypedColumn, ...]
    may_swap_names: bool = False  # Each given name and surname are also read the other way round.

    @classmethod
    def of(cls, table: Table, compared: Sequence[tuple[SourceColumn, str | None]] = ()) -> "TypedColumns":
        """Tell each column's type. `compared` has the places and types that a job compared, which win."""
        typed = TypedTable.of(table, table.columns)
        inferred = typed.types
        columns = [each for place, kind in compared for each in _as_compared(table, place, kind, inferred)]
        used = {name for each in columns for name in each.place.names}
        chosen = {each.type for each in columns}
        for name, kind in inferred.items():
            column = TypedColumn(table, SourceColumn(names=(name,)), kind)
            if kind.meaning is Meaning.POSTCODE and _may_be_amounts(typed.samples[name], kind):
                continue
            if name not in used and (column.is_former_name or not _is_someone_elses(kind, chosen)):
                columns.append(with_name_order(column))
        return cls(table, tuple(columns))

    def with_vocabulary(self, entries: tuple[VocabularyEntry, ...]) -> "TypedColumns":
        return replace(self, columns=tuple(replace(each, entries=entries) for each in self.columns))

    def take(self, rows: np.ndarray) -> "TypedColumns":
        table = Table(self.table.name, self.table.cells.take(rows))
        return replace(self, table=table, columns=tuple(replace(each, table=table) for each in self.columns))

    def with_meaning(self, *meanings: Meaning) -> list[TypedColumn]:
        return [column for column in self.columns if column.type.meaning in meanings]

    def first(self, meaning: Meaning) -> TypedColumn | None:
        return next(iter(self.with_meaning(meaning)), None)

    def standard(self, meaning: Meaning) -> pa.Array:
        """Return the standard forms of the first column with a meaning, or empty cells."""
        column = self.first(meaning)
        return column.standard() if column else blanks(len(self.table))


def _may_be_amounts(sample: Sample, kind: ColumnType) -> bool:
    """Return whether a column was taken for postcodes only because its numbers have four or five digits."""
    return not kind.matches_header(sample.label) and sample.matching(r"\d+") > 0.9


def _is_someone_elses(kind: ColumnType, chosen: set[ColumnType]) -> bool:
    """Return whether a name that a job passed over is not the row's own, but perhaps a member of staff's."""
    if not kind.names_person:
        return False
    names = {each.meaning for each in chosen if each.names_person}
    if not names:
        return any(each.role == "name" for each in chosen)
    return kind.meaning in names or Meaning.FULL_NAME in (kind.meaning, *names)


def typed_sources(sources: Sources, spec: Spec) -> tuple[TypedColumns, ...]:
    typed = (
        TypedColumns.of(table, [(column.in_source(source), column.kind) for column in spec.columns])
        for source, table in enumerate(sources.tables)
    )
    return tuple(each.with_vocabulary(spec.vocabulary) for each in typed)


def with_name_order(column: TypedColumn) -> TypedColumn:
    if column.type.meaning is Meaning.FULL_NAME and name_order.surname_is_first(
        column.table, column.place.names, ()
    ):
        return TypedColumn(column.table, column.place.replace(name_order="surname-first"), column.type)
    return column


def _as_compared(
    table: Table, place: SourceColumn, kind_name: str | None, inferred: dict[str, ColumnType]
) -> list[TypedColumn]:
    """Return a compared column, or its parts if the table keeps those apart."""
    if not (place.names and kind_name):
        return []
    kind = COLUMN_TYPES[kind_name]
    parts = {name: inferred[name] for name in place.names if name in inferred}
    meanings = {part.meaning for part in parts.values()}
    is_address_in_parts = kind.meaning is Meaning.ADDRESS and meanings.issubset(ADDRESS_PARTS)
    is_name_in_parts = kind.meaning is Meaning.FULL_NAME and {Meaning.GIVEN_NAME, Meaning.SURNAME} <= meanings
    if is_address_in_parts or is_name_in_parts:
        return [TypedColumn(table, SourceColumn(names=(name,)), part) for name, part in parts.items()]
    return [TypedColumn(table, place, kind)]
