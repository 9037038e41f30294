"""The task that writes a list's crosswalk to a database."""

from django.utils import timezone

from databases.models import WriteBack
from databases.services import writing
from worker.attempt import Attempt


def write_back(attempt: Attempt, target: WriteBack) -> None:
    writing.write(target)
    with attempt.ending() as current:
        current.status, current.written = WriteBack.Status.WRITTEN, timezone.now()
        current.save()
        if current.asked != target.asked:
            writing.ask(current)
