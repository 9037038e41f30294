"""The standardised values that rows are compared on. A full name's column gives several such fields."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.partitions import partitioned
from linkwright.core.spill import TextSpool, set_aside, stacked, stacked_text, whole_text
from linkwright.core.strings import Strings, distinct_texts
from linkwright.core.threads import in_parallel, slices
from linkwright.levels.by_metric import metric_parser
from linkwright.levels.comparison import ComparedValues
from linkwright.schema import COLUMN_TYPES, type_meaning
from linkwright.schema.column_type import NULL_MARKS, ColumnType, Role
from linkwright.schema.meanings import Meaning
from linkwright.schema.schema import Schema, compared_by
from linkwright.sources.sources import Sources
from linkwright.spec import Choice, Column
from linkwright.tables.cells import text
from linkwright.text.patterns import are_few, is_among
from linkwright.text.tfidf import Vectors
from linkwright.text.vocabulary import compared_cells

_CELLS_AT_ONCE = 100_000
_BYTES_PER_ROW = 40  # While one column is being encoded.


@dataclass(frozen=True)
class Field(EncodedColumn):
    name: str
    column: int  # Which of the schema's columns it comes from.
    type: ColumnType
    role: Role
    metric: Choice | None = None  # The user's metric, which is then the comparison of `type`.
    vectors: Vectors | None = None
    quantiles: np.ndarray | None = None
    contrasting: np.ndarray | None = None

    @property
    def compared_values(self) -> ComparedValues:
        return ComparedValues(self.values, self.vectors, self.quantiles, self.contrasting)

    @property
    def numbers(self) -> np.ndarray:
        """The values of a numeric field, with 0 for the missing one."""
        return np.r_[0, self.values.arrow()[1:].cast(pa.float64()).to_numpy()]

    def with_statistics(self) -> "Field":
        """Return the field with the IDF weights or the quantiles that its comparison needs."""
        if self.type.comparison.statistics == "tfidf":
            return replace(self, vectors=Vectors.of(self.values))
        if self.type.comparison.statistics == "quantiles":
            numbers = self.numbers
            ordered = np.sort(numbers[self.codes[self.filled]])
            twice_the_rank = np.searchsorted(ordered, numbers) + np.searchsorted(ordered, numbers, "right")
            return replace(self, quantiles=np.asarray(twice_the_rank / max(2 * len(ordered), 1), np.float32))
        return self

    def described(self) -> dict[str, Any]:
        """Return as JSON all that is not an array."""
        metric = self.metric and self.metric.model_dump(mode="json")
        return {
            "name": self.name,
            "column": self.column,
            "kind": self.type.name,
            "role": self.role,
            "metric": metric,
        }


def type_described(described: dict[str, Any]) -> ColumnType:
    """Return the type of the field that `Field.described` told of."""
    metric = described.get("metric")
    return compared_by(COLUMN_TYPES[described["kind"]], metric and Choice.parse(metric))


def first_of(fields: list[Field], meaning: Meaning) -> int | None:
    """Return the number of the first field that has a meaning."""
    return next((at for at, field in enumerate(fields) if field.type.meaning is meaning), None)


def standardise(sources: Sources, schema: Schema) -> list[Field]:
    """Return every field that the schema's columns give, empty ones too."""
    types = schema.types
    about_people = any(kind.names_person for kind in types)
    kinds = list(types)
    for at, kind in enumerate(types):
        if kind.if_repeated and any(map(kind.is_like, types[:at])):
            kinds[at] = type_meaning(kind.if_repeated)
    distinct = in_parallel(
        lambda index: _distinct_cells(sources, schema.columns[index], kinds[index]),
        range(len(types)),
        _BYTES_PER_ROW * sources.scope.rows,
    )

    def standard_parts(piece: tuple[int, slice]) -> list[tuple[str, str, pa.Array]]:
        """Return the label, the type's name and the values of each field, for some cells of one column."""
        index, places = piece
        (_, written, chosen), metric = distinct[index], schema.columns[index].metric
        cells = written if chosen is None else written.take(chosen[places])
        cells = _blanked(cells, is_among(cells, NULL_MARKS))
        if metric:
            parts = [("", compared_by(kinds[index], metric), pc.utf8_trim_whitespace(pc.utf8_lower(cells)))]
        else:
            parts = _parts(kinds[index], cells, types[:index], types)
        return [(label, part.name, _blanked(each, part.is_placeholder(each))) for label, part, each in parts]

    pieces = [slices(0 if chosen is None else len(chosen), _CELLS_AT_ONCE) for _, _, chosen in distinct]
    standard = partitioned(
        "standardising", standard_parts, [(index, each) for index, own in enumerate(pieces) for each in own]
    )
    fields = []
    for index, column in enumerate(schema.columns):
        for label, type_name, values in _joined(standard, len(pieces[index])):
            part = compared_by(COLUMN_TYPES[type_name], column.metric)
            encoded = EncodedColumn.of(values, distinct[index][0])
            role = (about_people and part.role_among_people) or part.role
            name = f"{column.label} ({label})" if label else column.label
            fields.append(Field(encoded.values, encoded.codes, name, index, part, role, column.metric))
    return fields


def _joined(pieces: Iterator[list[tuple[str, str, pa.Array]]], count: int) -> list[tuple[str, str, pa.Array]]:
    """Join the values that the next `count` pieces give for each field."""
    if count == 1:
        return next(pieces)
    spools: dict[tuple[str, str], TextSpool] = defaultdict(TextSpool)
    for parts in islice(pieces, count):
        for label, type_name, values in parts:
            spools[label, type_name].append(values)
    return [(*names, spool.array()) for names, spool in spools.items()]


def _blanked(values: pa.Array, chosen: np.ndarray) -> pa.Array:
    return pc.if_else(chosen, text(""), values) if chosen.any() else values


def _distinct_cells(
    sources: Sources, column: Column, kind: ColumnType
) -> tuple[np.ndarray, pa.Array, np.ndarray | None]:
    """Return `rows`, `cells` and `distinct`, such that the parsed column is `cells[distinct][rows]`.

    Among a few cells no repeats are sought, and `distinct` is None.
    """
    cells = whole_text(compared_cells(sources, column))
    parse = (column.metric and metric_parser(column.metric)) or kind.parse
    sizes = sources.scope.sizes
    if are_few(cells) and parse is None:
        return np.arange(len(cells)), cells, None
    if are_few(cells) and parse and len(cells) in sizes:  # One source has all the rows.
        return np.arange(len(cells)), parse(cells, column.in_source(sizes.index(len(cells)))), None
    if parse is None:
        rows, firsts = distinct_texts(cells)
        return set_aside(rows), cells, set_aside(firsts)
    # The same cell may mean another date in another source.
    places, parsed = [], list[pa.Array]()
    for source in range(len(sources.tables)):
        own = cells[sources.scope.rows_of(source)]
        if not len(own) and len(cells):
            continue
        rows, firsts = distinct_texts(own)
        places.append(rows + sum(map(len, parsed)))
        parsed.append(parse(own.take(firsts), column.in_source(source)))
    distinct = stacked_text(parsed)
    return stacked(places), distinct, np.arange(len(distinct))


def _parts(
    kind: ColumnType, cells: pa.Array, earlier: list[ColumnType], every: list[ColumnType]
) -> list[tuple[str, ColumnType, pa.Array]]:
    """Return the label, type and values of each field of one column.

    A column gives only those parts and derived fields that neither a column of their own nor an earlier
    column gives.
    """
    taken = {each.meaning for each in every}
    fields = []
    if kind.parts is None:
        fields.append(("", kind, kind.standardise(cells)))
    elif not any(map(kind.is_like, earlier)):
        for meaning, values in kind.parts(cells).items():
            if meaning not in taken:
                part = type_meaning(meaning)
                fields.append((part.title.lower(), part, values))
    taken |= {derived.meaning for each in earlier for derived in each.derived}
    for label, meaning, extract in kind.derived:
        if meaning not in taken:
            fields.append((label, type_meaning(meaning), extract(cells)))
    return fields


def pack(fields: list[Field]) -> tuple[Arrays, list[dict[str, Any]]]:
    """Return fields as the arrays and the JSON that a plan holds."""
    arrays: Arrays = {}
    for index, field in enumerate(fields):
        named = {"chars": field.values.chars, "ends": field.values.starts, "codes": field.codes}
        named |= {} if field.vectors is None else field.vectors._asdict()
        named |= {} if field.quantiles is None else {"quantiles": field.quantiles}
        named |= {} if field.contrasting is None else {"contrasting": field.contrasting}
        arrays |= {f"{index}.{name}": array for name, array in named.items()}
    return arrays, [field.described() for field in fields]


def unpack(arrays: Arrays, described: list[dict[str, Any]]) -> list[Field]:
    fields = []
    for index, facts in enumerate(described):
        has_vectors = f"{index}.norms" in arrays
        field = Field(
            Strings(arrays[f"{index}.chars"], arrays[f"{index}.ends"]).frozen(),
            arrays[f"{index}.codes"],
            facts["name"],
            facts["column"],
            type_described(facts),
            facts["role"],
            facts["metric"] and Choice.parse(facts["metric"]),
            Vectors(*(arrays[f"{index}.{name}"] for name in Vectors._fields)) if has_vectors else None,
            arrays.get(f"{index}.quantiles"),
            arrays.get(f"{index}.contrasting"),
        )
        fields.append(field)
    return fields
