"""The schema: the columns to compare, each with its type and the order of its parts in each source."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.levels.by_metric import metric_comparison
from linkwright.schema import COLUMN_TYPES, choosable_types, name_order
from linkwright.schema.align import align
from linkwright.schema.column_type import ColumnType
from linkwright.schema.infer import TypedTable
from linkwright.schema.types.address import ADDRESS
from linkwright.schema.types.person import GIVEN_NAME, SURNAME
from linkwright.schema.types.text import CATEGORY
from linkwright.schema.wholes import Aligned, type_of_whole, with_whole_births, with_whole_titles
from linkwright.sources.sources import Sources, joined
from linkwright.spec import Choice, Column, SourceColumn, Spec
from linkwright.text import dates

_REVIEW_COLUMNS = ("reviewed_by", "reviewed_at")  # An earlier result's columns, which say nothing of a row.


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]  # Each has its `kind`, and its date or name order in each source.

    @property
    def types(self) -> list[ColumnType]:
        return [COLUMN_TYPES[column.kind or CATEGORY.name] for column in self.columns]


def compared_by(kind: ColumnType, metric: Choice | None) -> ColumnType:
    """Return the type with the user's metric, if there is one, in place of its own comparison."""
    return replace(kind, comparison=metric_comparison(metric)) if metric else kind


def choose_columns(sources: Sources, spec: Spec) -> tuple[Column, ...]:
    """Return the spec's columns with all that is open filled in, or else every column worth comparing."""
    known = [kind.name for kind in choosable_types()]
    for column in spec.columns:
        if column.kind is not None and column.kind not in known:
            raise InputError(f"There is no kind of column {column.kind!r}. Choose from: {', '.join(known)}.")
    columns = _with_types(sources, spec)
    address = next((column for column in columns if column.kind == ADDRESS.name), None)
    if address and not any(column.kind for column in spec.columns):
        columns = _with_names_unswapped(columns, address, sources)
    return tuple(_with_orders(column, address, sources) for column in columns)


def _with_types(sources: Sources, spec: Spec) -> tuple[Column, ...]:
    if spec.columns and all(column.kind for column in spec.columns):
        return spec.columns
    typed = []
    for source, table in enumerate(sources.tables):
        reserved = (spec.id_of(source) or spec.id_a, spec.truth_column, *_REVIEW_COLUMNS)
        unused = {table.find(name) for name in reserved if name}
        typed.append(TypedTable.of(table, [name for name in table.columns if name not in unused]))
    if spec.columns:
        return tuple(column if column.kind else _with_type(column, typed) for column in spec.columns)
    aligned = with_whole_titles(with_whole_births(align(typed, sources.scope.within), typed), typed)
    if len(typed) == 2:
        aligned = [names for names in aligned if all(names)]
    columns = [
        Column.of([SourceColumn(names=each) for each in names])
        for names in aligned
        if not _numbers_rows(names, typed)
    ]
    if not columns:
        files = " and ".join(table.name for table in sources.tables)
        raise InputError(
            f"Found nothing to compare in {files}. Choose the columns that hold the same things."
        )
    return tuple(_with_type(column, typed) for column in columns)


def _with_type(column: Column, typed: list[TypedTable]) -> Column:
    found = []
    for source, side in enumerate(typed):
        if names := column.names_in(source):
            joined(side.table, names)  # This refuses a name that the file lacks.
            found.append([side.types.get(side.table.find(name) or "", CATEGORY) for name in names])
    if split := [parts for parts in found if len(parts) > 1]:
        is_title = found[0][0].role == "name"
        return column.replace(kind=type_of_whole(found[0][:1] + split[0] if is_title else split[0]).name)
    return column.replace(kind=min((parts[0] for parts in found), key=lambda kind: kind.rank).name)


def _numbers_rows(column: Aligned, typed: list[TypedTable]) -> bool:
    """Return whether a column only counts the rows. A member number that the files share does more."""
    holders = [(side, names[0]) for side, names in zip(typed, column, strict=True) if names]
    for side, name in holders:
        sample = side.samples[name]
        if sample.distinct < 1 or sample.matching(r"\D{0,8}\d{1,15}") < 1:
            return False
        digits = pc.replace_substring_regex(side.table.column(name), r"\D", "")
        digits = pc.utf8_slice_codeunits(digits.filter(pc.not_equal(digits, "")), -15)
        numbers = digits.cast(pa.int64()).to_numpy()
        if len(numbers) < 3 or np.ptp(numbers) >= (1.5 if len(holders) == 1 else 1) * len(numbers):
            return False
    return True


def _with_names_unswapped(
    columns: tuple[Column, ...], address: Column, sources: Sources
) -> tuple[Column, ...]:
    given, surname = (
        next((c for c in columns if c.kind == kind.name), None) for kind in (GIVEN_NAME, SURNAME)
    )
    if not (given and surname and given.a and surname.a and address.a):
        return columns
    if not name_order.are_swapped(sources.tables[0], given.a, surname.a, address.a):
        return columns
    swapped = {given.a: given.replace(kind=SURNAME.name), surname.a: surname.replace(kind=GIVEN_NAME.name)}
    return tuple(swapped.get(column.a, column) for column in columns)


def _with_orders(column: Column, address: Column | None, sources: Sources) -> Column:
    """Return the column with the order of its date's or its name's parts told for each source."""
    setting = COLUMN_TYPES[column.kind or CATEGORY.name].order
    if setting is None:
        return column
    for source, table in enumerate(sources.tables):
        own = column.in_source(source)
        if not own.names or getattr(own, setting):
            continue
        if setting == "date_order":
            order: str = dates.tell_order(joined(table, own.names))[0]
        elif name_order.surname_is_first(table, own.names, address.names_in(source) if address else ()):
            order = "surname-first"
        else:
            order = "given-first"
        column = column.with_source(source, own.replace(**{setting: order}), len(sources.tables))
    return column
