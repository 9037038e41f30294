"""Q-gram indexing (Baxter, Christen and Churches): a value's blocks are its q-grams with a few left out."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from linkwright.candidates.blocker import CHOOSING, LARGEST, by_blocks
from linkwright.candidates.blocks import Blocks
from linkwright.candidates.key_values import Key, keys_parameter, read_keys
from linkwright.core.pairs import ranges
from linkwright.core.scope import Scope
from linkwright.declarations import Parameter, Settings
from linkwright.errors import InputError
from linkwright.metrics.metric import ROUNDING
from linkwright.metrics.qgram import Q
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column

MAX_LISTS = 50_000_000  # For one key. Sorting them takes about 1.5 GB.
MAX_LISTS_PER_VALUE = 10_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, as in Fibonacci hashing.


def _blocks(
    inputs: Inputs, columns: tuple[Column, ...], settings: Settings, progress: Progress
) -> Iterator[Blocks]:
    keys = read_keys(inputs, columns, settings["keys"])
    for index, key in enumerate(keys):
        progress.advance(index / len(keys), CHOOSING)
        start = Key.of(key.label, pc.utf8_slice_codeunits(key.texts, 0, settings["length"]), key.codes)
        yield _by_gram_lists(start, inputs.scope, settings)


def _mixed(hashes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    hashes = (hashes ^ numbers) * _MULTIPLIER
    return hashes ^ hashes >> np.uint64(29)


def _gram_lists(key: Key, q: int, share: float) -> tuple[np.ndarray, np.ndarray]:
    """A 64-bit hash of each sub-list of each value's q-grams, and which value it is of."""
    gram_counts = np.maximum(pc.utf8_length(key.texts).to_numpy() - q + 1, 1)
    sizes = {k: range(max(int(k * share + ROUNDING), 1), k + 1) for k in np.unique(gram_counts).tolist()}
    lists = {k: sum(math.comb(k, size) for size in sizes[k]) for k in sizes}
    total = sum(lists[k] * int(np.count_nonzero(gram_counts == k)) for k in sizes)
    if total > MAX_LISTS or max(lists.values(), default=0) > MAX_LISTS_PER_VALUE:
        raise InputError(
            f"The q-gram index of {key.label} would hold {total:,} lists, and the limit is {MAX_LISTS:,}, or "
            f"{MAX_LISTS_PER_VALUE:,} for one value. Raise share or lower length."
        )
    hashes, owners, filled = np.empty(total, np.uint64), np.empty(total, np.int32), 0
    for k in sizes:
        values = np.flatnonzero(gram_counts == k)
        letters = np.array(key.texts.take(values).to_pylist(), f"U{k + q - 1}").view(np.uint32)
        letters = letters.reshape(len(values), -1).T
        grams = np.full((k, len(values)), _MULTIPLIER)
        for offset in range(q):
            grams = _mixed(grams, letters[offset : offset + k])
        for kept in (kept for size in sizes[k] for kept in combinations(range(k), size)):
            hashed = np.full(len(values), _MULTIPLIER)
            for position in kept:
                hashed = _mixed(hashed, grams[position])
            hashes[filled : filled + len(values)], owners[filled : filled + len(values)] = hashed, values
            filled += len(values)
    return hashes, owners


def _by_gram_lists(key: Key, scope: Scope, settings: Settings) -> Blocks:
    counts = key.counts
    hashes, values = _gram_lists(key, settings["q"], settings["share"])
    order = np.argsort(hashes)
    hashes, values = hashes[order], values[order]
    # Nearly every list belongs to one value alone. Blocks of a single value are added back below.
    fresh = np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]
    alone = fresh & np.roll(fresh, -1)
    own = np.zeros(len(counts), bool)
    own[values[alone]] = True
    members = np.concatenate([np.cumsum(fresh[~alone]), len(hashes) + 1 + np.flatnonzero(own)]) << 32
    members = np.sort(members | np.concatenate([values[~alone], np.flatnonzero(own)]))
    members = members[np.diff(members, prepend=-1) != 0]
    values, blocks = members.astype(np.int32), np.cumsum(np.diff(members >> 32, prepend=-1) != 0) - 1
    # Similar values share dozens of lists, and one block for each set of values is enough.
    signatures = np.zeros(blocks.max(initial=-1) + 1, np.uint64)
    np.add.at(
        signatures,
        blocks,
        np.random.default_rng(0).integers(2**63, size=len(counts), dtype=np.uint64)[values],
    )
    sizes = np.bincount(blocks, counts[values])
    fitting = np.flatnonzero((sizes > 1) & (sizes <= settings["largest"]))
    wanted = fitting[np.unique(signatures[fitting], return_index=True)[1]]
    numbers = np.full(len(signatures), -1)
    numbers[wanted] = np.arange(len(wanted))
    blocks = numbers[blocks]
    values, blocks = values[blocks >= 0], blocks[blocks >= 0]
    by_value = np.argsort(key.codes)[len(key.codes) - counts.sum() :]
    rows = by_value[ranges((np.cumsum(counts) - counts)[values], counts[values])]
    return Blocks.of(
        key.label, scope, rows, blocks.repeat(counts[values]), lambda _, row: f"like {key.of_row(row)}"
    )


QGRAM = by_blocks(
    "qgram",
    "Q-gram index",
    "Compares rows whose values share most of their short runs of letters, which forgives a typo anywhere.",
    _blocks,
    keys_parameter("each compared column"),
    Q,
    Parameter("share", float, 0.8, "The share of a value's grams that a list keeps, rounded down.", 0.1, 1),
    Parameter("length", int, 10, "How many of a value's first characters are used.", 1, 100),
    LARGEST,
    cure="Raise share, lower largest, or use fewer keys.",
)
