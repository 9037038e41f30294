"""Resolving what a spec says about its files: the kind of job, the id columns, and columns' spellings."""

from collections.abc import Sequence

from linkwright.clk.files import ID, is_encoded
from linkwright.core.scope import MAX_SOURCES, SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec, preferred_sources
from linkwright.tables.table import Table


def with_kind_and_ids(spec: Spec, tables: Sequence[Table]) -> Spec:
    """Return the spec with the kind of job and each file's id column, or refuse files that don't suit it."""
    if not spec.id_a and all(is_encoded(table.columns) for table in tables):
        spec = spec.replace(id_a=ID)  # The rows are shuffled, so their numbers would mean nothing.
    kind = spec.kind or ("dedupe" if len(tables) == 1 else "merge")
    if kind == "dedupe" and len(tables) > 1:
        raise InputError("A dedupe takes one file. For two, choose merge or update.")
    if kind != "dedupe" and len(tables) == 1:
        task = "A merge" if kind == "merge" else "An update"
        raise InputError(f"{task} takes two files. For one, choose dedupe.")
    if kind == "update" and len(tables) > 2:
        raise InputError(
            "An update takes two files: the master list and the new rows. For more, choose merge."
        )
    if len(tables) > MAX_SOURCES:
        raise InputError(f"A job takes at most {MAX_SOURCES} files.")
    _check_sources(spec, len(tables))
    first = tables[0]
    ids: list[str | None] = [_spelt(first, spec.id_a) if spec.id_a else None]
    if kind == "update" and not spec.id_a:
        ids[0] = first.find("entity_id")
    for source, table in enumerate(tables[1:], start=1):
        chosen = spec.id_of(source)
        if chosen is not None:
            ids.append(chosen and _spelt(table, chosen))
            continue
        ids.append(ids[0] and table.find(ids[0]))
        if ids[0] and not ids[source] and kind == "merge":
            columns = ", ".join(table.columns)
            raise InputError(f"{table.name} has no column {ids[0]!r}. Name its id column: {columns}.")
    return spec.replace(kind=kind, id_a=ids[0], id_b=ids[1] if ids[1:] else None, more_ids=ids[2:])


def _check_sources(spec: Spec, count: int) -> None:
    """Refuse settings for files that the job doesn't have."""
    with_ids = [SOURCE_NAMES[source] for source in range(2, MAX_SOURCES) if spec.id_of(source)]
    # A job with one file may be given a preference for B, which its updates will follow.
    preferred = [source for rule in spec.merge_rules.values() for source in preferred_sources(rule.rule)]
    with_rules = [SOURCE_NAMES[source] for source in preferred if source > 1]
    for name in (*spec.unique, *spec.has_duplicates, *with_ids, *with_rules, *spec.ranked_sources):
        if name not in SOURCE_NAMES[:count]:
            raise InputError(f"The settings name a file {name.upper()}, and this job has none.")
    if count == 1 and spec.unique:
        raise InputError("A file that is unique has no duplicates to find. Give another to link it with.")


def _spelt(table: Table, name: str) -> str:
    """Return the table's own spelling of a column's name, or refuse one that it lacks."""
    table.column(name)
    return table.find(name) or name


def as_spelt(column: Column, inputs: Inputs, spec: Spec) -> Column:
    """Return the column with each file's own spelling of its names."""
    places = []
    for source, table in enumerate(inputs.tables):
        names = column.names_in(source)
        if len(inputs.tables) > 2 and not column.more and not all(map(table.find, names)):
            names = ()  # Among many files, a column that is given by one name need not be in all.
        names = tuple(_spelt(table, name) for name in names)
        for name, role in ((spec.id_of(source), "ids"), (spec.truth_column, "truth")):
            if name and table.find(name) in names:
                raise InputError(f"{name} holds the {role} of {table.name}, so it can't be compared.")
        places.append(column.in_source(source).replace(names=names))
    if not any(place.names for place in places):
        raise InputError(f"No file has a column {column.label!r}.")
    return column.with_sources(places)
