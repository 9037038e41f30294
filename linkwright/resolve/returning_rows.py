"""The rows of an update's new file that the master list has taken in before.

A near-empty row scores too low even against itself, so the scores alone would add it again every month.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from linkwright.inputs import Inputs
from linkwright.pairs import NO_PAIRS, Pairs
from linkwright.resolve.distinct_values import SEPARATOR
from linkwright.resolve.fingerprints import hash_cells
from linkwright.resolve.merged_columns import AS_OF, MergedColumn, merged_columns
from linkwright.spec import Spec


@dataclass(frozen=True)
class IdMatches:
    """The new rows whose id one master row holds, and how many cells that both fill agree and differ."""

    master: np.ndarray
    new: np.ndarray
    agreeing: np.ndarray
    differing: np.ndarray

    @property
    def resembling(self) -> int:
        return int(np.count_nonzero(self.agreeing >= self.differing))


def returning_rows(inputs: Inputs, spec: Spec) -> Pairs:
    """Pairs of a new row and a master row that has the very same cells, or its id and most of them."""
    if spec.kind != "update":
        return NO_PAIRS
    master_of = _identical_masters(inputs, spec)
    if by_id := lasting_ids(inputs, spec):
        alike = (by_id.agreeing > by_id.differing) | (by_id.differing == 0)
        alike &= master_of[by_id.new] < 0
        master_of[by_id.new[alike]] = by_id.master[alike]
    new = np.flatnonzero(master_of >= 0)
    return Pairs.of(master_of[new], new)


def lasting_ids(inputs: Inputs, spec: Spec) -> IdMatches | None:
    """None unless the new file's ids mean what they meant before.

    Some exports number their rows afresh each time. That shows as master rows and new rows that share an
    id and little else. After a merge of two files the master has two id columns, and either may be meant.
    """
    if not spec.id_b:
        return None
    holders = filter(None, (inputs.a.find(spec.id_b + suffix) for suffix in ("", "_a", "_b")))
    found = [_id_matches(inputs, spec, holder) for holder in holders]
    best = max(found, key=lambda matches: (matches.resembling, len(matches.new)), default=None)
    if best is None or (len(best.new) and 2 * best.resembling <= len(best.new)):
        return None
    return best


def _id_matches(inputs: Inputs, spec: Spec, holder: str) -> IdMatches:
    rows_a = inputs.scope.rows_a
    listed = pc.split_pattern(inputs.a.column(holder).combine_chunks(), SEPARATOR)
    held = pc.utf8_trim_whitespace(listed.flatten())
    place = pc.index_in(held, pc.utf8_trim_whitespace(inputs.ids[rows_a:])).fill_null(-1).to_numpy()
    master, new = pc.list_parent_indices(listed).to_numpy()[place >= 0], rows_a + place[place >= 0]
    only_holder = np.bincount(new)[new] == 1
    master, new = master[only_holder], new[only_holder]
    agreeing, differing = np.zeros((2, len(new)), np.int64)
    for column in _columns(inputs, spec):
        if column.holds_ids or not (column.a and column.b):
            continue
        cells = column.cells(inputs)
        old, now = (hash_cells(pc.utf8_lower(cells.take(rows)), column.name) for rows in (master, new))
        both_filled = (old != 0) & (now != 0)
        agreeing += both_filled & (old == now)
        differing += both_filled & (old != now)
    return IdMatches(master, new, agreeing, differing)


def _identical_masters(inputs: Inputs, spec: Spec) -> np.ndarray:
    """For each row, a master row with the very same cells if it is new and there is one, or else -1.

    Where several master rows are identical, the new file's copies go to one each.
    """
    rows_a = inputs.scope.rows_a
    content = np.zeros(inputs.scope.rows, np.uint64)
    for column in _columns(inputs, spec):
        content += hash_cells(column.cells(inputs), column.name)
    masters, new = np.argsort(content[:rows_a], kind="stable"), np.argsort(content[rows_a:], kind="stable")
    in_master, in_new = content[masters], content[rows_a + new]
    first = np.searchsorted(in_master, in_new)
    copies = np.searchsorted(in_master, in_new, side="right") - first
    turn = np.arange(len(new)) - np.searchsorted(in_new, in_new)
    found = copies > 0
    master_of = np.full(inputs.scope.rows, -1)
    master_of[rows_a + new[found]] = masters[first[found] + turn[found] % copies[found]]
    return master_of


def _columns(inputs: Inputs, spec: Spec) -> list[MergedColumn]:
    """The merged list's columns, without those that merging itself added to the master."""

    def is_added(column: MergedColumn) -> bool:
        return not column.b and (
            column.name.startswith(("reviewed_by", "reviewed_at")) or AS_OF in column.name
        )

    return [column for column in merged_columns(inputs, spec.replace(merge_rules={})) if not is_added(column)]
