"""Suffix-array blocking (Aizawa and Oyama): rows are compared if their keys end alike, and few others do."""

import numpy as np
import pyarrow.compute as pc

from linkwright.candidates.blocker import LARGEST, by_blocks, by_each_key
from linkwright.candidates.blocks import Blocks
from linkwright.candidates.key_values import Key, keys_parameter
from linkwright.core.scope import Scope
from linkwright.declarations import Parameter, Settings

_MAX_SUFFIX_LENGTH = 200


def _by_suffix(key: Key, scope: Scope, settings: Settings) -> Blocks:
    """Return a block for each suffix that is some value's shortest with at most `largest` rows.

    A longer suffix's block lies within a shorter one's, so it would add no pair.
    """
    values, counts = key.values.arrow(), key.counts()
    lengths = pc.utf8_length(values).to_numpy()
    block_of, suffix_length = np.full(key.size, -1), np.zeros(key.size, int)
    waiting, numbered = np.flatnonzero(counts), 0
    for length in range(settings["shortest"], _MAX_SUFFIX_LENGTH + 1):
        if not len(waiting):
            break
        suffixes = pc.utf8_slice_codeunits(values.take(waiting), -length).dictionary_encode()
        blocks = suffixes.indices.to_numpy()
        fits = np.bincount(blocks, counts[waiting])[blocks] <= settings["largest"]
        block_of[waiting[fits]], suffix_length[waiting[fits]] = numbered + blocks[fits], length
        numbered += len(suffixes.dictionary)
        waiting = waiting[~fits & (lengths[waiting] > length)]

    def suffix(block: int, row: int) -> str:
        return "…" + key.of_row(row)[-suffix_length[key.codes[row]] :]

    return Blocks.of(key.label, scope, np.arange(scope.rows), block_of[key.codes], suffix)


SUFFIX_ARRAY = by_blocks(
    "suffix-array",
    "Suffix array",
    "Compares rows whose values have the same rare ending, which forgives errors near the start.",
    by_each_key(_by_suffix),
    keys_parameter("each compared column"),
    Parameter("shortest", int, 4, "The fewest characters in an ending.", 1, _MAX_SUFFIX_LENGTH),
    LARGEST,
    cure="Lower largest, or use fewer keys.",
)
