"""Splitting whole names and addresses into the parts that the merged list has columns for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from linkwright.schema.column_type import ColumnType
from linkwright.schema.types.address import ADDRESS, HOUSE_NUMBER, PLACE, POSTCODE, REGION
from linkwright.schema.types.person import FULL_NAME, GIVEN_NAME, MIDDLE_NAME, SURNAME
from linkwright.spec import SourceColumn
from linkwright.text.address_parser import written_address_parts
from linkwright.text.folding import fold
from linkwright.text.name_parser import written_name_parts
from linkwright.text.names import full_forms

Parts = dict[ColumnType, str]


@dataclass(frozen=True)
class Splitter:
    parse: Callable[[pa.Array], list[pa.Array]]
    # It takes a value, what `parse` made of it, and the parts that are wanted.
    split: Callable[[str, Sequence[str], Sequence[ColumnType]], Parts]
    required: frozenset[ColumnType]  # These parts take whatever has no column of its own.


@dataclass(frozen=True, eq=False)
class SplitColumn:
    """One source's column of wholes. Its distinct values are split once, when a part is first read."""

    cells: pa.ChunkedArray
    whole: ColumnType
    place: SourceColumn
    wanted: tuple[ColumnType, ...]

    def part(self, kind: ColumnType) -> pa.ChunkedArray:
        codes, parts = self._distinct
        values = pa.array([each.get(kind, "") for each in parts], pa.large_string())
        return pa.chunked_array([values.take(codes)])

    @cached_property
    def _distinct(self) -> tuple[pa.Array, list[Parts]]:
        encoded = self.cells.combine_chunks().dictionary_encode()
        values = encoded.dictionary
        if self.whole.parse:
            values = self.whole.parse(values, self.place)
        splitter = SPLITTERS[self.whole]
        rows = zip(*(column.to_pylist() for column in [values, *splitter.parse(values)]), strict=True)
        return encoded.indices, [splitter.split(value, parsed, self.wanted) for value, *parsed in rows]


def _split_name(name: str, parsed: Sequence[str], wanted: Sequence[ColumnType]) -> Parts:
    """Split a name. Its title is left out, and a suffix such as Jr stays with the surname."""
    title, given, middle, surname, suffix = parsed
    if not (title or given) and fold(surname) in full_forms():
        given, surname = surname, ""
    if MIDDLE_NAME not in wanted:
        given = f"{given} {middle}".strip()
    return {GIVEN_NAME: given, MIDDLE_NAME: middle, SURNAME: f"{surname} {suffix}".strip()}


def _split_address(address: str, parsed: Sequence[str], wanted: Sequence[ColumnType]) -> Parts:
    """Cut the wanted parts out of an address. The rest of it is the street, as it was written."""
    house_number, _, _, town, region, postcode = parsed
    parts = {}
    for kind, value in ((POSTCODE, postcode), (REGION, region), (PLACE, town), (HOUSE_NUMBER, house_number)):
        if value and kind in wanted and value in address:
            before, _, after = address.partition(value) if kind == HOUSE_NUMBER else address.rpartition(value)
            parts[kind] = value
            address = f"{before.rstrip()} {after.lstrip(' ,;')}"
    return parts | {ADDRESS: address.strip(" ,;\n")}


SPLITTERS = {
    FULL_NAME: Splitter(written_name_parts, _split_name, frozenset({GIVEN_NAME, SURNAME})),
    ADDRESS: Splitter(written_address_parts, _split_address, frozenset({ADDRESS})),
}
