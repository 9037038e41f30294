"""Jobs, reviewers' decisions and experiments. Only `jobs.states` and `jobs.running` change a job."""

from django.conf import settings
from django.db import models

from datasets.models import Dataset, Owned
from linkwright.spec import Spec


class Experiment(Owned):
    """Jobs that were made together, to be compared."""


class Job(Owned):
    class Status(models.TextChoices):
        DRAFT = "draft"  # Still in the wizard.
        READY = "ready"
        QUEUED = "queued"
        RUNNING = "running"
        UPLOADING = "uploading"
        COMPLETE = "complete"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING, Status.UPLOADING)

    dataset_a = models.ForeignKey(Dataset, models.CASCADE, null=True, blank=True, related_name="jobs_as_a")
    dataset_b = models.ForeignKey(Dataset, models.CASCADE, null=True, blank=True, related_name="jobs_as_b")
    truth = models.ForeignKey(Dataset, models.CASCADE, null=True, blank=True, related_name="jobs_as_truth")
    spec_json = models.JSONField()
    experiment = models.ForeignKey(Experiment, models.SET_NULL, null=True, blank=True, related_name="jobs")
    # The job whose merged list this one updates.
    previous = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="updates")

    status = models.CharField(max_length=10, choices=Status, default=Status.READY, db_index=True)
    error = models.TextField(blank=True)  # Why it failed.
    started = models.DateTimeField(null=True, blank=True)
    finished = models.DateTimeField(null=True, blank=True)

    # The snapshot that pages poll.
    progress = models.PositiveSmallIntegerField(default=0)  # Per cent of Running, and then of Uploading.
    doing = models.CharField(max_length=200, blank=True)
    seconds_left = models.PositiveIntegerField(null=True, blank=True)
    comparisons = models.PositiveBigIntegerField(default=0)  # Planned.
    histogram = models.JSONField(default=dict)  # The finished shards' `Histogram`, added up, as lists.

    shards = models.PositiveIntegerField(default=0)
    planned = models.DateTimeField(null=True, blank=True)
    plan_folder = models.CharField(max_length=200, blank=True)
    scores_folder = models.CharField(max_length=200, blank=True)

    # A change of settings or decisions raises `revision`. The result is current once it has caught up.
    revision = models.PositiveIntegerField(default=0)
    result_revision = models.PositiveIntegerField(default=0)
    result_folder = models.CharField(max_length=200, blank=True)
    result_files = models.JSONField(default=list)  # The names in that folder.
    summary = models.JSONField(default=dict)  # What summary.json holds.

    @property
    def spec(self) -> Spec:
        return Spec.parse(self.spec_json)

    @property
    def datasets(self) -> list[Dataset]:
        return [dataset for dataset in (self.dataset_a, self.dataset_b, self.truth) if dataset]

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def is_complete(self) -> bool:
        return self.status == self.Status.COMPLETE

    @property
    def is_updating(self) -> bool:
        """Complete, while a worker brings the result in line with a change."""
        return self.is_complete and self.result_revision != self.revision


class Decision(models.Model):
    """A reviewer's verdict on two rows. They are known by side and id, which outlast a new upload."""

    class Verdict(models.TextChoices):
        SAME = "same"
        DIFFERENT = "different"
        UNSURE = "unsure"

    job = models.ForeignKey(Job, models.CASCADE, related_name="decisions")
    source_a = models.CharField(max_length=1)  # "a" or "b", as in links.csv.
    id_a = models.TextField()
    source_b = models.CharField(max_length=1)
    id_b = models.TextField()
    verdict = models.CharField(max_length=10, choices=Verdict)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="decisions")
    time = models.DateTimeField()

    class Meta:
        ordering = ["time", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["job", "source_a", "id_a", "source_b", "id_b"], name="one_decision_per_pair"
            )
        ]

    def __str__(self) -> str:
        return f"{self.id_a} and {self.id_b}: {self.verdict}"
