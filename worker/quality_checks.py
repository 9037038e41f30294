"""The task that checks a dataset's quality."""

from datasets.models import Dataset
from datasets.services import quality, store
from linkwright.quality.findings import check_table
from worker.attempt import Attempt


def check_quality(attempt: Attempt, dataset: Dataset) -> None:
    findings = check_table(store.load(dataset), attempt)
    with attempt.output() as folder:
        findings.save(folder / quality.file_name(dataset))
    with attempt.recording() as dataset:
        dataset.progress = 100
        dataset.save(update_fields=["progress"])
