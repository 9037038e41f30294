"""Blocking keys as users write them, such as `surname:soundex + born:4, postcode`, and each row's value."""

import re
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.candidates.blocks import Blocks
from linkwright.core.encoded_column import MISSING, EncodedColumn
from linkwright.core.scope import Scope
from linkwright.core.strings import Strings
from linkwright.declarations import Parameter
from linkwright.errors import InputError
from linkwright.metrics import METRICS
from linkwright.metrics.normalisation import encode_cells
from linkwright.metrics.phonetic import REVERSE
from linkwright.sources.inputs import Inputs
from linkwright.spec import Choice, Column, SourceColumn
from linkwright.tables.cells import TEXT, text
from linkwright.text.vocabulary import compared_cells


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
class Key(EncodedColumn):
    """A blocking key. Its values are in alphabetical order, without case, accents, spaces or punctuation."""

    label: str

    @classmethod
    def whole(cls, inputs: Inputs, column: Column) -> "Key":
        """Return the key that is a column's whole value."""
        names = next(filter(None, map(column.names_in, range(len(inputs.tables)))), ())
        return cls.of_cells(compared_cells(inputs, column), " & ".join(names))

    @classmethod
    def of_cells(cls, written: pa.ChunkedArray, label: str) -> "Key":
        cells = encode_cells(written)
        bare = pc.replace_substring_regex(cells.values.arrow(), r"[^\pL\pM\pN]+", "")
        return cls(cells.values, cells.codes, label).rewritten(bare)

    def rewritten(self, values: pa.Array) -> "Key":
        """Return the key with each of its values replaced. The new ones may repeat, and may be empty."""
        distinct = pc.unique(values).sort()
        places = pc.index_in(values, distinct).to_numpy()
        return Key(Strings.of(distinct), places[self.codes], self.label)

    def prefix(self, length: int) -> "Key":
        return self.rewritten(pc.utf8_slice_codeunits(self.values.arrow(), 0, length))

    def cut(self, how: str) -> "Key":
        """Return the first so many characters, or a sound code. A value with no letters is its own code."""
        key = replace(self, label=f"{self.label}:{how}")
        if re.fullmatch(r"[1-9]\d{0,5}", how):
            return key.prefix(int(how))
        phonetic = {metric.name: metric for metric in METRICS if REVERSE in metric.parameters}
        if how not in phonetic:
            raise InputError(
                f"keys: {key.label!r} is not a key. After the colon put a number of characters, or one of: "
                f"{', '.join(phonetic)}."
            )
        metric = phonetic[how]
        settings = metric.settings(Choice(name=how))
        coded = [next(iter(metric.codes(value, settings)), value) for value in self.texts]
        return key.rewritten(pa.array(coded, TEXT))

    def plus(self, other: "Key") -> "Key":
        """Return the key of both values in turn. A row that lacks either has none."""
        filled = self.filled & other.filled
        both = self.codes[filled].astype(np.int64) * other.size + other.codes[filled]
        distinct, places = np.unique(both, return_inverse=True)
        codes = np.full(len(filled), MISSING, np.int32)
        codes[filled] = places + 1
        first, second = np.divmod(distinct, other.size)
        parts = self.values.arrow().take(first), other.values.arrow().take(second)
        values = pa.concat_arrays([pa.array([""], TEXT), pc.binary_join_element_wise(*parts, text(" "))])
        return Key(Strings.of(values), codes, f"{self.label} + {other.label}")

    def blocks(self, scope: Scope) -> Blocks:
        """Return one block for each value."""
        rows = np.flatnonzero(self.filled)
        return Blocks.of(self.label, scope, rows, self.codes[rows], lambda _, row: self.of_row(row))

    def of_row(self, row: int) -> str:
        return self.values.arrow()[int(self.codes[row])].as_py()


def read_keys(inputs: Inputs, columns: tuple[Column, ...], written: str | None) -> list[Key]:
    """Return the keys that the user wrote, or else each compared column's whole value."""
    keys = []
    for key in filter(str.strip, re.split(r"[,;\n]", written or "")):
        parts = [_read_part(inputs, columns, part) for part in key.split("+")]
        keys.append(reduce(Key.plus, parts))
    return keys or [Key.whole(inputs, column) for column in columns]


def _read_part(inputs: Inputs, columns: tuple[Column, ...], written: str) -> Key:
    name, *cuts = written.split(":")
    key = Key.whole(inputs, named_column(inputs, columns, name.strip()))
    for how in cuts:
        key = key.cut(how.strip().lower())
    return key


def rows_by_keys(inputs: Inputs, columns: tuple[Column, ...], keys: list[Key]) -> np.ndarray:
    """Return the rows sorted by the keys, the most varied first, and then as written. Only equal rows tie."""
    by_variety = sorted(keys, key=lambda key: -key.size)
    sort_by = [key.codes for key in by_variety] + [inputs.cells(column) for column in columns]
    table = pa.table({str(place): column for place, column in enumerate(sort_by)})
    order = pc.sort_indices(table.combine_chunks(), [(name, "ascending") for name in table.column_names])
    return order.to_numpy().astype(np.int64)


def named_column(inputs: Inputs, columns: tuple[Column, ...], name: str) -> Column:
    """Return the compared column that has this name in any source, or else the files' columns of that name.

    Among three or more files, some may lack the column.
    """
    wanted, sources = bare_name(name), range(len(inputs.tables))
    for column in columns:
        spellings = ["".join(names) for names in map(column.names_in, sources) if names]
        if wanted in map(bare_name, spellings):
            return column

    found = []
    for table in inputs.tables:
        alike = [known for known in table.columns if bare_name(known) == wanted]
        found.append(table.find(name) or next(iter(alike), None))
    if None in found and (len(found) <= 2 or not any(found)):
        inputs.tables[found.index(None)].column(name)  # This raises the error that lists the file's columns.
    return Column.of([SourceColumn(names=(own,) if own else ()) for own in found])


def bare_name(name: str) -> str:
    """Return a column's name without punctuation, since commas, colons and plus signs can't be in a key."""
    return re.sub(r"[\W_]", "", name.casefold())
