"""Starting, stopping and deleting experiments. Each change checks the user's role and is audited."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from core.models import Role, audit
from core.services import subjects
from jobs.experiments.cases import Case
from jobs.experiments.ranges import check_count
from jobs.experiments.variants import Variant
from jobs.models import Experiment, Job
from jobs.services import commands


@transaction.atomic
def launch(user: User, name: str, cases: Sequence[Case], variants: Sequence[Variant]) -> Experiment:
    """Queue one job for each variant on each case."""
    check_count(len(cases) * len(variants))
    experiment = Experiment.objects.create(owner=user, name=subjects.tidy_name(name))
    audit(user, "create", experiment)
    for case in cases:
        for variant in variants:
            title = f"{variant.name} · {case.sources[-1].name}"
            job = commands.create(user, title, variant.on(case.spec), *case.sources, truth=case.truth)
            experiment.jobs.add(job)
            commands.run(user, job)
    return experiment


def cancel(user: User, experiment: Experiment) -> None:
    for job in Job.for_user(user, Role.EDITOR).filter(experiment=experiment, status__in=Job.ACTIVE):
        commands.cancel(user, job)


@transaction.atomic
def delete(user: User, experiment: Experiment) -> None:
    """With its jobs. Their datasets stay."""
    experiment.lock(user, Role.OWNER)
    for job in experiment.jobs.all():
        subjects.delete_unchecked(user, job)
    subjects.delete_unchecked(user, experiment)
