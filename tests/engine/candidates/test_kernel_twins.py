"""The compiled loops of automatic blocking against plain twins. The canopies' twin is in test_blockers.py."""

from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from linkwright.candidates import learned_keys, neighbours, random_pairs
from linkwright.text.tfidf import Vectors
from tests.twins import generators, is_in_scope, pairs_in, quick, scopes, strings


def plain_keyed_pairs(hashes, rank, scope, window):
    """Each row with the last `window` rows of each source that rank before it and have all of its pieces."""
    keys = [tuple(pieces) for pieces in hashes.T]
    by_rank = sorted(range(scope.rows), key=lambda row: rank[row])
    pairs = []
    for place, row in enumerate(by_rank):
        block = [other for other in by_rank[:place] if keys[other] == keys[row] and 0 not in keys[row]]
        for source in range(len(scope.sizes)):
            recent = [other for other in block if scope.source[other] == source][-window:]
            pairs += [(min(row, other), max(row, other)) for other in recent]
    return sorted(pair for pair in pairs if is_in_scope(scope, *pair))


@quick
@given(generators, scopes, st.integers(1, 3), st.sampled_from([1, 2, 6, 600]))
def test_the_pairs_of_a_learned_key_equal_their_twin(random, scope, pieces, window):
    values = np.array([0, 1, 2**32 - 1], np.uint32)
    hashes = random.choice(values, (pieces, scope.rows), p=[0.1, 0.6, 0.3])
    rank = random.permutation(scope.rows).astype(np.int32)
    entries = learned_keys._sorted_entries(list(hashes), rank)
    by_rank = np.argsort(rank).astype(np.int32)
    found = learned_keys._neighbours(entries, by_rank, scope.source, np.array(scope.within), window)
    assert pairs_in(found) == plain_keyed_pairs(hashes, rank, scope, window)


@quick
@given(generators, scopes)
def test_drawing_all_of_a_stratum_lists_each_pair_with_equal_codes_once(random, scope):
    codes = random.integers(4, size=scope.rows, dtype=np.int32)
    every_pair = [pair for pair in combinations(range(scope.rows), 2) if is_in_scope(scope, *pair)]
    found, _ = random_pairs._draw(codes, 10_000, scope)
    assert pairs_in(found) == [(one, other) for one, other in every_pair if codes[one] == codes[other] != 0]


def plain_similarities(query, indexed, norms, visits):
    """A query's similarity to each indexed text, by as many of its rarest features as the visits allow."""

    def visits_down_to(lightest):
        return sum(feature in text for feature in query if query[feature] >= lightest for text in indexed)

    used = [feature for feature in query if visits_down_to(query[feature]) <= visits]
    shared = [sum(query[feature] ** 2 for feature in used if feature in text) for text in indexed]
    return np.array(shared) / norms


@quick
@given(
    st.lists(st.text("abc ", max_size=10), min_size=4, max_size=12),
    st.sampled_from([0, 3, 10, 1000]),
    st.integers(1, 4),
)
def test_the_nearest_texts_equal_their_twin(values, visits, nearest):
    vectors = Vectors.of(strings(values))
    # Numbered afresh, so that the index need not have a place for every possible feature.
    distinct, features = np.unique(vectors.features, return_inverse=True)
    vectors = vectors._replace(features=features.astype(np.int32))
    entries = list(zip(vectors.features.tolist(), vectors.weights.tolist(), strict=True))
    weights = [dict(entries[vectors.starts[text] : vectors.starts[text + 1]]) for text in range(len(values))]
    queries = np.arange(len(values), dtype=np.int32)
    among = queries[1::2].copy()
    indexed, norms = [weights[text] for text in among], vectors.norms[among]

    starts, holders = neighbours._index(vectors, among, len(distinct))
    for feature in range(len(distinct)):
        wanted = [place for place, text in enumerate(indexed) if feature in text]
        assert holders[starts[feature] : starts[feature + 1]].tolist() == wanted

    found = neighbours._nearest(vectors, queries, starts, holders, norms, visits, nearest)
    for query, places in zip(weights, found, strict=True):
        similarities = plain_similarities(query, indexed, norms, visits)
        places = places[places >= 0]
        assert len(set(places)) == len(places)
        assert similarities[places].tolist() == sorted(similarities[similarities > 0], reverse=True)[:nearest]
