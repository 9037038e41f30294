"""One revision of a list: records are replaced, their entities worked out again, and all of it is logged."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import bindparam

from linkwright.core.pairs import Pairs
from linkwright.core.threads import on_this_thread
from linkwright.lists import records as stored
from linkwright.lists import sql
from linkwright.lists.answers import Revision
from linkwright.lists.bulk import for_each, insert_rows, rewrite
from linkwright.lists.catalogues import with_titles_kept
from linkwright.lists.fitting import fit
from linkwright.lists.grouping import Grouping, main_clusters, open_doubts, permanent_ids
from linkwright.lists.key_index import entries_of
from linkwright.lists.records import NO_RECORDS, Records, storable
from linkwright.lists.regrouping import regroup
from linkwright.lists.rivals import with_rivals_weighed
from linkwright.lists.state import State
from linkwright.progress import SILENT, Progress
from linkwright.tables.cells import TEXT, text

# The model is fitted again once this share of the records that it was fitted to has been added or altered.
REFIT_SHARE = 0.2
_FEW_RECORDS = 500
_COUNTED = ("added", "changed", "deleted", "moved", "new_entities", "retired_entities")
_records, _retired, _doubts = sql.records.c, sql.retired.c, sql.doubts.c
_DELETE = sql.records.delete().where(sql.among(_records.number))
_MOVE = sql.records.update().where(_records.number == bindparam("record"))
_REVIVE = sql.retired.delete().where(sql.among(_retired.entity))
_DOUBTS_FROM = sql.doubts.select().where(sql.among(_doubts.one))
_DROP_DOUBTS = [sql.doubts.delete().where(sql.among(side)) for side in (_doubts.one, _doubts.other)]
_DROP_DOUBT = sql.doubts.delete().where(_doubts.one == bindparam("from"), _doubts.other == bindparam("to"))


@dataclass(frozen=True)
class RecordChanges:
    before: Records = NO_RECORDS  # The stored records that are changed or deleted.
    after: Records = NO_RECORDS  # The changed ones, with their numbers and entity ids, and the added ones.
    reconsidered: Records = NO_RECORDS  # Further stored records whose entities are worked out again.
    # Records with the entity ids that they are to have. All others then keep theirs.
    placed: Records | None = None

    def __len__(self) -> int:
        return len(np.union1d(self.before.numbers, self.after.numbers))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass
class Writer:
    """One revision in the making. `apply` changes records, and `finish` records the revision."""

    state: State
    kind: str
    by: str
    source: str = ""
    at: str = field(default_factory=now)
    refitted: bool = False
    counts: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.number, self.by = self.state.counters.revision + 1, storable(self.by)

    def numbered(self, new: Records) -> Records:
        counters = self.state.counters
        first, counters.last_record = counters.last_record + 1, counters.last_record + len(new)
        return new.having(number=np.arange(first, first + len(new)))

    def needs_refit(self, altered: int, share: float = REFIT_SHARE) -> bool:
        counters = self.state.counters
        is_due = counters.changed_since_fit + altered >= share * counters.fitted_records
        return is_due or not self.state.settings.fit

    def apply(self, changes: RecordChanges, *, refit: bool = False, progress: Progress = SILENT) -> None:
        state, before, after = self.state, changes.before, changes.after
        if refit:
            grouping, entity_ids = self._refit(changes, progress)
        else:
            progress.advance(0.1, "Linking the rows that changed")
            with on_this_thread(len(after) + len(changes.reconsidered) < _FEW_RECORDS):
                grouping, entity_ids = self._regroup(changes)
        sizes = Counter(state.counters.records)
        sizes.update(after.by_source)
        sizes.subtract(before.by_source)
        state.counters.records = dict(+sizes)
        deleted = before.without(after)
        self._log_records(changes, deleted, grouping.records, entity_ids)
        self._retire(grouping.records, deleted, entity_ids)

    def finish(self) -> Revision:
        counts = {name: self.counts[name] for name in _COUNTED}
        revision = Revision(self.number, self.kind, self.source, self.by, self.at, self.refitted, counts)
        self.state.connection.execute(sql.revisions.insert(), vars(revision) | {"counts": json.dumps(counts)})
        self.state.counters.revision = self.number
        self.state.save()
        return revision

    def log(
        self, kind: str, records: Records | None, entity: pa.Array | None, previous: pa.Array | None
    ) -> None:
        """Add lines to the feed, about records or else about entities alone."""
        count = len(next(each for each in (entity, previous) if each is not None))
        if not count:
            return
        counters, blank = self.state.counters, pa.repeat(text(""), count)
        columns = {
            "cursor": np.arange(counters.cursor + 1, counters.cursor + count + 1),
            "revision": np.full(count, self.number),
            "kind": pa.repeat(text(kind), count),
            **{name: blank if records is None else records.column(name) for name in ("source", "id")},
            "entity": pa.nulls(count, TEXT) if entity is None else entity,
            "previous": pa.nulls(count, TEXT) if previous is None else previous,
        }
        store = insert_rows if counters.cursor else rewrite  # A first load is long, and rewriting is quicker.
        store(self.state.connection, sql.changes, pa.table(columns))
        counters.cursor += count
        self.counts[kind] += count

    def _refit(self, changes: RecordChanges, progress: Progress) -> tuple[Grouping, pa.Array]:
        state, connection = self.state, self.state.connection
        progress.advance(0, "Reading the list")
        kept = stored.selected(connection).without(changes.before)
        records = (kept + changes.after).in_order(state.settings)
        grouping = fit(state, records, progress.part(0.05, 0.75))
        if len(kept) and changes.placed is None:  # A first fit gives just the entities of a job.
            grouping = with_rivals_weighed(state, grouping, changes.after.numbers, is_refit=True)
        progress.advance(0.8, "Storing the list")
        entity_ids = self._entity_ids(grouping, changes)
        rewrite(connection, sql.records, grouping.records.having(entity=entity_ids).table)
        rewrite(connection, sql.doubts, open_doubts(grouping, entity_ids))
        state.counters.fitted_records, state.counters.changed_since_fit = len(records), 0
        self.refitted = bool(len(records))
        return grouping, entity_ids

    def _regroup(self, changes: RecordChanges) -> tuple[Grouping, pa.Array]:
        state, connection, before = self.state, self.state.connection, changes.before
        after = standardised(state, changes.after)
        self.replace_records(before, after)
        state.counters.changed_since_fit += len(changes)
        altered = after + changes.reconsidered.without(after + before)
        touched = before.entity_ids | (changes.placed or NO_RECORDS).entity_ids
        self.drop_doubts(np.r_[before.numbers, altered.numbers])
        whole = with_titles_kept(state, before, after) - changes.reconsidered.entity_ids
        grouping = regroup(state, altered, touched, whole)
        if changes.placed is None:
            grouping = with_rivals_weighed(state, grouping, altered.numbers, is_refit=False)
        grouping = self._with_stored_doubts(grouping)
        records, entity_ids = grouping.records, self._entity_ids(grouping, changes)
        moved = np.flatnonzero(pc.not_equal(entity_ids, records.column("entity")))
        if len(moved):
            moves = zip(records.numbers[moved].tolist(), entity_ids.take(moved).to_pylist(), strict=True)
            connection.execute(_MOVE, [{"record": number, "entity": entity} for number, entity in moves])
        if len(grouping.doubts):
            insert_rows(connection, sql.doubts, open_doubts(grouping, entity_ids))
        return grouping, entity_ids

    def replace_records(self, before: Records, after: Records) -> None:
        """Change the stored records and their keys, and nothing else."""
        state, both = self.state, before + after
        if not len(both):
            return
        hashes = state.model.key_hashes(state.model.unpacked(both.column("standard")))
        removed, added = np.split(hashes, [len(before)], axis=1)
        state.index.update(entries_of(removed, before.numbers), entries_of(added, after.numbers))
        for_each(state.connection, _DELETE, before.numbers.tolist())
        insert_rows(state.connection, sql.records, after.table)

    def drop_doubts(self, numbers: np.ndarray) -> None:
        for statement in _DROP_DOUBTS:
            for_each(self.state.connection, statement, numbers.tolist())

    def _with_stored_doubts(self, grouping: Grouping) -> Grouping:
        """Take the doubts among these records out of the store, to be weighed with the new ones."""
        records = grouping.records
        numbers = set(records.numbers.tolist())
        old = [row for row in for_each(self.state.connection, _DOUBTS_FROM, numbers) if row.other in numbers]
        if not old:
            return grouping
        self.state.connection.execute(_DROP_DOUBT, [{"from": row.one, "to": row.other} for row in old])
        one, other, probability = map(np.array, zip(*old, strict=True))
        return grouping.with_doubts(Pairs(records.rows_of(one), records.rows_of(other)), probability)

    def _entity_ids(self, grouping: Grouping, changes: RecordChanges) -> pa.Array:
        records, placed = grouping.records, changes.placed
        if placed is None:
            is_altered = np.isin(records.numbers, np.r_[changes.after.numbers, changes.reconsidered.numbers])
            return permanent_ids(self.state.connection, grouping, is_altered, self.number)
        return pc.coalesce(placed.entity_ids_of(records.numbers), records.column("entity"))

    def _log_records(
        self, changes: RecordChanges, deleted: Records, records: Records, entity_ids: pa.Array
    ) -> None:
        previous = records.column("entity")
        is_added = pc.equal(previous, "").to_numpy(False)
        is_changed = ~is_added & np.isin(records.numbers, changes.after.numbers)
        is_moved = ~is_added & ~is_changed & pc.not_equal(previous, entity_ids).to_numpy(False)
        for kind, chosen in (("added", is_added), ("changed", is_changed), ("moved", is_moved)):
            if chosen.any():
                were = None if kind == "added" else previous.filter(chosen)
                self.log(kind, records[chosen], entity_ids.filter(chosen), were)
        self.log("deleted", deleted, None, deleted.column("entity"))

    def _retire(self, records: Records, deleted: Records, entity_ids: pa.Array) -> None:
        """Retire each id that no record has any longer. It redirects to where most of its records went."""
        connection, previous = self.state.connection, records.column("entity")
        old = pc.unique(pa.concat_arrays([pa.array([""], TEXT), previous, deleted.column("entity")]))[1:]
        current = entity_ids.dictionary_encode()
        new = current.dictionary.filter(pc.invert(pc.is_in(current.dictionary, old)))
        gone = old.filter(pc.invert(pc.is_in(old, current.dictionary)))
        self.counts.update(new_entities=len(new), retired_entities=len(gone))
        self.state.counters.entities += len(new) - len(gone)
        if self.kind == "undo":
            for_each(connection, _REVIVE, new.to_pylist())
        if len(gone):
            rows = np.flatnonzero(pc.is_in(previous, gone))
            merged, main_cluster = main_clusters(previous.take(rows), current.indices.to_numpy()[rows])
            successors = current.dictionary.take(main_cluster).take(pc.index_in(gone, merged))
            self.retire(gone.to_pylist(), successors.to_pylist())
            self.log("retired", None, successors, gone)

    def retire(
        self, entity_ids: Iterable[str], successors: Sequence[str | None], reason: str = "deleted"
    ) -> None:
        lines = [
            {"entity": old, "successor": new, "reason": "merged" if new else reason, "at": self.at}
            for old, new in zip(entity_ids, successors, strict=True)
        ]
        self.state.connection.execute(sql.retired.insert(), lines)


def standardised(state: State, records: Records) -> Records:
    """Return the records `in_order`, with their standard forms under the list's model."""
    if not len(records):
        return records
    records = records.in_order(state.settings)
    rows = state.model.standardised(records.inputs(state.settings), state.settings.spec)
    return records.having(standard=rows.packed())
