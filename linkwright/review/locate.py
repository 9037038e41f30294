"""Finding the rows of a job that earlier decisions are about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from linkwright.core.pairs import Pairs
from linkwright.review.row_finder import RowFinder
from linkwright.sources.decisions import Decision, Reviews
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec


def place(decisions: Iterable[Decision], inputs: Inputs, spec: Spec) -> Reviews:
    """Find the pairs that the decisions are about. In an update, a master row stands for its entity."""
    ordered = tuple(sorted(decisions, key=lambda decision: decision.at))
    names = [name for decision in ordered for name in (decision.a, decision.b)]
    finder = RowFinder(inputs, spec, names)
    rows = np.full((len(ordered), 2), -1, np.int32)
    latest: dict[tuple[int, int], int] = {}
    last = {_subject(decision): position for position, decision in enumerate(ordered)}
    for position, decision in enumerate(ordered):
        themselves = finder.rows(decision.a, decision.b)
        masters = finder.masters.get(decision.a.entity), finder.masters.get(decision.b.entity)
        sides = [[row for row in side if row is not None] for side in zip(masters, themselves, strict=True)]
        rows[position] = [side[0] if side else -1 for side in sides]
        if last[_subject(decision)] != position:
            continue
        for one, other in product(*sides):
            # A verdict about other rows of two entities carries over to the rows that stand for them. But it
            # neither merges two master rows, nor replaces an answer about them with "unsure".
            are_masters = max(one, other) < inputs.scope.sizes[0]
            carries_over = decision.verdict == "different" or (decision.verdict == "same" and not are_masters)
            if one != other and ((one, other) == themselves or carries_over):
                latest[min(one, other), max(one, other)] = position
    holding = without_contradictions(latest, [decision.verdict for decision in ordered])
    warnings = []
    if absent := int((rows < 0).any(axis=1).sum()):
        warnings.append(
            f"Review decisions about rows that are not in these files: {absent:,}. They are kept."
        )
    if overruled := len(latest) - len(holding):
        warnings.append(f"Review decisions set aside because later ones contradict them: {overruled:,}.")
    pairs = np.array(sorted(holding), np.int32).reshape(-1, 2)
    positions = np.array([holding[pair] for pair in sorted(holding)], np.int32)
    return Reviews(ordered, rows, Pairs(pairs[:, 0].copy(), pairs[:, 1].copy()), positions, tuple(warnings))


def _subject(decision: Decision) -> frozenset[tuple[str, str, str]]:
    return frozenset((name.key, name.source, name.id) for name in (decision.a, decision.b))


def without_contradictions(
    latest: dict[tuple[int, int], int], verdicts: Sequence[str]
) -> dict[tuple[int, int], int]:
    """Return the decisions that hold. Going back in time, each that later ones rule out is dropped.

    `latest` gives each pair of rows the position, among `verdicts`, of the last decision about it.
    """
    members: dict[int, set[int]] = {row: {row} for pair in latest for row in pair}
    apart: dict[int, set[int]] = defaultdict(set)
    holding = {}
    for (left, right), position in sorted(latest.items(), key=lambda item: -item[1]):
        small, large = sorted((members[left], members[right]), key=len)
        verdict = verdicts[position]
        if verdict == "different":
            if small is large:
                continue
            apart[left].add(right)
            apart[right].add(left)
        elif verdict == "same" and small is not large:
            if any(not apart[row].isdisjoint(large) for row in small):
                continue
            large |= small
            members.update(dict.fromkeys(small, large))
        holding[left, right] = position
    return holding
