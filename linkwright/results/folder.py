"""A result as a folder of files for people and other programs."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from linkwright.core.scope import SOURCE_NAMES
from linkwright.errors import InputError
from linkwright.methods.saved import has_model, model_json
from linkwright.progress import SILENT, Progress
from linkwright.results.downloads import (
    DOWNLOADS,
    as_download,
    asked_tables,
    listed,
    stored_table,
    tables_of_outputs,
)
from linkwright.results.report import EXAMPLES, report_html
from linkwright.results.result import Result
from linkwright.results.review_sheet import SHEETS
from linkwright.results.schedule import for_each_table
from linkwright.results.stored_tables import save_summary
from linkwright.tables.folders import refuse_overwriting, staged, write_file
from linkwright.tables.write import write_xlsx

FORMATS = ("csv", "json", "parquet", "xlsx")
NO_DRAWS = "Only the method bayesian draws plausible linkages. Choose it, or leave out draws."
_ALWAYS = ("links", "entities", "merged", "stats")
_REPORTS = ("report", "report_with_values")
_NOT_TABLES = (*_REPORTS, "model")
_OTHER_FILES = ("summary.json", "output.log", "report.html", "model.json")
EXTRAS = (
    *(name for name in DOWNLOADS if name not in (*_ALWAYS, "changes", "decisions")),
    "originals",
    *SHEETS,
    *_NOT_TABLES,
)


def download(result: Result, name: str) -> pa.Table:
    """Return one of `DOWNLOADS` or `SHEETS`."""
    if name in SHEETS:
        return SHEETS[name](result)
    if name not in DOWNLOADS:
        raise InputError(f"There is no table {name!r}. Choose from: {listed([*DOWNLOADS, *SHEETS])}.")
    if name == "draws" and name not in result.table_names:
        raise InputError(NO_DRAWS)
    return as_download(name, result.table(stored_table(name)))


def report(result: Result, *, values: bool = False) -> str:
    if not values:
        return report_html(result.summary)
    groups = result.table("largest")["entity"][:EXAMPLES]
    return report_html(result.summary, examples=result.table("merged").take(groups))


def check_folder(
    folder: Path, also: Iterable[str], file_format: str, sources: Iterable[Path], *, files: int, update: bool
) -> None:
    """Refuse unknown names, and a folder where the result would replace a file that it is made from."""
    if file_format not in FORMATS:
        raise InputError(f"There is no format {file_format!r}. Choose from: {', '.join(FORMATS)}.")
    for name in also:
        if name not in EXTRAS:
            raise InputError(f"There is no extra file {name!r}. Choose from: {listed(EXTRAS)}.")
        if (name == "attached" and files != 2) or (name == "unmatched_b" and files == 1):
            raise InputError(f"{name} needs two files.")
        if name.startswith(("unmatched_", "original_")) and name[-1] not in SOURCE_NAMES[:files]:
            raise InputError(f"{name} needs a file {name[-1].upper()}, and this job has none.")
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(f"{folder} is not a folder.")
    tables = [*_ALWAYS, *tables_of_outputs(also, files, suppresses=True), "decisions"]
    if update:
        tables.append("changes")
    names = ["result.xlsx"] if file_format == "xlsx" else [f"{name}.{file_format}" for name in tables]
    refuse_overwriting([folder / name for name in (*names, *_OTHER_FILES)], sources)


def write_folder(
    result: Result,
    folder: Path,
    also: Iterable[str] = (),
    file_format: str = "csv",
    progress: Progress = SILENT,
) -> list[Path]:
    """Write the files and then move them in, so that a failure leaves an earlier result whole."""
    also = list(also)
    wanted = [name for name in (*also, *result.spec.outputs) if name not in _NOT_TABLES]
    names = [*_ALWAYS, *asked_tables(result.inputs, wanted)]
    if result.spec.kind == "update":
        names.append("changes")
    if result.inputs.reviews.decisions:
        names.append("decisions")
    progress.advance(0, "Merging rows")
    with staged(folder) as scratch:

        def write(name: str) -> tuple[str, pa.Table]:
            table = download(result, name)
            if file_format != "xlsx":  # That is one file for all the tables.
                write_file(table, scratch / f"{name}.{file_format}")
            return name, table

        writing = progress.part(0.4, 0.9)
        tables = dict(
            for_each_table(result, names, write, lambda done: writing.advance(done, "Writing files"))
        )
        if file_format == "xlsx":
            write_xlsx({name: tables[name] for name in names}, scratch / "result.xlsx")
        save_summary(result.summary, scratch)
        if set(also) & set(_REPORTS):
            (scratch / "report.html").write_text(report(result, values="report_with_values" in also), "utf-8")
        if "model" in also and has_model(result.summary):
            (scratch / "model.json").write_text(model_json(result.summary), "utf-8")
        written = [folder / path.name for path in sorted(scratch.iterdir())]
    progress.advance(1, "Writing files")
    if "model" in also and not has_model(result.summary):
        raise InputError(
            f"This {result.spec.method.name} job learned no model. The other files are in {folder}."
        )
    return written


def result_files(folder: Path) -> list[Path]:
    """Return the files in a folder that are named as a result's are."""
    tables = [f"{name}.{ending}" for name in (*DOWNLOADS, *SHEETS) for ending in FORMATS if ending != "xlsx"]
    return [folder / name for name in (*tables, "result.xlsx", *_OTHER_FILES) if (folder / name).exists()]
