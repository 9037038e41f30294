"""Made-up rows with their truth."""

from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import numpy as np
import pyarrow as pa

from linkwright.core.pairs import NO_PAIRS, Pairs
from linkwright.core.scope import Scope
from linkwright.errors import InputError
from linkwright.evaluate.truth import UNKNOWN, listed_pairs, pairs_sharing, truth_table, unknown_pairs
from linkwright.progress import SILENT, Progress
from linkwright.sources.inputs import Inputs
from linkwright.synth.look_alikes import LookAlikes, find_look_alikes
from linkwright.tables.ids import row_ids
from linkwright.tables.table import Table


@dataclass(frozen=True)
class Labelled:
    table: Table
    entities: np.ndarray  # Rows with the same number are the same entity.
    id_column: str = "id"
    look_alikes: LookAlikes | None = None  # None: rows of different entities are known to differ.

    @property
    def ids(self) -> pa.ChunkedArray:
        return self.table.column(self.id_column)

    def pairs(self) -> Pairs:
        """Return every true pair, by row number."""
        return pairs_sharing(self.entities, Scope.all_pairs(len(self.table)), self.table.name)

    def truth(self) -> pa.Table:
        """Return every true pair and every unknown one, as a truth file."""
        unknown = NO_PAIRS
        if self.look_alikes:
            unknown = Pairs.of(*self.look_alikes.between(self.entities, self.entities))
        return truth_table(self._named(self.pairs()), self._named(unknown))

    def _named(self, pairs: Pairs) -> pa.Table:
        return pa.table({"id_a": self.ids.take(pairs.left), "id_b": self.ids.take(pairs.right)})

    def with_look_alikes(self, progress: Progress = SILENT) -> "Labelled":
        """Mark the rows that may be duplicates, in a list that has no truth."""
        return replace(self, look_alikes=find_look_alikes(self.table, self.id_column, progress))

    def split(self, rows_a: int) -> "TwoFiles":
        """Return the first `rows_a` rows and the rest. Each part may hold duplicates of its own."""
        cells = self.table.cells
        return TwoFiles(
            Labelled(Table("a.csv", cells[:rows_a]), self.entities[:rows_a], self.id_column),
            Labelled(Table("b.csv", cells[rows_a:]), self.entities[rows_a:], self.id_column),
        )


def labelled(table: Table, id_column: str | None, truth: Table | None = None) -> Labelled:
    """Label any table. Each row is its own entity unless `truth` says otherwise, and has an id."""
    ids = row_ids(table, id_column)
    if id_column is None:
        names = chain(["id", "row_id", "record_id"], (f"id_{number}" for number in count(2)))
        id_column = next(name for name in names if not table.find(name))
        table = Table(table.name, table.cells.add_column(0, id_column, ids))
    entities = np.arange(len(table), dtype=np.int32)
    if truth is None:
        return Labelled(table, entities, id_column)
    inputs = Inputs((table,), Scope.all_pairs(len(table)), ids)
    pairs, unknown = listed_pairs(truth, inputs), unknown_pairs(truth, inputs)
    np.minimum.at(entities, pairs.right, pairs.left)
    look_alikes = LookAlikes(np.arange(len(table)), Pairs.of(entities[unknown.left], entities[unknown.right]))
    return Labelled(table, entities, id_column, look_alikes if len(unknown) else None)


@dataclass(frozen=True)
class TwoFiles:
    a: Labelled
    b: Labelled  # Its entities are numbered like A's.

    def pairs(self) -> Pairs:
        """Return every true pair across the files, with B's rows numbered after A's."""
        scope = Scope((len(self.a.table), len(self.b.table)), (False, False))
        return pairs_sharing(np.r_[self.a.entities, self.b.entities], scope, self.b.table.name)

    def truth(self) -> pa.Table:
        """Return every true pair across the files and every unknown one, as a truth file."""
        return truth_table(self._named(self.pairs()), self._named(self.unknown_pairs()))

    def unknown_pairs(self) -> Pairs:
        """Return the pairs across the files that may or may not match, numbered like the true ones."""
        if self.a.look_alikes is None:
            return NO_PAIRS
        in_a, in_b = self.a.look_alikes.between(self.a.entities, self.b.entities)
        return Pairs.of(in_a, in_b + len(self.a.table))

    def _named(self, pairs: Pairs) -> pa.Table:
        in_b = pairs.right - len(self.a.table)
        return pa.table({"id_a": self.a.ids.take(pairs.left), "id_b": self.b.ids.take(in_b)})

    def together(self, seed: int) -> Labelled:
        """Return both files as one shuffled list. They must have the same columns, and no id in common."""
        cells = pa.concat_tables([self.a.table.cells, self.b.table.cells])
        order = np.random.default_rng(seed).permutation(len(cells))
        entities = np.concatenate([self.a.entities, self.b.entities])
        return replace(self.a, table=Table(self.a.table.name, cells.take(order)), entities=entities[order])

    def oracle(self) -> dict[str, Any]:
        """Return the truth in its JSON form: the ids in B of each id in A that has any.

        Unknown pairs, if there are any, are an object of the same form under the key "unknown".
        """
        true, unknown = self._partners(self.pairs()), self._partners(self.unknown_pairs())
        if not unknown:
            return true
        if UNKNOWN in true:
            raise InputError(f"A row of {self.a.table.name} has the id {UNKNOWN!r}. Give it another one.")
        return {**true, UNKNOWN: unknown}

    def _partners(self, pairs: Pairs) -> dict[str, list[str]]:
        partners: dict[str, list[str]] = {}
        for pair in self._named(pairs).to_pylist():
            partners.setdefault(pair["id_a"], []).append(pair["id_b"])
        return partners
