"""Canopies (McCallum, Nigam and Ungar): overlapping groups of rows around centres, by TF-IDF cosine."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from linkwright.candidates.blocker import CHOOSING, by_blocks
from linkwright.candidates.blocks import Blocks, check_count, pairs_in_blocks
from linkwright.candidates.key_values import read_keys, rows_by_keys
from linkwright.core.encoded_column import MISSING
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.metric import ROUNDING
from linkwright.metrics.normalisation import encode_cells
from linkwright.metrics.qgram import grams
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column
from linkwright.text.tfidf import TfIdf

_CURE = "Raise loose, or lower largest."
# By default a canopy holds this many rows, or fewer where one for every row would make more pairs than this.
_USUAL_LARGEST, _USUAL_PAIRS = 30, 20_000_000
_MEMBERS_AT_ONCE = 200_000


def _vectors(inputs: Inputs, columns: tuple[Column, ...], q: int | None) -> Any:
    """Return a sparse matrix of shape (rows, tokens) whose rows have length 1.

    A token weighs log(1 + rows / rows that hold it), whichever column it is in.
    """
    from scipy import sparse

    encoded = [encode_cells(inputs.cells(column)) for column in columns]
    texts = pa.concat_arrays([column.values.arrow() for column in encoded])
    words = pc.utf8_split_whitespace(pc.replace_substring_regex(texts, r"[^\pL\pM\pN\s]+", ""))
    filled = pc.not_equal(words.flatten(), "")
    pieces, owners = words.flatten().filter(filled), pc.list_parent_indices(words).filter(filled).to_numpy()
    if q:
        numbers, counts = grams(pieces.to_pylist(), q)
        pieces, owners = pa.array(numbers), np.repeat(owners, counts)
    tokens = pieces.dictionary_encode()
    shape = len(texts), len(tokens.dictionary)
    of_values = sparse.csr_array((np.ones(len(owners)), (owners, tokens.indices.to_numpy())), shape)
    offsets = np.cumsum([0, *(column.size for column in encoded)])  # Of each column's values in `texts`.
    codes = np.stack([column.codes for column in encoded])
    column, row = np.nonzero(codes != MISSING)
    value = codes[column, row] + offsets[column]
    of_rows = sparse.csr_array((np.ones(len(row)), (row, value)), (inputs.scope.rows, len(texts)))
    vectors = of_rows @ of_values
    vectors.sort_indices()
    fitted = TfIdf.fit(vectors.indices, inputs.scope.rows, smooth=True)
    vectors.data = fitted.unit_weights(vectors.indices, vectors.indptr)
    return vectors


@njit(cache=True, nogil=True)
def _grow(
    by_row: tuple[np.ndarray, np.ndarray, np.ndarray],
    by_token: tuple[np.ndarray, np.ndarray, np.ndarray],
    common_norms: np.ndarray,
    taken: np.ndarray,
    centre: int,
    loose: float,
    tight: float,
    largest: int,
    members: np.ndarray,
) -> tuple[int, int]:
    """Add (row, centre) to `members` for canopies from `centre` on.

    Return the next centre and the number of members. `by_row` and `by_token` are the vectors as CSR and CSC.
    `by_token` has only the rare tokens, and `common_norms` is the length of the rest of each vector.
    """
    starts, tokens, weights = by_row
    token_starts, holders, held_weights = by_token
    partial, near = np.zeros(len(taken)), np.empty(len(taken), np.int32)
    own, best, count = np.zeros(len(token_starts)), np.zeros(largest + 1), 0
    while centre < len(taken) and count < _MEMBERS_AT_ONCE:
        if not taken[centre]:
            found = 0
            for entry in range(starts[centre], starts[centre + 1]):
                token = tokens[entry]
                own[token] = weights[entry]
                for held in range(token_starts[token], token_starts[token + 1]):
                    row = holders[held]
                    if not taken[row]:
                        if partial[row] == 0:
                            near[found] = row
                            found += 1
                        partial[row] += weights[entry] * held_weights[held]
            best[:] = 0  # The `largest` + 1 highest cosines, the highest first.
            for row in near[:found]:
                cosine = 0.0
                upper_bound = partial[row] + common_norms[centre] * common_norms[row]
                if upper_bound >= max(loose, min(best[-1], tight)):
                    for entry in range(starts[row], starts[row + 1]):
                        cosine += own[tokens[entry]] * weights[entry]
                partial[row], place = cosine, largest
                while place >= 0 and cosine > best[place]:
                    best[min(place + 1, largest)], best[place] = best[place], cosine
                    place -= 1
            for row in near[:found]:
                taken[row] = partial[row] >= tight
                if taken[row] or partial[row] >= max(loose, best[-1] + ROUNDING):
                    members[count, 0], members[count, 1] = row, centre
                    count += 1
                partial[row] = 0
            for entry in range(starts[centre], starts[centre + 1]):
                own[tokens[entry]] = 0
        centre += 1
    return centre, count


def _blocks(
    inputs: Inputs, columns: tuple[Column, ...], settings: Settings, progress: Progress
) -> Iterator[Blocks]:
    progress.advance(0, CHOOSING)
    scope = inputs.scope
    # Centres are taken in the order of their content, so the order of the file doesn't matter.
    order = rows_by_keys(inputs, columns, read_keys(inputs, columns, None))
    vectors = _vectors(inputs, columns, settings["q"])[order]
    rare = vectors.copy()
    rare.data[np.bincount(rare.indices)[rare.indices] > settings["commonest"]] = 0
    rare.eliminate_zeros()
    common_norms = np.sqrt((vectors - rare).power(2).sum(axis=1))
    by_row, by_token = (
        (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)
        for matrix in (vectors, rare.tocsc())
    )
    taken, members = np.zeros(scope.rows, bool), np.empty((_MEMBERS_AT_ONCE + scope.rows, 2), np.int32)
    bounds = settings["loose"] - ROUNDING, settings["tight"] - ROUNDING
    largest = settings["largest"] or int(np.clip(np.sqrt(2 * _USUAL_PAIRS / scope.rows), 2, _USUAL_LARGEST))
    centre, pairs, found = 0, 0, [members[:0]]
    while centre < scope.rows:
        progress.advance(0.3 + 0.7 * centre / scope.rows, CHOOSING)
        centre, count = _grow(by_row, by_token, common_norms, taken, centre, *bounds, largest, members)
        found.append(order[members[:count]])
        pairs += int(pairs_in_blocks(scope, *found[-1].T).sum())
        check_count(pairs, _CURE)

    def around(centre: int, row: int) -> str:
        return "around " + " ".join(inputs.cells(column)[centre].as_py() for column in columns)[:60].strip()

    rows, centres = np.concatenate(found).T
    yield Blocks.of("canopy", scope, rows, centres, around)


CANOPY = by_blocks(
    "canopy",
    "Canopies",
    "Gathers rows that share rare words, in any column, into overlapping groups, and compares within each.",
    _blocks,
    Parameter("loose", float, 0.1, "A row this similar to a centre joins its canopy.", 0.01, 1),
    Parameter(
        "tight",
        float,
        0.8,
        "A row this similar to a centre joins no later canopy.",
        0.01,
        1,
        at_least="loose",
    ),
    Parameter(
        "largest",
        int,
        None,
        "Keep only this many nearest rows. Empty: 30, and fewer in a large file.",
        2,
        10_000,
    ),
    Parameter("q", int, None, "Cut words into runs of this many characters. Empty: whole words.", 1, 10),
    Parameter(
        "commonest", int, 200, "A row must share with the centre a word that at most this many hold.", 2
    ),
    cure=_CURE,
)
