"""The tables of one job, whose rows are numbered through all of them in turn."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import Scope
from linkwright.spec import Column, VocabularyEntry
from linkwright.tables.cells import TEXT, blanks, concatenated, words_at
from linkwright.tables.table import Table


@dataclass(frozen=True)
class Sources:
    tables: tuple[Table, ...]
    scope: Scope
    ids: pa.Array  # The id of every row, exactly as it is written.
    # `text.vocabulary.compared_cells` applies it.
    vocabulary: tuple[VocabularyEntry, ...] = field(default=(), kw_only=True)

    def cells(self, column: Column) -> pa.ChunkedArray:
        """Return what every row holds for one compared column, as it is written."""
        filled = [source for source in range(len(self.tables)) if self.scope.sizes[source]] or [0]
        own = [joined(self.tables[source], column.names_in(source)) for source in filled]
        if len(own) == 1:
            return own[0]
        return pa.chunked_array([chunk for cells in own for chunk in cells.chunks], TEXT)

    def letters(self, rows: np.ndarray | slice = slice(None)) -> pa.Array:
        """Return the name of each of these rows' source: a, b, c and so on."""
        return words_at(self.scope.names, self.scope.source[rows])


def joined(table: Table, names: tuple[str, ...]) -> pa.ChunkedArray:
    """Return one column, or several with a space between their filled cells. No names give empty cells."""
    if not names:
        return pa.chunked_array([blanks(len(table))])
    cells = table.column(names[0])
    for name in names[1:]:
        cells = pc.utf8_trim_whitespace(concatenated(cells, " ", table.column(name)))
    return cells
