"""`open_list`, and the `KeptList` that it returns."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import IO, Any, Concatenate, ParamSpec, Self, TypeAlias, TypeVar

import pyarrow as pa
from sqlalchemy import URL, Connection, make_url

from linkwright.api import Linkage
from linkwright.api.reading import FilePath, several, table_from
from linkwright.errors import InputError
from linkwright.lists import (
    backup,
    browsing,
    configuring,
    correcting,
    erasure,
    from_job,
    history,
    loading,
    matching,
    redirects,
    tombstones,
)
from linkwright.lists.answers import LoadReport, Receipt, Revision
from linkwright.lists.database import Database, PostgresSchema, SqliteFile
from linkwright.lists.differences import difference
from linkwright.lists.entities import entity_in_full, explained_pair
from linkwright.lists.errors import NotInList
from linkwright.lists.exporting import OWN_TABLES, Export, table_names
from linkwright.lists.fitting import renew
from linkwright.lists.review import Review, answer, answer_pattern, answer_sheet
from linkwright.lists.state import State, create_tables
from linkwright.progress import SILENT, Progress
from linkwright.results.folder import FORMATS
from linkwright.results.result import Result
from linkwright.spec import Spec
from linkwright.tables.database_urls import is_url
from linkwright.tables.folders import write_tables
from linkwright.tables.table import Table

Data: TypeAlias = Any  # A path, a database table's URL, a DataFrame or a `Table`.
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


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


def _method(
    function: Callable[Concatenate[State, Arguments], Answer], *, writes: bool = False
) -> Callable[Concatenate["KeptList", Arguments], Answer]:
    """Return a method that calls the function in one transaction, with the list's state and its arguments."""

    @wraps(function)
    def method(self: "KeptList", /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Answer:
        with self._writing() if writes else self._reading() as state:
            return function(state, *arguments, **named)

    return method


class KeptList:
    """A lasting list. Threads and processes may share it. docs/reference/lists.md describes each method.

    Each call is one transaction. A file is read before that begins, so that no other writer waits for it.
    """

    info = _method(browsing.info)
    match = _method(matching.match)
    record = _method(browsing.record)
    entities = _method(browsing.entities)
    records_of = _method(browsing.records_of)
    search = _method(browsing.search)
    doubts = _method(browsing.doubts)
    entity = _method(entity_in_full)
    explain = _method(explained_pair)
    resolve = _method(redirects.resolve)
    revisions = _method(history.revisions)
    changes = _method(history.feed)
    review = _method(Review.of)
    table_names = _method(table_names)
    result = _method(lambda state: Export(state).result)
    held = _method(erasure.held)
    entity_id_of = _method(erasure.entity_id_of)
    tombstones_of = _method(erasure.tombstones_of)

    keep_job = _method(from_job.keep_job, writes=True)
    put = _method(loading.put, writes=True)
    delete = _method(loading.delete, writes=True)
    undo = _method(loading.undo, writes=True)
    refit = _method(configuring.refit, writes=True)
    configure = _method(configuring.configure, writes=True)
    decide = _method(correcting.decide, writes=True)
    decide_many = _method(correcting.decide_many, writes=True)
    split = _method(correcting.split, writes=True)
    join = _method(correcting.join, writes=True)
    edit = _method(correcting.edit, writes=True)
    answer = _method(answer, writes=True)
    answer_pattern = _method(answer_pattern, writes=True)
    add_tombstones = _method(erasure.add_tombstones, writes=True)

    def __init__(self, database: Database) -> None:
        self._database = database

    def __repr__(self) -> str:
        info = self.info()
        return f"<KeptList: {info.records:,} records, {info.entities:,} entities>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def drop(self) -> None:
        """Delete the list with all that it holds."""
        self._database.drop()

    @property
    def spec(self) -> Spec:
        with self._reading() as state:
            return state.settings.spec

    def dump(self, file: IO[bytes]) -> None:
        with self._database.reading() as connection:
            backup.dump(connection, file)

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

    def keep(self, job: Linkage | Result, names: Sequence[str] | None = None, *, by: str = "") -> Revision:
        """Fill an empty list with a finished job's rows, entity ids, settings and decisions."""
        result = job._result if isinstance(job, Linkage) else job
        inputs, entity_ids = result.inputs, result.entity_ids.take(result.decided.entity)
        return self.keep_job(
            result.spec, inputs.tables, entity_ids, result.decisions, names, by, edits=inputs.edits
        )

    def preview(
        self,
        source: str,
        data: Data,
        id: str | None = None,
        append: bool = False,
        columns: Mapping[str, str] | None = None,
    ) -> LoadReport:
        """Return what `load` would add, change and delete."""
        table = _as_table(data, id)
        with self._reading() as state:
            return difference(state, source, table, id, columns, append=append).report(state)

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
        table = _as_table(data, id)
        with self._writing() as state:
            found = difference(state, source, table, id, columns, append=append)
            return loading.load(state, found, unique, confirm, by, progress)

    def match_table(self, data: Data, id: str | None = None, progress: Progress = SILENT) -> pa.Table:
        table = _as_table(data, id)
        with self._reading() as state:
            return matching.match_table(state, table, id, progress)

    def answer_sheet(self, sheet: Data, by: str = "") -> Revision:
        """Record the verdicts of the table `questions`, filled in."""
        table = _as_table(sheet)
        with self._writing() as state:
            return answer_sheet(state, table, by)

    def table(self, name: str, *, suppress: Data = None, survivor: str | None = None) -> pa.Table:
        """`suppress` is one suppression list or several, and `survivor` is a merge plan's rule."""
        suppression = [_as_table(each) for each in several(suppress)]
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
        if format not in FORMATS:
            raise InputError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")
        suppression = [_as_table(each) for each in several(suppress)]
        names = [*OWN_TABLES, *([also] if isinstance(also, str) else also)]
        with self._reading() as state:
            tables = Export(state, suppression, survivor).tables(names)
        return write_tables(tables, Path(folder), several(suppress), format)

    def scan(self) -> Iterator[tuple[pa.Array, pa.Table]]:
        """Yield the entity ids and cells of all records, with those kept for undo, a piece at a time."""
        with self._reading() as state:
            for records, cells in browsing.scan(state):
                yield records.column("entity"), cells

    def erase(self, source: str, id: str | int, by: str = "") -> Receipt:
        """Erase the whole entity of this record."""
        with self._writing() as state:
            receipt = erasure.erase_record(state, source, id, by)
        return replace(receipt, unreached=receipt.unreached + self._database.scrub())

    def erase_entity(self, entity_id: str, by: str = "") -> Receipt:
        with self._writing() as state:
            receipt = erasure.erase(state, entity_id, by)
        return replace(receipt, unreached=receipt.unreached + self._database.scrub())

    def _reading(self) -> AbstractContextManager[State]:
        return self._transaction(self._database.reading)

    def _writing(self) -> AbstractContextManager[State]:
        return self._transaction(self._database.writing)

    @contextmanager
    def _transaction(self, begin: Callable[[], AbstractContextManager[Connection]]) -> Iterator[State]:
        """A list that another release stored is first renewed, in a transaction of its own."""
        while True:
            with begin() as connection:
                state = State.read(connection)
                if not state.is_outdated:
                    yield state
                    return
            with self._database.writing() as connection:
                state = State.read(connection)
                if state.is_outdated:  # Unless another process has renewed it meanwhile.
                    renew(state)


def _as_table(data: Data, id_column: str | None = None) -> Table:
    return data if isinstance(data, Table) else table_from(data, "The table", id_column)
