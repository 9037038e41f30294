"""Giving a file's columns the names that its source has for them, even after its export has changed."""

from collections.abc import Mapping
from dataclasses import replace

import pyarrow.compute as pc

from linkwright.errors import InputError
from linkwright.lists import records as stored
from linkwright.lists import sql
from linkwright.lists.mapping import MIN_SAMPLE_ROWS, column_kinds, mapped
from linkwright.lists.settings import Settings, Source
from linkwright.lists.state import State
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.meanings import ADDRESS_PARTS, NAME_PARTS, Meaning
from linkwright.tables.limits import check_columns
from linkwright.tables.table import Table, name_key

_OF_NAME = (Meaning.FULL_NAME, *NAME_PARTS)
_SAMPLED_RECORDS = 1000


def as_source(
    source: Source, table: Table, id_column: str | None, renamed: Mapping[str, str] | None = None
) -> tuple[Source, Table]:
    """Return the source with any new columns of the table, and the table with the source's names for them."""
    if renamed is not None:
        for column in renamed:
            table.column(column)  # This refuses a name that the file lacks.
        source = source.replace(renamed=dict(renamed))
    mapping = {name_key(old): new for old, new in source.renamed.items()}
    names = [mapping.get(name_key(column), column) for column in table.columns]
    spelt = {name_key(column): column for column in source.columns}
    # Two columns of one file may differ only in their spelling.
    names = [
        own if own in source.columns or spelt.get(name_key(own)) in names else spelt.get(name_key(own), own)
        for own in names
    ]
    if repeated := next((own for at, own in enumerate(names) if own in names[:at]), None):
        raise InputError(
            f"Two columns of {table.name} would both be called {repeated!r}. Map only one to it."
        )
    table = replace(table, cells=table.cells.rename_columns(names))
    if id_column := id_column and mapping.get(name_key(id_column), id_column):
        table.column(id_column)
        source = source.replace(id_column=table.find(id_column))
    columns = tuple(dict.fromkeys([*source.columns, *names]))
    check_columns(table.name, len(columns))
    return (source if columns == source.columns else source.replace(columns=columns)), table


def as_own_source(
    state: State,
    name: str,
    table: Table,
    id_column: str | None = None,
    renamed: Mapping[str, str] | None = None,
    *,
    append: bool,
) -> tuple[Source, Table]:
    """Do as `as_source` does, for rows that are to be stored in the list's source of this name."""
    source = state.settings.source_or_new(name)
    as_mapped = source if renamed is None else source.replace(renamed=dict(renamed))
    table = _under_known_names(state, as_mapped, table, adds_only=append)
    return as_source(source, table, id_column, renamed)


def with_source(state: State, source: Source, table: Table) -> Settings:
    """Return the list's settings with this source. Any new columns of it are paired with compared ones."""
    settings = state.settings
    return settings if source in settings.sources else mapped(settings, source, state.counters.records, table)


def _under_known_names(state: State, source: Source, table: Table, *, adds_only: bool) -> Table:
    """Return the table with the source's name for each column that has only changed its header.

    Else the source would hold one thing in two columns, and only one of them would be compared. A phone
    or code may well be a second one, so only names, birth dates, sexes and addresses are known by their type.
    Any other column is known by its values.
    If the table `adds_only`, the source's other records stay as they are, so it must write names as they do.
    """
    settings = state.settings
    if source.name not in settings.names:
        return table
    columns, at = settings.spec.columns, settings.place(source.name)
    known = {*map(name_key, [*source.columns, *source.renamed])}
    new = [name for name in table.columns if name_key(name) not in known]
    if not new:
        return table
    given = {name_key(source.renamed.get(name, name)) for name in table.columns}
    held = [name for column in columns for name in column.names_in(at)] + [
        each.column for each in source.splits
    ]
    own = column_kinds([name for name in held if name in source.columns], columns, None)
    for column in columns:
        if column.kind and len(names := column.names_in(at)) == 1 and names[0] in source.columns:
            own.setdefault(names[0], COLUMN_TYPES[column.kind])
    lacking = {name: kind for name, kind in own.items() if name_key(name) not in given}
    offered, renamed = column_kinds(new, columns, None), {}
    for name, kind in offered.items():
        places = [each for each in lacking if lacking[each].is_like(kind)]
        is_single = kind.role in ("name", "birth", "sex") or kind.meaning in (*_OF_NAME, *ADDRESS_PARTS)
        if is_single and len(places) == 1 and list(offered.values()).count(kind) == 1:
            renamed[name] = places[0]
    gone = [name for name in source.columns if name_key(name) not in given and name not in renamed.values()]
    renamed |= _by_values(state, source, table, [name for name in new if name not in renamed], gone)
    own_names = [name for name, kind in own.items() if kind.meaning in _OF_NAME]
    new_names = [name for name, kind in offered.items() if kind.meaning in _OF_NAME]
    if adds_only and own_names and new_names and {*own_names} <= lacking.keys() - {*renamed.values()}:
        raise InputError(
            f"{table.name} has {', '.join(new_names)}, where {source.name} has {', '.join(own_names)}. "
            "Give the name as that source does, or use another source."
        )
    notes = [
        f"{name} is taken for the column that {source.name} calls {old}." for name, old in renamed.items()
    ]
    cells = table.cells.rename_columns([renamed.get(name, name) for name in table.columns])
    return replace(table, cells=cells, notes=(*table.notes, *notes))


def _by_values(state: State, source: Source, table: Table, new: list[str], gone: list[str]) -> dict[str, str]:
    """Pair each new column with the one that has gone, if it alone has most of that column's values."""
    if not (new and gone) or len(table) < MIN_SAMPLE_ROWS:
        return {}
    c = sql.records.c
    query = sql.records.select().where(c.source == source.name).order_by(c.id).limit(_SAMPLED_RECORDS)
    held = stored.selected(state.connection, query).tables(state.settings)[state.settings.place(source.name)]
    offered = {name: pc.unique(pc.utf8_trim_whitespace(table.column(name))) for name in new}
    successor = {}
    for old in gone:
        values = pc.unique(pc.utf8_trim_whitespace(held.column(old)))
        if len(values) >= MIN_SAMPLE_ROWS:  # Any two flags or small numbers share their values.
            shared = {name: pc.is_in(values, own).true_count for name, own in offered.items()}
            found = [
                name
                for name in new
                if 2 * shared[name] > min(len(values), max(len(offered[name]), MIN_SAMPLE_ROWS))
            ]
            if len(found) == 1:
                successor[old] = found[0]
    return {name: old for old, name in successor.items() if list(successor.values()).count(name) == 1}
