"""Changing a complete job's bands and merge rules. Both are checked now, and neither compares rows again."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from core.models import Role
from jobs.models import Job
from jobs.services import commands
from jobs.services.setup import Setup
from linkwright.errors import InputError
from linkwright.evaluate.costs import intervals
from linkwright.merge.columns import merged_columns
from linkwright.merge.survivorship import check_rules
from linkwright.spec import Action, Costs, ErrorBounds, MergeRule


def has_chances(job: Job) -> bool:
    """Whether each pair has a probability: from the model, or from the truth's share at its level."""
    return bool(job.summary["probabilities"] or job.summary["accuracy"])


@transaction.atomic
def set_bands(
    user: Any,
    job: Job,
    *,
    costs: Costs | None = None,
    error_bounds: ErrorBounds | None = None,
    actions: Sequence[Action] = (),
) -> None:
    """Let one of these set where linking and reviewing start, in place of any level. None: the default."""
    lock_complete(user, job)
    if (costs or error_bounds or actions) and not has_chances(job):
        raise InputError(
            "Costs and error bounds need probabilities. Use the automatic method, or give truth."
        )
    if actions:
        intervals(actions)
    commands.revise(
        user, job, costs=costs, error_bounds=error_bounds, actions=actions, level=None, review_from=None
    )


@transaction.atomic
def set_merge_rules(user: Any, job: Job, rules: Mapping[str, MergeRule]) -> None:
    """By column of the merged list. Columns that are left out take their default."""
    lock_complete(user, job)
    sample = Setup.of(job).sample
    check_rules(sample, merged_columns(sample, job.settled.replace(merge_rules=rules)))
    commands.revise(user, job, merge_rules=rules)


def lock_complete(user: Any, job: Job) -> None:
    job.lock(user, Role.EDITOR)
    if not job.is_complete:
        raise InputError("Only a complete job's result can be adjusted.")
