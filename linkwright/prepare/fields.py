"""The standardised values that rows are compared on. A full name's column gives several such fields."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.inputs import Inputs
from linkwright.prepare import dates, names, stand_ins
from linkwright.prepare.kinds import DATES, KINDS, PERSON_NAMES, Role
from linkwright.prepare.strings import Strings
from linkwright.prepare.vectors import Vectors
from linkwright.spec import Column
from linkwright.threads import in_parallel

TEXTS = frozenset({"organisation", "title", "text"})
NUMBERS = frozenset({"number", "birth_part"})


@dataclass(frozen=True)
class Field:
    name: str
    column: int  # Which of the job's columns it comes from.
    kind: str
    role: Role
    values: Strings  # Distinct. The first is "", which stands for every missing value.
    codes: np.ndarray  # int32: each row's value.
    vectors: Vectors | None = None  # For texts.
    positions: np.ndarray | None = None  # For numbers: the share of rows below each value.

    @property
    def size(self) -> int:
        return len(self.values.starts) - 1

    def take(self, rows: np.ndarray) -> "Field":
        """Of these rows only, with values numbered as they first appear."""
        encoded = pa.array(np.r_[np.int32(0), self.codes[rows]]).dictionary_encode()
        values = Strings.of(self.values.arrow().take(encoded.dictionary))
        return replace(self, values=values, codes=encoded.indices.to_numpy()[1:].copy())

    def measured(self) -> "Field":
        """With what comparing its kind needs to know of the whole column."""
        if self.kind in TEXTS:
            return replace(self, vectors=Vectors.of(self.values))
        if self.kind in NUMBERS:
            numbers = np.r_[0, self.values.arrow()[1:].cast(pa.float64()).to_numpy()]
            ordered = np.sort(numbers[self.codes[self.codes > 0]])
            middle = np.searchsorted(ordered, numbers) + np.searchsorted(ordered, numbers, "right")
            return replace(self, positions=np.asarray(middle / max(2 * len(ordered), 1), np.float32))
        return self


def about_people(kinds: list[str]) -> bool:
    return not PERSON_NAMES.isdisjoint(kinds)


def standardise(inputs: Inputs, columns: tuple[Column, ...]) -> list[Field]:
    """Every field that these columns give, empty ones too. The columns' kinds must be settled."""
    kinds = [column.kind or "category" for column in columns]
    people = about_people(kinds)

    def fields_of(index: int) -> list[Field]:
        column, kind = columns[index], kinds[index]
        if kind == "given_name" and kind in kinds[:index]:
            kind = "middle_name"
        cells = inputs.cells(column).combine_chunks()
        sides = cells[: inputs.scope.rows_a], cells[inputs.scope.rows_a :]
        if kind == "full_name":
            cells = pa.concat_arrays(
                list(map(names.with_commas, sides, (column.name_order, column.name_order_b)))
            )
        if kind in DATES:
            cells = pa.concat_arrays(
                list(map(dates.standardise, sides, (column.date_order, column.date_order_b)))
            )
        written = cells.dictionary_encode()
        rows, distinct = written.indices.to_numpy(), written.dictionary
        distinct = pc.if_else(pc.is_in(distinct, pa.array(stand_ins.NULL_MARKS, distinct.type)), "", distinct)
        return [
            _field(column.label + suffix, index, part, _role(part, people), values, rows)
            for suffix, part, values in _parts(kind, distinct, kinds, index)
        ]

    return [field for fields in in_parallel(fields_of, range(len(columns))) for field in fields]


def _role(kind: str, people: bool) -> Role:
    """In a list of people, an organisation is where they work and a title is just a fact about them."""
    role = KINDS[kind].role
    if people and role == "name":
        return "place" if kind == "organisation" else "other"
    return role


def _parts(kind: str, written: pa.Array, kinds: list[str], index: int) -> list[tuple[str, str, pa.Array]]:
    """A name gives only the parts that no column of their own, and no earlier name, gives."""
    if kind not in PERSON_NAMES:
        return [("", kind, written if kind in DATES else KINDS[kind].standardise(written))]
    parts = []
    if kind != "full_name":
        parts.append(("", kind, KINDS[kind].standardise(written)))
    elif kind not in kinds[:index]:
        split = zip(("given_name", "middle_name", "surname"), names.split_name(written), strict=True)
        parts += [
            (f" ({KINDS[part].title.lower()})", part, values) for part, values in split if part not in kinds
        ]
    hidden: list[tuple[str, str, str, Callable[[pa.Array], pa.Array]]] = [
        (" (title)", "sex", "given_name", names.sex_by_title),
        (" (generation)", "generation", "surname", names.generation),
    ]
    for suffix, part, home, find in hidden:
        homes = [at for at, other in enumerate(kinds) if other in (home, "full_name")]
        if part not in kinds and homes[:1] == [index]:
            parts.append((suffix, part, find(written)))
    return parts


def _field(name: str, column: int, kind: str, role: Role, values: pa.Array, rows: np.ndarray) -> Field:
    values = pc.if_else(stand_ins.listed(values, kind), "", values)
    encoded = pa.concat_arrays([pa.array([""], pa.large_string()), values]).dictionary_encode()
    return Field(
        name, column, kind, role, Strings.of(encoded.dictionary), encoded.indices.to_numpy()[1:][rows]
    )
