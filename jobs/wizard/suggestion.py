"""What the columns step proposes before the user changes anything."""

from contextlib import suppress

from datasets.services.inference import likely_id
from jobs.services.setup import Setup
from linkwright.compare.trial import why_unsuitable
from linkwright.errors import InputError
from linkwright.schema.schema import choose_columns
from linkwright.sources.sources import joined
from linkwright.spec import Choice, Column, Spec
from linkwright.tables.table import Table

_SHOWN, _JUDGED = 3, 200  # How many of a column's values the user sees, and a metric is judged on.


def with_ids(setup: Setup) -> Spec:
    """The spec, with the ids guessed if the user has not seen the columns yet."""
    spec, b = setup.spec, setup.b
    if setup.draft and not spec.columns:
        # Within one list, a value that no two rows share says nothing about a match. A truth needs its ids.
        if setup.truth or not (b or spec.model):
            return _with_likely_ids(setup, set())
        spec = _with_likely_ids(setup, {"a", "b"})
        if spec.model:
            return spec
        compared = [column for column, ticked in proposals(setup, spec, own_choice(setup, spec)) if ticked]
        evidence = {
            side
            for side, table in zip("ab", setup.sample.tables, strict=True)
            if any(table.columns[0] in getattr(column, side) for column in compared)
        }
        return _with_likely_ids(setup, evidence)
    if b and spec.id_b is None:
        return spec.replace(id_b=spec.id_a and setup.sample.tables[1].find(spec.id_a))
    return spec


def _with_likely_ids(setup: Setup, evidence: set[str]) -> Spec:
    """`evidence` has the sides whose first column pairs with one of the other file."""
    spec, a, b = setup.spec, setup.a, setup.b
    assert a is not None
    return spec.replace(
        id_a=spec.id_a or likely_id(a, first_is_evidence="a" in evidence),
        id_b=b and (spec.id_b or likely_id(b, first_is_evidence="b" in evidence) or ""),
    )


def own_choice(setup: Setup, spec: Spec) -> list[Column]:
    """What the method compares when it is told nothing. It may find nothing, and then the user chooses."""
    with suppress(InputError):
        found = setup.found_columns(spec)
        # The order of dates and names stays open unless the user sets it, as the other rows may settle it.
        return [spelt_out(setup, column.without_orders()) for column in found]
    return []


def proposals(setup: Setup, spec: Spec, found: list[Column]) -> list[tuple[Column, bool]]:
    """Every column of A, alone or joined, and whether it starts ticked. `found` is `own_choice`."""
    inputs = setup.sample
    if setup.method.uses_metrics and inputs.b is not None:
        # Such a method pairs only columns that are named alike.
        with suppress(InputError):
            found = found + _apart_from(found, choose_columns(inputs, spec.replace(columns=())))
    if spec.columns:
        # A job that was made through the API may name columns that the file lacks.
        lines = [(spelt_out(setup, c), True) for c in spec.columns if all(map(inputs.a.find, c.a))]
    else:
        lines = [(column, not unsuitable(setup, column)) for column in found]
    for spare in (found, [spelt_out(setup, Column(a=(name,))) for name in inputs.a.columns]):
        used = {name for column, _ in lines for name in column.a}
        lines += [(column, False) for column in spare if used.isdisjoint(column.a)]
    return sorted(lines, key=lambda line: inputs.a.columns.index(line[0].a[0]))


def _apart_from(taken: list[Column], others: tuple[Column, ...]) -> list[Column]:
    a, b = ({name for column in taken for name in getattr(column, side)} for side in "ab")
    return [other.replace(kind=None) for other in others if a.isdisjoint(other.a) and b.isdisjoint(other.b)]


def spelt_out(setup: Setup, column: Column) -> Column:
    """With its names as each file spells them. It has none in B if B lacks any of them."""
    a, b = setup.sample.a, setup.sample.b
    in_b = [b and b.find(name) for name in column.b or column.a]
    return column.replace(a=[a.find(name) for name in column.a], b=in_b if all(in_b) else ())


def unsuitable(setup: Setup, column: Column) -> str | None:
    if not setup.method.uses_metrics:
        return None
    cells = joined(setup.sample.a, column.a)[:_JUDGED].to_pylist()
    return why_unsuitable(Choice(name=(column.metric or setup.spec.metric).name), cells)


def examples(table: Table, names: tuple[str, ...]) -> list[str]:
    cells = joined(table, names)[:_JUDGED].to_pylist()
    return list(dict.fromkeys(cell[:80] for cell in cells if cell.strip()))[:_SHOWN]
