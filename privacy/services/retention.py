"""Letting old uploads and jobs expire. A list holds its own copy of its records, and never expires."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from core.models import AuditEvent, Owned, Task, audit
from core.services import subjects
from core.services.sharing import require_admin
from datasets.models import Dataset
from datasets.services import store
from jobs.models import Job, JobInput
from linkwright.errors import InputError
from lists.models import List, Operation, Suppression
from privacy.models import Retention

MAX_DAYS = 36_500
_MAX_AT_ONCE = 50  # The reconciler has other work, and comes round again.


@dataclass(frozen=True)
class Expired:
    jobs: QuerySet[Job]
    datasets: QuerySet[Dataset]
    uploads: QuerySet[Dataset]  # Datasets that a job still needs, and that lose only their original file.


def current() -> Retention:
    return Retention.objects.first() or Retention()


@transaction.atomic
def change(user: User, upload_days: int | None, job_days: int | None) -> None:
    """Set how long things are kept. None keeps them until someone deletes them."""
    require_admin(user, "set how long things are kept")
    if not all(days is None or 1 <= days <= MAX_DAYS for days in (upload_days, job_days)):
        raise InputError(f"Give from 1 to {MAX_DAYS:,} days, or none to keep things.")
    retention = Retention(pk=1, upload_days=upload_days, job_days=job_days, set_by=user)
    retention.save()
    audit(user, "set retention", detail=str(retention))


def expired(retention: Retention) -> Expired:
    """Return what is due now. A job's days count from when anyone last ran, changed or downloaded it."""
    busy = Task.objects.exclude(state=Task.State.DONE).values("subject")
    jobs, datasets = Job.objects.none(), Dataset.objects.none()
    if retention.job_days:
        since = _days_ago(retention.job_days)
        used = AuditEvent.objects.filter(time__gte=since, subject__isnull=False).values("subject")
        becoming_lists = List.objects.filter(is_ready=False, job__isnull=False).values("job")
        jobs = Job.objects.filter(created__lt=since).exclude(
            Q(pk__in=used) | Q(pk__in=busy) | Q(pk__in=becoming_lists) | Q(status__in=Job.ACTIVE)
        )
    if retention.upload_days:
        since = _days_ago(retention.upload_days)
        repeated = AuditEvent.objects.filter(action="upload again", time__gte=since).values("subject")
        datasets = Dataset.objects.filter(created__lt=since).exclude(Q(pk__in=busy) | Q(pk__in=repeated))
    kept_jobs = Job.objects.exclude(pk__in=jobs.values("pk"))
    loading = Operation.objects.filter(
        status__in=(*Operation.ACTIVE, *Operation.WAITING), dataset__isnull=False
    )
    needed = (
        Q(pk__in=JobInput.objects.filter(job__in=kept_jobs).values("dataset"))
        | Q(pk__in=kept_jobs.filter(truth__isnull=False).values("truth"))
        | Q(pk__in=Dataset.objects.filter(jobs_as_suppression__in=kept_jobs).values("pk"))
        | Q(pk__in=Suppression.objects.filter(dataset__isnull=False).values("dataset"))
        | Q(pk__in=loading.values("dataset"))
        # What was prepared from a dataset would be deleted with it, so that expires first.
        | Q(pk__in=Dataset.objects.exclude(recipe={}).filter(sources__isnull=False).values("sources"))
    )
    uploads = datasets.filter(needed, status=Dataset.Status.READY, recipe={}, upload_removed=False)
    return Expired(jobs, datasets.exclude(needed), uploads)


def _days_ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=days)


def expire() -> None:
    """Delete some of what is due. Any number of reconcilers may call it at once."""
    retention = current()
    if not (retention.job_days or retention.upload_days):
        return
    due = expired(retention)
    for among, action in ((due.jobs, _delete), (due.datasets, _delete), (due.uploads, _drop_upload)):
        for pk in among.values_list("pk", flat=True)[:_MAX_AT_ONCE]:
            with transaction.atomic():
                # Asked again once it is locked, since someone may have begun to use it.
                subject = among.model._default_manager.select_for_update().filter(pk=pk).first()
                if subject and among.filter(pk=pk).exists():
                    action(retention.set_by, subject)


def _delete(admin: User, subject: Owned) -> None:
    if isinstance(subject, Dataset):
        if subject.jobs.exists():  # They are due too, and go first.
            return
        store.pass_on_sources(subject)
    audit(admin, "expire", subject)
    subjects.delete_unchecked(admin, subject)


def _drop_upload(admin: User, dataset: Any) -> None:
    store.discard_upload(dataset)
    audit(admin, "expire", dataset, "the file as it was uploaded")
