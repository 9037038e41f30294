"""Work that waits for a worker, and files that wait to be removed."""

import uuid
from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models.functions import Now


def one_lease_from_now() -> models.Expression:
    """By the database's clock. A claim ends then, and a folder that is discarded now is removed."""
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)


class Task(models.Model):
    """One step of reading a dataset, running a job or working on a list. Deleting the row cancels it."""

    class Step(models.TextChoices):
        READ = "read", "Reading a file"
        PLAN = "plan", "Planning"
        COMPARE = "compare", "Comparing"
        FINISH = "finish", "Finishing"
        FINALISE = "conclude", "Updating a result"
        HELP = "help", "Helping another worker"
        PREVIEW = "preview", "Counting pairs"
        QUALITY = "quality", "Checking quality"
        LIST = "list", "Working on a list"
        SEARCH = "search", "Searching for a person"
        ERASE = "erase", "Erasing a person"
        WRITE_BACK = "write-back", "Writing a crosswalk"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"

    key = models.UUIDField(default=uuid.uuid4)  # Unlike the id, not used again after a restore.
    subject = models.UUIDField(db_index=True)  # Something `Owned`.
    subject_folder = models.CharField(max_length=100)
    step = models.CharField(max_length=20, choices=Step)
    shard = models.PositiveIntegerField(default=0)
    small = models.BooleanField()  # The worker that is kept for small jobs may take it.
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    token = models.PositiveIntegerField(default=0)  # Rises with each claim. Only its holder may record.
    failures = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    # By the database's clock. Queued: when it may be claimed. Running: when its lease ends.
    due = models.DateTimeField(db_default=Now())
    done = models.FloatField(default=0)  # From 0 to 1.

    class Meta:
        indexes = [models.Index(fields=["state", "shard", "id"], name="next_task")]

    def __str__(self) -> str:
        return f"{self.step} {self.shard} of {self.subject_folder}"

    @property
    def folder(self) -> str:
        """Where this attempt writes. No other attempt does, so a worker that wakes late spoils nothing."""
        return f"{self.subject_folder}/{self.step}-{self.key.hex}-{self.token}"


class Partition(models.Model):
    """One part of a stage that several workers share. The row is made by the task that claims it."""

    subject = models.UUIDField(db_index=True)
    folder = models.CharField(max_length=200)  # Shared by the workers that take one step together.
    stage = models.CharField(max_length=50)
    number = models.PositiveSmallIntegerField()
    # It has a holder until it is done, and a file from then on.
    holder = models.ForeignKey(Task, models.CASCADE, null=True, related_name="partitions")
    file = models.CharField(max_length=300, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["folder", "stage", "number"], name="claimed_once")]

    def __str__(self) -> str:
        return f"{self.stage} {self.number} of {self.folder}"

    def file_of(self, holder: Task) -> str:
        """Where this holder writes. No other attempt does, so a worker that wakes late spoils nothing."""
        return f"{self.folder}/{self.stage}-{self.number}-{holder.pk}-{holder.token}"


class PendingDeletion(models.Model):
    """A folder in storage that nothing needs.

    Only folders recorded here are ever removed. Removing whatever the database doesn't know would destroy
    every file as soon as a server was pointed at the wrong database.
    """

    folder = models.CharField(max_length=200)
    due = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.folder
