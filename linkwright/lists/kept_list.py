"""`open_list`, and the `KeptList` that it returns. Each method is one transaction."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Self, TypeAlias

import pyarrow as pa
from sqlalchemy import URL, make_url

from linkwright.api import Linkage
from linkwright.api.reading import FilePath, paths_among, several, table_from
from linkwright.errors import InputError
from linkwright.lists import (
    adopting,
    backup,
    browsing,
    configuring,
    correcting,
    entities,
    erasure,
    history,
    loading,
    matching,
)
from linkwright.lists import records as stored
from linkwright.lists.answers import (
    Doubt,
    Entity,
    Feed,
    Link,
    ListInfo,
    LoadReport,
    Match,
    Receipt,
    Record,
    RecordName,
    Revision,
)
from linkwright.lists.database import Database, PostgresSchema, SqliteFile
from linkwright.lists.differences import as_source, difference
from linkwright.lists.errors import NotInList
from linkwright.lists.exporting import OWN_TABLES, Export, table_names, write_folder
from linkwright.lists.records import checked_name, record_name
from linkwright.lists.redirects import last_id
from linkwright.lists.result import ListResult
from linkwright.lists.review import Review, answer, answer_pattern, answer_sheet
from linkwright.lists.state import State, create_tables
from linkwright.progress import SILENT, Progress
from linkwright.results.result import Result
from linkwright.sources.decisions import Decision, Verdict
from linkwright.sources.edits import Edit
from linkwright.spec import Spec
from linkwright.tables.database_urls import is_url
from linkwright.tables.table import Table

Data: TypeAlias = Any  # A path, a database table's URL, a DataFrame or a `Table`.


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


class KeptList:
    """A lasting list. Threads and processes may share it. docs/reference/lists.md describes each method."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        info = self.info()
        return f"<KeptList: {info.records:,} records, {info.entities:,} entities>"

    def close(self) -> None:
        self._database.close()

    def drop(self) -> None:
        """Delete the list with all that it holds."""
        self._database.drop()

    def dump(self, file: IO[bytes]) -> None:
        with self._database.reading() as connection:
            backup.dump(connection, file)

    def restore(self, file: IO[bytes]) -> None:
        """Replace all that the list holds by what `dump` wrote."""
        with self._database.writing() as connection:
            backup.restore(connection, file)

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
            return adopting.keep_job(state, spec, tables, entity_ids, decisions, edits, names, by, progress)

    def preview(
        self,
        source: str,
        data: Data,
        id: str | None = None,
        append: bool = False,
        columns: Mapping[str, str] | None = None,
    ) -> LoadReport:
        """Return what `load` would add, change and delete."""
        name, table = checked_name(source, "A source's name"), _table(data, id)
        with self._reading() as state:
            found = difference(
                state, *as_source(state.settings.source_or_new(name), table, id, columns), append=append
            )
            return found.report(state.counters.records.get(name, 0))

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
        name, table = checked_name(source, "A source's name"), _table(data, id)
        with self._writing() as state:
            found = difference(
                state, *as_source(state.settings.source_or_new(name), table, id, columns), append=append
            )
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

    def info(self) -> ListInfo:
        with self._reading() as state:
            return browsing.info(state)

    @property
    def spec(self) -> Spec:
        with self._reading() as state:
            return state.settings.spec

    def revisions(self, limit: int = 50, offset: int = 0) -> list[Revision]:
        with self._reading() as state:
            return history.revisions(state, limit, offset)

    def changes(self, cursor: int = 0, limit: int = 1000) -> Feed:
        with self._reading() as state:
            return history.feed(state, cursor, limit)

    def match(self, record: Mapping[str, Any], limit: int = 5) -> list[Match]:
        """Return the entities that a record may belong to, best first. Nothing is stored."""
        with self._reading() as state:
            return matching.match(state, record, limit)

    def match_table(self, data: Data, id: str | None = None, progress: Progress = SILENT) -> pa.Table:
        table = _table(data, id)
        with self._reading() as state:
            return matching.match_table(state, table, id, progress)

    def record(self, source: str, id: str | int) -> Record:
        with self._reading() as state:
            return stored.required(state.connection, [record_name((source, id))]).shown(state.settings)[0]

    def resolve(self, entity_id: str) -> str | None:
        """Return the id that an entity has now, or None if it is gone."""
        with self._reading() as state:
            last, is_in_use = last_id(state, entity_id)
        return last if is_in_use else None

    def entity(self, entity_id: str) -> Entity:
        with self._reading() as state:
            return entities.entity(state, entity_id)

    def entities(self, after: str = "", limit: int = 50) -> list[list[Record]]:
        with self._reading() as state:
            return browsing.entities(state, after, limit)

    def records_of(self, entity_ids: Sequence[str]) -> list[list[Record]]:
        with self._reading() as state:
            return browsing.records_of(state, entity_ids)

    def search(self, text: str, limit: int = 50) -> list[Record]:
        with self._reading() as state:
            return browsing.search(state, text, limit)

    def doubts(self, limit: int = 50, offset: int = 0) -> list[Doubt]:
        with self._reading() as state:
            return browsing.doubts(state, limit, offset)

    def explain(self, one: RecordName, other: RecordName) -> Link:
        with self._reading() as state:
            return entities.explain(state, record_name(one), record_name(other))

    def table_names(self) -> list[str]:
        with self._reading() as state:
            return table_names(len(state.settings.sources))

    def table(self, name: str, *, suppress: Data = None, survivor: str | None = None) -> pa.Table:
        """`suppress` is one suppression list or several, and `survivor` is a merge plan's rule."""
        suppression = [_table(each, None) for each in several(suppress)]
        with self._reading() as state:
            return Export(state, suppression, survivor).table(name)

    def export(
        self,
        folder: FilePath,
        also: Iterable[str] = (),
        format: str = "csv",
        *,
        suppress: Data = None,
        survivor: str | None = None,
    ) -> list[Path]:
        suppression = [_table(each, None) for each in several(suppress)]
        with self._reading() as state:
            tables = Export(state, suppression, survivor).tables(
                [*OWN_TABLES, *([also] if isinstance(also, str) else also)]
            )
        return write_folder(tables, Path(folder), format, paths_among(*several(suppress)))

    def result(self) -> ListResult:
        with self._reading() as state:
            return Export(state).result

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

    def review(self, *, whole: bool = False) -> Review:
        """Return the questions by group. Unless `whole`, a long list gives only the most useful."""
        with self._reading() as state:
            return Review.of(state, whole=whole)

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
        table = _table(sheet, None)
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

    def held(self, entity_id: str) -> dict[str, Any]:
        with self._reading() as state:
            return erasure.held(state, entity_id)

    def entity_id_of(self, source: str, id: str | int) -> str:
        """Return a record's entity id. For one that was deleted, it is the last that it had."""
        with self._reading() as state:
            return erasure.entity_of(state, record_name((source, id)))

    def erase(self, source: str, id: str | int, by: str = "") -> Receipt:
        """Erase the whole entity of this record."""
        with self._writing() as state:
            receipt = erasure.erase(state, erasure.entity_of(state, record_name((source, id))), by)
        return self._scrubbed(receipt)

    def erase_entity(self, entity_id: str, by: str = "") -> Receipt:
        with self._writing() as state:
            receipt = erasure.erase(state, entity_id, by)
        return self._scrubbed(receipt)

    def _scrubbed(self, receipt: Receipt) -> Receipt:
        return replace(receipt, unreached=receipt.unreached + self._database.scrub())

    @contextmanager
    def _reading(self) -> Iterator[State]:
        with self._database.reading() as connection:
            yield State.read(connection)

    @contextmanager
    def _writing(self) -> Iterator[State]:
        with self._database.writing() as connection:
            yield State.read(connection)


def _table(data: Data, id_column: str | None) -> Table:
    return data if isinstance(data, Table) else table_from(data, "The table", id_column)
