"""The task that counts the pairs that a job would compare."""

import json
from dataclasses import asdict

from jobs import pair_preview
from jobs.models import Job
from linkwright import pipeline
from linkwright.candidates.preview import preview
from linkwright.errors import InputError
from worker import linking
from worker.attempt import Attempt


def count_pairs(attempt: Attempt, job: Job) -> None:
    try:
        inputs = linking.inputs_of(job, job.spec)
        answer = asdict(preview(inputs, pipeline.settle(inputs, job.spec), attempt))
    except InputError as error:
        answer = {"refusal": str(error)}
    with attempt.output() as folder:
        (folder / pair_preview.FILE).write_text(json.dumps(answer))
    with attempt.recording():
        pass
