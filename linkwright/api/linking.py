"""`linkwright.link`, which reads the tables and the settings and runs the job."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from linkwright import pipeline
from linkwright.api.frames import Origin
from linkwright.api.linkage import Linkage
from linkwright.api.reading import FilePath, Source, is_path, paths_among, rereadable, several, table_from
from linkwright.api.settings import Settings
from linkwright.core.scope import MAX_SOURCES, SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.evaluate.truth import read_truth
from linkwright.methods.saved import model_beside, read_json
from linkwright.options import for_update, read_spec, with_settings
from linkwright.progress import SILENT, Progress
from linkwright.sources.decisions import read_decisions
from linkwright.sources.edits import read_edits
from linkwright.spec import Spec
from linkwright.tables.table import Table
from linkwright.update.holdings import holdings_beside


def link(
    a: Source,
    b: "Source | None" = None,
    *more: Source,
    id: str | int | None = None,
    truth: "Source | None" = None,
    decisions: "Source | Sequence[Source] | None" = None,
    hand_edits: "Source | Sequence[Source] | None" = None,
    suppress: "Source | Sequence[Source] | None" = None,
    spec: FilePath | Mapping[str, Any] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    progress: Progress = SILENT,
    **options: Unpack[Settings],
) -> Linkage:
    """Find the rows that are the same entity, in one file or across several. Each is a path or a frame.

    `id` names the id column. `spec` is an earlier job's summary, or its path. `options` are the spec's
    fields and the method's or metric's parameters. `id_b`, `sheet_b`, `encoding_b` and `header_row_b` are
    for the second file, `id_c` and so on for the third. Bad input raises `InputError`.
    """
    started = time.perf_counter()
    progress.advance(0, "Reading")
    settings: dict[str, Any] = dict(options)
    given = [rereadable(each) for each in ([a, *more] if b is None else [a, b, *more])]
    if len(given) > MAX_SOURCES:
        raise InputError(f"A job takes at most {MAX_SOURCES} files.")
    own = {name: _take_reading_settings(settings, name) for name in SOURCE_NAMES[1:]}
    own["a"] = {"sheet": sheet}
    for name in SOURCE_NAMES[max(len(given), 2) :]:
        if own[name]:
            raise InputError(f"The settings name a file {name.upper()}, and this job has none.")
    shared = {"encoding": encoding, "header_row": header_row}
    tables = [
        table_from(source, name.upper(), settings.get(f"id_{name}", id), **(shared | own[name]))
        for name, source in zip(SOURCE_NAMES, given, strict=False)
    ]
    known = None
    if truth is not None:
        known = read_truth(Path(truth)) if is_path(truth) else table_from(truth, "truth")
    sheets, edit_files, suppression_files = several(decisions), several(hand_edits), several(suppress)
    if id is not None:
        settings["id"] = id
    chosen = with_settings(_starting_spec(spec, tables, settings, known), tables[0], settings, len(tables))
    if "mailing" in chosen.outputs and suppress is None and _had_suppression(spec):
        raise InputError(
            "The earlier job had a suppression list, and its summary doesn't hold that. "
            "Give the list again, so that its people stay out of the mailing file."
        )
    if chosen.kind == "update" and is_path(a):
        chosen = _with_earlier_job(chosen, Path(a))
    rows = partial(pipeline.named_rows, chosen, *tables)
    answers = [
        decision for each in sheets for decision in read_decisions(table_from(each, "decisions"), rows)
    ]
    inputs = pipeline.load(
        chosen,
        *tables,
        truth=known,
        decisions=list(dict.fromkeys(answers)),
        edits=[edit for each in edit_files for edit in read_edits(table_from(each, "edits"))],
        suppression=[table_from(each, "the suppression list") for each in suppression_files],
    )
    result = pipeline.run(inputs, chosen, progress.part(0.05, 1), {"read": time.perf_counter() - started})
    paths = paths_among(
        *given, truth, settings.get("model"), settings.get("vocabulary"), *sheets, *suppression_files
    )
    return Linkage(result, known, paths, Origin.of(*given))


def _starting_spec(
    earlier: FilePath | Mapping[str, Any] | None,
    tables: Sequence[Table],
    settings: Mapping[str, Any],
    truth: Table | None,
) -> Spec:
    """Return the spec that the caller's settings change: the defaults, or those of an earlier job."""
    if earlier is None:
        return Spec()
    fields: Any = read_json(earlier) if is_path(earlier) else earlier
    spec = read_spec(fields, truth=truth is not None)
    becomes_update = settings.get("kind") == "update" and spec.kind != "update" and "spec" in fields
    if becomes_update and len(tables) == 2 and tables[0].find("entity_id"):
        return for_update(fields, tables[1].columns)  # A is that job's merged list, whose ids must last.
    return spec


def _had_suppression(earlier: FilePath | Mapping[str, Any] | None) -> bool:
    fields: Any = read_json(earlier) if is_path(earlier) else earlier
    return bool(fields and "spec" in fields and "suppressed" in (fields.get("outputs") or {}))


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
