"""The compiled loops of TF-IDF against plain twins."""

import math
import re
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from linkwright.text import tfidf
from tests.engine.core.test_kernel_twins import plain_hash
from tests.twins import quick, strings

texts = st.lists(st.text("ab1  é東京김", max_size=12), min_size=1, max_size=6)


def plain_features(text):
    """Hashes of the words and three-letter pieces in ASCII, and of wide characters alone and in twos."""
    text = text.encode()[: tfidf._MAX_BYTES].decode()
    words = re.findall("[!-~]+", text)
    pieces = [f" {word} "[at : at + 3] for word in words for at in range(len(word))]
    terms = [word for word in words if len(word) > 1]
    for run in re.findall("[\u0800-\uffff]+", text):
        terms += [*run, *map("".join, pairwise(run))]
    hashes = [int.from_bytes(piece.encode()) * 0x9E3779B1 >> 10 for piece in pieces]
    hashes += [plain_hash(term.encode()) for term in terms]
    return sorted({each % tfidf.FEATURES for each in hashes})


def by_text(vectors, array):
    return [array[start:end].tolist() for start, end in pairwise(vectors.starts)]


@quick
@given(texts)
@example([" ".join(map(str, range(300)))])
def test_features_and_norms_equal_their_twins(values):
    vectors = tfidf.Vectors.of(strings(values))
    assert by_text(vectors, vectors.features) == [plain_features(value) for value in values]
    norms = [max(math.hypot(*weights), 1) for weights in by_text(vectors, vectors.weights)]
    assert vectors.norms == pytest.approx(norms)


@quick
@given(texts, st.randoms(use_true_random=True))
def test_cosines_in_any_order_are_the_dot_products_of_unit_vectors(values, random):
    vectors = tfidf.Vectors.of(strings(["", *values]))
    distinct, columns = np.unique(vectors.features, return_inverse=True)
    dense = np.zeros((len(vectors.norms), len(distinct)))
    dense[np.repeat(np.arange(len(dense)), np.diff(vectors.starts)), columns] = vectors.weights
    dense /= vectors.norms[:, None]
    pairs = [*product(range(len(dense)), repeat=2)]
    random.shuffle(pairs)
    x, y = np.array(pairs, np.int32).T.copy()
    assert tfidf.cosines(vectors, x, y) == pytest.approx((dense @ dense.T)[x, y])


@quick
@given(st.lists(st.sets(st.integers(0, 5)), min_size=1, max_size=6), st.booleans())
def test_unit_weights_follow_the_formula(documents, smooth):
    terms = np.array([term for document in documents for term in sorted(document)], np.int32)
    starts = np.cumsum([0, *map(len, documents)])
    wanted = []
    for document in documents:
        frequencies = [sum(term in other for other in documents) for term in sorted(document)]
        weights = [math.log(smooth + len(documents) / frequency) for frequency in frequencies]
        weights = weights if any(weights) else [1] * len(weights)
        wanted += [weight / math.hypot(*weights) for weight in weights]
    fitted = tfidf.TfIdf.fit(terms, len(documents), smooth=smooth)
    assert fitted.unit_weights(terms, starts).tolist() == pytest.approx(wanted)
