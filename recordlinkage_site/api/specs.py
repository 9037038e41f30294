"""A spec as a script sends it, checked when it is sent and not when a worker gets to it."""

from dataclasses import replace
from typing import Any

import pyarrow as pa
from django.contrib.auth.models import User
from pydantic import ConfigDict

from datasets.services.inference import truth_for, visible_truth
from datasets.services.truth_ids import with_attached_truth
from jobs.results.inputs import JobSnapshot
from jobs.services.setup import Setup
from jobs.services.workload import workload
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


def with_truth_of_datasets(user: User, setup: Setup) -> Setup:
    """Return the setup with the truth that is attached to its datasets, as the wizard would, or with none."""
    setup = replace(setup, truth=None)
    truth = visible_truth(user, truth_for(*setup.sources))
    if truth is None or setup.spec.truth_column:
        return setup
    if not all(read(dataset, WAIT / 3).is_ready for dataset in (*setup.sources, truth)):
        return setup
    truth, spec = with_attached_truth(setup.spec, setup.sources)
    return replace(setup, spec=spec, truth=truth)


def check_choices(spec: Spec) -> None:
    """Refuse a method, metric or blocker that there isn't, or a parameter that it can't take."""
    metrics = [spec.metric, *(column.metric for column in spec.columns if column.metric)]
    for registry, choices in ((METHODS, [spec.method]), (METRICS, metrics), (BLOCKERS, spec.blocking)):
        for choice in choices:
            registry[choice.name].settings(choice)


def check(setup: Setup) -> None:
    """Raise the `InputError` that the job would fail with, as far as that can be told in a moment."""
    check_choices(setup.spec)
    for dataset in setup.datasets:
        refuse_unreadable(dataset)
    if not setup.sources or not all(dataset.is_ready for dataset in setup.datasets):
        return
    if setup.is_small:
        JobSnapshot(setup.spec, setup.sources, setup.truth).load()
    if refusal := workload(setup.with_kind()).refusal:
        raise InputError(refusal)
