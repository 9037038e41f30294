"""Jobs, reviewers' decisions and experiments. Only `jobs.states` and `jobs.running` change a job."""

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from datasets.models import Dataset, Owned
from linkwright.sources.decisions import Decision as Answer
from linkwright.spec import Spec

SMALL_ROWS = 50_000  # Up to this many, planning and finishing take a few seconds.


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
    truth = models.ForeignKey(Dataset, models.SET_NULL, null=True, blank=True, related_name="jobs_as_truth")
    spec_json = models.JSONField()
    experiment = models.ForeignKey(Experiment, models.SET_NULL, null=True, blank=True, related_name="jobs")
    # The job whose merged list this one updates.
    previous = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="updates")

    status = models.CharField(max_length=10, choices=Status, default=Status.READY, db_index=True)
    error = models.TextField(blank=True)  # Why it failed, or why its result could not be updated.
    started = models.DateTimeField(null=True, blank=True)
    finished = models.DateTimeField(null=True, blank=True)

    # The snapshot that pages poll.
    progress = models.PositiveSmallIntegerField(default=0)  # Per cent of Running, and then of Uploading.
    doing = models.CharField(max_length=200, blank=True)
    seconds_left = models.PositiveIntegerField(null=True, blank=True)
    comparisons = models.PositiveBigIntegerField(default=0)  # Planned.
    # The fields of the finished shards' `Histogram` as lists, with `matches` and `pair_count` for its stats.
    histogram = models.JSONField(default=dict)

    shards = models.PositiveIntegerField(default=0)
    planned = models.DateTimeField(null=True, blank=True)
    settled_json = models.JSONField(default=dict)  # The spec, with all that it left open filled in.
    timings = models.JSONField(default=dict)  # Seconds, by step.
    scores_file = models.CharField(max_length=200, blank=True)

    # A change of settings or decisions raises `revision`. The result is current once it has caught up.
    revision = models.PositiveIntegerField(default=0)
    result_revision = models.PositiveIntegerField(default=0)
    result_folder = models.CharField(max_length=200, blank=True)
    result_files = models.JSONField(default=list)  # The names in that folder.
    result_spec_json = models.JSONField(default=dict)  # The spec that it was made by.
    summary = models.JSONField(default=dict)  # What summary.json holds.

    # While a complete job runs again, the fields of its last run, to go back to if this one comes to nothing.
    set_aside = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    setback = models.TextField(blank=True)  # Why it went back.

    @property
    def spec(self) -> Spec:
        return Spec.parse(self.spec_json)

    @property
    def settled(self) -> Spec:
        """Known once the job is planned."""
        return Spec.parse(self.settled_json)

    @property
    def datasets(self) -> list[Dataset]:
        return [dataset for dataset in (self.dataset_a, self.dataset_b, self.truth) if dataset]

    @property
    def files(self) -> list[str]:
        """Its result and scores in storage, also while they are set aside."""
        run = Job(**self.set_aside) if self.set_aside else self
        results = [f"{run.result_folder}/{name}" for name in run.result_files]
        return [*results, run.scores_file] if results else []

    @property
    def is_small(self) -> bool:
        return all(each.rows <= SMALL_ROWS if each.is_ready else each.is_small for each in self.datasets)

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def is_complete(self) -> bool:
        return self.status == self.Status.COMPLETE

    @property
    def is_stale(self) -> bool:
        """Complete, with a result that lags behind a change of settings or decisions."""
        return self.is_complete and self.result_revision != self.revision

    @property
    def is_updating(self) -> bool:
        """Stale, and a worker is seeing to it. If that fails, `error` says why until the next change."""
        return self.is_stale and not self.error


class Decision(models.Model):
    """One reviewer's answer. Answers are only added, so deleting the latest brings back the one before."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="decisions")
    # Who may undo it. Nobody, if it was carried over from another job.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="decisions")
    batch = models.UUIDField(db_index=True)  # What one action recorded, such as a split, is undone together.
    revision = models.PositiveIntegerField(default=0)  # The job's first revision to hold it.
    answer_json = models.JSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.answer.verdict

    @property
    def answer(self) -> Answer:
        return Answer.parse(self.answer_json)


class Claim(models.Model):
    """A pair that one reviewer has been served, and that no other is until it is answered or expires."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="claims")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="claims")
    left = models.PositiveIntegerField()  # Row numbers.
    right = models.PositiveIntegerField()
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "left", "right"], name="one_reviewer_per_pair")]

    def __str__(self) -> str:
        return f"{self.left} and {self.right}"
