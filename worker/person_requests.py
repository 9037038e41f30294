"""The tasks that search for a person and erase them."""

from dataclasses import asdict
from datetime import timedelta

from django.db.models.functions import Now

from core import queue, write_ahead_log
from core.models import Task
from linkwright.errors import InputError
from privacy.models import PersonRequest
from privacy.services import erasing, searching
from privacy.services.findings import Visible
from privacy.services.in_datasets import Changed
from worker import leases
from worker.attempt import Attempt

MAX_TRIES = 3
_PAUSE = timedelta(seconds=1)  # Between looks at the jobs whose results are being made again.


def search(attempt: Attempt, request: PersonRequest) -> None:
    try:
        findings, unsearched = searching.search(request.owner, request.text, attempt)
    except InputError:
        PersonRequest.objects.filter(pk=request.pk).update(text="")
        raise
    with attempt.ending() as request:
        request.findings, request.unsearched = [asdict(each) for each in findings], unsearched
        request.status, request.text = PersonRequest.Status.FOUND, ""
        request.save()
    write_ahead_log.empty()


def erase(attempt: Attempt, request: PersonRequest) -> None:
    is_first_look = not request.remaining
    if is_first_look:
        request = _erase_from_datasets(attempt, request)
    if request.remaining["entities"]:
        receipt = erasing.erase_from_lists(request, attempt.part(0.6, 0.9))
        with leases.holding(attempt.task) as request:
            erasing.record_lists_done(request, receipt)
    attempt.advance(0.9, "Waiting for the jobs")
    if not erasing.jobs_are_done(request):
        # This worker may be the only one, so it makes way. The new task comes after the jobs' own.
        with attempt.ending() as request:
            queue.enqueue(request, Task.Step.ERASE, small=attempt.task.small)
            if not is_first_look:
                Task.objects.filter(subject=request.pk).update(due=Now() + _PAUSE)
        return
    erasing.remove_old_files(request)
    is_overwritten = write_ahead_log.rebuild_and_empty()
    with attempt.ending() as request:
        erasing.finish(request, is_overwritten=is_overwritten)


def _erase_from_datasets(attempt: Attempt, request: PersonRequest) -> PersonRequest:
    for number in range(MAX_TRIES):
        folder_name = f"{attempt.task.folder.rpartition('/')[2]}-{number}"
        prepared = erasing.prepare(request, Visible(request.owner), folder_name, attempt.part(0, 0.6))
        try:
            with leases.holding(attempt.task) as locked:
                erasing.commit(locked, prepared)
        except Changed:
            continue
        return locked
    raise InputError("Nothing was erased, because others kept changing the datasets and jobs. Try again.")
