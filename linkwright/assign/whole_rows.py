"""How similar whole rows are, whichever fields their words stand in."""

import numpy as np
import pyarrow.compute as pc

from linkwright.core.pairs import Pairs
from linkwright.core.partitions import partitioned
from linkwright.core.spill import stacked
from linkwright.core.strings import Strings
from linkwright.core.threads import slices
from linkwright.encode.fields import Field
from linkwright.levels.comparison import LEVELS, level_of
from linkwright.tables.cells import text
from linkwright.text.tfidf import Vectors, cosines

_NAME_WEIGHT = 0.2
_BY_CLOSENESS = (0.3, 0.7, 1)
_MAX_MEAN_BYTES = 80  # A field of longer values is a description, which would drown the rest of the row.


def short_texts(fields: list[Field]) -> list[int]:
    """Return the places of the fields whose words stand for a row, beside those of its name."""
    return [
        at
        for at, field in enumerate(fields)
        if field.role != "name" and field.type.is_text and field.values.lengths.mean() <= _MAX_MEAN_BYTES
    ]


def row_similarity(
    fields: list[Field],
    name: Field,
    pairs: Pairs,
    outcomes: np.ndarray,
    texts: list[int] | None = None,
    idf: np.ndarray | None = None,
) -> np.ndarray:
    """Return each pair's similarity from 0 to 1. Its `outcomes` have the shape (pairs, fields).

    The `short_texts` and the weights of words are those of these rows, unless fitted ones are given.
    """
    others = [fields[at] for at in (short_texts(fields) if texts is None else texts)]
    similarity = _text_similarity(name, others, pairs, idf)
    for index, field in enumerate(fields):
        if field.role == "place" and not field.type.is_text:  # Points share no words, but are near or far.
            factors = np.ones(LEVELS, np.float32)
            for number, level in field.type.comparison.levels.items():
                factors[number] = _BY_CLOSENESS[level.closeness]
            similarity *= factors[level_of(outcomes[:, index])]
    return similarity


def _text_similarity(name: Field, others: list[Field], pairs: Pairs, idf: np.ndarray | None) -> np.ndarray:
    """Return a weighted mean of the TF-IDF cosines of the names and of the whole rows."""
    by_name = _cosines(name.vectors or Vectors.of(name.values), name.codes, pairs)
    if not others:
        return by_name
    parts = [field.values.arrow().take(np.r_[0, field.codes]) for field in (name, *others)]
    rows = Vectors.of(Strings.of(pc.binary_join_element_wise(*parts, text(" "))), idf)
    by_row = _cosines(rows, np.arange(1, len(name.codes) + 1, dtype=np.int32), pairs)
    return _NAME_WEIGHT * by_name + (1 - _NAME_WEIGHT) * by_row


def _cosines(vectors: Vectors, codes: np.ndarray, pairs: Pairs) -> np.ndarray:
    def of_part(part: slice) -> np.ndarray:
        return cosines(vectors, codes[pairs.left[part]], codes[pairs.right[part]])

    return stacked(partitioned("cosines", of_part, slices(len(pairs), 100_000)))
