"""`open_list`, and the `KeptList` that it returns. Each method is one transaction."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from sqlalchemy import URL, make_url

from linkwright.api import Linkage
from linkwright.api.reading import FilePath
from linkwright.errors import InputError
from linkwright.lists import (
    backup,
    configuring,
    correcting,
    erasure,
    from_job,
    loading,
    tombstones,
)
from linkwright.lists.answers import (
    LoadReport,
    Receipt,
    RecordName,
    Revision,
)
from linkwright.lists.database import Database, PostgresSchema, SqliteFile
from linkwright.lists.differences import difference
from linkwright.lists.errors import NotInList
from linkwright.lists.reader import Data, ListReader, as_table
from linkwright.lists.records import checked_name, record_name
from linkwright.lists.review import answer, answer_pattern, answer_sheet
from linkwright.lists.source_columns import as_own_source
from linkwright.lists.state import State, create_tables
from linkwright.progress import SILENT, Progress
from linkwright.results.result import Result
from linkwright.sources.decisions import Decision, Verdict
from linkwright.sources.edits import Edit
from linkwright.spec import Spec
from linkwright.tables.database_urls import is_url
from linkwright.tables.table import Table


def open_list(
    location: FilePath | URL, *, schema: str = "linkwright_list", create: bool = True, wait: float = 600
) -> "KeptList":
    """Open the list in a folder, or in a `schema` of the PostgreSQL database at a URL.

    An empty one is made if need be, unless `create` is false. A writer waits so many seconds for another.
    """
    database: Database
    if isinstance(location, URL) or is_url(location):
        url = location if isinstance(location, URL) else make_url(os.fspath(location))
        if not url.drivername.startswith("postgres"):
            raise InputError("A list is kept in a folder, or in PostgreSQL.")
        database, place = PostgresSchema(url, schema, wait), f"the schema {schema}"
    else:
        database, place = SqliteFile(Path(location), wait), os.fspath(location)
    if not database.exists():
        if not create:
            raise NotInList(f"There is no list in {place}. Loading a file makes one.")
        with database.creating() as connection:
            create_tables(connection)
    return KeptList(database)


class KeptList(ListReader):
    """A lasting list. Threads and processes may share it. docs/reference/lists.md describes each method."""

    def __repr__(self) -> str:
        info = self.info()
        return f"<KeptList: {info.records:,} records, {info.entities:,} entities>"

    def drop(self) -> None:
        """Delete the list with all that it holds."""
        self._database.drop()

    def restore(self, file: IO[bytes]) -> None:
        """Replace all that the list holds by what `dump` wrote. Whoever it has erased since stays erased."""
        with self._database.writing() as connection:
            secret, marks = State.read(connection).counters.secret, tombstones.all_marks(connection)
            backup.restore(connection, file)
            is_same_list = State.read(connection).counters.secret == secret
            if is_same_list:
                tombstones.store_marks(connection, marks)
        if is_same_list and marks:
            for entity_id in self.add_tombstones(marks):
                self.erase_entity(entity_id)

    def add_tombstones(self, marks: Iterable[str], by: str = "") -> list[str]:
        """Keep out whom a later state of this list erased. Return their entities, which are left to erase."""
        with self._writing() as state:
            tombstones.store_marks(state.connection, marks)
            return erasure.entities_with_tombstones(state, by)

    def keep(self, job: Linkage | Result, names: Sequence[str] | None = None, *, by: str = "") -> Revision:
        """Fill an empty list with a finished job's rows, entity ids, settings and decisions."""
        result = job._result if isinstance(job, Linkage) else job
        entity_ids = result.entity_ids.take(result.decided.entity)
        return self.keep_job(
            result.spec,
            result.inputs.tables,
            entity_ids,
            result.decisions,
            names,
            by,
            edits=result.inputs.edits,
        )

    def keep_job(
        self,
        spec: Spec,
        tables: Sequence[Table],
        entity_ids: pa.Array | pa.ChunkedArray,
        decisions: Sequence[Decision] = (),
        names: Sequence[str] | None = None,
        by: str = "",
        progress: Progress = SILENT,
        edits: Sequence[Edit] = (),
    ) -> Revision:
        """Do as `keep` does for a stored job. `entity_ids` has one for each of its rows."""
        with self._writing() as state:
            return from_job.keep_job(state, spec, tables, entity_ids, decisions, edits, names, by, progress)

    def load(
        self,
        source: str,
        data: Data,
        id: str | None = None,
        append: bool = False,
        columns: Mapping[str, str] | None = None,
        *,
        unique: bool | None = None,
        confirm: bool = False,
        by: str = "",
        progress: Progress = SILENT,
    ) -> LoadReport:
        """Make a source's records those of a table. With `append`, none is deleted."""
        name, table = checked_name(source, "A source's name"), as_table(data, id)
        with self._writing() as state:
            own = as_own_source(state, name, table, id, columns, append=append)
            found = difference(state, *own, append=append)
            return loading.load(state, found, unique, confirm, by, progress)

    def undo(self, by: str = "", progress: Progress = SILENT) -> Revision:
        with self._writing() as state:
            return loading.undo(state, by, progress)

    def put(self, source: str, id: str | int, record: Mapping[str, Any], by: str = "") -> str:
        """Add or replace one record, and return its entity's id."""
        with self._writing() as state:
            return loading.put(state, record_name((source, id)), record, by)

    def delete(self, source: str, id: str | int, by: str = "") -> bool:
        """Delete one record, and return whether it was there."""
        with self._writing() as state:
            return loading.delete(state, record_name((source, id)), by)

    def refit(self, by: str = "", progress: Progress = SILENT) -> Revision:
        with self._writing() as state:
            return configuring.refit(state, by, progress)

    def configure(self, by: str = "", progress: Progress = SILENT, **settings: Any) -> Revision:
        """Change rules, cut-offs, merge rules or other fields of the `spec`."""
        with self._writing() as state:
            return configuring.configure(state, settings, by, progress)

    def decide(
        self, one: RecordName, other: RecordName, verdict: Verdict, by: str = "", note: str = ""
    ) -> Revision:
        return self.decide_many([(one, other, verdict)], by, note)

    def decide_many(
        self, answers: Iterable[tuple[RecordName, RecordName, Verdict]], by: str = "", note: str = ""
    ) -> Revision:
        named = [(record_name(one), record_name(other), verdict) for one, other, verdict in answers]
        with self._writing() as state:
            return correcting.decide(state, named, by, note)

    def answer(
        self,
        one: Iterable[RecordName],
        other: Iterable[RecordName],
        verdict: Verdict,
        by: str = "",
        note: str = "",
    ) -> Revision:
        """Say whether two groups of records are the same."""
        first, second = ([record_name(each) for each in side] for side in (one, other))
        with self._writing() as state:
            return answer(state, first, second, verdict, by, note)

    def answer_pattern(
        self, pattern: str, verdict: Verdict, by: str = "", note: str = "", expected: int | None = None
    ) -> tuple[int, int]:
        """Answer the questions of a pattern, and return how many were answered and how many are left."""
        with self._writing() as state:
            return answer_pattern(state, pattern, verdict, by, note, expected)

    def answer_sheet(self, sheet: Data, by: str = "") -> Revision:
        """Record the verdicts of the table `questions`, filled in."""
        table = as_table(sheet, None)
        with self._writing() as state:
            return answer_sheet(state, table, by)

    def split(self, records: Iterable[RecordName], by: str = "") -> str:
        """Take these records out of their entity, and return the id that they then have."""
        with self._writing() as state:
            return correcting.split(state, [record_name(each) for each in records], by)

    def join(self, entity_id: str, other_entity_id: str, by: str = "") -> str:
        """Make two entities one, and return the id that survives."""
        with self._writing() as state:
            return correcting.join(state, entity_id, other_entity_id, by)

    def edit(self, entity_id: str, column: str, value: str | None, by: str = "") -> Revision:
        with self._writing() as state:
            return correcting.edit(state, entity_id, column, value, by)

    def erase(self, source: str, id: str | int, by: str = "") -> Receipt:
        """Erase the whole entity of this record."""
        with self._writing() as state:
            receipt = erasure.erase_record(state, record_name((source, id)), by)
        return self._scrubbed(receipt)

    def erase_entity(self, entity_id: str, by: str = "") -> Receipt:
        with self._writing() as state:
            receipt = erasure.erase(state, entity_id, by)
        return self._scrubbed(receipt)

    def _scrubbed(self, receipt: Receipt) -> Receipt:
        return replace(receipt, unreached=receipt.unreached + self._database.scrub())
