"""Giving a result's tables back in the caller's library, and with the types that their columns came in."""

import sys
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.scope import SOURCE_NAMES
from linkwright.results.result import Result
from linkwright.tables.cells import TEXT, as_text, whole
from linkwright.tables.table import name_key

Library = Literal["pandas", "polars", "arrow"]
Frame: TypeAlias = Any  # A DataFrame of pandas or polars, or an Arrow table.

_INFERRED_FROM = 1000  # The filled cells that tell the type of a column of Python objects.
# These name their columns after the data's, and hold words about the cells.
_WITHOUT_CELLS = ("links", "linked", "sources", "to_review", "to_check", "link_rates", "stats")


def library_of(source: object) -> Library | None:
    """Return None for anything that is no table in memory. No library is imported to find out."""
    libraries: list[Library] = ["pandas", "polars"]
    for library in libraries:
        if library in sys.modules and isinstance(source, sys.modules[library].DataFrame):
            return library
    return "arrow" if hasattr(source, "__arrow_c_stream__") else None


def blank_of(source: Any) -> pa.Table:
    """Return a table of no rows with the types of a source's columns. A file's have none but text."""
    if (library := library_of(source)) != "pandas":
        return pa.table(source).slice(0, 0) if library else pa.table({})
    columns = {}
    for name, series in [*source.index.to_frame().items(), *source.items()]:
        try:
            columns[str(name)] = pa.array(series.dropna()[:_INFERRED_FROM], from_pandas=True)[:0]
        except (pa.ArrowException, OverflowError, TypeError):  # Values of several types stay text.
            continue
    return pa.table(columns)


@dataclass(frozen=True)
class Origin:
    """How a job's sources were given."""

    library: Library = "pandas"
    blanks: tuple[pa.Table, ...] = ()  # `blank_of` each source.

    @classmethod
    def of(cls, *sources: object) -> "Origin":
        library: Library = next(filter(None, map(library_of, sources)), "pandas")
        return cls(library, tuple(map(blank_of, sources)))

    def typed(self, name: str, table: pa.Table, result: Result) -> pa.Table:
        """Return one of the result's tables with its ids and its cells in the types that they came in."""
        columns = []
        for column, cells in zip(table.column_names, table.columns, strict=True):
            cells = as_text(cells) if pa.types.is_dictionary(cells.type) else cells
            blanks = self._blanks_of(column, name, result)
            types = [each.type for each in blanks if each is not None]  # Some types can't be in a set.
            if cells.type == TEXT and types and types.count(types[0]) == len(blanks):
                cells = _restored(whole(cells), blanks[0])
            columns.append(cells)
        return pa.table(columns, table.column_names)

    def typed_ids(self, ids: pa.ChunkedArray, column: str) -> pa.Array:
        """Return cells of one of the first source's columns in the type that they came in."""
        blank = self._blank(0, column)
        return whole(ids) if blank is None else _restored(whole(ids), blank)

    def _blanks_of(self, column: str, table: str, result: Result) -> list[pa.Array | None]:
        """Return the `_blank` of each source's column that a column of the result may have cells from."""
        inputs, sources = result.inputs, list(range(len(result.inputs.tables)))
        if table.startswith("unmatched_"):
            return [self._blank(SOURCE_NAMES.index(table[-1]), column)]
        if column in ("id_a", "id_b") or (column == "id" and table not in ("merged", "attached")):
            if column != "id" and inputs.scope.is_bipartite:
                sources = [SOURCE_NAMES.index(column[-1])]
            return [self._blank(source, result.spec.id_of(source)) for source in sources]
        if table in _WITHOUT_CELLS or column == "entity_id":
            return []
        having = [source for source in sources if inputs.tables[source].find(column)]
        if table == "attached":  # B's columns get a suffix where A has their names.
            return [self._blank(having[0], column) if having else self._blank(1, column.removesuffix("_b"))]
        return [self._blank(source, column) for source in having]

    def _blank(self, source: int, column: str | None) -> pa.Array | None:
        """Return an empty array of the type that a source's column came in, with any categories."""
        if column and source < len(self.blanks):
            for at, name in enumerate(self.blanks[source].column_names):
                if name_key(name) == name_key(column):
                    return whole(self.blanks[source][at])
        return None


def _restored(cells: pa.Array, like: pa.Array) -> pa.Array:
    """Return text as values of another column's type, or as it is if any cell would lose by that."""
    kind, filled = like.type, pc.if_else(pc.equal(cells, ""), None, cells)
    if pa.types.is_string(kind) or pa.types.is_string_view(kind) or kind in (TEXT, pa.null()):
        return cells
    try:
        if pa.types.is_dictionary(kind):
            places = pc.index_in(filled, as_text(like.dictionary)).cast(kind.index_type)
            values = pa.DictionaryArray.from_arrays(places, like.dictionary, ordered=kind.ordered)
        elif pa.types.is_timestamp(kind) and kind.tz:
            values = pc.assume_timezone(filled.cast(pa.timestamp(kind.unit)), kind.tz)
        elif pa.types.is_duration(kind):
            values = filled.cast(pa.int64()).cast(kind)
        else:
            values = filled.cast(kind)
    except pa.ArrowException:
        return cells
    return values if pa.types.is_floating(kind) or as_text(values).equals(cells) else cells


def in_library(table: pa.Table, library: Library) -> Frame:
    if library == "arrow":
        return table
    if library == "polars":
        import polars

        return polars.from_arrow(table)
    frame = table.to_pandas()
    for at, values in enumerate(table.columns):
        # NumPy's integers and booleans can't be missing, and floats would spoil long ids.
        if values.null_count and (pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)):
            frame.isetitem(at, _nullable(values))
    return frame


def _nullable(values: pa.ChunkedArray) -> Any:
    import pandas

    name = str(values.type).replace("uint", "UInt").replace("int", "Int").replace("bool", "boolean")
    return values.to_pandas(types_mapper={values.type: pandas.api.types.pandas_dtype(name)}.get).array


def with_column(frame: Frame, name: str, values: pa.Array) -> Frame:
    """Return a copy of the caller's frame with one more column, in place of any of that name."""
    library = library_of(frame)
    if library == "pandas":
        return frame.assign(**{name: values.to_pandas().array})
    if library == "polars":
        return frame.with_columns(in_library(pa.table({name: values}), library))
    table = pa.table(frame)
    return table.select([each for each in table.column_names if each != name]).append_column(name, values)
