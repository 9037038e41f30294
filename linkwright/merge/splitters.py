"""Splitting whole names and addresses into the parts that the merged list has columns for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.schema.column_type import ColumnType
from linkwright.schema.meanings import Meaning
from linkwright.spec import SourceColumn
from linkwright.text.name_parser import written_name_parts
from linkwright.text.names import TITLES, TITLES_OR_NAMES

Examples = dict[ColumnType, pa.ChunkedArray]  # The cells of a source that keeps the parts apart.

_TITLE_WORD = rf"(?i)\b({'|'.join(sorted(TITLES | TITLES_OR_NAMES))})\b"
_NAMES_TRIED_FOR_A_TITLE = 1000


@dataclass(frozen=True, eq=False)
class SplitColumn:
    """One source's column of wholes. Its distinct values are split once, when a part is first read."""

    cells: pa.ChunkedArray
    whole: ColumnType
    place: SourceColumn
    examples: Examples  # Of each part that is wanted.

    @property
    def has_titles(self) -> bool:
        """Whether these are names, and some have a title. Only the likely ones are parsed to tell."""
        if self.whole.meaning is not Meaning.FULL_NAME:
            return False
        likely = self.cells.filter(pc.match_substring_regex(self.cells, _TITLE_WORD)).unique()
        titles, *_ = written_name_parts(self._in_order(likely[:_NAMES_TRIED_FOR_A_TITLE]))
        return any(titles.to_pylist())

    def part(self, kind: ColumnType) -> pa.ChunkedArray:
        codes, parts = self._distinct
        values = pa.array([each.get(kind.meaning, "") for each in parts], pa.large_string())
        return pa.chunked_array([values.take(codes)])

    @cached_property
    def _distinct(self) -> tuple[pa.Array, list[dict[Any, str]]]:
        """Each cell's place among the distinct values, and the parts of those by their meanings."""
        assert self.whole.splitter
        encoded = self.cells.combine_chunks().dictionary_encode()
        examples = {kind.meaning: cells for kind, cells in self.examples.items() if kind.meaning}
        return encoded.indices, self.whole.splitter.split(self._in_order(encoded.dictionary), examples)

    def _in_order(self, values: pa.Array) -> pa.Array:
        return self.whole.parse(values, self.place) if self.whole.parse else values


def are_mostly_titles(cells: pa.ChunkedArray) -> bool:
    titled = pc.match_substring_regex(cells, _TITLE_WORD)
    return 2 * len(cells.filter(titled)) >= len(cells.filter(pc.not_equal(cells, "")))
