"""The rows of one job, with what is known about them."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.pairs import NO_PAIRS, Pairs, Scope
from linkwright.review.decisions import NO_REVIEWS, Reviews
from linkwright.spec import Column
from linkwright.tables.table import Table


@dataclass(frozen=True)
class Inputs:
    a: Table
    b: Table | None
    scope: Scope
    ids: pa.Array  # Of every row, A's and then B's, exactly as written.
    truth: Pairs | None = None  # Every true pair in scope.
    same: Pairs = NO_PAIRS  # What reviewers decided.
    different: Pairs = NO_PAIRS
    reviews: Reviews = NO_REVIEWS  # The same decisions, with who made them and when.
    unknown: Pairs = NO_PAIRS  # Pairs that the truth cannot judge, which are never scored.

    @property
    def tables(self) -> list[Table]:
        return [self.a] if self.b is None else [self.a, self.b]

    def cells(self, column: Column) -> pa.ChunkedArray:
        """What every row holds for one compared column, as written: A's rows and then B's."""
        sides = [joined(self.a, column.a)]
        if self.b is not None:
            sides.append(joined(self.b, column.b or column.a))
        return pa.chunked_array([chunk for side in sides for chunk in side.chunks], pa.large_string())


def joined(table: Table, names: tuple[str, ...]) -> pa.ChunkedArray:
    """One column, or several with a space between their filled cells."""
    cells = table.column(names[0])
    for name in names[1:]:
        both = pc.binary_join_element_wise(cells, table.column(name), pa.scalar(" ", pa.large_string()))
        cells = pc.utf8_trim_whitespace(both)
    return cells
