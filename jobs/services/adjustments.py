"""Changing a complete job's bands and merge rules. Both are checked now, and neither compares rows again."""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction

from jobs.models import Job
from jobs.services import commands
from jobs.services.setup import Setup
from linkwright.errors import InputError
from linkwright.evaluate.costs import intervals
from linkwright.evaluate.profit import best_levels
from linkwright.merge.columns import merged_columns
from linkwright.merge.survivorship import check_rules
from linkwright.spec import Action, Costs, ErrorBounds, MergeRule


def has_probabilities(job: Job) -> bool:
    """Whether each pair has a probability: from the model, or from the truth's share at its level."""
    return bool(job.summary["probabilities"] or job.summary["accuracy"])


@transaction.atomic
def set_bands(
    user: User,
    job: Job,
    *,
    costs: Costs | None = None,
    error_bounds: ErrorBounds | None = None,
    actions: Sequence[Action] = (),
) -> None:
    """Let one of these set where linking and reviewing start, in place of any level. None: the default."""
    commands.lock_complete(user, job)
    if (costs or error_bounds or actions) and not has_probabilities(job):
        raise InputError(
            "Costs and error bounds need probabilities. Use the automatic method, or give truth."
        )
    if actions:
        intervals(actions)
    bands = {"costs": costs, "error_bounds": error_bounds, "actions": actions}
    commands.revise(user, job, **bands, level=None, review_from=None)


@transaction.atomic
def set_merge_rules(user: User, job: Job, rules: Mapping[str, MergeRule]) -> None:
    """By column of the merged list. Columns that are left out take their default."""
    commands.lock_complete(user, job)
    sample = Setup.of(job).sample
    check_rules(sample, merged_columns(sample, job.resolved_spec.replace(merge_rules=rules)))
    commands.revise(user, job, merge_rules=rules)


def use_best_level(user: User, job: Job, way: str, penalty: float, reward: float) -> None:
    """Link from the level that earns the most by the truth. `way` is a key of what `best_levels` returns."""
    if not (job.is_complete and job.summary["accuracy"]):
        raise InputError("Only a complete job with known matches has a best cut-off.")
    best = best_levels(job.summary["stats"], penalty, reward).get(way)
    if best is None or best.level is None:
        raise InputError("The cut-off was not changed. No level earns anything at that penalty.")
    commands.revise(user, job, level=best.level, penalty=penalty, reward=reward)
