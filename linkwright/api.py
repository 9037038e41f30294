"""The Python API: `linkwright.link` and the `Linkage` that it returns."""

import copy
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright import pipeline
from linkwright.core.scope import MAX_SOURCES, SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.evaluate.truth import read_truth
from linkwright.methods.saved import model_beside, model_json, model_of, read_json
from linkwright.options import for_update, read_spec, with_settings
from linkwright.progress import SILENT, Progress
from linkwright.results import folder as files
from linkwright.results.log import counts_line
from linkwright.results.new_pairs import pair_probabilities
from linkwright.results.result import Result
from linkwright.review import corrections
from linkwright.sources.decisions import Decision, Verdict, read_decisions
from linkwright.sources.ids import AMBIGUOUS, ANY_SOURCE, NOT_FOUND, find_rows
from linkwright.spec import AFTER_SCORING, Spec
from linkwright.tables.cells import as_text, value_text
from linkwright.tables.read import from_frame, read_table
from linkwright.tables.table import Table
from linkwright.update.holdings import holdings_beside

if TYPE_CHECKING:
    from pandas import DataFrame

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "FilePath | DataFrame"
# An id, or a file's letter and an id, such as ("b", 17), where several files have it.
Row: TypeAlias = str | int | tuple[str, str | int]


def link(
    a: Source,
    b: "Source | None" = None,
    *more: Source,
    id: str | int | None = None,
    truth: "Source | None" = None,
    decisions: "Source | Sequence[Source] | None" = None,
    spec: FilePath | Mapping[str, Any] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> "Linkage":
    """Find the rows that are the same entity, in one file or across several. Each is a path or a DataFrame.

    `id` names the id column. `spec` is an earlier job's summary, or its path. `settings` are the spec's
    fields and the method's or metric's parameters. `id_b`, `sheet_b`, `encoding_b` and `header_row_b` are
    for the second file, `id_c` and so on for the third. Bad input raises `InputError`.
    """
    started = time.perf_counter()
    progress.advance(0, "Reading")
    given = [a, *more] if b is None else [a, b, *more]
    if len(given) > MAX_SOURCES:
        raise InputError(f"A job takes at most {MAX_SOURCES} files.")
    own = {name: _take_reading_settings(settings, name) for name in SOURCE_NAMES[1:]}
    own["a"] = {"sheet": sheet}
    for name in SOURCE_NAMES[max(len(given), 2) :]:
        if own[name]:
            raise InputError(f"The settings name a file {name.upper()}, and this job has none.")
    shared = {"encoding": encoding, "header_row": header_row}
    tables = [
        _table(source, name.upper(), settings.get(f"id_{name}", id), **(shared | own[name]))
        for name, source in zip(SOURCE_NAMES, given, strict=False)
    ]
    known = None
    if truth is not None:
        known = read_truth(Path(truth)) if _is_path(truth) else _table(truth, "truth")
    sheets: list[Any] = []
    if decisions is not None:
        sheets = list(decisions) if isinstance(decisions, list | tuple) else [decisions]
    if id is not None:
        settings["id"] = id
    chosen = with_settings(_starting_spec(spec, tables, settings, known), tables[0], settings, len(tables))
    if chosen.kind == "update" and _is_path(a):
        chosen = _with_earlier_job(chosen, Path(a))
    rows = partial(pipeline.named_rows, chosen, *tables)
    answers = [decision for each in sheets for decision in read_decisions(_table(each, "decisions"), rows)]
    inputs = pipeline.load(chosen, *tables, truth=known, decisions=list(dict.fromkeys(answers)))
    result = pipeline.run(inputs, chosen, progress.part(0.05, 1), {"read": time.perf_counter() - started})
    return Linkage(result, known, _paths(*given, truth, settings.get("model"), *sheets))


@dataclass(frozen=True, repr=False, eq=False)
class Linkage:
    """A finished job. It never changes: each method that would change it returns a new one."""

    _result: Result
    _truth: Table | None
    _sources: tuple[Path, ...]

    @property
    def links(self) -> "DataFrame":
        return self.table("links")

    @property
    def entities(self) -> "DataFrame":
        return self.table("entities")

    @property
    def merged(self) -> "DataFrame":
        return self.table("merged")

    @property
    def stats(self) -> "DataFrame":
        return self.table("stats")

    @property
    def summary(self) -> dict[str, Any]:
        return copy.deepcopy(self._result.summary)

    @property
    def model(self) -> dict[str, Any]:
        """What the job learned, as JSON. Give it to `link` as `model`."""
        return model_of(self.summary).model_dump(mode="json")

    def save_model(self, path: FilePath) -> None:
        Path(path).write_text(model_json(self.summary), encoding="utf-8")

    def table(self, name: str) -> "DataFrame":
        """Return any table that the command line can write, by its file's name without the ending."""
        table = files.download(self._result, name)
        columns = [as_text(cells) if pa.types.is_dictionary(cells.type) else cells for cells in table.columns]
        return pa.table(columns, table.column_names).to_pandas()

    def save(
        self, folder: FilePath, *, also: Iterable[str] = (), format: str = "csv", progress: Progress = SILENT
    ) -> list[Path]:
        """Write what the command line writes, and return the paths. A file that the job read is kept safe."""
        also, spec = [also] if isinstance(also, str) else list(also), self._result.spec
        files.check_folder(
            Path(folder),
            also,
            format,
            self._sources,
            files=len(self._result.inputs.tables),
            update=spec.kind == "update",
        )
        return files.write_folder(self._result, Path(folder), also, format, progress)

    def score_pairs(self, a: Source, b: Source, *, like: tuple[str, str] | None = None) -> np.ndarray:
        """Return the probability that each row of `a` matches the row in the same place of `b`.

        The tables have the columns of the job's first two files, or of the two that `like` names.
        """
        first, second = like or ("a", "a" if self._result.spec.kind == "dedupe" else "b")
        tables, sources = (_table(a, "A"), _table(b, "B")), (self._source(first), self._source(second))
        return pair_probabilities(self._result.fitted, self._result.spec, tables, sources)

    def change(self, **settings: Any) -> "Linkage":
        """Return the job with other settings. Cut-offs, costs and merge rules need no comparing again."""
        tables = self._result.inputs.tables
        spec = with_settings(self._result.spec, tables[0], settings, len(tables))
        return self._again(spec, [], compare=not settings.keys() <= AFTER_SCORING)

    def decide(self, one: Row, other: Row, verdict: Verdict, *, by: str = "") -> "Linkage":
        """Return the job with a verdict on two rows. `one` is looked up in A first, and `other` in B."""
        rows = self._row(one), self._row(other, last_first=True)
        return self._again(self._result.spec, corrections.decide_pair(self._result, *rows, verdict, by))

    def review(self, sheet: Source) -> "Linkage":
        """Return the job with the verdicts of a filled-in review sheet, or of other decisions."""
        answers = read_decisions(_table(sheet, "decisions"), partial(self._result.table, "entities"))
        again = self._again(self._result.spec, answers)
        return replace(again, _sources=self._sources + _paths(sheet))

    def split(self, rows: Sequence[Row] | str | int, *, by: str = "") -> "Linkage":
        """Return the job with these rows of one entity taken out of it, as an entity of their own."""
        part = [self._row(row) for row in ([rows] if isinstance(rows, str | int) else rows)]
        return self._again(self._result.spec, corrections.split_entity(self._result, part, by))

    def join(self, one: str, other: str, *, by: str = "") -> "Linkage":
        """Return the job with the two entities that have these ids made one."""
        rows = self._first_row(one), self._first_row(other)
        return self._again(self._result.spec, corrections.join_entities(self._result, *rows, by))

    def update(
        self,
        new: Source,
        *,
        sheet: str | None = None,
        encoding: str | None = None,
        header_row: int | None = None,
        **settings: Any,
    ) -> "Linkage":
        """Fold new rows into this job's merged list, with its settings, its decisions and its entity ids."""
        if "id" in settings:  # The master's ids are its entities'.
            settings["id_b"] = settings.pop("id")
        master, old = Table("the merged list", self._result.table("merged")), self._result.spec
        id_b = settings.get("id_b", old.id_b or old.id_a)
        table = _table(new, "the new table", id_b, sheet=sheet, encoding=encoding, header_row=header_row)
        spec = with_settings(for_update(self.summary, table.columns), master, settings)
        inputs = pipeline.load(spec, master, table, decisions=self._result.decisions)
        return Linkage(pipeline.run(inputs, spec), None, self._sources + _paths(new))

    def __repr__(self) -> str:
        return f"<Linkage: {counts_line(self._result.summary)}>"

    def _again(self, spec: Spec, decisions: list[Decision], *, compare: bool = False) -> "Linkage":
        old = self._result
        answers = list(dict.fromkeys([*old.inputs.reviews.decisions, *decisions]))
        inputs = pipeline.load(spec, *old.inputs.tables, truth=self._truth, decisions=answers)
        if compare:
            return replace(self, _result=pipeline.run(inputs, spec))
        return replace(self, _result=pipeline.run(inputs, spec, timings=old.timings, scores=old.scores))

    def _row(self, row: Row, *, last_first: bool = False) -> int:
        """Return a row's number. Of two files that both have an id, the first or else the last is meant."""
        inputs = self._result.inputs
        source_name, row_id = row if isinstance(row, tuple) else (None, row)
        named = ANY_SOURCE if source_name is None else self._source(source_name)
        wanted = pa.array([value_text(row_id)], pa.large_string())
        usual = sorted(range(len(inputs.tables)), reverse=last_first)
        found = int(find_rows(inputs.ids, inputs.scope, wanted, np.array([named]), usual)[0])
        if found == AMBIGUOUS:
            raise InputError(f"Several files have the id {row_id!r}. Name one, as in ('c', {row_id!r}).")
        if found == NOT_FOUND:
            raise InputError(f"There is no row with the id {row_id!r}.")
        return found

    def _source(self, name: str) -> int:
        if name not in self._result.inputs.scope.names:
            raise InputError(f"This job has no file {name!r}.")
        return SOURCE_NAMES.index(name)

    def _first_row(self, entity_id: str) -> int:
        entity = pc.index(self._result.entity_ids, value_text(entity_id)).as_py()
        if entity < 0:
            raise InputError(f"There is no entity {entity_id!r}.")
        return int(np.argmax(self._result.decided.entity == entity))


def _starting_spec(
    earlier: FilePath | Mapping[str, Any] | None,
    tables: Sequence[Table],
    settings: Mapping[str, Any],
    truth: Table | None,
) -> Spec:
    """Return the spec that the caller's settings change: the defaults, or those of an earlier job."""
    if earlier is None:
        return Spec()
    fields: Any = read_json(earlier) if _is_path(earlier) else earlier
    spec = read_spec(fields, truth=truth is not None)
    becomes_update = settings.get("kind") == "update" and spec.kind != "update" and "spec" in fields
    if becomes_update and len(tables) == 2 and tables[0].find("entity_id"):
        return for_update(fields, tables[1].columns)  # A is that job's merged list, whose ids must last.
    return spec


def _with_earlier_job(spec: Spec, master: Path) -> Spec:
    """Return an update's spec with the model and the holdings of the summary beside its master list."""
    if not (spec.model or spec.earlier_model):
        spec = spec.replace(earlier_model=model_beside(master))
    return spec.replace(holdings=holdings_beside(master) or spec.holdings)


def _take_reading_settings(settings: dict[str, Any], source_name: str) -> dict[str, Any]:
    """Remove the settings that say how one file is read, such as `sheet_c`, and return those that are set."""
    taken = {
        name: settings.pop(f"{name}_{source_name}", None) for name in ("sheet", "encoding", "header_row")
    }
    return {name: value for name, value in taken.items() if value is not None}


def _is_path(source: object) -> TypeGuard[FilePath]:
    return isinstance(source, str | os.PathLike)


def _paths(*sources: object) -> tuple[Path, ...]:
    return tuple(Path(source).resolve() for source in sources if _is_path(source))


def _table(source: Source, name: str, id_column: object = None, **reading: Any) -> Table:
    if _is_path(source):
        return read_table(source, **reading)
    import pandas

    if not isinstance(source, pandas.DataFrame):
        raise InputError(f"{name} must be a path or a pandas DataFrame, not a {type(source).__name__}.")
    if id_column is not None and id_column in source.index.names and id_column not in source.columns:
        source = source.reset_index(id_column)
    return from_frame(source, name)
