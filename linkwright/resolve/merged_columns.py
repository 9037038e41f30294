"""The columns of the merged list: where each lies in the two files, and the rule that fills it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.inputs import Inputs, joined
from linkwright.spec import MergeRule, Spec
from linkwright.tables.table import name_key

OWN_COLUMNS = ("entity_id",)


@dataclass(frozen=True)
class MergedColumn:
    name: str
    a: tuple[str, ...]  # Empty: A has no such column.
    b: tuple[str, ...]
    kind: str | None
    address: bool  # Taken from the same row as the other parts of the address.
    rule: MergeRule

    def cells(self, inputs: Inputs) -> pa.ChunkedArray:
        """Of every row, as written."""
        chunks = []
        for table, names in zip(inputs.tables, (self.a, self.b), strict=False):
            chunks += joined(table, names).chunks if names else [blanks(len(table))]
        return pa.chunked_array(chunks, pa.large_string())


def blanks(count: int) -> pa.Array:
    return pa.LargeStringArray.from_buffers(
        count, pa.py_buffer(np.zeros(count + 1, np.int64)), pa.py_buffer(b"")
    )


def distinct_names(names: Iterable[str], taken: Iterable[str], suffix: str) -> list[str]:
    """The names, with `suffix` added to each that would clash with a taken one or an earlier one."""
    used, distinct = set(map(name_key, taken)), []
    for name in names:
        while name_key(name) in used:
            name += suffix
        used.add(name_key(name))
        distinct.append(name)
    return distinct


def merged_columns(inputs: Inputs, spec: Spec) -> list[MergedColumn]:
    """A's columns, then those that only B has. An update's master ids become `entity_id`."""
    in_b = _partners(inputs, spec)
    only_b = [
        name for name in (inputs.b.columns if inputs.b else []) if not any(name in b for b in in_b.values())
    ]
    names_a = distinct_names(in_b, OWN_COLUMNS, "_a")
    names = names_a + distinct_names(only_b, [*OWN_COLUMNS, *names_a], "_b")
    sides = [((a,), b) for a, b in in_b.items()] + [((), (name,)) for name in only_b]
    rules = {_named(name, names): rule for name, rule in spec.merge_rules.items()}
    rules = {name: rule.replace(by=rule.by and _named(rule.by, names)) for name, rule in rules.items()}

    kinds = [_kind(inputs, spec, a, b) for a, b in sides]
    roles = [_role(kind) for kind in kinds]
    address = [
        name
        for name, role in zip(names, roles, strict=True)
        if role == "place" and not (name in rules and rules[name].rule == "keep-all")
    ]
    chosen = {rules[name] for name in address if name in rules}
    if len(chosen) > 1:
        raise InputError(f"The parts of an address come from one row, so give {', '.join(address)} one rule.")
    rules |= {name: rule for name in address for rule in chosen}
    return [
        MergedColumn(name, a, b, kind, name in address, rules.get(name) or _default(spec, role, b))
        for name, (a, b), kind, role in zip(names, sides, kinds, roles, strict=True)
    ]


def _partners(inputs: Inputs, spec: Spec) -> dict[str, tuple[str, ...]]:
    """Each of A's columns with those of B that hold the same: the ones it was compared with, or its namesake."""
    own = [name for name in inputs.a.columns if spec.kind != "update" or name != spec.id_a]
    if inputs.b is None:
        return dict.fromkeys(own, ())
    partners: dict[str, tuple[str, ...]] = {}
    used: set[str] = set()
    for column in spec.columns:
        in_b = tuple(inputs.b.find(name) or name for name in column.b or column.a)
        if len(column.a) == 1 and column.a[0] not in partners and used.isdisjoint(in_b):
            partners[column.a[0]] = in_b
            used.update(in_b)
    for name in own:
        namesake = inputs.b.find(name)
        # In a merge each file has its own ids, and one id may mean two different rows.
        ids = spec.kind == "merge" and (name == spec.id_a or namesake == spec.id_b)
        if name not in partners and namesake and namesake not in used and not ids:
            partners[name] = (namesake,)
    return {name: partners.get(name, ()) for name in own}


def _named(name: str, names: list[str]) -> str:
    found = (
        name if name in names else next((each for each in names if name_key(each) == name_key(name)), None)
    )
    if found is None:
        raise InputError(f"The merged list has no column {name!r}. Its columns are: {', '.join(names)}.")
    return found


def _kind(inputs: Inputs, spec: Spec, a: tuple[str, ...], b: tuple[str, ...]) -> str | None:
    for column in spec.columns:
        if column.kind and (a[0] in column.a if a else b[0] in (column.b or column.a)):
            return column.kind
    return None


def _role(kind: str | None) -> str | None:
    if kind is None:
        return None
    from linkwright.prepare.kinds import KINDS

    return KINDS[kind].role


def _default(spec: Spec, role: str | None, b: tuple[str, ...]) -> MergeRule:
    """In an update, what can change comes from the new rows, and who someone is stays as the master has it."""
    if spec.kind != "update":
        return MergeRule(rule="commonest")
    return MergeRule(rule="prefer-a" if role == "person" or b == (spec.id_b,) else "prefer-b")
