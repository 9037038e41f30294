"""The transducer's E-step against a plain twin that lists every alignment."""

from collections import Counter
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwright.metrics import transducer
from linkwright.metrics.transducer import COPY, SWAP, Table
from tests.twins import generators, quick

ALPHABET = "ab"  # The texts also have x and y, which share the letter 0.
TEXTS = st.text("abxy", max_size=4)


def slot_of(x, y, slots):
    """The slot of the edit that turns x into y, or None if no one edit does."""
    short, long = sorted([x, y], key=len)
    letters = tuple(ALPHABET.find(character) + 1 for character in short + long)
    match len(short), len(long):
        case 0, 1:
            return slots.insertions[letters]
        case 1, 1:
            return COPY if x == y else slots.replacements[letters]
        case 1, 2:
            return slots.splits[letters]
        case 2, 2 if x == y[::-1] != y:
            return SWAP
    return None


def alignments(x, y, slots):
    """Each way of editing x into y, as the slots of its edits."""
    if not x and not y:
        yield []
    for i in range(min(len(x), 2) + 1):
        for j in range(min(len(y), 2) + 1):
            if (slot := slot_of(x[:i], y[:j], slots)) is not None:
                yield from ([int(slot), *rest] for rest in alignments(x[i:], y[j:], slots))


@quick
@given(random=generators, pairs=st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=3))
def test_expected_uses_are_the_mean_over_all_alignments(random, pairs):
    letters = len(ALPHABET) + 1
    slots = Table.zeros(letters)
    slots.slots[:] = np.arange(len(slots.slots))
    factors = random.uniform(0.01, 1, len(slots.slots))
    factors[transducer.IMPOSSIBLE] = 0

    expected = np.zeros_like(factors)
    for x, y in pairs:
        weighted = [(edits, prod(factors[edits])) for edits in alignments(x, y, slots)]
        total = sum(weight for _, weight in weighted)
        for edits, weight in weighted:
            for slot, uses in Counter(edits).items():
                expected[slot] += uses * weight / total

    texts = [text for pair in pairs for text in pair]
    symbols = transducer.symbols_of(np.array([*map(ord, "".join(texts))], np.uint32), ALPHABET)
    counts = np.zeros_like(factors)
    transducer.count_edits(symbols, np.cumsum([0, *map(len, texts)]), factors, letters, counts)
    assert counts == pytest.approx(expected)
