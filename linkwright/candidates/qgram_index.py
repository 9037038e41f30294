"""Q-gram indexing (Baxter, Christen and Churches): a value's blocks are its q-grams with a few left out."""

import math
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from linkwright.candidates.blocker import LARGEST, by_blocks, by_each_key
from linkwright.candidates.blocks import Blocks
from linkwright.candidates.key_values import Key, keys_parameter
from linkwright.core.groups import Groups
from linkwright.core.hashing import hash_rows, mixed
from linkwright.core.keys import distinct_pairs
from linkwright.core.pairs import ranges
from linkwright.core.scope import Scope
from linkwright.declarations import Parameter, Settings
from linkwright.errors import InputError
from linkwright.metrics.metric import ROUNDING
from linkwright.metrics.qgram import Q

MAX_LISTS = 50_000_000  # For one key. Sorting them takes about 1.5 GB.
MAX_LISTS_PER_VALUE = 10_000


def _gram_lists(key: Key, q: int, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a 64-bit hash of each sub-list of each value's q-grams, and the code of its value."""
    texts, codes = key.values.arrow(), np.arange(1, key.size)
    gram_counts = np.maximum(pc.utf8_length(texts[1:]).to_numpy() - q + 1, 1)
    # The values with k grams are hashed together. Their lists keep from k × share grams up to all k.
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
        values = codes[gram_counts == k]
        padded = np.array(texts.take(values).to_pylist(), f"U{k + q - 1}")
        points = padded.view(np.uint32).reshape(len(values), -1).T  # Of shape (characters, values).
        grams = [mixed(hash_rows(points[start : start + q])) for start in range(k)]
        for size in sizes[k]:
            for kept in combinations(grams, size):
                own = slice(filled, filled + len(values))
                hashes[own], owners[own] = hash_rows(kept), values
                filled += len(values)
    return hashes, owners


def _values_by_list(hashes: np.ndarray, values: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the members of a block for each list, as value codes and ascending block numbers."""
    order = np.argsort(hashes)
    hashes, values = hashes[order], values[order]
    is_first = np.ones(len(hashes), bool)
    is_first[1:] = hashes[1:] != hashes[:-1]
    # Nearly every list belongs to one value alone, and all such lists of a value make one block.
    is_alone = is_first & np.roll(is_first, -1)
    loners = np.flatnonzero(np.bincount(values[is_alone], minlength=size))
    lists = np.concatenate([np.cumsum(is_first[~is_alone]), len(hashes) + 1 + loners])
    lists, members = distinct_pairs(lists, np.concatenate([values[~is_alone], loners]))
    return members, np.cumsum(np.diff(lists, prepend=-1) != 0) - 1


def _by_gram_lists(key: Key, scope: Scope, settings: Settings) -> Blocks:
    key = key.prefix(settings["length"])
    values, blocks = _values_by_list(*_gram_lists(key, settings["q"], settings["share"]), key.size)
    rows_of = Groups.of(key.codes, key.size)
    sizes = np.bincount(blocks, rows_of.sizes[values])
    fitting = np.flatnonzero((sizes > 1) & (sizes <= settings["largest"]))

    # Similar values share dozens of lists, and one block for each set of values is enough.
    signatures = np.zeros(len(sizes), np.uint64)
    np.add.at(signatures, blocks, mixed(values.astype(np.uint64)))
    _, firsts = np.unique(signatures[fitting], return_index=True)
    numbers = np.full(len(sizes), -1)
    numbers[fitting[firsts]] = np.arange(len(firsts))
    is_kept = numbers[blocks] >= 0
    values, blocks = values[is_kept], numbers[blocks[is_kept]]

    counts = rows_of.sizes[values]
    rows = rows_of.members[ranges(rows_of.starts[values], counts)]
    return Blocks.of(key.label, scope, rows, blocks.repeat(counts), lambda _, row: f"like {key.of_row(row)}")


QGRAM = by_blocks(
    "qgram",
    "Q-gram index",
    "Compares rows whose values share most of their short runs of letters, which forgives a typo anywhere.",
    by_each_key(_by_gram_lists),
    keys_parameter("each compared column"),
    Q,
    Parameter("share", float, 0.8, "The share of a value's grams that a list keeps, rounded down.", 0.1, 1),
    Parameter("length", int, 10, "How many of a value's first characters are used.", 1, 100),
    LARGEST,
    cure="Raise share, lower largest, or use fewer keys.",
)
