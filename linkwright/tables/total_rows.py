"""Finding a report's rows of totals and subtotals, which would be linked as names and added up twice."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.tables.header import Row

_WORD = "totals?|totaal|totale|totalt|sum|suma|summa|summe|gesamt"
# No name is written so. Total alone is also a firm, and "Leeds Total" may be one.
_SURE = re.compile(rf"(?i)(grand |sub[- ]?|zwischen|sous-)({_WORD})\b.*")
_PLAIN = re.compile(rf"(?i)({_WORD})\W*")
_LABEL = rf"(?i)^\s*(sub-?|zwischen|sous-)?({_WORD})\b|\b(sub)?({_WORD})\W*$"
_AMOUNT = re.compile(r"\W*\d[\W\d]*([A-Z]{3})?")
_LABEL_COLUMNS = 5  # A label stands in one of the first.
_MAX_LABELS = 20_000  # In one block. More are a column's values.


def total_rows(batch: pa.RecordBatch) -> list[int]:
    """Return the rows that have a word for total, and then only amounts.

    Unless its label is beyond doubt, a row must also add up the rows above it, or lack two of their cells.
    """
    has_label = [pc.match_substring_regex(cells, _LABEL) for cells in batch.columns[:_LABEL_COLUMNS]]
    labelled = np.flatnonzero(np.any([each.to_numpy(False) for each in has_label], axis=0)).tolist()
    found: list[int] = []
    sums = _Sums(batch)
    for at in labelled if len(labelled) <= _MAX_LABELS else ():
        row = _row(batch, at)
        label, *amounts = (column for column, cell in enumerate(row) if cell)
        if not (at and amounts and re.search(_LABEL, row[label])):
            continue
        if not all(_AMOUNT.fullmatch(row[column]) for column in amounts):
            continue
        lacks = sum(bool(upper) and not cell for upper, cell in zip(_row(batch, at - 1), row, strict=True))
        is_sparse = _PLAIN.fullmatch(row[label]) and lacks >= 2
        if _SURE.match(row[label]) or is_sparse or any(sums.is_total(at, each, found) for each in amounts):
            found.append(at)
    return found


def _row(batch: pa.RecordBatch, at: int) -> Row:
    return [cells[at].as_py().strip() for cells in batch.columns]


class _Sums:
    """The running totals of a block's columns, in hundredths. Each is read when it is first needed."""

    def __init__(self, batch: pa.RecordBatch) -> None:
        self._batch, self._running = batch, dict[int, np.ndarray]()

    def is_total(self, at: int, column: int, totals: list[int]) -> bool:
        """Return whether a cell is the sum of the rows since the last of the `totals`, or of all others."""
        if column not in self._running:
            self._running[column] = np.cumsum([0, *map(_hundredths, self._batch[column].to_pylist())])
        running, start = self._running[column], totals[-1] + 1 if totals else 0
        own = running[at + 1] - running[at]
        if not own or (at < 2 and at + 1 == len(self._batch)):  # Of just two rows, they may only be equal.
            return False
        earlier = np.array(totals, np.int64)
        of_all = running[at] - np.sum(running[earlier + 1] - running[earlier])
        return bool(own in (running[at] - running[start], of_all))


def _hundredths(cell: str) -> int:
    """Read an amount with either decimal mark. Anything else is 0."""
    if not _AMOUNT.fullmatch(cell.strip()) or len(cell) > 20:
        return 0
    places = re.search(r"[.,](\d\d?)\D*$", cell)
    number = int(re.sub(r"\D", "", cell)) * 10 ** (2 - len(places[1]) if places else 2)
    return min(number, 10**14) * (-1 if re.match(r"\D*[-−(]", cell) else 1)
