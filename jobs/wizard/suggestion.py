"""What the columns step proposes before the user changes anything."""

import re
from dataclasses import dataclass

from datasets.models import Dataset
from jobs.wizard.setup import Setup
from linkwright.errors import InputError
from linkwright.inputs import Inputs, joined
from linkwright.metrics.trial import why_unsuitable
from linkwright.spec import Column, Spec
from linkwright.tables.table import Table, name_key

_ID_NAME = re.compile(r"(rec|record|row|unique|entity|u)?id")
_SHOWN, _JUDGED = 3, 200  # How many of a column's values the user sees, and a metric is judged on.


@dataclass(frozen=True)
class Proposal:
    column: Column
    ticked: bool
    notes: tuple[str, ...] = ()


def id_columns(dataset: Dataset) -> list[str]:
    """Those with a different value in every row."""
    return [column["name"] for column in dataset.profile if column["distinct"] == dataset.rows]


def likely_id(dataset: Dataset) -> str | None:
    """A unique column further along, such as a tax number, is left as evidence."""
    named = [name for name in id_columns(dataset) if _ID_NAME.fullmatch(name_key(name))]
    first = [
        name
        for name in id_columns(dataset)
        if name == dataset.columns[0] and re.search(r"(\b|_)(id|no|nr)$|.I[Dd]$", name, re.NOFLAG)
    ]
    return next(iter(named + first), None)


def with_ids(setup: Setup) -> Spec:
    """The spec, with the ids guessed if the user has not seen the columns yet."""
    spec, a, b = setup.spec, setup.a, setup.b
    assert a is not None
    if setup.draft and not spec.columns:
        return spec.replace(id_a=spec.id_a or likely_id(a), id_b=b and (spec.id_b or likely_id(b) or ""))
    if b and spec.id_b is None:
        return spec.replace(id_b=spec.id_a and setup.sample.tables[1].find(spec.id_a))
    return spec


def proposals(setup: Setup, spec: Spec) -> list[Proposal]:
    """The spec's columns or else the method's choice, then every other column of A, unticked."""
    inputs = setup.sample
    try:
        found = setup.method.columns(inputs, spec.replace(columns=()))
    except InputError:  # The files have nothing in common that the method can see, so the user pairs them.
        found = ()
    lines = [_judged(setup, column, ticked=bool(spec.columns) or None) for column in spec.columns or found]
    used = {inputs.a.find(name) for line in lines for name in line.column.a}
    unticked = {column.a: column for column in found}
    for name in inputs.a.columns:
        if name not in used:
            twin = inputs.b and inputs.b.find(name)
            column = unticked.get((name,)) or Column(a=(name,), b=(twin,) if twin else ())
            lines.append(_judged(setup, column, ticked=False))
    place = {name: n for n, name in enumerate(inputs.a.columns)}
    return sorted(lines, key=lambda line: place.get(inputs.a.find(line.column.a[0]) or "", 0))


def _judged(setup: Setup, column: Column, ticked: bool | None) -> Proposal:
    """`ticked` None: only if it suits the metric."""
    reason = None
    if setup.method.uses_metrics:
        cells = joined(setup.sample.a, column.a)[:_JUDGED].to_pylist()
        reason = why_unsuitable(column.metric or setup.spec.metric, cells)
    return Proposal(column, not reason if ticked is None else ticked, (reason,) if reason else ())


def examples(table: Table, names: tuple[str, ...]) -> list[str]:
    cells = joined(table, names)[:_JUDGED].to_pylist()
    return list(dict.fromkeys(cell[:80] for cell in cells if cell.strip()))[:_SHOWN]


def b_names(inputs: Inputs, column: Column) -> tuple[str, ...]:
    """A column's names as B spells them, or none if B lacks any."""
    found = [inputs.b and inputs.b.find(name) for name in column.b or column.a]
    return tuple(name for name in found if name) if all(found) else ()
