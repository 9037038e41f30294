"""A column as its distinct values, so that each is prepared and compared once however often it occurs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import pyarrow as pa
from numba import njit

from linkwright.core.hashing import number_distinct
from linkwright.core.spill import set_aside, stacked_text
from linkwright.core.strings import Strings
from linkwright.core.threads import slices

MISSING = 0  # The code of an empty cell.
_FEW_VALUES = 200  # Up to so many, a dictionary in Python is quicker.
_VALUES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class EncodedColumn:
    values: Strings  # The distinct values. The first is "", which stands for every missing value.
    codes: np.ndarray  # Each row's place in `values`, as int32.

    @staticmethod
    def of(values: pa.Array, rows: np.ndarray | slice = slice(None)) -> "EncodedColumn":
        """Encode the column `values[rows]`. The values may repeat, and may be empty."""
        if len(values) <= _FEW_VALUES:
            return EncodedColumn.of_texts(values.to_pylist(), rows)
        codes, firsts = number_distinct(np.r_[np.uint64(0), Strings.of(values).hashes()])
        return EncodedColumn(_after_missing(values, firsts[1:] - 1), set_aside(codes[1:][rows]))

    @staticmethod
    def of_texts(texts: Iterable[str], rows: np.ndarray | slice = slice(None)) -> "EncodedColumn":
        """Do as `of` does, without its fixed cost."""
        places = {"": MISSING}
        codes = np.array([places.setdefault(text, len(places)) for text in texts], np.int32)
        return EncodedColumn(Strings.of(pa.array(list(places), pa.large_string())), set_aside(codes[rows]))

    @property
    def size(self) -> int:
        """The number of distinct values, with the missing one."""
        return len(self.values.starts) - 1

    @cached_property
    def texts(self) -> list[str]:
        return self.values.arrow().to_pylist()

    @property
    def filled(self) -> np.ndarray:
        return self.codes != MISSING

    def counts(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Return how many rows hold each value. The missing value counts 0."""
        counts = np.bincount(self.codes, weights, self.size)
        counts[MISSING] = 0
        return counts

    def take(self, rows: np.ndarray) -> Self:
        """Return the column of these rows alone, with its values numbered as they first appear."""
        codes, kept = _renumbered(self.codes[rows], self.size)
        return replace(self, values=_after_missing(self.values.arrow(), kept[1:]), codes=set_aside(codes))

    def blanked(self, rows: np.ndarray) -> Self:
        """Return the column with the flagged rows made missing."""
        return replace(self, codes=set_aside(self.codes * ~rows)) if rows.any() else self


def _after_missing(values: pa.Array, chosen: np.ndarray) -> Strings:
    """Return the missing value, followed by the chosen ones."""
    pieces = (values.take(chosen[part]) for part in slices(len(chosen), _VALUES_AT_ONCE))
    return Strings.of(stacked_text(chain([pa.array([""], values.type)], pieces)))


@njit(cache=True, nogil=True)
def _renumbered(codes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Number the codes, in place, as they first appear. Return them, and the old code of each new one."""
    new_codes, old_codes, count = np.zeros(size, np.int32), np.zeros(size, np.int32), 1
    for row, code in enumerate(codes):
        if code != MISSING and new_codes[code] == MISSING:
            new_codes[code], old_codes[count] = count, code
            count += 1
        codes[row] = new_codes[code]
    return codes, old_codes[:count]
