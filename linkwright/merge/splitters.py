"""Splitting whole names and addresses into the parts that the merged list has columns for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.schema.column_type import ColumnType
from linkwright.schema.types.address import ADDRESS, HOUSE_NUMBER, PLACE, POSTCODE, REGION
from linkwright.schema.types.person import FULL_NAME, GIVEN_NAME, MIDDLE_NAME, SEX, SURNAME
from linkwright.spec import SourceColumn
from linkwright.text.address_parser import written_address_parts
from linkwright.text.folding import fold_all
from linkwright.text.name_parser import written_name_parts
from linkwright.text.names import TITLES, TITLES_OR_NAMES, full_forms

Parts = dict[ColumnType, str]
Examples = dict[ColumnType, pa.ChunkedArray]  # The cells of a source that keeps the parts apart.

TITLE = SEX  # One column type serves for both.
_TITLE_WORD = rf"(?i)\b({'|'.join(sorted(TITLES | TITLES_OR_NAMES))})\b"
_NAMES_TRIED_FOR_A_TITLE = 1000


@dataclass(frozen=True)
class Splitter:
    parse: Callable[[pa.Array, Examples], list[pa.Array]]
    # It takes a value, what `parse` made of it, and the parts that are wanted.
    split: Callable[[str, Sequence[str], Sequence[ColumnType]], Parts]
    required: frozenset[ColumnType]  # These parts take whatever has no column of its own.


@dataclass(frozen=True, eq=False)
class SplitColumn:
    """One source's column of wholes. Its distinct values are split once, when a part is first read."""

    cells: pa.ChunkedArray
    whole: ColumnType
    place: SourceColumn
    examples: Examples  # Of each part that is wanted.

    @property
    def has_titles(self) -> bool:
        """Whether these are names, and some have a title. Only the likely ones are parsed to tell."""
        if self.whole != FULL_NAME:
            return False
        likely = self.cells.filter(pc.match_substring_regex(self.cells, _TITLE_WORD)).unique()
        titles, *_ = written_name_parts(self._in_order(likely[:_NAMES_TRIED_FOR_A_TITLE]))
        return any(titles.to_pylist())

    def part(self, kind: ColumnType) -> pa.ChunkedArray:
        codes, parts = self._distinct
        values = pa.array([each.get(kind, "") for each in parts], pa.large_string())
        return pa.chunked_array([values.take(codes)])

    @cached_property
    def _distinct(self) -> tuple[pa.Array, list[Parts]]:
        encoded = self.cells.combine_chunks().dictionary_encode()
        values, splitter, wanted = self._in_order(encoded.dictionary), SPLITTERS[self.whole], [*self.examples]
        columns = [values, *splitter.parse(values, self.examples)]
        rows = zip(*(column.to_pylist() for column in columns), strict=True)
        return encoded.indices, [splitter.split(value, parsed, wanted) for value, *parsed in rows]

    def _in_order(self, values: pa.Array) -> pa.Array:
        return self.whole.parse(values, self.place) if self.whole.parse else values


def are_mostly_titles(cells: pa.ChunkedArray) -> bool:
    titled = pc.match_substring_regex(cells, _TITLE_WORD)
    return 2 * len(cells.filter(titled)) >= len(cells.filter(pc.not_equal(cells, "")))


def _parse_names(names: pa.Array, examples: Examples) -> list[pa.Array]:
    """Parse names. A word alone is a given name if it is more often one than a surname in the examples.

    In a tie, it is one if it is well known as one.
    """
    title, given, middle, surname, suffix = written_name_parts(names)
    is_alone = pc.and_(pc.equal(title, ""), pc.equal(given, ""))
    words = fold_all(pc.if_else(is_alone, surname, "")).dictionary_encode()

    def times_in(cells: pa.Array) -> np.ndarray:
        places = pc.index_in(fold_all(cells), words.dictionary).drop_null()
        return np.bincount(places.to_numpy(), minlength=len(words.dictionary))

    as_given, as_surname = (times_in(examples[kind].combine_chunks()) for kind in (GIVEN_NAME, SURNAME))
    is_known = np.array([word in full_forms() for word in words.dictionary.to_pylist()], bool)
    is_given = pc.and_(is_alone, pa.array(as_given + is_known / 2 > as_surname).take(words.indices))
    return [title, pc.if_else(is_given, surname, given), middle, pc.if_else(is_given, "", surname), suffix]


def _split_name(name: str, parsed: Sequence[str], wanted: Sequence[ColumnType]) -> Parts:
    """Split a name. A suffix such as Jr stays with the surname."""
    title, given, middle, surname, suffix = parsed
    if MIDDLE_NAME not in wanted:
        given = f"{given} {middle}".strip()
    return {TITLE: title, GIVEN_NAME: given, MIDDLE_NAME: middle, SURNAME: f"{surname} {suffix}".strip()}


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
    FULL_NAME: Splitter(_parse_names, _split_name, frozenset({GIVEN_NAME, SURNAME})),
    ADDRESS: Splitter(
        lambda addresses, _: written_address_parts(addresses), _split_address, frozenset({ADDRESS})
    ),
}
