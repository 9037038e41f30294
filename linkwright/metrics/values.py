"""A column as its distinct values, so that each is prepared and compared once however often it occurs."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

MISSING = -1  # The code of an empty cell.

# Combining accents go. So do the strokes that Unicode doesn't treat as accents. The vowel signs of other
# scripts are letters to their readers, and stay.
_ACCENTS = dict.fromkeys(range(0x300, 0x370), "") | str.maketrans("øłđħı", "oldhi")


def fold(cell: str) -> str:
    """The cell without case, accents or outer spaces."""
    if cell.isascii():
        return cell.strip().lower()
    bare = unicodedata.normalize("NFD", cell.casefold()).translate(_ACCENTS)
    return unicodedata.normalize("NFC", bare).strip()


@dataclass(frozen=True)
class Values:
    texts: list[str]  # Folded, distinct and never empty. Shortest first, then in alphabetical order.
    codes: np.ndarray  # Each row's place in `texts`, or MISSING.

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> "Values":
        written = cells.combine_chunks().dictionary_encode()
        distinct = cls.of_texts([fold(cell) for cell in written.dictionary.to_pylist()])
        return cls(distinct.texts, distinct.codes[written.indices.to_numpy()])

    @classmethod
    def of_texts(cls, folded: list[str]) -> "Values":
        texts = sorted(sorted(set(folded) - {""}), key=len)
        code_of = dict(zip(texts, range(len(texts)), strict=True)) | {"": MISSING}
        return cls(texts, np.array([code_of[text] for text in folded], np.int32))

    @property
    def counts(self) -> np.ndarray:
        """How many rows hold each value."""
        return np.bincount(self.codes[self.codes != MISSING], minlength=len(self.texts))
