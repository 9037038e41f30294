"""The words of sampled rows, which can be compared before any column is paired with another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.groups import Groups
from linkwright.core.scope import Scope
from linkwright.schema.column_type import ColumnType
from linkwright.schema.infer import TypedTable
from linkwright.schema.row_sample import sample_rows
from linkwright.schema.types.text import CATEGORY
from linkwright.text.folding import fold_all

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
        text = pa.concat_arrays(words)
        row, column = np.concatenate(rows), np.concatenate(columns)
        word = text.dictionary_encode().indices.to_numpy().astype(np.int64)
        kept = pc.not_equal(text, "").to_numpy(zero_copy_only=False)
        keys = _distinct((word << 32 | row << 12 | column)[kept])
        return cls(
            scope, [list(each.types) for each in sources], keys >> 12 & 0xFFFFF, keys & 0xFFF, keys >> 32
        )

    @cached_property
    def is_first(self) -> np.ndarray:
        """Whether each item is its word's first in its row."""
        return (np.diff(self.word, prepend=-1) != 0) | (np.diff(self.row, prepend=-1) != 0)

    @cached_property
    def holders(self) -> np.ndarray:
        """For each word, the number of rows that hold it."""
        return np.bincount(self.word[self.is_first])

    @cached_property
    def weights(self) -> np.ndarray:
        """Each word's inverse document frequency (IDF)."""
        return np.log((self.scope.rows + 1) / np.maximum(self.holders, 1))

    @cached_property
    def _by_row(self) -> Groups:
        return Groups.of(self.row, self.scope.rows)

    def items_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the items of these rows, and for each item its row's place in `rows`."""
        sizes = self._by_row.sizes[rows]
        return self._by_row.members[spans(self._by_row.starts[rows], sizes)], np.repeat(
            np.arange(len(rows)), sizes
        )


def spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the numbers from each start on, `sizes` of them, one run after another."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())


def _distinct(keys: np.ndarray) -> np.ndarray:
    ordered = np.sort(keys)
    return ordered[np.diff(ordered, prepend=-1) != 0]


def _words(cells: pa.Array, kind: ColumnType) -> pa.Array:
    """Return a list of words for each cell. A date gives its whole and its parts, however it is written."""
    written = pc.utf8_slice_codeunits(cells, 0, _MAX_CHARACTERS).dictionary_encode()
    values = written.dictionary
    is_blank = CATEGORY.is_placeholder(folded := fold_all(values))
    if kind.order == "date_order" or kind.is_code:
        values = kind.standard_forms(values)
        is_blank |= kind.is_placeholder(values)
        if kind.order:
            values = pc.replace_substring_regex(values, r"^(\d{4})(\d\d)(\d\d)$", r"\0 \1 \2 \3")
        folded = fold_all(values)
    if not pc.all(pc.string_is_ascii(folded), min_count=0).as_py():
        # Chinese and Japanese are written without spaces, so each character counts as a word.
        folded = pc.replace_substring_regex(folded, r"\p{Han}", r" \0 ")
    return pc.ascii_split_whitespace(pc.if_else(is_blank, "", folded)).take(written.indices)
