"""Teaching a list: its questions by group and by pattern, what answers suggest, and trying rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import func, select

from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.lists import records as stored
from linkwright.lists import sql
from linkwright.lists.answers import Record, RecordName, Revision
from linkwright.lists.browsing import DOUBTS
from linkwright.lists.correcting import Entities, recorded
from linkwright.lists.decisions import Decisions
from linkwright.lists.records import Records
from linkwright.lists.result import ListResult, result_of
from linkwright.lists.settings import Settings
from linkwright.lists.state import State
from linkwright.options import with_settings
from linkwright.review import corrections
from linkwright.review.questions import patterns_in
from linkwright.rules.preview import RuleEffect, rule_effects
from linkwright.sources.decisions import APART, WEAK_LINK, Verdict, read_decisions
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table

MAX_WHOLE = 20_000  # Records. Reading and comparing this many takes about a second.
_IN_PART = 1000  # Of a longer list, so many doubts, decisions and large entities are looked at.


@dataclass(frozen=True)
class Question:
    one: list[Record]
    other: list[Record]
    asked: str  # "not linked", "weak link", or what makes their entity suspect.
    pattern: str
    pairs: int  # The doubtful pairs that it answers.
    alike: int  # The questions with its pattern.
    probability: float


@dataclass(frozen=True)
class Review:
    """What there is to ask of a list, as it stood at one moment."""

    settings: Settings
    records: Records
    result: ListResult
    is_whole: bool  # Otherwise more questions follow as these are answered.

    @classmethod
    def of(cls, state: State, *, whole: bool = False) -> "Review":
        """Return the questions by group. Unless `whole`, a long list gives only the most useful."""
        connection, count = state.connection, sum(state.counters.records.values())
        if not count:
            raise InputError("This list has no records.")
        whole = whole or count <= MAX_WHOLE
        doubts = connection.execute(DOUBTS if whole else DOUBTS.limit(_IN_PART)).all()
        if whole:
            records = stored.selected(connection)
        else:
            records = _records_to_review(state, np.array([line[:2] for line in doubts], np.int64).ravel())
        records = records.in_order(state.settings)
        result = result_of(state, records, Decisions.all(state), (), doubts)
        return cls(state.settings, records, result, whole)

    @property
    def count(self) -> int:
        return len(self._table)

    def questions(self, lines: Sequence[int] | None = None) -> list[Question]:
        """Return the questions, suspect entities first, or only those at these places among them."""
        table = self._table if lines is None else self._table.take(np.array(lines, np.int64))
        return [
            Question(
                self._shown(line["#rows_a"]),
                self._shown(line["#rows_b"]),
                *(line[name] for name in ("#asked", "#pattern", "#pairs", "#alike", "score")),
            )
            for line in table.to_pylist()
        ]

    def patterns(self) -> list[dict[str, Any]]:
        """Return each `pattern` with the `lines` of its questions and their `pairs`, the commonest first."""
        return patterns_in(self._table)

    def suggestions(self) -> list[dict[str, Any]]:
        """Return entries for the vocabulary, each with its `answers` and an `example`."""
        return self.result.table("suggestions").to_pylist()

    def try_rules(self, **rules: Any) -> list[RuleEffect]:
        """Return what each rule in `always_link`, `never_link` and `trust` would join or part here."""
        inputs, decided = self.result.inputs, self.result.decided
        unruled = self.settings.spec.replace(always_link="", never_link="")
        tried = with_settings(unruled, inputs.tables[0], rules)
        return rule_effects(inputs, tried, decided.entity, decided.links)

    @cached_property
    def _table(self) -> pa.Table:
        return self.result.table("questions")

    def _shown(self, rows: list[int]) -> list[Record]:
        return self.records[np.array(rows, np.int64)].shown(self.settings)


def answer(
    state: State,
    one: Iterable[RecordName],
    other: Iterable[RecordName],
    verdict: Verdict,
    by: str = "",
    note: str = "",
) -> Revision:
    """Say whether two groups of records are the same."""
    one, other = list(one), list(other)
    if not (one and other):
        raise InputError("Each side needs a record.")
    named = stored.required(state.connection, [*one, *other])
    entities, ids = Entities.of(state, named.entity_ids), named.column("entity")
    rows = entities.records.rows_of(named.numbers).tolist()
    asked = WEAK_LINK if ids[0] == ids[len(one)] else APART
    sides = corrections.Sides(rows[: len(one)], rows[len(one) :], asked)
    decisions = corrections.decide_groups(entities, [sides], verdict, by, "doubt", note)
    return recorded(state, decisions, named, by)


def answer_pattern(
    state: State, pattern: str, verdict: Verdict, by: str = "", note: str = "", expected: int | None = None
) -> tuple[int, int]:
    """Answer the questions of a pattern, and return how many were answered and how many are left."""
    review = Review.of(state)
    table = review.result.table("questions")
    questions = corrections.with_pattern(table, pattern, expected)
    made, answered = corrections.decide_pattern(review.result, questions, verdict, by, note)
    if made:
        rows = np.unique([side[0] for each in questions for side in (each.one, each.other)])
        recorded(state, made, review.records[rows], by)
    return answered, len(questions) - answered


def answer_sheet(state: State, sheet: Table, by: str) -> Revision:
    """Record the verdicts of the list's table `questions`, filled in."""
    names, cells = state.settings.names, sheet.cells
    for column in filter(None, map(sheet.find, ("source_a", "source_b"))):
        places = pc.index_in(cells[column], pa.array(names, TEXT))
        letters = pc.coalesce(pa.array(SOURCE_NAMES, TEXT).take(places), cells[column])
        cells = cells.set_column(cells.column_names.index(column), column, letters)
    decisions = [each.replace(by=each.by or by) for each in read_decisions(Table(sheet.name, cells))]
    rows = [row for each in decisions for row in (each.a, each.b)]
    if not rows or not {row.source for row in rows} <= set(SOURCE_NAMES[: len(names)]):
        raise InputError(f"{sheet.name} has no verdicts about this list's records.")
    named = list(dict.fromkeys((names[SOURCE_NAMES.index(row.source)], row.id) for row in rows))
    return recorded(state, decisions, stored.required(state.connection, named), by)


def _records_to_review(state: State, doubted: np.ndarray) -> Records:
    """Return the entities of the doubted records and of the latest decisions, and the largest ones."""
    connection, entity = state.connection, sql.records.c.entity
    largest = select(entity).group_by(entity).order_by(func.count().desc(), entity).limit(_IN_PART)
    latest = sql.decisions.select().order_by(sql.decisions.c.number.desc()).limit(_IN_PART)
    decided = stored.named(connection, Decisions(connection.execute(latest).all()).names)
    entity_ids = decided.entity_ids | stored.numbered(connection, doubted).entity_ids
    return stored.of_entities(connection, entity_ids.union(connection.scalars(largest)))
