import pytest

from core.models import Task
from jobs.results.inputs import JobSnapshot
from jobs.services import commands, lifecycle
from linkwright import pipeline
from linkwright.spec import Spec
from tests.engine.metrics.test_long_text import texts


@pytest.mark.parametrize(("length", "is_small"), [(10, True), (20_000, False)])
def test_few_rows_of_long_text_are_kept_from_the_worker_for_small_jobs(length, is_small, user, dataset_of):
    dataset = dataset_of(
        "id,notes\n" + "".join(f"p{n},{text}\n" for n, text in enumerate(texts(100, length)))
    )
    job = commands.create(
        user, "Notes", Spec(method="tolerance", metric="smith-waterman", id_a="id"), dataset
    )
    inputs = JobSnapshot.of(job, job.spec).load()
    spec = pipeline.resolve_spec(inputs, job.spec)
    commands.run(user, job)
    lifecycle.record_plan(job, inputs, spec, pipeline.plan(inputs, spec), {})
    assert {task.small for task in Task.objects.filter(step=Task.Step.COMPARE)} == {is_small}
