"""A job's distinct rows, in an order that their content decides.

Everything learned from them is then the same however the files were sorted, and thousands of identical
rows cost no more than one.
"""

from dataclasses import dataclass, replace

import numpy as np

from linkwright.errors import InputError
from linkwright.inputs import Inputs
from linkwright.pairs import Scope
from linkwright.prepare import stand_ins
from linkwright.prepare.fields import Field, standardise
from linkwright.prepare.strings import mix
from linkwright.spec import Column
from linkwright.threads import in_parallel

MOST_FIELDS = 40  # The product of more columns' odds could overflow a float64.
_NAMING_FIRST = ("surname", "name", "given", "birth", "place")


@dataclass(frozen=True)
class DistinctRows:
    scope: Scope  # Over the distinct rows: A's, then B's.
    fields: list[Field]
    of_row: np.ndarray  # For each input row, its distinct row.
    rank: np.ndarray  # Each distinct row's place in one order over both files. Like rows are neighbours.

    @property
    def copies(self) -> np.ndarray:
        return np.bincount(self.of_row)


def distinct_rows(inputs: Inputs, columns: tuple[Column, ...]) -> DistinctRows:
    fields = [field for field in standardise(inputs, columns) if field.size > 1]
    if not fields:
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
    fields = in_parallel(lambda field: _without_overused(field.take(kept), names).measured(), fields)
    return DistinctRows(scope, fields, of_row, rank)


def _without_overused(field: Field, names: np.ndarray) -> Field:
    """Rows with one name count once, so that one busy customer's number isn't taken for a stand-in."""
    counts = np.bincount(field.codes, minlength=field.size)
    counts[0] = 0
    suspects = stand_ins.overused(counts, field.kind)
    if not suspects.any():
        return field
    held = suspects[field.codes]
    counts[suspects] = np.bincount(
        np.unique(field.codes[held].astype(np.int64) << 32 | names[held]) >> 32, minlength=field.size
    )[suspects]
    return replace(field, codes=np.where(stand_ins.overused(counts, field.kind)[field.codes], 0, field.codes))
