"""Choosing pairs with no settings: learned blocking keys, and nearest texts for the names of things."""

from typing import Any

import numpy as np

from linkwright.candidates.blocker import Blocker
from linkwright.candidates.learned_keys import keyed_pairs
from linkwright.candidates.neighbours import nearest_pairs
from linkwright.core.groups import Groups
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope
from linkwright.core.spill import set_aside
from linkwright.encode.encoded import Encoded, encode
from linkwright.progress import SILENT, Progress
from linkwright.schema.schema import Schema, choose_columns
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec

_FEW_PAIRS = 60_000  # So few that all are compared.
_SPARE_PAIRS = 1_000_000  # About half a second's comparing, which any job can afford.
_PER_ROW = (2.5, 60)  # The fewest and most non-matches for each row.
_MAX_KEYS = 24
_NEAREST = 20
_MAX_COPIES = 100  # Of identical rows, when pairs of the rows themselves are wanted.


def non_matches_per_row(rows: int) -> float:
    """Return how many pairs of non-matches the keys may bring for each row of a job."""
    return float(np.clip(_SPARE_PAIRS / rows, *_PER_ROW))


def automatic_pairs(rows: Encoded, progress: Progress = SILENT) -> Pairs:
    """Return pairs of distinct rows. Their number grows in step with the rows."""
    scope = rows.scope
    if scope.pair_count <= _FEW_PAIRS:
        return _every_pair(scope)
    per_row = non_matches_per_row(scope.rows)
    names = [field for field in rows.fields if field.role == "name" and field.vectors is not None]
    found = list(keyed_pairs(rows, per_row / (1 + 2 * bool(names)), _MAX_KEYS, progress.part(0, 0.8)))
    for field in names:
        nearest = nearest_pairs(field, scope, int(np.clip(per_row, 4, _NEAREST)))
        found += [set_aside(np.sort(keys)) for keys in nearest]
    pairs = Pairs.from_sorted_keys(found, scope.rows)
    return pairs[scope.contains(pairs.left, pairs.right)] if names else pairs


def _every_pair(scope: Scope) -> Pairs:
    one, other = np.triu_indices(len(scope.sizes))
    wanted = (one != other) | np.array(scope.within)[one]
    left, right, _ = Groups.of(scope.source, len(scope.sizes)).cross(one[wanted], other[wanted])
    return Pairs.of(left, right)


def _pairs(
    inputs: Inputs, columns: tuple[Column, ...], settings: dict[str, Any], progress: Progress
) -> Pairs:
    rows = encode(inputs, Schema(choose_columns(inputs, Spec(columns=columns))))
    distinct, copies = automatic_pairs(rows, progress), Groups.of(rows.of_row)
    repeated = np.flatnonzero(copies.sizes > 1)
    one, other = np.r_[distinct.left, repeated], np.r_[distinct.right, repeated]
    left, right, _ = copies.cross(one, other, _MAX_COPIES)
    pairs = Pairs.of(left, right)
    return pairs[inputs.scope.contains(pairs.left, pairs.right)]


AUTO = Blocker(
    name="auto",
    title="Automatic",
    help="Compares rows that share a rare combination of values, chosen from your data.",
    pairs=_pairs,
)
