"""Downloading one of a job's files in the browser, which waits while the result is being updated."""

import re
from uuid import UUID

from django.core import signing
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from core.models import Owned, Role
from core.views.problems import told_to_user
from jobs.models import Job
from jobs.results import files
from jobs.services import lifecycle
from jobs.services.downloads import file_response

# A waiting page asks again each second. Opened any later, its address asks for the latest result anew.
_WAITING_SECONDS = 5
MAX_TITLE_BYTES = 120  # Of the 255 that a file's name may have.
_NOT_IN_FILE_NAMES = '/\\:*?"<>|'
_TABLE_ENDING = re.compile(r"\.(csv|tsv|txt|xlsx?|json|parquet)\b", re.IGNORECASE)


def saved_name(subject: Owned, name: str) -> str:
    """What a browser calls the file: its subject's name, as any file system takes it, then its own."""
    title = _TABLE_ENDING.sub("", subject.name)  # A job is often named after its file.
    allowed = "".join(c if c.isprintable() and c not in _NOT_IN_FILE_NAMES else " " for c in title)
    short = " ".join(allowed.split()).encode()[:MAX_TITLE_BYTES].decode(errors="ignore").strip(" .-")
    return f"{short} - {name}" if short else name


def named_after(subject: Owned, name: str, response: HttpResponseBase) -> HttpResponseBase:
    response["Content-Disposition"] = str(content_disposition_header(True, saved_name(subject, name)))
    return response


@require_safe
def download(request: HttpRequest, pk: UUID, name: str) -> HttpResponseBase:
    job = Job.get_for(request.user, pk, Role.VIEWER)
    signer = signing.TimestampSigner(salt=f"download {pk}")
    try:
        asked_at = int(signer.unsign(request.GET.get("waiting", ""), max_age=_WAITING_SECONDS))
    except signing.BadSignature:
        asked_at = job.revision
        lifecycle.retry_update(job)
    with told_to_user(request):
        try:
            # Without a byte order mark, Excel garbles accents.
            response = file_response(request.user, job, name, bom=True, asked_at=asked_at)
            return named_after(job, name, response)
        except files.NotCurrent:
            job.refresh_from_db()
            if job.error or not job.is_complete:
                raise
        waiting = render(request, "jobs/result/preparing.html", {"job": job, "name": name}, status=202)
        waiting["Refresh"] = f"1; url=?waiting={signer.sign(str(asked_at))}"
        return waiting
    return redirect("jobs:downloads", pk)
