"""A complete job's files. Tables are converted as they are sent."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any
from uuid import UUID

from django.core import signing
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from datasets.models import Role
from datasets.views.problems import told_to_user
from jobs import files
from jobs.finishing.report import REPORTS, report
from jobs.models import Job
from linkwright.errors import InputError
from linkwright.models.saved import has_model, model_json
from linkwright.results.stored import DOWNLOADS, download_batches
from linkwright.tables.write import csv_chunks, fits_workbook, json_chunks, write_xlsx

WORKBOOK, _MODEL = "result.xlsx", "model.json"
_AS_STORED = {"summary.json": "application/json", "output.log": "text/plain; charset=utf-8"}
_FORMATS = {"csv": "text/csv; charset=utf-8", "json": "application/json", "xlsx": ""}
_IN_WORKBOOK = ("merged", "links", "entities", "stats", "changes")
# A waiting page asks again each second. Opened any later, its address asks for the latest result anew.
_WAITING_SECONDS = 5


def tables_of(job: Job) -> dict[str, int]:
    """The tables that can be downloaded, with their line counts."""
    return {name: job.summary["tables"][name] for name in DOWNLOADS if name in job.summary["tables"]}


def workbook_tables(job: Job) -> list[str]:
    return [name for name, lines in tables_of(job).items() if name in _IN_WORKBOOK and fits_workbook(lines)]


def download_names(job: Job) -> list[str]:
    """Every file that a complete job offers."""
    tables = [
        f"{table}.{ending}"
        for table, lines in tables_of(job).items()
        for ending in _FORMATS
        if ending != "xlsx" or fits_workbook(lines)
    ]
    return [*tables, WORKBOOK, *_AS_STORED, *REPORTS, *[_MODEL] * has_model(job.summary)]


@require_safe
def download(request: HttpRequest, pk: UUID, name: str) -> HttpResponseBase:
    job = Job.get_for(request.user, pk, Role.VIEWER)
    signer = signing.TimestampSigner(salt=f"download {pk}")
    try:
        asked_at = int(signer.unsign(request.GET.get("waiting", ""), max_age=_WAITING_SECONDS))
    except signing.BadSignature:
        asked_at = job.revision
    with told_to_user(request):
        try:
            # Without a byte order mark, Excel garbles accents.
            return file_response(request.user, job, name, bom=True, asked_at=asked_at)
        except files.NotCurrent:
            job.refresh_from_db()
            if job.error or not job.is_complete:
                raise
        waiting = render(request, "jobs/result/preparing.html", {"job": job, "name": name}, status=202)
        waiting["Refresh"] = f"1; url=?waiting={signer.sign(str(asked_at))}"
        return waiting
    return redirect("jobs:downloads", pk)


def file_response(
    user: Any, job: Job, name: str, *, bom: bool, asked_at: int | None = None
) -> HttpResponseBase:
    """One of `download_names`. Raises `Http404` for any other, and `InputError` if it can't be had now."""
    if name in REPORTS:
        page = io.BytesIO(report(user, job, values=REPORTS[name], asked_at=asked_at).encode())
        return FileResponse(page, as_attachment=True, filename=name)
    table, _, ending = name.rpartition(".")
    if name not in (WORKBOOK, _MODEL, *_AS_STORED) and (table not in DOWNLOADS or ending not in _FORMATS):
        raise Http404
    files.begin_download(user, job, name, asked_at)
    if name in _AS_STORED:
        stored = files.open_result(job, name)
        return FileResponse(stored, as_attachment=True, filename=name, content_type=_AS_STORED[name])
    if name == _MODEL and has_model(job.summary):
        model = io.BytesIO(model_json(job.summary).encode())
        return FileResponse(model, as_attachment=True, filename=name)
    if name != WORKBOOK and table not in tables_of(job):
        raise Http404
    if ending == "xlsx":
        return _workbook(job, name, workbook_tables(job) if name == WORKBOOK else [table])
    return StreamingHttpResponse(
        _chunks(files.open_result(job, f"{table}.parquet"), table, ending, bom),
        content_type=_FORMATS[ending],
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _chunks(file: IO[bytes], table: str, ending: str, bom: bool) -> Iterator[bytes]:
    with file:
        batches = download_batches(table, file)
        yield from csv_chunks(batches, bom=bom) if ending == "csv" else json_chunks(batches)


def _workbook(job: Job, name: str, tables: list[str]) -> FileResponse:
    """A workbook is a zip file, so it is written whole to disk before any of it is sent."""
    for table in tables:
        if not fits_workbook(tables_of(job)[table]):
            raise InputError(f"The table {table} is too large for a workbook. Download it as CSV.")
    book = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with ExitStack() as stack:
        opened = {table: stack.enter_context(files.open_result(job, f"{table}.parquet")) for table in tables}
        write_xlsx({table: download_batches(table, file) for table, file in opened.items()}, book)
    book.seek(0)
    return FileResponse(book, as_attachment=True, filename=name)
