"""What a list knows of its sources, the spec that it links them by, and its counters."""

from collections.abc import Sequence
from typing import Self

import pyarrow as pa
from pydantic import BaseModel

from linkwright.core.scope import MAX_SOURCES, SOURCE_NAMES, Scope
from linkwright.errors import InputError
from linkwright.lists.errors import NotInList
from linkwright.merge.splitters import SplitColumn
from linkwright.schema import COLUMN_TYPES
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Frozen, SourceColumn, Spec
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table

MAX_LIST_SOURCES = MAX_SOURCES - 1  # One place is kept for the records that are being matched.
# With fewer sources than this, a job compares only the columns that all of them have.
_MANY_SOURCES = 3
# The fields of a spec that belong to one job, or that the list sets itself.
FIXED_SETTINGS = frozenset({
    "kind", "id_a", "id_b", "more_ids", "truth_column", "left_out", "method", "blocking", "merge_master",
    "keep_from", "model", "earlier_model", "holdings",
})  # fmt: skip
NO_COLUMNS = Table("", pa.table({}))


class Split(Frozen):
    """A source's whole names or addresses, which the list compares part by part."""

    column: str
    whole: str  # The names of column types.
    parts: tuple[str, ...]

    def name_of(self, part: str) -> str:
        return f"{self.column} ({COLUMN_TYPES[part].title.lower()})"


class Source(Frozen):
    name: str
    id_column: str | None = None
    columns: tuple[str, ...] = ()  # In the order of its packed cells. A new one goes at the end.
    renamed: dict[str, str] = {}  # The user's mapping, from a file's name for a column to that in `columns`.
    splits: tuple[Split, ...] = ()

    def with_parts(self, table: Table) -> Table:
        """Return this source's rows with a further column for each part of its `splits`."""
        cells = table.cells
        for split in self.splits:
            parts = tuple(COLUMN_TYPES[name] for name in split.parts)
            examples = dict.fromkeys(parts, pa.chunked_array([], TEXT))
            whole = SplitColumn(cells[split.column], COLUMN_TYPES[split.whole], SourceColumn(), examples)
            for part in parts:
                cells = cells.append_column(split.name_of(part.name), whole.part(part))
        return Table(table.name, cells)


class Settings(Frozen):
    sources: tuple[Source, ...] = ()
    spec: Spec = Spec()  # Its sources a, b, c and so on are `sources`, in order.
    chooses_columns: bool = True  # Each fit chooses the compared columns afresh.
    fit: str = ""  # Names the stored model. Empty: there is none yet.

    @property
    def names(self) -> list[str]:
        return [source.name for source in self.sources]

    def place(self, name: str) -> int:
        if name not in self.names:
            known = ", ".join(self.names) or "none"
            raise NotInList(f"This list has no source {name[:60]!r}. Its sources are: {known}.")
        return self.names.index(name)

    def source(self, name: str) -> Source:
        return self.sources[self.place(name)]

    @property
    def width(self) -> int:
        """The number of sources in the list's jobs. Two get an empty third, so that each may lack columns."""
        return _MANY_SOURCES if len(self.sources) == 2 else len(self.sources)

    def places_of(self, column: Column) -> list[SourceColumn]:
        """Return where each source holds a compared column."""
        return [column.in_source(at) for at in range(len(self.sources))]

    def with_source(self, source: Source, places: Sequence[SourceColumn] | None = None) -> Self:
        """Return the settings with a source added or replaced, and where it holds the compared columns."""
        at = self.names.index(source.name) if source.name in self.names else len(self.sources)
        layouts = [self.places_of(column) for column in self.spec.columns]
        if places is not None:
            layouts = [[*own[:at], new, *own[at + 1 :]] for own, new in zip(layouts, places, strict=True)]
        grown = self.replace(sources=(*self.sources[:at], source, *self.sources[at + 1 :]))
        columns = [
            column.with_sources(grown.padded(own))
            for column, own in zip(self.spec.columns, layouts, strict=True)
        ]
        ids = [each.id_column or "" for each in grown.sources] + [""] * (grown.width - len(grown.sources))
        spec = self.spec.replace(
            kind="dedupe" if grown.width == 1 else "merge",
            id_a=ids[0] or None,
            id_b=ids[1] if ids[1:] else None,
            more_ids=ids[2:],
            columns=columns,
        )
        return grown.replace(spec=spec)

    def padded(self, places: Sequence[SourceColumn]) -> list[SourceColumn]:
        return [*places, *[SourceColumn()] * (self.width - len(places))]

    def with_unique(self, name: str, is_unique: bool) -> Self:
        letter, spec = SOURCE_NAMES[self.place(name)], self.spec
        unique = {*spec.unique, letter} if is_unique else {*spec.unique} - {letter}
        with_duplicates = sorted({*spec.has_duplicates} - unique)
        return self.replace(spec=spec.replace(unique=sorted(unique), has_duplicates=with_duplicates))

    def source_or_new(self, name: str) -> Source:
        if name in self.names:
            return self.source(name)
        if alike := next((own for own in self.names if own.casefold() == name.casefold()), None):
            raise InputError(f"This list has a source {alike!r}. Spell it so, or choose another name.")
        if len(self.sources) >= MAX_LIST_SOURCES:
            raise InputError(f"A list has at most {MAX_LIST_SOURCES} sources.")
        return Source(name=name)

    @property
    def unique(self) -> tuple[bool, ...]:
        """For each source of the list's jobs, whether an entity holds at most one of its records."""
        return tuple(self.spec.is_unique(at) for at in range(self.width))

    @property
    def job_spec(self) -> Spec:
        """The spec as a job takes it. A job of one source must be allowed to find duplicates."""
        return self.spec if self.width > 1 else self.spec.replace(unique=())

    def inputs(self, tables: Sequence[Table], ids: pa.Array) -> Inputs:
        """Return a job's inputs, given a table for each source. Duplicates are sought in any of them."""
        padded = (*tables, *[NO_COLUMNS] * (self.width - len(tables)))
        within = (True,) if self.width == 1 else tuple(not each for each in self.unique)
        return Inputs(padded, Scope(tuple(map(len, padded)), within), ids, vocabulary=self.spec.vocabulary)


class LastLoad(Frozen):
    """What undoing a load needs, beside the records that it replaced."""

    revision: int
    cursor: int  # The one before its first change.
    settings: Settings  # As they were.


class Counters(BaseModel):
    secret: str  # The key of the tombstones.
    revision: int = 0
    cursor: int = 0
    last_record: int = 0
    last_decision: int = 0
    last_ids: dict[str, int] = {}  # For each source with no id column, the highest number that was given.
    records: dict[str, int] = {}
    entities: int = 0
    standardiser: str = ""  # The `STANDARDISER` that made the standard forms, the keys and the model.
    fitted_records: int = 0
    changed_since_fit: int = 0
    last_load: str = ""  # A `LastLoad` as JSON, which is seldom read.
