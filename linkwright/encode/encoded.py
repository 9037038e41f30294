"""A job's distinct rows, in an order that their content decides.

Everything that is learned from them is then the same however the files were sorted, and thousands of
identical rows cost no more than one.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkwright.core.hashing import hash_rows, order_of
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope
from linkwright.core.spill import set_aside
from linkwright.core.threads import in_parallel, in_turn
from linkwright.encode.fields import Field, standardise
from linkwright.encode.large_entities import counted_rows
from linkwright.encode.placeholders import anonymous_rows, without_overused, without_placeholder_names
from linkwright.encode.things import with_one_name
from linkwright.errors import InputError
from linkwright.schema.schema import Schema
from linkwright.sources.sources import Sources

MAX_FIELDS = 40  # The product of more fields' Bayes factors could overflow a float64.
_BYTES_PER_ROW = 30  # While one field is being worked on.
_SORTING_ROLES = {"surname": 0, "name": 1, "given": 2, "birth": 3, "place": 4}


@dataclass(frozen=True)
class Encoded:
    scope: Scope  # Over the distinct rows of each source.
    fields: list[Field]
    of_row: np.ndarray  # For each input row, its distinct row.
    rank: np.ndarray  # Each distinct row's place in one order over all sources. Similar rows are neighbours.
    counted: np.ndarray  # Whether each distinct row counts towards the frequencies of its values.

    def among_distinct(self, pairs: Pairs) -> Pairs:
        """Return pairs of input rows as the pairs of distinct rows that are in scope."""
        distinct = Pairs.of(self.of_row[pairs.left], self.of_row[pairs.right])
        return distinct[self.scope.contains(distinct.left, distinct.right)]


def encode(
    sources: Sources,
    schema: Schema,
    required: Collection[tuple[int, str]] = (),
    apart: Sequence[np.ndarray] = (),
) -> Encoded:
    """Encode the sources. An empty field is dropped, unless its column and its type's name are `required`.

    Rows that differ in one of the arrays `apart` stay distinct, even if they are equal in every field.
    """
    fields = standardise(sources, schema)
    fields = [field for field in fields if field.size > 1 or (field.column, field.type.name) in required]
    if all(field.size == 1 for field in fields):
        raise InputError("The compared columns hold only blanks and stand-ins. Choose other columns.")
    if len(fields) > MAX_FIELDS:
        raise InputError(f"At most {MAX_FIELDS} columns can be compared. Choose those that identify a row.")

    fields = with_one_name(fields)
    leading = sorted(fields, key=lambda field: _SORTING_ROLES.get(field.role, len(_SORTING_ROLES)))
    scope, room = sources.scope, _BYTES_PER_ROW * sources.scope.rows
    of_row, kept, rank = _distinct_rows(leading, scope, apart)
    names = leading[0].codes[kept]
    fields = without_placeholder_names(in_parallel(lambda field: field.take(kept), fields, room))
    counted = counted_rows(fields)
    fields = in_parallel(
        lambda field: without_overused(field, names, counted).with_statistics(), fields, room
    )
    anonymous = anonymous_rows(fields)
    if 0 < anonymous.mean() <= 0.5:  # A list in which most rows hold so little must make do with it.
        fields = [field.blanked(anonymous) for field in fields]
    sizes = tuple(np.bincount(scope.source[kept], minlength=len(scope.sizes)).tolist())
    return Encoded(replace(scope, sizes=sizes), fields, of_row, rank, counted)


def _distinct_rows(
    fields: list[Field], scope: Scope, apart: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return `Encoded.of_row`, an input row for each distinct row, and `Encoded.rank`."""
    keys, content = _sort_keys(fields, apart)
    order = np.concatenate(
        [np.int32(start) + order_of(own) for start, own in zip(scope.starts, scope.split(keys), strict=False)]
    )
    content = content[order]
    is_first = np.r_[True, content[1:] != content[:-1]]
    is_first[scope.starts[scope.starts < scope.rows]] = True  # A source of a list may be empty.
    of_row = np.empty(len(order), np.int32)
    of_row[order] = np.cumsum(is_first, dtype=np.int32) - 1
    kept = order[is_first]
    rank = np.arange(len(kept), dtype=np.int32)
    if len(scope.sizes) > 1:
        rank[np.argsort(keys[kept], kind="stable")] = rank.copy()
    return set_aside(of_row), set_aside(kept), set_aside(rank)


def _sort_keys(fields: list[Field], apart: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return a key that sorts rows by the first field, the second and the rest, and a hash of all fields."""

    def hashes(field: Field) -> np.ndarray:
        return field.values.hashes()[field.codes]

    content = hash_rows(in_turn(hashes, fields, bytes_each=_BYTES_PER_ROW * len(fields[0].codes)))
    if apart:
        content = hash_rows([content, *apart])
    # From the top, a key has 20 bits of the first field, 12 of the second and 32 of all fields.
    keys = content >> np.uint64(32)
    keys |= hashes(fields[0]) >> np.uint64(44) << np.uint64(44)
    keys |= hashes(fields[min(1, len(fields) - 1)]) >> np.uint64(52) << np.uint64(32)
    return keys, content
