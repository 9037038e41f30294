"""A complete job's files. Tables are converted from Parquet for each download."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any
from uuid import UUID

from django.core import signing
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from datasets.models import Role
from datasets.views.problems import told_to_user
from jobs import files, running
from jobs.finishing.report import REPORTS, report
from jobs.models import Job
from linkwright.methods.saved import has_model, model_json
from linkwright.results.stored import DOWNLOADS, download_batches, download_lines, stored_table
from linkwright.tables.write import csv_chunks, fits_workbook, json_chunks, xlsx_chunks
from linkwright.tables.xlsx import MEDIA_TYPE

WORKBOOK, _MODEL = "result.xlsx", "model.json"
_AS_STORED = {"summary.json": "application/json", "output.log": "text/plain; charset=utf-8"}
_FORMATS = {"csv": "text/csv; charset=utf-8", "json": "application/json", "xlsx": MEDIA_TYPE}
_IN_WORKBOOK = ("merged", "links", "entities", "stats", "changes")
# A waiting page asks again each second. Opened any later, its address asks for the latest result anew.
_WAITING_SECONDS = 5
MAX_TITLE_BYTES = 120  # Of the 255 that a file's name may have.
_NOT_IN_FILE_NAMES = '/\\:*?"<>|'
_TABLE_ENDING = re.compile(r"\.(csv|tsv|txt|xlsx?|json|parquet)\b", re.IGNORECASE)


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
        for ending in _FORMATS
        if ending != "xlsx" or fits_workbook(lines)
    ]
    return [*tables, WORKBOOK, *_AS_STORED, *REPORTS, *[_MODEL] * has_model(job.summary)]


def saved_name(job: Job, name: str) -> str:
    """What a browser calls the file: the job's name, as every file system takes it, and then the file's."""
    title = _TABLE_ENDING.sub("", job.name)  # A job is often named after its file.
    allowed = "".join(c if c.isprintable() and c not in _NOT_IN_FILE_NAMES else " " for c in title)
    short = " ".join(allowed.split()).encode()[:MAX_TITLE_BYTES].decode(errors="ignore").strip(" .-")
    return f"{short} - {name}" if short else name


@require_safe
def download(request: HttpRequest, pk: UUID, name: str) -> HttpResponseBase:
    job = Job.get_for(request.user, pk, Role.VIEWER)
    signer = signing.TimestampSigner(salt=f"download {pk}")
    try:
        asked_at = int(signer.unsign(request.GET.get("waiting", ""), max_age=_WAITING_SECONDS))
    except signing.BadSignature:
        asked_at = job.revision
        running.retry_update(job)
    with told_to_user(request):
        try:
            # Without a byte order mark, Excel garbles accents.
            response = file_response(request.user, job, name, bom=True, asked_at=asked_at)
            response["Content-Disposition"] = str(content_disposition_header(True, saved_name(job, name)))
            return response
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
        with files.open_result(job, name) as stored:  # Read now, so that sending never waits for a bucket.
            content = io.BytesIO(stored.read())
        return FileResponse(content, as_attachment=True, filename=name, content_type=_AS_STORED[name])
    if name == _MODEL and has_model(job.summary):
        model = io.BytesIO(model_json(job.summary).encode())
        return FileResponse(model, as_attachment=True, filename=name)
    if name != WORKBOOK and table not in tables_of(job):
        raise Http404
    with ExitStack() as stack:
        readers = {
            each: partial(
                download_batches,
                each,
                stack.enter_context(files.open_result(job, f"{stored_table(each)}.parquet")),
            )
            for each in (workbook_tables(job) if name == WORKBOOK else [table])
        }
        if ending == "xlsx":
            chunks = xlsx_chunks(readers)
        else:
            chunks = (
                csv_chunks(readers[table](), bom=bom) if ending == "csv" else json_chunks(readers[table]())
            )
        return StreamingHttpResponse(
            _closing(chunks, stack.pop_all()),
            content_type=_FORMATS[ending],
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )


def _closing(chunks: Iterator[bytes], opened: ExitStack) -> Iterator[bytes]:
    with opened:
        yield from chunks
