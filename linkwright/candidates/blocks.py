"""Blocks of rows within which every pair is compared, and the limit on how many pairs that may be."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkwright.core.keys import packed
from linkwright.core.pairs import Pairs, pair_keys, ranges
from linkwright.core.scope import Scope
from linkwright.errors import InputError

MAX_PAIRS = 50_000_000  # Listing and sorting this many takes about 2 GB.
_MEMBERS_AT_ONCE = 2_000


class TooManyPairs(InputError):
    def __init__(self, count: int, cure: str) -> None:
        super().__init__(
            f"This way of choosing pairs would list {count:,} pairs or more, "
            f"and the limit is {MAX_PAIRS:,}. {cure}"
        )


def check_count(count: int, cure: str) -> None:
    if count > MAX_PAIRS:
        raise TooManyPairs(count, cure)


@dataclass(frozen=True)
class Block:
    key: str  # What the rows were grouped by, as the user would type it.
    value: str  # What they share.
    rows: int
    pairs: int


@dataclass(frozen=True)
class Blocks:
    """Row `rows[i]` is in block `blocks[i]`. Sorted by block, then row. A row may be in several blocks."""

    key: str
    scope: Scope
    rows: np.ndarray
    blocks: np.ndarray
    value_of: Callable[[int, int], str]  # Given a block's number and its first row.

    @classmethod
    def of(
        cls, key: str, scope: Scope, rows: np.ndarray, blocks: np.ndarray, value_of: Callable[[int, int], str]
    ) -> "Blocks":
        """Gather members in any order. Blocks are numbered from 0, and a negative number is no block."""
        members = np.sort(packed(blocks, rows)[blocks >= 0])
        return cls(key, scope, members.astype(np.int32), (members >> 32).astype(np.int32), value_of)

    @cached_property
    def pair_counts(self) -> np.ndarray:
        return pairs_in_blocks(self.scope, self.rows, self.blocks)

    def largest(self, count: int) -> list[Block]:
        """Return the blocks that make the most pairs."""
        top = np.argsort(-self.pair_counts, kind="stable")[:count]
        top = top[self.pair_counts[top] > 0]
        found = []
        for block in top.tolist():
            start, end = np.searchsorted(self.blocks, [block, block + 1]).tolist()
            value = self.value_of(block, int(self.rows[start]))
            found.append(Block(self.key, value, end - start, int(self.pair_counts[block])))
        return found

    def pair_keys(self) -> Iterator[np.ndarray]:
        """Yield the keys of the pairs in scope within each block, some at a time."""
        # A block lists its members source by source. A member's partners run to the end of the block, from
        # the next member if pairs within its source are in scope, and otherwise from the next source.
        source = self.scope.source[self.rows]
        ends = np.cumsum(np.bincount(self.blocks))[self.blocks]
        starts = np.arange(1, len(self.rows) + 1)
        if not all(self.scope.within):
            block_and_source = self.blocks.astype(np.int64) * len(self.scope.sizes) + source
            next_source = np.searchsorted(block_and_source, block_and_source, "right")
            starts = np.where(np.array(self.scope.within)[source], starts, next_source)
        paired = np.flatnonzero(ends > starts)
        for first in range(0, len(paired), _MEMBERS_AT_ONCE):
            members = paired[first : first + _MEMBERS_AT_ONCE]
            counts = ends[members] - starts[members]
            yield pair_keys(self.rows[members].repeat(counts), self.rows[ranges(starts[members], counts)])


def pairs_in_blocks(scope: Scope, rows: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Return how many pairs in scope each block holds."""
    count, source = int(blocks.max(initial=-1)) + 1, scope.source[rows]
    members = [np.bincount(blocks[source == own], minlength=count) for own in range(len(scope.sizes))]
    return scope.pairs_among(np.array(members))


def pairs_within(groupings: Iterable[Blocks], cure: str) -> Pairs:
    """Return every pair that shares a block. Pairs are counted first, once for each block that they share."""
    counted, total = [], 0
    for blocks in groupings:
        counted.append(blocks)
        total += int(blocks.pair_counts.sum())
        if total > MAX_PAIRS:
            [top] = blocks.largest(1)
            raise TooManyPairs(
                total, f"{top.rows:,} rows are in the block {top.value!r} of {top.key}. {cure}"
            )
    keys, filled = np.empty(total, np.int64), 0
    for blocks in counted:
        for some in blocks.pair_keys():
            keys[filled : filled + len(some)] = some
            filled += len(some)
    return Pairs.from_keys(keys)
