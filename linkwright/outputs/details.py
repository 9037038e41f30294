"""The names, addresses and codes in some tables, in standard forms that can be compared across them."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.encoded_column import EncodedColumn
from linkwright.outputs.addresses import Addresses
from linkwright.outputs.columns import TypedColumns
from linkwright.outputs.names import Names
from linkwright.schema.meanings import Meaning
from linkwright.tables.cells import blanks, is_filled


class Values(NamedTuple):
    """The values that rows hold in some columns. Equal values have equal codes, and none is 0."""

    row: np.ndarray
    code: np.ndarray


@dataclass(frozen=True)
class Details:
    """The names, addresses and codes in some tables, whose rows are numbered through all of them in turn."""

    tables: tuple[TypedColumns, ...]
    of_people: bool

    @cached_property
    def names(self) -> Names:
        return Names.of(self.tables, self.of_people)

    @cached_property
    def addresses(self) -> Addresses:
        return Addresses.of(self.tables)

    @cached_property
    def contacts(self) -> Values:
        return self.values(Meaning.EMAIL, Meaning.PHONE, several=True)

    def values(self, *meanings: Meaning, several: bool = False, only: Container[str] | None = None) -> Values:
        """Return the values with these meanings, from all columns or `only` from those with some headers.

        With `several`, a standard form may hold many values between spaces.
        """
        rows, found, start = [np.empty(0, np.int64)], [blanks(0)], 0
        for typed in self.tables:
            for column in typed.with_meaning(*meanings):
                if only is not None and column.header not in only:
                    continue
                values, holders = column.standard(), np.arange(len(typed.table))
                if several:
                    lists = pc.split_pattern(values, " ")
                    values, holders = lists.flatten(), pc.list_parent_indices(lists).to_numpy()
                rows.append(start + holders[is_filled(values)])
                found.append(values.filter(is_filled(values)))
            start += len(typed.table)
        return Values(np.concatenate(rows), EncodedColumn.of(pa.concat_arrays(found)).codes)
