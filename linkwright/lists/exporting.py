"""A list's tables: the crosswalk, the merged list, the retired ids, and any that a job has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import pyarrow as pa

from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.lists import records as stored
from linkwright.lists import sql
from linkwright.lists.bulk import as_arrow
from linkwright.lists.decisions import Decisions
from linkwright.lists.records import Records
from linkwright.lists.redirects import all_redirects
from linkwright.lists.result import ListResult, as_edits, result_of
from linkwright.lists.state import State
from linkwright.results.downloads import DOWNLOADS, tables_of_outputs
from linkwright.results.folder import download
from linkwright.results.row_tables import attached_table
from linkwright.spec import Survivor
from linkwright.tables.cells import TEXT
from linkwright.tables.table import Table

OWN_TABLES = ("entities", "merged", "retired")
# Those of a job that say nothing of a list, or that name sources by their letters.
_OF_JOBS_ONLY = ("stats", "changes", "draws", "unmatched_")
_SHEETS = ("questions", "suggestions")


def table_names(state: State) -> list[str]:
    sources = len(state.settings.sources)
    absent = (*_OF_JOBS_ONLY, *(f"original_{letter}" for letter in SOURCE_NAMES[sources:]))
    absent += ("attached",) * (sources != 2)
    of_jobs = [name for name in DOWNLOADS if not name.startswith(absent)]
    return list(dict.fromkeys([*OWN_TABLES, *of_jobs, *_SHEETS]))


class Export:
    """It reads the list's records once, however many tables are asked for."""

    def __init__(self, state: State, suppression: Sequence[Table] = (), survivor: str | None = None) -> None:
        """`survivor` is a merge plan's rule, in place of the list's own."""
        self._state, self._suppression = state, tuple(suppression)
        self._choices = {"survivor": Survivor.parse(survivor)} if survivor else {}

    def tables(self, names: Iterable[str]) -> dict[str, pa.Table]:
        """Return these tables, with those that they stand for or that suppression lists bring."""
        sources = len(self._state.settings.sources)
        wanted = tables_of_outputs(names, sources, suppresses=bool(self._suppression))
        return {name: self.table(name) for name in wanted}

    def table(self, name: str) -> pa.Table:
        if name not in (known := table_names(self._state)):
            raise InputError(f"A list has no table {name!r}. Choose from: {', '.join(known)}.")
        if name.endswith("suppressed") and not self._suppression:
            raise InputError(f"The table {name} needs a suppression list.")
        if name == "entities":
            crosswalk = self._records.table.select(["source", "id", "entity"])
            return crosswalk.rename_columns({"entity": "entity_id"})
        if name == "retired":
            return self._retired()
        if name == "merged" and not len(self._records):
            return pa.table({"entity_id": pa.array([], TEXT)})
        if name.startswith("original_"):
            source = self._state.settings.sources[SOURCE_NAMES.index(name[-1])]
            original = download(self.result, name)  # It also has the parts that the list split columns into.
            return original.select([*source.columns, original.column_names[-1]])
        if name == "attached":
            result = self.result  # Its jobs have an empty third source.
            return attached_table(result.inputs, result.decided, result.entity_ids)
        return self.result.with_source_names(name, download(self.result, name))

    @cached_property
    def result(self) -> ListResult:
        state, connection = self._state, self._state.connection
        if not len(self._records):
            raise InputError("This list has no records.")
        edits = as_edits(connection.execute(sql.edits.select()), all_redirects(state))
        doubts = connection.execute(sql.doubts.select()).all()
        result = result_of(state, self._records, Decisions.all(state), edits, doubts)
        inputs = replace(result.inputs, suppression=self._suppression)
        return replace(result, inputs=inputs, spec=result.spec.replace(**self._choices))

    @cached_property
    def _records(self) -> Records:
        return stored.selected(self._state.connection).in_order(self._state.settings)

    def _retired(self) -> pa.Table:
        redirects, c = all_redirects(self._state), sql.retired.c
        lines = self._state.connection.execute(sql.retired.select().order_by(c.at, c.entity))
        rows = [(line.entity, redirects[line.entity] or "", line.reason, line.at) for line in lines]
        return as_arrow(rows, pa.schema(dict.fromkeys(["entity_id", "merged_into", "reason", "at"], TEXT)))
