import random
from itertools import product
from unittest.mock import patch

import jellyfish
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.metrics import METRICS, ranges, tokens
from linkwright.metrics import character_based as spelling
from linkwright.metrics.metric import packed
from linkwright.metrics.normalisation import encode_texts, normalise
from linkwright.spec import Choice
from tests.engine.metrics.plain import PLAIN
from tests.engine.metrics.strategies import CELLS, choices

NAMES = [metric.name for metric in METRICS]


def comparer_of(choice, column):
    metric, values = METRICS[choice.name], encode_texts(column)
    chosen = metric.settings(choice)
    return metric.comparer(metric.comparer.encode(values, chosen), chosen), values.texts[1:]


def every_pair(comparer, left, right):
    found = comparer.compare(np.repeat(left, len(right)), np.tile(right, len(left)))
    return [array.reshape(len(left), len(right)) for array in found]


@pytest.mark.full
@pytest.mark.parametrize("name", PLAIN)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(data=st.data(), column=st.lists(CELLS.map(normalise), min_size=1, max_size=5).filter(any))
def test_a_metric_equals_its_plain_definition(name, data, column):
    comparer, texts = comparer_of(data.draw(choices(name)), column)
    codes = np.arange(1, len(texts) + 1, dtype=np.int32)
    plain = np.array([[PLAIN[name](a, b, comparer.settings, column) for b in texts] for a in texts])
    similarity, agrees = every_pair(comparer, codes, codes)
    assert similarity == pytest.approx(plain[..., 0])
    assert (agrees == plain[..., 1]).all()
    assert (comparer.agree(codes, codes[::-1].copy()) == agrees[codes - 1, codes[::-1] - 1]).all()
    assert (comparer.grid(codes, codes) == packed(agrees)).all()


def near_misses(alphabet, longest, count):
    """Values in families that are a few edits apart."""
    rng, found = random.Random(longest), []
    while len(found) < count:
        text = rng.choices(alphabet, k=rng.randint(1, longest))
        for _ in range(5):
            place = rng.randrange(len(text) + 1)
            text[place : place + rng.randint(0, 2)] = rng.choices(alphabet, k=rng.randint(0, 2))
            found.append(normalise("".join(text)))
    return found


COLUMNS = [
    near_misses("0123456789", 9, 400) + near_misses("abcde ", 36, 100),
    near_misses("aaaaaaab ", 90, 20),
    near_misses("abc", 6, 300),
    near_misses("aeiou " * 30 + "".join(map(chr, range(0x4E00, 0x4E80))), 8, 150),
]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=8, derandomize=True, deadline=None)
@given(data=st.data())
@pytest.mark.full
def test_a_large_grid_equals_its_pairs_one_by_one(name, data):
    choice = data.draw(choices(name))
    for column in COLUMNS:
        comparer, texts = comparer_of(choice, column)
        codes = np.arange(1, len(texts) + 1, dtype=np.int32)
        left, right = codes[::7].copy(), codes[1:]
        assert (comparer.grid(left, right) == packed(every_pair(comparer, left, right)[1])).all()


@pytest.mark.parametrize("name", ["jaro", "damerau"])
def test_a_grid_is_the_same_in_batches_of_any_size(name, monkeypatch):
    comparer, texts = comparer_of(Choice(name=name), COLUMNS[0])
    codes = np.arange(1, len(texts) + 1, dtype=np.int32)
    whole = comparer.grid(codes, codes)
    monkeypatch.setattr(spelling, "_MAX_CONFIRMED", 5)
    assert (comparer.grid(codes, codes) == whole).all()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from("abcя"), st.integers(1, 40)), min_size=1), min_size=1, max_size=4
    )
)
def test_jaro_of_long_texts_equals_its_plain_definition(runs):
    """Runs of one letter put the nth of it in one text out of reach of the nth in another."""
    column = ["".join(letter * count for letter, count in own).ljust(65, "c") for own in runs]
    comparer, texts = comparer_of(Choice(name="jaro"), column)
    codes = np.arange(1, len(texts) + 1, dtype=np.int32)
    plain = [[jellyfish.jaro_similarity(a, b) for b in texts] for a in texts]
    assert every_pair(comparer, codes, codes)[0] == pytest.approx(np.array(plain))


@pytest.mark.parametrize("edits", [1, 2, 3, 4, "by-length"])
def test_damerau_counts_a_swap_with_letters_between(edits):
    column = ["".join(word) for size in range(1, 6) for word in product("abc", repeat=size)]
    column += ["abxxcd", "bcaxxdac", "baxxdac", "abcdef", "bxadcfe"]
    comparer, texts = comparer_of(Choice(name="damerau", parameters={"threshold": edits}), column)
    codes = np.arange(1, len(texts) + 1, dtype=np.int32)
    assert (comparer.grid(codes, codes) == packed(every_pair(comparer, codes, codes)[1])).all()


def measures(name):
    rng = random.Random(1)
    value = {
        "number": lambda: str(rng.choice([-1, 1]) * rng.choice([0, 0.1, 1, 1e13]) * rng.randrange(30)),
        "date": lambda: f"1990{rng.randint(1, 13):02}{rng.randint(1, 14):02}",
        "distance": lambda: f"{rng.choice([0, 52, 89.9]) + rng.randrange(9) / 200}, {rng.randrange(9) / 200}",
    }[name]
    return [value() for _ in range(120)] + ["none", "other"]


@pytest.mark.parametrize("name", ["number", "date", "distance"])
@settings(max_examples=20, derandomize=True, deadline=None)
@given(data=st.data(), reach=st.sampled_from([0, 0.1, 1, 3, 50, 98, 100, 250]))
def test_searching_for_measures_finds_all_that_agree(name, data, reach):
    choice = Choice(name=name, parameters=data.draw(choices(name)).parameters | {"range": reach})
    comparer, texts = comparer_of(choice, measures(name))
    codes = np.arange(1, len(texts) + 1, dtype=np.int32)
    with patch.object(ranges, "_MAX_SHARE_SEARCHED", np.inf):
        assert (comparer.grid(codes, codes) == packed(every_pair(comparer, codes, codes)[1])).all()


@pytest.mark.parametrize("name", ["qgram", "qgram-tfidf", "whirl"])
def test_a_grid_is_the_same_with_common_tokens_in_a_dense_matrix(name, monkeypatch):
    comparer, texts = comparer_of(Choice(name=name), near_misses("aaabbc  defgh", 60, 150))
    codes = np.arange(1, len(texts) + 1, dtype=np.int32)
    monkeypatch.setattr(tokens, "_MIN_COMMON_SHARE", 0.05)
    monkeypatch.setattr(tokens, "_MIN_COMMON_PRODUCTS", 0)
    monkeypatch.setattr(tokens, "_STRIP_ROWS", 50)
    assert (comparer.grid(codes, codes) == packed(every_pair(comparer, codes, codes)[1])).all()


@pytest.mark.parametrize("threshold", [0, 0.3, 0.7])
def test_screening_a_list_of_long_texts_by_their_words_drops_no_pair_that_agrees(threshold):
    choice = Choice(name="soft-tfidf", parameters={"threshold": threshold})
    comparer, texts = comparer_of(choice, near_misses("abcdefg  ", 250, 15))
    left, right = (codes.ravel() + 1 for codes in np.indices((len(texts),) * 2, np.int32))
    assert (comparer.agree(left, right) == comparer.compare(left, right)[1]).all()
