"""The words of sampled rows, which can be compared before any column is paired with another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.groups import Groups
from linkwright.core.keys import distinct_pairs
from linkwright.core.pairs import ranges
from linkwright.core.scope import Scope
from linkwright.schema import plain_type
from linkwright.schema.column_type import ColumnType
from linkwright.schema.infer import TypedTable
from linkwright.schema.row_sample import sample_rows
from linkwright.tables.cells import is_filled
from linkwright.text.folding import fold_all
from linkwright.text.tfidf import TfIdf

_MAX_CHARACTERS = 150  # Of a cell that are read. What identifies a thing comes early.


@dataclass(frozen=True)
class RowWords:
    """The arrays have one item for each distinct word of each cell. Rows are numbered through all sources."""

    scope: Scope
    names: list[list[str]]  # Each source's columns, which `column` counts.
    row: np.ndarray
    column: np.ndarray
    word: np.ndarray

    @classmethod
    def of(cls, sources: list[TypedTable], within: tuple[bool, ...]) -> "RowWords":
        tables = sample_rows(sources)
        scope = Scope(tuple(map(len, tables)), within)
        rows, columns, words = [np.empty(0, int)], [np.empty(0, int)], [pa.array([], pa.large_string())]
        for source, table, start in zip(sources, tables, scope.starts, strict=False):
            for at, (name, kind) in enumerate(source.types.items()):
                lists = _words(table[name].combine_chunks(), kind)
                words.append(pc.utf8_ltrim(lists.flatten(), "0"))
                rows.append(start + pc.list_parent_indices(lists).to_numpy())
                columns.append(np.full(len(rows[-1]), at))
        text, width = pa.concat_arrays(words), max(1, *(len(each.types) for each in sources))
        cell, kept = np.concatenate(rows) * width + np.concatenate(columns), is_filled(text)
        word, cell = distinct_pairs(text.dictionary_encode().indices.to_numpy()[kept], cell[kept])
        return cls(scope, [list(each.types) for each in sources], cell // width, cell % width, word)

    @cached_property
    def is_first(self) -> np.ndarray:
        """Whether each item is its word's first in its row."""
        return (np.diff(self.word, prepend=-1) != 0) | (np.diff(self.row, prepend=-1) != 0)

    @cached_property
    def _tfidf(self) -> TfIdf:
        # One more document keeps a word that every row has from weighing nothing.
        return TfIdf.fit(self.word[self.is_first], self.scope.rows + 1)

    @property
    def holders(self) -> np.ndarray:
        """For each word, the number of rows that hold it."""
        return self._tfidf.frequencies

    @cached_property
    def weights(self) -> np.ndarray:
        """Each word's inverse document frequency (IDF)."""
        return self._tfidf.idf()

    @cached_property
    def _by_row(self) -> Groups:
        return Groups.of(self.row, self.scope.rows)

    def items_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the items of these rows, and for each item its row's place in `rows`."""
        sizes = self._by_row.sizes[rows]
        items = self._by_row.members[ranges(self._by_row.starts[rows], sizes)]
        return items, np.repeat(np.arange(len(rows)), sizes)


def _words(cells: pa.Array, kind: ColumnType) -> pa.Array:
    """Return a list of words for each cell. A date gives its whole and its parts, however it is written."""
    written = pc.utf8_slice_codeunits(cells, 0, _MAX_CHARACTERS).dictionary_encode()
    values = written.dictionary
    is_blank = plain_type().is_placeholder(folded := fold_all(values))
    if kind.is_date or kind.is_code:
        values = kind.standard_forms(values)
        is_blank |= kind.is_placeholder(values)
        if kind.is_date:
            values = pc.replace_substring_regex(values, r"^(\d{4})(\d\d)(\d\d)$", r"\0 \1 \2 \3")
        folded = fold_all(values)
    if not pc.all(pc.string_is_ascii(folded), min_count=0).as_py():
        # Chinese and Japanese are written without spaces, so each character counts as a word.
        folded = pc.replace_substring_regex(folded, r"\p{Han}", r" \0 ")
    return pc.ascii_split_whitespace(pc.if_else(is_blank, "", folded)).take(written.indices)
