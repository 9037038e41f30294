"""Reading a suppression list, whose columns need not be those of any source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.encoded_column import EncodedColumn
from linkwright.errors import InputError
from linkwright.merge.layout import ENTITY_ID
from linkwright.outputs.columns import (
    PERSON_NAMES,
    TypedColumn,
    TypedColumns,
    standard_forms,
    with_name_order,
)
from linkwright.outputs.details import Values
from linkwright.outputs.entities import Entities
from linkwright.outputs.names import names_people
from linkwright.schema import type_meaning
from linkwright.schema.column_type import ColumnType
from linkwright.schema.meanings import Meaning
from linkwright.spec import Spec
from linkwright.tables.cells import is_filled, whole
from linkwright.tables.table import Table
from linkwright.text.patterns import matching

# What people write beside a name on such a list, which would otherwise be read as a part of it.
_WHY = r"deceased|dec'?d|died|dead|r\.?i\.?p|gone ?away|moved( away)?|do not \pL+|verstorben|verzogen"
_REMARKS = (
    r"\s*[(\[][^)\]]*[)\]]?|\s[-–—:]\s.*|[†*]",
    rf"(?i)[\s,;]+({_WHY})\b\.?(\s+(on\s+)?\d.*)?\s*$",
    r"(?i)^\s*((the )?(executors?|exors?|estate|family|personal representatives?) of )?((the )?late )?",
    r"(?i)^\s*(the )?(current |present |new )?(occupiers?|occupants?|residents?|householder)\s*$",
)
_FORMER_NAME = r"(?i)\(\s*(n[ée]e|formerly|geb)\b"  # The name parser reads this itself.
_FAMILY = r"(?i)^\s*(?:the (.+) (?:family|household)|familie (.+))\s*$"
# A label in one cell: "Tina Marsh, 14 Coot Drive, Leeds". A building's name is no addressee.
_LABEL = r"^(?P<name>[^\d,]+[ ,][^\d,]+?),?\s+(?P<address>(?i:flat |apt |unit )?\d.*)"
_BUILDING = r"(?i)\b(cottage|house|farm|lodge|home|court|flat|apt|unit|box|road|street|lane|avenue)\b"


def typed_list(table: Table, sources: Sequence[TypedColumns], spec: Spec) -> TypedColumns:
    """Type a list's columns. Refuse one that has nothing in common with the job, and so would stop nobody."""
    typed, of_people = TypedColumns.of(table), names_people(sources)
    # A column that is called just "name" names what the job's rows name, however few lines there are to tell.
    wanted, mistaken = (
        (Meaning.FULL_NAME, (Meaning.ORGANISATION, Meaning.TITLE))
        if of_people
        else (Meaning.ORGANISATION, (Meaning.FULL_NAME, Meaning.TITLE))
    )
    if not typed.with_meaning(*PERSON_NAMES if of_people else (Meaning.ORGANISATION,)):
        renamed = [
            with_name_order(TypedColumn(table, each.place, type_meaning(wanted)))
            for each in typed.with_meaning(*mistaken)
        ]
        typed = TypedColumns(table, (*renamed[:1], *typed.columns))
    if of_people:
        columns = typed.columns if typed.with_meaning(*PERSON_NAMES) else _with_labels_split(typed)
        typed = TypedColumns(table, tuple(map(_without_remarks, columns)))
    names = (Meaning.SURNAME, Meaning.FULL_NAME) if of_people else (Meaning.ORGANISATION,)
    has_common_type = any(
        typed.with_meaning(*meanings) and any(source.with_meaning(*meanings) for source in sources)
        for meanings in (names, (Meaning.ADDRESS,), (Meaning.EMAIL,), (Meaning.PHONE,))
    )
    has_ids = table.find(ENTITY_ID) or any(_id_headers(table, sources, spec))
    if len(table) and not has_common_type and not has_ids:
        raise InputError(
            f"{table.name} can't serve as a suppression list: it shares no name, address, e-mail address, "
            f"phone number or id column with the rows. Its columns are: {', '.join(table.columns)}."
        )
    return replace(typed, may_swap_names=True).with_vocabulary(() if of_people else spec.vocabulary)


def _with_cells(column: TypedColumn, cells: pa.Array, kind: ColumnType) -> TypedColumn:
    table = Table(column.table.name, pa.table({column.header: cells}))
    return TypedColumn(table, column.place.replace(names=(column.header,)), kind)


def _without_remarks(column: TypedColumn) -> TypedColumn:
    """Return a column of names with "The late T Marsh (RIP)" as "T Marsh", and "The Occupier" as nobody."""
    if not column.type.names_person:
        return column
    names = written = column.written()
    for remark in _REMARKS:
        names = pc.replace_substring_regex(names, remark, "")
    names = pc.utf8_trim_whitespace(pc.replace_substring_regex(names, _FAMILY, r"\1\2"))
    names = pc.if_else(pc.match_substring_regex(written, _FORMER_NAME), written, names)
    return _with_cells(column, names, column.type)


def _with_labels_split(typed: TypedColumns) -> tuple[TypedColumn, ...]:
    """Return the columns of a list with no names, taking those out of its addresses if most have one."""
    if column := typed.first(Meaning.ADDRESS):
        written = column.written()
        parts = pc.extract_regex(pc.replace_substring_regex(written, r"\s*\n\s*", ", "), _LABEL)
        names, addresses = (pc.struct_field(parts, part).fill_null("") for part in ("name", "address"))
        is_label = is_filled(names) & ~matching(names, _BUILDING)
        # "Lange Gasse 5" has words before its number too, but no street after it.
        is_label &= matching(addresses, r"^\D*\d+\pL?,? \pL+ \pL")
        if 2 * is_label.sum() > is_filled(written).sum():
            return (
                _with_cells(column, pc.if_else(is_label, names, ""), type_meaning(Meaning.FULL_NAME)),
                _with_cells(column, pc.if_else(is_label, addresses, written), column.type),
                *(each for each in typed.columns if each is not column),
            )
    return typed.columns


def shared_ids(entities: Entities) -> Iterator[tuple[Values, bool]]:
    """Yield the values of each identifier that a list has under a source's header, and if it is a row's id.

    The lists' lines are numbered after the rows of `entities.details`.
    """
    start, identifier = len(entities.of_row), type_meaning(Meaning.IDENTIFIER)
    for table in entities.inputs.suppression:
        for header, rows, cells, is_row_id in _id_columns(entities, table):
            both = pa.concat_arrays([cells, whole(table.column(header))])
            forms = _forms_of_ids(both, len(rows)) if is_row_id else [standard_forms(both, identifier)]
            holders = np.r_[rows, start + np.arange(len(table))]
            for each in forms:
                is_real = is_filled(each)
                yield Values(holders[is_real], EncodedColumn.of(each.filter(is_real)).codes), is_row_id
        start += len(table)


def _forms_of_ids(ids: pa.Array, rows: int) -> list[pa.Array]:
    """Return the ids of so many `rows` and then of a list's lines: as written, and as they may be retyped.

    Retyping changes capitals, spaces and hyphens, and a spreadsheet drops leading zeros or adds ".0". Some
    systems tell ids apart by just those, so a line whose id a row has as written is given no second form.
    """
    written = pc.utf8_trim_whitespace(ids)
    retyped = pc.replace_substring_regex(pc.utf8_lower(written), r"^0+\B|\.0+$|[\pZ\pP]", "")
    is_found = np.r_[np.zeros(rows, bool), pc.is_in(written[rows:], written[:rows]).to_numpy(False)]
    return [written, pc.if_else(is_found, "", retyped)]


def _id_columns(entities: Entities, table: Table) -> Iterator[tuple[str, np.ndarray, pa.Array, bool]]:
    """Yield each such header with the rows that have it, their cells, and whether it is the rows' own id."""
    scope = entities.inputs.scope
    if table.find(ENTITY_ID):
        yield ENTITY_ID, np.arange(scope.rows), entities.ids.take(entities.decided.entity), True
    for source, header in _id_headers(table, entities.typed, entities.spec):
        is_compared = any(header in column.names_in(source) for column in entities.spec.columns)
        cells = whole(entities.inputs.tables[source].column(header))
        yield header, np.arange(scope.rows)[scope.rows_of(source)], cells, not is_compared


def _id_headers(table: Table, sources: Sequence[TypedColumns], spec: Spec) -> Iterator[tuple[int, str]]:
    for source, typed in enumerate(sources):
        headers = [spec.id_of(source), *(column.header for column in typed.with_meaning(Meaning.IDENTIFIER))]
        yield from ((source, header) for header in dict.fromkeys(headers) if header and table.find(header))
