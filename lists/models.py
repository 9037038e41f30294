"""Lists, and what workers do with them. A list's records lie in a store of its own: see `services.stores`."""

from django.conf import settings
from django.db import models

from core.models import Owned
from core.models.sharing import NAME_LENGTH
from datasets.models import Dataset
from jobs.models import Job


class List(Owned):
    """Who owns a lasting list. It outlives the job and the datasets that filled it."""

    url_name = "lists:sources"

    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="lists")
    is_ready = models.BooleanField(default=False)  # False until a worker has taken the job's rows over.
    progress = models.PositiveSmallIntegerField(default=0)  # Per cent of the operation that is running.

    @property
    def files(self) -> list[str]:
        """All that it has in storage."""
        return list(self.operations.exclude(result_file="").values_list("result_file", flat=True))


class Operation(models.Model):
    """Work on a list that is too long for a request. Each list's operations run one at a time, in order.

    It changes only while its list's row is locked.
    """

    class Kind(models.TextChoices):
        # The kinds that write are named as the store names the revisions that they make.
        KEEP = "keep", "Making the list"
        LOAD = "load", "Loading"
        UNDO = "undo", "Undoing the last load"
        REFIT = "refit", "Learning from the list again"
        CONFIGURE = "configure", "Applying new settings"
        MATCH = "match", "Matching a file"
        EXPORT = "export", "Making a download"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        PREVIEWED = "previewed"  # A load that waits for confirmation, as its user asked.
        HELD = "held"  # A load that waits for confirmation, because it would change an unusual share.
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    READING = (Kind.MATCH, Kind.EXPORT)  # These leave the list as it is, and store a `result_file`.
    WAITING = (Status.PREVIEWED, Status.HELD)

    list = models.ForeignKey(List, models.CASCADE, related_name="operations")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True, blank=True)
    small = models.BooleanField(default=False)  # The worker that is kept for small jobs may take it.
    options = models.JSONField(default=dict)  # The arguments of the store's method.

    # Which rows a load or a match reads.
    source = models.CharField(max_length=NAME_LENGTH, blank=True)
    reader = models.CharField(max_length=20, default="dataset")  # A key of `services.operations.READERS`.
    origin = models.JSONField(default=dict)  # What that reader needs, or an export's `version`.
    origin_name = models.CharField(max_length=NAME_LENGTH, blank=True)  # What pages call them.
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, blank=True, related_name="+")

    class Consent(models.TextChoices):
        NONE = "none"  # Only say what would change.
        USUAL = "usual"  # Load unless the share is unusual.
        SHOWN = "shown"  # Also load an unusual share, if it is no larger than the report's.
        ANY = "any"

    consent = models.CharField(max_length=10, choices=Consent, default=Consent.USUAL)
    # The list's revision when a worker first began. A later one of this kind means that the work is stored.
    began_at_revision = models.PositiveBigIntegerField(null=True, blank=True)

    report = models.JSONField(default=dict)  # Counts, `hold` and `notes`.
    examples = models.JSONField(default=dict)  # Some rows that would change, by kind. Only while it waits.
    result_file = models.CharField(max_length=200, blank=True)  # In storage.
    error = models.TextField(blank=True)
    dismissed = models.BooleanField(default=False)  # A failure that needs no more attention.

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.source}".strip()

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def is_waiting(self) -> bool:
        return self.status in self.WAITING


class Suppression(models.Model):
    """A dataset of those whom a list's mailing file leaves out."""

    list = models.ForeignKey(List, models.CASCADE, related_name="suppression")
    # The row outlives its dataset, so that nobody is taken back in unnoticed.
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.dataset_id}, for {self.list_id}"
