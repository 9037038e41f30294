"""Rows of a real list that may be duplicates of each other, though no truth says so.

Mutating a list shows which row each copy came from, and nothing about the list's own duplicates. A link
between look-alikes, or between their copies, is therefore neither right nor wrong.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from linkwright import pipeline
from linkwright.candidates.blocks import MAX_PAIRS
from linkwright.core.components import components
from linkwright.core.keys import equal_keys, first_with_same
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.errors import InputError
from linkwright.progress import SILENT, Progress
from linkwright.sources.fingerprints import fingerprints
from linkwright.spec import Spec
from linkwright.tables.table import Table


@dataclass(frozen=True)
class LookAlikes:
    """Two entities may be the same if they are in one group, or in two groups that are paired."""

    group: np.ndarray  # For each entity, a number below the number of entities.
    paired_groups: Pairs

    def between(self, one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the places in two arrays of entities of each pair of different ones that may be the same."""
        count, paired = len(self.group), self.paired_groups
        each = np.arange(count)
        groups_one = np.r_[each, paired.left, paired.right]
        groups_other = np.r_[each, paired.right, paired.left]
        sizes_one, sizes_other = (np.bincount(self.group[side], minlength=count) for side in (one, other))
        if (pairs := np.sum(sizes_one[groups_one] * sizes_other[groups_other])) > MAX_PAIRS:
            raise InputError(
                f"So many rows look alike that the truth would list {pairs:,} pairs, and the limit is "
                f"{MAX_PAIRS:,}. Remove the list's duplicates first, or make fewer copies."
            )
        pair, left = equal_keys(groups_one, self.group[one])
        chosen, right = equal_keys(groups_other[pair], self.group[other])
        left = left[chosen]
        differ = one[left] != other[right]
        return left[differ], right[differ]


def find_look_alikes(table: Table, id_column: str, progress: Progress = SILENT) -> LookAlikes:
    """Dedupe a table whose rows are each taken for an entity, and keep every pair that may match.

    The automatic method keeps pairs far below its cut-off. All of them count, so that a method is not
    punished for finding a duplicate which the automatic one only suspects. Identical rows always count.
    """
    spec = Spec(kind="dedupe", id_a=id_column)
    inputs = pipeline.load(spec, table)
    rows = np.arange(len(table))
    entity, suspected = rows, NO_PAIRS
    with suppress(InputError):  # A table with no column that the method can compare can still be mutated.
        decided = pipeline.run(inputs, spec, progress).decided
        entity, suspected = decided.entity, Pairs(decided.left, decided.right)
    firsts = np.r_[first_with_same(entity), first_with_same(fingerprints(inputs, spec))]
    group = components(len(rows), np.r_[rows, rows], firsts)
    return LookAlikes(group, Pairs.of(group[suspected.left], group[suspected.right]))
