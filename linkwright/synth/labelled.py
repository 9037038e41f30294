"""Made-up rows with their truth."""

from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import pyarrow as pa

from linkwright.evaluate.truth import listed_pairs, pairs_sharing
from linkwright.inputs import Inputs
from linkwright.pairs import Pairs, Scope
from linkwright.tables.ids import row_ids
from linkwright.tables.table import Table


@dataclass(frozen=True)
class Labelled:
    table: Table
    entities: np.ndarray  # Rows with the same number are the same entity.
    id_column: str = "id"

    @property
    def ids(self) -> pa.ChunkedArray:
        return self.table.column(self.id_column)

    def pairs(self) -> Pairs:
        """Every true pair, by row number."""
        return pairs_sharing(self.entities, Scope(len(self.table), 0, True, False), self.table.name)

    def truth(self) -> pa.Table:
        """Every true pair, as a truth file's columns `id_a` and `id_b`."""
        pairs = self.pairs()
        return pa.table({"id_a": self.ids.take(pairs.left), "id_b": self.ids.take(pairs.right)})

    def split(self, rows_a: int) -> "TwoFiles":
        """The first `rows_a` rows and the rest. Each part may hold duplicates of its own."""
        cells = self.table.cells
        return TwoFiles(
            Labelled(Table("a.csv", cells[:rows_a]), self.entities[:rows_a], self.id_column),
            Labelled(Table("b.csv", cells[rows_a:]), self.entities[rows_a:], self.id_column),
        )


def labelled(table: Table, id_column: str | None, truth: Table | None = None) -> Labelled:
    """Any table, each row its own entity unless `truth` says otherwise. It gains ids if it has none."""
    ids = row_ids(table, id_column)
    if id_column is None:
        names = chain(["id", "row_id", "record_id"], (f"id_{number}" for number in count(2)))
        id_column = next(name for name in names if not table.find(name))
        table = Table(table.name, table.cells.add_column(0, id_column, ids))
    entities = np.arange(len(table), dtype=np.int32)
    if truth is not None:
        pairs = listed_pairs(truth, Inputs(table, None, Scope(len(table), 0, True, False), ids))
        np.minimum.at(entities, pairs.right, pairs.left)
    return Labelled(table, entities, id_column)


@dataclass(frozen=True)
class TwoFiles:
    a: Labelled
    b: Labelled  # Its entities are numbered like A's.

    def pairs(self) -> Pairs:
        """Every true pair across the files, with B's rows numbered after A's."""
        scope = Scope(len(self.a.table), len(self.b.table), False, False)
        return pairs_sharing(np.r_[self.a.entities, self.b.entities], scope, self.b.table.name)

    def truth(self) -> pa.Table:
        """Every true pair across the files, as a truth file's columns `id_a` and `id_b`."""
        pairs = self.pairs()
        in_b = pairs.right - len(self.a.table)
        return pa.table({"id_a": self.a.ids.take(pairs.left), "id_b": self.b.ids.take(in_b)})

    def together(self, seed: int) -> Labelled:
        """Both files as one shuffled list. They must have the same columns, and no id in common."""
        cells = pa.concat_tables([self.a.table.cells, self.b.table.cells])
        order = np.random.default_rng(seed).permutation(len(cells))
        entities = np.concatenate([self.a.entities, self.b.entities])
        return Labelled(Table(self.a.table.name, cells.take(order)), entities[order], self.a.id_column)

    def oracle(self) -> dict[str, list[str]]:
        """The truth in its JSON form: the ids in B of each id in A that has any."""
        partners: dict[str, list[str]] = {}
        for pair in self.truth().to_pylist():
            partners.setdefault(pair["id_a"], []).append(pair["id_b"])
        return partners
