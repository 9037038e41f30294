"""Taking the truth off a job, when its file is deleted or no longer fits. These functions check no role."""

from typing import Any

from core.models import DerivedGrant
from datasets.models import Dataset
from jobs.models import Job
from jobs.services import lifecycle
from jobs.services.commands import outdate
from linkwright.spec import BAND_RULES, Spec


def drop_truth(instance: Dataset, **signal: Any) -> None:
    """Take a truth file that is being deleted out of its jobs, which lose only their accuracy figures.

    `jobs.apps` connects it to the deletion of datasets.
    """
    for job in Job.objects.filter(truth=instance).order_by("pk").select_for_update():
        detach_truth(job)
        outdate(job)
        if job.is_active:
            lifecycle.start(job)


def detach_truth(job: Job) -> None:
    """Take the truth off a locked job, which `outdate` then saves."""
    if job.truth_id:
        DerivedGrant.objects.filter(subject=job.pk, source=job.truth_id).delete()
    job.truth = None
    _keep_cut_off(job)


def _keep_cut_off(job: Job) -> None:
    """Fix the levels that the truth chose, so that the same pairs stay linked without it."""
    run = job.run_with_result
    if run is None or run.summary["probabilities"]:
        return
    fixed = {name: Spec.model_fields[name].default for name in BAND_RULES}
    for name in ("level", "review_from"):
        chosen = getattr(job.spec, name)
        fixed[name] = run.summary[name] if chosen is None else chosen

    def with_levels(spec_json: dict[str, Any]) -> dict[str, Any]:
        return Spec.parse(spec_json).replace(**fixed).model_dump(mode="json")

    job.spec_json = with_levels(job.spec_json)
    run.spec_json, run.resolved_spec_json = with_levels(run.spec_json), with_levels(run.resolved_spec_json)
    run.save(update_fields=["spec_json", "resolved_spec_json"])
