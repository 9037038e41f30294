"""The fields with which rules are built on a page, for a job's wizard and for a list."""

from dataclasses import dataclass
from functools import cached_property

from django import forms
from django.http import QueryDict

from core.forms import ResultForm
from jobs.forms.fields import add_line, menu
from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.rules.conditions import Rules
from linkwright.rules.grammar import (
    DISTANCES,
    RULES_HELP,
    UNITS,
    WORDS,
    Agreement,
    Clause,
    Relation,
    Term,
    each_rule,
    rule_text,
    trusting,
    typed_name,
)
from linkwright.rules.placeholders import type_of
from linkwright.rules.wording import TESTS, rule_in_words
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec

RULES = {"always_link": "Always link", "never_link": "Never link"}
CONDITIONS = 3  # Of a rule that is built here. A longer one can be written as text.
A_VALUE = "value"  # In the menu of what to compare with. No column's entry there lacks a colon.
MAX_LENGTH = 2000


@dataclass(frozen=True)
class ListedRule:
    key: str  # What the box that removes it posts.
    heading: str
    words: str


class RuleFields(forms.Form):
    """Call `add_rule_fields` to make the fields, and `chosen_rules` once they are valid."""

    data: QueryDict
    how_to_write = RULES_HELP
    names_files = True  # Whether a built rule says which file each of its columns is from.

    def add_rule_fields(self, sample: Inputs, spec: Spec) -> None:
        """`sample` has some rows of each file. `spec` has the rules so far, and any compared columns."""
        self._sample, self._spec = sample, spec
        self._rules = {name: each_rule(getattr(spec, name)) for name in RULES}
        identifiers = self._identifiers()
        self._trusted = [name for name in identifiers if self._is_trusted(name)]
        self.fields["trust"] = forms.MultipleChoiceField(
            choices=[(name, name) for name in identifiers], initial=self._trusted, required=False
        )
        for name, label in RULES.items():
            self.fields[name] = forms.CharField(
                label=f"{label} a pair if",
                initial=getattr(spec, name),
                max_length=MAX_LENGTH,
                required=False,
                widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
            )
        self.fields["effect"] = menu("What the rule does", list(RULES.items())[::-1], None)
        columns = self._column_choices()
        for number in range(CONDITIONS):
            fields: dict[str, forms.Field] = {
                "column": menu("If" if number == 0 else "And if", [("", "Choose a column"), *columns], None),
                "test": menu("Test", list(TESTS.items()), None),
                "other": menu("Compared with", [("", "Choose"), *columns, (A_VALUE, "A fixed value")], None),
                "value": forms.CharField(label="The value", max_length=100),
                "amount": forms.FloatField(label="By how much", min_value=0, max_value=10**12),
                "unit": menu(
                    "Unit", [("", "None: they are numbers"), *((each, each) for each in UNITS)], None
                ),
            }
            add_line(self, number, fields)

    @property
    def conditions(self) -> list[dict[str, forms.BoundField]]:
        names = ("column", "test", "other", "value", "amount", "unit")
        return [{name: self[f"{name}{number}"] for name in names} for number in range(CONDITIONS)]

    @cached_property
    def listed_rules(self) -> list[ListedRule]:
        """The rules so far, but for those that a trusted identifier's tick stands for."""
        ticked = [dict(zip(RULES, trusting(name), strict=True)) for name in self._trusted]
        return [
            ListedRule(f"{name}:{rule}", RULES[name], rule_in_words(self._sample, rule))
            for name, rules in self._rules.items()
            for rule in rules
            if all(rule != each[name] for each in ticked)
        ]

    def chosen_rules(self) -> dict[str, str]:
        """Return the spec's `always_link` and `never_link`, or raise an `InputError`."""
        answers, removed = self.cleaned_data, self.data.getlist("remove")
        added = [clause for number in range(CONDITIONS) if (clause := self._clause(number))]
        chosen = {}
        for at, name in enumerate(RULES):
            untrusted = [trusting(each)[at] for each in self._trusted if each not in answers["trust"]]
            rules = [
                rule
                for rule in each_rule(answers[name])
                if f"{name}:{rule}" not in removed and rule not in untrusted
            ]
            rules += [trusting(each)[at] for each in answers["trust"] if each not in self._trusted]
            if added and (answers["effect"] or "never_link") == name:
                rules.append(rule_text(added))
            chosen[name] = ", ".join(dict.fromkeys(rules))
            if self._spec.columns:  # Otherwise the step that chooses them checks the rules.
                Rules.read(self._sample, self._spec, chosen[name]).check()
        return chosen

    def _clause(self, number: int) -> Clause | None:
        said = {name: self.cleaned_data[field.name] for name, field in self.conditions[number].items()}
        if not said["column"]:
            if said["other"] or said["value"]:
                raise InputError("Choose the column that the condition is about.")
            return None
        one, test = _term(said["column"]), said["test"] or WORDS[0]
        if test in WORDS:
            return Agreement(one.text, test)
        if not said["other"] or (said["other"] == A_VALUE and not said["value"]):
            raise InputError(f"Say what to compare {one.text} with.")
        other = Term(said["value"], is_value=True) if said["other"] == A_VALUE else _term(said["other"])
        if test not in DISTANCES:
            return Relation(one, test, other)
        if said["amount"] is None:
            raise InputError(f"Say how far {one.text} may be from {other.text}.")
        return Relation(one, test, other, said["amount"], said["unit"])

    def _column_choices(self) -> list[tuple[str, str]]:
        tables = self._sample.tables
        choices: dict[str, str] = {}
        for letter, table in zip(SOURCE_NAMES, tables, strict=False):
            names = [name for name in table.columns if name != self._spec.truth_column and typed_name(name)]
            if len(tables) > 1 and self.names_files:
                choices |= {f"{letter}:{name}": f"{name} in {table.name}" for name in names}
            else:
                choices |= {f":{name}": name for name in names}
        return list(choices.items())

    def _identifiers(self) -> list[str]:
        """The columns that could be trusted: those whose values are one person's or one company's own."""
        tables, spec = self._sample.tables, self._spec
        compared = {name for column in spec.columns for name in column.names_in(0)}
        others = [
            Column(a=(name,))
            for name in tables[0].columns
            if name not in (*compared, spec.id_a, spec.truth_column)
            and all(each.find(name) for each in tables)
        ]
        found = []
        for column in (*spec.columns, *others):
            kind = type_of(column, self._sample.cells(column).combine_chunks())
            if (kind.is_code and kind.role == "personal") or self._is_trusted(column.label):
                found.append(column.label)
        return found

    def _is_trusted(self, column: str) -> bool:
        return all(rule in self._rules[name] for name, rule in zip(RULES, trusting(column), strict=True))


class RulesForm(RuleFields, ResultForm):
    """A list's page of rules. Once it is valid, `result` has them."""

    names_files = False  # A list's rules should hold for sources that it has yet to get.

    def __init__(self, data: QueryDict | None, sample: Inputs, spec: Spec) -> None:
        super().__init__(data, label_suffix="")
        self.add_rule_fields(sample, spec)

    def apply(self) -> dict[str, str]:
        return self.chosen_rules()


def _term(choice: str) -> Term:
    letter, _, name = choice.partition(":")
    return Term(typed_name(name), letter)
