"""The form in which metrics see cells: without case, accents or outer spaces.

This keeps more than `text.folding.fold`, which also drops punctuation and romanises other scripts. A metric
has to give its published value for the characters that the user sees.
"""

import numpy as np
import pyarrow as pa

from linkwright.core.accents import fold_case_and_accents
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.strings import Strings
from linkwright.core.threads import stop_if_cancelled


def normalise(cell: str) -> str:
    return fold_case_and_accents(cell).strip()


def encode_cells(cells: pa.ChunkedArray) -> EncodedColumn:
    """Return the column of the normalised cells, with its values ordered as by `encode_texts`."""
    written = cells.combine_chunks().dictionary_encode()
    distinct = encode_texts([normalise(cell) for cell in written.dictionary.to_pylist()])
    return EncodedColumn(distinct.values, distinct.codes[written.indices.to_numpy()])


def encode_texts(texts: list[str]) -> EncodedColumn:
    """Return the column of normalised texts. Its values are ordered by length, which the kernels need."""
    stop_if_cancelled()
    values = sorted(sorted({"", *texts}), key=len)
    stop_if_cancelled()
    code_of = {value: code for code, value in enumerate(values)}
    codes = np.array([code_of[text] for text in texts], np.int32)
    return EncodedColumn(Strings.of(pa.array(values, pa.large_string())), codes)


def code_points(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return `points` and `starts`, such that text i is `points[starts[i] : starts[i + 1]]`."""
    starts = np.concatenate([[0], np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()])
    return np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32), starts
