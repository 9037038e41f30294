"""The columns of the merged list: where each lies in the two files, and the rule that fills it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.merge.opt_outs import CAUTIOUS_RULES, CautiousRule, cautious_rule
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.headers import kind_by_header
from linkwright.schema.sample import header_words
from linkwright.sources.inputs import Inputs
from linkwright.sources.sources import joined
from linkwright.spec import MergeRule, Spec
from linkwright.tables.table import name_key

OWN_COLUMNS = ("entity_id",)
# Ends the name of the column that dates another's values, where the rule `newest` needs one.
AS_OF = " (value as of)"
# A list may hold several addresses, and a place of birth. These words in a header tell them apart.
_WHICH_ADDRESS = re.compile(
    r"birth|geburt|naissance|nacimiento|work|office|bill|invoice|ship|deliver|prev|\bold\b"
)
_LASTING_ROLES = ("given", "surname", "birth", "sex", "name")


@dataclass(frozen=True)
class MergedColumn:
    name: str
    a: tuple[str, ...]  # Empty: A has no such column.
    b: tuple[str, ...]
    kind: str | None  # None: not known.
    address: str | None  # The address that it is part of. All parts of one are taken from the same row.
    rule: MergeRule
    holds_ids: bool
    lasting: bool  # It says who someone is, and doesn't change as an address does.
    keeps_spelling: bool  # A's spelling stays where B has the same value, as a master's does by default.
    usual_rule: str  # Under `any` and `all`, this chooses between values that are equally cautious.
    as_of: "MergedColumn | None" = None  # Under `newest`, where an earlier merged list dates these values.

    def cells(self, inputs: Inputs) -> pa.ChunkedArray:
        """Of every row, as written."""
        return _cells(inputs, self.a, self.b)


def _cells(inputs: Inputs, a: tuple[str, ...], b: tuple[str, ...]) -> pa.ChunkedArray:
    chunks: list[pa.Array] = []
    for table, names in zip(inputs.tables, (a, b), strict=False):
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
    # A whole that was compared with A's parts takes them in, so that one column has every entity's value.
    parts = {c.b[0]: c.a for c in spec.columns if len(c.a) > 1 and len(c.b) == 1}
    sides = [((a,), b) for a, b in in_b.items()] + [(parts.get(name, ()), (name,)) for name in only_b]
    rules = {_named(name, names): rule for name, rule in spec.merge_rules.items()}
    rules = {name: rule.replace(by=rule.by and _named(rule.by, names)) for name, rule in rules.items()}

    # A date that says which value is newest must not itself go back in time.
    dating = {rule.by: rule for rule in rules.values()}

    columns = []
    for name, (a, b) in zip(names, sides, strict=True):
        compared = next((c for c in spec.columns if (a[0] in c.a if a else b[0] in (c.b or c.a))), None)
        header = (a if len(a) == 1 else b)[0]
        kind = compared.kind if compared and compared.kind in COLUMN_TYPES else kind_by_header(header)
        holds_ids = a == (spec.id_a,) or b == (spec.id_b,)
        caution = None if holds_ids else _caution(inputs, a, b)
        if caution and kind != "date":
            kind = "category"  # "E-mail opt-out" holds no e-mail addresses.
        lasting = (
            COLUMN_TYPES[kind].role in _LASTING_ROLES or kind == "identifier"
            if kind
            else compared is not None
        )
        usual = _default(spec, lasting or b == (spec.id_b,))
        rule = rules.get(name) or dating.get(name) or (MergeRule(rule=caution) if caution else usual)
        address = None
        if kind and COLUMN_TYPES[kind].role == "place" and rule.rule not in ("keep-all", *CAUTIOUS_RULES):
            address = "".join(_WHICH_ADDRESS.findall(header_words(header))[:1]) or "main"
        keeps_spelling = spec.kind == "update" and (name not in rules or rule.rule in CAUTIOUS_RULES)
        columns.append(
            MergedColumn(name, a, b, kind, address, rule, holds_ids, lasting, keeps_spelling, usual.rule)
        )
    # The column that dates a street's values is no part of the address.
    columns = [replace(c, address=None) if c.name.endswith(AS_OF) else c for c in columns]
    return _with_own_dates([_with_rule_of_address(column, columns, rules) for column in columns])


def _with_own_dates(columns: list[MergedColumn]) -> list[MergedColumn]:
    """A column that dates another's newest values is read with that one, and written afresh by merging."""
    by_name = {column.name: column for column in columns}
    for column in columns:
        if column.rule.by and column.rule.by != column.name + AS_OF and column.name + AS_OF in by_name:
            by_name[column.name] = replace(column, as_of=by_name[column.name + AS_OF])
    read = {column.as_of.name for column in by_name.values() if column.as_of}
    return [column for column in by_name.values() if column.name not in read]


def _with_rule_of_address(
    column: MergedColumn, columns: list[MergedColumn], rules: dict[str, MergeRule]
) -> MergedColumn:
    """A rule given for one part of an address holds for them all."""
    parts = [other.name for other in columns if column.address and other.address == column.address]
    given = {rules[name] for name in parts if name in rules}
    if len(given) > 1:
        raise InputError(f"The parts of an address come from one row, so give {', '.join(parts)} one rule.")
    return replace(column, rule=given.pop(), keeps_spelling=False) if given else column


def _partners(inputs: Inputs, spec: Spec) -> dict[str, tuple[str, ...]]:
    """For each of A's columns, those of B that it was compared with, or else its namesake."""
    own = [name for name in inputs.a.columns if spec.kind != "update" or name != spec.id_a]
    if inputs.b is None:
        return dict.fromkeys(own, ())
    partners: dict[str, tuple[str, ...]] = {}
    used: set[str] = set()
    for column in spec.columns:
        in_b = tuple(inputs.b.find(name) or name for name in column.b or column.a)
        # "Opt out" and "Consent" both hold Y and N, which mean opposite things.
        if {_caution(inputs, column.a[:1], ()), _caution(inputs, (), in_b[:1])} == set(CAUTIOUS_RULES):
            continue
        if len(column.a) == 1 and column.a[0] not in partners and used.isdisjoint(in_b):
            partners[column.a[0]] = in_b
            # Parts that were joined still fill their namesakes.
            used.update(in_b if len(in_b) == 1 else ())
    for name in own:
        namesake = inputs.b.find(name)
        # In a merge each file has its own ids, and one id may mean two different rows.
        ids = spec.kind == "merge" and (name == spec.id_a or namesake == spec.id_b)
        if name not in partners and namesake and namesake not in used and not ids:
            partners[name] = (namesake,)
    # The list's own column of that name was set aside under another, which new rows go on filling.
    if spec.kind == "update" and (clashing := inputs.b.find("entity_id")) and clashing not in used:
        aside = next((found for side in "ab" if (found := inputs.a.find(f"entity_id_{side}"))), None)
        if aside:
            partners.setdefault(aside, (clashing,))
    return {name: partners.get(name, ()) for name in own}


def _named(name: str, names: list[str]) -> str:
    found = (
        name if name in names else next((each for each in names if name_key(each) == name_key(name)), None)
    )
    if found is None:
        raise InputError(f"The merged list has no column {name!r}. Its columns are: {', '.join(names)}.")
    return found


def _caution(inputs: Inputs, a: tuple[str, ...], b: tuple[str, ...]) -> CautiousRule | None:
    """The cautious rule that either file's header for one column calls for."""
    for name in dict.fromkeys(side[0] for side in (a, b) if len(side) == 1):
        if rule := cautious_rule(header_words(name), kind_by_header(name), lambda: _cells(inputs, a, b)):
            return rule
    return None


def _default(spec: Spec, lasting: bool) -> MergeRule:
    """In an update, the master keeps who someone is, and what can change comes from the new rows."""
    if spec.kind != "update":
        return MergeRule(rule="commonest")
    return MergeRule(rule="prefer-a" if lasting else "prefer-b")
