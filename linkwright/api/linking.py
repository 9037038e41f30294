"""Starting a job: `link` reads the tables and the settings and runs it, and `load` opens a saved one."""

import time
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from linkwright import pipeline
from linkwright.api.archive import read_job
from linkwright.api.frames import Origin
from linkwright.api.linkage import Linkage
from linkwright.api.reading import FilePath, Source, is_path, paths_among, rereadable, several, table_from
from linkwright.api.settings import Settings
from linkwright.core.scope import MAX_SOURCES, SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.evaluate.truth import read_truth
from linkwright.methods.saved import model_beside, read_json
from linkwright.methods.splink_settings import from_settings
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
    earlier: Any = read_json(spec) if is_path(spec) else spec
    start = Spec() if spec is None else _starting_spec(earlier, tables, settings, known)
    chosen = with_settings(start, tables[0], settings, len(tables))
    if "mailing" in chosen.outputs and suppress is None and _had_suppression(earlier):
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


def load(path: FilePath) -> Linkage:
    """Return the job that `Linkage.save_job` wrote, with its rows, scores and decisions."""
    job = read_job(Path(path))
    return Linkage(job.result, job.truth, (), job.origin)


def from_splink(model: FilePath | Mapping[str, Any]) -> dict[str, Any]:
    """Return a trained Splink model, or the JSON file of one, as a saved model for `link(model=…)`.

    Whatever could not be carried over is listed under `["learned"]["left_out"]`, and warned of.
    """
    saved = from_settings(model if isinstance(model, Mapping) else read_json(model)).model_dump(mode="json")
    if left_out := saved["learned"]["left_out"]:
        warnings.warn(f"Not all of the Splink model was carried over. {' '.join(left_out)}", stacklevel=2)
    return saved


def _starting_spec(
    fields: Any, tables: Sequence[Table], settings: Mapping[str, Any], truth: Table | None
) -> Spec:
    """Return the spec that the caller's settings change, from an earlier job's spec or summary."""
    spec = read_spec(fields, truth=truth is not None)
    becomes_update = settings.get("kind") == "update" and spec.kind != "update" and "spec" in fields
    if becomes_update and len(tables) == 2 and tables[0].find("entity_id"):
        return for_update(fields, tables[1].columns)  # A is that job's merged list, whose ids must last.
    return spec


def _had_suppression(fields: Mapping[str, Any] | None) -> bool:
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
