"""Choosing pairs with no settings: self-chosen blocking keys, and nearest texts for the names of things."""

from typing import Any

import numpy as np

from linkwright.candidates.blocker import Blocker
from linkwright.candidates.combinations import keyed_pairs
from linkwright.candidates.neighbours import nearest_pairs
from linkwright.inputs import Inputs
from linkwright.pairs import Pairs, Scope
from linkwright.prepare.bags import Bags
from linkwright.prepare.columns import choose_columns
from linkwright.prepare.distinct import DistinctRows, distinct_rows
from linkwright.progress import SILENT, Progress
from linkwright.spec import Column, Spec

_FEW_PAIRS = 60_000  # So few that all are compared.
_SPARE_PAIRS = 1_000_000  # About half a second's comparing, which any job can afford.
_PER_ROW = (2.5, 60)  # The fewest and most chance pairs for each row.
_MOST_KEYS = 24
_NEAREST = 20
_MOST_COPIES = 100  # Of identical rows, when pairs of the rows themselves are wanted.


def automatic_pairs(rows: DistinctRows, progress: Progress = SILENT) -> Pairs:
    """Pairs of distinct rows. Their number grows in step with the rows."""
    scope = rows.scope
    if scope.pair_count <= _FEW_PAIRS:
        return _every_pair(scope)
    per_row = float(np.clip(_SPARE_PAIRS / scope.rows, *_PER_ROW))
    names = [field for field in rows.fields if field.role == "name"]
    found = []
    for keys in keyed_pairs(rows, per_row / (1 + 2 * bool(names)), _MOST_KEYS):
        found.append(keys)
        progress.advance(0.8 * len(found) / _MOST_KEYS, "Choosing pairs to compare")
    for field in names:
        found += nearest_pairs(field, scope, int(np.clip(per_row, 4, _NEAREST)))
    return Pairs.from_keys(np.concatenate([np.empty(0, np.int64), *found]))


def _every_pair(scope: Scope) -> Pairs:
    files = Bags.of((np.arange(scope.rows) >= scope.rows_a).astype(np.int32), 2)
    wanted = np.array([scope.within_a, True, scope.within_b])
    left, right, _ = files.cross(np.array([0, 0, 1])[wanted], np.array([0, 1, 1])[wanted])
    return Pairs.of(left, right)


def _pairs(
    inputs: Inputs, columns: tuple[Column, ...], settings: dict[str, Any], progress: Progress
) -> Pairs:
    rows = distinct_rows(inputs, choose_columns(inputs, Spec(columns=columns)))
    distinct, copies = automatic_pairs(rows, progress), Bags.of(rows.of_row)
    repeated = np.flatnonzero(copies.sizes > 1)
    one, other = np.r_[distinct.left, repeated], np.r_[distinct.right, repeated]
    left, right, _ = copies.cross(one, other, _MOST_COPIES)
    pairs = Pairs.of(left, right)
    return pairs[inputs.scope.contains(pairs.left, pairs.right)]


AUTO = Blocker(
    name="auto",
    title="Automatic",
    help="Compares rows that share a rare combination of values, chosen from your data.",
    pairs=_pairs,
)
