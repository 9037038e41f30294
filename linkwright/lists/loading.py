"""Loading a source, putting and deleting one record, and undoing the last load."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import select

from linkwright.errors import InputError
from linkwright.lists import history, sql
from linkwright.lists import records as stored
from linkwright.lists.answers import LoadReport, Revision
from linkwright.lists.bulk import insert_rows
from linkwright.lists.catalogues import is_worth_merging
from linkwright.lists.decisions import Decisions
from linkwright.lists.differences import Difference
from linkwright.lists.errors import LoadHeld, WasErased
from linkwright.lists.records import Records, record_name, storable
from linkwright.lists.settings import LastLoad, Settings
from linkwright.lists.source_columns import as_own_source, with_source
from linkwright.lists.state import State
from linkwright.lists.tombstones import have_tombstones
from linkwright.lists.writing import REFIT_SHARE, RecordChanges, Writer
from linkwright.progress import SILENT, Progress
from linkwright.tables.cells import TEXT, value_text
from linkwright.tables.limits import MAX_CELL_CHARACTERS, check_columns
from linkwright.tables.table import Table, name_key

# In a list of so many records, a put waits for a refit only if no load has brought one until it doubled.
_LONG_LIST = 1000
_changes = sql.changes.c
_RECORD_KINDS = ("added", "changed", "deleted")


def load(
    state: State, found: Difference, unique: bool | None, confirm: bool, by: str, progress: Progress
) -> LoadReport:
    name, earlier, counters = found.source.name, state.settings, state.counters
    report = found.report(state)
    if report.hold and not confirm:
        raise LoadHeld(report)
    settings = found.settings if unique is None else found.settings.with_unique(name, unique)
    if not len(found) and settings == earlier:
        return report
    writer, state.settings = Writer(state, "load", by, name), settings
    if found.last_id is not None:
        counters.last_ids[name] = found.last_id
    last_load = LastLoad(revision=writer.number, cursor=counters.cursor, settings=earlier)
    counters.last_load = last_load.model_dump_json()
    changes = RecordChanges(found.outdated + found.deleted, found.changed + writer.numbered(found.added))
    _forget_replaced(state)
    insert_rows(state.connection, sql.replaced, changes.before.table)
    has_new_columns = settings.chooses_columns and not _has_layout(earlier, found.source.columns)
    is_laid_out_anew = has_new_columns or settings.spec.unique != earlier.spec.unique
    is_due = writer.needs_refit(len(found)) or is_worth_merging(state, len(found.added))
    writer.apply(changes, refit=is_laid_out_anew or is_due, progress=progress)
    after = replace(found, settings=state.settings, source=state.settings.source(name))
    return replace(report, columns=after.paired_columns, revision=writer.finish())


def _has_layout(settings: Settings, columns: tuple[str, ...]) -> bool:
    """Return whether some source has all of these columns."""
    return any({*map(name_key, each.columns)}.issuperset(map(name_key, columns)) for each in settings.sources)


def _forget_replaced(state: State) -> None:
    """Forget what was kept to undo a load, and the edits of entities that have gone for good."""
    state.connection.execute(sql.replaced.delete())
    gone = select(sql.retired.c.entity).where(sql.retired.c.successor.is_(None))
    state.connection.execute(sql.edits.delete().where(sql.edits.c.entity.in_(gone)))


def record_table(record: Mapping[str, Any], *, blanks: bool = True) -> Table:
    """Return one record, as a caller gives it, as a table. Its `blanks` may be left out."""
    if not (hasattr(record, "items") and len(record)):
        raise InputError("Give the record as its columns' names with their values, as in {'surname': 'Lee'}.")
    check_columns("The record", len(record))
    cells: dict[str, pa.Array] = {}
    for key, value in record.items():
        name, cell = stored.checked_name(key, "A column's name"), _cell_text(value)
        if len(cell) > MAX_CELL_CHARACTERS:
            raise InputError(f"{name} is longer than the limit of {MAX_CELL_CHARACTERS:,} characters.")
        if name in cells:
            raise InputError(f"The record has {name} twice.")
        if blanks or cell.strip():
            cells[name] = pa.array([cell], TEXT)
    return Table("The record", pa.table(cells))


def _cell_text(value: Any) -> str:
    is_missing = type(value).__name__ in ("NAType", "NaTType")  # Those of pandas, which may not be loaded.
    return "" if is_missing else storable(value_text(value))


def put(state: State, source: str, id: str | int, record: Mapping[str, Any], by: str = "") -> str:
    """Add or replace one record, and return its entity's id."""
    name, own_id = record_name((source, id))
    own, table = as_own_source(state, name, record_table(record), append=True)
    if own.id_column:
        table = _with_id(table, own.id_column, own_id)
    new = Records.of_table(own, table, pa.array([own_id], TEXT))
    old = stored.named(state.connection, [(name, own_id)])
    if len(old) and old.table["digest"].equals(new.table["digest"]):
        return old.column("entity")[0].as_py()
    settings = with_source(state, own, table)
    if have_tombstones(state, settings, new, are_new=not len(old))[0]:
        raise WasErased("That record was erased from this list, and may not be added again.")
    writer, state.settings = Writer(state, "put", by, name), settings
    new = new.having(number=old.numbers, entity=old.column("entity")) if len(old) else writer.numbered(new)
    share = REFIT_SHARE if state.counters.fitted_records < _LONG_LIST else 1
    writer.apply(RecordChanges(old, new), refit=writer.needs_refit(1, share))
    writer.finish()
    return stored.numbered(state.connection, new.numbers).column("entity")[0].as_py()


def _with_id(record: Table, column: str, own_id: str) -> Table:
    cells = record.cells
    if column in record.columns:
        if (given := cells[column][0].as_py().strip()) not in ("", own_id):
            raise InputError(f"The record's {column} is {given[:60]!r}, and its id {own_id!r}.")
        cells = cells.drop_columns(column)
    return replace(record, cells=cells.append_column(column, pa.array([own_id], TEXT)))


def delete(state: State, source: str, id: str | int, by: str = "") -> bool:
    """Delete one record, and return whether it was there."""
    name = record_name((source, id))
    old = stored.named(state.connection, [name])
    if len(old):
        writer = Writer(state, "delete", by, name[0])
        writer.apply(RecordChanges(old))
        writer.finish()
    return bool(len(old))


def undo(state: State, by: str = "", progress: Progress = SILENT) -> Revision:
    """Put back the records and entities that the last load altered. What was done since stays done."""
    connection, counters = state.connection, state.counters
    if not counters.last_load:
        raise InputError("There is no load to undo. Only the last one can be undone, and only once.")
    last = LastLoad.model_validate_json(counters.last_load)
    loaded = history.revision(state, last.revision)
    of_records = sql.changes.select().where(_changes.cursor > last.cursor, _changes.id != "")
    lines = connection.execute(of_records).all()
    later = [line for line in lines if line.revision > last.revision]
    rewritten = {(line.source, line.id) for line in later if line.kind in _RECORD_KINDS}
    own = {(line.source, line.id): line for line in lines if line.revision == last.revision}
    own = {name: line for name, line in own.items() if name not in rewritten}

    current = stored.named(connection, own)
    is_moved = np.array([own[name].kind == "moved" for name in current.names], bool)
    moved, before = current[is_moved], current[~is_moved]
    restored = stored.selected(connection, sql.replaced.select())
    restored = restored[np.array([name in own for name in restored.names], bool)]
    moved_back = moved.having(entity=pa.array([own[name].previous for name in moved.names], TEXT))
    after = restored.having(entity=before.entity_ids_of(restored.numbers).fill_null(""))
    changes = RecordChanges(before, after, reconsidered=moved, placed=restored + moved_back)

    is_latest = counters.revision == last.revision
    writer, settings = Writer(state, "undo", by, loaded.source), state.settings
    refit = loaded.refitted or writer.needs_refit(len(changes))
    if is_latest:
        state.settings = last.settings.replace(fit=settings.fit)
    writer.apply(changes, refit=refit, progress=progress.part(0, 0.8))
    if not is_latest and state.settings.fit:
        names = {*own, *((line.source, line.id) for line in later), *Decisions.all(state).names}
        reconsidered = stored.named(connection, names)
        writer.apply(RecordChanges(reconsidered=reconsidered), progress=progress.part(0.8, 1))
    counters.last_load = ""
    _forget_replaced(state)
    return writer.finish()
