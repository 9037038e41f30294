"""The files that a complete job offers. Tables are converted from Parquet for each download."""

import io
from contextlib import ExitStack
from functools import partial
from typing import IO

from django.contrib.auth.models import User
from django.http import FileResponse, HttpResponseBase

from core.errors import NotFound
from core.services.downloads import FORMATS, tables_response
from jobs.models import Job
from jobs.results import files
from jobs.results.erased import Erased
from jobs.results.lines import line_count, take_lines
from linkwright.methods.saved import has_model, model_json
from linkwright.results.downloads import DOWNLOADS, download_batches, download_lines, stored_table
from linkwright.results.report import EXAMPLES, report_html
from linkwright.tables.slices import take_rows
from linkwright.tables.write import Batches, fits_workbook

WORKBOOK, _MODEL = "result.xlsx", "model.json"
_AS_STORED = {"summary.json": "application/json", "output.log": "text/plain; charset=utf-8"}
_IN_WORKBOOK = ("merged", "links", "entities", "stats", "changes")
# The names that the report is downloaded by, and whether each holds values from the rows.
REPORTS = {"report.html": False, "report_with_values.html": True}


def report(user: User, job: Job, *, values: bool = False, asked_at: int | None = None) -> str:
    """Like any download, it is audited, and refused while the result is stale."""
    files.begin_download(user, job, "the report, with values" if values else "the report", asked_at)
    if not values:
        return report_html(job.summary, job.name)
    largest = take_lines(job, "largest", range(min(EXAMPLES, line_count(job, "largest"))), ["entity"])
    with files.open_result(job, "merged.parquet") as file:
        return report_html(job.summary, job.name, take_rows(file, [line["entity"] for line in largest]))


def tables_of(job: Job) -> dict[str, int]:
    """The tables that can be downloaded, with their line counts."""
    return download_lines(job.summary)


def workbook_tables(job: Job) -> list[str]:
    """In the order of its sheets. A spreadsheet opens on the first."""
    return [name for name in _IN_WORKBOOK if name in tables_of(job)]


def download_names(job: Job) -> list[str]:
    """Every file that a complete job offers."""
    tables = [
        f"{table}.{ending}"
        for table, lines in tables_of(job).items()
        for ending in FORMATS
        if ending != "xlsx" or fits_workbook(lines)
    ]
    model = [_MODEL] if has_model(job.summary) else []
    return [*tables, WORKBOOK, *_AS_STORED, *REPORTS, *model]


def file_response(
    user: User, job: Job, name: str, *, bom: bool, asked_at: int | None = None
) -> HttpResponseBase:
    """One of `download_names`. Raises `NotFound` for any other, and `InputError` if it can't be had now."""
    if name in REPORTS:
        page = io.BytesIO(report(user, job, values=REPORTS[name], asked_at=asked_at).encode())
        return FileResponse(page, as_attachment=True, filename=name)
    table, _, ending = name.rpartition(".")
    if name not in (WORKBOOK, _MODEL, *_AS_STORED) and (table not in DOWNLOADS or ending not in FORMATS):
        raise NotFound
    files.begin_download(user, job, name, asked_at)
    if name in _AS_STORED:
        with files.open_result(job, name) as stored:  # Read now, so that sending never waits for a bucket.
            content = io.BytesIO(stored.read())
        return FileResponse(content, as_attachment=True, filename=name, content_type=_AS_STORED[name])
    if name == _MODEL and has_model(job.summary):
        model = io.BytesIO(model_json(job.summary).encode())
        return FileResponse(model, as_attachment=True, filename=name)
    if name != WORKBOOK and table not in tables_of(job):
        raise NotFound
    erased = Erased.of(job)

    def read(table: str, file: IO[bytes]) -> Batches:
        return erased.left_out_of(table, download_batches(table, file))

    with ExitStack() as stack:
        readers = {}
        for each in workbook_tables(job) if name == WORKBOOK else [table]:
            file = stack.enter_context(files.open_result(job, f"{stored_table(each)}.parquet"))
            readers[each] = partial(read, each, file)
        return tables_response(readers, name, bom=bom, opened=stack.pop_all())
