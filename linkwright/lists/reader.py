"""The methods of a list that change nothing. Each sees one committed state, and waits only for a renewal."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any, Self, TypeAlias

import pyarrow as pa
from sqlalchemy import Connection

from linkwright.api.reading import FilePath, several, table_from
from linkwright.errors import InputError
from linkwright.lists import (
    backup,
    browsing,
    entities,
    erasure,
    history,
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
    Record,
    RecordName,
    Revision,
)
from linkwright.lists.database import Database
from linkwright.lists.differences import difference
from linkwright.lists.exporting import OWN_TABLES, Export, table_names
from linkwright.lists.fitting import renew
from linkwright.lists.records import checked_name, record_name
from linkwright.lists.redirects import last_id
from linkwright.lists.result import ListResult
from linkwright.lists.review import Review
from linkwright.lists.source_columns import as_own_source
from linkwright.lists.state import State
from linkwright.progress import SILENT, Progress
from linkwright.results.folder import FORMATS
from linkwright.spec import Spec
from linkwright.tables.folders import write_tables
from linkwright.tables.table import Table

Data: TypeAlias = Any  # A path, a database table's URL, a DataFrame or a `Table`.


class ListReader:
    def __init__(self, database: Database) -> None:
        self._database = database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def dump(self, file: IO[bytes]) -> None:
        with self._database.reading() as connection:
            backup.dump(connection, file)

    def preview(
        self,
        source: str,
        data: Data,
        id: str | None = None,
        append: bool = False,
        columns: Mapping[str, str] | None = None,
    ) -> LoadReport:
        """Return what `load` would add, change and delete."""
        name, table = checked_name(source, "A source's name"), as_table(data, id)
        with self._reading() as state:
            own = as_own_source(state, name, table, id, columns, append=append)
            found = difference(state, *own, append=append)
            return found.report(state.counters.records.get(name, 0))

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
        table = as_table(data, id)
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

    def scan(self) -> Iterator[tuple[pa.Array, pa.Table]]:
        """Yield the entity ids and cells of all records, with those kept for undo, a piece at a time."""
        with self._reading() as state:
            for records, cells in browsing.scan(state):
                yield records.column("entity"), cells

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
        suppression = [as_table(each, None) for each in several(suppress)]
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
        suppression = [as_table(each, None) for each in several(suppress)]
        with self._reading() as state:
            tables = Export(state, suppression, survivor).tables(
                [*OWN_TABLES, *([also] if isinstance(also, str) else also)]
            )
        return write_tables(tables, Path(folder), several(suppress), format)

    def result(self) -> ListResult:
        with self._reading() as state:
            return Export(state).result

    def review(self, *, whole: bool = False) -> Review:
        """Return the questions by group. Unless `whole`, a long list gives only the most useful."""
        with self._reading() as state:
            return Review.of(state, whole=whole)

    def held(self, entity_id: str) -> dict[str, Any]:
        with self._reading() as state:
            return erasure.held(state, entity_id)

    def tombstones_of(self, entity_id: str) -> set[str]:
        """Return the keyed hashes that erasing this entity would leave."""
        with self._reading() as state:
            return erasure.Holdings.of(state, entity_id).tombstones(state)

    def entity_id_of(self, source: str, id: str | int) -> str:
        """Return a record's entity id. For one that was deleted, it is the last that it had."""
        with self._reading() as state:
            return erasure.entity_of(state, record_name((source, id)))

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


def as_table(data: Data, id_column: str | None) -> Table:
    return data if isinstance(data, Table) else table_from(data, "The table", id_column)
