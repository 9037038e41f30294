"""What a check of one table found. It names values by their rows, so that storing it stores no value."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from linkwright.core.groups import Groups
from linkwright.core.keys import first_of_each, packed
from linkwright.core.threads import in_turn
from linkwright.encode.one_table import column_types
from linkwright.progress import SILENT, Progress
from linkwright.quality.columns import check_column
from linkwright.quality.rules import can_follow_rules, find_rules
from linkwright.schema import plain_type
from linkwright.schema.meanings import Meaning
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table

VERSION = 1
TABLES = ("quality", "rules", "exceptions", "invalid")
MAX_RULE_COLUMNS = 40  # Every two are tried, both ways round.
_BYTES_PER_ROW = 150  # While one column is being checked.
_EXPECTED = ((Meaning.POSTCODE, Meaning.TOWN), (Meaning.POSTCODE, Meaning.REGION))

ReadColumn = Callable[[str], pa.Array | pa.ChunkedArray]


@dataclass(frozen=True)
class Findings:
    """What a check found, with a line for each finding. Columns are numbered as in `quality`."""

    quality: list[dict[str, Any]]
    rules: np.ndarray  # If column, then column, example row or -1, support, exceptions, rows that follow it.
    exceptions: np.ndarray  # Row, if column, then column, a row that follows the rule, how many do.
    invalid: np.ndarray  # Row, column.

    def save(self, path: Path) -> None:
        quality = np.frombuffer(json.dumps(self.quality).encode(), np.uint8)
        np.savez(path, quality=quality, rules=self.rules, exceptions=self.exceptions, invalid=self.invalid)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Findings":
        with np.load(file, allow_pickle=False) as saved:
            return cls(json.loads(saved["quality"].tobytes()), *(saved[name] for name in TABLES[1:]))

    def table(self, name: str, read: ReadColumn, id_column: str | None) -> pa.Table:
        """Return one of `TABLES`, with its values filled in by reading the checked table's columns."""
        if name == "quality":
            return pa.Table.from_pylist(self.quality)
        names, read = pa.array([line["column"] for line in self.quality], TEXT), cache(read)

        def cells(columns: np.ndarray, rows: np.ndarray) -> pa.Array:
            found = np.full(len(rows), "", object)
            for column in np.unique(columns[rows >= 0]).tolist():
                at = (columns == column) & (rows >= 0)
                found[at] = read(names[column].as_py()).take(rows[at]).to_numpy(zero_copy_only=False)
            return pa.array(found, TEXT)

        if name == "rules":
            a, b, example, support, broken, following = self.rules.T
            sides = {"if_column": names.take(a), "if_value": cells(a, example)}
            sides |= {"then_column": names.take(b), "then_value": cells(b, example)}
            confidence = (following / support).round(4)
            return pa.table(sides | {"support": support, "confidence": confidence, "exceptions": broken})
        rows = getattr(self, name)[:, 0]
        known_by = {
            "row": rows + 1,
            "id": read(id_column).take(rows) if id_column else pa.array(rows + 1).cast(TEXT),
        }
        if name == "invalid":
            column = self.invalid[:, 1]
            return pa.table(known_by | {"column": names.take(column), "value": cells(column, rows)})
        _, a, b, expected, agreeing = self.exceptions.T
        odd = {"column": names.take(b), "value": cells(b, rows), "expected": cells(b, expected)}
        rule = {"if_column": names.take(a), "if_value": cells(a, rows), "agreeing_rows": agreeing}
        return pa.table(known_by | odd | rule)


def check_table(table: Table, progress: Progress = SILENT) -> Findings:
    progress.advance(0, "Checking the columns")
    types = column_types(table)
    checked = list(
        in_turn(
            lambda name: check_column(name, table.column(name), types.get(name, plain_type())),
            table.columns,
            lambda done: progress.advance(0.6 * done, "Checking the columns"),
            _BYTES_PER_ROW * len(table),
        )
    )
    meanings = [types[name].meaning if name in types else None for name in table.columns]
    ruled = [
        at
        for at, column in enumerate(checked)
        if can_follow_rules(column.codes) or meanings[at] is Meaning.POSTCODE
    ]
    for at in ruled[MAX_RULE_COLUMNS:]:
        skipped = f"Rules were sought in only {MAX_RULE_COLUMNS} columns, and not in this one."
        checked[at].measures["problems"] = f"{checked[at].measures['problems']} {skipped}".strip()
    ruled = ruled[:MAX_RULE_COLUMNS]

    def rules_from(a: int) -> list[tuple[np.ndarray, np.ndarray]]:
        codes = checked[a].codes
        by_a = Groups.of(codes)
        return [
            (
                _lines(a, b, found.examples, found.support, found.broken, found.following),
                _lines(found.exceptions, a, b, found.expected, found.agreeing),
            )
            for b in ruled
            if b != a
            and (found := find_rules(by_a, codes, checked[b].codes, (meanings[a], meanings[b]) in _EXPECTED))
        ]

    by_column = in_turn(rules_from, ruled, lambda done: progress.advance(0.6 + 0.4 * done, "Finding rules"))
    mined = [each for own in by_column for each in own]
    rules = np.concatenate([np.empty((0, 6), int), *(own for own, _ in mined)])
    exceptions = np.concatenate([np.empty((0, 5), int), *(own for _, own in mined)])
    # A cell that breaks several rules is listed once, with the rule that most rows follow.
    row, _, then_column, _, agreeing = exceptions.T
    exceptions = exceptions[first_of_each(packed(row, then_column), agreeing)]
    invalid = np.concatenate([_lines(column.invalid, at) for at, column in enumerate(checked)])
    return Findings(
        [column.measures for column in checked],
        rules[np.lexsort((-rules[:, 3], rules[:, 2] >= 0))],
        exceptions,
        invalid[np.argsort(invalid[:, 0], kind="stable")],
    )


def _lines(*columns: np.ndarray | int) -> np.ndarray:
    return np.column_stack(np.broadcast_arrays(*columns)).astype(np.int64)
