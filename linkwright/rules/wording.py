"""Rules in plain words, for pages and for the command line."""

from linkwright.core.scope import SOURCE_NAMES
from linkwright.rules.conditions import read_clauses
from linkwright.rules.grammar import DISTANCES, Agreement, Clause, Term
from linkwright.sources.inputs import Inputs

TESTS = {
    "same": "is the same in both rows",
    "differs": "differs between the rows",
    "similar": "is similar in both rows",
    "dissimilar": "is not even similar",
    "<": "is before, or less than",
    "<=": "is not after, or at most",
    ">": "is after, or more than",
    ">=": "is not before, or at least",
    "=": "is equal to",
    "!=": "is not equal to",
    "within": "is near to",
    "not within": "is far from",
}


def rule_in_words(inputs: Inputs, rule: str) -> str:
    """Return what follows "Never link if", such as "born differs between the rows"."""
    return ", and ".join(_in_words(inputs, clause) for clause in read_clauses(inputs, rule))


def _in_words(inputs: Inputs, clause: Clause) -> str:
    if isinstance(clause, Agreement):
        return f"{clause.column} {TESTS[clause.word]}" + (f" by {clause.metric}" if clause.metric else "")
    is_one_row = bool(clause.one.source) and clause.one.source == clause.other.source
    one = _named(inputs, clause.one, "one row’s")
    other = _named(inputs, clause.other, "its" if is_one_row else "the other’s")
    amount = f"{abs(clause.amount):,.15g} {clause.unit}".strip()
    if clause.operator in DISTANCES:
        distance = f"is within {amount} of" if clause.operator == "within" else f"is more than {amount} from"
        return f"{one} {distance} {other}"
    offset = f" {'plus' if clause.amount > 0 else 'minus'} {amount}" if clause.amount else ""
    test = TESTS[clause.operator]
    return f"{one} {test}{',' if ',' in test else ''} {other}{offset}"


def _named(inputs: Inputs, term: Term, whose: str) -> str:
    if term.is_value:
        return f"“{term.text}”"
    if len(inputs.tables) > 1 and term.source in inputs.scope.names:
        return f"{term.text} in {inputs.tables[SOURCE_NAMES.index(term.source)].name}"
    return f"{whose} {term.text}"
