"""Requests about one person, and how long things are kept. `privacy.services` changes them."""

from django.conf import settings
from django.db import models

from core.models import Owned


class PersonRequest(Owned):
    """A search for one person, which may end in their erasure. It records places, and no cell's value."""

    class Status(models.TextChoices):
        SEARCHING = "searching"
        FOUND = "found"
        ERASING = "erasing"
        ERASED = "erased"
        FAILED = "failed"

    ACTIVE = (Status.SEARCHING, Status.ERASING)

    status = models.CharField(max_length=10, choices=Status, default=Status.SEARCHING)
    progress = models.PositiveSmallIntegerField(default=0)  # Per cent.
    error = models.TextField(blank=True)
    text = models.TextField(blank=True)  # What is sought. It is kept only until a worker has searched.

    findings = models.JSONField(default=list)  # The fields of each `services.findings.Finding`.
    unsearched = models.JSONField(default=list)  # The `subject` and `why` of each that was not searched.
    chosen = models.JSONField(default=list)  # The positions of the findings to erase.
    # Once the datasets are erased: what is left to wait for and remove. See `services.erasing`.
    remaining = models.JSONField(default=dict)
    receipt = models.JSONField(default=dict)  # `erased` and `unreached`, each a list of lines.
    finished = models.DateTimeField(null=True, blank=True)

    class Meta(Owned.Meta):
        verbose_name = "request"

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE


class Retention(models.Model):
    """How many days things are kept. There is at most one row, and without it nothing expires."""

    upload_days = models.PositiveIntegerField(null=True, blank=True)
    job_days = models.PositiveIntegerField(null=True, blank=True)
    # The admin in whose name the audit trail records what expires.
    set_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        uploads, jobs = (f"{days} days" if days else "no limit" for days in (self.upload_days, self.job_days))
        return f"uploads: {uploads}, jobs: {jobs}"
