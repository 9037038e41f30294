"""What a user can do about one person. Each function checks the user's role and is audited."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format

from core import queue
from core.models import Role, Task, audit
from core.services import subjects
from datasets.models import Dataset
from jobs.models import SMALL_ROWS
from linkwright.errors import InputError
from privacy.models import PersonRequest
from privacy.services.findings import Held, Visible

Status = PersonRequest.Status

MIN_LENGTH, MAX_LENGTH = 3, 200  # Of the words that are sought.
KEPT_FOR = timedelta(days=7)  # A search that ends in no erasure.
_SMALL_SEARCH_ROWS = 20 * SMALL_ROWS  # In all datasets. Searching is far quicker than linking.


@transaction.atomic
def search(user: User, text: str) -> PersonRequest:
    """Have a worker look for the words in everything that the user may see."""
    text = " ".join(text.replace("\0", "").split())
    if not MIN_LENGTH <= len(text) <= MAX_LENGTH:
        raise InputError(
            f"Type a name, an e-mail address or a number, in {MIN_LENGTH} to {MAX_LENGTH} characters."
        )
    request = PersonRequest.objects.create(owner=user, name=name_at(timezone.now()), text=text)
    enqueue(request)
    audit(user, "search", request)
    return request


def name_at(time: datetime) -> str:
    return f"Request of {date_format(timezone.localtime(time), 'j M Y, H:i')}"


def enqueue(request: PersonRequest) -> None:
    rows = sum(Dataset.for_user(request.owner, Role.VIEWER).values_list("rows", flat=True))
    step = Task.Step.SEARCH if request.status == Status.SEARCHING else Task.Step.ERASE
    queue.enqueue(request, step, small=rows <= _SMALL_SEARCH_ROWS)


def found(user: User, request: PersonRequest) -> list[Held]:
    """Return all that the search found, as far as it is unchanged and the user still sees it."""
    return Visible(user).held(request.findings) if request.status == Status.FOUND else []


def chosen(user: User, request: PersonRequest, numbers: Iterable[int]) -> list[Held]:
    """Return the findings with these numbers, or refuse the choice."""
    numbers = sorted(set(numbers))
    if request.status != Status.FOUND:
        raise InputError("This request has no records to choose from. Search again.")
    if not numbers:
        raise InputError("Tick the records that are this person first.")
    if not 0 <= numbers[0] <= numbers[-1] < len(request.findings):
        raise InputError("Choose among the records that this search found.")
    held = Visible(user).held(request.findings, numbers)
    if len(held) < len(numbers):
        raise InputError("Some of these records have changed since the search. Search again.")
    return held


@transaction.atomic
def erase(user: User, request: PersonRequest, numbers: Iterable[int]) -> None:
    """Have a worker erase these findings wherever the user may edit. It does nothing a second time."""
    request.lock(user, Role.OWNER)
    if request.status in (Status.ERASING, Status.ERASED):
        return
    held = chosen(user, request, numbers)
    if not any(each.may_erase for each in held):
        owners = ", ".join(sorted({str(each.subject.owner) for each in held}))
        raise InputError(f"You may not edit anything that holds these records. Ask {owners} to erase them.")
    request.chosen = [each.number for each in held]
    _start_erasing(user, request)


@transaction.atomic
def try_again(user: User, request: PersonRequest) -> None:
    """Carry on with an erasure that failed, from the step that it had reached."""
    request.lock(user, Role.OWNER)
    if request.status == Status.FAILED and request.chosen:
        _start_erasing(user, request)


def _start_erasing(user: User, request: PersonRequest) -> None:
    request.status, request.progress, request.error = Status.ERASING, 0, ""
    request.save()
    enqueue(request)
    audit(user, "begin erasing", request, f"records: {len(request.chosen)}")


def tend() -> None:
    """Forget old searches, and queue again the requests whose task a restore from a backup has left out."""
    PersonRequest.objects.filter(status=Status.FAILED).exclude(text="").update(text="")
    old = PersonRequest.objects.filter(created__lt=timezone.now() - KEPT_FOR, receipt={})
    for request in old.filter(status__in=(Status.FOUND, Status.FAILED)):
        with transaction.atomic():
            subjects.delete_unchecked(request.owner, request)
    active = PersonRequest.objects.filter(status__in=PersonRequest.ACTIVE)
    for pk in active.exclude(pk__in=Task.objects.values("subject")).values_list("pk", flat=True):
        with transaction.atomic():
            for request in active.filter(pk=pk).select_for_update():
                if not Task.objects.filter(subject=pk).exists():
                    enqueue(request)
