"""Each compiled loop of `core` and `sources` gives what a plain version of it does."""

import hashlib
import random
from itertools import combinations, product

import numpy as np
import pyarrow as pa
import pytest

from linkwright.core.components import components
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.groups import Groups
from linkwright.core.hashing import hash_rows, number_distinct, order_of
from linkwright.core.pairs import Pairs, pair_keys
from linkwright.core.strings import Strings
from linkwright.sources.fingerprints import hash_cells

TEXTS = ["", " ", "a", " Ann\t", "Zoë Иванова", "0123456789" * 9]


def fnv(data, value):
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def plain_hash(data):
    value = fnv(data, 0xCBF29CE484222325)
    value = (value ^ value >> 32) * 0x9E3779B97F4A7C15 % 2**64
    return value ^ value >> 29


def plain_fingerprint(text, salt):
    data = text.encode().strip(bytes(range(33)))
    if not data:
        return 0
    value = fnv(data, int.from_bytes(hashlib.blake2b(salt.encode(), digest_size=8).digest()))
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
    return value ^ value >> 31


@pytest.mark.parametrize(("first", "last"), [(0, 2**31), (0, 3), (-4, 2**31), (2, 5)])
def test_hashes_of_strings(first, last):
    pieces = [text.encode()[first:last] for text in TEXTS[1:]]
    found = Strings.of(pa.array(TEXTS, pa.large_string())[1:]).hashes(first, last)
    assert found.tolist() == [plain_hash(piece) if piece else 0 for piece in pieces]


def test_fingerprints_of_cells():
    cells = pa.array(TEXTS, pa.large_string())
    found = hash_cells(pa.chunked_array([cells[:2], cells[:0], cells[2:]]), "name")
    assert found.tolist() == [plain_fingerprint(text, "name") for text in TEXTS]


@pytest.mark.parametrize("seed", range(5))
def test_components(seed):
    left, right = np.random.default_rng(seed).integers(40, size=(2, 30))
    first = list(range(40))
    for one, other in zip(left, right, strict=True):
        low, high = sorted((first[one], first[other]))
        first = [low if each == high else each for each in first]
    assert components(40, left, right).tolist() == first


@pytest.mark.parametrize("max_rows", [2, 3, 100])
def test_crossing_groups(max_rows):
    group = random.Random(0).choices(range(4), k=20)
    crossed = [(0, 1), (2, 2), (3, 0), (1, 4)]

    def spread(number):
        rows = [row for row in range(20) if group[row] == number]
        count = min(len(rows), max_rows)
        return [rows[turn * len(rows) // count] for turn in range(count)]

    expected = []
    for origin, (one, other) in enumerate(crossed):
        pairs = combinations(spread(one), 2) if one == other else product(spread(one), spread(other))
        expected += [(*pair, origin) for pair in pairs]
    found = Groups.of(np.array(group), 5).cross(*np.array(crossed).T, max_rows)
    assert list(zip(*found, strict=True)) == expected


def test_hashes_of_rows():
    columns = np.random.default_rng(0).integers(2**31, size=(3, 5))
    expected = []
    for value, *others in columns.T.tolist():
        for other in others:
            value = ((value ^ value >> 31) * 0xBF58476D1CE4E5B9 + other) % 2**64
            value = (value ^ value >> 29) * 0x94D049BB133111EB % 2**64
        expected.append(value)
    assert hash_rows(columns).tolist() == expected


@pytest.mark.parametrize(("count", "kinds"), [(0, 1), (1, 1), (10, 1000), (300, 7), (3000, 2000)])
def test_numbering_distinct_keys(count, kinds):
    keys = (np.random.default_rng(0).integers(kinds, size=count).astype(np.uint64) << np.uint64(40)).tolist()
    distinct = list(dict.fromkeys(keys))
    numbers, firsts = number_distinct(np.array(keys, np.uint64))
    assert numbers.tolist() == [distinct.index(key) for key in keys]
    assert firsts.tolist() == [keys.index(key) for key in distinct]


def test_a_column_of_some_rows_numbers_its_values_as_they_first_appear():
    column = EncodedColumn.of(pa.array(["b", "", "a", "b", "c"], pa.large_string())).take(
        np.array([4, 1, 0, 3])
    )
    assert (column.texts, column.codes.tolist()) == (["", "c", "b"], [1, 0, 2, 2])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("in_order", [True, False])
def test_finding_pairs_among_others(seed, in_order):
    left, right, one, other = np.random.default_rng(seed).integers(30, size=(4, 100 * seed))
    listed = sorted({(min(pair), max(pair)) for pair in zip(left, right, strict=True) if pair[0] != pair[1]})
    order = np.argsort(pair_keys(one, other)) if in_order else slice(None)
    wanted = [(min(pair), max(pair)) for pair in zip(one[order], other[order], strict=True)]
    found = Pairs.of(left, right).places(one[order], other[order])
    assert found.tolist() == [listed.index(pair) if pair in listed else -1 for pair in wanted]


def test_the_union_of_sorted_keys():
    runs = [np.sort(pair_keys(*rows)) for rows in np.random.default_rng(0).integers(100_000, size=(3, 2, 50))]
    found = Pairs.from_sorted_keys([*runs, runs[0][:0], runs[1]], 100_000)
    assert found.keys.tolist() == sorted({key for run in runs for key in run.tolist()})


@pytest.mark.parametrize("count", [0, 1, 2, 1000])
@pytest.mark.parametrize("bits", [3, 12, 64])
def test_the_order_of_hashes_is_that_of_a_stable_sort(count, bits):
    hashes = np.random.default_rng(0).integers(2**bits, size=count, dtype=np.uint64)
    assert order_of(hashes).tolist() == sorted(range(count), key=hashes.tolist().__getitem__)
