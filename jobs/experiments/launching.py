"""Starting, stopping and deleting experiments. Each change checks the user's role and is audited."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from datasets import store
from datasets.models import Role, audit
from jobs import states
from jobs.experiments.cases import Case
from jobs.experiments.ranges import check_count
from jobs.experiments.variants import Variant
from jobs.models import Experiment, Job


@transaction.atomic
def launch(user: Any, name: str, cases: Sequence[Case], variants: Sequence[Variant]) -> Experiment:
    """Queue one job for each variant on each case."""
    check_count(len(cases) * len(variants))
    experiment = Experiment.objects.create(owner=user, name=store.tidy_name(name))
    audit(user, "create", experiment)
    for case in cases:
        for variant in variants:
            title = f"{variant.name} · {(case.b or case.a).name}"
            job = states.create(user, title, variant.on(case.spec), case.a, case.b, case.truth)
            experiment.jobs.add(job)
            states.run(user, job)
    return experiment


def cancel(user: Any, experiment: Experiment) -> None:
    for job in Job.for_user(user, Role.EDITOR).filter(experiment=experiment, status__in=Job.ACTIVE):
        states.cancel(user, job)


@transaction.atomic
def delete(user: Any, experiment: Experiment) -> None:
    """With its jobs. Their datasets stay."""
    experiment.lock(user, Role.OWNER)
    for job in experiment.jobs.all():
        store.erase(user, job)
    store.erase(user, experiment)
