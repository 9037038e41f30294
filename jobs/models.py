"""Jobs with their inputs and runs, reviewers' decisions, and experiments."""

from typing import Any

import numpy as np
from django.conf import settings
from django.db import models

from core.models import Owned
from datasets.models import Dataset
from linkwright.core.scores import Histogram
from linkwright.sources.decisions import Decision as Answer
from linkwright.sources.edits import Edit
from linkwright.spec import Spec, VocabularyEntry

SMALL_ROWS = 50_000  # Up to this many, planning and finishing take a few seconds.


class Experiment(Owned):
    """Jobs that were made together, to be compared."""

    url_name = "experiments:detail"


class Vocabulary(Owned):
    """Synonyms, noise words and stand-ins, saved for any job or list to take a copy of."""

    url_name = "jobs:saved-vocabulary"

    entries_json = models.JSONField()  # Its format's `version`, and the `entries`.

    class Meta(Owned.Meta):
        verbose_name_plural = "vocabularies"

    @property
    def entries(self) -> tuple[VocabularyEntry, ...]:
        return tuple(map(VocabularyEntry.parse, self.entries_json["entries"]))


class Job(Owned):
    """The settings of a linkage, and how far it has come. What running it gave belongs to a `Run`."""

    url_name = "jobs:overview"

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

    # For queries. `sources` gives them in their order.
    input_datasets: "models.ManyToManyField[Dataset, JobInput]" = models.ManyToManyField(
        Dataset, through="JobInput", related_name="jobs"
    )
    truth = models.ForeignKey(Dataset, models.SET_NULL, null=True, blank=True, related_name="jobs_as_truth")
    suppression_lists = models.ManyToManyField(Dataset, blank=True, related_name="jobs_as_suppression")
    spec_json = models.JSONField()
    experiment = models.ForeignKey(Experiment, models.SET_NULL, null=True, blank=True, related_name="jobs")
    # The job whose merged list this one updates.
    previous = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="updates")

    status = models.CharField(max_length=10, choices=Status, default=Status.READY, db_index=True)
    # The run that `status` is about. A job that is a draft or ready has none.
    current_run = models.ForeignKey("Run", models.SET_NULL, null=True, blank=True, related_name="+")
    error = models.TextField(blank=True)  # Why it failed, or why its result could not be updated.
    rollback_reason = models.TextField(blank=True)  # Why it went back to the result of an earlier run.
    # A change of settings or decisions raises it. The result is current once `Run.revision` has caught up.
    revision = models.PositiveIntegerField(default=0)

    @classmethod
    def updating(cls) -> models.QuerySet["Job"]:
        """Every job that `is_updating`."""
        lagging = cls.objects.filter(current_run__revision__lt=models.F("revision"))
        return lagging.filter(status=cls.Status.COMPLETE, error="")

    @property
    def spec(self) -> Spec:
        return Spec.parse(self.spec_json)

    @property
    def sources(self) -> list[Dataset]:
        """The datasets whose rows it links: source a, source b and so on."""
        models.prefetch_related_objects([self], "inputs__dataset")
        return [each.dataset for each in self.inputs.all()]

    @property
    def datasets(self) -> list[Dataset]:
        """Its sources, any truth and its suppression lists."""
        return [*self.sources, *([self.truth] if self.truth else []), *self.suppression_lists.all()]

    @property
    def run(self) -> "Run":
        """The current run, or an empty one if there is none."""
        return self.current_run or Run()

    @property
    def run_with_result(self) -> "Run | None":
        """The current run of a complete job. While such a job runs again, it is the earlier run."""
        return self.runs.exclude(result_folder="").first()

    @property
    def resolved_spec(self) -> Spec:
        """The spec with all that it left open filled in. It is known once the job is planned."""
        return Spec.parse(self.run.resolved_spec_json)

    @property
    def summary(self) -> dict[str, Any]:
        return self.run.summary

    @property
    def files(self) -> list[str]:
        """All that it has in storage."""
        run = self.run_with_result
        if run is None:
            return []
        return [*(f"{run.result_folder}/{name}" for name in run.result_files), run.scores_file]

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
        return self.is_complete and self.run.revision < self.revision

    @property
    def is_updating(self) -> bool:
        """Stale, and a worker is seeing to it. If that fails, `error` says why until the next change."""
        return self.is_stale and not self.error


class JobInput(models.Model):
    """One source of a job."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="inputs")
    position = models.PositiveSmallIntegerField()  # 0 for source a, 1 for source b and so on, with no gap.
    # A dataset's jobs hold its values, so `datasets.services.store.delete` deletes them first.
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["job", "position"], name="one_dataset_per_position")]

    def __str__(self) -> str:
        return f"Source {self.position} of {self.job_id}"


class Run(models.Model):
    """One run of a job, from planning to its result. It changes only while its job's row is locked.

    At most one of a job's runs has a result. The others keep only their times and outcome.
    """

    class Outcome(models.TextChoices):
        COMPLETE = "complete"
        FAILED = "failed"
        CANCELLED = "cancelled"

    job = models.ForeignKey(Job, models.CASCADE, related_name="runs")
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)  # Empty while it is under way.
    started = models.DateTimeField(null=True, blank=True)
    planned = models.DateTimeField(null=True, blank=True)
    finished = models.DateTimeField(null=True, blank=True)

    # The progress that pages poll.
    progress = models.PositiveSmallIntegerField(default=0)  # Per cent of Running, and then of Uploading.
    doing = models.CharField(max_length=200, blank=True)
    seconds_left = models.PositiveIntegerField(null=True, blank=True)
    # The fields of the finished shards' `Histogram` as lists, with `matches` and `pair_count` for its stats.
    histogram = models.JSONField(default=dict)

    # The plan and the scores.
    resolved_spec_json = models.JSONField(default=dict)  # The spec, with all that it left open filled in.
    comparisons = models.PositiveBigIntegerField(default=0)
    shards = models.PositiveIntegerField(default=0)
    timings = models.JSONField(default=dict)  # Seconds, by step.
    scores_file = models.CharField(max_length=200, blank=True)

    # The result, which is made again from the scores after each change of settings or decisions.
    revision = models.PositiveIntegerField(default=0)  # The job's revision that it holds.
    spec_json = models.JSONField(default=dict)  # The job's spec at that revision.
    result_folder = models.CharField(max_length=200, blank=True)
    result_files = models.JSONField(default=list)  # The names in that folder.
    summary = models.JSONField(default=dict)  # What summary.json holds.

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Run {self.pk} of {self.job_id}"

    @property
    def histogram_so_far(self) -> Histogram | None:
        """The histogram of the shards that are done."""
        if "levels" not in self.histogram:
            return None
        names = self.histogram.keys() & {"levels", "pairs", "true_pairs"}
        return Histogram(**{name: np.array(self.histogram[name]) for name in names})


def with_listed_fields(jobs: models.QuerySet[Job]) -> models.QuerySet[Job]:
    """Return the jobs with what a list shows of each, fetched in a few queries and without bulky fields."""
    bulky = [f"current_run__{name}" for name in ("summary", "histogram", "resolved_spec_json", "spec_json")]
    inputs = JobInput.objects.select_related("dataset").defer("dataset__profile")
    jobs = jobs.select_related("owner", "current_run").defer(*bulky)
    return jobs.prefetch_related(models.Prefetch("inputs", inputs))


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


class CellEdit(models.Model):
    """One cell of a job's merged list that someone has typed over."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="edits")
    edit_json = models.JSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.edit.column

    @property
    def edit(self) -> Edit:
        return Edit.parse(self.edit_json)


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
