"""The task that counts the pairs that a job would compare, and tries its rules."""

import json
from dataclasses import asdict

from jobs.models import Job
from jobs.results.inputs import JobSnapshot, without_method
from jobs.services import pair_preview
from linkwright import pipeline
from linkwright.candidates.preview import preview
from linkwright.errors import InputError
from linkwright.progress import Progress
from linkwright.rules.preview import RuleEffect, rule_effects
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from worker.attempt import Attempt


def count_pairs(attempt: Attempt, job: Job) -> None:
    try:
        inputs = JobSnapshot.of(job, job.spec).load()
        spec = pipeline.resolve_spec(inputs, job.spec)
        if spec.always_link or spec.never_link:
            answer = asdict(preview(inputs, spec, attempt.part(0, 0.2)))
            answer["rules"] = [asdict(each) for each in _try_rules(inputs, spec, attempt.part(0.2, 1))]
        else:
            answer = asdict(preview(inputs, spec, attempt))
    except InputError as error:
        answer = {"refusal": str(error)}
    with attempt.output() as folder:
        (folder / pair_preview.FILE).write_text(json.dumps(answer))
    with attempt.recording():
        pass


def _try_rules(inputs: Inputs, spec: Spec, progress: Progress) -> list[RuleEffect]:
    """Against the automatic method, which is quick and needs no settings from the later steps."""
    decided = pipeline.run(inputs, without_method(spec), progress.part(0, 0.9)).decided
    return rule_effects(inputs, spec, decided.entity, decided.links, progress=progress.part(0.9, 1))
