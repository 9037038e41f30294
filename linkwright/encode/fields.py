"""The standardised values that rows are compared on. A full name's column gives several such fields."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.spill import TextSpool, stacked_text, whole_text
from linkwright.core.strings import Strings, distinct_texts
from linkwright.core.threads import in_parallel, in_turn, slices
from linkwright.levels.by_metric import metric_parser
from linkwright.levels.comparison import ComparedValues
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.column_type import NULL_MARKS, ColumnType, Role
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


def first_of(fields: list[Field], kind: ColumnType) -> int | None:
    """Return the number of the first field of a type."""
    return next((index for index, field in enumerate(fields) if field.type == kind), None)


def standardise(sources: Sources, schema: Schema) -> list[Field]:
    """Return every field that the schema's columns give, empty ones too."""
    types = schema.types
    about_people = any(kind.names_person for kind in types)

    def fields_of(index: int) -> list[Field]:
        column, kind = schema.columns[index], types[index]
        if kind in types[:index]:
            kind = kind.if_repeated or kind
        rows, written, chosen = _distinct_cells(sources, column, kind)
        spools: dict[tuple[str, ColumnType], TextSpool] = defaultdict(TextSpool)

        def standard_parts(piece: slice) -> list[tuple[str, ColumnType, pa.Array]]:
            cells = written if chosen is None else written.take(chosen[piece])
            cells = _blanked(cells, is_among(cells, NULL_MARKS))
            if column.metric:
                parts = [
                    ("", compared_by(kind, column.metric), pc.utf8_trim_whitespace(pc.utf8_lower(cells)))
                ]
            else:
                parts = _parts(kind, cells, types[:index], types)
            return [(label, part, _blanked(each, part.is_placeholder(each))) for label, part, each in parts]

        if chosen is None:
            standard = standard_parts(slice(None))
        else:
            for parts in in_turn(standard_parts, slices(len(chosen), _CELLS_AT_ONCE)):
                for label, part, values in parts:
                    spools[label, part].append(values)
            standard = [(label, part, spool.array()) for (label, part), spool in spools.items()]
        fields = []
        for label, part, values in standard:
            encoded = EncodedColumn.of(values, rows)
            role = (about_people and part.role_among_people) or part.role
            name = f"{column.label} ({label})" if label else column.label
            fields.append(Field(encoded.values, encoded.codes, name, index, part, role, column.metric))
        return fields

    by_column = in_parallel(fields_of, range(len(types)), _BYTES_PER_ROW * sources.scope.rows)
    return [field for fields in by_column for field in fields]


def _blanked(values: pa.Array, chosen: np.ndarray) -> pa.Array:
    return pc.if_else(chosen, text(""), values) if chosen.any() else values


def _distinct_cells(
    sources: Sources, column: Column, kind: ColumnType
) -> tuple[np.ndarray, pa.Array, np.ndarray | None]:
    """Return `rows`, `cells` and `distinct`, such that the parsed column is `cells[distinct][rows]`.

    Among a few cells no repeats are sought, and `distinct` is None.
    """
    cells = compared_cells(sources, column)
    cells = whole_text(cells)
    parse = (column.metric and metric_parser(column.metric)) or kind.parse
    if are_few(cells) and (parse is None or len(cells) == max(sources.scope.sizes)):
        place = column.in_source(sources.scope.sizes.index(len(cells))) if parse else None
        return np.arange(len(cells)), parse(cells, place) if parse and place else cells, None
    if parse is None:
        rows, firsts = distinct_texts(cells)
        return rows, cells, firsts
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
    return np.concatenate(places), distinct, np.arange(len(distinct))


def _parts(
    kind: ColumnType, cells: pa.Array, earlier: list[ColumnType], every: list[ColumnType]
) -> list[tuple[str, ColumnType, pa.Array]]:
    """Return the label, type and values of each field of one column.

    A column gives only those parts and derived fields that neither a column of their own nor an earlier
    column gives.
    """
    if kind.parts is None:
        parts = [("", kind, kind.standardise(cells))]
    elif kind in earlier:
        parts = []
    else:
        parts = [
            (part.title.lower(), part, values) for part, values in kind.parts(cells) if part not in every
        ]
    given = {*every, *(derived.type for other in earlier for derived in other.derived)}
    return parts + [
        (each.label, each.type, each.extract(cells)) for each in kind.derived if each.type not in given
    ]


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
