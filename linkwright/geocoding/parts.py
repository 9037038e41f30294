"""One part of an address in both files, and how likely one value is to be written for another."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from linkwright.core.encoded_column import MISSING, EncodedColumn
from linkwright.core.strings import Strings
from linkwright.levels.comparison import CLOSE, PART, TYPO, CompareCodes, ComparedValues, level_of
from linkwright.schema import type_meaning
from linkwright.schema.meanings import Meaning
from linkwright.text.patterns import replace_pattern

# P(written | true). A slip is one of some hundreds that could be made, and a wrong value is any other.
_SAME, _WRONG = 0.9, 0.02
_SLIPS = {
    "street": (Meaning.ADDRESS, {TYPO: 2e-4, PART: 1e-4}),
    "town": (Meaning.TOWN, {TYPO: 2e-4, CLOSE: 2e-5, PART: 1e-4}),
    "postcode": (Meaning.POSTCODE, {TYPO: 5e-4, PART: 5e-4}),
}
# The frequency of a value that the reference lacks: about one over the number of such values that exist.
_UNSEEN = {"house": 1e-3, "street": 1e-7, "town": 1e-6, "postcode": 1e-5, "region": 1e-2}
# Streets that differ in a number or a compass point are other streets, however alike they are spelt.
_ALL_BUT_MARKS = r"\b([nsew]|[ns][ew])\b|(\d)|."


class Part:
    """One part of an address. `asked` and `known` code the file's rows and the reference's alike."""

    def __init__(self, name: str, asked: EncodedColumn, known: EncodedColumn) -> None:
        both = EncodedColumn.of(pa.concat_arrays([asked.values.arrow(), known.values.arrow()]))
        self.name, self.values = name, both.values
        self.asked, self.known = both.codes[asked.codes], both.codes[asked.size + known.codes]
        self.frequency = np.maximum(
            np.bincount(self.known, minlength=both.size) / len(self.known), _UNSEEN[name]
        )
        self.frequency[MISSING] = 1

    @property
    def is_in_both(self) -> bool:
        return bool(self.asked.any() and self.known.any())

    def spellings(self) -> list[np.ndarray]:
        """Return hashes of each value, and of its start and its end, one of which outlasts a slip."""
        ends = [self.values.hashes(0, 3), self.values.hashes(-7 if self.name == "street" else -3)]
        return [self.values.hashes(), *(ends if self.name in ("street", "town") else [])]

    def likelihood(self, written: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return P(written | true) for pairs of codes, and whether the two agree but for a slip."""
        agreeing = np.where((written == true) & (true != MISSING), _SAME, 0)
        differing = np.flatnonzero((written != true) & (written != MISSING) & (true != MISSING))
        if self.name in _SLIPS and len(differing):
            x, y = written[differing], true[differing]
            levels = level_of(self._compare(x, y))
            for level, probability in _SLIPS[self.name][1].items():
                agreeing[differing[(levels == level) & self._may_be_slip(x, y)]] = probability
        at_random = self.frequency[written]
        at_random[differing] *= _WRONG
        return np.where(agreeing > _WRONG, agreeing, agreeing + at_random), agreeing > 0

    @cached_property
    def _compare(self) -> CompareCodes:
        return type_meaning(_SLIPS[self.name][0]).comparison.prepare(ComparedValues(self.values))

    @cached_property
    def _marks(self) -> np.ndarray:
        return Strings.of(replace_pattern(self.values.arrow(), _ALL_BUT_MARKS, r"\1\2")).hashes()

    def _may_be_slip(self, x: np.ndarray, y: np.ndarray) -> np.ndarray | bool:
        if self.name != "street":
            return True
        return (self._marks[x] == self._marks[y]) | (self._marks[x] == 0) | (self._marks[y] == 0)
