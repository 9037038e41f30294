"""Finding the rows of a job that earlier decisions are about."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.inputs import Inputs
from linkwright.pairs import Pairs
from linkwright.review.decisions import Decision, Reviews, RowName, key_text


def place(decisions: Iterable[Decision], inputs: Inputs, keys: np.ndarray, *, update: bool) -> Reviews:
    """`keys` are the rows' fingerprints. In an update, a master row also stands for its entity's rows."""
    ordered = tuple(sorted(decisions, key=lambda decision: decision.at))
    names = [name for decision in ordered for name in (decision.a, decision.b)]
    finder = _Finder(inputs, keys, names, update)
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
            # What was said of other rows neither merges two master rows nor unsays an answer about them.
            weak = decision.verdict == "unsure" or max(one, other) < inputs.scope.rows_a
            if one != other and ((one, other) == themselves or not weak or decision.verdict == "different"):
                latest[min(one, other), max(one, other)] = position
    holding = _without_contradictions(latest, ordered)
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


class _Finder:
    def __init__(self, inputs: Inputs, keys: np.ndarray, names: list[RowName], update: bool) -> None:
        rows_a = inputs.scope.rows_a
        named = np.flatnonzero(np.isin(keys, np.array([int(name.key[1:], 16) for name in names], np.uint64)))
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_id: dict[tuple[str, str, str], int] = {}
        for row_id, row in sorted(zip(inputs.ids.take(named).to_pylist(), named.tolist(), strict=True)):
            self._by_id[key_text(keys[row]), "a" if row < rows_a else "b", row_id] = row
            # A master row with the same content and another id is an entity, which `masters` finds.
            if not update or row >= rows_a:
                self._by_key[key_text(keys[row])].append(row)
        self.masters: dict[str, int | None] = {}
        if update:
            entities = pa.array([name.entity for name in names], inputs.ids.type)
            found = pc.index_in(entities, inputs.ids[:rows_a])
            self.masters = dict(zip(entities.to_pylist(), found.to_pylist(), strict=True))

    def rows(self, one: RowName, other: RowName) -> tuple[int | None, int | None]:
        """Two different rows with their content: those with their ids, if there is a choice."""
        first, second = self._exactly(one), self._exactly(other)
        if first is not None and first == second:
            second = None
        if first is None:
            first = next((row for row in self._by_key[one.key] if row != second), None)
        if second is None:
            second = next((row for row in self._by_key[other.key] if row != first), None)
        return first, second

    def _exactly(self, name: RowName) -> int | None:
        found = (self._by_id.get((name.key, source, name.id)) for source in (name.source, "a", "b"))
        return next((row for row in found if row is not None), None)


def _without_contradictions(
    latest: dict[tuple[int, int], int], decisions: tuple[Decision, ...]
) -> dict[tuple[int, int], int]:
    """Going back in time, drop each decision that the later ones rule out."""
    members: dict[int, set[int]] = {row: {row} for pair in latest for row in pair}
    apart: dict[int, set[int]] = defaultdict(set)
    holding = {}
    for (left, right), position in sorted(latest.items(), key=lambda item: -item[1]):
        small, large = sorted((members[left], members[right]), key=len)
        verdict = decisions[position].verdict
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
