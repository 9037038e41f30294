"""Blocking keys as users write them, such as `surname:soundex + born:4, postcode`, and each row's value."""

import re
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.candidates.blocks import Blocks
from linkwright.core.scope import Scope
from linkwright.declarations import Parameter
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.metrics.phonetic import REVERSE
from linkwright.metrics.values import MISSING, Values
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Column
from linkwright.tables.cells import TEXT, text


def keys_parameter(if_empty: str) -> Parameter:
    example = "surname:soundex + born:4, postcode"
    return Parameter(
        "keys",
        str,
        None,
        f"Keys with commas between, such as {example}. + joins columns, :4 takes the first four characters, "
        f"and :soundex a sound code. Empty: {if_empty}.",
    )


@dataclass(frozen=True)
class Key:
    """Values are compared without case, accents, spaces or punctuation."""

    label: str
    texts: pa.Array  # Distinct, in alphabetical order.
    codes: np.ndarray  # Each row's place in `texts`, or MISSING.

    @classmethod
    def of(cls, label: str, texts: pa.Array, codes: np.ndarray) -> "Key":
        """From texts in any order, with repeats. Rows whose text is empty have no value."""
        distinct = pc.unique(texts.filter(pc.not_equal(texts, ""))).sort()
        places = pc.index_in(texts, distinct).fill_null(MISSING).to_numpy()
        return cls(label, distinct, np.append(places, MISSING)[codes].astype(np.int32))

    @classmethod
    def whole(cls, inputs: Inputs, column: Column) -> "Key":
        values = Values.of(inputs.cells(column))
        bare = pc.replace_substring_regex(pa.array(values.texts, TEXT), r"[^\pL\pM\pN]+", "")
        return cls.of(" & ".join(column.a), bare, values.codes)

    def cut(self, how: str) -> "Key":
        """The first so many characters, or a sound code. A value with no letters is its own code."""
        label = f"{self.label}:{how}"
        if re.fullmatch(r"[1-9]\d{0,5}", how):
            return Key.of(label, pc.utf8_slice_codeunits(self.texts, 0, int(how)), self.codes)
        sounds = {metric.name: metric for metric in METRICS if REVERSE in metric.parameters}
        if how not in sounds:
            raise InputError(
                f"keys: {label!r} is not a key. After the colon put a number of characters, or one of: "
                f"{', '.join(sounds)}."
            )
        coder, settings = sounds[how].codes, sounds[how].settings(Choice(name=how))
        coded = [(coder(value, settings) or (value,))[0] for value in self.texts.to_pylist()]
        return Key.of(label, pa.array(coded, TEXT), self.codes)

    def plus(self, other: "Key") -> "Key":
        """Both values in turn. A row that lacks either has none."""
        filled = (self.codes != MISSING) & (other.codes != MISSING)
        width = max(len(other.texts), 1)
        both = self.codes[filled].astype(np.int64) * width + other.codes[filled]
        distinct, places = np.unique(both, return_inverse=True)
        codes = np.full(len(filled), MISSING, np.int32)
        codes[filled] = places
        parts = self.texts.take(distinct // width), other.texts.take(distinct % width)
        return Key(f"{self.label} + {other.label}", pc.binary_join_element_wise(*parts, text(" ")), codes)

    @property
    def counts(self) -> np.ndarray:
        """How many rows have each value."""
        return np.bincount(self.codes[self.codes != MISSING], minlength=len(self.texts))

    def blocks(self, scope: Scope) -> Blocks:
        """One for each value."""
        return Blocks.of(
            self.label, scope, np.arange(scope.rows), self.codes, lambda _, row: self.of_row(row)
        )

    def of_row(self, row: int) -> str:
        return self.texts[int(self.codes[row])].as_py()


def read_keys(inputs: Inputs, columns: tuple[Column, ...], written: str | None) -> list[Key]:
    """The keys that the user wrote, or else each compared column's whole value."""
    keys = [key for key in re.split(r"[,;\n]", written or "") if key.strip()]
    if not keys:
        return [Key.whole(inputs, column) for column in columns]
    return [reduce(Key.plus, (_part(inputs, columns, part) for part in key.split("+"))) for key in keys]


def rows_by_keys(inputs: Inputs, columns: tuple[Column, ...], keys: list[Key]) -> np.ndarray:
    """The rows sorted by the keys, the most varied first, and then as written. Only equal rows tie."""
    by = [*(key.codes for key in sorted(keys, key=lambda key: -len(key.texts))), *map(inputs.cells, columns)]
    table = pa.table({str(place): column for place, column in enumerate(by)})
    order = pc.sort_indices(table.combine_chunks(), [(name, "ascending") for name in table.column_names])
    return order.to_numpy().astype(np.int64)


def _part(inputs: Inputs, columns: tuple[Column, ...], written: str) -> Key:
    name, *cuts = (piece.strip() for piece in written.split(":"))
    return reduce(Key.cut, map(str.lower, cuts), Key.whole(inputs, named_column(inputs, columns, name)))


def named_column(inputs: Inputs, columns: tuple[Column, ...], name: str) -> Column:
    """A compared column, which knows its partner in B, or else any column that both files have."""

    def bare(spelling: str) -> str:  # A name's own commas, colons and plus signs have to be left out.
        return re.sub(r"[\W_]", "", spelling.casefold())

    for column in columns:
        if bare(name) in (bare(column.label), bare("".join(column.b or column.a))):
            return column
    return Column(a=(next((known for known in inputs.a.columns if bare(known) == bare(name)), name),))
