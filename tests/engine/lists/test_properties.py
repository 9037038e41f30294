"""Random loads, puts, deletes, splits, joins and undos, against a dictionary of what the list should hold."""

import tempfile
from functools import cache

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import linkwright
from tests.engine.lists.conftest import crosswalk
from tests.engine.people import people

SOURCES, IDS, ROWS = st.sampled_from(["crm", "web"]), st.sampled_from("abcdefgh"), st.integers(0, 11)


@cache
def pool():
    """Twelve rows that are about five people."""
    return people(12, 4, duplicates=0.6)[0].drop(columns="id").to_dict("records")


class Lists(RuleBasedStateMachine):
    @initialize()
    def start(self):
        self.folder = tempfile.TemporaryDirectory()
        self.kept = linkwright.open_list(self.folder.name)
        crowd = people(150, 5)[0]
        self.kept.load("crowd", crowd, id="id")
        self.rows = {("crowd", row.pop("id")): row for row in crowd.to_dict("records")}
        self.mirror, self.cursor, self.issued, self.undo_to, self.verdict = {}, 0, set(), None, None

    def teardown(self):
        self.kept.close()
        self.folder.cleanup()

    def own(self):
        return sorted(name for name in self.rows if name[0] != "crowd")

    @rule(source=SOURCES, rows=st.dictionaries(IDS, ROWS, min_size=1), append=st.booleans())
    def load(self, source, rows, append):
        before, ids = dict(self.rows), crosswalk(self.kept)
        frame = pd.DataFrame([pool()[row] | {"id": own_id} for own_id, row in rows.items()])
        report = self.kept.load(source, frame, id="id", append=append, confirm=True)
        self.rows = {name: row for name, row in before.items() if append or name[0] != source}
        self.rows |= {(source, own_id): pool()[row] for own_id, row in rows.items()}
        if report.revision:
            altered = {name for name in {*before, *self.rows} if before.get(name) != self.rows.get(name)}
            self.undo_to = {name: before.get(name) for name in altered}, ids, report.revision.number

    @precondition(lambda self: self.undo_to)
    @rule()
    def undo(self):
        (rows, ids, number), self.undo_to = self.undo_to, None
        if self.kept.undo().number == number + 1:
            assert crosswalk(self.kept) == ids
        self.rows = {name: row for name, row in (self.rows | rows).items() if row}

    @rule(source=SOURCES, own_id=IDS, row=st.none() | ROWS)
    def put_or_delete(self, source, own_id, row):
        name, record = (source, own_id), row is not None and pool()[row]
        if self.undo_to and self.rows.get(name, False) != record:
            self.undo_to[0].pop(name, None)
        if record:
            self.rows[name] = record
            assert self.kept.put(*name, record) == self.kept.record(*name).entity_id
        else:
            assert self.kept.delete(*name) == bool(self.rows.pop(name, None))

    @precondition(lambda self: len(self.own()) > 1)
    @rule(data=st.data())
    def split_or_join(self, data):
        one, other = data.draw(st.lists(st.sampled_from(self.own()), min_size=2, max_size=2, unique=True))
        first, second = (self.kept.record(*name).entity_id for name in (one, other))
        if first == second:
            self.kept.split([one])
        else:
            assert self.kept.join(first, second) in (first, second)
        self.verdict = one, other, first != second

    @invariant()
    def every_record_is_there_once_and_in_one_entity(self):
        lines, info = self.kept.table("entities"), self.kept.info()
        entity_of = crosswalk(self.kept)
        assert len(lines) == info.records == len(self.rows)
        assert entity_of.keys() == self.rows.keys()
        assert "" not in entity_of.values()
        assert info.entities == len(set(entity_of.values()))
        for name in self.own():
            cells = self.kept.record(*name).cells
            assert {column: cells[column] for column in self.rows[name]} == self.rows[name]
        if self.verdict and self.verdict[0] in entity_of and self.verdict[1] in entity_of:
            assert (entity_of[self.verdict[0]] == entity_of[self.verdict[1]]) == self.verdict[2]
        assert all(each.one.entity_id != each.other.entity_id for each in self.kept.doubts(1000))

    @invariant()
    def the_feed_rebuilds_the_crosswalk_and_every_id_resolves(self):
        feed = self.kept.changes(self.cursor, 10_000)
        self.cursor = feed.cursor
        for change in (change for change in feed.changes if change.id):
            self.mirror[change.source, change.id] = change.entity_id
        assert {name: entity_id for name, entity_id in self.mirror.items() if entity_id} == crosswalk(
            self.kept
        )
        in_use = set(self.mirror.values()) - {""}
        self.issued |= in_use
        retired = {line["entity_id"]: line["merged_into"] for line in self.kept.table("retired").to_pylist()}
        assert self.issued - in_use <= retired.keys()
        assert in_use.isdisjoint(retired)
        assert all(
            self.kept.resolve(old) == (new or None) and new in {"", *in_use} for old, new in retired.items()
        )


@pytest.mark.full
def test_no_record_is_lost_doubled_or_orphaned():
    chosen = settings(
        max_examples=12,
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Lists, settings=chosen)
