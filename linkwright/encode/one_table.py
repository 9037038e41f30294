"""The typed columns and standardised values of one table, for tools that read it without a job."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.hashing import hash_rows, number_distinct
from linkwright.core.scope import Scope
from linkwright.encode.fields import Field, standardise
from linkwright.errors import InputError
from linkwright.schema import type_meaning
from linkwright.schema.column_type import ColumnType
from linkwright.schema.infer import TypedTable
from linkwright.schema.meanings import Meaning
from linkwright.schema.schema import Schema, choose_columns
from linkwright.sources.sources import Sources
from linkwright.spec import Column, Spec
from linkwright.tables.cells import TEXT, text
from linkwright.tables.table import Table
from linkwright.text.address_parser import STANDARD_PARTS, standard_part
from linkwright.text.addresses import NUMBER_WORDS
from linkwright.text.folding import fold

_HOUSE_AND_STREET = r"^(?:(?P<house>\d+(?:[a-z]|bis)?)(?: |$))?(?P<street>.*)"
_OWN_COLUMNS = {
    "house": Meaning.HOUSE_NUMBER,
    "town": Meaning.TOWN,
    "postcode": Meaning.POSTCODE,
    "region": Meaning.REGION,
}
_NUMBER_HEADERS = {*NUMBER_WORDS, "numero", "nummer", "house"}
# These hold a place, but not the town or the region that a person lives in, unless the file has no other.
_LAST_RESORTS = ("birth", "county", "district", "country")


def column_types(table: Table, id_column: str | None = None) -> dict[str, ColumnType]:
    """Return the type of each filled column but the id."""
    if not len(table):
        raise InputError(f"{table.name} has no rows.")
    own_id = id_column and table.find(id_column)
    return TypedTable.of(table, [name for name in table.columns if name != own_id]).types


def columns_meaning(types: Mapping[str, ColumnType], meaning: Meaning) -> list[str]:
    """Return the columns that have a meaning, with the one to prefer first."""
    names = [name for name, own in types.items() if own.meaning is meaning]
    return sorted(names, key=lambda name: any(word in fold(name) for word in _LAST_RESORTS))


def fields_of(table: Table, types: Mapping[str, ColumnType]) -> list[Field]:
    """Return the standardised fields of these columns, as a job would compare them."""
    if not types:
        return []
    sources = Sources((table,), Scope.all_pairs(len(table)), pa.array([], TEXT))
    chosen = tuple(Column(a=(name,), kind=kind.name) for name, kind in types.items())
    return standardise(sources, Schema(choose_columns(sources, Spec(columns=chosen))))


def address_parts(table: Table, types: Mapping[str, ColumnType]) -> dict[str, EncodedColumn]:
    """Return each row's `house`, `street`, `town`, `postcode` and `region` in their standard forms.

    A part comes from its own column, and where that is empty, from the parsed address lines.
    """
    lines = columns_meaning(types, Meaning.ADDRESS)
    meanings = [Meaning.ADDRESS, *_OWN_COLUMNS.values()]
    chosen = {name: types[name] for each in meanings for name in columns_meaning(types, each)[:1]}
    if not columns_meaning(types, Meaning.HOUSE_NUMBER):
        # A header as vague as "Number" means the house only beside the street.
        beside = [
            name
            for at in map(table.columns.index, lines[:1])
            for name in table.columns[max(at - 1, 0) : at + 2]
        ]
        numbers = [name for name in beside if name in types and fold(name) in _NUMBER_HEADERS]
        chosen |= dict.fromkeys(numbers, type_meaning(Meaning.HOUSE_NUMBER))
    if lines[1:]:
        together = pc.binary_join_element_wise(*map(table.column, lines), text(", "))
        at = table.columns.index(lines[0])
        table = Table(table.name, table.cells.set_column(at, lines[0], pc.utf8_trim(together, ", ")))
    by_meaning = {field.type.meaning: field for field in fields_of(table, chosen)}
    line = by_meaning.get(Meaning.ADDRESS) or blank_column(len(table))
    standard = line.values.arrow()
    of_line = pc.extract_regex(standard_part(standard, "line"), _HOUSE_AND_STREET)
    parts = {}
    for name in ("house", "street", "town", "postcode", "region"):
        values = standard_part(standard, name) if name in STANDARD_PARTS else of_line.field(name).cast(TEXT)
        if name == "region":
            values = type_meaning(Meaning.REGION).standardise(values)
        part = EncodedColumn.of(values, line.codes)
        if name in _OWN_COLUMNS and (own := by_meaning.get(_OWN_COLUMNS[name])):
            both = pa.concat_arrays([own.values.arrow(), part.values.arrow()])
            part = EncodedColumn.of(both, np.where(own.filled, own.codes, own.size + part.codes))
        parts[name] = part
    return parts


def blank_column(rows: int) -> EncodedColumn:
    return EncodedColumn.of_texts([""], np.zeros(rows, int))


def joined_columns(columns: Sequence[EncodedColumn]) -> EncodedColumn:
    """Return one column with a space between the filled values of these."""
    if len(columns) == 1:
        return columns[0]
    rows, firsts = distinct_rows(column.codes for column in columns)
    values = [column.values.arrow().take(column.codes[firsts]) for column in columns]
    together = values[0]
    for more in values[1:]:
        together = pc.utf8_trim_whitespace(pc.binary_join_element_wise(together, more, text(" ")))
    return EncodedColumn.of(together, rows)


def distinct_rows(codes: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's number among the distinct rows of these columns, and the first row with each."""
    return number_distinct(hash_rows(codes))
