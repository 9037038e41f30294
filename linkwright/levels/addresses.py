"""The comparison of addresses: first by house number and street, and then by unit, town and postcode."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.strings import Strings
from linkwright.levels import kernels
from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    MISSING,
    NAMESAKE,
    PART,
    SWAPPED,
    TYPO,
    VARIANT,
    CompareCodes,
    ComparedValues,
    Comparison,
    level_of,
    outcomes_of,
)
from linkwright.levels.comparison import ComparisonLevel as Level
from linkwright.levels.standard import by_kernel
from linkwright.text.address_parser import PART_MARK, standard_part
from linkwright.text.addresses import UNSPACED
from linkwright.text.folding import change_where, fold_all
from linkwright.text.patterns import matching

OTHER_UNIT, OTHER_TOWN = INITIAL, NAMESAKE
# The shares of the shorter address's characters that the other has in the same order.
_MIN_SHARE_IF_SAME, _MIN_SHARE_IF_ALIKE = 0.8, 0.5
_MIN_CHARACTERS = 4  # Fewer than these name only a town.

# Takes the codes of two arrays of values, and returns each pair's level.
LevelsOf = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _prepare(values: ComparedValues) -> CompareCodes:
    addresses = values.strings.arrow()
    has_parts = pc.match_substring(addresses, PART_MARK)
    lines = Strings.of(change_where(addresses, has_parts, lambda chosen: standard_part(chosen, "line")))
    by_line = _by_kernel(kernels.ADDRESS, lines)
    other_parts = _OtherParts(addresses, has_parts, lines.lengths > 0) if has_parts.true_count else None
    is_unspaced = np.zeros(len(addresses), bool)
    if values.strings.chars.max(initial=0) >= 128:
        is_unspaced = matching(addresses, UNSPACED)

    def compare(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        levels = by_line(x, y)
        if other_parts:
            at = np.flatnonzero(other_parts.has_any[x] | other_parts.has_any[y])
            levels[at] = other_parts.refined(levels[at], x[at], y[at])
        if len(at := np.flatnonzero(is_unspaced[x] & is_unspaced[y])):
            levels[at] = _by_characters(addresses.take(x[at]), addresses.take(y[at]))
        return outcomes_of(levels, x, y)

    return compare


def _by_kernel(kernel: int, strings: Strings) -> LevelsOf:
    compare = by_kernel(kernel)(ComparedValues(strings))
    return lambda x, y: level_of(compare(x, y))


class _OtherParts:
    """The units, towns and postcodes of a field's addresses, which most lists keep in other columns."""

    def __init__(self, addresses: pa.Array, has_parts: pa.Array, has_line: np.ndarray) -> None:
        self.has_any, self._has_line = has_parts.to_numpy(zero_copy_only=False), has_line
        self._by_all_words = _by_kernel(
            kernels.ADDRESS, Strings.of(change_where(addresses, has_parts, fold_all))
        )
        self._by_unit, self._has_unit = self._comparer(addresses, "unit", kernels.CODE)
        self._by_town, has_town = self._comparer(addresses, "town", kernels.ADDRESS)
        self._by_postcode, has_postcode = self._comparer(addresses, "postcode", kernels.CODE)
        self._has_place = has_town | has_postcode
        self._is_postcode = has_postcode & ~(has_line | has_town | self._has_unit)

    def _comparer(self, addresses: pa.Array, name: str, kernel: int) -> tuple[LevelsOf, np.ndarray]:
        """Return the comparison of one part, and which addresses have that part."""
        part = EncodedColumn.of(standard_part(addresses.filter(self.has_any), name))
        codes = np.zeros(len(addresses), np.int32)
        codes[self.has_any] = part.codes
        compare = _by_kernel(kernel, part.values)
        return lambda x, y: compare(codes[x], codes[y]), codes > 0

    def refined(self, levels: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the levels of whole addresses, given those of their house numbers and streets."""
        one_says_more = (self._has_unit[x] != self._has_unit[y]) | (self._has_place[x] != self._has_place[y])
        levels[(levels == TYPO) & one_says_more] = PART

        # The parser may have put a word in the street of one address, and in the town or unit of the other.
        at = np.flatnonzero(np.isin(levels, [PART, ALIKE]))
        levels[at[self._by_all_words(x[at], y[at]) == TYPO]] = TYPO
        at = np.flatnonzero(~(self._has_line[x] & self._has_line[y]))
        levels[at] = self._by_all_words(x[at], y[at])

        same_building = np.isin(levels, [TYPO, PART])
        levels[same_building & ~np.isin(self._by_unit(x, y), [EXACT, MISSING])] = OTHER_UNIT
        # A town may go by its district's name, and a postcode may be out of date, so either one will do.
        town, postcode = self._by_town(x, y), self._by_postcode(x, y)
        same_town = np.isin(town, [EXACT, TYPO, PART]) | np.isin(postcode, [EXACT, TYPO, PART])
        other_town = ~same_town & ((town == DIFFERENT) | (postcode == DIFFERENT))
        levels = np.where(other_town, np.where(same_building, OTHER_TOWN, DIFFERENT), levels)
        # A postcode alone can't say that two addresses are one, nor differ from an address that has none.
        by_postcode = np.where(postcode == MISSING, MISSING, np.where(postcode == EXACT, ALIKE, DIFFERENT))
        return np.where(self._is_postcode[x] | self._is_postcode[y], by_postcode, levels)


def _by_characters(one: pa.Array, other: pa.Array) -> np.ndarray:
    """Return the levels of pairs of Chinese, Japanese or Korean addresses, which have no words to go by."""
    names = [pc.replace_substring_regex(side, r"[\d ]+", "") for side in (one, other)]
    shorter = np.minimum(*(pc.utf8_length(side).to_numpy() for side in names))
    shared = cpdist(names[0].to_pylist(), names[1].to_pylist(), scorer=LCSseq.similarity)
    share = shared / np.maximum(shorter, _MIN_CHARACTERS)
    numbers = [pc.replace_substring_regex(side, r"\D+", " ").to_pylist() for side in (one, other)]
    levels = np.where(share >= _MIN_SHARE_IF_ALIKE, ALIKE, DIFFERENT)
    for pair in np.flatnonzero(share >= _MIN_SHARE_IF_SAME):
        fewer, more = sorted((side[pair].split() for side in numbers), key=len)
        levels[pair] = TYPO if fewer == more else PART if fewer == more[: len(fewer)] else VARIANT
    return levels


ADDRESSES = Comparison(
    {
        EXACT: Level("same", 0.7, 1e-5, 2),
        TYPO: Level("same but for spelling", 0.15, 1e-5, 2),
        PART: Level("one within the other", 0.05, 1e-4, 2),
        OTHER_UNIT: Level("same building, other flat or unit", 0.004, 2e-5, 2),
        CLOSE: Level("same street, number one digit apart", 0.02, 2e-4, 2),
        VARIANT: Level("same street, other number", 0.01, 1e-3, 2),
        OTHER_TOWN: Level("same number and street, other town", 0.004, 2e-5, 1),
        ALIKE: Level("a little alike", 0.02, 2e-3, 1),
        SWAPPED: Level("in the other column", 0.01, 1e-5, 1),
        DIFFERENT: Level("different", 0.04, 1),
    },
    _prepare,
)
