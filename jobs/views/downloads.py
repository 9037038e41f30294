"""The job page's Downloads tab, and each download, which waits while the result is being updated."""

from django.core import signing
from django.http import HttpResponseBase
from django.shortcuts import redirect, render

from core.http import UserRequest
from core.views.file_names import named_after
from core.views.problems import told_to_user
from core.views.subjects import Context, subject_view
from jobs.models import Job
from jobs.results import files
from jobs.services import lifecycle
from jobs.services.downloads import file_response, tables_of, workbook_tables
from jobs.views.frame import result_tab
from linkwright.methods.saved import has_model
from linkwright.results.downloads import DOWNLOADS
from linkwright.tables.write import fits_workbook

# A waiting page asks again each second. Opened any later, its address asks for the latest result anew.
_WAITING_SECONDS = 5


@result_tab("jobs/result/downloads.html")
def listing(request: UserRequest, job: Job) -> Context:
    tables = [table_facts(name, lines) for name, lines in tables_of(job).items() if lines or name == "links"]
    return {"tables": tables, "sheets": workbook_tables(job), "has_model": has_model(job.summary)}


def table_facts(name: str, lines: int) -> Context:
    return {"name": name, "title": DOWNLOADS[name], "lines": lines, "fits": fits_workbook(lines)}


@subject_view(Job)
def download(request: UserRequest, job: Job, name: str) -> HttpResponseBase:
    signer = signing.TimestampSigner(salt=f"download {job.pk}")
    try:
        asked_at = int(signer.unsign(request.GET.get("waiting", ""), max_age=_WAITING_SECONDS))
    except signing.BadSignature:
        asked_at = job.revision
        lifecycle.retry_update(job)
    with told_to_user(request):
        try:
            response = file_response(request.user, job, name, bom=True, asked_at=asked_at)
            return named_after(job, name, response)
        except files.NotCurrent:
            job.refresh_from_db()
            if job.error or not job.is_complete:
                raise
        waiting = render(request, "jobs/result/preparing.html", {"job": job, "name": name}, status=202)
        waiting["Refresh"] = f"1; url=?waiting={signer.sign(str(asked_at))}"
        return waiting
    return redirect("jobs:downloads", job.pk)
