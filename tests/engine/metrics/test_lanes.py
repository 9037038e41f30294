"""The kernels that screen and lay out pairs of values, each against its plain definition."""

from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.metrics import lanes
from linkwright.metrics.edit import LevenshteinEdits
from linkwright.metrics.metric import packed
from linkwright.metrics.normalisation import encode_texts

SEEDED = settings(max_examples=40, derandomize=True, deadline=None)
TEXTS = st.lists(st.text("abcd", min_size=1, max_size=12), min_size=1, max_size=80)


def encoded(texts):
    column = encode_texts(texts)
    comparer = LevenshteinEdits(LevenshteinEdits.encode(column, {}), {})
    return comparer, column.texts[1:], np.arange(1, column.size, dtype=np.int32)


def plain_shared(one, other, reach):
    if reach < 0:
        return (Counter(one) & Counter(other)).total()
    return sum(letter in other[max(i - reach, 0) : i + reach + 1] for i, letter in enumerate(one))


@SEEDED
@given(TEXTS, st.integers(0, 6), st.integers(-1, 2))
def test_the_screen_passes_exactly_the_pairs_that_share_enough_letters(texts, needed, reach):
    comparer, values, codes = encoded(texts)
    plain = [[min(plain_shared(a, b, reach), len(b)) >= needed for b in values] for a in values]
    passed = comparer.sharing(codes, codes, lambda a, b: needed + 0 * (a + b), reach)
    assert (passed == packed(np.array(plain))).all()


@SEEDED
@given(TEXTS, st.integers(0, 100))
def test_a_batch_says_which_characters_of_each_listed_pair_are_equal(texts, seed):
    comparer, values, codes = encoded(texts)
    left = codes[comparer.lengths(codes) == len(values[-1])]
    listed = np.random.default_rng(seed).random((len(left), len(codes))) < 0.5
    rows, plain_columns = listed.nonzero()
    ends = listed.sum(axis=1).cumsum()
    columns = lanes.set_bits(packed(listed), ends)
    assert columns.tolist() == plain_columns.tolist()

    spelt = comparer.arrays["letters"], comparer.arrays["starts"]
    places = lanes.letter_places(*spelt, codes)
    equal, lengths = lanes.batch(*spelt, left, ends, columns, places, comparer.lengths(codes))
    pairs = [(values[left[row] - 1], values[column]) for row, column in zip(rows, columns, strict=True)]
    assert lengths.tolist() == [len(b) for _, b in pairs]
    assert equal.T.tolist() == [[sum(1 << j for j, y in enumerate(b) if x == y) for x in a] for a, b in pairs]

    marked = np.zeros_like(packed(listed))
    lanes.mark(marked, ends, columns, columns % 2 == 0)
    assert (marked == packed(listed & (np.arange(len(codes)) % 2 == 0))).all()
