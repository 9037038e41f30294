"""A spec as a script sends it, checked when it is sent and not when a worker gets to it."""

from typing import Any

import pyarrow as pa
from pydantic import ConfigDict

from datasets import store
from datasets.known import truth_for
from datasets.models import Role
from datasets.truth_ids import with_attached_truth
from jobs.models import Job
from jobs.wizard.review import workload
from jobs.wizard.setup import Setup
from linkwright import pipeline
from linkwright.candidates import BLOCKERS
from linkwright.errors import InputError
from linkwright.methods import METHODS
from linkwright.metrics import METRICS
from linkwright.options import with_settings
from linkwright.spec import Spec
from linkwright.tables.table import Table
from recordlinkage_site.api.datasets import read, refuse_unreadable
from recordlinkage_site.api.waiting import WAIT


class JobSpec(Spec):
    """All fields are optional. A method, metric or column may be just its name. Any other field is a
    parameter of the method or the metric, such as `threshold`. A metric alone implies the tolerance method.
    """

    model_config = ConfigDict(extra="allow")

    def to_spec(self) -> Spec:
        sent: dict[str, Any] = {name: value for name, value in self if name in self.model_fields_set}
        if "id" in sent:  # As on the command line.
            sent.setdefault("id_a", sent.pop("id"))
        if "version" in sent:  # A whole spec, as a job gives it out, which implies nothing.
            return Spec.parse(sent)
        return with_settings(Spec(), Table("", pa.table({})), sent)


def use_attached_truth(user: Any, job: Job) -> None:
    """Give an unsaved job the truth that is attached to its datasets, as the wizard does."""
    a, b, spec = job.dataset_a, job.dataset_b, job.spec
    truth = truth_for(a, b) if a else None
    # A dataset can be shared without the truth that is attached to it.
    if a is None or truth is None or spec.truth_column or not truth.allows(user, Role.VIEWER):
        return
    if all(read(dataset, WAIT / 3).is_ready for dataset in (a, b, truth) if dataset):
        job.truth, spec = with_attached_truth(spec, a, b)
        job.spec_json = spec.model_dump(mode="json")


def check_choices(spec: Spec) -> None:
    """Refuse a method, metric or blocker that there isn't, or a parameter that it can't take."""
    metrics = [spec.metric, *(column.metric for column in spec.columns if column.metric)]
    for registry, choices in ((METHODS, [spec.method]), (METRICS, metrics), (BLOCKERS, spec.blocking)):
        for choice in choices:
            registry[choice.name].settings(choice)


def check(job: Job) -> None:
    """Raise the `InputError` that the job would fail with, as far as that can be told in a moment."""
    spec = job.spec
    check_choices(spec)
    for dataset in job.datasets:
        refuse_unreadable(dataset)
    if job.dataset_a is None or not all(dataset.is_ready for dataset in job.datasets):
        return
    if job.is_small:
        b, truth = (store.load(dataset) if dataset else None for dataset in (job.dataset_b, job.truth))
        pipeline.load(spec, store.load(job.dataset_a), b, truth=truth)
    if refusal := workload(Setup.of(job)).refusal:
        raise InputError(refusal)
