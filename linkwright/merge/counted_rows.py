"""Which rows a merged list's totals hold, so that an update adds no row to a sum or a count twice.

The list says so itself, in a column with a code for each such row, so any copy of it can be updated. A code
has two hashes. The first is of the row's id, amounts and dates, which outlast a corrected address. The second
is of all its cells, and so is the first where the row has no id or no date. Stored lists hold these codes,
so they must never change.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.hashing import mixed
from linkwright.core.keys import packed
from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.merge import recency
from linkwright.merge.columns import MergedColumn, counted_rows_header
from linkwright.merge.totals import Numbers
from linkwright.schema.schema import lists_counted_rows
from linkwright.sources.fingerprints import hash_cells
from linkwright.sources.inputs import Inputs
from linkwright.spec import TOTAL_RULES, Spec
from linkwright.tables.cells import TEXT, lists_by_group, text, whole

_ALPHABET = np.frombuffer(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", np.uint8)
_HALF = 6  # The characters of one hash, of five bits each.
_CODES_PER_CELL = 2500  # A workbook's cell holds 32,767 characters. Any more go into further columns.


@dataclass(frozen=True)
class CountedRows:
    """The codes of the rows with a value in a total. A row of an earlier merged list has those it lists."""

    row: np.ndarray
    code: pa.Array
    first_new: int  # The first row of an update's new file. In any other job, the number of rows.
    header: str

    @classmethod
    def of(cls, inputs: Inputs, spec: Spec, columns: list[MergedColumn]) -> "CountedRows | None":
        """Return None if no column is a total."""
        totals = [column for column in columns if column.rule.rule in TOTAL_RULES]
        if not totals:
            return None
        scope, codes = inputs.scope, _codes(inputs, spec, columns)
        is_counted = np.any([pc.not_equal(each.cells(inputs), "").to_numpy() for each in totals], axis=0)
        found = []
        for source, table in enumerate(inputs.tables):
            own = np.arange(scope.rows)[scope.rows_of(source)]
            for name in filter(lists_counted_rows, table.columns):
                is_counted[own] = False
                lists = pc.utf8_split_whitespace(whole(table.column(name)))
                found.append((own[pc.list_parent_indices(lists).to_numpy()], lists.flatten()))
        found.append((np.flatnonzero(is_counted), codes.filter(is_counted)))
        row, code = np.concatenate([each[0] for each in found]), pa.concat_arrays([each[1] for each in found])
        is_code = pc.utf8_length(code).to_numpy() == 2 * _HALF
        first_new = scope.sizes[0] if spec.kind == "update" else scope.rows
        return cls(row[is_code], code.filter(is_code), first_new, counted_rows_header(totals))

    def holders(self) -> Pairs:
        """Pair each new row with the master row that has its whole code, if only one has."""
        is_new, code = self.row >= self.first_new, self.code.dictionary_encode().indices.to_numpy()
        if not is_new.any():
            return NO_PAIRS
        lowest, highest = np.full(len(code), self.first_new), np.full(len(code), -1)
        np.minimum.at(lowest, code[~is_new], self.row[~is_new])
        np.maximum.at(highest, code[~is_new], self.row[~is_new])
        is_held = is_new & (lowest == highest)[code]
        return Pairs.of(lowest[code[is_held]], self.row[is_held])

    def sent_again(self, entity: np.ndarray) -> np.ndarray:
        """Return the new rows that their entity's totals hold already.

        If the master holds one of two identical gifts, one of them is sent again and the other is new.
        """
        is_new = self.row >= self.first_new
        if not is_new.any():
            return self.row[:0]
        is_again = np.zeros(len(self.row), bool)
        for start in (0, _HALF):
            half = pc.utf8_slice_codeunits(self.code, start, start + _HALF).dictionary_encode().indices
            keys = packed(entity[self.row], half.to_numpy())
            held = np.sort(keys[~is_new])
            copies = np.searchsorted(held, keys[is_new], "right") - np.searchsorted(held, keys[is_new])
            is_again[is_new] |= _occurrence(keys[is_new]) < copies
        return self.row[is_again]

    def added_to(self, merged: pa.Table, entity: np.ndarray) -> pa.Table:
        """Return the merged list with the codes of each entity's rows."""
        codes = pa.table({"entity": entity[self.row], "code": self.code})
        codes = codes.filter(~np.isin(self.row, self.sent_again(entity)))
        codes = codes.sort_by([("entity", "ascending"), ("code", "ascending")])
        part = _occurrence(codes["entity"].to_numpy()) // _CODES_PER_CELL
        for number in range(part.max(initial=0) + 1):
            own = codes.filter(part == number)
            lists = lists_by_group(whole(own["code"]), own["entity"].to_numpy(), len(merged))
            cells = pc.binary_join(lists, text(" "))
            merged = merged.append_column(f"{self.header} {number + 1}" if number else self.header, cells)
        return merged


def _codes(inputs: Inputs, spec: Spec, columns: list[MergedColumn]) -> pa.Array:
    """Return every row's code. The order of its columns, their headers and its capitals don't count."""
    scope = inputs.scope
    content = np.concatenate([_hash_rows(table.cells) for table in inputs.tables])
    dates, amounts = np.zeros((2, scope.rows), np.uint64)
    for column in columns:
        if column.rule.rule == "sum":
            numbers = Numbers(column, column.cells(inputs), scope).values
            amounts += hash_cells(numbers.cast(TEXT).fill_null(""), "amount")
        elif column.is_event_date:
            dates += recency.moments(column, column.cells(inputs), scope).astype(np.uint64)
    has_id = np.array([bool(spec.id_of(source)) for source in range(len(inputs.tables))])[scope.source]
    lasting = np.where(has_id & (dates > 0), hash_cells(inputs.ids, "id") + amounts + mixed(dates), content)
    characters = np.empty((scope.rows, 2 * _HALF), np.uint8)
    for start, hashes in ((0, mixed(lasting)), (_HALF, content)):
        for place in range(_HALF):
            characters[:, start + place] = _ALPHABET[hashes >> np.uint64(5 * place) & np.uint64(31)]
    offsets = np.arange(scope.rows + 1, dtype=np.int64) * 2 * _HALF
    return pa.LargeStringArray.from_buffers(scope.rows, pa.py_buffer(offsets), pa.py_buffer(characters))


def _hash_rows(table: pa.Table) -> np.ndarray:
    return np.sum([hash_cells(pc.utf8_lower(cells), "cell") for cells in table.columns], axis=0)


def _occurrence(keys: np.ndarray) -> np.ndarray:
    """Return how many equal keys come before each one."""
    order, before = np.argsort(keys, kind="stable"), np.empty(len(keys), np.int64)
    before[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return before
