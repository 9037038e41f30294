"""The rows of an update's new file that the master list has taken in before.

A near-empty row scores too low even against itself, so the scores alone would add it again every month.
And a row that was merged with others may fit the result less well than it fitted them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from linkwright.core.pairs import NO_PAIRS, Pairs, ranges
from linkwright.core.scope import SOURCE_NAMES
from linkwright.core.scores import DOUBTFUL_FROM, Scores
from linkwright.merge.columns import AS_OF, MergedColumn, merged_columns
from linkwright.merge.counted_rows import CountedRows
from linkwright.merge.distinct_values import SEPARATOR
from linkwright.sources.fingerprints import hash_cells
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.update.holdings import holds_new_file

MAX_MASTERS_PER_VALUE = 20  # A value that more master rows have says little about which one is meant.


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


def returning_rows(
    inputs: Inputs, spec: Spec, scores: Scores, level: float, forbidden: Callable[[Pairs], np.ndarray]
) -> Pairs:
    """Pair each returning row with its master row. `forbidden` marks the pairs that a rule keeps apart."""
    if spec.kind != "update":
        return NO_PAIRS
    known = _plainly_returning(inputs, spec)
    held = holds_new_file(inputs, spec)
    if held or 2 * len(known) > inputs.scope.sizes[1]:
        others = np.setdiff1d(np.arange(inputs.scope.sizes[0], inputs.scope.rows), known.right)
        known |= _merged_earlier(inputs, spec, scores, level, forbidden, others, held=held)
    return known[~forbidden(known)]


def _plainly_returning(inputs: Inputs, spec: Spec) -> Pairs:
    """Return pairs of a new row and a master row that has the very same cells, or its id and most of them.

    A master row that lists the new row among those of its totals goes before either.
    """
    master_of = _identical_masters(inputs, spec)
    if by_id := lasting_ids(inputs, spec):
        alike = (by_id.agreeing > by_id.differing) | (by_id.differing == 0)
        alike &= master_of[by_id.new] < 0
        master_of[by_id.new[alike]] = by_id.master[alike]
    if counted := CountedRows.of(inputs, spec, merged_columns(inputs, spec)):
        holders = counted.holders()
        master_of[holders.right] = holders.left
    new = np.flatnonzero(master_of >= 0)
    return Pairs.of(master_of[new], new)


def _merged_earlier(
    inputs: Inputs,
    spec: Spec,
    scores: Scores,
    level: float,
    forbidden: Callable[[Pairs], np.ndarray],
    new: np.ndarray,
    *,
    held: bool,
) -> Pairs:
    """Pair rows of a file that mostly or wholly returns with the master rows that they were merged into.

    If the list has `held` this very file, each row has one, and the best fit is taken. Otherwise the row
    may be someone new, so its master row must be a likely match that has all its values.
    """
    master_rows, hashes = inputs.scope.sizes[0], _cell_hashes(inputs, spec)
    scored = (scores.left < master_rows) & np.isin(scores.right, new)
    if not held:
        # An id of its own is a sign of someone new, which only a link outweighs.
        scored &= scores.score >= (level if spec.id_b else min(level, DOUBTFUL_FROM))
    kept = Pairs(scores.left[scored], scores.right[scored])
    pairs = kept | _sharing_a_value(hashes, new, master_rows) if held else kept
    score = np.zeros(len(pairs))
    score[np.searchsorted(pairs.keys, kept.keys)] = scores.score[scored]
    agreeing, differing, only_new = _compared(hashes, pairs.left, pairs.right)
    possible = ~forbidden(pairs) & ~inputs.different.contains(pairs.left, pairs.right)
    if not held:
        possible &= differing + only_new == 0
    # Merging fills blanks, so a master row that lacks one of the row's cells is the least likely to hold it.
    best_first = np.lexsort((-score, -agreeing, score < level, only_new))
    best_first = best_first[possible[best_first]]
    return pairs[np.sort(best_first[np.unique(pairs.right[best_first], return_index=True)[1]])]


def lasting_ids(inputs: Inputs, spec: Spec) -> IdMatches | None:
    """Return the rows that match by id, or None unless the new file's ids mean what they meant before.

    Some exports number their rows afresh each time. That shows as master rows and new rows that share an
    id and little else. After a merge the master has an id column for each file, and any may be meant.
    """
    if not spec.id_b:
        return None
    suffixes = ["", *(f"_{name}" for name in SOURCE_NAMES)]
    holders = filter(None, (inputs.tables[0].find(spec.id_b + suffix) for suffix in suffixes))
    found = [_id_matches(inputs, spec, holder) for holder in holders]
    best = max(found, key=lambda matches: (matches.resembling, len(matches.new)), default=None)
    if best is None or (len(best.new) and 2 * best.resembling <= len(best.new)):
        return None
    return best


def _id_matches(inputs: Inputs, spec: Spec, holder: str) -> IdMatches:
    master_rows = inputs.scope.sizes[0]
    listed = pc.split_pattern(inputs.tables[0].column(holder).combine_chunks(), SEPARATOR)
    held = pc.utf8_trim_whitespace(listed.flatten())
    place = pc.index_in(held, pc.utf8_trim_whitespace(inputs.ids[master_rows:])).fill_null(-1).to_numpy()
    master, new = pc.list_parent_indices(listed).to_numpy()[place >= 0], master_rows + place[place >= 0]
    only_holder = np.bincount(new)[new] == 1
    master, new = master[only_holder], new[only_holder]
    agreeing, differing, _ = _compared(_cell_hashes(inputs, spec), master, new)
    return IdMatches(master, new, agreeing, differing)


def _cell_hashes(inputs: Inputs, spec: Spec) -> list[np.ndarray]:
    """Hash every row's cell in each column that both files have, ids aside. An empty cell gives 0."""
    shared = [column for column in _columns(inputs, spec) if all(column.names) and not column.holds_ids]
    return [hash_cells(pc.utf8_lower(column.cells(inputs)), column.name) for column in shared]


def _compared(hashes: list[np.ndarray], master: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Count the cells that agree, that differ, and that only the new row fills, in shape (3, pairs)."""
    counts = np.zeros((3, len(new)), np.int32)
    for column in hashes:
        old, now = column[master], column[new]
        counts += np.array([old == now, (old != now) & (old != 0), old == 0]) & (now != 0)
    return counts


def _sharing_a_value(hashes: list[np.ndarray], new: np.ndarray, master_rows: int) -> Pairs:
    """Pair these new rows with the master rows that have one of their rarer values."""
    found = NO_PAIRS
    for column in hashes:
        masters = np.argsort(column[:master_rows])
        first, end = (np.searchsorted(column[masters], column[new], side) for side in ("left", "right"))
        counts = np.where((column[new] != 0) & (end - first <= MAX_MASTERS_PER_VALUE), end - first, 0)
        found |= Pairs.of(masters[ranges(first, counts)], new.repeat(counts))
    return found


def _identical_masters(inputs: Inputs, spec: Spec) -> np.ndarray:
    """Return, for each row, a master row with the very same cells if it is new and has one, or else -1.

    Where several master rows are identical, the new file's copies go to one each.
    """
    master_rows = inputs.scope.sizes[0]
    content = np.zeros(inputs.scope.rows, np.uint64)
    for column in _columns(inputs, spec):
        content += hash_cells(column.cells(inputs), column.name)
    masters, new = (
        np.argsort(content[:master_rows], kind="stable"),
        np.argsort(content[master_rows:], kind="stable"),
    )
    in_master, in_new = content[masters], content[master_rows + new]
    first = np.searchsorted(in_master, in_new)
    copies = np.searchsorted(in_master, in_new, side="right") - first
    turn = np.arange(len(new)) - np.searchsorted(in_new, in_new)
    found = copies > 0
    master_of = np.full(inputs.scope.rows, -1)
    master_of[master_rows + new[found]] = masters[first[found] + turn[found] % copies[found]]
    return master_of


def _columns(inputs: Inputs, spec: Spec) -> list[MergedColumn]:
    """Return the merged list's columns, without those that merging itself added to the master."""

    def is_added(column: MergedColumn) -> bool:
        return not column.names[1] and (
            column.name.startswith(("reviewed_by", "reviewed_at")) or AS_OF in column.name
        )

    return [column for column in merged_columns(inputs, spec.replace(merge_rules={})) if not is_added(column)]
