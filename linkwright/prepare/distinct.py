"""A job's distinct rows, in an order that their content decides.

Everything learned from them is then the same however the files were sorted, and thousands of identical
rows cost no more than one.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from linkwright.errors import InputError
from linkwright.inputs import Inputs
from linkwright.pairs import Scope
from linkwright.prepare import stand_ins
from linkwright.prepare.fields import Field, about_people, standardise
from linkwright.prepare.large_entities import counted_rows
from linkwright.prepare.strings import mix
from linkwright.spec import Column
from linkwright.threads import in_parallel

MOST_FIELDS = 40  # The product of more columns' odds could overflow a float64.
_TELLING = {
    **dict.fromkeys(["given_name", "surname", "birth_date", "address", "phone"], 1),
    **dict.fromkeys(["identifier", "email"], 2),
}
_NAMING_FIRST = ("surname", "name", "given", "birth", "place")


@dataclass(frozen=True)
class DistinctRows:
    scope: Scope  # Over the distinct rows: A's, then B's.
    fields: list[Field]
    of_row: np.ndarray  # For each input row, its distinct row.
    rank: np.ndarray  # Each distinct row's place in one order over both files. Like rows are neighbours.
    counted: np.ndarray  # Whether a distinct row counts towards the frequencies of its values.

    @property
    def copies(self) -> np.ndarray:
        return np.bincount(self.of_row)


def distinct_rows(
    inputs: Inputs, columns: tuple[Column, ...], required: Collection[tuple[int, str]] = ()
) -> DistinctRows:
    """Empty fields are dropped, unless their column's number and their kind are among the `required`."""
    fields = [f for f in standardise(inputs, columns) if f.size > 1 or (f.column, f.kind) in required]
    if all(field.size == 1 for field in fields):
        raise InputError("The compared columns hold only blanks and stand-ins. Choose other columns.")
    if len(fields) > MOST_FIELDS:
        raise InputError(f"At most {MOST_FIELDS} columns can be compared. Choose those that identify a row.")
    leading = sorted(fields, key=lambda f: _NAMING_FIRST.index(f.role) if f.role in _NAMING_FIRST else 9)
    hashes = in_parallel(lambda field: field.values.hashes()[field.codes], leading)
    content = hashes[0]
    for column in hashes[1:]:
        content = mix(content, column)
    first, second = hashes[0] >> np.uint64(44), hashes[min(1, len(hashes) - 1)] >> np.uint64(52)
    keys = first << np.uint64(44) | second << np.uint64(32) | content >> np.uint64(32)

    rows_a = inputs.scope.rows_a
    order = np.r_[np.argsort(keys[:rows_a]), rows_a + np.argsort(keys[rows_a:])]
    fresh = np.r_[True, content[order][1:] != content[order][:-1]]
    fresh[rows_a : rows_a + 1] = True
    of_row = np.empty(len(order), np.int32)
    of_row[order] = np.cumsum(fresh) - 1
    scope = replace(inputs.scope, rows_a=int(fresh[:rows_a].sum()), rows_b=int(fresh[rows_a:].sum()))
    kept = order[fresh]
    rank = np.empty(len(kept), np.int32)
    rank[np.argsort(keys[kept], kind="stable")] = np.arange(len(kept))
    names = leading[0].codes[kept]
    fields = _without_john_does(in_parallel(lambda field: field.take(kept), fields))
    counted = counted_rows(fields)
    fields = in_parallel(lambda field: _without_overused(field, names, counted).measured(), fields)
    return DistinctRows(scope, _without_nobodies(fields), of_row, rank, counted)


def _without_john_does(fields: list[Field]) -> list[Field]:
    kinds = [field.kind for field in fields]
    if not {"given_name", "surname"} <= set(kinds):
        return fields
    given, surname = fields[kinds.index("given_name")], fields[kinds.index("surname")]
    nameless = np.zeros(len(given.codes), bool)
    for first, last in stand_ins.WHOLE_NAMES:
        if (code := surname.values.arrow().index(last).as_py()) > 0:
            nameless |= (surname.codes == code) & (given.codes == given.values.arrow().index(first).as_py())
    return [replace(f, codes=f.codes * ~nameless) if f is given or f is surname else f for f in fields]


def _without_nobodies(fields: list[Field]) -> list[Field]:
    """A row with only a town and a sex, or only a surname, could be anybody, however rare those are."""
    if not about_people([field.kind for field in fields]):
        return fields
    filled = np.sum([field.codes > 0 for field in fields], axis=0, dtype=np.uint8)
    telling = np.sum(
        [(f.codes > 0) * np.uint8(_TELLING.get(f.kind, 0)) for f in fields], axis=0, dtype=np.uint8
    )
    somebody = (telling > 1) | (telling == 1) & (filled > 1)
    if somebody.all() or somebody.mean() < 0.5:
        return fields
    return [replace(field, codes=field.codes * somebody) for field in fields]


def _without_overused(field: Field, names: np.ndarray, counted: np.ndarray) -> Field:
    """Rows with one name count once, so that one busy customer's number isn't taken for a stand-in."""
    counts = np.bincount(field.codes[counted], minlength=field.size)
    counts[0] = 0
    suspects = stand_ins.overused(counts, field.kind)
    if not suspects.any():
        return field
    held = suspects[field.codes] & counted
    counts[suspects] = np.bincount(
        np.unique(field.codes[held].astype(np.int64) << 32 | names[held]) >> 32, minlength=field.size
    )[suspects]
    return replace(field, codes=np.where(stand_ins.overused(counts, field.kind)[field.codes], 0, field.codes))
