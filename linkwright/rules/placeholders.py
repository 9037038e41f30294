"""The cells that a rule treats as empty. Two rows whose tax id is "PENDING" don't have the same one."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.schema import COLUMN_TYPES, kind_by_header, plain_type, type_named
from linkwright.schema.column_type import ColumnType
from linkwright.schema.placeholders import written_placeholders
from linkwright.schema.sample import header_words
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec
from linkwright.tables.cells import whole
from linkwright.text.vocabulary import compared_cells

MAX_SHOWN = 5


@dataclass(frozen=True)
class Placeholders:
    rows: np.ndarray  # For each row, whether its cell is empty or a placeholder.
    counts: dict[str, int]  # How many rows hold each placeholder, the commonest first.

    def described(self) -> str:
        shown = [f"{value[:40]!r} ({count:,})" for value, count in list(self.counts.items())[:MAX_SHOWN]]
        return ", ".join(shown) + (" and others" if len(self.counts) > MAX_SHOWN else "")


def find_placeholders(inputs: Inputs, spec: Spec, column: Column) -> Placeholders:
    """Find the known placeholders in a column, and the values that too many differently named rows share."""
    encoded = whole(compared_cells(inputs, column)).dictionary_encode()
    values, codes = encoded.dictionary, encoded.indices.to_numpy()
    counts, kind = np.bincount(codes, minlength=len(values)), type_of(column, values)
    found = written_placeholders(values, kind.name)
    suspects = kind.is_overused(counts * ~found)
    if suspects.any():
        found |= suspects & _shared_by_strangers(inputs, spec, column, codes, suspects)
    filled = pc.not_equal(pc.utf8_trim_whitespace(values), "").to_numpy(False)
    listed = np.flatnonzero(found & filled)
    listed = listed[np.argsort(-counts[listed], kind="stable")]
    holders = dict(zip(values.take(listed).to_pylist(), counts[listed].tolist(), strict=True))
    return Placeholders(found[codes], holders)


def type_of(column: Column, values: pa.Array) -> ColumnType:
    """Return the type whose placeholders a rule passes over in this column."""
    name = column.kind if column.kind in COLUMN_TYPES else kind_by_header(column.label.split(" + ")[0])
    kind = type_named(name)
    if kind.is_number:
        return plain_type()  # To a rule, 0 is a number like any other.
    # A header only suggests a type. "E-mail allowed" holds no addresses, and its Y and N are real values.
    if kind.hallmark and not pc.match_substring_regex(values, kind.hallmark).true_count:
        return plain_type()
    return kind


def _shared_by_strangers(
    inputs: Inputs, spec: Spec, column: Column, codes: np.ndarray, suspects: np.ndarray
) -> np.ndarray:
    """Return whether each value is a suspect and most of its rows have a name of their own.

    That tells a list's own placeholder, such as the office's phone number, from one busy customer's number.
    """
    names = [each for each in spec.columns if each.label != column.label and _holds_names(each)]
    rows = np.flatnonzero(suspects[codes])
    cells = {str(place): pc.utf8_lower(inputs.cells(each).take(rows)) for place, each in enumerate(names)}
    distinct = pa.table({"value": codes[rows], **cells}).group_by(["value", *cells]).aggregate([])
    different_names = np.bincount(distinct["value"].to_numpy(), minlength=len(suspects))
    return 2 * different_names > np.bincount(codes, minlength=len(suspects))


def _holds_names(column: Column) -> bool:
    if column.kind and column.kind in COLUMN_TYPES:
        return COLUMN_TYPES[column.kind].role in ("given", "surname", "name")
    return "name" in header_words(column.label)
