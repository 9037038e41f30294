"""Each text's nearest texts by TF-IDF, found through its rarest words and trigrams."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numba import njit

from linkwright.core.groups import Groups
from linkwright.core.instructions import prefetch
from linkwright.core.pairs import pair_keys
from linkwright.core.partitions import partitioned
from linkwright.core.scope import Scope
from linkwright.core.spill import stacked
from linkwright.core.threads import slices
from linkwright.encode.fields import Field
from linkwright.text.tfidf import Vectors

# A text looks at no more index entries than its share of this, so the search stays linear in the texts.
_ALL_VISITS = 150_000_000
_MIN_VISITS = 300
_ROWS_PER_TEXT = 3  # These stand for all the rows that have it.


def nearest_pairs(field: Field, scope: Scope, nearest: int) -> Iterator[np.ndarray]:
    """Yield the keys of the pairs of rows whose texts are among each other's `nearest`."""
    assert field.vectors is not None
    # More than two sources are searched as one, or the searches would grow as the square of their number.
    pools, searches = np.zeros(scope.rows, np.int32), [(0, 0)]
    if len(scope.sizes) == 2:
        pools = scope.source.astype(np.int32)
        searches = [(0, 1), (1, 0), *((pool, pool) for pool in (0, 1) if scope.within[pool])]
    # Group `pool * size + code` has the first few rows of a pool that hold a text.
    size = field.size
    groups = Groups.of(pools * size + field.codes, 2 * size)
    groups = replace(groups, sizes=np.minimum(groups.sizes, _ROWS_PER_TEXT))
    texts = [np.flatnonzero(sizes[1:]).astype(np.int32) + 1 for sizes in groups.sizes.reshape(2, size)]
    for own, other in searches:
        if len(texts[own]) and len(texts[other]):
            x, y = _search(field.vectors, texts[own], texts[other], nearest)
            yield _pairs(groups, own * size + texts[own][x], other * size + texts[other][y])
            # Every row is also paired with the first rows that have its very text.
            rows = np.flatnonzero((pools == own) & field.filled)
            yield _pairs(groups.with_singletons(), 2 * size + rows, other * size + field.codes[rows])


def _pairs(groups: Groups, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    left, right, _ = groups.cross(one, other)
    return pair_keys(left, right)[left != right]


def _search(
    vectors: Vectors, texts: np.ndarray, among: np.ndarray, nearest: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the places in `texts` and in `among` of each text and each of its nearest."""
    starts, holders = _index(vectors, among, int(vectors.features.max(initial=0)) + 1)
    visits = max(_ALL_VISITS // len(vectors.norms), _MIN_VISITS)
    norms = vectors.norms[among]

    def search(part: slice) -> np.ndarray:
        return _nearest(vectors, texts[part], starts, holders, norms, visits, nearest)

    found = stacked(partitioned("nearest", search, slices(len(texts), max(len(texts) // 16, 500))))
    return np.nonzero(found >= 0)[0], found[found >= 0]


@njit(cache=True, nogil=True)
def _index(vectors: Vectors, texts: np.ndarray, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each feature, the places in `texts` of those that hold it."""
    starts = np.zeros(features + 2, np.int32)
    for text in texts:
        for feature in vectors.features[vectors.starts[text] : vectors.starts[text + 1]]:
            starts[feature + 2] += 1
    for feature in range(features):
        starts[feature + 2] += starts[feature + 1]
    holders = np.empty(starts[-1], np.int32)
    for place, text in enumerate(texts):
        for feature in vectors.features[vectors.starts[text] : vectors.starts[text + 1]]:
            holders[starts[feature + 1]] = place
            starts[feature + 1] += 1
    return starts, holders


@njit(cache=True, nogil=True)
def _nearest(
    vectors: Vectors,
    texts: np.ndarray,
    starts: np.ndarray,
    holders: np.ndarray,
    norms: np.ndarray,
    visits: int,
    nearest: int,
) -> np.ndarray:
    """Return each text's nearest places in the `_index`, of shape (texts, nearest) and padded with -1."""
    found = np.full((len(texts), nearest), -1, np.int32)
    shared, touched = np.zeros(len(norms), np.float32), np.empty(len(norms) + 1, np.int32)
    best, cost = np.empty(nearest), np.empty(256, np.int64)
    for query, text in enumerate(texts):
        own = range(vectors.starts[text], vectors.starts[text + 1])
        following = texts[min(query + 1, len(texts) - 1)]
        for at in range(vectors.starts[following], vectors.starts[following + 1]):
            prefetch(starts, vectors.features[at])
        # Use features from the rarest down, for as long as the visits last.
        cost[:] = 0
        for at in own:
            cost[vectors.weights[at]] += starts[vectors.features[at] + 1] - starts[vectors.features[at]]
        lightest, spent = 256, 0
        while lightest > 0 and spent + cost[lightest - 1] <= visits:
            lightest -= 1
            spent += cost[lightest]
        for at in own:
            if vectors.weights[at] >= lightest:
                prefetch(holders, starts[vectors.features[at]])
        count = 0
        for at in own:
            if vectors.weights[at] >= lightest:
                feature, weight = vectors.features[at], np.float32(vectors.weights[at]) ** 2
                for entry in range(starts[feature], starts[feature + 1]):
                    other = touched[count] = holders[entry]
                    count += shared[other] == 0
                    shared[other] += weight
        best[:] = 0
        for other in touched[:count]:
            similarity, place = shared[other] / norms[other], nearest - 1
            shared[other] = 0
            if similarity > best[place]:
                while place and best[place - 1] < similarity:
                    best[place], found[query, place] = best[place - 1], found[query, place - 1]
                    place -= 1
                best[place], found[query, place] = similarity, other
    return found
