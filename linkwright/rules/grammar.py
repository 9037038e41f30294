"""Rules as text, such as `ssn, surname similar + born` or `b.died < a.enrolled`, and the clauses in them.

A clause's `str` reads back as the same clause, so a page can build rules without anyone typing one.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from linkwright.errors import InputError
from linkwright.text.numbers import plain_number

RULES_HELP = (
    "Rules with commas between, such as ssn, surname similar + born. + joins conditions that must all hold. "
    "A column alone must be the same in both rows. Or add a word: differs, "
    "or similar or dissimilar by the metric. Compare a column with another or a value by <, <=, >, >=, "
    '= or !=, as in b.died < a.enrolled or status = "closed", or write a.born within 2 years of b.born.'
)
WORDS = ("same", "differs", "similar", "dissimilar")
DISTANCES = ("within", "not within")
UNITS = ("days", "months", "years")

_WORDED = re.compile(rf"(.*\S)\s+({'|'.join(WORDS)})", re.IGNORECASE)
_AMOUNT = r"(?P<amount>\d{1,15}(?:\.\d{1,15})?)\s*(?P<unit>day|month|year)?s?"
_RELATION = re.compile(
    r"(?P<one>[^<>=!]+)(?P<operator><=|>=|!=|<>|==|[<>=])(?P<other>.+?)"
    rf"(?:(?P<sign>\+|(?<=\s)-)\s*{_AMOUNT})?",
    re.IGNORECASE,
)
_DISTANCE = re.compile(
    rf"(?P<one>.+?)\s(?P<operator>(?:not )?within)\s+{_AMOUNT}(?:\s+of\s(?P<other>.+))?", re.IGNORECASE
)
_SPELLINGS = {"<>": "!=", "==": "="}
_QUOTED = r"""(?<=[<>=])\s*(?:"[^"]*"|'[^']*')"""  # A value, in which commas and plus signs are text.
_THOUSANDS = r"(?<=[<>=])\s*-?\d{1,3}(?:,\d{3})+\b"
_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")


@dataclass(frozen=True)
class Agreement:
    """Both rows' cells of one column agree, or don't."""

    column: str
    word: str = "same"  # One of `WORDS`.
    metric: str = ""

    def __str__(self) -> str:
        named = f"{self.column}:{self.metric}" if self.metric else self.column
        return named if self.word == "same" else f"{named} {self.word}"


@dataclass(frozen=True)
class Term:
    """One side of a relation: a column of one of the two rows, or a fixed value."""

    text: str
    source: str = ""  # The letter of the row's file. Empty: whichever row has the column.
    is_value: bool = False

    def __str__(self) -> str:
        if self.is_value:
            return '"{}"'.format(self.text.replace('"', ""))
        return f"{self.source}.{self.text}" if self.source else self.text


@dataclass(frozen=True)
class Relation:
    """`one` stands in some order to `other` plus `amount`, or is within that amount of it, or is not."""

    one: Term
    operator: str  # <, <=, >, >=, =, !=, or one of `DISTANCES`.
    other: Term
    amount: float = 0
    unit: str = ""  # One of `UNITS`, for dates.

    def __str__(self) -> str:
        amount = f"{abs(self.amount):f}".rstrip("0").rstrip(".") + (f" {self.unit}" if self.unit else "")
        if self.operator in DISTANCES:
            return f"{self.one} {self.operator} {amount} of {self.other}"
        offset = f" {'+' if self.amount > 0 else '-'} {amount}" if self.amount else ""
        return f"{self.one} {self.operator} {self.other}{offset}"


Clause = Agreement | Relation


def each_rule(written: str | None) -> list[str]:
    return [rule for rule in _split(written or "", r"[,;\n]", f"{_QUOTED}|{_THOUSANDS}") if rule]


def clauses_of(rule: str, is_column: Callable[[str], bool]) -> list[Clause]:
    """Return the clauses of one rule. A column's own name is never read as anything else."""
    parts: list[str] = []
    for part in _split(rule, r"\+", _QUOTED):
        is_offset = re.fullmatch(_AMOUNT, part, re.IGNORECASE) and not is_column(part)
        if is_offset and parts:
            parts[-1] += f" + {part}"
        else:
            parts.append(part)
    return [_clause(part, rule, is_column) for part in parts]


def rule_text(clauses: list[Clause]) -> str:
    return " + ".join(map(str, clauses))


def typed_name(name: str) -> str:
    """Return a column's name without the signs that mean something in a rule. Rules find it all the same."""
    return " ".join(re.sub(r"""[,;+:<>=!"]""", " ", name).split())


def trusting(column: str) -> tuple[str, str]:
    """Return the always-link rule and the never-link rule that trust an identifier."""
    return typed_name(column), f"{typed_name(column)} differs"


def _split(written: str, separator: str, kept: str) -> list[str]:
    """Split at each separator that is not within a match of `kept`."""
    cuts = [found.start() for found in re.finditer(f"{kept}|(?P<cut>{separator})", written) if found["cut"]]
    return [written[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]


def _clause(written: str, rule: str, is_column: Callable[[str], bool]) -> Clause:
    named, word = written, "same"
    if not is_column(written) and (worded := _WORDED.fullmatch(written)):
        named, word = worded[1], worded[2].lower()
    name, _, metric = named.partition(":")
    if not name.strip():
        raise InputError(f"The rule {rule!r} has a condition with no column.")
    found = _DISTANCE.fullmatch(written) or _RELATION.fullmatch(written)
    if not found or is_column(name.strip()):
        return Agreement(name.strip(), word, metric)
    one = _term(found["one"], is_column)
    other = _term(found["other"], is_column) if found["other"] else one
    if one.is_value and other.is_value:
        raise InputError(f"In the rule {rule!r}, {written!r} compares no column.")
    amount = float(found["amount"] or 0) * (-1 if found.groupdict().get("sign") == "-" else 1)
    operator = _SPELLINGS.get(found["operator"], found["operator"].lower())
    return Relation(one, operator, other, amount, f"{found['unit'].lower()}s" if found["unit"] else "")


def _term(written: str, is_column: Callable[[str], bool]) -> Term:
    written = written.strip()
    if quoted := re.fullmatch(r"""(["'])(.*)\1""", written):
        return Term(quoted[2], is_value=True)
    # A name such as "B. date" is a column's own, unless another column is called "date".
    lettered = re.fullmatch(r"([A-Za-z])\.(.+)", written)
    if lettered and (is_column(lettered[2].strip()) or not is_column(written)):
        return Term(lettered[2].strip(), lettered[1].lower())
    return Term(written, is_value=bool(plain_number(written) or _DATE.fullmatch(written)))
