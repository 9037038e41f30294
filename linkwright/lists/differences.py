"""What a file would add to its source, change and delete. Working that out writes nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Text, cast, func, select

from linkwright.core.hashing import mixed
from linkwright.lists import packing, sql
from linkwright.lists import records as stored
from linkwright.lists.answers import LoadReport, RowChange
from linkwright.lists.records import NO_RECORDS, Records, checked_ids, checked_name, content_hashes, id_hashes
from linkwright.lists.regrouping import likely_partners
from linkwright.lists.settings import Settings, Source
from linkwright.lists.source_columns import as_own_source, with_source
from linkwright.lists.state import State
from linkwright.lists.tombstones import have_tombstones
from linkwright.lists.writing import standardised
from linkwright.tables.cells import TEXT, text
from linkwright.tables.table import Table

# A load waits for confirmation if it deletes or changes more than these shares of its source's records.
MAX_DELETED, MAX_CHANGED = 0.2, 0.3
_MIN_HELD = 5  # Fewer records than this are never unusual.
_EXAMPLES = 5  # Of each kind.
_c = sql.records.c


@dataclass(frozen=True)
class Difference:
    settings: Settings  # With the source as the file makes it.
    source: Source
    table: Table
    added: Records = NO_RECORDS
    changed: Records = NO_RECORDS  # With the numbers and entity ids of those that they replace,
    outdated: Records = NO_RECORDS  # which are these, in the same order.
    deleted: Records = NO_RECORDS
    erased: int = 0
    last_id: int | None = None  # Where rows have no id column, the highest number that they were given.

    def __len__(self) -> int:
        return len(self.added) + len(self.changed) + len(self.deleted)

    @property
    def paired_columns(self) -> dict[str, str]:
        """For each of the file's columns that is compared, the list's name for it."""
        at = self.settings.place(self.source.name)
        paired = {own: each.label for each in self.settings.spec.columns for own in each.names_in(at)}
        paired |= {each.column: each.column for each in self.source.splits}
        in_file = {own: name for name, own in self.source.renamed.items()}
        return {in_file.get(own, own): paired[own] for own in self.table.columns if own in paired}

    def report(self, state: State) -> LoadReport:
        name, notes = self.source.name, list(self.table.notes)
        if lacking := ", ".join(own for own in self.source.columns if own not in self.table.columns):
            notes.append(f"The file lacks columns that {name} had, which count as empty: {lacking}.")
        unchanged = len(self.table) - len(self.added) - len(self.changed) - self.erased
        counts = (
            len(self.table),
            len(self.added),
            len(self.changed),
            len(self.deleted),
            unchanged,
            self.erased,
        )
        hold = self._hold(state.counters.records.get(name, 0))
        return LoadReport(
            name, *counts, hold, self._examples(), notes, self.source.id_column, self.paired_columns
        )

    def _hold(self, size: int) -> str:
        """Return why a load into a source of so many records needs confirming, if it does."""
        limits = ("delete", len(self.deleted), MAX_DELETED), ("change", len(self.changed), MAX_CHANGED)
        unusual = [
            f"{verb} {count:,} ({count / size:.0%})"
            for verb, count, max_share in limits
            if count >= _MIN_HELD and count > max_share * size
        ]
        if unusual:
            return f"This load would {' and '.join(unusual)} of the {size:,} records of {self.source.name}."
        if len(self.added) >= _MIN_HELD and self.settings.spec.columns and not self.paired_columns:
            return f"{self.table.name} has none of the columns that this list compares."
        return ""

    def _examples(self) -> list[RowChange]:
        def cells(records: Records) -> list[tuple[str, dict[str, str]]]:
            rows = records.table.slice(0, _EXAMPLES).to_pylist()
            return [(row["id"], packing.unpack_one(row["cells"], self.source.columns)) for row in rows]

        pairs = zip(cells(self.outdated), cells(self.changed), strict=True)
        return [
            *(RowChange("added", own_id, {}, after) for own_id, after in cells(self.added)),
            *(RowChange("changed", own_id, before, after) for (own_id, before), (_, after) in pairs),
            *(RowChange("deleted", own_id, before, {}) for own_id, before in cells(self.deleted)),
        ]


def with_leading_zeros(state: State, source: Source, ids: pa.Array) -> pa.Array:
    """Return ids with the zeros that a spreadsheet has dropped, if all the source's ids have one length."""
    is_own = _c.source == source.name
    if not len(ids) or not pc.all(pc.match_substring_regex(ids, r"^(0|[1-9]\d*)$")).as_py():
        return ids
    first = state.connection.scalar(select(func.min(_c.id)).where(is_own)) or ""
    if not (first.isdigit() and first.startswith("0")) or pc.min(pc.utf8_length(ids)).as_py() >= len(first):
        return ids
    if state.connection.scalar(select(func.min(func.length(_c.id))).where(is_own)) < len(first):
        return ids
    return pc.utf8_lpad(ids, len(first), "0")


def difference(
    state: State,
    name: str,
    table: Table,
    id_column: str | None,
    renamed: Mapping[str, str] | None,
    *,
    append: bool,
) -> Difference:
    """Compare a table with the records of the source of this name."""
    name = checked_name(name, "A source's name")
    source, table = as_own_source(state, name, table, id_column, renamed, append=append)
    settings = with_source(state, source, table)
    source = settings.source(source.name)
    found = Difference(settings, source, table)
    found = (_by_id if source.id_column else _by_content)(state, found, append)
    is_added = ~have_tombstones(state, settings, found.added, are_new=True)
    is_changed = ~have_tombstones(state, settings, found.changed, are_new=False)
    if is_added.all() and is_changed.all():  # As is usual. The records are then not copied.
        return found
    return replace(
        found,
        added=found.added[is_added],
        changed=found.changed[is_changed],
        outdated=found.outdated[is_changed],
        deleted=found.deleted + found.outdated[~is_changed],
        erased=int(np.sum(~is_added) + np.sum(~is_changed)),
    )


def _by_id(state: State, found: Difference, append: bool) -> Difference:
    source, table = found.source, found.table
    ids = checked_ids(table, source.id_column)
    if (padded := with_leading_zeros(state, source, ids)) is not ids:
        ids, at = padded, table.columns.index(source.id_column or "")
        note = f"The ids have lost the leading zeros that {source.name} has. They are put back."
        cells = table.cells.set_column(at, table.columns[at], ids)
        table = replace(table, cells=cells, notes=(*table.notes, note))
        found = replace(found, table=table)
    digests = (content_hashes(source, table) + id_hashes(ids)).view(np.int64)
    size = state.counters.records.get(source.name, 0)
    if not size:
        return replace(found, added=Records.of_table(source, table, ids))
    if append and 10 * len(table) < size:
        old = stored.named(state.connection, [(source.name, own_id) for own_id in ids.to_pylist()])
        known = old.table["digest"].to_numpy()
        old = old[~_among(known, digests)]
    else:
        numbers, known = (
            each.cast(pa.int64()).to_numpy() for each in _columns(state, source, "number", "digest")
        )
        old = stored.numbered(state.connection, numbers[~_among(known, digests)])
    rows = np.flatnonzero(~_among(digests, known))
    new = Records.of_table(source, replace(table, cells=table.cells.take(rows)), ids.take(rows))
    places = pc.index_in(new.column("id"), old.column("id")).fill_null(-1).to_numpy()
    return _paired(found, new, old, places, append)


def _by_content(state: State, found: Difference, append: bool) -> Difference:
    """Rows with no id are known by their cells. One that is much like a row that has gone has changed."""
    source, table = found.source, found.table
    numbers, digests, ids = _columns(state, source, "number", "digest", "id")
    known = _made_distinct(digests.cast(pa.int64()).to_numpy().view(np.uint64) - id_hashes(ids))
    contents = _made_distinct(content_hashes(source, table))
    rows = np.flatnonzero(~_among(contents, known))
    taken = ids.filter(pc.match_substring_regex(ids, r"^\d{1,15}$")).cast(pa.int64())
    last = max(state.counters.last_ids.get(source.name, 0), pc.max(taken).as_py() or 0)
    table = replace(table, cells=table.cells.take(rows))
    new = Records.of_table(source, table, pa.array(np.arange(last + 1, last + len(rows) + 1)).cast(TEXT))
    gone = numbers.cast(pa.int64()).to_numpy()[~_among(known, contents)]
    old = NO_RECORDS if append else stored.numbered(state.connection, gone)
    places = _predecessors(replace(state, settings=found.settings), new, old)
    if (places >= 0).any():
        inherited = old.column("id").take(pa.array(places, mask=places < 0))
        new = Records.of_table(source, table, pc.coalesce(inherited, new.column("id")))
    return replace(_paired(found, new, old, places, append), last_id=last + len(rows))


def _predecessors(state: State, new: Records, old: Records) -> np.ndarray:
    """Return, for each new record, the place of the old one that it is most likely a version of, or -1."""
    places = np.full(len(new), -1)
    if not (len(new) and len(old)):
        return places
    unused = state.counters.last_record + 1
    probes = standardised(state, new.having(number=unused + np.arange(len(new))))
    numbers, partners, odds = likely_partners(state, probes)
    rivals, taken = old.rows_of(partners), set()
    for pair in np.argsort(-odds, kind="stable").tolist():
        row, place = numbers[pair] - unused, rivals[pair]
        if odds[pair] > 1 and place >= 0 and places[row] < 0 and place not in taken:
            places[row] = place
            taken.add(place)
    return places


def _paired(found: Difference, new: Records, old: Records, places: np.ndarray, append: bool) -> Difference:
    """Complete the difference, given the place in `old` of what each new record replaces, or -1."""
    outdated = old[places[places >= 0]]
    changed = new[places >= 0].having(number=outdated.numbers, entity=outdated.column("entity"))
    deleted = NO_RECORDS if append else old.without(outdated)
    return replace(found, added=new[places < 0], changed=changed, outdated=outdated, deleted=deleted)


def _columns(state: State, source: Source, *names: str) -> list[pa.Array]:
    """Return columns of all a source's records as text. The database joins each, which is far quicker."""
    joined = [func.aggregate_strings(cast(_c[name], Text), packing.SEPARATOR) for name in names]
    texts = state.connection.execute(select(*joined).where(_c.source == source.name)).one()
    return [
        pc.split_pattern(text(each), packing.SEPARATOR).values if each else pa.array([], TEXT)
        for each in texts
    ]


def _among(hashes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return `np.isin(hashes, others)` for arrays with no repeats. It is quickest where most are in both."""
    unshared = np.setxor1d(hashes, others, assume_unique=True)
    return ~pc.is_in(pa.array(hashes), pa.array(unshared)).to_numpy(False)


def _made_distinct(hashes: np.ndarray) -> np.ndarray:
    """Return the hashes with each repeat of one made different, by which repeat it is."""
    order = np.argsort(hashes, kind="stable")
    repeat = np.empty(len(hashes), np.uint64)
    repeat[order] = np.arange(len(hashes)) - hashes[order].searchsorted(hashes[order])
    return hashes + mixed(repeat)
