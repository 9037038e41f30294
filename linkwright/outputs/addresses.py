"""Every address that rows hold, and which of them are one dwelling."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.components import components
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.hashing import hash_rows
from linkwright.core.keys import first_with_same, neighbours
from linkwright.core.pairs import Pairs
from linkwright.levels import kernels
from linkwright.levels.comparison import ALIKE, CLOSE, EXACT, MISSING, PART, TYPO, level_of
from linkwright.merge.columns import which_address
from linkwright.outputs.columns import TypedColumn, TypedColumns, standard_forms
from linkwright.schema import type_meaning
from linkwright.schema.meanings import ADDRESS_PARTS, Meaning
from linkwright.tables.cells import blanks, concatenated, is_filled
from linkwright.text.address_parser import standard_part
from linkwright.text.addresses import ENGLISH_STREET_TYPES
from linkwright.text.folding import fill_blanks
from linkwright.text.patterns import matching

# How well two addresses fit. Near ones are next door or a slip apart. Of loose ones, one says less.
APART, NEAR, LOOSE, SAME = range(4)
_WINDOW = 3  # An address is compared with so many of those that follow it in its block.
_BIRTHPLACES = ("birth", "geburt", "naissance", "nacimiento")
_INSTITUTION = (
    r"(care|nursing|rest|retirement|residential|children'?s|convalescent) (home|cent(er|re)|village)|"
    r"assisted living|halls? of residence|residence hall|(business|industrial) (park|cent(er|re))|"
    r"hospice|hospital|hostel|hotel|shelter|prison|hmp|barracks|convent|monastery|college|university|school|"
    r"dormitory|offices?|suite|department|dept|ltd|limited|plc|llc|llp|inc|gmbh|c/o|care of|ehpad|"
    r"(pflege|alten|alters|senioren|wohn)(wohn|pflege)?(heim|zentrum|residenz|stift)|verpleeghuis|"
    r"woonzorgcentrum|residencia|maison de retraite|casa di riposo"
)
# Hospital Road and College Hill are streets like any other, and a post office box may be a family's.
_STREET_WORDS = "|".join([*ENGLISH_STREET_TYPES, "hill", "green", "row", "walk", "view", "box"])
_NOT_AN_INSTITUTION = rf"\b({_INSTITUTION}) ({_STREET_WORDS})\b"
# But St is a saint in "Hospice St Anne", which has no house number before it and a name after it.
_NAMED_AFTER_SAINT = rf"(^|,)\s*({_INSTITUTION}) st\.?[ -]\pL"


@dataclass(frozen=True)
class Addresses:
    """The addresses in some rows, with an item for each in every array. A row may hold several, or none."""

    row: np.ndarray
    is_main: np.ndarray  # It is the row's own, and not an earlier one or that of a workplace.
    is_institution: np.ndarray  # Its words name a care home, an office or the like.
    line: EncodedColumn  # The house number and the street.
    unit: EncodedColumn
    town: EncodedColumn
    postcode: EncodedColumn

    @classmethod
    def of(cls, tables: Sequence[TypedColumns]) -> "Addresses":
        """Read the addresses of tables whose rows are numbered through all of them in turn."""
        none = np.empty(0, bool)
        found, start = [[np.empty(0, np.int64), none, none, *[blanks(0)] * 4]], 0
        for typed in tables:
            for at, columns in enumerate(address_columns(typed)):
                is_institution, parts = _read(columns)
                rows = np.flatnonzero(is_filled(parts[0]) | is_filled(parts[3]))
                own = [start + rows, np.full(len(rows), at == 0), is_institution[rows]]
                found.append(own + [part.take(rows) for part in parts])
            start += len(typed.table)
        row, is_main, is_named, *texts = zip(*found, strict=True)
        encoded = (EncodedColumn.of(pa.concat_arrays(list(part))) for part in texts)
        return cls(np.concatenate(row), np.concatenate(is_main), np.concatenate(is_named), *encoded)

    @cached_property
    def spelling(self) -> np.ndarray:
        """For each address, the first one with the very same standard form."""
        parts = self.line, self.unit, self.town, self.postcode
        return first_with_same(hash_rows(part.codes for part in parts))

    @cached_property
    def house(self) -> np.ndarray:
        """A code for the first number in each line. It is 0 where there is none."""
        numbers = pc.extract_regex(self.line.values.arrow(), r"(?P<number>\d+|$)").field("number")
        return EncodedColumn.of(numbers.cast(pa.large_string()), self.line.codes).codes

    @cached_property
    def detail(self) -> np.ndarray:
        """How many of its parts each address gives."""
        return np.sum([part.filled for part in (self.line, self.unit, self.town, self.postcode)], axis=0)

    def fit(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return how well the addresses at these positions fit, from `APART` to `SAME`."""
        line, town = _levels(kernels.ADDRESS, self.line, x, y), _levels(kernels.ADDRESS, self.town, x, y)
        postcode = _levels(kernels.CODE, self.postcode, x, y)
        same_town = np.isin(town, [EXACT, TYPO, PART])
        same_place = (postcode == EXACT) | (same_town & np.isin(postcode, [TYPO, MISSING]))
        if self._has_no_places:
            same_place[:] = True
        has_no_place = (town == MISSING) & (postcode == MISSING)
        may_be_same_place = same_town | np.isin(postcode, [EXACT, TYPO]) | has_no_place
        same_unit = self.unit.codes[x] == self.unit.codes[y]
        may_be_same = may_be_same_place & (same_unit | ~self.unit.filled[x] | ~self.unit.filled[y])
        same_line = np.isin(line, [EXACT, TYPO])
        return np.select(
            [
                same_line & same_place & same_unit,
                may_be_same & (same_line | (line == PART) | ((line == MISSING) & (postcode == EXACT))),
                may_be_same & np.isin(line, [CLOSE, ALIKE]),
            ],
            [SAME, LOOSE, NEAR],
            APART,
        )

    @cached_property
    def dwelling(self) -> np.ndarray:
        """For each address, the first of those that are the same but for spelling."""
        distinct = np.flatnonzero((self.spelling == np.arange(len(self.row))) & self.line.filled)
        unit, rank = self.unit.codes[distinct], self.alphabetical[distinct]
        house, line = self.house[distinct], self.line.codes[distinct]
        town, postcode = self.town.codes[distinct], self.postcode.codes[distinct]
        blocks = [(house, postcode), (house, town), (line, town), (line, postcode)]
        found = [neighbours(hash_rows([unit, *block]), rank, _WINDOW) for block in blocks]
        pairs = Pairs.of(*(distinct[np.concatenate(side)] for side in zip(*found, strict=True)))
        same = pairs[self.fit(pairs.left, pairs.right) == SAME]
        dwelling = components(len(self.row), same.left, same.right)[self.spelling]
        # With no town and no postcode, one High Street can't be told from another.
        return np.where(self.is_placed, dwelling, np.arange(len(self.row)))

    @cached_property
    def is_placed(self) -> np.ndarray:
        """Whether each address has a street, and says as much of where that is as the list usually does."""
        return self.line.filled & (self.town.filled | self.postcode.filled | self._has_no_places)

    @cached_property
    def alphabetical(self) -> np.ndarray:
        """Each address's place in an order that its line decides."""
        return pc.rank(self.line.values.arrow()).to_numpy().astype(np.int64)[self.line.codes]

    @cached_property
    def _has_no_places(self) -> bool:
        """Whether most addresses give no town and no postcode, as in a list from one town."""
        is_placed = (self.town.filled | self.postcode.filled)[self.line.filled]
        return bool(2 * is_placed.sum() < len(is_placed))


def address_columns(typed: TypedColumns) -> list[list[TypedColumn]]:
    """Return the columns of each address that a table holds, with its main one first."""
    by_name: dict[str, list[TypedColumn]] = defaultdict(list)
    for column in typed.with_meaning(*ADDRESS_PARTS):
        by_name[which_address(column.header)].append(column)

    def has_street(name: str) -> bool:
        return any(column.type.meaning is Meaning.ADDRESS for column in by_name[name])

    def is_earlier(name: str) -> bool:
        return bool(re.match("prev|old", name))

    names = [name for name in by_name if name not in _BIRTHPLACES]
    names.sort(key=lambda name: (is_earlier(name), not has_street(name), name != "main"))
    if names and names[0] != "main" and "main" in names:  # As in "Billing address", "Town" and "Postcode".
        by_name[names[0]] += by_name[names.pop(names.index("main"))]
    return [by_name[name] for name in names]


def _read(columns: list[TypedColumn]) -> tuple[np.ndarray, list[pa.Array]]:
    """Return which rows name an institution, and the standard line, unit, town and postcode of each."""
    typed = TypedColumns(columns[0].table, tuple(columns))
    empty = blanks(len(typed.table))
    written = reduce(_with_comma, [column.written() for column in typed.with_meaning(Meaning.ADDRESS)], empty)
    if number := typed.first(Meaning.HOUSE_NUMBER):
        numbered = concatenated(number.written(), written, between=" ")
        written = pc.if_else(is_filled(written), pc.utf8_trim_whitespace(numbered), written)
    encoded = written.dictionary_encode()
    standard = standard_forms(encoded.dictionary, type_meaning(Meaning.ADDRESS))
    line, *others = (
        standard_part(standard, name).take(encoded.indices) for name in ("line", "unit", "town", "postcode")
    )
    parts = [
        fill_blanks(typed.standard(part), own)
        for part, own in zip((Meaning.UNIT, Meaning.TOWN, Meaning.POSTCODE), others, strict=True)
    ]
    lower = pc.utf8_lower(encoded.dictionary)
    words = pc.replace_substring_regex(lower, _NOT_AN_INSTITUTION, "")
    is_institution = matching(words, rf"\b({_INSTITUTION})\b") | matching(lower, _NAMED_AFTER_SAINT)
    return is_institution[encoded.indices.to_numpy()], [line, *parts]


def _with_comma(one: pa.Array, other: pa.Array) -> pa.Array:
    return pc.utf8_trim(concatenated(one, other, between=", "), ", ")


def _levels(kernel: int, part: EncodedColumn, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return level_of(kernels.compare_values(kernel, part.values, part.codes[x], part.values, part.codes[y]))
