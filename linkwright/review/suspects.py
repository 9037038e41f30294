"""Entities that may well be two: those that hold two different identifiers, and very large ones."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import OSA

from linkwright.candidates.key_values import Key
from linkwright.core.components import components
from linkwright.core.groups import Groups
from linkwright.core.scores import Scores
from linkwright.decide.classify import Decided
from linkwright.evaluate.costs import LINK
from linkwright.rules.placeholders import find_placeholders
from linkwright.schema import type_named
from linkwright.schema.meanings import Meaning
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec

MAX_SUSPECTS = 200  # Of each kind, the largest first. More follow as these are answered.
VERY_LARGE = "very large"
_MIN_LARGE_ROWS, _MIN_LARGE_RATIO = 20, 10  # The ratio is to the median entity of two rows or more.
_CERTAIN = 0.999  # A large entity that such links hold together is only a busy customer.
_MAX_SLIPS = 2  # Identifiers as close as this are one, mistyped.
# Where more of the entities with two identifiers have different ones, the column numbers orders or visits.
_MAX_CONFLICTING = 0.25


@dataclass(frozen=True)
class Suspect:
    entity: int
    why: str
    pair: int  # The position of a link between its two sides.
    sides: tuple[np.ndarray, np.ndarray]  # Their rows, led by that link's left row and by its right row.


def suspects(inputs: Inputs, spec: Spec, scores: Scores, decided: Decided) -> list[Suspect]:
    """Return the suspect entities, each cut in two, but for those that a reviewer has spoken for."""
    entity = decided.entity[decided.left]
    is_inside = entity == decided.entity[decided.right]
    is_open = decided.sizes > 1
    is_open[entity[is_inside & (decided.review >= 0)]] = False
    if not is_open.any():
        return []
    inside = np.flatnonzero(is_inside & (decided.decision == LINK))
    links = Groups.of(entity[inside], len(is_open))
    own = scores.score if scores.probability is None else scores.probability

    def links_of(number: int) -> np.ndarray:
        return inside[links.rows(number)]

    found: dict[int, Suspect | None] = {}
    for column in spec.columns:
        if type_named(column.kind).meaning is Meaning.IDENTIFIER:
            for number, side in _with_two_identifiers(inputs, spec, column, decided, is_open):
                why = f"two values of {column.label}"
                found.setdefault(number, _cut(decided, number, side, links_of(number), why))
    min_rows = max(_MIN_LARGE_ROWS, _MIN_LARGE_RATIO * np.median(decided.sizes[decided.sizes > 1]))
    for number in _largest(decided, np.flatnonzero(is_open & (decided.sizes >= min_rows))):
        pairs = links_of(number)
        if number not in found and len(pairs):
            side = _beyond_weakest_link(decided, number, pairs, np.nan_to_num(own[pairs]))
            found[number] = _cut(decided, number, side, pairs, VERY_LARGE)
    return [each for each in found.values() if each]


def _largest(decided: Decided, entities: np.ndarray) -> list[int]:
    first_rank = decided.rank[decided.members[decided.starts[entities]]]
    return entities[np.lexsort((first_rank, -decided.sizes[entities]))][:MAX_SUSPECTS].tolist()


def _rows(decided: Decided, entity: int) -> np.ndarray:
    return decided.members[decided.starts[entity] :][: decided.sizes[entity]]


def _with_two_identifiers(
    inputs: Inputs, spec: Spec, column: Column, decided: Decided, is_open: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each such entity with the rows whose identifier is far from its commonest."""
    key = Key.whole(inputs, column).blanked(find_placeholders(inputs, spec, column).rows)
    rows, count = np.flatnonzero(key.filled), len(is_open)
    entity, codes = decided.entity[rows], key.codes[rows]
    any_one = np.zeros(count, codes.dtype)
    any_one[entity] = codes
    differs = np.flatnonzero(codes != any_one[entity])
    values = key.values.arrow()
    ones, others = values.take(codes[differs]).to_pylist(), values.take(any_one[entity[differs]]).to_pylist()
    is_far = np.array([OSA.distance(*both) > _MAX_SLIPS for both in zip(ones, others, strict=True)], bool)
    conflicting = np.unique(entity[differs[is_far]])
    if len(conflicting) > max(_MAX_CONFLICTING * np.sum(np.bincount(entity) > 1), 2):
        return
    for number in _largest(decided, conflicting[is_open[conflicting]]):
        members = _rows(decided, number)
        members = members[key.codes[members] > 0]
        held, counts = np.unique(key.codes[members], return_counts=True)
        commonest = values[int(held[np.argmax(counts)])].as_py()
        far = [code for code in held.tolist() if OSA.distance(values[code].as_py(), commonest) > _MAX_SLIPS]
        yield number, members[np.isin(key.codes[members], far)]


def _beyond_weakest_link(
    decided: Decided, entity: int, pairs: np.ndarray, strength: np.ndarray
) -> np.ndarray:
    """Return the largest part of an entity that falls off first as its links are cut, the weakest first."""
    members = np.sort(_rows(decided, entity))
    left, right = members.searchsorted(decided.left[pairs]), members.searchsorted(decided.right[pairs])

    def parts_above(level: float) -> np.ndarray:
        return components(len(members), left[strength > level], right[strength > level])

    levels = np.unique(strength[strength < _CERTAIN]).tolist()
    # The lowest level at which some row is no longer in the first row's part, by binary search.
    breaking = bisect_left(levels, True, key=lambda level: bool(parts_above(level).any()))
    if breaking == len(levels):
        return members[:0]
    part = parts_above(levels[breaking])
    return members[part == np.argsort(-np.bincount(part), kind="stable")[1]]


def _cut(decided: Decided, entity: int, side: np.ndarray, pairs: np.ndarray, why: str) -> Suspect | None:
    """Return the entity as `side` and the rest, or None if no link lies between those."""
    has_left, has_right = np.isin(decided.left[pairs], side), np.isin(decided.right[pairs], side)
    across = pairs[has_left != has_right]
    if not len(across):
        return None
    pair = int(across[np.argmin(decided.score[across])])
    members = _rows(decided, entity)
    is_in_side = np.isin(members, side)
    one, other = (
        np.r_[row, members[(is_in_side == (row in side)) & (members != row)]]
        for row in (decided.left[pair], decided.right[pair])
    )
    return Suspect(entity, why, pair, (one, other))
