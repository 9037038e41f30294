"""A reviewer's corrections of a result: deciding a pair, splitting an entity and joining two.

Each function checks the request and returns the decisions that record it. Rows are given by their numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.components import components
from linkwright.core.pairs import Pairs
from linkwright.errors import InputError
from linkwright.sources.decisions import APART, Decision, Reason, RowName, Verdict, about_groups, join, split

# A split or a join records a decision for each row. A larger entity is a sign of wrong settings.
MAX_ENTITY_ROWS = 1000
MAX_AT_ONCE = 5000  # Questions. Recording this many takes a few seconds.


class Sides(NamedTuple):
    """The two sides of a question, and why it is asked."""

    one: Sequence[int]
    other: Sequence[int]
    asked: str


class Correctable(Protocol):
    """What a correction needs to know of a result, which may be in memory or in storage."""

    def names(self, rows: Sequence[int]) -> list[RowName]:
        """Return how decisions name these rows, in their order."""

    def members(self, row: int) -> list[int]:
        """Return all the rows of this row's entity, in ascending order."""

    def decided_pairs(self) -> tuple[Pairs, Pairs]:
        """Return the pairs that reviewers hold to be the same, and those that they hold to be different."""


def decide_pair(
    result: Correctable,
    one: int,
    other: int,
    verdict: Verdict,
    by: str,
    reason: Reason = "chosen",
    note: str = "",
) -> list[Decision]:
    if one == other:
        raise InputError("Those are the same row. Choose two different ones.")
    return decide_groups(result, [Sides([one], [other], APART)], verdict, by, reason, note)


def decide_groups(
    result: Correctable,
    questions: Sequence[Sides],
    verdict: Verdict,
    by: str,
    reason: Reason = "chosen",
    note: str = "",
) -> list[Decision]:
    """Give one answer to each of these questions. The first rows of its two sides take the note."""
    rows = sorted({row for one, other, _ in questions for row in (*one, *other)})
    name = dict(zip(rows, result.names(rows), strict=True))
    said = {"verdict": verdict, "by": by, "reason": reason, "note": note.strip(), "at": datetime.now(UTC)}
    decisions = []
    for one, other, asked in questions:
        if not (one and other) or len({*one, *other}) < len(one) + len(other):
            raise InputError("Each side needs a row, and no row can be given twice. Choose different rows.")
        one, other = sorted([one, other], key=lambda side: side[0])
        answer = Decision.parse({"a": name[one[0]], "b": name[other[0]], **said})
        decisions += about_groups(
            answer, [name[row] for row in one[1:]], [name[row] for row in other[1:]], asked
        )
    return decisions


def decide_pattern(
    result: Correctable, questions: Sequence[Sides], verdict: Verdict, by: str, note: str = ""
) -> tuple[list[Decision], int]:
    """Answer all the questions of one pattern, and return the decisions and how many questions they answer.

    "Same" passes over a group that several of them would join. It may have only one true partner among
    those, and would join the rivals.
    """
    if verdict == "same":
        joins = Counter(
            min(side) for one, other, asked in questions if asked == APART for side in (one, other)
        )
        questions = [each for each in questions if max(joins[min(each.one)], joins[min(each.other)]) <= 1]
    if len(questions) > MAX_AT_ONCE:
        raise InputError(
            f"That pattern has {len(questions):,} questions, and the limit is {MAX_AT_ONCE:,}. "
            "Move the cut-off, or add a rule."
        )
    return decide_groups(result, questions, verdict, by, note=note), len(questions)


def sides_in(questions: pa.Table) -> list[Sides]:
    """Return the questions on these lines of a result's table `questions`."""
    columns = (questions[name].to_pylist() for name in ("#rows_a", "#rows_b", "#asked"))
    return [Sides(*line) for line in zip(*columns, strict=True)]


def with_pattern(questions: pa.Table, pattern: str, expected: int | None = None) -> list[Sides]:
    """Return the questions of one pattern. `expected` is how many the reviewer was told that it has."""
    found = sides_in(questions.filter(pc.equal(questions["#pattern"], pattern))) if pattern else []
    if expected not in (None, len(found)):
        raise InputError("Nothing was recorded, since that pattern has other questions now. Look again.")
    return found


def split_entity(result: Correctable, rows: Collection[int], by: str) -> list[Decision]:
    """Take these rows out of their entity, as an entity of their own.

    A join or a split is recorded against one row that stands for several. When that row leaves, what was
    decided through it is stated again of the others.
    """
    part = sorted(set(rows))
    if not part:
        raise InputError("Choose the rows that don't belong in this entity.")
    members = _members(result, part[0])
    if not set(members).issuperset(part):
        raise InputError("Those rows are not all in one entity. Look again, and choose again.")
    rest = sorted(set(members) - set(part))
    if not rest:
        raise InputError("Choose only the rows that don't belong, and leave at least one.")
    restated = _restated(part, rest, *result.decided_pairs())
    named = sorted({*members, *(row for one, other, _ in restated for row in (one, other))})
    name = dict(zip(named, result.names(named), strict=True))
    decisions = split([name[row] for row in part], [name[row] for row in rest], by)
    for one, other, verdict in restated:
        decisions.append(Decision(a=name[one], b=name[other], verdict=verdict, by=by))
    return decisions


def join_entities(result: Correctable, one: int, other: int, by: str) -> list[Decision]:
    """Make one entity of the two that these rows are in."""
    first, second = _members(result, one), _members(result, other)
    if first == second:
        raise InputError("Those rows are in one entity already.")
    return join(result.names(first), result.names(second), by)


def _members(result: Correctable, row: int) -> list[int]:
    rows = result.members(row)
    if len(rows) > MAX_ENTITY_ROWS:
        raise InputError(
            f"That entity has {len(rows):,} rows, and the limit for splitting and joining is "
            f"{MAX_ENTITY_ROWS:,}. Raise the cut-off, or compare more columns."
        )
    return rows


def _restated(
    part: list[int], rest: list[int], same: Pairs, different: Pairs
) -> list[tuple[int, int, Verdict]]:
    """Return the verdicts that held only through a row on the other side of the split."""
    members = {*part, *rest}
    row_count = 1 + max(*members, int(same.right.max(initial=0)))
    before = components(row_count, same.left, same.right).tolist()
    staying = same[~np.isin(same.left, part) & ~np.isin(same.right, part)]
    after = components(row_count, staying.left, staying.right).tolist()

    # The split may cut a group that reviewers joined. The pieces of it that stay are joined again.
    first_leaving = {before[row]: row for row in reversed(part)}
    pieces: dict[int, dict[int, int]] = defaultdict(dict)
    for row in rest:
        if before[row] in first_leaving:
            pieces[before[row]].setdefault(after[row], row)
    restated: list[tuple[int, int, Verdict]] = []
    first_staying = {}
    for group, rows in pieces.items():
        first_staying[group], *others = rows.values()
        restated += [(first_staying[group], row, "same") for row in others]

    # A row that was kept out of such a group is kept away from both its sides.
    leaving = set(part)
    for pair in zip(different.left.tolist(), different.right.tolist(), strict=True):
        for inside, outside in (pair, pair[::-1]):
            if inside in members and outside not in members and before[inside] in first_staying:
                other_side = first_staying if inside in leaving else first_leaving
                restated.append((other_side[before[inside]], outside, "different"))
    return list(dict.fromkeys(restated))
