"""Finding the list's compared columns in a record or a file that the model was not fitted to."""

import re
from collections.abc import Collection, Mapping

from linkwright.lists.settings import Settings, Source, Split
from linkwright.schema import (
    COLUMN_TYPES,
    choosable_types,
    kind_by_header,
    plain_type,
    type_meaning,
    type_named,
)
from linkwright.schema.column_type import ColumnType
from linkwright.schema.infer import TypedTable
from linkwright.schema.meanings import NAME_PARTS, Meaning
from linkwright.schema.sample import SOMEONE_ELSE, header_words
from linkwright.sources.sources import joined
from linkwright.spec import Column, SourceColumn
from linkwright.tables.table import Table, name_key
from linkwright.text.dates import tell_order

MIN_SAMPLE_ROWS = 30  # With fewer rows, a column's values say too little of what it holds.


def mapped(
    settings: Settings, source: Source, sizes: Mapping[str, int], table: Table | None = None
) -> Settings:
    """Return the settings with this source, and with its columns paired with the compared ones.

    A column is known by any source's name for it, and then by its type. Parts are joined where the list
    compares a whole, and a whole is split where it compares parts. `sizes` has each source's records.
    """
    columns = settings.spec.columns
    if not columns:
        return settings.with_source(source)
    is_known = source.name in settings.names
    places = [each.in_source(settings.place(source.name)) if is_known else SourceColumn() for each in columns]
    taken = {name for place in places for name in place.names} | {each.column for each in source.splits}
    free = [name for name in source.columns if name not in taken and name != source.id_column]

    def fill(at: int, place: SourceColumn) -> None:
        if place.names and not places[at].names:
            places[at] = _with_date_order(place, columns[at], table)
            free[:] = [name for name in free if name not in place.names]

    for at, column in enumerate(columns):
        layouts = [*settings.places_of(column), _under_label(settings, column)]
        fill(at, _by_name(layouts, free, wholly=True))
    passed_over = _passed_over(settings, sizes)
    kinds = column_kinds([name for name in free if name_key(name) not in passed_over], columns, table)
    types = [type_named(column.kind) for column in columns]
    own_meanings = {kind.meaning for kind in types}
    for at, (column, kind) in enumerate(zip(columns, types, strict=True)):
        meanings = kind.splitter.parts if kind.splitter else ()
        parts = [type_meaning(each) for each in meanings if each is kind.meaning or each not in own_meanings]
        usable = {name: kinds[name] for name in free if name in kinds}
        is_address = kind.meaning is Meaning.ADDRESS
        by_type = _by_type(usable, parts if is_address else [kind]) or _by_type(usable, parts)
        by_name = _by_name(settings.places_of(column), free, wholly=False)
        orders = [place.date_order for place in settings.places_of(column) if place.date_order]
        place = by_name
        leading = [each.replace(names=each.names[:1]) for each in settings.places_of(column)]
        if kind.meaning is Meaning.TITLE and not _by_name(leading, free, wholly=True).names:
            # A maker's column is joined to the title, and can't stand in for it.
            place = SourceColumn(names=tuple(dict.fromkeys([*by_type, *by_name.names])))
        elif len(by_type) > len(by_name.names):
            place = SourceColumn(names=by_type, date_order=next(iter(orders), None))
        fill(at, _comparable_address(place, kinds) if is_address else place)

    full_name = type_meaning(Meaning.FULL_NAME)
    wholes = _by_type({name: kinds[name] for name in free if name in kinds}, [full_name])
    lacking = {kind.meaning: at for at, kind in enumerate(types) if not places[at].names}
    if wholes and full_name.splitter and full_name.splitter.required <= lacking.keys():
        to_fill = {lacking[part]: types[lacking[part]].name for part in NAME_PARTS if part in lacking}
        split = Split(column=wholes[0], whole=full_name.name, parts=tuple(to_fill.values()))
        source = source.replace(splits=(*source.splits, split))
        for at, part in to_fill.items():
            places[at] = SourceColumn(names=(split.name_of(part),))
    return settings.with_source(source, places)


def by_headers(settings: Settings, sizes: Mapping[str, int]) -> tuple[Column, ...]:
    """Return the columns that the fullest source's headers suggest, for a list too short to tell more."""
    at = max(range(len(settings.sources)), key=lambda at: sizes[settings.names[at]])
    source = settings.sources[at]
    names = [name for name in source.columns if name != source.id_column]
    kinds = column_kinds(names, (), None)
    if "name" in map(name_key, names) and not any(kind.role in ("birth", "sex") for kind in kinds.values()):
        return ()  # Only the values can tell a person's name from a thing's.
    columns = []
    for name, kind in kinds.items():
        places = [SourceColumn(names=(name,) if own == at else ()) for own in range(settings.width)]
        own_kind = type_meaning(Meaning.FULL_NAME) if name_key(name) == "name" else kind
        columns.append(Column.of(places, kind=own_kind.name))
    return tuple(columns) if any(kind.identifying or kind.role == "name" for kind in kinds.values()) else ()


def _under_label(settings: Settings, column: Column) -> SourceColumn:
    """Return the column as one cell, named as pages name it."""
    return next(place for place in settings.places_of(column) if place.names).replace(names=(column.label,))


def _comparable_address(place: SourceColumn, kinds: Mapping[str, ColumnType]) -> SourceColumn:
    """Without its street, only an address's postcode can be compared with a whole one."""
    meanings = {name: kinds.get(name, plain_type()).meaning for name in place.names}
    if set(meanings.values()) <= {Meaning.TOWN, Meaning.REGION, Meaning.POSTCODE}:
        return SourceColumn(names=tuple(name for name in place.names if meanings[name] is Meaning.POSTCODE))
    return place


def lone_name_part(column: Column, source: int) -> ColumnType | None:
    """Return which part of a name a source has, if it has just one of a name that is compared whole."""
    names, is_full_name = column.names_in(source), type_named(column.kind).meaning is Meaning.FULL_NAME
    if not is_full_name or len(names) != 1 or names[0] == column.label:
        return None
    kind = column_kinds(list(names), (column,), None).get(names[0])
    return kind if kind and kind.meaning in NAME_PARTS else None


def _by_name(layouts: list[SourceColumn], names: Collection[str], *, wholly: bool) -> SourceColumn:
    """Return the layout of which the most columns are among the names, with just those columns."""
    spelt, best = {name_key(name): name for name in names}, SourceColumn()
    for layout in layouts:
        found = tuple(spelt[key] for key in map(name_key, layout.names) if key in spelt)
        if len(found) > len(best.names) and (len(found) == len(layout.names) or not wholly):
            best = layout.replace(names=found)
    return best


def _by_type(kinds: Mapping[str, ColumnType], wanted: Collection[ColumnType]) -> tuple[str, ...]:
    """Return the first column of each wanted type or its meaning, where there is one."""
    found = []
    for kind in wanted:
        alike = [name for name, own in kinds.items() if own.is_like(kind)]
        found += [name for name in alike if kinds[name] is kind][:1] or alike[:1]
    return tuple(found)


def _passed_over(settings: Settings, sizes: Mapping[str, int]) -> set[str]:
    """Return the keys of the columns that fitting saw enough of, and chose not to compare."""
    seen, compared = set[str](), set[str]()
    for at, source in enumerate(settings.sources):
        if sizes.get(source.name, 0) >= MIN_SAMPLE_ROWS:
            seen.update(source.columns)
        compared.update(name for column in settings.spec.columns for name in column.names_in(at))
    return set(map(name_key, seen)) - set(map(name_key, compared))


def column_kinds(names: list[str], columns: tuple[Column, ...], table: Table | None) -> dict[str, ColumnType]:
    """Return the type of each column that has a specific one. A type's own name always tells it."""
    if table is not None and len(table) >= MIN_SAMPLE_ROWS:
        guessed = TypedTable.of(table, [name for name in names if name in table.columns]).types
    else:
        guessed = {name: kind for name in names if (kind := _type_by_header(name))}
    own = [COLUMN_TYPES[column.kind] for column in columns if column.kind]
    if any(kind.names_person for kind in own):
        of_name = type_meaning(Meaning.FULL_NAME)
    else:
        of_name = next(
            (kind for kind in own if kind.meaning is Meaning.TITLE), type_meaning(Meaning.ORGANISATION)
        )
    by_key = {name_key(kind.name): kind for kind in choosable_types()} | {"name": of_name}
    kinds = {name: kind for name, kind in guessed.items() if not kind.is_vague and kind.role != "other"}
    lacks_title = all(kind.meaning is not Meaning.TITLE for kind in kinds.values())
    if of_name.meaning is Meaning.TITLE and lacks_title and "name" not in map(name_key, names):
        by_key["description"] = of_name  # A shop's file may have no other name for a product.
    return {name: kind for name in names if (kind := by_key.get(name_key(name)) or kinds.get(name))}


def _type_by_header(name: str) -> ColumnType | None:
    kind = kind_by_header(name)
    return COLUMN_TYPES[kind] if kind and not re.search(SOMEONE_ELSE, header_words(name)) else None


def _with_date_order(place: SourceColumn, column: Column, table: Table | None) -> SourceColumn:
    """Return the place with the order that its dates plainly have, or else with the one that it inherited."""
    if table is None or not type_named(column.kind).is_date:
        return place
    if not all(map(table.find, place.names)):
        return place
    order, is_assumed = tell_order(joined(table, place.names))
    return place if is_assumed or len(table) < MIN_SAMPLE_ROWS else place.replace(date_order=order)
