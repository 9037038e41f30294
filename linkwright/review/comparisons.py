"""How the columns of some pairs compared, in the words that a reviewer reads."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scores import Scores
from linkwright.tables.cells import as_text, blanks, concatenated
from linkwright.text.patterns import is_among


def outcomes_of_pairs(scores: Scores, pairs: np.ndarray) -> pa.Table:
    """Return the comparison levels of the pairs at these positions. One that wasn't scored has nulls."""
    return scores.outcomes.take(pa.array(pairs, mask=(pairs < 0) | (pairs >= len(scores.score))))


def comparison_texts(scores: Scores, pairs: np.ndarray, between: str) -> pa.Array:
    """Return a text such as "Name: same; Email: different" for each pair. Missing values are left out."""
    outcomes, parts = outcomes_of_pairs(scores, pairs), [blanks(len(pairs))]
    for name, cells in zip(outcomes.column_names, outcomes.columns, strict=True):
        level = as_text(cells)
        is_missing = is_among(level, ["", "missing"])
        parts.append(pc.if_else(is_missing, "", concatenated(f"{name}: ", level, between)))
    return pc.utf8_rtrim(concatenated(*parts), between)
