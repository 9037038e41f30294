"""Stored decisions, and what they say of the records in hand.

A decision names records by source and id, so it outlives a changed cell. It even holds through a record that
has been deleted: the others that were joined to that one stay together, and stay away from what it did.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Row

from linkwright.core.components import components
from linkwright.core.pairs import Pairs
from linkwright.core.scope import SOURCE_NAMES
from linkwright.lists import sql
from linkwright.lists.answers import RecordName
from linkwright.lists.bulk import for_each
from linkwright.lists.records import Records, storable
from linkwright.lists.settings import Settings
from linkwright.lists.state import State
from linkwright.review.locate import without_contradictions
from linkwright.sources.decisions import NO_REVIEWS, Decision, Reviews, RowName, key_text
from linkwright.sources.inputs import Inputs
from linkwright.tables.cells import TEXT

_BY_SIDE = [sql.decisions.select().where(sql.among(sql.decisions.c[side])) for side in ("one_id", "other_id")]


def sides(line: Row[Any]) -> tuple[RecordName, RecordName]:
    return (line.one_source, line.one_id), (line.other_source, line.other_id)


def row_names(records: Records, settings: Settings) -> list[RowName]:
    """Return how a job over the list's sources would name these records."""
    return [
        RowName(key=key_text(key), source=SOURCE_NAMES[settings.place(source)], id=own_id)
        for (source, own_id), key in zip(records.names, records.contents.tolist(), strict=True)
    ]


def store(state: State, decisions: Iterable[Decision]) -> list[RecordName]:
    """Store decisions whose rows are named as `row_names` does, and return those records."""
    lines, named = [], []
    for decision in decisions:
        one, other = (
            (state.settings.names[SOURCE_NAMES.index(row.source)], row.id) for row in (decision.a, decision.b)
        )
        state.counters.last_decision += 1
        answer = decision.verdict, storable(decision.by), decision.at.isoformat(), decision.reason
        values = state.counters.last_decision, *one, *other, *answer, storable(decision.note)
        lines.append(dict(zip(sql.decisions.c.keys(), values, strict=True)))
        named += [one, other]
    if lines:
        state.connection.execute(sql.decisions.insert(), lines)
    return list(dict.fromkeys(named))


def naming(state: State, names: set[RecordName]) -> list[Row[Any]]:
    """Return the stored decisions that name any of these records, oldest first."""
    if not state.counters.last_decision:
        return []
    ids = {own_id for _, own_id in names}
    lines = {line.number: line for query in _BY_SIDE for line in for_each(state.connection, query, ids)}
    return [lines[number] for number in sorted(lines) if not names.isdisjoint(sides(lines[number]))]


@dataclass(frozen=True)
class Decisions:
    lines: Sequence[Row[Any]]  # Oldest first.

    @classmethod
    def all(cls, state: State) -> "Decisions":
        return cls(state.connection.execute(sql.decisions.select().order_by(sql.decisions.c.number)).all())

    @classmethod
    def about(cls, state: State, records: Records) -> "Decisions":
        """Return those that name these records, or any that a chain of "same" verdicts leads to."""
        seen = set(records.names) if state.counters.last_decision else set()
        lines, frontier = {}, seen
        while frontier:
            found = naming(state, frontier)
            lines.update({line.number: line for line in found})
            frontier = {name for line in found if line.verdict == "same" for name in sides(line)} - seen
            seen = seen | frontier
        return cls([lines[number] for number in sorted(lines)])

    @cached_property
    def names(self) -> list[RecordName]:
        return list(dict.fromkeys(name for line in self.lines for name in sides(line)))

    @cached_property
    def _holding(self) -> dict[tuple[int, int], int]:
        """For each pair of `names`, the position of the decision that holds."""
        place = {name: at for at, name in enumerate(self.names)}
        pairs = (sorted(place[name] for name in sides(line)) for line in self.lines)
        latest = {(one, other): position for position, (one, other) in enumerate(pairs)}
        return without_contradictions(latest, [line.verdict for line in self.lines])

    @property
    def joined(self) -> set[RecordName]:
        same = (pair for pair, position in self._holding.items() if self.lines[position].verdict == "same")
        return {self.names[at] for pair in same for at in pair}

    def holding_for(self, one: RecordName, other: RecordName) -> Row[Any] | None:
        holding = (self.lines[position] for position in self._holding.values())
        return next((line for line in holding if set(sides(line)) == {one, other}), None)

    def added_to(self, inputs: Inputs, records: Records, settings: Settings) -> Inputs:
        """Return the records' inputs with the decisions about them."""
        reviews = self.reviews(records, settings)
        same, different = reviews.having("same"), reviews.having("different")
        return replace(inputs, reviews=reviews, same=same, different=different)

    def reviews(self, records: Records, settings: Settings) -> Reviews:
        holding = self._among(records) if self.lines else {}
        if not holding:
            return NO_REVIEWS
        by_age = sorted(holding, key=holding.__getitem__)
        rows = np.array(by_age, np.int32)
        names = row_names(records[rows.ravel()], settings)
        decisions = []
        for pair, a, b in zip(by_age, names[::2], names[1::2], strict=True):
            line = self.lines[holding[pair]]
            answer = {name: getattr(line, name) for name in ("verdict", "by", "reason", "note")}
            decisions.append(Decision(a=a, b=b, at=datetime.fromisoformat(line.at), **answer))
        order = np.lexsort(rows.T[::-1]).astype(np.int32)
        return Reviews(tuple(decisions), rows, Pairs(rows[order, 0], rows[order, 1]), order)

    def _among(self, records: Records) -> dict[tuple[int, int], int]:
        """Return `_holding` for pairs of these records' rows.

        A record that is absent is stood in for by one that a chain of "same" verdicts joins it to.
        """
        ids = pa.array([own_id for _, own_id in self.names], TEXT)
        near = np.flatnonzero(pc.is_in(records.column("id"), ids))
        row_of = dict(zip(records[near].names, near.tolist(), strict=True))
        rows = [row_of.get(name, -1) for name in self.names]
        same = [pair for pair, position in self._holding.items() if self.lines[position].verdict == "same"]
        group = components(len(rows), *np.array(same, np.int32).reshape(-1, 2).T.copy()).tolist()
        present = defaultdict(list)
        for at, row in enumerate(rows):
            if row >= 0:
                present[group[at]].append(row)
        found = {}
        for pair, position in sorted(self._holding.items(), key=lambda item: item[1]):
            one, other = (rows[at] if rows[at] >= 0 else next(iter(present[group[at]]), -1) for at in pair)
            is_direct = min(rows[at] for at in pair) >= 0
            carries_over = is_direct or self.lines[position].verdict != "unsure"
            if min(one, other) >= 0 and one != other and carries_over:
                found[min(one, other), max(one, other)] = position
        return found
