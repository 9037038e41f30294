"""A result as a folder of files for people and other programs."""

import operator
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from linkwright.core.scope import SOURCE_NAMES
from linkwright.core.threads import in_parallel
from linkwright.errors import InputError
from linkwright.methods.saved import has_model, model_json
from linkwright.progress import SILENT, Progress
from linkwright.results.extra_tables import asked_tables
from linkwright.results.report import EXAMPLES, report_html
from linkwright.results.result import Result
from linkwright.results.review_sheet import SHEETS, review_sheet
from linkwright.results.stored import (
    BYTES_PER_ROW,
    DOWNLOADS,
    as_download,
    listed,
    save_summary,
    stored_table,
)
from linkwright.tables.write import write_table, write_xlsx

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
        return review_sheet(result, name)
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
    folder: Path,
    also: Iterable[str],
    file_format: str,
    sources: Iterable[Path],
    *,
    files: int,
    update: bool,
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
    originals = [f"original_{name}" for name in SOURCE_NAMES[:files] if "originals" in also]
    brought = [*originals, *(["not_mailed"] if "mailing" in also else []), "suppressed", "unsuppressed"]
    tables = [*_ALWAYS, *also, *brought, "decisions", *(["changes"] if update else [])]
    names = ["result.xlsx"] if file_format == "xlsx" else [f"{name}.{file_format}" for name in tables]
    for source in sources:
        for name in (*names, *_OTHER_FILES):
            if (folder / name).exists() and source.exists() and (folder / name).samefile(source):
                raise InputError(
                    f"The result would overwrite {source}, which it is made from. Choose another folder."
                )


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
    # These two need no merged values, and take one thread each, so they are built while the rows are merged.
    beside = [lambda: result.filled, lambda: [result.table(name) for name in ("entities", "links")]]
    in_parallel(operator.call, beside, BYTES_PER_ROW * result.inputs.scope.rows)
    tables = {name: download(result, name) for name in names}
    progress.advance(0.5, "Writing files")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".writing-") as name:
        scratch = Path(name)
        if file_format == "xlsx":
            write_xlsx(tables, scratch / "result.xlsx")
        else:
            largest_first = sorted(tables, key=lambda name: -tables[name].nbytes)
            in_parallel(lambda name: _write(tables[name], scratch / f"{name}.{file_format}"), largest_first)
        save_summary(result.summary, scratch)
        if set(also) & set(_REPORTS):
            (scratch / "report.html").write_text(report(result, values="report_with_values" in also), "utf-8")
        if "model" in also and has_model(result.summary):
            (scratch / "model.json").write_text(model_json(result.summary), "utf-8")
        written = [path.replace(folder / path.name) for path in sorted(scratch.iterdir())]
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


def _write(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file:
        write_table(path.stem, table, file, path.suffix[1:])
