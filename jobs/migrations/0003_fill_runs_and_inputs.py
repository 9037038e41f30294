"""Move each job's datasets and run out of its own row.

It is apart from the migrations beside it, as PostgreSQL can't alter a table and its rows in one transaction.
"""

from typing import Any

from django.db import migrations

RUN_FIELDS = (
    "started", "planned", "finished", "progress", "doing", "seconds_left", "histogram", "settled_json",
    "comparisons", "shards", "timings", "scores_file", "result_folder", "result_files", "summary",
)  # fmt: skip
OUTCOMES = ("complete", "failed", "cancelled")


def fill(apps: Any, schema_editor: Any) -> None:
    Job, JobInput, Run = (apps.get_model("jobs", name) for name in ("Job", "JobInput", "Run"))
    for pk in list(Job.objects.values_list("pk", flat=True)):
        job = Job.objects.get(pk=pk)
        for position, dataset in enumerate(filter(None, [job.dataset_a_id, job.dataset_b_id])):
            JobInput.objects.create(job=job, position=position, dataset_id=dataset)
        if job.status in ("draft", "ready"):
            continue
        made_by = {"revision": job.result_revision, "spec_json": job.result_spec_json}
        if job.set_aside:  # A complete job was running again, and this is its earlier run.
            earlier = {name: job.set_aside[name] for name in RUN_FIELDS}
            Run.objects.create(job=job, outcome="complete", **earlier, **made_by)
        current = {name: getattr(job, name) for name in RUN_FIELDS}
        if job.status == "complete":
            current |= made_by
        outcome = job.status if job.status in OUTCOMES else ""
        job.current_run = Run.objects.create(job=job, outcome=outcome, **current)
        job.save(update_fields=["current_run"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_runs_inputs_and_edits")]

    operations = [migrations.RunPython(fill)]
