"""`Linkage`, the finished job that `linkwright.link` returns."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright import pipeline
from linkwright.api import archive, display
from linkwright.api.frames import Frame, Origin, blank_of, in_library, with_column
from linkwright.api.reading import FilePath, Source, paths_among, rereadable, table_from
from linkwright.api.rows import Row, entity_ids_of, row_number, source_number
from linkwright.api.settings import Settings
from linkwright.errors import InputError
from linkwright.merge.columns import column_named
from linkwright.methods.saved import model_json, model_of
from linkwright.options import for_update, with_settings
from linkwright.outputs.checks import check_outputs
from linkwright.progress import SILENT, Progress
from linkwright.results import folder as files
from linkwright.results.log import counts_line
from linkwright.results.methods_paragraph import methods_paragraph
from linkwright.results.new_pairs import pair_probabilities
from linkwright.results.result import Result
from linkwright.review import corrections
from linkwright.rules.preview import RuleEffect, rule_effects
from linkwright.sources.decisions import Decision, Verdict, read_decisions
from linkwright.sources.edits import Edit
from linkwright.spec import AFTER_SCORING, Spec
from linkwright.tables.cells import value_text
from linkwright.tables.database_urls import DatabaseTable
from linkwright.tables.table import Table, name_key


@dataclass(frozen=True, repr=False, eq=False)
class Linkage:
    """A finished job. It never changes: each method that would change it returns a new one."""

    _result: Result
    _truth: Table | None
    _sources: tuple[Path, ...]
    _origin: Origin = field(default_factory=Origin)

    @property
    def links(self) -> Frame:
        return self.table("links")

    @property
    def entities(self) -> Frame:
        return self.table("entities")

    @property
    def merged(self) -> Frame:
        return self.table("merged")

    @property
    def stats(self) -> Frame:
        return self.table("stats")

    @property
    def summary(self) -> dict[str, Any]:
        return copy.deepcopy(self._result.summary)

    @property
    def model(self) -> dict[str, Any]:
        """What the job learned, as JSON. Give it to `link` as `model`."""
        return model_of(self.summary).model_dump(mode="json")

    @property
    def methods(self) -> str:
        """A paragraph for the methods section of a paper."""
        return methods_paragraph(self._result.summary)

    def save_model(self, path: FilePath) -> None:
        Path(path).write_text(model_json(self.summary), encoding="utf-8")

    def table(self, name: str) -> Frame:
        """Return any table that the command line can write, by its file's name without the ending."""
        typed = self._origin.typed(name, self.arrow_table(name), self._result)
        return in_library(typed, self._origin.library)

    def assign(self, frame: Frame, source: str | None = None, *, column: str = "entity_id") -> Frame:
        """Return the frame with each row's entity id. `source` is its letter, if several files would fit."""
        frame = rereadable(frame)
        return with_column(frame, column, entity_ids_of(self._result, frame, source))

    def explain(self, one: Row, other: Row) -> display.Explanation:
        """Say why two rows are, or are not, one entity. `one` is looked up in A first, and `other` in B."""
        return display.explanation_of(self._result, self._row(one), self._row(other, last_first=True))

    def chart(self, name: display.ChartName = "scores", column: str | None = None) -> display.Chart:
        """Return a chart for a notebook. That of `link_rates` needs the `column` to group the rows by."""
        return display.chart_of(self._result, name, column)

    def save_job(self, path: FilePath) -> None:
        """Write the whole job, rows and all, as one file for `linkwright.load`."""
        if Path(path).resolve() in self._sources:
            raise InputError(f"The job would overwrite {path}, which it is made from. Choose another name.")
        archive.write_job(archive.SavedJob(self._result, self._truth, self._origin), Path(path))

    def save(
        self, folder: FilePath, *, also: Iterable[str] = (), format: str = "csv", progress: Progress = SILENT
    ) -> list[Path]:
        """Write what the command line writes, and return the paths. A file that the job read is kept safe."""
        also, result = [also] if isinstance(also, str) else list(also), self._result
        count, is_update = len(result.inputs.tables), result.spec.kind == "update"
        files.check_folder(Path(folder), also, format, self._sources, files=count, update=is_update)
        return files.write_folder(result, Path(folder), also, format, progress)

    def write_back(self, url: str) -> None:
        """Write source, id and entity_id to the table that `URL#TABLE` names, in one transaction."""
        from linkwright.tables.databases import write_crosswalk

        write_crosswalk(self._result.table("entities"), DatabaseTable.parse(url))

    def arrow_table(self, name: str) -> pa.Table:
        """Return `table` as the files have it: in Arrow, with ids and cells as text."""
        return files.download(self._result, name)

    def score_pairs(self, a: Source, b: Source, *, like: tuple[str, str] | None = None) -> np.ndarray:
        """Return the probability that each row of `a` matches the row in the same place of `b`.

        The tables have the columns of the job's first two files, or of the two that `like` names.
        """
        first, second = like or ("a", "a" if self._result.spec.kind == "dedupe" else "b")
        tables = table_from(a, "A"), table_from(b, "B")
        sources = source_number(self._result, first), source_number(self._result, second)
        return pair_probabilities(self._result.fitted, self._result.spec, tables, sources)

    def change(self, **settings: Unpack[Settings]) -> "Linkage":
        """Return the job with other settings. Cut-offs, costs and merge rules need no comparing again."""
        tables = self._result.inputs.tables
        spec = with_settings(self._result.spec, tables[0], settings, len(tables))
        return self._again(spec, [], compare=not settings.keys() <= AFTER_SCORING)

    def decide(self, one: Row, other: Row, verdict: Verdict, *, by: str = "", note: str = "") -> "Linkage":
        """Return the job with a verdict on two rows. `one` is looked up in A first, and `other` in B."""
        rows = self._row(one), self._row(other, last_first=True)
        decisions = corrections.decide_pair(self._result, *rows, verdict, by, note=note)
        return self._again(self._result.spec, decisions)

    def answer(self, question: int | str, verdict: Verdict, *, by: str = "", note: str = "") -> "Linkage":
        """Return the job with an answer to one line of `table("questions")`, or to all with one pattern."""
        table = self._result.table("questions")
        if isinstance(question, str):
            lines = corrections.with_pattern(table, question)
            made, _ = corrections.decide_pattern(self._result, lines, verdict, by, note)
        else:
            lines = corrections.sides_in(table.slice(question, 1)) if question >= 0 else []
            made = corrections.decide_groups(self._result, lines, verdict, by, "doubt", note)
        if not lines:
            raise InputError(f"There is no question or pattern {question!r}.")
        return self._again(self._result.spec, made)

    def try_rules(self, **rules: Any) -> list[RuleEffect]:
        """Return what each rule in `always_link`, `never_link` and `trust` would join or part here."""
        result, tables = self._result, self._result.inputs.tables
        without_rules = result.spec.replace(always_link="", never_link="")
        spec = with_settings(without_rules, tables[0], rules, len(tables))
        return rule_effects(result.inputs, spec, result.decided.entity, result.decided.links)

    def review(self, sheet: Source) -> "Linkage":
        """Return the job with the verdicts of a filled-in review sheet, or of other decisions."""
        answers = read_decisions(table_from(sheet, "decisions"), partial(self._result.table, "entities"))
        again = self._again(self._result.spec, answers)
        return replace(again, _sources=self._sources + paths_among(sheet))

    def split(self, rows: Sequence[Row] | str | int, *, by: str = "") -> "Linkage":
        """Return the job with these rows of one entity taken out of it, as an entity of their own."""
        part = [self._row(row) for row in ([rows] if isinstance(rows, str | int) else rows)]
        if part and set(part) == set(self._result.members(part[0])):
            return self  # They are an entity of their own already.
        return self._again(self._result.spec, corrections.split_entity(self._result, part, by))

    def join(self, one: str, other: str, *, by: str = "") -> "Linkage":
        """Return the job with the two entities that have these ids made one."""
        rows = self._first_row(one), self._first_row(other)
        return self._again(self._result.spec, corrections.join_entities(self._result, *rows, by))

    def edit(self, entity_id: str, column: str, value: object, *, by: str = "") -> "Linkage":
        """Return the job with one merged cell set by hand. None takes the cell's edit back."""
        result = self._result
        row = self._first_row(entity_id)
        column = column_named(result.merged_columns, column).name
        entity = result.decided.entity[row]
        edits = [
            edit
            for edit, about in zip(result.inputs.edits, result.edited_entities, strict=True)
            if about != entity or name_key(edit.column) != name_key(column)
        ]
        if value is not None:
            [name] = result.names([row])
            edits.append(Edit.of(name, value_text(entity_id), column, value_text(value), by))
        return self._with_inputs(edits=tuple(edits))

    def suppress(self, *lists: Source) -> "Linkage":
        """Return the job with these suppression lists in place of any that it had."""
        tables = tuple(table_from(each, "the suppression list") for each in lists)
        return replace(self._with_inputs(suppression=tables), _sources=self._sources + paths_among(*lists))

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
        new = rereadable(new)
        id_b = settings.get("id_b", old.id_b or old.id_a)
        table = table_from(new, "the new table", id_b, sheet=sheet, encoding=encoding, header_row=header_row)
        spec = with_settings(for_update(self.summary, table.columns), master, settings)
        inputs = pipeline.load(
            spec,
            master,
            table,
            decisions=self._result.decisions,
            edits=self._result.edits,
            suppression=self._result.inputs.suppression,
        )
        merged = self._origin.typed("merged", master.cells, self._result)
        origin = replace(self._origin, blanks=(blank_of(merged), blank_of(new)))
        return Linkage(pipeline.run(inputs, spec), None, self._sources + paths_among(new), origin)

    def __repr__(self) -> str:
        return f"<Linkage: {counts_line(self._result.summary)}>"

    def _repr_html_(self) -> str:
        return display.summary_html(self._result.summary)

    def _again(self, spec: Spec, decisions: list[Decision], *, compare: bool = False) -> "Linkage":
        """Return the job with this spec and these further decisions. The scores stay, unless `compare`."""
        old = self._result
        answers = list(dict.fromkeys([*old.inputs.reviews.decisions, *decisions]))
        inputs = pipeline.load(
            spec,
            *old.inputs.tables,
            truth=self._truth,
            decisions=answers,
            edits=old.inputs.edits,
            suppression=old.inputs.suppression,
        )
        if compare:
            return replace(self, _result=pipeline.run(inputs, spec))
        return replace(self, _result=pipeline.run(inputs, spec, timings=old.timings, scores=old.scores))

    def _with_inputs(self, **changes: Any) -> "Linkage":
        """Return the job with other edits or suppression lists, which change no entity."""
        result = replace(self._result, inputs=replace(self._result.inputs, **changes))
        check_outputs(result.inputs, result.spec, result.merged_columns)
        return replace(self, _result=result)

    def _row(self, row: Row, *, last_first: bool = False) -> int:
        return row_number(self._result, row, last_first=last_first)

    def _first_row(self, entity_id: str) -> int:
        entity = pc.index(self._result.entity_ids, value_text(entity_id)).as_py()
        if entity < 0:
            raise InputError(f"There is no entity {entity_id!r}.")
        return int(np.argmax(self._result.decided.entity == entity))
