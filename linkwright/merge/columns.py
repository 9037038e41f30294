"""The columns of the merged list, each with the survivorship rule that fills it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.merge.layout import ENTITY_ID, ColumnLayout, lay_out
from linkwright.merge.opt_outs import CAUTIOUS_RULES
from linkwright.merge.recency import holds_dates
from linkwright.schema import COLUMN_TYPES, kind_by_header, plain_type
from linkwright.schema.placeholders import written_placeholders
from linkwright.schema.sample import header_words
from linkwright.schema.schema import COUNTED_ROWS, lists_counted_rows
from linkwright.sources.sources import Sources
from linkwright.spec import TOTAL_RULES, MergeRule, Spec
from linkwright.tables.table import Table, name_key
from linkwright.text.vocabulary import ColumnVocabulary

# Ends the name of the column that dates another's values, where the rule `newest` needs one.
AS_OF = " (value as of)"
# A list may hold several addresses, and a place of birth. These words in a header tell them apart.
_WHICH_ADDRESS = re.compile(
    r"birth|geburt|naissance|nacimiento|work|office|bill|invoice|ship|deliver|prev|\bold\b"
)
# Over a header's words. "Parent 2 Phone" and "Home Phone" are no slots: a number can't move out of them.
_SLOT = re.compile(r"((tele)?phone|tel|e ?mail)( number| no| address)? ?\d*( value| address)?")
_LASTING_ROLES = ("given", "surname", "birth", "sex", "name")


@dataclass(frozen=True, kw_only=True)
class MergedColumn(ColumnLayout):
    address: str | None  # The address that it is part of. All parts of one are taken from the same row.
    rule: MergeRule
    lasting: bool  # It says who someone is, and doesn't change as an address does.
    keeps_spelling: bool  # The master's spelling stays where a new row has the same value.
    is_ruled: bool  # The user gave its rule.
    follows_master: bool  # The first source is an earlier merged list, whose counts are carried on.
    usual_rule: str  # Under `any` and `all`, this chooses between values that are equally cautious.
    as_of: "MergedColumn | None" = None  # Under `newest`, where an earlier merged list dates these values.
    vocabulary: ColumnVocabulary = field(default=ColumnVocabulary(), compare=False)

    @property
    def slot_of(self) -> str | None:
        """The type of the list that it shares with other columns, as "Phone 1" does with "Phone 2"."""
        return self.kind if self.rule.rule == "keep-all" and _is_slot(self.name) else None

    def stand_ins(self, values: pa.Array) -> np.ndarray:
        """Return which values the job's vocabulary counts as empty."""
        is_calculated = self.rule.rule in (*TOTAL_RULES, "min", "max")
        return self.vocabulary.stand_ins(values, any_number=self.is_compared and not is_calculated)

    def is_real(self, cells: pa.DictionaryArray) -> np.ndarray:
        """Return which cells are neither empty, nor placeholders, nor the vocabulary's stand-ins."""
        values, codes = cells.dictionary, cells.indices.to_numpy()
        return ~(written_placeholders(values, self.kind, np.bincount(codes)) | self.stand_ins(values))[codes]


def merged_columns(sources: Sources, spec: Spec) -> list[MergedColumn]:
    """Return the merged list's columns after `entity_id`."""
    layouts = [layout for layout in lay_out(sources, spec) if not lists_counted_rows(layout.name)]
    names = [layout.name for layout in layouts]
    rules = {
        _as_spelt(name, names): rule.replace(by=rule.by and _as_spelt(rule.by, names))
        for name, rule in spec.merge_rules.items()
    }
    if spec.kind == "update":
        rules = _rules_of_totals(sources.tables[0], names) | rules
    rules = {name: _with_date(name, rule, layouts, sources) for name, rule in rules.items()}
    listed = _in_lists(layouts) if spec.kind != "update" and not spec.ranked_sources else set()
    columns = [_with_rule(layout, sources, spec, rules, is_list=layout.name in listed) for layout in layouts]
    return _with_own_dates([_with_rule_of_address(column, columns, rules) for column in columns])


def _is_slot(header: str) -> bool:
    return bool(_SLOT.fullmatch(header_words(header)))


def _in_lists(layouts: list[ColumnLayout]) -> set[str]:
    """Return the columns that any source fills from one of several numbered phones or e-mail addresses.

    There the order means nothing, so two rows with different first phones don't disagree.
    """
    found = defaultdict(set)
    for layout in layouts:
        for source, names in enumerate(layout.names):
            if len(names) == 1 and _is_slot(names[0]):
                found[source, kind_by_header(names[0])].add(layout.name)
    return {name for names in found.values() if len(names) > 1 for name in names}


def counted_rows_header(totals: list[MergedColumn]) -> str:
    """Return the header of the column that records the rows of these totals. It also keeps their rules."""
    return f"{COUNTED_ROWS} ({'; '.join(f'{each.rule.rule} of {each.name}' for each in totals)})"


def _rules_of_totals(master: Table, names: list[str]) -> dict[str, MergeRule]:
    """Return the rules that a master's `counted_rows_header` names, so that no new row replaces a total."""
    header = name_key(next(filter(lists_counted_rows, master.columns), ""))
    return {
        name: MergeRule(rule=rule)
        for name in (names if header else ())
        for rule in TOTAL_RULES
        if re.search(rf"[(;]{rule}of{re.escape(name_key(name))}[;)]", header)
    }


def _with_date(name: str, rule: MergeRule, layouts: list[ColumnLayout], sources: Sources) -> MergeRule:
    """Fill in the date column of a bare `oldest`: the column itself, or else one from the same sources."""
    if rule.rule != "oldest" or rule.by:
        return rule
    own = next(layout for layout in layouts if layout.name == name)
    for layout in (own, *layouts):
        typed = replace(layout, kind=layout.kind or kind_by_header(layout.name))
        is_beside = all(dated or not held for held, dated in zip(own.names, layout.names, strict=True))
        is_usable = layout is own or (is_beside and (typed.is_event_date or not typed.kind))
        if is_usable and holds_dates(sources, typed):
            return rule.replace(by=layout.name)
    raise InputError(f"Say which column dates the values of {name}, as in {name}=oldest:DATE_COLUMN.")


def _with_rule(
    layout: ColumnLayout, sources: Sources, spec: Spec, rules: dict[str, MergeRule], *, is_list: bool
) -> MergedColumn:
    """Return the column with the user's rule for it, or else its default."""
    header = next((names[0] for names in layout.names if len(names) == 1), layout.name)
    if layout.kind not in COLUMN_TYPES:
        layout = replace(layout, kind=kind_by_header(header))
    id_sources = [source for source, names in enumerate(layout.names) if names == (spec.id_of(source),)]
    caution = None if id_sources else layout.caution(sources)
    if caution and not layout.is_event_date:
        layout = replace(layout, kind=plain_type().name)  # "E-mail opt-out" holds no e-mail addresses.
    role, lasting = None, layout.is_compared
    if layout.type:
        role = layout.type.role
        lasting = role in _LASTING_ROLES or (role == "personal" and layout.type.is_code)

    usual = _default_rule(spec, lasting or 1 in id_sources)
    if is_list and not (caution or id_sources):
        usual = MergeRule(rule="keep-all")
    # A date that says which value is newest must not itself go back in time.
    dating = {rule.by: rule for rule in rules.values()}
    rule = (
        rules.get(layout.name) or dating.get(layout.name) or (MergeRule(rule=caution) if caution else usual)
    )
    address = None
    # The column that dates a street's values is no part of the address.
    is_chosen = rule.rule not in ("keep-all", *CAUTIOUS_RULES, *TOTAL_RULES)
    if role == "place" and is_chosen and not layout.name.endswith(AS_OF):
        address = which_address(header)
    # No entry may make an opt-out or an id count as empty.
    entries = () if caution or id_sources or rule.rule in CAUTIOUS_RULES else spec.vocabulary
    return MergedColumn(
        layout.name,
        layout.origins,
        layout.kind,
        layout.is_compared,
        address=address,
        rule=rule,
        holds_ids=bool(id_sources),
        lasting=lasting,
        keeps_spelling=spec.kind == "update" and (layout.name not in rules or rule.rule in CAUTIOUS_RULES),
        follows_master=spec.kind == "update" and spec.id_a == ENTITY_ID,
        is_ruled=layout.name in rules,
        usual_rule=usual.rule,
        vocabulary=ColumnVocabulary.of(entries, (name for names in layout.names for name in names)),
    )


def which_address(header: str) -> str:
    """Return a name for the address that a column is part of, such as "main" or "bill"."""
    which = _WHICH_ADDRESS.search(header_words(header))
    return which[0] if which else "main"


def _with_own_dates(columns: list[MergedColumn]) -> list[MergedColumn]:
    """Attach each column that dates another's newest values to that one. Merging writes it afresh."""
    by_name = {column.name: column for column in columns}
    for column in columns:
        if column.rule.by and column.rule.by != column.name + AS_OF and column.name + AS_OF in by_name:
            by_name[column.name] = replace(column, as_of=by_name[column.name + AS_OF])
    attached = {column.as_of.name for column in by_name.values() if column.as_of}
    return [column for column in by_name.values() if column.name not in attached]


def _with_rule_of_address(
    column: MergedColumn, columns: list[MergedColumn], rules: dict[str, MergeRule]
) -> MergedColumn:
    """Apply a rule that was given for one part of an address to all its parts."""
    parts = [other.name for other in columns if column.address and other.address == column.address]
    given = {rules[name] for name in parts if name in rules}
    if len(given) > 1:
        raise InputError(f"The parts of an address come from one row, so give {', '.join(parts)} one rule.")
    return replace(column, rule=given.pop(), is_ruled=True, keeps_spelling=False) if given else column


def column_named(columns: list[MergedColumn], name: str) -> MergedColumn:
    names = [column.name for column in columns]
    return columns[names.index(_as_spelt(name, names))]


def _as_spelt(name: str, names: list[str]) -> str:
    """Return the merged list's own spelling of a column's name."""
    if name in names:
        return name
    for each in names:
        if name_key(each) == name_key(name):
            return each
    raise InputError(f"The merged list has no column {name!r}. Its columns are: {', '.join(names)}.")


def _default_rule(spec: Spec, lasting: bool) -> MergeRule:
    """Return the usual rule. In an update, the master keeps who someone is, and new rows give the rest."""
    if spec.ranked_sources:
        return MergeRule(rule="-".join(["prefer", *spec.ranked_sources]))
    if spec.kind != "update":
        return MergeRule(rule="commonest")
    return MergeRule(rule="prefer-a" if lasting else "prefer-b")
