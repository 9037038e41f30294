"""What the columns step proposes before the user changes anything."""

from contextlib import suppress

from datasets.services.inference import likely_id, with_id_columns
from jobs.services.setup import Setup
from linkwright.compare.trial import why_unsuitable
from linkwright.errors import InputError
from linkwright.schema.schema import choose_columns
from linkwright.sources.sources import joined
from linkwright.spec import Choice, Column, SourceColumn, Spec
from linkwright.tables.table import Table

_SHOWN, _JUDGED = 3, 200  # How many of a column's values the user sees, and a metric is judged on.

Names = tuple[str, ...]  # The columns of one file that are joined to be compared. Empty: the file has none.


def with_ids(setup: Setup) -> Spec:
    """Return the spec with each source's id spelt out, and guessed if the user has yet to see them."""
    spec, tables = setup.spec, setup.sample.tables
    if spec.columns or not setup.draft:
        like_first = [spec.id_a and table.find(spec.id_a) for table in tables]
        given = [spec.id_of(source) for source in range(len(tables))]
        return with_id_columns(
            spec, [same if own is None else own for own, same in zip(given, like_first, strict=True)]
        )
    # Within one list, a value that no two rows share says nothing about a match. A truth needs its ids.
    if setup.truth or (len(tables) == 1 and not spec.model):
        return _with_likely_ids(setup, set())
    spec = _with_likely_ids(setup, set(range(len(tables))))
    if spec.model:
        return spec
    paired = set()
    for column, ticked in proposals(setup, spec, own_choice(setup, spec)):
        names = names_by_source(setup, column)
        if ticked and sum(map(bool, names)) > 1:
            paired |= {source for source, table in enumerate(tables) if table.columns[0] in names[source]}
    return _with_likely_ids(setup, paired)


def _with_likely_ids(setup: Setup, paired: set[int]) -> Spec:
    """`paired` has the sources whose first column is compared with one of another file."""
    ids = [
        setup.spec.id_of(source) or likely_id(dataset, first_is_evidence=source in paired)
        for source, dataset in enumerate(setup.sources)
    ]
    return with_id_columns(setup.spec, ids)


def own_choice(setup: Setup, spec: Spec) -> list[Column]:
    """Return what the method compares when it is told nothing. If that is nothing, the user chooses."""
    with suppress(InputError):
        found = setup.column_choice(spec).columns
        # The order of dates and names stays open unless the user sets it, as the other rows may show it.
        return [spelt_out(setup, column.without_orders()) for column in found]
    return []


def reasons(setup: Setup, spec: Spec) -> dict[tuple[int, str], tuple[bool, str]]:
    """Return whether the method would compare each column and why, by the column's source and name."""
    with suppress(InputError):
        found = setup.column_choice(spec).reasons
        return {(each.source, each.name): (each.is_compared, each.text) for each in found}
    return {}


def proposals(setup: Setup, spec: Spec, found: list[Column]) -> list[tuple[Column, bool]]:
    """Return the lines of the columns step, and whether each starts ticked. `found` is `own_choice`."""
    tables = setup.sample.tables
    if setup.uses_metrics and len(tables) > 1:
        # Such a method pairs only columns that are named alike.
        with suppress(InputError):
            taken, others = _places(setup, *found), choose_columns(setup.sample, spec.replace(columns=()))
            found = found + [each.replace(kind=None) for each in others if not taken & _places(setup, each)]
    if spec.columns:
        # A job that was made through the API may name columns that the files lack.
        lines = [(spelt_out(setup, column), True) for column in spec.columns if _heads(setup, column)]
    else:
        lines = [(column, not unsuitable(setup, column)) for column in found]
    used = _places(setup, *(column for column, _ in lines))
    for column in found:
        if not used & _heads(setup, column):
            lines.append((column, False))
            used |= _places(setup, column)
    lines += [(column, False) for column in _unused(setup, used)]

    def position(line: tuple[Column, bool]) -> tuple[bool, int, int]:
        source, names = first_holder(setup, line[0])
        # Among many files, most columns are spare, and would hide those that are compared.
        return len(tables) > 2 and not line[1], source, tables[source].columns.index(names[0])

    return sorted(lines, key=position)


def _unused(setup: Setup, used: set[tuple[int, str]]) -> list[Column]:
    """Return a line for each column that is in none yet, beside its namesakes in the other files."""
    tables, columns = setup.sample.tables, []
    if len(tables) <= 2:  # A line needs both files, so those of the first are all that can start one.
        return [spelt_out(setup, Column(a=(name,))) for name in tables[0].columns if (0, name) not in used]
    for source, table in enumerate(tables):
        for name in table.columns:
            if (source, name) not in used:
                namesakes = enumerate(other.find(name) for other in tables)
                free = [(own,) if own and (at, own) not in used else () for at, own in namesakes]
                free[source] = (name,)
                columns.append(Column.of([SourceColumn(names=names) for names in free]))
                used = used | _places(setup, columns[-1])
    return columns


def names_by_source(setup: Setup, column: Column) -> list[Names]:
    """Return the column's names as each file spells them, and none for a file that lacks any of them."""
    spelt = []
    for source, table in enumerate(setup.sample.tables):
        wanted = column.names_in(source)
        found = tuple(filter(None, map(table.find, wanted)))
        spelt.append(found if len(found) == len(wanted) else ())
    return spelt


def first_holder(setup: Setup, column: Column) -> tuple[int, Names]:
    """Return the first source that has the column, and its names there."""
    return next((source, names) for source, names in enumerate(names_by_source(setup, column)) if names)


def _places(setup: Setup, *columns: Column) -> set[tuple[int, str]]:
    """Return the source and name of each file's column that these use."""
    by_source = (enumerate(names_by_source(setup, column)) for column in columns)
    return {(source, name) for each in by_source for source, names in each for name in names}


def _heads(setup: Setup, column: Column) -> set[tuple[int, str]]:
    """Return those of its `_places` that can start a line: with up to two files, only the first file's."""
    return {place for place in _places(setup, column) if place[0] == 0 or len(setup.sources) > 2}


def spelt_out(setup: Setup, column: Column) -> Column:
    """Return the column with its names as each file spells them."""
    spelt = enumerate(names_by_source(setup, column))
    return column.with_sources([column.in_source(source).replace(names=names) for source, names in spelt])


def unsuitable(setup: Setup, column: Column) -> str | None:
    """Return why the metric that would compare the column doesn't suit its values, if it doesn't."""
    metric = column.metric or (setup.spec.metric if setup.uses_metrics else None)
    if metric is None:
        return None
    source, names = first_holder(setup, column)
    cells = joined(setup.sample.tables[source], names)[:_JUDGED].to_pylist()
    return why_unsuitable(Choice(name=metric.name), cells)


def examples(table: Table, names: Names) -> list[str]:
    cells = joined(table, names)[:_JUDGED].to_pylist()
    return list(dict.fromkeys(cell[:80] for cell in cells if cell.strip()))[:_SHOWN]
