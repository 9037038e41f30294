"""A column as its distinct values, so that each is prepared and compared once however often it occurs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from linkwright.core.strings import Strings

MISSING = 0  # The code of an empty cell.


@dataclass(frozen=True)
class EncodedColumn:
    values: Strings  # The distinct values. The first is "", which stands for every missing value.
    codes: np.ndarray  # Each row's place in `values`, as int32.

    @staticmethod
    def of(values: pa.Array, rows: np.ndarray | slice = slice(None)) -> "EncodedColumn":
        """Encode the column `values[rows]`. The values may repeat, and may be empty."""
        encoded = pa.concat_arrays([pa.array([""], pa.large_string()), values]).dictionary_encode()
        return EncodedColumn(Strings.of(encoded.dictionary), encoded.indices.to_numpy()[1:][rows].copy())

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
        encoded = pa.array(np.r_[np.int32(MISSING), self.codes[rows]]).dictionary_encode()
        values = Strings.of(self.values.arrow().take(encoded.dictionary))
        return replace(self, values=values, codes=encoded.indices.to_numpy()[1:].copy())

    def blanked(self, rows: np.ndarray) -> Self:
        """Return the column with the flagged rows made missing."""
        return replace(self, codes=self.codes * ~rows)
