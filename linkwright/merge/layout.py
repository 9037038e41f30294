"""The layout of the merged list: its columns, and where each source holds their values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa

from linkwright.core.scope import SOURCE_NAMES
from linkwright.merge.opt_outs import CAUTIOUS_RULES, CautiousRule, cautious_rule
from linkwright.merge.splitters import Examples, SplitColumn, are_mostly_titles
from linkwright.schema import COLUMN_TYPES, kind_by_header, type_meaning, type_named
from linkwright.schema.column_type import ColumnType
from linkwright.schema.infer import TypedTable
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import header_words
from linkwright.sources.sources import Sources, joined
from linkwright.spec import Column, Spec
from linkwright.tables.column_names import distinct_names

ENTITY_ID = "entity_id"
_TITLE_HEADER = re.compile(r"\btit(le|el|re|ulo|olo)\b|salutation|anrede|aanhef|civilite|honorific|prefix")


class Origin(NamedTuple):
    """Where one source holds a column's values."""

    names: tuple[str, ...] = ()  # Several are joined with spaces. With none, the source lacks the column.
    split: tuple[SplitColumn, ColumnType] | None = None  # Only this part of each value is taken.


@dataclass(frozen=True)
class ColumnLayout:
    """One column of the merged list, and where each source holds its values."""

    name: str
    origins: tuple[Origin, ...]  # One for each source.
    kind: str | None = None  # The name of its column type, where that is known.
    is_compared: bool = False
    holds_ids: bool = False

    @property
    def type(self) -> ColumnType | None:
        return COLUMN_TYPES[self.kind] if self.kind else None

    @property
    def is_event_date(self) -> bool:
        """Whether it holds dates other than those of birth, which may say how recent a row is."""
        return self.type is not None and self.type.is_date and self.type.role != "birth"

    @property
    def is_street(self) -> bool:
        return self.type is not None and self.type.meaning is Meaning.ADDRESS

    @property
    def names(self) -> tuple[tuple[str, ...], ...]:
        """The names of the columns that fill it, for each source."""
        return tuple(origin.names for origin in self.origins)

    def cells(self, sources: Sources) -> pa.ChunkedArray:
        """Return every row's value, as it is written."""
        chunks = []
        for table, origin in zip(sources.tables, self.origins, strict=True):
            if origin.split:
                whole, part = origin.split
                chunks += whole.part(part).chunks
            else:
                chunks += joined(table, origin.names).chunks
        return pa.chunked_array(chunks, pa.large_string())

    def caution(self, sources: Sources) -> CautiousRule | None:
        """Return the cautious rule that any source's header for this column calls for."""
        for header in dict.fromkeys(names[0] for names in self.names if len(names) == 1):
            by_header = replace(self, kind=kind_by_header(header))
            is_other_type = by_header.type is not None and not by_header.is_event_date
            if rule := cautious_rule(header_words(header), is_other_type, lambda: self.cells(sources)):
                return rule
        return None


def lay_out(sources: Sources, spec: Spec) -> list[ColumnLayout]:
    """Return the first source's columns, then those that each later source adds."""
    by_source = _of_many(sources, spec) if len(sources.tables) > 2 else _of_one_or_two(sources, spec)
    columns: list[ColumnLayout] = []
    for source_name, own in zip(SOURCE_NAMES, by_source, strict=False):
        taken = [ENTITY_ID, *(column.name for column in columns)]
        names = distinct_names([column.name for column in own], taken, f"_{source_name}")
        columns += [replace(column, name=name) for column, name in zip(own, names, strict=True)]
    return columns


def _held_by(sources: Sources, source: int, name: str) -> ColumnLayout:
    """Return a column that only one source fills."""
    origins = [Origin((name,) if each == source else ()) for each in range(len(sources.tables))]
    return ColumnLayout(name, tuple(origins))


def _stay_apart(sources: Sources, compared: Column, names: Iterable[tuple[str, ...]]) -> bool:
    """Return whether compared columns are a birth and a death, or an opt-in and an opt-out."""
    columns = [_held_by(sources, source, own[0]) for source, own in enumerate(names) if own]
    cautions = {column.caution(sources) for column in columns}
    return type_named(compared.kind).relates is not None or cautions.issuperset(CAUTIOUS_RULES)


def _of_one_or_two(sources: Sources, spec: Spec) -> list[list[ColumnLayout]]:
    """Keep all the first source's columns, and those of the second that have no partner among them."""

    def layout(name: str, *names: tuple[str, ...]) -> ColumnLayout:
        source = 0 if names[0] else 1
        compared = next((each for each in spec.columns if names[source][0] in each.names_in(source)), None)
        kind = compared.kind if compared else None
        return ColumnLayout(name, tuple(map(Origin, names)), kind, compared is not None)

    # An update's master ids become `entity_id`.
    own = [name for name in sources.tables[0].columns if spec.kind != "update" or name != spec.id_a]
    if len(sources.tables) == 1:
        return [[layout(name, (name,)) for name in own]]
    partners = _partners(sources, spec, own)
    paired = {name for names in partners.values() for name in names}
    # A whole that was compared with the first source's parts takes them in, so that every entity fills it.
    parts_of = {
        column.names_in(1): column.names_in(0) for column in spec.columns if len(column.names_in(0)) > 1
    }
    unpaired = [name for name in sources.tables[1].columns if name not in paired]
    first = {name: layout(name, (name,), partners.get(name, ())) for name in own}
    # It is also split to fill those parts, or a row that only the second source has would leave them empty.
    for compared in spec.columns:
        if len(compared.names_in(0)) > 1 and len(compared.names_in(1)) == 1:
            for part in _aligned(sources, compared)[1]:
                if part.origins[1].split and part.name in first.keys() - partners.keys():
                    first[part.name] = part
    second = [layout(name, parts_of.get((name,), ()), (name,)) for name in unpaired]
    return [list(first.values()), second]


def _partners(sources: Sources, spec: Spec, own: list[str]) -> dict[str, tuple[str, ...]]:
    """Return, for the first source's columns, those that each was compared with, or else its namesake."""
    first, second = sources.tables
    partners: dict[str, tuple[str, ...]] = {}
    used: set[str] = set()
    for column in spec.columns:
        in_first = column.names_in(0)
        in_second = tuple(second.find(name) or name for name in column.names_in(1))
        if _stay_apart(sources, column, (in_first, in_second)):
            continue
        if len(in_first) == 1 and in_first[0] not in partners and used.isdisjoint(in_second):
            partners[in_first[0]] = in_second
            if len(in_second) == 1:  # Parts that were joined still fill their namesakes.
                used.update(in_second)
    for name in own:
        namesake = second.find(name)
        # In a merge each file has its own ids, and one id may mean two different rows.
        holds_ids = spec.kind == "merge" and (name == spec.id_a or namesake == spec.id_b)
        if name not in partners and namesake and namesake not in used and not holds_ids:
            partners[name] = (namesake,)
    # The user's own column `entity_id` was set aside under another name, which new rows go on filling.
    clashing = second.find(ENTITY_ID)
    if spec.kind == "update" and clashing and clashing not in used:
        aside = first.find(f"{ENTITY_ID}_a") or first.find(f"{ENTITY_ID}_b")
        if aside:
            partners.setdefault(aside, (clashing,))
    return {name: partners[name] for name in own if name in partners}


def _of_many(sources: Sources, spec: Spec) -> list[list[ColumnLayout]]:
    """Make one column of all that were compared with each other, or that have one name."""
    count = len(sources.tables)
    placed: dict[tuple[int, str], ColumnLayout] = {}  # By the source and the name that each is called after.
    used: set[tuple[int, str]] = set()

    def members(names: Iterable[tuple[str, ...]]) -> set[tuple[int, str]]:
        return {(source, name) for source, own in enumerate(names) for name in own}

    for compared in spec.columns:
        names = [compared.names_in(source) for source in range(count)]
        if used.isdisjoint(members(names)) and not _stay_apart(sources, compared, names):
            base, columns = _aligned(sources, compared)
            for column in columns:
                placed[base, column.name] = column
                used |= members(column.names)
    for source in range(count):
        if id_column := spec.id_of(source):  # Each file has its own ids.
            placed[source, id_column] = _held_by(sources, source, id_column)
            used.add((source, id_column))
    for source, table in enumerate(sources.tables):
        for name in table.columns:
            if (source, name) not in used:
                namesakes = [(at, each.find(name)) for at, each in enumerate(sources.tables)]
                names = [(found,) if found and (at, found) not in used else () for at, found in namesakes]
                placed[source, name] = ColumnLayout(name, tuple(map(Origin, names)))
                used |= members(names)
    by_source = [
        [placed[source, name] for name in table.columns if (source, name) in placed]
        for source, table in enumerate(sources.tables)
    ]
    for columns in by_source:
        for given in [column for column in columns if type_named(column.kind).meaning is Meaning.GIVEN_NAME]:
            _keep_titles(sources, given, columns)
    return by_source


def _keep_titles(sources: Sources, given: ColumnLayout, columns: list[ColumnLayout]) -> None:
    """Give the titles of the names that are split to fill `given` a place among its source's `columns`.

    That is the source's own column of titles, or else a new one before the given names.
    """
    kind = type_meaning(Meaning.SEX)  # One type serves for a sex and a title.
    titles = [
        Origin(names, (split[0], kind)) if split and split[0].has_titles else Origin()
        for names, split in given.origins
    ]
    if not any(origin.split for origin in titles):
        return
    for at, column in enumerate(columns):
        if _holds_titles(sources, column):
            origins = [own if own.names else split for own, split in zip(column.origins, titles, strict=True)]
            columns[at] = replace(column, origins=tuple(origins), kind=kind.name)
            return
    [name] = distinct_names(["Title"], [column.name for column in columns], " of name")
    columns.insert(columns.index(given), ColumnLayout(name, tuple(titles), kind.name))


def _holds_titles(sources: Sources, column: ColumnLayout) -> bool:
    """Return whether a column is for Mrs and Dr. A header such as Title may also head people's jobs."""
    return bool(_TITLE_HEADER.search(header_words(column.name))) and are_mostly_titles(column.cells(sources))


def _aligned(sources: Sources, compared: Column) -> tuple[int, list[ColumnLayout]]:
    """Return the base source, which gives a compared column its form in the merged list, and those columns.

    The base is the first with the most parts. If another's whole can't be split into those, the parts
    are joined instead.
    """
    names = [compared.names_in(source) for source in range(len(sources.tables))]
    base = max(range(len(names)), key=lambda source: len(names[source]))
    parts = names[base]
    if len(parts) == 1:
        return base, [ColumnLayout(parts[0], tuple(map(Origin, names)), compared.kind, True)]
    types = TypedTable.of(sources.tables[base], list(parts)).types
    examples = {kind: sources.tables[base].column(part) for part, kind in reversed(types.items())}
    by_source = []
    for source, own in enumerate(names):
        origins = _origins_of_parts(sources, source, compared, parts, types, examples)
        if len(own) == 1 and not origins:
            return source, [ColumnLayout(own[0], tuple(map(Origin, names)), compared.kind, True)]
        by_source.append(origins)
    columns = []
    for part in parts:
        kind = types[part].name if part in types else None
        columns.append(ColumnLayout(part, tuple(each.get(part, Origin()) for each in by_source), kind, True))
    return base, columns


def _origins_of_parts(
    sources: Sources,
    source: int,
    compared: Column,
    parts: tuple[str, ...],
    types: dict[str, ColumnType],
    examples: Examples,
) -> dict[str, Origin]:
    """Return where one source holds each part: within a whole, under the same name, or as the same type."""
    table, own = sources.tables[source], compared.names_in(source)
    own_types = TypedTable.of(table, list(own)).types
    whole, meanings = type_named(compared.kind), {kind.meaning for kind in types.values()}
    # One column is the whole unless it is plainly some other part, as a postcode is.
    if len(own) == 1 and whole.splitter and whole.splitter.required <= meanings:
        own_type = own_types.get(own[0], whole)
        if own_type.is_like(whole) or not any(map(own_type.is_like, types.values())):
            split = SplitColumn(table.column(own[0]), whole, compared.in_source(source), examples)
            first_of_type = {kind: part for part, kind in reversed(types.items())}
            return {part: Origin(own, (split, kind)) for kind, part in first_of_type.items()}
    found = {part: name for part in parts if (name := table.find(part)) in own}
    for part, kind in types.items():
        free = [name for name in own_types if own_types[name].is_like(kind) and name not in found.values()]
        if free and part not in found:
            found[part] = free[0]
    return {part: Origin((name,)) for part, name in found.items() if name}
