"""Each compiled kernel gives what its plain twin gives."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.core.strings import Strings
from linkwright.levels import kernels, string_distance
from linkwright.levels.comparison import ComparedValues, level_of
from linkwright.levels.standard import by_kernel
from linkwright.text.folding import fold, fold_all
from linkwright.text.hmm import viterbi
from tests.engine.levels import plain_kernels as plain
from tests.engine.text.parts import texts

quick = settings(derandomize=True, deadline=None, max_examples=60)


def spaced(*words):
    return st.lists(st.one_of(words), min_size=1, max_size=4).map(" ".join)


def sampled(listed):
    return st.sampled_from(listed.split())


def chars(text):
    return np.frombuffer(text.encode(), np.uint8)


WORD = st.text("abc", min_size=1, max_size=9) | sampled("mgmt management mary marie ann anne marianne")
STREET = spaced(WORD, sampled("1 12 13 4b 120 st mill lane quarry quary"))
DATE = st.tuples(sampled("0000 1885 1984 1985 1958"), sampled("00 01 02 11 12"), sampled("00 01 02 11 28 1"))
VALUES = {
    "word": (kernels.WORD, spaced(WORD) | WORD),
    "code": (kernels.CODE, st.text("12a", min_size=1, max_size=9)),
    "email": (kernels.EMAIL, st.tuples(sampled("al anna anne bob"), WORD).map("@".join)),
    "date": (kernels.DATE, DATE.map("".join)),
    "address": (kernels.ADDRESS, STREET),
}


def levels(kernel, values, x, y):
    compare = by_kernel(kernel)(ComparedValues(Strings.of(texts("", *values))))
    return level_of(compare(np.array(x, np.int32) + 1, np.array(y, np.int32) + 1)).tolist()


@pytest.mark.parametrize("name", VALUES)
@quick
@given(st.data())
def test_a_kernel_gives_the_levels_of_its_twin(name, data):
    kernel, strategy = VALUES[name]
    values = data.draw(st.lists(strategy, min_size=8, max_size=16, unique=True))
    x, y = np.nonzero(1 - np.eye(len(values)))
    twin = getattr(plain, name)
    wanted = [twin(*sorted([values[i], values[j]], key=len)) for i, j in zip(x, y, strict=True)]
    assert levels(kernel, values, x, y) == wanted


def test_han_names_are_compared_by_whole_characters():
    found = levels(kernels.WORD, ["小明", "小明华", "小明强", "小红"], [0, 1, 0], [1, 2, 3])
    assert found == [plain.PART, plain.ALIKE, plain.DIFFERENT]


@quick
@given(st.lists(STREET, min_size=4, max_size=6))
def test_the_measures_of_spelling_equal_their_twins(values):
    masks = np.zeros(256, np.uint64)

    def words_of(text):
        words = np.empty((string_distance.MAX_WORDS, 3), np.int64)
        return words[: string_distance.split(chars(text), words)]

    for x, y in product(values, repeat=2):
        one, other = x.split()[0], y.split()[-1]
        assert [(x[start:end], digits) for start, end, digits in words_of(x)] == [
            (word, sum(map(str.isdigit, word))) for word in x.split()
        ]
        assert string_distance.common_start(chars(x), chars(y)) == plain.common_start(x, y)
        assert string_distance.contains(chars(x), chars(y[:4])) == plain.contains(x, y[:4])
        assert string_distance.same_word(chars(one), chars(other), masks) == plain.same_word(one, other)
        found = string_distance.unmatched(chars(x), words_of(x), chars(y), words_of(y), masks)
        assert found == plain.unmatched(x, y)


@quick
@given(st.lists(st.text(st.characters(max_codepoint=127), max_size=20), max_size=5))
def test_folding_any_ascii_equals_plain_folding(values):
    assert fold_all(texts(*values)).to_pylist() == [fold(value) for value in values]


@quick
@given(st.integers(0, 10**6), st.integers(1, 4))
def test_viterbi_finds_the_likeliest_of_all_paths(seed, words):
    rng = np.random.default_rng(seed)
    transitions = np.log(rng.random((2, 4, 4)) * (rng.random((2, 4, 4)) < 0.5) / 4 + 1e-9)
    emissions = np.log(rng.random((4, 3)))
    tags, commas = rng.integers(0, 3, words, np.uint8), rng.integers(0, 2, words, np.uint8)

    def score(path):
        moves = zip([0, *commas[1:], 0], pairwise([0, *path, 0]), strict=True)
        return sum(transitions[comma, x, y] for comma, (x, y) in moves) + emissions[list(path), tags].sum()

    best = max(map(score, product(range(1, 4), repeat=words)))
    assert score(viterbi(transitions, emissions, tags, commas)) == pytest.approx(best)
